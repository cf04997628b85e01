"""What goes to a worker process, and what comes back. Importing this loads no parser."""

from typing import TypeVar

from msgspec import Raw, Struct, msgpack

from katanapy.link import Link
from katanapy.record import FormInfo

T = TypeVar("T")


class Document(Struct, array_like=True):
    # The request that it answers.
    link: Link
    status: int = 200
    headers: list[tuple[str, str]] = []
    # Always UTF-8, whatever `charset` it arrived in. Empty for a binary body.
    body: bytes = b""
    charset: str = "utf-8"

    def header(self, lower_case_name: str) -> str:
        for name, value in self.headers:
            if name.lower() == lower_case_name:
                return value
        return ""


class Fingerprint(Struct, array_like=True):
    # Of the body as it is.
    body: int
    # ExactHash: of the stripped DOM, or of the body when that is not HTML.
    exact: str
    # SimHash of the stripped DOM; only HTML has one.
    fuzzy: int | None = None


class Analysis(Struct, array_like=True):
    # A `katanapy.extract.sniff.Syntax`.
    syntax: str = ""
    links: list[Link] = []
    forms: list[FormInfo] = []
    custom_fields: dict[str, list[str]] = {}
    fingerprint: Fingerprint | None = None
    # The kinds of captcha on the page.
    captchas: list[str] = []
    # What went wrong or was cut while reading; the rest of the analysis still holds.
    problems: list[str] = []
    # What optional features learned, each under its own name and in its own type.
    extras: dict[str, Raw] = {}

    def put_extra(self, name: str, value: object) -> None:
        self.extras[name] = Raw(msgpack.encode(value))

    def extra(self, name: str, kind: type[T]) -> T | None:
        raw = self.extras.get(name)
        return None if raw is None else msgpack.decode(raw, type=kind)
