"""Requests that a login makes for itself. They obey scope and limits, and leave no record."""

from dataclasses import dataclass
from functools import cached_property

import can_ada
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from katanapy.engine.admission import MAX_FREE_HOPS
from katanapy.engine.records import read_document
from katanapy.engine.run import Run
from katanapy.engine.target import Target
from katanapy.errors import KatanapyError
from katanapy.extract.document import Document
from katanapy.frontier.interface import Entry
from katanapy.link import Link
from katanapy.login.signs import asks_for_password, is_login_address
from katanapy.net.requests import request_for
from katanapy.scope.unsafe import is_unsafe
from katanapy.scope.urls import resolve, split_url

# In the `meta` of a request that a browser makes to log in: the wrapper that it is sent through.
FOR_LOGIN = "katanapy_login"
REDIRECTS = (301, 302, 303, 307, 308)


class LoginFailed(KatanapyError):
    """Its message says what was seen."""


@dataclass
class Sight:
    """Where a request ended up."""

    document: Document
    was_redirected: bool = False
    # A last redirect that was not followed: out of scope, unsafe, or in a circle.
    leads_to: str = ""

    @property
    def url(self) -> str:
        return self.document.link.url

    @property
    def status(self) -> int:
        return self.document.status

    @property
    def body(self) -> bytes:
        return self.document.body

    @cached_property
    def tree(self) -> LexborHTMLParser:
        return LexborHTMLParser(self.body)

    @cached_property
    def base(self) -> can_ada.URL:
        url, base = can_ada.parse(self.url), self.tree.css_first("base[href]")
        return can_ada.parse((base and resolve(url, base.attributes["href"] or "")) or self.url)

    @property
    def was_turned_away(self) -> bool:
        """Whether the server refused, or sent the visitor on to a login."""
        if self.leads_to:
            return is_login_address(self.leads_to) or is_login_address(self.url)
        return self.status == 401 or (
            self.was_redirected and (is_login_address(self.url) or asks_for_password(self.body))
        )

    def __str__(self) -> str:
        onwards = f", redirecting to {self.leads_to}" if self.leads_to else ""
        return f"HTTP {self.status} at {self.url}{onwards}"


class Visitor:
    def __init__(self, run: Run, target: Target) -> None:
        self.run, self.target = run, target
        self.seed = target.seeds[0].url

    def address(self, reference: str) -> str:
        """A URL or a path from an option, as a URL."""
        if url := resolve(can_ada.parse(self.seed.href), reference):
            return url
        raise LoginFailed(f"{reference} is not a web address")

    def is_in_scope(self, url: str) -> bool:
        placement = self.run.scope.place(split_url(url), self.target.name)
        return placement is not None and not placement.external

    def check_may_get_password(self, url: str) -> None:
        parts, credentials = split_url(url), self.run.credentials
        # `no_scope` puts the whole web in scope, which is no reason to trust it.
        if not self.is_in_scope(url) or not credentials.is_related(parts.host):
            raise LoginFailed(f"the password was not sent to {url}, which is out of scope")
        if self.seed.secure and not parts.secure and not credentials.trusts(parts):
            raise LoginFailed(f"the password was not sent to {url}, which is not encrypted")

    async def get(self, url: str) -> Sight:
        return await self.send(Link(url))

    async def send(self, link: Link, source: str = "") -> Sight:
        """Follows redirects. A body is taken to hold the password, and is guarded as such."""
        hops = 0
        while True:
            entry = Entry(0, self.target.name, 0, link, source)
            document, _ = read_document(entry, await self.run.send(request_for(entry)))
            location = document.header("location") if document.status in REDIRECTS else ""
            url = location and resolve(can_ada.parse(link.url), location)
            if not url:
                return Sight(document, hops > 0)
            keeps_body = document.status in (307, 308)
            if keeps_body and link.body:
                self.check_may_get_password(url)
            if hops == MAX_FREE_HOPS or not self.is_in_scope(url) or is_unsafe(url):
                return Sight(document, True, url)
            hops += 1
            link = replace(link, url=url) if keeps_body else Link(url)
