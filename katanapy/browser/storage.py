"""Cookies and web storage, between a tab and the run. The run's jar is the one that counts."""

import json
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from msgspec import Struct
from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from katanapy.browser.paused import Answer
from katanapy.engine.run import Run
from katanapy.scope.urls import Url, split_url

_MOST_ORIGINS = 200
_MOST_HANDOVERS = 500


def _pairs(header: str) -> dict[str, str]:
    pieces = (piece.strip().partition("=") for piece in header.split(";"))
    return {name: value for name, equals, value in pieces if equals}


class TabCookies:
    def __init__(self, run: Run) -> None:
        self._run = run
        # What the run and its servers gave the tab. Any other cookie there is a script's.
        self._given: set[tuple[str, str]] = set()

    def _of_run(self, url: Url) -> dict[str, str]:
        given = self._run.credentials.headers_for(url).get("Cookie", "")
        return _pairs(self._run.cookies.header_for(url.href, given))

    async def give(self, context: BrowserContext, url: Url) -> None:
        """Replace the tab's cookies with those that the run would send to `url`."""
        hidden = {morsel.key for morsel in self._run.cookies.jar if morsel["httponly"]}
        cookies: list[Any] = [
            {"name": name, "value": value, "url": url.origin + "/", "httpOnly": name in hidden}
            for name, value in self._of_run(url).items()
        ]
        self._given |= {(cookie["name"], cookie["value"]) for cookie in cookies}
        await context.clear_cookies()
        for cookie in cookies:
            # The server still gets one that the browser will not take.
            with suppress(PlaywrightError):
                await context.add_cookies([cookie])

    def note_set(self, answer: Answer) -> None:
        for name, line in answer.headers:
            if name.lower() == "set-cookie":
                self._given.update(_pairs(line.partition(";")[0]).items())

    def with_scripted(self, url: Url, from_browser: str) -> str:
        """The `Cookie` header for `url`, or nothing if the jar's own will do."""
        scripted = dict(_pairs(from_browser).items() - self._given)
        cookies = self._of_run(url) | scripted if scripted else {}
        return "; ".join(f"{name}={value}" for name, value in cookies.items())

    async def keep_scripted(self, context: BrowserContext, *, replace: bool) -> None:
        """Put the cookies that scripts have set into the jar."""
        known = set() if replace else {name for name, _ in self._given}
        for cookie in await context.cookies():
            name, value, domain = cookie["name"], cookie["value"], cookie["domain"]
            if name and value and name not in known and (name, value) not in self._given:
                line = f"{name}={value}; Path={cookie['path']}"
                line += f"; Domain={domain}" if domain.startswith(".") else ""
                scheme = "https" if cookie["secure"] else "http"
                hosts = (seed.url for t in self._run.targets.values() for seed in t.seeds)
                own = next((url.origin for url in hosts if url.host == domain.lstrip(".")), None)
                self._run.cookies.store(own or f"{scheme}://{domain.lstrip('.')}/", [line])
                self._given.add((name, value))


class Stored(Struct):
    local: dict[str, str] = {}
    session: dict[str, str] = {}

    def script(self) -> str:
        """Makes a new top document's storage equal to this."""
        return f"""if (window === top) try {{
            const stored = JSON.parse({json.dumps(json.dumps([self.local, self.session]))});
            [localStorage, sessionStorage].forEach((storage, index) => {{
                storage.clear();
                for (const name in stored[index]) storage.setItem(name, stored[index][name]);
            }});
        }} catch {{}}"""


class WebStorage:
    """What each page starts with. Clicks change only their own tab's copy."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._login_version = -1
        self._origins: OrderedDict[str, Stored] = OrderedDict()
        # What a page had stored when it led to another, by the other's URL.
        self._handovers: OrderedDict[str, Stored] = OrderedDict()

    def for_page(self, url: str) -> Stored:
        cookies = self._run.cookies
        if self._login_version != cookies.version:
            self._login_version = cookies.version
            self._origins.clear()
            self._handovers.clear()
        origin = split_url(url).origin
        if stored := self._handovers.pop(url, None) or self._origins.get(origin):
            return stored
        saved = next((item for item in cookies.origins if item["origin"] == origin), {})
        local, session = (
            {item["name"]: item["value"] for item in saved.get(kind, ())}
            for kind in ("localStorage", "sessionStorage")
        )
        return Stored(local, session)

    def keep(self, url: str, before: Stored, after: Stored) -> None:
        """Take what a page stored as it loaded, such as a renewed token."""
        if before != after:
            origin = split_url(url).origin
            kept = self._origins.pop(origin, before)
            self._origins[origin] = Stored(kept.local | after.local, kept.session | after.session)
            if len(self._origins) > _MOST_ORIGINS:
                self._origins.popitem(last=False)

    def hand_over(self, url: str, stored: Stored) -> None:
        self._handovers[url] = stored
        if len(self._handovers) > _MOST_HANDOVERS:
            self._handovers.popitem(last=False)
