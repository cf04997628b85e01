"""`no_incognito`: sharing the session of a browser profile, or of a running browser."""

from contextlib import suppress
from time import time
from typing import Any

from playwright.async_api import Error as PlaywrightError

from katanapy.browser.pool import Pool
from katanapy.engine.run import Run
from katanapy.login.saved import Cookie
from katanapy.scope.urls import split_url

_READ_STORAGE = "Object.entries(localStorage).map(([name, value]) => ({ name, value }))"
# A profile forgets a cookie that has no date as soon as the browser closes.
_KEPT_SECONDS = 14 * 24 * 3600


async def load_profile(pool: Pool, run: Run) -> None:
    """Take the profile's cookies and local storage for the targets, and nothing else of it."""
    await pool.browser()
    if not (profile := pool.chromium.profile):
        return
    cookies = [
        Cookie(c["name"], c["value"], c["domain"], c["path"], -1, c["secure"], c["httpOnly"])
        for c in await profile.cookies()
        if run.credentials.is_related(c["domain"].lstrip("."))
    ]
    run.cookies.load(cookies)
    page = await profile.new_page()
    try:
        # Storage can be read only from a page of its origin; an empty one is made up for that.
        await page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
        origins = []
        for origin in {seed.url.origin for t in run.targets.values() for seed in t.seeds}:
            await page.goto(f"{origin}/")
            origins.append({"origin": origin, "localStorage": await page.evaluate(_READ_STORAGE)})
        run.cookies.load_storage(origins)
    finally:
        await page.close()


async def save_profile(pool: Pool, run: Run) -> None:
    """Leave the crawl's cookies in a profile folder. A running browser is left as it was."""
    profile = pool.chromium.profile
    if profile is None or pool.chromium.is_remote:
        return
    for morsel in run.cookies.jar:
        cookie: Any = {
            "name": morsel.key,
            "value": morsel.coded_value,
            "domain": split_url(f"http://{morsel['domain']}").host,
            "path": morsel["path"] or "/",
            "secure": bool(morsel["secure"]),
            "httpOnly": bool(morsel["httponly"]),
            "expires": time() + _KEPT_SECONDS,
        }
        with suppress(PlaywrightError):
            await profile.add_cookies([cookie])
