"""Logging in with a browser, and handing the session that it gets to the rest of the crawl."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator, Page

from katanapy.browser.guarded import guarded_page
from katanapy.login.browser_traffic import LoginTraffic
from katanapy.login.flow import Step
from katanapy.login.plain import MESSAGES, PasswordRefused, shortened
from katanapy.login.signs import LOG_IN
from katanapy.login.visitor import FOR_LOGIN, LoginFailed, Visitor

_POLL_SECONDS = 0.05
_PASSWORD = "input[type=password]"
_USER_FIELDS = (
    "input:is([autocomplete*=username], [type=email], [name*=user i], [name*=login i],"
    " [name*=mail i], [id*=user i], [placeholder*=user i], [placeholder*=mail i])"
    ":not([type=password], [type=checkbox], [type=submit], [type=button])"
)
_TEXT_BEFORE = "xpath=preceding::input[not(@type) or @type='text' or @type='email' or @type='tel']"
_BUTTON_AFTER = "xpath=following::*[self::button or @type='submit' or @role='button']"
_SENDS = re.compile(rf"{LOG_IN}|next|continue|submit|weiter", re.IGNORECASE)
_READ_STORAGE = """() => {
    const list = store => Object.entries(store).map(([name, value]) => ({name, value}));
    return {origin, localStorage: list(localStorage), sessionStorage: list(sessionStorage)};
}"""


async def log_in_with_browser(visitor: Visitor, start: str) -> tuple[str, str]:
    """Returns the addresses of the login page and of the page that it led to."""
    run, traffic = visitor.run, LoginTraffic(visitor)
    async with guarded_page(run, visitor.target, {FOR_LOGIN: traffic.download}) as page:
        page.set_default_timeout(run.options.timeout * 1000)
        hands = _Hands(page, visitor, traffic)
        try:
            if run.options.recorded_flow:
                await hands.replay(run.options.login_steps, start)
            else:
                await hands.improvise(start)
            await hands.see_it_through()
            storage: dict[str, Any] = await page.evaluate(_READ_STORAGE)
        except PlaywrightError as error:
            # The lines after the first repeat what was typed.
            cause = traffic.refusal or error.message.partition("\n")[0]
            raise LoginFailed(f"{hands.doing} failed: {cause}") from None
        run.cookies.load_storage([storage])
        return hands.login_page, page.url


class _Hands:
    def __init__(self, page: Page, visitor: Visitor, traffic: LoginTraffic) -> None:
        self._page, self._visitor, self._traffic = page, visitor, traffic
        self._patience = visitor.run.options.timeout
        self.doing = "the login in a browser"
        self.login_page = ""

    async def replay(self, steps: Sequence[Step], start: str) -> None:
        if steps[0].action != "navigate":
            await self._page.goto(start)
        last: Locator | None = None
        for step in steps:
            self.doing = f"step {step.number} of the recorded flow ({step.action})"
            element = await self._find(step.selectors) if step.selectors else None
            if step.selectors and element is None:
                failure = PasswordRefused if self.login_page else LoginFailed
                missing = f"{self.doing}: nothing matches {step.selectors[0]}"
                raise failure(f"{missing} {await self._seen()}")
            await self._perform(step, element or last or self._page.locator("body"))
            last = element or last

    async def _perform(self, step: Step, element: Locator) -> None:
        if step.action == "navigate":
            await self._traffic.settle()
            await self._page.goto(self._visitor.address(step.value))
        elif step.action == "wait":
            await asyncio.sleep(float(step.value))
        elif step.action == "fill":
            await self._fill(element, step.value)
        elif step.action == "press":
            keys = element if step.selectors else self._page.keyboard
            await keys.press(step.value or "Enter")
        elif step.action == "submit":
            await element.evaluate("e => (e.form ?? e.closest('form')).requestSubmit()")
        elif step.action == "hover":
            await element.hover()
        elif step.action != "waitvisible":
            await element.click(click_count=2 if step.action == "doubleclick" else 1)

    async def _fill(self, element: Locator, text: str) -> None:
        kind = await element.evaluate("e => e.type")
        if kind == "password":
            self._traffic.guard(text)
            self.login_page = self._page.url
        await (element.select_option(text) if kind == "select-one" else element.fill(text))

    async def improvise(self, start: str) -> None:
        user, _, password = self._visitor.run.options.auto_login.partition(":")
        await self._page.goto(start)
        way_in = f":is(a, button, [role=button]):text-matches('{LOG_IN}', 'i')"
        await self._find([_PASSWORD, way_in, _USER_FIELDS])
        await self._traffic.settle()
        if not await self._shown([_PASSWORD]):
            name, opener = await self._shown([_USER_FIELDS]), await self._shown([way_in])
            if opener and not name:
                await opener.click()
                await self._find([_PASSWORD, _USER_FIELDS])
            if not await self._shown([_PASSWORD]) and (name := await self._shown([_USER_FIELDS])):
                await self._ask_for_password(name, user)
        if (field := await self._shown([_PASSWORD])) is None:
            raise LoginFailed(f"no login form was found {await self._seen()}; try login_url")
        before = field.locator(_TEXT_BEFORE).filter(visible=True)
        name = before.last if await before.count() else await self._shown([_USER_FIELDS])
        if name and await name.is_editable():
            await name.fill(user)
        await self._fill(field, password)
        await self._send(field)

    async def _ask_for_password(self, name: Locator, user: str) -> None:
        """For a login that wants the name first. A newsletter's box has no such button."""
        if await self._button_after(name):
            await name.fill(user)
            await self._send(name)
            await self._find([_PASSWORD])

    async def _button_after(self, field: Locator) -> Locator | None:
        buttons = field.locator(_BUTTON_AFTER).filter(visible=True, has_text=_SENDS)
        return buttons.first if await buttons.count() else None

    async def _send(self, field: Locator) -> None:
        """Enter is enough in a real form, and cannot hit "Sign in with ..." by mistake."""
        in_form = await field.evaluate(
            "e => !!e.form?.querySelector('button:not([type=button]), [type=submit]')"
        )
        button = None if in_form else await self._button_after(field)
        await (button.click() if button else field.press("Enter"))

    async def see_it_through(self) -> None:
        """Wait for the login form to go, which is all that shows that it worked."""
        deadline = monotonic() + self._patience
        await self._traffic.settle()
        while await self._shown([_PASSWORD]) or self._traffic.has_failed:
            if monotonic() > deadline or self._traffic.has_failed:
                raise PasswordRefused(f"the login did not go through {await self._seen()}")
            await asyncio.sleep(_POLL_SECONDS)
        await self._traffic.settle()
        await self._page.wait_for_load_state()

    async def _find(self, selectors: Sequence[str]) -> Locator | None:
        deadline = monotonic() + self._patience
        while not (found := await self._shown(selectors)) and monotonic() < deadline:
            if self._traffic.has_failed:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return found

    async def _shown(self, selectors: Sequence[str]) -> Locator | None:
        for selector in selectors:
            for frame in self._page.frames:
                # A frame may be between two documents, or a selector unknown to Playwright.
                with suppress(PlaywrightError):
                    matches = frame.locator(selector).filter(visible=True)
                    if await matches.count():
                        return matches.first
        return None

    async def _seen(self) -> str:
        element = await self._shown([MESSAGES, "body"])
        said = shortened(" ".join((await element.inner_text()).split())) if element else ""
        causes = [self._traffic.refusal, f'it says "{said}"' if said else ""]
        return "; ".join(filter(None, [f"at {self._page.url}", *causes]))
