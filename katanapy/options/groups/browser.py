"""Crawling with a browser."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BrowserOptions:
    """Browser"""

    headless: bool = option(False, Flag(), "Render pages and interact with them", short="hl")
    hybrid: bool = option(False, Flag(), "Render pages without interacting", short="hh")

    @property
    def uses_browser(self) -> bool:
        return self.headless or self.hybrid
