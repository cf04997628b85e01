"""Tasks that nobody awaits."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from katanapy.errors import KatanapyError

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Tasks:
    def __init__(self) -> None:
        self.running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(work)
        self.running.add(task)
        task.add_done_callback(self._on_done)
        return task

    def _on_done(self, task: "asyncio.Task[Any]") -> None:
        self.running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, KatanapyError):
            logger.error("Unexpected error in the browser", exc_info=error)

    def cancel(self) -> None:
        for task in self.running:
            task.cancel()
