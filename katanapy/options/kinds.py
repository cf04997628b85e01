"""The kinds of value that options take, and how each is read from text, YAML or Python.

Every `parse` raises `ValueError` with a message that names the value at fault.
"""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from katanapy.options.files import listed_items, names_a_file, read_text
from katanapy.patterns import compile_pattern

T = TypeVar("T")


class Kind(ABC, Generic[T]):
    # What help and the reference page call this kind.
    label: str
    # Whether a repeated flag adds to the earlier values.
    repeats: ClassVar[bool] = False

    @abstractmethod
    def parse(self, value: object) -> T: ...


class Flag(Kind[bool]):
    label = "bool"

    def parse(self, value: object) -> bool:
        text = str(value).strip().lower()
        if text in ("true", "yes", "on", "1", "t"):
            return True
        if text in ("false", "no", "off", "0", "f"):
            return False
        raise ValueError(f"{value!r} is neither true nor false")


class Whole(Kind[int]):
    label = "int"

    def __init__(self, least: int = 0, most: int = 2**53) -> None:
        self.least, self.most = least, most

    def parse(self, value: object) -> int:
        try:
            number = int(str(value))
        except ValueError:
            raise ValueError(f"{value!r} is not a whole number") from None
        if number < self.least:
            raise ValueError(f"{number} is below the minimum of {self.least}")
        if number > self.most:
            raise ValueError(f"{number} is above the maximum of {self.most}")
        return number


class Fraction(Kind[float]):
    label = "0..1"

    def parse(self, value: object) -> float:
        with suppress(ValueError):
            if 0 < (number := float(str(value))) <= 1:
                return number
        raise ValueError(f"{value!r} is not a number above 0 and up to 1")


class Duration(Kind[float]):
    """Seconds, from a bare number or from units as in `1h30m`."""

    label = "duration"
    _UNITS: ClassVar = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "": 1}
    _PART = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|[smhd]|$)\s*")

    def __init__(self, *, positive: bool = False) -> None:
        self.positive = positive

    def parse(self, value: object) -> float:
        text = str(value).strip().lower()
        if not text or len(text) > 40 or self._PART.sub("", text):
            raise ValueError(f"{value!r} is not a duration such as 30, 500ms, 5m or 1h30m")
        seconds = math.fsum(float(n) * self._UNITS[unit] for n, unit in self._PART.findall(text))
        if self.positive and not seconds:
            raise ValueError("must be more than 0")
        return seconds


class Text(Kind[str]):
    def __init__(self, label: str = "string") -> None:
        self.label = label

    def parse(self, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float | PathLike):
            raise ValueError(f"expected text, got a {type(value).__name__}")
        if _UNDECODED_BYTE.search(text := str(value)):
            raise ValueError("not UTF-8 text")
        return text


class Expression(Text):
    def __init__(self) -> None:
        super().__init__("condition")

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if not text.strip():
            return ""
        from katanapy.dsl.condition import compile_condition

        compile_condition(text)
        return text


class ExistingFile(Text):
    def __init__(self) -> None:
        super().__init__("file")

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if text and not names_a_file(text):
            raise ValueError(f"{text}: no such file")
        return text and str(Path(text).expanduser().absolute())


class Choice(Kind[str]):
    def __init__(self, *choices: str) -> None:
        self.choices = choices
        self.label = "|".join(choices)

    def parse(self, value: object) -> str:
        text = str(value).strip().lower()
        if text not in self.choices:
            raise ValueError(f"{value!r} is not one of {', '.join(self.choices)}")
        return text


class Items(Kind[tuple[str, ...]]):
    """A list: a sequence as it is, or text that is JSON, comma-separated or a file's name."""

    label = "list"
    repeats = True

    def __init__(self, *, from_file: bool = False, split: bool = True) -> None:
        self.from_file, self.split = from_file, split

    def parse(self, value: object) -> tuple[str, ...]:
        if isinstance(value, str | int | PathLike):
            value = self.read(Text().parse(value).strip())
        if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
            raise ValueError(f"expected a list, got a {type(value).__name__}")
        items = (Text().parse(item).strip() for item in value)
        return tuple(self.check(item) for item in items if item)

    def read(self, text: str) -> Iterable[object]:
        if self.from_file and names_a_file(text):
            return listed_items(read_text(text))
        if _JSON_LIST.match(text):
            try:
                return list(json.loads(text))
            except json.JSONDecodeError as error:
                raise ValueError(f"not a valid JSON list: {error}") from None
        return self.split_text(text)

    def split_text(self, text: str) -> list[str]:
        return split_commas(text) if self.split else [text]

    def check(self, item: str) -> str:
        return item


