"""The evidence about one target's families of URLs, and the verdicts that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from katanapy.link import Link
from katanapy.traps.novelty import Novelty
from katanapy.traps.shapes import Parameter, Shape, added_path, echoes, folder_of, shape_of
from katanapy.traps.sketch import Sketch

# Pages in a row with nothing new, after which a family that never showed much is spent.
PATIENCE = 8
# A parameter with no more values than this is a choice among pages, and each is tried.
FEW_VALUES = 12
# Times that a parameter made no difference, before it is believed to make none.
_PROOFS = 3
_COMBINATIONS = "<combinations>"


@dataclass(slots=True)
class _Family:
    fruitful: int = 0
    # Pages since the last fruitful one.
    barren: int = 0
    refused: int = 0

    def note(self, *, is_new: bool) -> None:
        self.fruitful += is_new
        self.barren = 0 if is_new else self.barren + 1

    @property
    def is_spent(self) -> bool:
        """The more that it has shown, the longer a dull stretch it is allowed."""
        return self.barren >= PATIENCE + self.fruitful

    def takes_sample(self) -> bool:
        """One is still fetched at growing intervals, and revives the family if it is new."""
        self.refused += 1
        return self.refused >= 2 * PATIENCE and self.refused.bit_count() == 1


class _PassingParameters:
    """Learns which parameters make no difference, from pages that were fetched under two URLs."""

    def __init__(self) -> None:
        self._texts: dict[int, tuple[int, tuple[Parameter, ...]] | None] = {}
        self._same: Counter[str] = Counter()
        self._different: Counter[str] = Counter()

    def is_idle(self, parameter: Parameter) -> bool:
        name = _name(parameter)
        return self._same[name] >= _PROOFS + 4 * self._different[name]

    def was_asked(self, shape: Shape) -> bool:
        return hash(shape.steady) in self._texts

    def ask(self, shape: Shape) -> None:
        self._texts.setdefault(hash(shape.steady), None)

    def is_repeat(self, shape: Shape) -> bool:
        return (
            bool(shape.passing) and self.was_asked(shape) and all(map(self.is_idle, shape.passing))
        )

    def note(self, shape: Shape, text: int) -> None:
        key = hash(shape.steady)
        if (earlier := self._texts.get(key)) is None:
            self._texts[key] = text, shape.passing
            return
        changed = {_name(parameter) for parameter in set(earlier[1]) ^ set(shape.passing)}
        (self._same if earlier[0] == text else self._different).update(changed)


def _name(parameter: Parameter) -> str:
    """A bare `?1712345678` has its value where the name would be."""
    return parameter.name if parameter.value else ""


class Families:
    def __init__(self) -> None:
        self._novelty = Novelty()
        self._passing = _PassingParameters()
        self._families: defaultdict[str, _Family] = defaultdict(_Family)
        self._values: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._routes: set[str] = set()
        # The folder in which each relative link was first followed.
        self._additions: dict[str, str] = {}
        # Hashes of the URLs of pages that showed nothing new.
        self._barren: set[int] = set()

    def trap(self, link: Link, source: str) -> str:
        """The pattern under which `link` is cut, or nothing if it is to be fetched."""
        url, shape = link.url, shape_of(link.url)
        is_source_barren = hash(source) in self._barren
        if is_source_barren and echoes(url, source):
            return f"{url.partition('?')[0]}?<its own query, repeated>"
        if self._passing.is_repeat(shape):
            names = "&".join(sorted({f"{_name(parameter)}=*" for parameter in shape.passing}))
            return f"{_origin(url)}/**?{names.removeprefix('=')}"
        if (nesting := self._nesting(url, source)) and self._is_refused(nesting):
            return nesting
        # What a page with something new links is worth a look, unless it is only a side view.
        is_doubtful = is_source_barren or shape.is_side_view or link.guess
        if not self._try(shape) and is_doubtful:
            for pattern in self._patterns(shape, is_guess=link.guess):
                if self._is_refused(pattern):
                    return pattern
                if self._families[pattern].fruitful:
                    break
        self._passing.ask(shape)
        return ""

    def note(self, link: Link, source: str, sketch: Sketch, new_links: Iterable[str]) -> None:
        """Take the evidence of a page. `new_links` is only read if its text has nothing new."""
        url, shape = link.url, shape_of(link.url)
        self._passing.note(shape, sketch.text)
        is_new = self._novelty.is_new(sketch, shape) or any(
            self._is_promising(found, url) for found in new_links
        )
        if not is_new:
            self._barren.add(hash(url))
        for pattern in (self._nesting(url, source), *self._patterns(shape, is_guess=link.guess)):
            if pattern:
                self._families[pattern].note(is_new=is_new)
        self._additions.setdefault(added_path(url, source), folder_of(source))

    def note_file(self, url: str, content: int) -> None:
        """For what has no text to judge, such as a script or a picture."""
        self._passing.note(shape_of(url), content)

    def _is_refused(self, pattern: str) -> bool:
        family = self._families[pattern]
        return family.is_spent and not family.takes_sample()

    def _parameters(self, shape: Shape) -> tuple[Parameter, ...]:
        if shape.is_side_view:
            return shape.parameters
        telling = (item for item in shape.passing if not self._passing.is_idle(item))
        return (*shape.parameters, *(Parameter(_name(item) or "*", "") for item in telling))

    def _patterns(self, shape: Shape, *, is_guess: bool = False) -> list[str]:
        """Its own family and, with several parameters, that of all their combinations."""
        parameters = self._parameters(shape)
        if shape.is_thing and not is_guess and len(parameters) == len(shape.parameters):
            return []
        pattern = shape.pattern(parameters)
        if len(parameters) < 2:
            return [pattern]
        return [pattern, f"{shape.route}{'&' if '?' in shape.route else '?'}{_COMBINATIONS}"]

    def _try(self, shape: Shape) -> bool:
        """Whether it brings a choice that has not been made on its route before."""
        is_untried = shape.route not in self._routes
        self._routes.add(shape.route)
        for name, value in shape.parameters:
            values = self._values[shape.route, name]
            # Numbers and dates go on for ever, so one stands for all.
            value = "0" if shape.is_calendar or value.lstrip("-")[:1].isdigit() else value
            if len(values) < FEW_VALUES and value not in values:
                values.add(value)
                is_untried = True
        return is_untried

    def _nesting(self, url: str, source: str) -> str:
        """The pattern of a relative link that a page with nothing new holds at every level."""
        if hash(source) in self._barren and self._is_added_again(url, source):
            return f"{_origin(url)}/**/{added_path(url, source)}"
        return ""

    def _is_added_again(self, url: str, source: str) -> bool:
        if not (added := added_path(url, source)):
            return False
        here = folder_of(source)
        above = self._additions.get(added, here)
        return (above != here and here.startswith(above)) or f"/{added.partition('/')[0]}/" in here

    def _is_promising(self, link: str, page: str) -> bool:
        """Whether a link that is new to the crawl may lead to something new."""
        shape = shape_of(link)
        if (shape.passing and self._passing.was_asked(shape)) or echoes(link, page):
            return False
        if self._is_added_again(link, page):
            return False
        if shape.route not in self._routes and not shape.is_side_view:
            return True
        if not (patterns := self._patterns(shape)):
            return True
        family = self._families.get(patterns[0])
        is_another = shape.route != shape_of(page).route and not shape.is_side_view
        return is_another and not shape.is_calendar and (family is None or not family.barren)


def _origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
