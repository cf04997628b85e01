"""A session that the user saved elsewhere: a Netscape cookie file or Playwright's state."""

from time import time
from typing import Any

import msgspec
from msgspec import Struct

from katanapy.errors import UsageError
from katanapy.options.files import read_text
from katanapy.scope.urls import split_url

_HTTP_ONLY = "#HttpOnly_"


class Cookie(Struct, rename="camel"):
    name: str
    value: str
    # With a leading dot, its subdomains get the cookie too.
    domain: str
    path: str = "/"
    # Zero or less for one that lasts as long as the browser is open.
    expires: float = -1
    secure: bool = False
    http_only: bool = False

    @property
    def is_expired(self) -> bool:
        return 0 < self.expires < time()


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []


class SavedSession(Struct):
    cookies: list[Cookie] = []
    # Browser storage, just as Playwright lists it.
    origins: list[dict[str, Any]] = []


def read_saved_session(cookie_file: str, storage_state: str) -> SavedSession:
    session = _read_storage_state(storage_state) if storage_state else SavedSession()
    if cookie_file:
        session.cookies += _read_cookie_file(cookie_file)
    return session


def _read_storage_state(path: str) -> SavedSession:
    try:
        session = msgspec.json.decode(read_text(path), type=SavedSession)
        for item in msgspec.convert(session.origins, list[_Origin]):
            split_url(item.origin)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not a Playwright storage state: {error}") from None
    if not (session.cookies or session.origins):
        raise UsageError(f"{path}: it holds neither cookies nor browser storage")
    return session


def _read_cookie_file(path: str) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.strip().removeprefix(_HTTP_ONLY)
        if not text or text.startswith("#"):
            continue
        # Editors and terminals turn tabs into spaces. An empty value leaves six columns.
        columns = [*(text.split("\t", 6) if "\t" in text else text.split(None, 6)), ""][:7]
        try:
            domain, subdomains, folder, secure, expires, name, value = columns
            domain = ("." if subdomains.upper() == "TRUE" else "") + domain.lstrip(".")
            flags = (secure.upper() == "TRUE", line.startswith(_HTTP_ONLY))
            cookies.append(Cookie(name, value, domain, folder, float(expires or 0), *flags))
        except ValueError:
            raise UsageError(
                f"{path}, line {number}: not the seven columns of a Netscape cookie file"
            ) from None
    if not cookies:
        raise UsageError(f"{path}: it holds no cookies")
    return cookies
