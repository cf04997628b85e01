"""A difference as lines for a person. Runs that do not differ give none."""

from collections.abc import Iterator

from katanapy.formats.diff.compare import Change, Difference
from katanapy.formats.printable import printable

# The field of `Difference`, its mark and its heading.
_SECTIONS = (
    ("added", "+", "Endpoints added"),
    ("gone", "-", "Endpoints gone"),
    ("not_reached", "?", "Not reached by the new run, and perhaps still there"),
    ("parameters_added", "+", "Parameters added"),
    ("parameters_gone", "-", "Parameters gone"),
    ("status_changed", "~", "Statuses changed"),
)
_ACCESS = (("access", "+", "Reached by the second run and not by the first"),)


def difference_lines(difference: Difference, *, access: bool) -> Iterator[str]:
    gap = ""
    for field, mark, heading in _ACCESS if access else _SECTIONS:
        if changes := getattr(difference, field):
            yield f"{gap}{heading} ({len(changes)})"
            for change in changes:
                words = (mark, change.method, change.endpoint, change.operation)
                line = f"{' '.join(filter(None, words))}  {_detail(change, field)}"
                yield printable(line.rstrip())
            gap = "\n"


def _detail(change: Change, field: str) -> str:
    names = ", ".join(change.parameters)
    if field.startswith("parameters"):
        return names
    if field in ("status_changed", "access"):
        return f"{_answers(change.old_statuses)} -> {_answers(change.new_statuses)}"
    answers = _answers(change.new_statuses or change.old_statuses or [])
    return f"[{answers}]  {names}"


def _answers(statuses: list[int] | None) -> str:
    if statuses is None:
        return "not linked"
    return " ".join(map(str, statuses)) or "no status"
