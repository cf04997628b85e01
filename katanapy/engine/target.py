"""One host of the user's, with its own limits and its own reason to stop."""

import asyncio
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from enum import StrEnum
from functools import cached_property
from time import monotonic, time

from katanapy.scope.seeds import Seed

LONGEST_PAUSE = 3600.0
# How long a target keeps others waiting for its first answer.
PATIENCE = 1.0


class StopReason(StrEnum):
    EMPTY_QUEUE = "Empty Queue"
    TIME_LIMIT = "Ran out of time"
    RATE_LIMITED = "429 status code"
    INTERRUPTED = "Interrupted"
    UNREACHABLE = "Unreachable"
    LOGGED_OUT = "Logged out"
    PAGE_LIMIT = "Page limit reached"
    FAILED = "Failed"


class Target:
    def __init__(self, name: str, concurrency: int) -> None:
        self.name = name
        self.seeds: list[Seed] = []
        # Set once no further request may leave for it.
        self.stop_reason: StopReason | None = None
        # What its summary says in the end.
        self.outcome: StopReason | None = None
        self.paused_until = 0.0
        # Seconds spent crawling it, up to when it was last active.
        self.elapsed = 0.0
        # Not held against the time limit, or a crawl that ran out of time could not go on.
        self.elapsed_in_earlier_runs = 0.0
        self.first_failure = ""
        self.is_started = False
        # When its first request left, and whether any has been answered.
        self.first_sent_at = 0.0
        self.has_answered = False
        self.hosts_without_credentials: set[str] = set()
        self.on_stop: Callable[[], None] | None = None
        self._concurrency = concurrency

    @property
    def host(self) -> str:
        return self.seeds[0].url.host

    @property
    def crawling_time(self) -> float:
        return self.elapsed_in_earlier_runs + self.elapsed

    @property
    def seems_dead(self) -> bool:
        return not self.has_answered and 0 < self.first_sent_at < monotonic() - PATIENCE

    @cached_property
    def slots(self) -> asyncio.Semaphore:
        """Held by each request while it is under way."""
        return asyncio.Semaphore(self._concurrency)

    @cached_property
    def stopped(self) -> asyncio.Event:
        return asyncio.Event()

    def stop(self, reason: StopReason) -> None:
        """The first reason stands."""
        self.stop_reason = self.stop_reason or reason
        self.stopped.set()
        if self.on_stop:
            self.on_stop()

    def back_off(self, retry_after: str, earlier_tries: int) -> None:
        """Pause as a `Retry-After` value says or, without one, for twice as long each time."""
        try:
            is_seconds = retry_after.strip().isdecimal()
            wait = (
                float(retry_after)
                if is_seconds
                else parsedate_to_datetime(retry_after).timestamp() - time()
            )
        except ValueError:
            wait = 2.0**earlier_tries
        self.paused_until = max(self.paused_until, monotonic() + min(wait, LONGEST_PAUSE))
