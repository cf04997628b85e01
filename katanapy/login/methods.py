"""One login, by whichever means the options and the site call for."""

from typing import NamedTuple

from katanapy.login import plain
from katanapy.login.login_form import find_login_form
from katanapy.login.plain import PasswordRefused, describe, message_on
from katanapy.login.signs import asks_for_password, offers_logout
from katanapy.login.visitor import LoginFailed, Sight, Visitor


class Arrival(NamedTuple):
    # Where the password was asked for.
    login_page: str
    # Where a person would be afterwards.
    page: Sight


async def log_in(visitor: Visitor) -> Arrival:
    options = visitor.run.options
    if options.recorded_flow:
        return await _in_browser(visitor, visitor.seed.href)
    start = visitor.address(options.login_url or visitor.seed.href)
    form, pages = await plain.search(visitor, start)
    if form is None:
        return await _without_plain_form(visitor, pages)
    answer = await plain.log_in(visitor, form, options.auto_login)
    page = answer
    if answer.document.link.method != "GET" or answer.document.link.control or answer.leads_to:
        page = await visitor.get(visitor.seed.href)
    if not (offers_logout(answer.body) or offers_logout(page.body) or options.logged_in_check):
        await _confirm(visitor, pages[0], form.page, answer)
    return Arrival(form.page.url, page)


async def _confirm(visitor: Visitor, start: Sight, login_page: Sight, answer: Sight) -> None:
    """For an answer that shows neither the form again nor a way to log out."""
    if start.was_turned_away:
        again = await visitor.get(
            visitor.address(visitor.run.options.login_url or visitor.seed.href)
        )
        if again.was_turned_away and again.url.partition("?")[0] == start.url.partition("?")[0]:
            raise PasswordRefused(f"it still asks for a login after {describe(answer)}")
    elif not answer.was_redirected or message_on(answer):
        # Many login pages show their form to those who are logged in too, so that alone is no
        # failure. With no new cookie either, nothing has happened.
        has_form = find_login_form(await visitor.get(login_page.url)) is not None
        if has_form and (message_on(answer) or not answer.document.header("set-cookie")):
            raise PasswordRefused(f"nothing shows that it worked: {describe(answer)}")


async def _without_plain_form(visitor: Visitor, pages: list[Sight]) -> Arrival:
    first = pages[0]
    if offers_logout(first.body):
        # Cookies that were given as well are still good.
        return Arrival("", first)
    if first.leads_to and not visitor.is_in_scope(first.leads_to):
        raise LoginFailed(f"{first}, which is out of scope and gets no password")
    if first.document.header("www-authenticate").lower().startswith("basic"):
        raise LoginFailed(f"{first.url} asks for HTTP basic authentication: use basic_auth")
    scripted = [page for page in pages if page.status < 400 and page.tree.css_first("script")]
    if not scripted:
        seen = "; ".join(map(str, pages))
        raise LoginFailed(f"no login form was found ({seen}); name its page with login_url")
    page = next((page for page in scripted if asks_for_password(page.body)), scripted[0])
    return await _in_browser(visitor, page.url)


async def _in_browser(visitor: Visitor, start: str) -> Arrival:
    from katanapy.login.in_browser import log_in_with_browser

    login_page, landing = await log_in_with_browser(visitor, start)
    is_usable = landing.startswith("http") and visitor.is_in_scope(landing)
    return Arrival(login_page, await visitor.get(landing if is_usable else visitor.seed.href))
