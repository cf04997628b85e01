"""Evaluating, while the syntax tree is still here, what linking may later ask a script for."""

from time import process_time
from typing import Any

from katanapy.extract.javascript.evaluator import Evaluator
from katanapy.extract.javascript.exports import SMALL, Exports
from katanapy.extract.javascript.requests import Tracer
from katanapy.extract.javascript.routes import Routes
from katanapy.extract.javascript.terms import Finding
from katanapy.extract.javascript.values import (
    Client,
    Function,
    Instance,
    Module,
    Record,
    Thunk,
    unwrapped,
)

_PATH = ("const", "/rehearsed/path")
# Stands for any argument of a wrapper: as a path, and as options that hold one.
_OPTIONS = (
    "object",
    -1,
    dict.fromkeys(("url", "path", "endpoint"), (0, _PATH)),
    [(1, ("unknown",))],
)
_ARGUMENT = ("either", [_PATH, _OPTIONS, ("unknown",)])
_MOST_MEMBERS = 1000


def rehearse(
    evaluator: Evaluator, module: Module, exports: Exports, deadline: float
) -> list[Finding]:
    """Returns the script's routes, as they are when it is read alone."""
    unit = module.unit
    for term in (*(setting.value for setting in unit.settings), *unit.router_bases):
        evaluator.within(1500, lambda t=term: evaluator.texts(evaluator.values(t, module.top)))  # type: ignore[misc]
    rehearsal = _Rehearsal(evaluator, module, exports)
    for term in exports.wanted:
        for value in evaluator.fold(term, module.top) if process_time() < deadline else ():
            rehearsal.room = _MOST_MEMBERS
            rehearsal.touch(value, 0)
    routes = Routes(evaluator)
    routes.read(module)
    return [finding for _, finding in routes.findings()]


class _Rehearsal:
    def __init__(self, evaluator: Evaluator, module: Module, exports: Exports) -> None:
        self._exports = exports
        self._evaluator, self._top, self._tracer = evaluator, module.top, Tracer(evaluator)
        self._touched: set[object] = set()
        # How many more members of one export may be looked at.
        self.room = 0

    def touch(self, value: Any, depth: int) -> None:
        evaluator, inner = self._evaluator, unwrapped(value)
        if not isinstance(inner, Function | Instance | Record | Client) or depth > 3:
            return
        name = getattr(inner, "origin", None) or getattr(inner, "term", (0, inner))[1]
        if (name := tuple(name) if isinstance(name, list) else name) in self._touched:
            return
        self._touched.add(inner if name == (self._top.module.unit.digest, -1) else name)
        if isinstance(inner, Function):
            self._call(inner, depth)
            return
        keys: list[str] = evaluator.within(500, lambda: evaluator.objects.keys(value), [])
        keys += inner.term[2] if isinstance(inner, Instance) else ()
        if config := getattr(inner, "config", None):
            self.touch(config, depth)
        for key in keys if depth == 0 or len(keys) < 200 else ():
            if (room := self.room) <= 0:
                return
            self.room = room - 1
            member = ("member", ("given", [value]), ("const", key))
            for held in evaluator.fold(member, self._top):
                self.touch(held, depth + 1)

    def _call(self, function: Function, depth: int) -> None:
        evaluator, arguments = self._evaluator, [Thunk(_ARGUMENT, self._top)] * 4
        start, end = function.term[1:3]
        if end - start >= SMALL and not self._exports.holds_landmark(start, end):
            return
        for result in evaluator.within(100, lambda: evaluator.result(function, arguments)):
            self.touch(result, depth + 2)
        self._tracer.site(("call", ("given", [function]), [_ARGUMENT] * 4, 0), self._top, 0)
