"""Resuming a crawl, and sharing one among machines."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Text


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ServiceOptions:
    """Service"""

    resume: str = option("", Text("folder"), "Continue the crawl in this run folder")
