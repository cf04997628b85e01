"""Logging in, and what a crawl may change."""

from dataclasses import dataclass
from functools import cached_property

from katanapy.options.declare import option
from katanapy.options.kinds import ExistingFile, Flag, Text


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LoginOptions:
    """Login and forms"""

    automatic_form_fill: bool = option(False, Flag(), "Fill and send forms", short="aff")
    allow_destructive: bool = option(
        False, Flag(), "Also send logouts, PUT, PATCH, DELETE and destructive controls"
    )
    form_config: str = option("", ExistingFile(), "YAML file of values for forms", short="fc")
    value_provider: str = option(
        "", Text("module:name"), "Class of your own that chooses values for forms"
    )

    @cached_property
    def form_values(self) -> dict[str, str]:
        """Read once, so that every worker process has the same generated values."""
        from katanapy.forms.config import read_form_config

        return read_form_config(self.form_config) if self.form_config else {}

    def check(self) -> None:
        if self.form_config or self.value_provider:
            from katanapy.forms.values import load_provider

            load_provider(self)
