"""Keeping credentials out of everything that a run writes."""

import html
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

import msgspec
from xxhash import xxh32_hexdigest

T = TypeVar("T")

MASK = "[masked]"
_MOST_SECRETS = 300
_SHORTEST_SECRET = 6
_SECRET_NAME = re.compile(r"auth|token|key|secret|sess|sid|pass|jwt|csrf", re.IGNORECASE)
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])\S{12,}")
_SEAL = re.compile(r"\[masked:\w+\]")
# Such as `admin` or `password`, which URLs and pages are full of for other reasons.
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,12}|.{0,5}")
_PASSWORD_IS = r"""(?i:pass\w{0,10}|pwd)["']?(?:\s?[=:]\s?|\svalue=)["']?"""
# A closed list, since any other first word may be the secret itself.
_AUTH_SCHEME = re.compile(
    r"(?:basic|bearer|digest|token|jwt|oauth|dpop|negotiate|ntlm|apikey|aws4-hmac-sha256) ",
    re.IGNORECASE,
)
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
        self._word_passwords: list[re.Pattern[str]] = []
        self._sealed: dict[str, str] = {}
        for name, value in secret_headers:
            self.add_header(name, value)

    def add_header(self, name: str, value: str) -> None:
        if name.lower() == "cookie":
            for pair in value.split(";"):
                cookie, _, text = pair.strip().partition("=")
                self.add_named(cookie, text)
        elif not _ROUTING_HEADER.fullmatch(name.lower()):
            self._names.add(name.lower())
            # Without its scheme: a page shows the token of `Bearer token` alone.
            self.add_named(name, value.rpartition(" ")[2])

    def add_named(self, name: str, value: str) -> None:
        """Mask a cookie's or a stored item's value, if it or its name suggests a secret."""
        if _is_secret(name, value):
            self.add(value.strip('"'))

    def add_stored(self, value: object, name: str = "") -> None:
        """Mask the secrets in browser storage, where applications also nest them in JSON."""
        if isinstance(value, dict):
            is_item = value.keys() == {"name", "value"}
            for key, inner in [(value["name"], value["value"])] if is_item else value.items():
                self.add_stored(inner, str(key))
        elif isinstance(value, list):
            for inner in value:
                self.add_stored(inner, name)
        elif isinstance(value, str) and value.startswith(("{", "[", '"')):
            with suppress(ValueError, RecursionError):
                self.add_stored(json.loads(value), name)
        elif isinstance(value, str) and not (_PLAIN_WORD.fullmatch(value) or "://" in value):
            self.add_named(name, value)

    def add_password(self, password: str) -> None:
        """One that is a plain word is masked only where the text calls it a password."""
        if not _PLAIN_WORD.fullmatch(password):
            self.add(password)
        elif password and self._enabled:
            self._word_passwords.append(re.compile(rf"({_PASSWORD_IS}){re.escape(password)}\b"))

    def add(self, secret: str) -> None:
        """Mask `secret` from now on."""
        self._given.update(dict.fromkeys(spellings(secret)))
        self._refresh()

    def add_server_cookie(self, name: str, value: str) -> None:
        """Only the latest are remembered, since some sites set a new value with every reply."""
        value = value.strip('"')
        if value in self._learned or value in self._given:
            return
        if _LOOKS_RANDOM.fullmatch(value) or (
            _is_secret(name, value) and not _PLAIN_WORD.fullmatch(value)
        ):
            self._learned.update(dict.fromkeys(spellings(value)))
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
        if name == "authorization" and (scheme := _AUTH_SCHEME.match(value)):
            return scheme[0] + MASK
        return MASK if name in self._names else value

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        for pattern in self._word_passwords:
            text = pattern.sub(rf"\1{MASK}", text)
        return text

    @property
    def is_active(self) -> bool:
        """Whether there is anything to mask so far."""
        return bool(self._secrets or self._word_passwords)

    def seal(self, text: str) -> str:
        """Mask `text` for saved state, so that `unseal` can restore it.

        A resumed run can too, for the secrets that it is given again. Theirs are only numbered,
        since a hash would let a weak password be guessed.
        """
        for secret in self._secrets:
            if secret in text:
                given = secret in self._given
                tag = list(self._given).index(secret) if given else xxh32_hexdigest(secret.encode())
                self._sealed[f"[masked:{tag}]"] = secret
                text = text.replace(secret, f"[masked:{tag}]")
        return text

    def unseal(self, text: str) -> str:
        if "[masked:" not in text:
            return text
        known = {f"[masked:{n}]": secret for n, secret in enumerate(self._given)} | self._sealed
        return _SEAL.sub(lambda seal: known.get(seal[0], seal[0]), text)

    def everywhere(self, value: T) -> T:
        """A copy of a struct, list or map, with every string in it masked."""
        if not self.is_active:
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


def spellings(secret: str) -> list[str]:
    """As a URL, a page and JSON write it. The order is fixed, because seals count on it."""
    in_json = json.dumps(secret)[1:-1]
    in_urls = (quote(secret, safe=""), quote(secret), quote_plus(secret), unquote(secret))
    in_pages = (html.escape(secret), html.escape(secret).replace("&#x27;", "&#039;"))
    written = (secret, *in_urls, *in_pages, in_json, in_json.replace("/", "\\/"))
    return [spelling for spelling in dict.fromkeys(written) if spelling]
