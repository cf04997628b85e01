"""Noticing that a session is gone.

One answer is only ever a suspicion: a page may refuse this user, or hold a login box of its own.
It is settled by asking again for a witness, a page that was shown while the session was good.
"""

from collections import deque
from typing import NamedTuple

import can_ada
from scrapy.http import Response

from katanapy.login.signs import (
    Check,
    asks_for_password,
    is_login_address,
    mentions_login,
    offers_logout,
)
from katanapy.login.visitor import REDIRECTS, Sight, Visitor
from katanapy.scope.urls import resolve, split_url

_REFUSALS = (401, 403, 419, 440)


class _Witness(NamedTuple):
    url: str
    offered_logout: bool


class Watch:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        text = visitor.run.options.logged_in_check
        self.check = Check(text) if text else None
        self.login_page = ""
        # A page with a way to log out is enough. Any other may be public, so several are kept.
        self._first: _Witness | None = None
        self._latest: deque[_Witness] = deque(maxlen=2)

    @property
    def has_witness(self) -> bool:
        return self._first is not None

    def note_good(self, url: str, status: int, content_type: str, body: bytes) -> None:
        if self._first and self._first.offered_logout:
            return
        if status != 200 or not ("html" in content_type or "json" in content_type):
            return
        if asks_for_password(body) or self._lacks_pattern(body):
            return
        witness = _Witness(url, offers_logout(body))
        if self._first is None or witness.offered_logout:
            self._first = witness
            self._latest.clear()
        elif witness != self._first:
            self._latest.append(witness)

    def _lacks_pattern(self, body: bytes) -> bool:
        """Whether the user's pattern is one for every page, and this page lacks it."""
        return bool(self.check and not self.check.address and self.check.is_missing_from(body))

    def is_suspicious(self, response: Response, content_type: str) -> bool:
        if response.status in REDIRECTS:
            location = (response.headers.get("Location") or b"").decode(errors="replace")
            url = resolve(can_ada.parse(response.url), location)
            return url is not None and (bool(self.check) or self._is_way_in(url))
        if response.status in _REFUSALS:
            return True
        if "html" not in content_type:
            return False
        body = response.body
        if self.check and self.check.is_missing_from(body) and response.status < 400:
            return True
        if self._first and self._first.offered_logout and not offers_logout(body):
            return mentions_login(body) or asks_for_password(body)
        return asks_for_password(body)

    def _is_way_in(self, url: str) -> bool:
        path = split_url(url).path
        if self.login_page and path == split_url(self.login_page).path:
            return True
        folder, _, name = path.rpartition("/")
        is_index = name.partition(".")[0] in ("", "index")
        is_front_page = is_index and self._visitor.seed.path.startswith(f"{folder}/")
        return is_front_page or is_login_address(url)

    async def loss(self) -> str:
        """What shows that the session is gone; nothing if it is still there."""
        if self.check and (self.check.address or not self._first):
            page = await self._visitor.get(self._visitor.address(self.check.address))
            return self._fails_check(self.check, page)
        for witness in (self._first, *self._latest) if self._first else ():
            page = await self._visitor.get(witness.url)
            if self.check:
                return self._fails_check(self.check, page)
            if _has_turned(witness, page):
                return f"{witness.url} now gives {page}" + _detail(page)
        return ""

    def _fails_check(self, check: Check, page: Sight) -> str:
        if page.status >= 500:
            return ""
        if check.has_pattern:
            failed = check.is_missing_from(page.body)
        else:
            failed = page.status >= 300 or page.was_turned_away or asks_for_password(page.body)
        return f"{page} does not pass logged_in_check" if failed else ""


def _has_turned(witness: _Witness, page: Sight) -> bool:
    if offers_logout(page.body):
        return False
    if page.was_turned_away or page.status in _REFUSALS or asks_for_password(page.body):
        return True
    return (
        witness.offered_logout
        and page.status < 400
        and (page.was_redirected or mentions_login(page.body))
    )


def _detail(page: Sight) -> str:
    return ", with a login form" if asks_for_password(page.body) else ""
