"""Logging in, and what a crawl may change."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LoginOptions:
    """Login and forms"""

    automatic_form_fill: bool = option(False, Flag(), "Fill and send forms", short="aff")
    allow_destructive: bool = option(
        False, Flag(), "Also send logouts, PUT, PATCH, DELETE and destructive controls"
    )
