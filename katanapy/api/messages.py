"""What the child process tells its parent, as one JSON line each."""

from typing import Any

from msgspec import Struct

from katanapy.record import Record


class Found(Struct, tag=True, array_like=True):
    record: Record


class Logged(Struct, tag=True, array_like=True):
    level: int
    text: str


class Summarised(Struct, tag=True, array_like=True):
    summary: dict[str, Any]


class Ended(Struct, tag=True, array_like=True):
    status: int
    error: str = ""
    folder: str = ""


Message = Found | Logged | Summarised | Ended
