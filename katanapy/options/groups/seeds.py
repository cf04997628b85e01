"""Seeds from recorded traffic."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import ExistingFile


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ImportOptions:
    """Recorded traffic"""

    seed_from: str = option(
        "", ExistingFile(), "Take seeds from a HAR file, a Burp XML export or an OpenAPI file"
    )
