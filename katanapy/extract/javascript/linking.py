"""Reading a site's scripts together: bases from other chunks, and one link for each endpoint."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from katanapy.extract.javascript import graphql
from katanapy.extract.javascript.addresses import link_for, split_base, with_page
from katanapy.extract.javascript.evaluator import Evaluator
from katanapy.extract.javascript.program import Program
from katanapy.extract.javascript.requests import Tracer
from katanapy.extract.javascript.routes import Routes
from katanapy.extract.javascript.terms import (
    CHUNK_ID,
    CLIENT,
    HOLE,
    HOLE_START,
    Finding,
    Place,
    Unit,
)
from katanapy.extract.javascript.values import Module
from katanapy.extract.javascript.vocabulary import is_base_name, looks_like_api, plain_name
from katanapy.link import PLACEHOLDER, Link

_CLIENT = CLIENT[1:-1]
# The weight of a value in a JSON document, against one for each mention in code.
_CONFIGURED = 1000
_INNER_HOLE = re.compile(r"(?<=.)\x02([^\x03]*)\x03(?=/)")
# So many things are called this that a value under such a name must itself look like an API's.
_COMMON_NAMES = ("base", "baseurl", "baseuri", "basepath", "rooturl", "rootpath", "serverurl")
_WEAK_KINDS = ("string", "comment")


class Source(NamedTuple):
    unit: Unit
    place: Place


class Linked(NamedTuple):
    link: Link
    # The index of the source that it was found in.
    source: int


def shape(url: str) -> str:
    """What two spellings of one endpoint share."""
    return PLACEHOLDER.sub("{}", url.partition("?")[0])


class Linker:
    """`described` are the methods and URLs that API descriptions name; `is_own` says whether a
    URL belongs to the site, since a bundle also holds the base URLs of other people's services."""

    def __init__(
        self,
        sources: Sequence[Source],
        described: Iterable[tuple[str, str]] = (),
        is_own: Callable[[str], bool] = lambda url: False,
    ) -> None:
        self._sources, self._described, self._is_own = (
            sources,
            {(method, shape(url)) for method, url in described},
            is_own,
        )
        self._modules = [Module(source.unit, source.place.script) for source in sources]
        self._evaluator = Evaluator(Program(self._modules))
        # Scripts that hold the SDK of another service, whose paths are not this site's.
        self._foreign_clients: set[str] = set()
        self._bases: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def links(self, findings: list[tuple[int, Finding]] | None = None) -> list[Linked]:
        """With `findings`, those alone are placed, and nothing more is evaluated."""
        if findings is None:
            self._read_settings()
            findings = list(self._findings())
        wrapped = {name for _, finding in findings for name in finding.through}
        places = self._places(findings)
        firm: list[Linked] = []
        loose: list[tuple[int, Finding, str, str]] = []
        for index, finding in _best_alternatives(findings):
            unit, place = self._sources[index].unit, places[index]
            if (unit.digest, finding.site) in wrapped and _is_open(finding.url):
                continue
            name, rest = split_base(_without_inner_bases(with_page(finding.url, place)))
            if name is not None or (unit.original and not finding.code):
                loose.append((index, finding, name or "", rest))
            elif link := link_for(finding, rest, place):
                firm.append(Linked(link, index))
        endings = _Endings(self._described, (found.link for found in firm))
        for index, finding, name, rest in loose:
            if name == _CLIENT and self._sources[index].unit.digest in self._foreign_clients:
                finding = replace(finding, guess=True)
            if link := self._settle(finding, name, rest, places[index], endings):
                is_repeat = self._sources[index].unit.original and endings.bases(link.method, rest)
                firm += [] if is_repeat else [Linked(link, index)]
        return self._merged([*firm, *self._operations(firm, places)])

    def _findings(self) -> Iterator[tuple[int, Finding]]:
        tracer, routes = Tracer(self._evaluator), Routes(self._evaluator)
        ids = sorted({name for source in self._sources for name in source.unit.chunk_ids})
        for index, module in enumerate(self._modules):
            yield from ((index, finding) for finding in module.unit.findings)
            for position, term in module.unit.sites.items():
                yield from ((index, found) for found in tracer.site(term, module.top, position))
            for pattern in module.unit.chunk_patterns:
                for name in self._ids_for(module, ids):
                    yield index, replace(pattern, url=pattern.url.replace(CHUNK_ID, name))
            routes.read(module)
        indexes = {module.unit.digest: index for index, module in enumerate(self._modules)}
        yield from ((indexes[digest], finding) for digest, finding in routes.findings())

    def _ids_for(self, runtime: Module, ids: list[str]) -> list[str]:
        """A worker has a runtime of its own, which loads only what the worker asks for."""
        has_rival = sum(module.unit.is_runtime for module in self._modules) > 1
        return runtime.unit.chunk_ids if has_rival else ids

    def _read_settings(self) -> None:
        for module, source in zip(self._modules, self._sources, strict=True):
            for setting in module.unit.settings:
                values = self._evaluator.fold(setting.value, module.top)
                for text in self._evaluator.within(500, lambda v=values: self._evaluator.texts(v)):  # type: ignore[misc]
                    text = with_page(text, source.place)
                    text = re.sub(r"(?<=[^\x03])\x02url\x03$", "", text)
                    if HOLE_START not in split_base(text)[1]:
                        # What a server says in its configuration beats a default in the code.
                        self._bases[plain_name(setting.name)][text] += (
                            1 if module.unit.terms else _CONFIGURED
                        )
                        self._bases[_CLIENT][text] += setting.client
                        if (
                            plain_name(setting.name) == "baseurl"
                            and re.match("https://[^/]*api", text)
                            and not self._is_own(text)
                        ):
                            self._foreign_clients.add(module.unit.digest)

    def _base(self, name: str, depth: int = 0) -> str | None:
        """The likeliest value of an unknown that is named like a base URL."""
        ranked = []
        for text, count in self._bases.get(plain_name(name), {}).items() if depth < 3 else ():
            inner, rest = split_base(text)
            if inner is not None:
                is_other = plain_name(inner) != plain_name(name) and is_base_name(inner)
                outer = self._base(inner, depth + 1) if is_other else None
                if outer is None and not rest.strip("/"):
                    continue
                text = _joined(outer or "/", rest)
            is_path = text.startswith("/") and not text.startswith("//")
            is_trusted = is_path or self._is_own(text)
            if plain_name(name) in _COMMON_NAMES:
                is_trusted &= looks_like_api(text) or self._bases[_CLIENT][text] > 0
            is_trusted |= count >= _CONFIGURED
            if count and (is_trusted or re.match(r"(?:\./)?api\b", text)):
                ranked.append(
                    (-bool(text.strip("/")), -looks_like_api(text), -count, len(text), text)
                )
        return min(ranked)[-1] if ranked else None

    def _settle(
        self, finding: Finding, name: str, rest: str, place: Place, endings: "_Endings"
    ) -> Link | None:
        """The link of a request whose base URL could not be traced."""
        if not re.search(r"[a-zA-Z]", HOLE.sub("", rest.partition("?")[0])) or finding.code:
            is_file = finding.code and rest.startswith("/")
            return link_for(replace(finding, guess=True), rest, place) if is_file else None
        if rest[:1] in ".-_:#":
            return link_for(finding, rest, place) if name == _CLIENT else None
        is_client = name == _CLIENT or is_base_name(name)
        base = self._base(name) if is_client else None
        rooted = link_for(finding, _joined("/", rest), place)
        if rooted and rest[:1] == "/" and endings.has_folder(rooted):
            # Its siblings, whose URLs are known in full, are at the root.
            return rooted
        if base is None and is_client and finding.kind not in _WEAK_KINDS:
            base = self._base(_CLIENT)
        known = endings.bases(finding.method, rest)
        link = link_for(finding, rest if base is None else _joined(base, rest), place)
        is_placed = link and base is not None and endings.has(link)
        if known and not is_placed:
            return link_for(finding, _joined(known[0], rest), place)
        if rooted and base is None and name != _CLIENT:
            rooted.guess |= not (is_client or looks_like_api(rest))
            return rooted
        return link

    def _places(self, findings: list[tuple[int, Finding]]) -> list[Place]:
        places = [source.place for source in self._sources]
        routed = {index for index, finding in findings if finding.kind == "route"}
        marks = {
            source.place.page: source.unit.route_mark
            for source in self._sources
            if source.unit.route_mark
        }
        bases = {}
        for module, place in zip(self._modules, places, strict=True):
            for term in module.unit.router_bases:
                for value in self._evaluator.fold(term, module.top):
                    text = with_page(value, place) if isinstance(value, str) else ""
                    if re.fullmatch(r"(?:/[\w.~-]+)+/?", text):
                        bases[place.page] = text.rstrip("/")
        for index in routed:
            page, script = places[index].page, places[index].script
            folder = page.partition("?")[0].rpartition("/")[0]
            # With nothing else to go by, an app lives where both its page and its scripts are.
            router = bases.get(page, folder if script.startswith(folder + "/") else "")
            places[index] = places[index]._replace(router=marks.get(page) or router)
        return places

    def _operations(self, found: list[Linked], places: list[Place]) -> Iterator[Linked]:
        urls = [f.link for f in found if graphql.ENDPOINT.search(shape(f.link.url))]
        urls = [
            link for link in urls if link.url.startswith("http") and "{}" not in shape(link.url)
        ]
        for index, source in enumerate(self._sources):
            origin = re.sub(r"(?<=[^/])/(?!/).*", "", source.place.page)
            own = [link for link in urls if link.url.startswith(origin) or self._is_own(link.url)]
            best = min(
                own or [link for link in urls if not link.guess],
                default=None,
                key=lambda link: (link.guess, len(link.url), link.url),
            )
            for operation in source.unit.operations:
                url = shape(best.url) if best else "/graphql"
                if link := link_for(replace(operation, guess=best is None), url, places[index]):
                    yield Linked(link, index)

    def _merged(self, found: list[Linked]) -> list[Linked]:
        """One link for each endpoint, and no guess at what is better known."""
        strong = [f.link for f in found if not f.link.guess and not f.link.code]
        explained = {shape(link.url).rstrip("/") for link in strong}
        explained |= {url.rstrip("/") for _, url in self._described}
        parts = {part for url in explained for part in _parts_of(url)}
        best: dict[tuple[str, str, str], Linked] = {}
        for linked in sorted(found, key=_preference):
            link, address = linked.link, shape(linked.link.url)
            if (link.method, address) in self._described and not link.operation:
                continue
            is_part = link.attribute in _WEAK_KINDS and _path_of(address).rstrip("/") in parts
            is_explained = is_part or address.rstrip("/") in explained
            if link.guess and link.method == "GET" and is_explained:
                continue
            is_exact = link.method == "GET" and not link.template
            key = (link.method, link.url if is_exact else address, link.operation)
            kept = best.setdefault(key, linked).link
            if link.parameters and kept is not link:
                kept.parameters = list(dict.fromkeys([*(kept.parameters or ()), *link.parameters]))
            kept.unsafe |= link.unsafe
        return list(best.values())


