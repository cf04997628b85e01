"""What terms evaluate to. An expression has a few possible values, so results are tuples.

Strings (with holes), numbers, booleans and None stand for themselves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from katanapy.extract.javascript.terms import HOLE, HOLE_START, UNKNOWN, Term, Unit

MOST_VALUES = 12

Values = tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Module:
    """A unit, and where it was found."""

    unit: Unit
    url: str = ""
    # Makes a term that is not in the unit yet. That takes the syntax tree.
    fill: Callable[[int], Term] = lambda slot: UNKNOWN
    top: "Frame" = field(init=False)

    def __post_init__(self) -> None:
        self.top = Frame(self, None, -1, 2**62)

    def term(self, slot: int) -> Term:
        term: Term | None = self.unit.terms.get(slot)
        return self.fill(slot) if term is None else term


@dataclass(slots=True, eq=False)
class Frame:
    """A call in progress, or a class with its `this`. It covers a range of the source."""

    module: Module
    parent: "Frame | None"
    start: int
    end: int
    arguments: "list[Thunk] | None" = None
    this: Any = None
    # Each variable's values, and whether they depend on another script.
    known: dict[int | str, tuple[Values, bool]] = field(default_factory=dict)


class Thunk(NamedTuple):
    term: Term
    frame: Frame


class Unknown(NamedTuple):
    name: str = ""
    # A property of `window`, or of something there.
    is_global: bool = False


@dataclass(slots=True, eq=False)
class Record:
    """An object. Later layers hide earlier ones; a layer is a `Thunk` or a dict of them."""

    layers: "list[Thunk | dict[str, Thunk]]"
    # For a literal: its script's digest and its position.
    origin: tuple[str, int] | None = None
    # How it is written into a request: json, form, multipart or xhr.
    encoding: str = ""


@dataclass(slots=True, eq=False)
class Items:
    thunks: list[Thunk]


@dataclass(slots=True, eq=False)
class Function:
    term: Term
    frame: Frame


@dataclass(slots=True, eq=False)
class Instance:
    """A class, or with `arguments` one of its objects.

    The term is: class, range, members, constructor's range, superclass, arguments of `super()`.
    """

    term: Term
    frame: Frame
    arguments: list[Thunk] | None = None
    members: dict[str, tuple[Values, bool]] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Patched:
    """A value whose properties are assigned after it is made."""

    inner: Any
    patches: dict[str, list[Term]]
    frame: Frame


@dataclass(slots=True, eq=False)
class Boxed:
    """What a call that cannot be followed made of `inner`, as `ref(x)` and `inject(X)` do."""

    inner: Any


@dataclass(slots=True, eq=False)
class Client:
    """What a library made of a configuration with a base URL."""

    config: Any


@dataclass(slots=True, eq=False)
class Namespace:
    """The exports of a script."""

    module: Module


@dataclass(slots=True, frozen=True)
class Pattern:
    source: str
    flags: str


ANYTHING: Values = (Unknown(),)


def distinct(values: Iterable[Any]) -> Values:
    listed = tuple(values)
    return listed if len(listed) < 2 else tuple(dict.fromkeys(listed))[:MOST_VALUES]


def is_vague(values: Values) -> bool:
    """Whether nothing is known of it."""
    return all(value is None or isinstance(value, Unknown) for value in values)


def truth_of(value: Any) -> bool | None:
    if isinstance(value, Unknown | Boxed):
        return None
    if isinstance(value, Patched):
        return truth_of(value.inner)
    if isinstance(value, str) and HOLE_START in value:
        return bool(HOLE.sub("", value)) or None
    return bool(value)


def unwrapped(value: Any) -> Any:
    while isinstance(value, Patched | Boxed):
        value = value.inner
    return value
