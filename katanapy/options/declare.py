"""How an option is declared: its default, kind, help and other names, in one place."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from katanapy.options.kinds import Kind

T = TypeVar("T")


@dataclass(frozen=True)
class Declaration:
    kind: Kind[Any]
    help: str
    # Katana's short flag, without the dash.
    short: str = ""
    # Further names that take the same values.
    aliases: tuple[str, ...] = ()
    # Never written to saved state or logs.
    secret: bool = False
    # An environment variable that gives the value when nothing else does.
    env: str = ""


def option(
    default: T,
    kind: Kind[Any],
    help: str,
    *,
    short: str = "",
    aliases: tuple[str, ...] = (),
    secret: bool = False,
    env: str = "",
) -> T:
    declaration = Declaration(kind, help, short, aliases, secret, env)
    return field(default=default, repr=not secret, metadata={"option": declaration})
