"""The language's values and operators. A value is a float, str, bool, list or dict.

None is undefined: a missing variable, or an operation on values that do not suit it.
"""

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from katanapy.patterns import compile_pattern

compiled = lru_cache(maxsize=256)(compile_pattern)


def as_text(value: Any) -> str:
    """As Go prints it, which is what conditions written for Katana search in."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list):
        return f"[{' '.join(map(as_text, value))}]"
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{as_text(value[key])}' for key in sorted(value))}]"
    return str(value)


def as_bytes(text: str) -> bytes:
    """Decoded bytes that are not UTF-8 come back as they were, as in `md5(base64_decode(x))`."""
    return text.encode(errors="surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).search(as_bytes(text)) is not None


def _equal(left: Any, right: Any) -> bool:
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _is_in(value: Any, items: Any) -> bool:
    # `(200)` is a number in brackets, and means a list of one here.
    return any(_equal(value, item) for item in (items if isinstance(items, list) else [items]))


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, str) or isinstance(right, str):
        return as_text(left) + as_text(right)
    return _on(float, operator.add)(left, right)


def _on(kind: type, operate: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: operate(*values) if all(isinstance(v, kind) for v in values) else None


def _on_integers(operate: Callable[..., int]) -> Callable[..., Any]:
    return _on(float, lambda *values: float(operate(*map(int, values))))


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    numbers, texts = _on(float, compare), _on(str, compare)
    return lambda left, right: (texts if isinstance(left, str) else numbers)(left, right)


UNARY: dict[str, Callable[..., Any]] = {
    "-": _on(float, operator.neg),
    "!": _on(bool, operator.not_),
    "~": _on_integers(operator.invert),
}
BINARY: dict[str, Callable[..., Any]] = {
    "**": _on(float, math.pow),
    "*": _on(float, operator.mul),
    "/": _on(float, operator.truediv),
    "%": _on(float, math.fmod),
    "+": _add,
    "-": _on(float, operator.sub),
    "<<": _on_integers(lambda value, bits: value << min(bits, 64) & 2**64 - 1),
    ">>": _on_integers(operator.rshift),
    "&": _on_integers(operator.and_),
    "|": _on_integers(operator.or_),
    "^": _on_integers(operator.xor),
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "<": _ordered(operator.lt),
    "<=": _ordered(operator.le),
    ">": _ordered(operator.gt),
    ">=": _ordered(operator.ge),
    "=~": lambda text, pattern: matches(as_text(pattern), as_text(text)),
    "!~": lambda text, pattern: not matches(as_text(pattern), as_text(text)),
    "in": _is_in,
}
