"""Seeds from recorded traffic."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from katanapy.options.declare import option
from katanapy.options.kinds import ExistingFile

if TYPE_CHECKING:
    from katanapy.formats.traffic.seeds import SeedFile
    from katanapy.options.model import Options


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ImportOptions:
    """Recorded traffic"""

    seed_from: str = option(
        "", ExistingFile(), "Take seeds from a HAR file, a Burp XML export or an OpenAPI file"
    )

    @cached_property
    def seed_file(self) -> "SeedFile":
        from katanapy.formats.traffic.seeds import SeedFile

        return SeedFile(self.seed_from)

    @cached_property
    def seed_texts(self) -> tuple[str, ...]:
        """Those of `domain` or, with none, the one site that the seed file is about."""
        options = cast("Options", self)
        if options.domain or not self.seed_from:
            return options.domain
        return (self.seed_file.only_site(options),)

    def check(self) -> None:
        if self.seed_from:
            _ = self.seed_file
