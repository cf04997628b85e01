"""A worker's line to Redis: steps sent in batches, a heartbeat, and patience with an outage."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import resources
from typing import Any
from urllib.parse import urlsplit

from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy.settings import BaseSettings, Settings
from scrapy_redis.connection import get_redis_from_settings

from katanapy.errors import KatanapyError, UsageError
from katanapy.options import Options

logger = logging.getLogger(__name__)

Step = Sequence[str | bytes | int | float]

# In the order in which the script unpacks them.
_KEYS = (
    "meta rows index results edges items leases parked active workers sizes"
    " stops stop-log paces contents notes places"
)
_MOST_DEFERRED = 1000
_PATIENCE_SECONDS = 60
_OUTAGES = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError)


class Connection:
    """Calls block, as scrapy-redis's do. Every step may safely be sent twice."""

    def __init__(self, options: Options, settings: BaseSettings, worker: str) -> None:
        # The braces keep a crawl's keys on one node of a cluster.
        self._prefix = f"katanapy:{{{options.crawl_id}}}:"
        self._keys = [self._prefix + name for name in _KEYS.split()]
        self.worker, self._lease_seconds = worker, options.lease_time
        self._max_depth = options.depth
        self._address = urlsplit(options.redis_url).netloc.rpartition("@")[2] or "its socket"
        # For a crawl that had ended before this worker joined: where its summaries are.
        self.closed_at = ""
        self._deferred: list[Step] = []
        self._has_left = threading.Event()
        self._failure: KatanapyError | None = None
        self._last_answer = time.monotonic()
        # Called when the others have taken this worker for dead, and when it was held up so long
        # that its requests may have timed out through no fault of the server's.
        self.on_dismissal: Callable[[], None] = lambda: None
        self.on_stall: Callable[[], None] = lambda: None
        # Gives the step that comes first after an outage.
        self.greeting: Callable[[], Step] = lambda: ("ping",)
        self._stall_seconds = options.timeout / 4
        try:
            self._client, self._pulse = (_client(options.redis_url, settings) for _ in range(2))
        except ValueError as error:
            raise UsageError(f"option redis_url: {error}") from None
        except exceptions.RedisError as error:
            raise self._error(error) from None
        source = resources.files(__package__).joinpath("frontier.lua").read_bytes()
        self._script = self._client.register_script(source)

    def defer(self, *step: str | bytes | int | float) -> None:
        """Send a step ahead of the next call."""
        self._deferred.append(step)
        if len(self._deferred) >= _MOST_DEFERRED:
            self.call("ping")

    def call(self, *step: str | bytes | int | float, after: Sequence[Step] = ()) -> Any:
        if self._failure:
            raise self._failure
        steps, self._deferred = [*self._deferred, *after, step], []
        try:
            was_dismissed, *result = self._send_patiently(steps)
        except exceptions.RedisError as error:
            self._failure = self._error(error)
            raise self._failure from None
        if was_dismissed:
            self.on_dismissal()
        if self.silence > self._stall_seconds:
            self.on_stall()
        self._last_answer = time.monotonic()
        return result[0] if result else None

    @property
    def silence(self) -> float:
        return time.monotonic() - self._last_answer

    def _send_patiently(self, steps: list[Step]) -> Any:
        try:
            return self._send(steps)
        except _OUTAGES as error:
            if steps[-1][0] == "join":
                raise
            logger.warning("Waiting up to %d s for %s", _PATIENCE_SECONDS, self._error(error))
        started, handler = time.monotonic(), signal.getsignal(signal.SIGINT)
        # The event loop cannot act on Ctrl-C now, but Scrapy's handler shows it by changing.
        while signal.getsignal(signal.SIGINT) == handler:
            with suppress(*_OUTAGES):
                return self._send([self.greeting(), *steps])
            if time.monotonic() - started > _PATIENCE_SECONDS:
                break
            time.sleep(0.2)
        raise exceptions.ConnectionError(f"no answer for {time.monotonic() - started:.0f} s")

    def _send(self, steps: list[Step]) -> Any:
        lease = 0 if self._has_left.is_set() else self._lease_seconds * 1000
        arguments: list[Any] = [self.worker, lease, self._max_depth]
        for name, *rest in steps:
            arguments += (name, len(rest), *rest)
        return self._script(self._keys, arguments)

    def _error(self, error: Exception) -> KatanapyError:
        return KatanapyError(f"Redis at {self._address}: {error}")

    def start_heartbeat(self) -> None:
        """In a thread, so that a long summary or a slow reader does not pass for death."""
        threading.Thread(target=self._beat, daemon=True).start()

    def _beat(self) -> None:
        with self._pulse:
            while not self._has_left.wait(self._lease_seconds / 5):
                with suppress(exceptions.RedisError):
                    deadline = (self._pulse.time()[0] + 1 + self._lease_seconds) * 1000
                    self._pulse.zadd(self._prefix + "workers", {self.worker: deadline}, xx=True)

    def leave(self) -> bool:
        """Give back all leases. True for the last worker of an unfinished crawl."""
        self._has_left.set()
        return bool(self.call("leave"))

    def close(self) -> None:
        # After a crash too, so that the others need not wait for the leases to run out.
        if not self._has_left.is_set():
            with suppress(KatanapyError):
                self.leave()
        self._client.close()


def _client(url: str, settings: BaseSettings) -> Any:
    """scrapy-redis's `REDIS_PARAMS` setting applies, for TLS certificates and the like."""
    own = {"socket_timeout": 20, "socket_connect_timeout": 5} | settings.getdict("REDIS_PARAMS")
    # A connection that came back unnoticed would skip the greeting.
    own |= {"single_connection_client": True, "retry": Retry(NoBackoff(), 0)}
    own |= {"retry_on_timeout": False, "decode_responses": False}
    return get_redis_from_settings(Settings({"REDIS_URL": url, "REDIS_PARAMS": own}))
