"""Rate limits, pauses and stops that hold for all workers together."""

import asyncio
from time import monotonic
from weakref import WeakValueDictionary

from katanapy.engine.target import StopReason, Target
from katanapy.frontier.redis.connection import Connection
from katanapy.net.pacing import CATCH_UP_SECONDS, Pacer, wait_until
from katanapy.options import Options


class SharedPacer(Pacer):
    """Paces as one worker would, and then asks Redis, at the last moment before each request."""

    def __init__(self, options: Options, redis: Connection) -> None:
        super().__init__(options)
        self._redis = redis
        self._askers: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._told_stops: set[str] = set()
        self._told_pauses: dict[str, float] = {}

    def tell(self, target: Target) -> None:
        """Let the others know if this worker has had to stop or pause a target."""
        name, reason = target.name, target.stop_reason
        # These two say something about this worker, and nothing about the target.
        if reason not in (None, StopReason.INTERRUPTED, StopReason.FAILED):
            if name not in self._told_stops:
                self._told_stops.add(name)
                self._redis.call("stop", name, str(reason))
        elif target.paused_until > self._told_pauses.get(name, 0):
            self._told_pauses[name] = target.paused_until
            self._redis.call("pause", name, (target.paused_until - monotonic()) * 1000)

    async def wait_turn(self, target: Target, host: str) -> None:
        self.tell(target)
        await super().wait_turn(target, host)
        limits = self._limits(host)
        async with self._askers.setdefault(host, asyncio.Lock()):
            while True:
                # Raises once the target has stopped.
                await wait_until(target, target.paused_until)
                answer = self._redis.call("turn", target.name, CATCH_UP_SECONDS * 1000, *limits)
                if isinstance(answer, bytes):
                    target.stop(StopReason(answer.decode()))
                elif answer:
                    await wait_until(target, monotonic() + answer / 1000)
                else:
                    return

    def _limits(self, host: str) -> list[str | float]:
        """Names and spacings. The spacing is wider by what a late turn may catch up."""
        options = self._options
        limits: list[str | float] = []
        for name, limit, seconds in (
            ("second", options.rate_limit, 1),
            ("minute", options.rate_limit_minute, 60),
            (f"second {host}", options.host_rate_limit, 1),
            (f"minute {host}", options.host_rate_limit_minute, 60),
        ):
            if limit:
                limits += (name, (seconds + CATCH_UP_SECONDS) * 1000 / limit)
        return limits
