"""Entries as they are stored: a link that repeats a credential does not carry it there."""

from collections.abc import Callable

from msgspec import msgpack
from msgspec.structs import replace

from katanapy.frontier.interface import Entry
from katanapy.scope.masking import Masker

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Entry).decode


class Sealer:
    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self.seal, self.unseal = masker.seal, masker.unseal

    def encode(self, entry: Entry) -> bytes:
        return _encode(_rewritten(entry, self.seal) if self._masker.is_active else entry)

    def decode(self, stored: bytes) -> Entry:
        entry = _decode(stored)
        return _rewritten(entry, self.unseal) if b"[masked:" in stored else entry


def _rewritten(entry: Entry, change: Callable[[str], str]) -> Entry:
    link = entry.link
    texts = {name: change(getattr(link, name)) for name in ("url", "body", "page", "identity")}
    headers = link.headers and {name: change(value) for name, value in link.headers.items()}
    link = replace(link, headers=headers, **texts)
    return replace(entry, link=link, source=change(entry.source))
