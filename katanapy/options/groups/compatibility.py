"""Katana's flags that have no work to do here, so that scripts and config files still run."""

from dataclasses import dataclass

from katanapy.errors import UsageError
from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CompatibilityOptions:
    """Katana compatibility"""

    jsluice: bool = option(False, Flag(), "No effect: scripts are always parsed", short="jsl")
    disable_update_check: bool = option(False, Flag(), "No effect: there is none", short="duc")
    tls_impersonate: bool = option(
        False, Flag(), "No effect: -hl gives a real browser's handshake", short="tlsi"
    )
    update: bool = option(False, Flag(), "Declined: update as you installed", short="up")
    pprof_server: bool = option(False, Flag(), "Declined: katanapy listens on no port")

    def check(self) -> None:
        if self.update:
            raise UsageError("option update: katanapy does not update itself; install it again")
        if self.pprof_server:
            raise UsageError("option pprof_server: katanapy opens no port; profile it with py-spy")
