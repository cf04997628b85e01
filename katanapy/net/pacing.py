"""Rate limits that hold in every window of time, not only on average."""

import asyncio
from collections import deque
from contextlib import suppress
from time import monotonic

from katanapy.engine.target import Target
from katanapy.net.outcomes import RequestSkipped
from katanapy.options import Options
from katanapy.record import Reason

_IDLE_HOSTS_KEPT = 10_000
# Timers are coarse; a turn that came this late is made up for, within the window's count.
CATCH_UP_SECONDS = 0.01


class _Window:
    """At most `limit` requests in any `seconds`, evenly spaced."""

    def __init__(self, limit: int, seconds: float) -> None:
        self._seconds = seconds
        self._spacing = seconds / limit
        self._sent: deque[float] = deque(maxlen=limit)
        self._next = 0.0

    def opens_at(self) -> float:
        if len(self._sent) == self._sent.maxlen:
            return max(self._next, self._sent[0] + self._seconds)
        return self._next

    def note(self, now: float) -> None:
        self._sent.append(now)
        self._next = max(self._next, now - min(CATCH_UP_SECONDS, self._spacing)) + self._spacing


class _Limit:
    def __init__(self, per_second: int, per_minute: int) -> None:
        pairs = ((per_second, 1), (per_minute, 60))
        self.windows = [_Window(limit, seconds) for limit, seconds in pairs if limit]
        # Waiters take their turns in order.
        self.queue = asyncio.Lock()

    def opens_at(self) -> float:
        return max((window.opens_at() for window in self.windows), default=0.0)


class Pacer:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._overall = _Limit(options.rate_limit, options.rate_limit_minute)
        self._limits_hosts = bool(options.host_rate_limit or options.host_rate_limit_minute)
        self._hosts: dict[str, _Limit] = {}

    async def wait_turn(self, target: Target, host: str) -> None:
        """Return when a request may leave; raise `RequestSkipped` if its target has stopped."""
        if self._options.delay:
            await wait_until(target, monotonic() + self._options.delay)
        while True:
            await wait_until(target, target.paused_until)
            if self._limits_hosts:
                limit = self._host_limit(host)
                async with limit.queue:
                    await wait_until(target, limit.opens_at())
                    await self._take(target, *limit.windows)
            elif self._overall.windows:
                await self._take(target)
            # A 429 may have come while this request waited for its turn.
            if target.paused_until <= monotonic():
                return

    async def _take(self, target: Target, *host_windows: _Window) -> None:
        async with self._overall.queue:
            await wait_until(target, self._overall.opens_at())
            now = monotonic()
            for window in (*self._overall.windows, *host_windows):
                window.note(now)

    def _host_limit(self, host: str) -> _Limit:
        options = self._options
        limit = self._hosts.pop(host, None)
        if len(self._hosts) >= _IDLE_HOSTS_KEPT:
            del self._hosts[next(iter(self._hosts))]
        self._hosts[host] = limit or _Limit(options.host_rate_limit, options.host_rate_limit_minute)
        return self._hosts[host]


async def wait_until(target: Target, until: float) -> None:
    while not target.stop_reason and (remaining := until - monotonic()) > 0:
        with suppress(TimeoutError):
            # The loop's timers count whole milliseconds, and a shorter one would only spin.
            async with asyncio.timeout(max(remaining, 0.001)):
                await target.stopped.wait()
    if target.stop_reason:
        raise RequestSkipped(Reason.STOPPED)
