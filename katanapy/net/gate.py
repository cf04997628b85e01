"""Letting requests through together, or one of them through alone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

# The gates that the current request has passed. One that it makes on the way, as for robots.txt,
# must not wait at them for the request that is waiting for it.
_passed: ContextVar[tuple["Gate", ...]] = ContextVar("passed", default=())


class Gate:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._inside = 0
        self._empty = asyncio.Event()
        self._empty.set()

    @property
    def is_passed(self) -> bool:
        return self in _passed.get()

    @asynccontextmanager
    async def together(self) -> AsyncIterator[None]:
        async with self._turn:
            self._inside += 1
            self._empty.clear()
        before = _passed.set((*_passed.get(), self))
        try:
            yield
        finally:
            _passed.reset(before)
            self._inside -= 1
            if not self._inside:
                self._empty.set()

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """Waits until all others are through, and keeps new ones back."""
        async with self._turn:
            await self._empty.wait()
            before = _passed.set((*_passed.get(), self))
            try:
                yield
            finally:
                _passed.reset(before)