class _Endings:
    """Endpoints whose whole URL is known, by the ways in which their paths end."""

    def __init__(self, described: set[tuple[str, str]], links: Iterable[Link]) -> None:
        traced = {(k.method, shape(k.url)) for k in links if not k.guess and k.attribute != "route"}
        self._known = described | traced
        self._folders = {re.sub(r"(//[^/]+/[^/]+).*", r"\1", url) for _, url in self._known}
        self._bases: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for method, url in sorted(self._known, key=lambda pair: (len(pair[1]), pair)):
            for ending in _endings_of(_path_of(url)):
                base = url.removesuffix(ending)
                if "{" not in base:
                    self._bases[method, ending].append(base)

    def bases(self, method: str, rest: str) -> list[str]:
        ending = shape(HOLE.sub("{}", rest))
        return self._bases.get((method, "/" + ending.removeprefix("/")), [])

    def has(self, link: Link) -> bool:
        return (link.method, shape(link.url)) in self._known

    def has_folder(self, link: Link) -> bool:
        return re.sub(r"(//[^/]+/[^/]+).*", r"\1", shape(link.url)) in self._folders


def _path_of(url: str) -> str:
    return "/" + url.partition("//")[2].partition("/")[2]


def _endings_of(path: str) -> list[str]:
    return [path[match.start() :] for match in re.finditer("/", path)][:12]


