"""Logging in, and what a crawl may change."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from katanapy.errors import UsageError
from katanapy.options.declare import option
from katanapy.options.kinds import ExistingFile, Flag, Text
from katanapy.options.secrets import Account, HostHeaderLines, Secret

if TYPE_CHECKING:
    from katanapy.login.flow import Step
    from katanapy.login.saved import SavedSession
    from katanapy.options import Options

_SESSION_HEADER = re.compile(r"(?:\S+ )?[\w-]*(?:cookie|auth|token|key|sess)[\w-]*:", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LoginOptions:
    """Login and forms"""

    auto_login: str = option(
        "",
        Account(),
        "Find the login form and log in with this account",
        short="al",
        secret=True,
        env="AUTH_CREDENTIALS",
    )
    login_url: str = option("", Text("url"), "Where the login form is, if it is not found unaided")
    recorded_flow: str = option(
        "", ExistingFile(), "Log in by replaying these steps in a browser", short="rf"
    )
    logged_in_check: str = option(
        "", Text("[url] [regex]"), "A page that needs the login, a pattern that shows it, or both"
    )
    cookie_file: str = option("", ExistingFile(), "Cookies to start with, in Netscape's format")
    storage_state: str = option(
        "", ExistingFile(), "Cookies and browser storage to start with, as Playwright saves them"
    )
    host_headers: tuple[str, ...] = option(
        (), HostHeaderLines(), "Headers for one host, as 'host Name: value'", secret=True
    )
    basic_auth: str = option("", Account(), "Account for HTTP basic authentication", secret=True)
    client_cert: str = option("", ExistingFile(), "Client certificate, as PEM")
    client_key: str = option("", ExistingFile(), "Its private key, if that has a file of its own")
    client_key_password: str = option("", Secret(), "The password of that key", secret=True)
    automatic_form_fill: bool = option(False, Flag(), "Fill and send forms", short="aff")
    allow_destructive: bool = option(
        False, Flag(), "Also send logouts, PUT, PATCH, DELETE and destructive controls"
    )
    form_config: str = option("", ExistingFile(), "YAML file of values for forms", short="fc")
    value_provider: str = option(
        "", Text("module:name"), "Class of your own that chooses values for forms"
    )
    trap_control: bool = option(True, Flag(), "Cut families of URLs that show nothing new")

    @property
    def logs_in(self) -> bool:
        return bool(self.auto_login or self.recorded_flow)

    @cached_property
    def has_session(self) -> bool:
        """Whether the crawl runs as somebody, and so has a session to lose."""
        headers = (*cast("Options", self).headers, *self.host_headers)
        given = (self.cookie_file, self.storage_state, self.basic_auth, self.logged_in_check)
        return self.logs_in or any(given) or any(map(_SESSION_HEADER.match, headers))

    # Each file is read once, since it may be a pipe, and before the workers start.

    @cached_property
    def form_values(self) -> dict[str, str]:
        from katanapy.forms.config import read_form_config

        return read_form_config(self.form_config) if self.form_config else {}

    @cached_property
    def saved_session(self) -> "SavedSession":
        from katanapy.login.saved import read_saved_session

        return read_saved_session(self.cookie_file, self.storage_state)

    @cached_property
    def login_steps(self) -> "list[Step]":
        from katanapy.login.flow import read_flow

        return read_flow(self.recorded_flow, self.auto_login)

    def check(self) -> None:
        if self.form_config or self.value_provider:
            from katanapy.forms.values import load_provider

            load_provider(self)
        if self.logged_in_check:
            from katanapy.login.signs import Check

            Check(self.logged_in_check)
        if self.cookie_file or self.storage_state:
            _ = self.saved_session
        if self.recorded_flow:
            _ = self.login_steps
        if self.login_url and not self.login_url.startswith(("/", "http://", "https://")):
            raise UsageError("option login_url: give a full URL, or a path that starts with /")
        if self.client_key and not self.client_cert:
            raise UsageError("option client_key: it needs client_cert")
