"""Path templates, such as `/users/{id}`, learned from all the paths of a site.

Two routes taken for one would hide an endpoint, while one taken for two is only noise. So a word
is a variable only among very many siblings, and never if code or a description names it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from katanapy.formats.results.identifiers import BUILT_FILE, VARIABLE, shape
from katanapy.formats.results.stored import StoredRecord, StoredRequest
from katanapy.link import PLACEHOLDER

# A path, and whether only content linked it.
Paths = dict[str, bool]

# So many siblings that read like `my-first-post` are one route; or so many of any spelling.
MANY_TITLES = 25
MANY_NAMES = 100

_CONTENT_TAGS = frozenset(("a", "area", "link", "form", "header", "file", "json", "xml", "meta"))
_TITLE = re.compile(r"[^-_]+(?:[-_]+[^-_]+){2,}")
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,4}$")
_NOT_IN_NAME = re.compile(r"[^\w.-]", re.ASCII)
_API_VERSION = re.compile(r"/api/(\d)(?=/)")


def is_content_link(request: StoredRequest) -> bool:
    return request.tag in _CONTENT_TAGS


class Templates:
    def __init__(self, sites: Mapping[str, Paths]) -> None:
        """`sites` holds the paths of each origin."""
        self._sites = {origin: _learn(paths) for origin, paths in sites.items()}

    def of(self, record: StoredRecord) -> str:
        return self._sites[record.origin][record.path + record.route]


def path_values(template: str, path: str) -> Iterator[tuple[str, str]]:
    """Each placeholder's name, with its text in `path` if that is plain to see."""
    for pattern, segment in zip(template.split("/"), path.split("/"), strict=False):
        if "{" in pattern:
            for found in PLACEHOLDER.finditer(pattern):
                before, after = pattern[: found.start()], pattern[found.end() :]
                value = segment.partition(";")[0].removeprefix(before).removesuffix(after)
                yield found[0][1:-1], "" if "{" in before + after + value else value


def _learn(paths: Paths) -> dict[str, str]:
    shapes = {path: _shape_of(path) for path in paths}
    fixed = {shapes[path] for path, by_content in paths.items() if not by_content}
    merged = _merge_siblings(set(shapes.values()), fixed)
    declared: dict[str, str] = {}
    for path in sorted(path for path in paths if "{" in path):
        if path.count("{") == shapes[path].count(VARIABLE):
            declared.setdefault(shapes[path], path)
    named: dict[str, str] = {}
    for path, own in shapes.items():
        common = merged.get(own, own)
        if common not in named:
            named[common] = _named(common, declared.get(common, ""))
        shapes[path] = named[common]
    return shapes


def _shape_of(path: str) -> str:
    segments = list(map(shape, path.split("/")))
    if version := _API_VERSION.search(path):
        segments[path.count("/", 0, version.end())] = version[1]
    return "/".join(segments)


def _merge_siblings(shapes: set[str], fixed: set[str]) -> dict[str, str]:
    """What the shapes become in which a word turns out to be a variable."""
    merged: dict[str, str] = {}
    # A prefix and the shapes under it, each with the part of it that is still to be read.
    pending = [("", [(own, own) for own in shapes])]
    while pending:
        prefix, members = pending.pop()
        children: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for own, rest in members:
            if rest:
                name, slash, below = rest[1:].partition("/")
                children[name].append((own, slash + below))
        for name in _variable_names(children, fixed, at_root=not prefix):
            for own, below in children.pop(name):
                children[VARIABLE].append((own, below))
                merged[own] = f"{prefix}/{VARIABLE}{below}"
        pending += [
            (f"{prefix}/{name}", group)
            for name, group in children.items()
            if len(group) >= MANY_TITLES
        ]
    return merged


def _variable_names(
    children: Mapping[str, Iterable[tuple[str, str]]], fixed: set[str], *, at_root: bool
) -> list[str]:
    if len(children) < MANY_TITLES:
        return []
    words = [
        name
        for name, group in children.items()
        if name and VARIABLE not in name and not _FILE_NAME.search(name)
        # A word with ids right below it names a collection, not one of its items.
        if not any(own in fixed or below.startswith("/{") for own, below in group)
    ]
    if len(words) >= MANY_NAMES and not at_root:
        return words
    titles = [name for name in words if _TITLE.fullmatch(name)]
    return titles if len(titles) >= MANY_TITLES else []


def _named(common: str, declared: str) -> str:
    """Placeholders take the names that the site's own code gave them, and differ in one path."""
    if "{" not in common:
        return common
    given = (_NOT_IN_NAME.sub("", name) for name in PLACEHOLDER.findall(declared))
    default = "hash" if BUILT_FILE.search(common) else "id"
    uses: Counter[str] = Counter()

    def name(_: re.Match[str]) -> str:
        wanted = unique = next(given, "") or default
        while uses[unique]:
            uses[wanted] += 1
            unique = f"{wanted}{uses[wanted]}"
        uses[unique] += 1
        return f"{{{unique}}}"

    return PLACEHOLDER.sub(name, common)
