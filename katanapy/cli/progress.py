"""The text of the progress line."""

from collections import deque
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import signals

from katanapy.cli.closing import clock, count_failures

if TYPE_CHECKING:
    from katanapy.engine.run import Run

_SAMPLES = 15


class Progress:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._samples: deque[tuple[float, int]] = deque(maxlen=_SAMPLES)
        self._active_since: dict[str, float] = {}
        # Counted as they come, since depth-first holds records back.
        self._responses = 0
        run.crawler.signals.connect(self._count, signals.response_received)

    def _count(self) -> None:
        self._responses += 1

    def line(self) -> str:
        run, now = self._run, monotonic()
        if run.interrupted:
            return "stopping"
        active = [target for target in run.targets.values() if target.on_stop]
        since = self._active_since
        self._active_since = {target.name: since.get(target.name, now) for target in active}
        fetched = max(run.tally[None], self._responses)
        self._samples.append((now, fetched))
        then, fetched_then = self._samples[0]
        parts = [
            f"{fetched:,} fetched",
            f"{sum(run.frontier.open_count(target.name) for target in active):,} queued",
            f"{(fetched - fetched_then) / (now - then or 1):.0f}/s",
            f"{count_failures(run.tally):,} failed",
        ]
        if len(run.targets) > 1:
            done = sum(target.outcome is not None for target in run.targets.values())
            parts.append(f"{done:,}/{len(run.targets):,} targets")
        if (limit := run.options.crawl_duration) and active:
            spent = min(target.elapsed + now - self._active_since[target.name] for target in active)
            parts.append(f"{clock(max(limit - spent, 0))} left")
        return "  ".join(parts)
