"""Logging in without a browser: finding the form, sending it once, and judging the answer."""

from collections.abc import Iterator

from katanapy.login.login_form import LoginForm, find_login_form
from katanapy.login.signs import is_login_address, offers_logout, speaks_of_login
from katanapy.login.visitor import LoginFailed, Sight, Visitor
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.urls import resolve

_MOST_PAGES = 8
_USUAL_PLACES = ("login", "/login", "/")
MESSAGES = (
    "[role=alert], [class*=error i], [id*=error i], [class*=alert i], [class*=danger i],"
    " [class*=invalid i], [class*=flash i], [class*=warning i]"
)
_LONGEST_MESSAGE = 200


class PasswordRefused(LoginFailed):
    """The password was sent, so another try would count towards a lock-out."""


async def search(visitor: Visitor, start: str) -> tuple[LoginForm | None, list[Sight]]:
    """The plain login form that `start` shows or leads to, and the pages that were looked at."""
    pages: list[Sight] = []
    linked, guessed = [start], [visitor.address(place) for place in _USUAL_PLACES]
    tried: set[str] = set()
    while (linked or guessed) and len(pages) < _MOST_PAGES:
        url = (linked or guessed).pop(0)
        if url in tried or (pages and not visitor.is_in_scope(url)):
            continue
        pages.append(page := await visitor.get(url))
        tried |= {url, page.url}
        if (form := find_login_form(page)) and form.is_plain:
            return form, pages
        linked += _ways_to_login(page)
    return None, pages


def _ways_to_login(page: Sight) -> Iterator[str]:
    labelled, others = [], []
    for node in page.tree.css("a[href], iframe[src], frame[src], meta[http-equiv=refresh i]"):
        attributes = node.attributes
        onwards = (attributes.get("content") or "").partition("=")[2].strip("'\" ")
        url = resolve(page.base, attributes.get("href") or attributes.get("src") or onwards)
        label = node.text(strip=True) or attributes.get("title") or ""
        if not url or is_unsafe(url, label):
            continue
        if onwards or (len(label) < 30 and speaks_of_login(label)):
            labelled.append(url)
        elif is_login_address(url):
            others.append(url)
    yield from (*labelled, *others[:2])


async def log_in(visitor: Visitor, form: LoginForm, account: str) -> Sight:
    """Send the password, once. Returns the page that the login led to."""
    user, _, password = account.partition(":")
    if form.password is None:
        page = await _send(visitor, form, user, "")
        second = find_login_form(page)
        if second is None or second.password is None:
            raise LoginFailed(f"the user name got no password form, but {describe(page)}")
        form = second
    page = await _send(visitor, form, user, password)
    again = find_login_form(page)
    if page.status >= 400 and not page.was_redirected:
        raise PasswordRefused(f"the answer was {describe(page)}")
    if again and again.password and not offers_logout(page.body):
        raise PasswordRefused(f"the login form came back: {describe(page)}")
    return page


async def _send(visitor: Visitor, form: LoginForm, user: str, password: str) -> Sight:
    if (link := form.filled(user, password)) is None:
        raise LoginFailed(f"the login form at {form.page.url} leads to no web address")
    visitor.check_may_get_password(link.url)
    return await visitor.send(link, form.page.url)


def message_on(page: Sight) -> str:
    texts = (" ".join(node.text(separator=" ").split()) for node in page.tree.css(MESSAGES))
    return next(filter(None, texts), "")


def describe(page: Sight) -> str:
    """The status and address, with the page's error message or else its first words."""
    said = message_on(page)
    if not said and page.tree.body:
        page.tree.strip_tags(["script", "style"])
        said = " ".join(page.tree.body.text(separator=" ").split())
    return f'{page}, which says "{shortened(said)}"' if said else str(page)


def shortened(text: str) -> str:
    """Cut at a space, because half of a secret would not be recognised and masked."""
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE].rpartition(" ")[0]
