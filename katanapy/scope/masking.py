"""Keeping credentials out of everything that a run writes."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

import msgspec

T = TypeVar("T")

MASK = "[masked]"
_MOST_SECRETS = 300
_SHORTEST_SECRET = 6
_SECRET_NAME = re.compile(r"auth|token|key|secret|sess|sid|pass|jwt|csrf", re.IGNORECASE)
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])\S{12,}")
_COOKIE_VALUE = re.compile(r"=[^;]+")
# Kept with the seeds like any other user header, but they say where, not who.
_ROUTING_HEADER = re.compile(r"host|origin|content-type|x-forwarded-.*|x-requested-with")


class Masker:
    """Masks credential headers by name, and secret values wherever a page repeats them.

    A short or word-like value, as in `lang=english`, is masked in its header alone: replacing it
    in every URL and body would damage the results.
    """

    def __init__(self, secret_headers: Iterable[tuple[str, str]], *, enabled: bool) -> None:
        self._enabled = enabled
        self._names = {"authorization", "proxy-authorization"}
        self._given: dict[str, None] = {}
        self._learned: dict[str, None] = {}
        self._secrets: list[str] = []
        for name, value in secret_headers:
            self.add_header(name, value)

    def add_header(self, name: str, value: str) -> None:
        if name.lower() == "cookie":
            for pair in value.split(";"):
                cookie, _, text = pair.strip().partition("=")
                if _is_secret(cookie, text):
                    self.add(text)
        elif not _ROUTING_HEADER.fullmatch(name.lower()):
            self._names.add(name.lower())
            # Without its scheme: a page shows the token of `Bearer token` alone.
            if _is_secret(name, token := value.rpartition(" ")[2]):
                self.add(token)

    def add(self, secret: str) -> None:
        """Mask `secret` from now on."""
        self._given.update(dict.fromkeys(_spellings(secret)))
        self._refresh()

    def add_server_cookie(self, value: str) -> None:
        """Only the latest are remembered, since some sites set a new value with every reply."""
        if value not in self._learned and _LOOKS_RANDOM.fullmatch(value):
            self._learned.update(dict.fromkeys(_spellings(value)))
            self._learned = dict.fromkeys(list(self._learned)[-_MOST_SECRETS:])
            self._refresh()

    def _refresh(self) -> None:
        if self._enabled:
            self._secrets = sorted(self._given | self._learned, key=len, reverse=True)

    def header(self, name: str, value: str) -> str:
        if not self._enabled:
            return value
        name = name.lower()
        if name == "cookie":
            return _COOKIE_VALUE.sub("=" + MASK, value)
        if name == "set-cookie":
            pair, separator, attributes = value.partition(";")
            return _COOKIE_VALUE.sub("=" + MASK, pair) + separator + attributes
        return MASK if name in self._names else value

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def everywhere(self, value: T) -> T:
        """A copy of a struct, list or map, with every string in it masked."""
        if not self._secrets:
            return value
        return msgspec.convert(self._strings(msgspec.to_builtins(value)), type(value))

    def _strings(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: self._strings(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._strings(item) for item in value]
        return value


def _is_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return len(value) >= _SHORTEST_SECRET
    return bool(_LOOKS_RANDOM.fullmatch(value))


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/")} - {""}
