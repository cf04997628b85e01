"""The lazy chunks of a webpack build, whose names its runtime computes from their ids."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from katanapy.extract.javascript.evaluator import Evaluator
from katanapy.extract.javascript.lowering import Lowering
from katanapy.extract.javascript.scopes import FUNCTIONS, part_of, parts_of, text_of
from katanapy.extract.javascript.terms import CHUNK_ID, HOLE_START, Anchor, Finding, Term
from katanapy.extract.javascript.values import Frame, Module, Thunk

_LOADED_ID = re.compile(rb'\.[eu]\((?:(\d+(?:e\d)?)|"([\w~.-]+)")\)')
_TABLE_KEY = re.compile(rb'[{,]\s*(?:"([^"]+)"|([\w$]+))\s*:')
_PUBLIC_PATH = re.compile(rb"\.p ?=(?!=)")
_LEADING_HOLE = re.compile(r"^\x02(?!<)[^\x03]*\x03")
_MOST_CHUNKS = 20_000


def loaded_ids(source: bytes) -> list[str]:
    """The chunks that `require.e(id)` asks for."""
    ids = (_id(match[1] or match[2]) for match in _LOADED_ID.finditer(source))
    return [str(name) for name in dict.fromkeys(ids)][:_MOST_CHUNKS]


def _id(spelling: bytes) -> int | str:
    is_number = re.fullmatch(rb"\d{1,12}(?:e\d)?", spelling)
    return int(float(spelling)) if is_number else spelling.decode(errors="replace")


def naming_function(path: list[Node]) -> Node | None:
    """The function from a chunk's id to its file, if `path` leads to a string in one."""
    function = next((node for node in reversed(path) if node.type in FUNCTIONS), None)
    if function is None or path[-2].type == "arguments":
        return None
    holder = function.parent
    target = part_of(holder) if holder and holder.type == "assignment_expression" else None
    if target and (target.text or b"").endswith((b".u", b".miniCssF", b".k")):
        return function
    # Before webpack 5 it has no fixed name.
    is_old = re.search(rb'\.p ?\+ ?"|\[[\w$]+\] ?\+ ?"[\w.]*\.(?:js|css)"', path[-2].text or b"")
    return function if is_old and re.search(rb"\[[\w$]+\]", path[-2].text or b"") else None


class Chunks:
    def __init__(self, lowering: Lowering, evaluator: Evaluator, module: Module) -> None:
        self._lowering, self._evaluator, self._module = lowering, evaluator, module

    def of(self, function: Node, path: list[Node]) -> Iterator[Finding]:
        """The files of the arm of `function` in which the string at the end of `path` stands."""
        index = len(path) - 1
        while path[index - 1].type in ("binary_expression", "parenthesized_expression"):
            index -= 1
        arm, holder = path[index], path[index - 1]
        ids = [_id(m[1] or m[2]) for m in _TABLE_KEY.finditer(arm.text or b"")]
        if not ids and b"][" in (arm.text or b""):
            ids = list(range(min((arm.text or b"").count(b","), _MOST_CHUNKS) + 1))
        if own := _compared_id(arm, holder):
            ids = [_id(own)]
        term = self._with_tables(self._lowering.at(arm))
        for chunk in list(dict.fromkeys(ids))[:_MOST_CHUNKS] or [CHUNK_ID]:
            frame = self._frame(function, chunk)
            for name in self._evaluator.fold(term, frame):
                # An unknown start is the public path.
                file = _LEADING_HOLE.sub("", name) if isinstance(name, str) else HOLE_START
                if HOLE_START not in file.replace(CHUNK_ID, ""):
                    file = file if file.startswith(self._public_path) else self._public_path + file
                    yield Finding(file, "chunk", anchor=Anchor.BUNDLE, code=True)

    def _with_tables(self, term: Term) -> Term:
        """`term` with each table evaluated once, not once for every id."""
        if term[0] in ("object", "array"):
            return ("given", self._evaluator.fold(term, self._module.top))
        if term[0] == "concat":
            return ("concat", [self._with_tables(part) for part in term[1]])
        if term[0] in ("or", "member"):
            return (term[0], *(self._with_tables(part) for part in term[1:]))
        return term

    def _frame(self, function: Node, chunk: int | str) -> Frame:
        top = self._module.top
        return Frame(self._module, top, *function.byte_range, [Thunk(("const", chunk), top)])

    @cached_property
    def _public_path(self) -> str:
        """`require.p`, if it is a constant. A computed one is left to be worked out from URLs."""
        script = self._lowering.script
        for match in list(_PUBLIC_PATH.finditer(script.source))[:200]:
            assignment = script.node_at(match.end() - 1).parent
            value = assignment and assignment.child_by_field_name("right")
            if value and value.type == "string" and text_of(value)[-2:-1] == "/":
                return self._lowering.key_of(value) or ""
        return ""


def _compared_id(arm: Node, holder: Node) -> bytes | None:
    """The id in `12 === id ? arm : ...` and in `if (id === 12) return arm`."""
    if holder.type == "return_statement" and holder.parent:
        arm, holder = holder, holder.parent
    test = holder.child_by_field_name("condition")
    if test is None or arm != holder.child_by_field_name("consequence"):
        return None
    operands = parts_of(parts_of(test)[0] if test.type[0] == "p" else test)
    literal = next((node for node in operands if node.type in ("number", "string")), None)
    return (literal.text or b"").strip(b"\"'") if literal else None
