"""What the form and field models see of a form."""

import re
from collections import Counter
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from katanapy.forms.model import Control, form_parts
from katanapy.knowledge.linear import Features, fragments, words

MOST_CONTROLS = 300
_CONTROL_TAGS = ("input", "textarea", "select", "button")
_BUTTONS = ("submit", "image", "button")
_UNREAD_TAGS = ("script", "style", "option", "textarea", "button")
_LONGEST_TEXT = 120
_DIGIT = re.compile(r"\d")


@dataclass
class Described:
    """A control, with the text around it."""

    node: LexborNode
    # An input's type, or else its tag.
    kind: str
    name: str
    # The text between it and the control before it, and the one after.
    before: str
    after: str = ""
    label: str = ""

    def attributes(self, *names: str) -> str:
        return _attributes(self.node, *names)

    @property
    def caption(self) -> str:
        """What is written on it or in it."""
        inside = self.node.text()[:_LONGEST_TEXT] if self.node.tag == "button" else ""
        return f"{inside} {self.attributes('value', 'alt', 'placeholder', 'title', 'aria-label')}"


class FormView:
    def __init__(self, form: LexborNode) -> None:
        self._form = form
        self._hidden_names: list[str] = []
        self._controls: list[Described] = []
        labels: dict[str | None, str] = {}
        between: list[str] = []
        for node in (each for part in form_parts(form) for each in part.traverse(True)):
            if node.is_text_node:
                if node.parent and node.parent.tag not in _UNREAD_TAGS:
                    between += (node.text_content or "").split()
            elif node.tag == "label" and len(labels) < MOST_CONTROLS:
                if (named := node.attributes.get("for")) and named not in labels:
                    labels[named] = node.text()[:_LONGEST_TEXT]
            elif node.tag in _CONTROL_TAGS:
                kind, name = Control(node).type, node.attributes.get("name") or ""
                if kind == "hidden":
                    self._hidden_names.append(name)
                    continue
                if len(self._controls) == MOST_CONTROLS:
                    break
                self._end_text(between)
                self._controls.append(Described(node, kind, name, _clip(between[-6:])))
                between = []
        self._end_text(between)
        for control in self._controls:
            control.label = labels.get(control.node.id or None, "")
        self.fields = [control for control in self._controls if control.name]

    def _end_text(self, between: list[str]) -> None:
        if self._controls:
            self._controls[-1].after = _clip(between[:5])

    def form_features(self) -> Features:
        form, controls = self._form, self._controls
        buttons = [control for control in controls if control.kind in _BUTTONS]
        inputs = [control for control in controls if control.kind not in _BUTTONS]
        shape = form_shape([control.kind for control in inputs])
        counts = Counter(control.kind for control in inputs)
        return {
            "shape": {shape},
            "counts": {f"{kind} {min(count, 4)}" for kind, count in counts.items()},
            "size": {str(min(len(inputs), 7))},
            "method": {_attributes(form, "method").lower()},
            "action": fragments(_attributes(form, "action")),
            "form": fragments(_attributes(form, "id", "class", "name", "role")),
            "names": fragments(" ".join(control.name[:_LONGEST_TEXT] for control in inputs)),
            "hidden": words(" ".join(self._hidden_names)),
            "styles": fragments(" ".join(each.attributes("id", "class") for each in controls)),
            "buttons": fragments(
                " ".join(f"{each.caption} {each.attributes('name')}" for each in buttons)
            ),
            "hints": fragments(" ".join(control.caption for control in inputs)),
            "text": fragments(" ".join(f"{each.before} {each.after}" for each in controls)),
        }

    def field_features(self, form_type: str) -> list[Features]:
        """One for each of `fields`."""
        found = []
        seen: Counter[str] = Counter()
        total = Counter(field.kind for field in self.fields)
        names = [set(), *(fragments(field.attributes("name")) for field in self.fields), set()]
        kinds = ["", *(field.kind for field in self.fields), ""]
        for place, field in enumerate(self.fields, 1):
            kind = field.kind
            seen[kind] += 1
            turn = f"{kind} {min(seen[kind], 3)} of {min(total[kind], 3)}"
            overlap = len(names[place] & names[place - 1]) / (len(names[place - 1]) or 1)
            found.append(
                {
                    "kind": {kind},
                    "form": {form_type, f"{form_type} {kind}"},
                    "turn": {turn, f"{form_type} {turn}"},
                    "beside": {f"{kinds[place - 1]} < {kind}", f"{kind} > {kinds[place + 1]}"},
                    "repeats": {kind} if overlap > 0.7 else set(),
                    "name": names[place] | fragments(field.attributes("name"), 3),
                    "last word": set(re.findall(r"[a-z]+|\d+", field.name.lower())[-1:]),
                    "id": fragments(field.attributes("id", "class", "autocomplete")),
                    "caption": fragments(field.caption),
                    "label": fragments(field.label or field.before),
                    "before": words(field.before),
                    "after": words(field.after),
                    "previous": names[place - 1],
                    "next": names[place + 1],
                    "traits": _traits(field),
                    "options": _options(field),
                }
            )
        return found


def form_shape(kinds: list[str]) -> str:
    """How many lines, passwords and text areas there are to fill in."""
    lines = kinds.count("text") + kinds.count("email")
    return f"{min(lines, 4)} {min(kinds.count('password'), 2)} {min(kinds.count('textarea'), 1)}"


def _attributes(node: LexborNode, *names: str) -> str:
    attributes = node.attributes
    return " ".join([(attributes.get(name) or "")[:_LONGEST_TEXT] for name in names])


def _clip(text: list[str]) -> str:
    return " ".join(text)[:_LONGEST_TEXT]


def _traits(field: Described) -> set[str]:
    attributes = field.node.attributes
    traits: set[str] = {name for name in ("readonly", "disabled", "checked") if name in attributes}
    traits |= {f"{name} {attributes.get(name)}" for name in ("maxlength", "size")}
    return traits | words(field.attributes("style"))


def _options(field: Described) -> set[str]:
    if field.kind != "select":
        return set()
    options = field.node.css("option")
    texts = " ".join(option.text()[:_LONGEST_TEXT] for option in options[:15])
    # 12 or 13 choices are months, and 31 or 32 are days.
    return {f"{min(len(options), 60) // 2} choices", *_DIGIT.sub("0", texts.lower()).split()}
