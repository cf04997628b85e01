"""What is printed and stored."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutputOptions:
    """Output"""

    show_unsafe: bool = option(
        False, Flag(), "Print logout and destructive requests, and give them request.raw"
    )
