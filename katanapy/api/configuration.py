"""The focused crawler's way of giving options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from katanapy.options.loading import parse_values


@dataclass(frozen=True, kw_only=True)
class CrawlerConfiguration:
    """The nine settings of the focused crawler. The rest are those of `profile=focused`."""

    headers: Mapping[str, str] | None = field(default=None, repr=False)
    sensitive_patterns: Sequence[str] | None = None
    allowed_file_extensions: Sequence[str] | None = None
    max_workers: int = 2
    max_time: float = 60
    valid_external_domains: Sequence[str] = ("github.com",)
    max_path_depth: int = 3
    max_crawl_depth: int = 15
    breadth_first_search: bool = True

    def __post_init__(self) -> None:
        self.values()

    def values(self) -> dict[str, object]:
        """Checked, and under the options' own names."""
        given = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return parse_values({"profile": "focused", **given})
