"""The built-in diagnostics sinks. Both write into the run folder, with credentials masked."""

import json
import os
from pathlib import Path
from typing import TextIO

from playwright.async_api import Page

from katanapy.browser.states import Action, PageState
from katanapy.engine.run import Run


def _open_private(path: Path, mode: str) -> TextIO:
    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)

    return open(path, mode, buffering=1, encoding="utf-8", errors="replace", opener=opener)  # type: ignore[return-value]


class StateLog:
    """`states.jsonl`: the graph, one state or action a line."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._file: TextIO | None = None

    def _write(self, line: dict[str, str]) -> None:
        self._file = self._file or _open_private(self._run.folder.path / "states.jsonl", "a")
        self._file.write(json.dumps(self._run.masker.everywhere(line)) + "\n")

    async def state(self, state: PageState, page: Page) -> None:
        self._write({"type": "state", "id": state.id, "url": state.url, "title": state.title})

    def action(self, origin: PageState, action: Action, result: PageState) -> None:
        ends = {"from": origin.id, "to": result.id}
        self._write({"type": "action", **ends, "kind": action.kind, "label": str(action)})

    def failure(self, origin: PageState, action: Action, error: Exception) -> None:
        cause = {"error": type(error).__name__, "kind": action.kind, "label": str(action)}
        self._write({"type": "failure", "from": origin.id, **cause})

    def close(self) -> None:
        if self._file:
            self._file.close()


class DiagnosticsFolder:
    """`diagnostics/`: a folder for each state, and the graph for Graphviz."""

    def __init__(self, run: Run) -> None:
        self._mask = run.masker.text
        self._path = run.folder.path / "diagnostics"
        self._path.mkdir(mode=0o700, exist_ok=True)
        self._graph: list[str] = []

    async def state(self, state: PageState, page: Page) -> None:
        folder = self._path / state.id
        folder.mkdir(exist_ok=True)
        details = {
            "url": self._mask(state.url),
            "title": self._mask(state.title),
            "depth": state.depth,
            "exact_hash": state.exact_hash,
            "fuzzy_hash": state.fuzzy_hash,
            "timestamp": state.timestamp.isoformat(),
        }
        (folder / "state.json").write_text(json.dumps(details, indent=1))
        # As text, so that opening one does not run the site's scripts from the disk.
        for name, markup in (("dom", state.dom), ("stripped-dom", state.stripped_dom)):
            (folder / f"{name}.txt").write_text(self._mask(markup), "utf-8", "replace")
        self._graph.append(f'"{state.id}" [label={self._quoted(state.title or state.url)}]')
        (folder / "screenshot.png").write_bytes(await page.screenshot(caret="initial"))

    def action(self, origin: PageState, action: Action, result: PageState) -> None:
        label = self._quoted(f"{action.kind} {action}")
        self._graph.append(f'"{origin.id}" -> "{result.id}" [label={label}]')

    def _quoted(self, text: str) -> str:
        return json.dumps(self._mask(text), ensure_ascii=False)

    def close(self) -> None:
        lines = "".join(f"  {line};\n" for line in self._graph)
        (self._path / "crawl-graph.dot").write_text(f"digraph {{\n{lines}}}\n", "utf-8", "replace")
