"""One target's session: every request passes here, and is redone if it went out logged out."""

import logging
import re
from collections.abc import Awaitable, Callable
from itertools import count
from typing import NoReturn

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.run import Run, Send
from katanapy.engine.target import StopReason
from katanapy.errors import KatanapyError
from katanapy.formats.printable import printable
from katanapy.link import Link
from katanapy.login.methods import Arrival
from katanapy.login.signs import is_token_header
from katanapy.login.visitor import LoginFailed, Visitor
from katanapy.login.watch import Watch
from katanapy.net.gate import Gate
from katanapy.net.outcomes import RequestFailed, RequestSkipped
from katanapy.net.requests import entry_of
from katanapy.record import Reason
from katanapy.scope.urls import split_url
from katanapy.scope.writes import READ_METHODS

logger = logging.getLogger(__name__)

# Logins in a row after which not one request got through.
MAX_FRUITLESS_LOGINS = 5

_SESSION_COOKIE = re.compile(r"(?:sess|sid|auth|token|jwt|login|logged)[^=;]*=", re.IGNORECASE)


class Session:
    def __init__(self, visitor: Visitor, log_in: Callable[[Visitor], Awaitable[Arrival]]) -> None:
        self._visitor, self._log_in = visitor, log_in
        self._run, self._target = visitor.run, visitor.target
        self._watch = Watch(visitor)
        self.gate = Gate()
        self.logins = 0
        self._fruitless = 0
        self._clock = count(1)
        # When the session was last found to be good, and last renewed.
        self._confirmed = self._renewed = 0
        # Requests after which a new session was gone at once.
        self.ended_by: list[str] = []

    async def begin(self) -> str:
        """Log in, if there is a login. Returns the address that it led to."""
        try:
            landing = await self._renew() if self._run.options.logs_in else ""
            if self._watch.check and (loss := await self._watch.loss()):
                raise LoginFailed(loss)
        except (LoginFailed, RequestFailed, RequestSkipped) as error:
            self._give_up(f"could not log in to {self._target.name}: {error}")
        return landing

    async def download(self, send: Send, request: Request) -> Response:
        async with self.gate.together():
            response = await send(request)
            if self._is_good(request, response):
                return response
            answered = next(self._clock)
        # Alone, so that one look and one login serve all the requests that were under way.
        async with self.gate.alone():
            is_from_old_session = answered < self._renewed
            if not is_from_old_session and (
                answered < self._confirmed or not await self._restore_if_lost(request)
            ):
                return response
            # A write may have landed, so it is never sent again.
            return await self._redo(send, request) if request.method in READ_METHODS else response

    async def _redo(self, send: Send, request: Request) -> Response:
        """The second try follows a login directly. If that session ends too, this ended it."""
        for _ in range(2):
            response = await send(request)
            if self._is_good(request, response) or not await self._restore_if_lost(request):
                return response
        self.ended_by.append(request.url)
        return response

    def _is_good(self, request: Request, response: Response) -> bool:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1").lower()
        if self._watch.is_suspicious(response, content_type):
            return False
        self._fruitless = 0
        if self._can_be_asked_again(entry_of(request).link):
            self._watch.note_good(request.url, response.status, content_type, response.body)
        return True

    def _can_be_asked_again(self, link: Link) -> bool:
        """Not if it was answered thanks to a token that only a page's script has."""
        has_own_token = any(map(is_token_header, link.headers or ()))
        is_adopted = split_url(link.url).origin in self._run.credentials.adopted
        return (
            link.method == "GET"
            and not (link.control or link.unsafe)
            and (is_adopted or not has_own_token)
        )

    async def _restore_if_lost(self, request: Request) -> bool:
        if self._target.stop_reason:
            raise RequestSkipped(Reason.STOPPED)
        try:
            loss = await self._watch.loss()
            await self._stop_if_never_accepted(request)
        except RequestFailed:
            return False
        if not loss:
            self._confirmed, self._fruitless = next(self._clock), 0
            return False
        lost = f"the session at {self._target.name} was lost: {loss}"
        if not self._run.options.logs_in:
            self._give_up(f"{lost}; give auto_login or recorded_flow to log in again")
        if self._fruitless >= MAX_FRUITLESS_LOGINS:
            self._give_up(f"{lost}; it ended at once after each of {self._fruitless} logins")
        logger.info("%s; logging in again", self._safe(lost))
        try:
            await self._renew()
        except (LoginFailed, RequestFailed) as error:
            self._give_up(f"{lost}; logging in again failed: {error}")
        return True

    async def _stop_if_never_accepted(self, request: Request) -> None:
        run, target = self._run, self._target
        is_only_way_in = request.url == self._visitor.seed.href and len(target.seeds) == 1
        if is_only_way_in and not (self._watch.has_witness or self._watch.check or self.logins):
            page = await self._visitor.get(request.url)
            if page.was_turned_away and _names_an_account(run):
                self._give_up(f"{target.name} did not accept the credentials: {page}")

    async def _renew(self) -> str:
        login_page, page = await self._log_in(self._visitor)
        self.logins += 1
        self._fruitless += 1
        self._renewed = next(self._clock)
        self._watch.login_page = login_page or self._watch.login_page
        content_type = page.document.header("content-type").lower()
        self._watch.note_good(page.url, page.status, content_type, page.body)
        return page.url

    def _give_up(self, message: str) -> NoReturn:
        """What is left stays in the frontier, for a run that is resumed with a new session."""
        if not self._target.stop_reason:
            self._target.stop(StopReason.LOGGED_OUT)
            if len(self._run.targets) == 1:
                self._run.fail(KatanapyError(self._safe(message)))
            else:
                logger.error("%s", self._safe(message))
        raise RequestSkipped(Reason.STOPPED)

    def _safe(self, text: str) -> str:
        return printable(self._run.masker.text(text))


def _names_an_account(run: Run) -> bool:
    """A cookie such as `consent=1`, or a header for a firewall, is not meant to log anybody in."""
    headers = {name.lower(): value for name, value in run.credentials.secret_headers()}
    is_saved = bool(run.options.cookie_file or run.options.storage_state)
    return (
        is_saved
        or "authorization" in headers
        or bool(_SESSION_COOKIE.search(headers.get("cookie", "")))
    )
