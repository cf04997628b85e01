"""The state graph that a headless run keeps in its folder."""

from contextlib import suppress
from pathlib import Path

import msgspec

from katanapy.errors import UsageError


class _Line(msgspec.Struct, rename={"start": "from", "end": "to"}):
    type: str
    id: str = ""
    url: str = ""
    title: str = ""
    start: str = ""
    end: str = ""
    kind: str = ""
    label: str = ""


def state_graph(folder: Path | None) -> dict[str, list[tuple[str, ...]]]:
    states: dict[str, tuple[str, ...]] = {}
    actions: dict[tuple[str, ...], None] = {}
    if folder and (path := folder / "states.jsonl").exists():
        try:
            with path.open("rb") as file:
                for text in file:
                    # A kill may have torn a line, and a resumed run written on after it.
                    with suppress(ValueError):
                        line = msgspec.json.decode(text, type=_Line)
                        if line.type == "state":
                            states[line.id] = (line.id, line.url, line.title)
                        elif line.type == "action":
                            actions[line.start, line.end, line.kind, line.label] = None
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
    known = [action for action in actions if action[0] in states and action[1] in states]
    return {"states": list(states.values()), "actions": known}
