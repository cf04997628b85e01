"""The extension points of headless mode. docs/headless.md has an example of each."""

from contextlib import suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from katanapy.browser.errors import FrameGone
from katanapy.browser.states import Action, Fingerprint, PageState
from katanapy.errors import KatanapyError, UsageError
from katanapy.forms.values import load_provider

if TYPE_CHECKING:
    from playwright.async_api import Page

    from katanapy.browser.driver import Driver
    from katanapy.engine.run import Run
    from katanapy.options.groups.browser import BrowserOptions

_BUILT_IN = {"dom": "", "screenshot": "katanapy.browser.screenshots:ScreenshotFingerprint"}
_METHODS = {
    "fingerprint_strategy": ("fingerprint",),
    "site_adapter": ("prepare", "allows"),
    "diagnostics_sink": ("state", "action", "failure", "close"),
}


class FingerprintStrategy(Protocol):
    async def fingerprint(self, page: "Page", dom: Fingerprint) -> Fingerprint:
        """What tells the page's present state from others. `dom` is the default."""


class SiteAdapter(Protocol):
    """Either method may be left out."""

    async def prepare(self, page: "Page") -> None:
        """Called after each load, before the page is explored. Its timers stand still meanwhile."""

    def allows(self, state: PageState, action: Action) -> bool:
        """Whether to try `action`, which was found in `state`."""


class DiagnosticsSink(Protocol):
    """Any method may be left out."""

    async def state(self, state: PageState, page: "Page") -> None:
        """A state was reached for the first time, and `page` is showing it."""

    def action(self, origin: PageState, action: Action, result: PageState) -> None:
        """An edge of the graph."""

    def failure(self, origin: PageState, action: Action, error: Exception) -> None:
        """An action could not be made."""

    def close(self) -> None:
        """The run has ended."""


def _load(options: "BrowserOptions", option: str) -> Any:
    name = getattr(options, option)
    if not (name := _BUILT_IN.get(name, name) if option == "fingerprint_strategy" else name):
        return None
    try:
        kind = resolve_name(name)
    except Exception as error:
        raise UsageError(f"option {option}: cannot load {name}: {error}") from None
    if not any(callable(getattr(kind, method, None)) for method in _METHODS[option]):
        raise UsageError(f"option {option}: {name} has no method {' or '.join(_METHODS[option])}")
    return kind


def check_extensions(options: "BrowserOptions") -> None:
    for option in _METHODS:
        _load(options, option)


class Extensions:
    def __init__(self, run: "Run") -> None:
        from katanapy.browser.diagnostics import DiagnosticsFolder, StateLog

        options = run.options
        self.values = load_provider(options)
        kinds = (_load(options, option) for option in _METHODS)
        self._strategy, self._adapter, sink = (kind and kind() for kind in kinds)
        self._sinks: list[Any] = [StateLog(run), sink]
        if options.enable_diagnostics:
            self._sinks.append(DiagnosticsFolder(run))

    async def fingerprint(self, driver: "Driver") -> Fingerprint:
        dom = driver.view.fingerprint
        if self._strategy:
            with suppress(FrameGone):
                work = self._strategy.fingerprint(driver.tab.page, dom)
                return Fingerprint(*await driver.tab.guarded(work))
        return dom

    async def prepare(self, driver: "Driver") -> None:
        if prepare := getattr(self._adapter, "prepare", None):
            try:
                await driver.tab.guarded(prepare(driver.tab.page))
            except FrameGone as error:
                raise KatanapyError(f"site_adapter failed: {error}") from None
            await driver.settle()

    def allows(self, state: PageState, action: Action) -> bool:
        allows = getattr(self._adapter, "allows", None)
        return allows is None or bool(allows(state, action))

    def _receivers(self, method: str) -> list[Any]:
        return [getattr(sink, method) for sink in self._sinks if hasattr(sink, method)]

    async def report_state(self, state: PageState, driver: "Driver") -> None:
        for receive in self._receivers("state"):
            with suppress(FrameGone):
                await driver.tab.guarded(receive(state, driver.tab.page))

    def report_action(self, origin: PageState, action: Action, result: PageState) -> None:
        for receive in self._receivers("action"):
            receive(origin, action, result)

    def report_failure(self, origin: PageState, action: Action, error: Exception) -> None:
        for receive in self._receivers("failure"):
            receive(origin, action, error)

    def close(self) -> None:
        for receive in self._receivers("close"):
            receive()
