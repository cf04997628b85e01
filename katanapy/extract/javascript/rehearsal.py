"""Evaluating, while the syntax tree is still here, what linking may later ask a script for."""

import re
from bisect import bisect_left
from time import process_time
from typing import Any

from katanapy.extract.javascript.evaluator import Evaluator
from katanapy.extract.javascript.requests import Tracer
from katanapy.extract.javascript.routes import Routes
from katanapy.extract.javascript.terms import Finding, Term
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

# Bytes of source. A small function this close to a request may well be a wrapper around it.
_SMALL, _NEAR = 300, 1000
_RENDERS = re.compile(rb"jsxs?\)?\(|createElement\(|className:")


class Focus:
    """The parts of a script that have to do with requests. The rest is not worth rehearsing."""

    def __init__(self, source: bytes, senders: list[int], paths: list[int]) -> None:
        self._source, self._senders, self._paths = source, sorted(senders), sorted(paths)

    def may_send(self, start: int, end: int) -> bool:
        return self._holds(self._senders, start, end)

    def concerns(self, start: int, end: int) -> bool:
        return self.may_send(start, end) or self._holds(self._paths, start, end)

    def _holds(self, positions: list[int], start: int, end: int) -> bool:
        margin = _NEAR if end - start < _SMALL else 0
        first = bisect_left(positions, start - margin)
        is_there = first < len(positions) and positions[first] < end + margin
        return is_there and not _RENDERS.search(self._source, start, end)


def rehearse(
    evaluator: Evaluator, module: Module, wanted: list[Term], focus: Focus, deadline: float
) -> list[Finding]:
    """Returns the script's routes, as they are when it is read alone."""
    unit = module.unit
    for term in (*(setting.value for setting in unit.settings), *unit.router_bases):
        evaluator.within(1500, lambda t=term: evaluator.texts(evaluator.values(t, module.top)))  # type: ignore[misc]
    rehearsal = _Rehearsal(evaluator, module, focus)
    for term in wanted:
        for value in evaluator.fold(term, module.top) if process_time() < deadline else ():
            rehearsal.room = _MOST_MEMBERS
            rehearsal.touch(value, 0)
    routes = Routes(evaluator)
    routes.read(module)
    return [finding for _, finding in routes.findings()]


class _Rehearsal:
    def __init__(self, evaluator: Evaluator, module: Module, focus: Focus) -> None:
        self._focus = focus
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
        if isinstance(inner, Instance) and not self._focus.concerns(*inner.term[1]):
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
        may_send = self._focus.may_send(start, end)
        if self._focus.concerns(start, end):
            for result in evaluator.within(150, lambda: evaluator.result(function, arguments)):
                self.touch(result, depth + 2)
        if may_send:
            call = ("call", ("given", [function]), [_ARGUMENT] * 4, 0)
            self._tracer.site(call, self._top, 0)
