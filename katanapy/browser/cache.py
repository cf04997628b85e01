"""Answers that tabs have had, so that assets and replays cost the server nothing."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from typing import Any

from katanapy.browser.paused import Answer
from katanapy.browser.tasks import Tasks

_MOST_BYTES = 96 * 1024 * 1024
_ENTRY_BYTES = 2048
# A new login or a pause changes these answers.
_PASSING_REFUSALS = (401, 403, 429)


class AnswerCache:
    def __init__(self) -> None:
        self._answers: OrderedDict[int, Answer] = OrderedDict()
        self._coming: dict[int, asyncio.Task[Answer | None]] = {}
        self._bytes = 0
        self._tasks = Tasks()

    def has(self, request: str) -> bool:
        return hash(request) in self._answers or hash(request) in self._coming

    def put(self, request: str, answer: Answer) -> None:
        if earlier := self._answers.pop(hash(request), None):
            self._bytes -= len(earlier.body) + _ENTRY_BYTES
        # An old cookie must not replace a newer one.
        self._answers[hash(request)] = answer.without("set-cookie")
        self._bytes += len(answer.body) + _ENTRY_BYTES
        while self._bytes > _MOST_BYTES:
            self._bytes -= len(self._answers.popitem(last=False)[1].body) + _ENTRY_BYTES

    async def get(
        self, request: str, fetch: Callable[[], Coroutine[Any, Any, Answer | None]], *, fresh: bool
    ) -> Answer | None:
        key = hash(request)
        if not fresh and key in self._answers:
            self._answers.move_to_end(key)
            return self._answers[key]
        if not fresh and (coming := self._coming.get(key)):
            await asyncio.wait([coming])
            if not coming.cancelled():
                return coming.result()
        task = self._coming[key] = self._tasks.start(fetch())
        try:
            answer = await task
        finally:
            if self._coming.get(key) is task:
                del self._coming[key]
        if answer and answer.status not in _PASSING_REFUSALS:
            self.put(request, answer)
        return answer