def _parts_of(url: str) -> Iterator[str]:
    """The pieces that it may have been put together from: its endings, and an API's prefix."""
    path = _path_of(url).replace("#!/", "").replace("#/", "")
    yield from _endings_of(path)
    for ending in _endings_of(path)[1:]:
        if looks_like_api(prefix := path.removesuffix(ending)):
            yield prefix


def _joined(base: str, rest: str) -> str:
    """A path that already begins with its base does not get it twice."""
    base, rest = base.rstrip("/"), "/" + rest.removeprefix("/")
    folder = _path_of(base) if "//" in base else base
    return base + (rest.removeprefix(folder) if rest.startswith(folder + "/") else rest)


def _without_inner_bases(url: str) -> str:
    """In `origin + rootPath + "/users"`, a root path that is not known is most likely empty."""
    address, mark, query = url.partition("?")
    address = _INNER_HOLE.sub(lambda hole: "" if is_base_name(hole[1]) else hole[0], address)
    return address + mark + query


def _is_open(url: str) -> bool:
    return url.partition("?")[0].endswith("\x03")


def _best_alternatives(findings: list[tuple[int, Finding]]) -> Iterator[tuple[int, Finding]]:
    """Of `(config.base || "/api") + "/users"`, the arm that is known says more."""
    sites: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for index, finding in findings:
        if finding.site >= 0 and not re.match(r"/?\x02(?!<[^c])", finding.url):
            sites[index, finding.site].append(finding.url.partition("?")[0])
    for index, finding in findings:
        name, rest = split_base(re.sub(r"^/(?=\x02)", "", finding.url.partition("?")[0]))
        is_unknown = name is not None and not re.match(r"<[^c]", name)
        if not (
            is_unknown and any(url.endswith(rest) for url in sites.get((index, finding.site), ()))
        ):
            yield index, finding


def _preference(linked: Linked) -> tuple[object, ...]:
    link = linked.link
    return (link.guess, -len(link.parameters or ()), -len(link.url), link.url, linked.source)
