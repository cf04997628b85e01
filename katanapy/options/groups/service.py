"""Resuming a crawl, writing feeds, and sharing a crawl among machines."""

import os
import re
from dataclasses import dataclass

from katanapy.errors import UsageError
from katanapy.extras import require_extra
from katanapy.options.declare import option
from katanapy.options.kinds import Duration, Items, Text, Whole

_REDIS_VARIABLE = "KATANAPY_REDIS_URL"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ServiceOptions:
    """Service"""

    resume: str = option("", Text("folder"), "Continue the crawl in this run folder")
    feed: tuple[str, ...] = option(
        (), Items(), "Files or s3:// URIs to write records to: .jsonl or .csv, perhaps with .gz"
    )
    feed_batch_size: int = option(
        0, Whole(), "Records in each part of a feed whose name holds %(batch_id)d"
    )
    redis_url: str = option(
        "",
        Text("url"),
        "Share the crawl with other workers through this Redis",
        secret=True,
        env=_REDIS_VARIABLE,
    )
    crawl_id: str = option(
        "", Text("name"), "Name of the shared crawl, the same for all its workers"
    )
    lease_time: float = option(
        15.0, Duration(positive=True), "How long a silent worker keeps its requests"
    )

    @property
    def is_shared(self) -> bool:
        return bool(self.crawl_id)

    def check(self) -> None:
        # Unlike Scrapy's own feed settings, this option is saved with the run.
        if any(re.match(r"\w+://[^/]*:[^/]*@", uri) for uri in self.feed):
            raise UsageError("option feed: give credentials in the environment, not in the URI")
        if self.crawl_id:
            if not re.fullmatch(r"[\w.:-]{1,200}", self.crawl_id):
                raise UsageError("option crawl_id: use letters, digits and . : _ - only")
            if not self.redis_url:
                raise UsageError("option crawl_id: give redis_url as well")
            if not self.redis_url.startswith(("redis://", "rediss://", "unix://")):
                raise UsageError("option redis_url: expected redis://, rediss:// or unix://")
            require_extra("redis", "scrapy_redis", "a shared crawl")
        # The environment may name a Redis for those crawls that want one.
        elif self.redis_url not in ("", os.environ.get(_REDIS_VARIABLE)):
            raise UsageError("option redis_url: give crawl_id as well, the same for all workers")
