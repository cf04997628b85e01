"""Resuming a crawl, writing feeds, and sharing a crawl among machines."""

import re
from dataclasses import dataclass

from katanapy.errors import UsageError
from katanapy.options.declare import option
from katanapy.options.kinds import Items, Text, Whole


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

    def check(self) -> None:
        # Unlike Scrapy's own feed settings, this option is saved with the run.
        if any(re.match(r"\w+://[^/]*:[^/]*@", uri) for uri in self.feed):
            raise UsageError("option feed: give credentials in the environment, not in the URI")
