"""Starting or joining a browser, through scrapy-playwright's provider."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext
from playwright.async_api import Error as PlaywrightError
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER, Config

from katanapy.engine.run import Run
from katanapy.errors import KatanapyError

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_BROWSER = "no Chromium found; install one with: python -m playwright install chromium"
# No connection can be made to port 0, so whatever is sent to this proxy goes nowhere. It catches
# what interception cannot see: preconnects, a worker's sockets and the browser's own traffic.
NO_NETWORK: Any = {"server": "http://0.0.0.0:0", "bypass": "<-loopback>"}
_SWITCHES = (
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--enable-automation",
    "--disable-quic",
    "--disable-gpu",
    "--disable-smooth-scrolling",
)
# The last `--disable-features` wins, so Playwright's own, which come first, are repeated here.
_UNWANTED_FEATURES = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *(
        "HttpsFirstBalancedModeAutoEnable",
        "LensOverlay",
        "MediaRouter",
        "PaintHolding",
        "Translate",
    ),
    *("ThirdPartyStoragePartitioning", "AvoidCorsURLLoaderRestartOnRedirect", "OptimizationHints"),
    *("NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch"),
    # A toolbar that nobody sees, and a new frame for each load, cost as much as the page itself.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("WebUIReloadButton", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    "RenderDocument",
)
_FEATURES_OFF = "--disable-features="
_CLOSE_SECONDS = 10


def browser_on_path() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


class Chromium:
    def __init__(self, run: Run) -> None:
        self._options = options = run.options
        settings = run.crawler.settings
        config = Config.from_settings(settings)
        self._config = replace(
            config, cdp_url=options.chrome_ws_url or config.cdp_url, launch_options={}
        )
        self._given: dict[str, Any] = config.launch_options
        provider = settings.get("PLAYWRIGHT_BROWSER_PROVIDER") or DEFAULT_BROWSER_PROVIDER
        self._provider = load_object(provider)(self._config)
        self._is_started = False
        self._scratch: list[Path] = []
        self._browser: Browser | None = None
        # The profile's own context, with `no_incognito`.
        self.profile: BrowserContext | None = None
        logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)

    @property
    def is_remote(self) -> bool:
        return bool(self._config.cdp_url or self._config.connect_url)

    async def check(self) -> None:
        """Fail now if there is no browser to start later."""
        if self.is_remote or self._executable():
            return
        if self._options.system_chrome:
            raise KatanapyError(f"no browser on PATH; looked for {', '.join(_PROGRAMS)}")
        await self._start()
        if not Path(self._provider.browser_type.executable_path).exists():
            raise KatanapyError(_NO_BROWSER)

    async def launch(self) -> Browser:
        options = self._options
        await self.check()
        await self._start()
        self._config.launch_options = launch_options = self._launch_options()
        try:
            if options.chrome_data_dir and not self.is_remote:
                folder = Path(options.chrome_data_dir).expanduser()
                context = await self._provider.launch_persistent_context(
                    {"user_data_dir": folder, **launch_options}
                )
                browser: Browser = context.browser
            else:
                browser = await self._provider.launch_browser()
        except PlaywrightError as error:
            raise KatanapyError(self._explain(error)) from None
        self._browser = browser
        if not self.is_remote:
            await self._note_scratch(browser)
        self.profile = next(iter(browser.contexts), None) if options.no_incognito else None
        return browser

    async def _note_scratch(self, browser: Browser) -> None:
        """Chromium keeps a socket in a temporary folder, which it cannot remove if it is killed."""
        with suppress(PlaywrightError, OSError):
            session = await browser.new_browser_cdp_session()
            for argument in (await session.send("Browser.getBrowserCommandLine"))["arguments"]:
                name, _, folder = argument.partition("=")
                if name == "--user-data-dir":
                    self._scratch.append(Path(folder, "SingletonSocket").readlink().parent)

    def _explain(self, error: PlaywrightError) -> str:
        cause = error.message.splitlines()[0]
        if self.is_remote:
            return f"cannot connect to the browser: {cause}"
        if "sandbox" in error.message.lower() and self._config.launch_options["chromium_sandbox"]:
            return "the browser cannot start its sandbox here; no_sandbox (-nos) runs it without"
        if "XServer" in error.message or "X server" in error.message:
            return "show_browser needs a display"
        return f"cannot start the browser: {cause}"

    async def _start(self) -> None:
        if not self._is_started:
            try:
                await self._provider.start()
            except Exception as error:
                # Playwright raises nothing more specific when its Node.js program will not run.
                raise KatanapyError(f"cannot start Playwright's driver: {error}") from None
            self._is_started = True

    def _executable(self) -> str | None:
        named = self._options.system_chrome_path or self._given.get("executable_path")
        return named or browser_on_path()

    def _launch_options(self) -> dict[str, Any]:
        options = self._options
        given = [*self._given.get("args", ()), *switches(options.headless_options)]
        unwanted = [s.removeprefix(_FEATURES_OFF) for s in given if s.startswith(_FEATURES_OFF)]
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        return {
            "headless": not options.show_browser,
            "chromium_sandbox": not (options.no_sandbox or is_root),
            # The crawl winds down in order, and closes the browser last.
            "handle_sigint": False,
            **self._given,
            "executable_path": self._executable(),
            "proxy": NO_NETWORK,
            "args": [
                *_SWITCHES,
                *given,
                _FEATURES_OFF + ",".join([*_UNWANTED_FEATURES, *unwanted]),
            ],
        }

    async def close(self) -> None:
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                if self._browser:
                    # Of a browser that the user started, this closes only our own contexts.
                    await self._browser.close()
        if self._is_started:
            await self._provider.close()
        for folder in self._scratch:
            with suppress(OSError):
                for name in ("SingletonSocket", "SingletonCookie"):
                    (folder / name).unlink(missing_ok=True)
                folder.rmdir()


def switches(pieces: tuple[str, ...]) -> list[str]:
    """The list was split at commas, which the value of a switch may hold too."""
    joined: list[str] = []
    for piece in pieces:
        if piece.startswith("--") or "=" in piece or not joined or "=" not in joined[-1]:
            joined.append("--" + piece.lstrip("-"))
        else:
            joined[-1] += f",{piece}"
    return joined