class Seeds(Items):
    """`a.com/?fields=id,email` is one seed: `email` must not be taken for a host to crawl."""

    _NEXT_URL = re.compile(r"\s*(?:[a-zA-Z][\w+.-]*://|$)")
    _NEXT_HOST = re.compile(r"\s*(?:\[|localhost\b|[^/?=]*(?:\.[^\W\d]{2}|\.\d+\.\d|:\d))")

    def __init__(self) -> None:
        super().__init__(from_file=True)

    def split_text(self, text: str) -> list[str]:
        seeds: list[list[str]] = []
        has_path = has_query = False
        for piece in split_commas(text):
            is_next_host = not has_query and self._NEXT_HOST.match(piece)
            if not has_path or is_next_host or self._NEXT_URL.match(piece):
                seeds.append([])
                has_path = has_query = False
            seeds[-1].append(piece)
            has_query = has_query or "?" in piece
            has_path = has_path or has_query or "/" in piece.replace("://", "", 1)
        return [",".join(pieces) for pieces in seeds]


class Patterns(Items):
    label = "regexes"

    def __init__(self, *, split: bool = True) -> None:
        super().__init__(from_file=True, split=split)

    def check(self, item: str) -> str:
        compile_pattern(item)
        return item


class Extensions(Items):
    """Lower case and without the dot; `none` stands for a path that has no extension."""

    def check(self, item: str) -> str:
        return item.lower().lstrip(".")


class HeaderLines(Items):
    """`Name: value` lines. Errors never quote a value, which is usually a secret."""

    label = "headers"
    _LINE = re.compile(r"([!#$%&'*+.^_`|~\w-]+)\s*:\s*([^\x00-\x08\n-\x1f\x7f]*)", re.ASCII)
    # A comma starts a new header only before something spelled like a header's name.
    _NEXT_HEADER = re.compile(r",\s*(?=(?:[A-Z][\w-]*|[a-z]\w*-[\w-]+):(?!//))")

    def __init__(self) -> None:
        super().__init__(from_file=True)

    def parse(self, value: object) -> tuple[str, ...]:
        value = read_json_map(value)
        if isinstance(value, Mapping):
            value = [f"{name}: {Text().parse(text)}" for name, text in value.items()]
        elif isinstance(value, list):
            # To YAML, an unquoted `- Name: value` is a map.
            maps = (self.parse(item) if isinstance(item, Mapping) else [item] for item in value)
            value = [line for lines in maps for line in lines]
        return super().parse(value)

    def read(self, text: str) -> Iterable[object]:
        if names_a_file(text) or _JSON_LIST.match(text):
            lines = list(super().read(text))
            if not lines and names_a_file(text):
                # A failed export would otherwise be a crawl that is quietly not logged in.
                raise ValueError(f"{text} holds no headers")
            return lines
        return text.splitlines() if "{" in text else self._NEXT_HEADER.sub("\n", text).splitlines()

    def check(self, item: str) -> str:
        if not (line := self._LINE.fullmatch(item)):
            raise ValueError(f"the header starting {item[:8]!r} is not one line of 'Name: value'")
        return f"{line[1]}: {line[2]}"


def read_json_map(value: object) -> object:
    """The map that `value` spells in JSON, or else `value` as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith("{")):
        return value
    try:
        return json.loads(value)
    except json.JSONDecodeError as error:
        raise ValueError(f"not a valid JSON map: {error}") from None


_UNDECODED_BYTE = re.compile("[\ud800-\udfff]")
_JSON_LIST = re.compile(r'\[\s*(?:"|\]$)')
_LIST_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)


def split_commas(text: str) -> list[str]:
    r"""Split at commas, but not in brackets, braces or parentheses, nor at `\,`."""
    items, nesting = [""], 0
    for token in _LIST_TOKEN.findall(text):
        if token == "," and not nesting:
            items.append("")
            continue
        if token in ("(", "{"):
            nesting += 1
        elif token in (")", "}"):
            nesting = max(0, nesting - 1)
        items[-1] += "," if token == r"\," else token
    return items
