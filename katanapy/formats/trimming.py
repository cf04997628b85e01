"""Leaving keys out of a record: `omit_raw`, `omit_body` and `exclude_output_fields`."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import msgspec

from katanapy.record import Record, RequestInfo, ResponseInfo

if TYPE_CHECKING:
    from katanapy.options.groups.output import OutputOptions

# The object that holds it ("" for the record itself), and its name there.
Key = tuple[str, str]

_KEYS: list[Key] = [
    (part, name)
    for part, struct in (("", Record), ("request", RequestInfo), ("response", ResponseInfo))
    for name in struct.__struct_fields__
]
# Katana has these names for what it never prints.
_NEVER_PRINTED = ("reader", "resp", "roothostname", "skipvalidation")


def _katana_name(key: str) -> str:
    name = key.lower().replace("_", "")
    return "url" if name == "endpoint" else name


KEY_NAMES = frozenset((*(_katana_name(name) for _, name in _KEYS), *_NEVER_PRINTED))


def keys_named(names: Iterable[str]) -> list[Key]:
    """A name is Katana's (`statuscode`), the JSON key, or a path such as `response.raw`."""
    keys = []
    for text in names:
        part, _, name = text.lower().rpartition(".")
        name = _katana_name(name)
        found = [key for key in _KEYS if _katana_name(key[1]) == name and part in ("", key[0])]
        if not found and name not in _NEVER_PRINTED:
            raise ValueError(f"{text!r} is not a key of the record; -lof lists them")
        keys += found
    return keys


class Trimmer:
    def __init__(self, options: "OutputOptions", keep: Collection[Key] = ()) -> None:
        omitted = ["raw"] * options.omit_raw + ["response.body"] * options.omit_body
        keys = keys_named((*options.exclude_output_fields, *omitted))
        self._keys = [key for key in keys if key not in keep]

    def trim(self, record: dict[str, Any]) -> dict[str, Any]:
        for part, name in self._keys:
            (record.get(part, {}) if part else record).pop(name, None)
        return record

    def encodable(self, record: Record) -> object:
        return self.trim(msgspec.to_builtins(record)) if self._keys else record
