"""Crawling with a browser."""

from dataclasses import dataclass

from katanapy.errors import UsageError
from katanapy.options.declare import option
from katanapy.options.kinds import Choice, Duration, ExistingFile, Flag, Items, Text, Whole


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BrowserOptions:
    """Browser"""

    headless: bool = option(False, Flag(), "Render pages and interact with them", short="hl")
    hybrid: bool = option(False, Flag(), "Render pages without interacting", short="hh")
    tabs: int = option(0, Whole(most=64), "Pages open at once; 0 for two a core, up to 8")
    max_page_actions: int = option(400, Whole(1), "Most actions on one page")
    max_failure_count: int = option(
        10, Whole(), "Failed actions in a row after which a page is left; 0 for any", short="mfc"
    )
    xhr_extraction: bool = option(
        False, Flag(), "List a page's XHR and fetch requests in its record", short="xhr"
    )
    page_load_strategy: str = option(
        "heuristic",
        Choice("heuristic", "load", "domcontentloaded", "networkidle", "none"),
        "What to wait for before a loaded page is read",
        short="pls",
    )
    dom_wait_time: float = option(
        5.0, Duration(), "Page time that passes after domcontentloaded", short="dwt"
    )
    time_stable: float = option(
        1.0, Duration(), "Timers up to this long count as part of a load or an action"
    )
    system_chrome: bool = option(
        False, Flag(), "Use the browser on PATH, and never Playwright's", short="sc"
    )
    system_chrome_path: str = option("", ExistingFile(), "The browser to start", short="scp")
    chrome_ws_url: str = option(
        "", Text("url"), "Use a running browser, by its DevTools address", short="cwu", secret=True
    )
    show_browser: bool = option(False, Flag(), "Show the browser's windows", short="sb")
    headless_options: tuple[str, ...] = option(
        (), Items(from_file=True), "Further switches for the browser", short="ho"
    )
    no_sandbox: bool = option(
        False, Flag(), "Turn the browser's sandbox off", short="nos", env="KATANAPY_NO_SANDBOX"
    )
    chrome_data_dir: str = option("", Text("folder"), "The browser's profile folder", short="cdd")
    no_incognito: bool = option(
        False, Flag(), "Start from the profile's cookies and storage, and save them", short="noi"
    )
    enable_diagnostics: bool = option(
        False, Flag(), "Write states, screenshots and the action graph", short="ed"
    )
    diagnostics_sink: str = option("", Text("module:Class"), "Your own DiagnosticsSink")
    fingerprint_strategy: str = option(
        "dom", Text("dom|screenshot|module:Class"), "How page states are told apart"
    )
    site_adapter: str = option("", Text("module:Class"), "Your own SiteAdapter")
    captcha_solver_provider: str = option(
        "",
        Text("capsolver"),
        "Solve captchas through this service",
        short="csp",
        env="CAPTCHA_SOLVER_PROVIDER",
    )
    captcha_solver_key: str = option(
        "", Text("key"), "Your key for it", short="csk", secret=True, env="CAPTCHA_SOLVER_KEY"
    )
    captcha_solver_url: str = option("https://api.capsolver.com", Text("url"), "Its address")
    captcha_solver_limit: int = option(10, Whole(), "Most captchas sent to it in one run")
    captcha_solver_timeout: float = option(
        120.0, Duration(positive=True), "Time allowed for solving one"
    )

    @property
    def uses_browser(self) -> bool:
        return self.interacts or self.hybrid

    @property
    def interacts(self) -> bool:
        return self.headless or bool(self.chrome_ws_url)

    def check(self) -> None:
        if self.headless and self.hybrid:
            raise UsageError("options headless and hybrid: choose one")
        if self.chrome_ws_url and not self.chrome_ws_url.startswith(
            ("ws://", "wss://", "http://", "https://")
        ):
            raise UsageError("option chrome_ws_url: expected a ws:// or http:// address")
        if not self.uses_browser:
            return
        if self.captcha_solver_provider.lower() not in ("", "capsolver"):
            raise UsageError(
                f"option captcha_solver_provider: {self.captcha_solver_provider!r} is not capsolver"
            )
        if self.captcha_solver_provider and not self.captcha_solver_key:
            raise UsageError("option captcha_solver_provider: needs captcha_solver_key")
        if self.fingerprint_strategy != "dom" or self.site_adapter or self.diagnostics_sink:
            from katanapy.browser.extensions import check_extensions

            check_extensions(self)
