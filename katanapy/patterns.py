"""Users' regular expressions. They run on RE2, so no page can make one backtrack."""

from typing import Any

import re2

_QUIET = re2.Options()
_QUIET.log_errors = False


def compile_pattern(pattern: str) -> Any:
    """Compile for searching UTF-8 bytes, which RE2 does many times faster than `str`."""
    try:
        return re2.compile(pattern.encode(), _QUIET)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"'{pattern}' is not a valid RE2 pattern: {cause}") from None


def compile_set(patterns: list[str]) -> Any:
    """Valid patterns as one automaton, whose `Match` gives the indexes of those that occur."""
    settings = re2.Options()
    # Unlike a single pattern, a set has nothing to fall back on when it runs out of memory.
    settings.max_mem = 256 * 1024 * 1024
    combined = re2.Set.SearchSet(settings)
    for pattern in patterns:
        combined.Add(pattern.encode())
    combined.Compile()
    return combined


class AnyPattern:
    """Tells whether any of several patterns occurs in a text. False when it has none."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self._compiled = [compile_pattern(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def found_in(self, text: str) -> bool:
        data = text.encode()
        return any(pattern.search(data) for pattern in self._compiled)
