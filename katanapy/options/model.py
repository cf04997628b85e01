"""All the options as one frozen value."""

from dataclasses import dataclass, fields

from katanapy.options.declare import Declaration
from katanapy.options.groups.browser import BrowserOptions
from katanapy.options.groups.compatibility import CompatibilityOptions
from katanapy.options.groups.crawl import CrawlOptions
from katanapy.options.groups.filters import FilterOptions
from katanapy.options.groups.knowledge import KnowledgeOptions
from katanapy.options.groups.login import LoginOptions
from katanapy.options.groups.network import RateOptions, RequestOptions
from katanapy.options.groups.output import OutputOptions
from katanapy.options.groups.scope import ScopeOptions
from katanapy.options.groups.seeds import ImportOptions
from katanapy.options.groups.service import ServiceOptions


@dataclass(frozen=True, kw_only=True)
class Options(
    CrawlOptions,
    ScopeOptions,
    RequestOptions,
    RateOptions,
    LoginOptions,
    BrowserOptions,
    KnowledgeOptions,
    FilterOptions,
    OutputOptions,
    ImportOptions,
    ServiceOptions,
    CompatibilityOptions,
):
    """Build it with `load_options`, which checks each value.

    A group may define `check(self)`, to raise `UsageError` for values that do not go together.
    """

    def __post_init__(self) -> None:
        for group in GROUPS:
            if check := vars(group).get("check"):
                check(self)


GROUPS = Options.__bases__
DECLARATIONS: dict[str, Declaration] = {f.name: f.metadata["option"] for f in fields(Options)}
