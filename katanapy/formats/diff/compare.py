"""Two crawls, compared endpoint by endpoint."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from katanapy.formats.results.endpoints import Endpoint, EndpointKey, Inventory, is_endpoint
from katanapy.formats.results.parameters import parameter_names
from katanapy.formats.results.source import Results
from katanapy.formats.results.templates import Paths, Templates
from katanapy.record import Reason

_Endpoints = Mapping[EndpointKey, Endpoint]


class Change(Struct, omit_defaults=True, gc=False):
    method: str
    endpoint: str
    example: str
    operation: str = ""
    # Absent for a run that was not shown the endpoint, and empty if it got no answer from it.
    old_statuses: list[int] | None = None
    new_statuses: list[int] | None = None
    parameters: list[str] = []


class Difference(Struct):
    # Why a run may lack endpoints, under `old` and `new`.
    incomplete: dict[str, list[str]] = {}
    notes: list[str] = []
    added: list[Change] = []
    gone: list[Change] = []
    # In the old run alone, where the new one stopped early or got no answer on the way.
    not_reached: list[Change] = []
    parameters_added: list[Change] = []
    parameters_gone: list[Change] = []
    status_changed: list[Change] = []
    # What the new run got a success from or was offered, and the old one was not.
    access: list[Change] = []


def compare(old: Results, new: Results, *, assets: bool) -> Difference:
    difference = Difference()
    for name, results in (("old", old), ("new", new)):
        if results.stops.causes:
            difference.incomplete[name] = results.stops.causes
    moved: dict[str, str] = {}
    if len(old.seeds) == len(new.seeds) == 1 and old.seeds != new.seeds:
        (was,), (now,) = old.seeds, new.seeds
        if now not in old.paths and was not in new.paths:
            moved[was] = now
            difference.notes.append(f"{was} is compared with {now}")
    templates = _shared_templates(old, new, moved)
    before, cut_before = _endpoints(old, templates, moved, assets)
    after, cut_after = _endpoints(new, templates, {}, assets)
    # A page passes its parameters on to its links. A run that left such pages unread, as a trap,
    # cannot say which endpoints take them.
    for key in before.keys() & after.keys():
        before[key].parameters |= after[key].parameters & cut_before[key.origin]
        after[key].parameters |= before[key].parameters & cut_after[key.origin]
    hidden = _behind_failures(old, new, templates, moved)
    for key in sorted(before.keys() | after.keys()):
        unsure = key in hidden or new.stops.cut_short(key.origin)
        _compare_one(difference, key, before.get(key), after.get(key), unsure)
    return difference


def _shared_templates(old: Results, new: Results, moved: Mapping[str, str]) -> Templates:
    """Learned from both, or a list that grew would turn into a template in one run alone."""
    sites: dict[str, Paths] = defaultdict(dict)
    for origin, paths in (*old.paths.items(), *new.paths.items()):
        known = sites[moved.get(origin, origin)]
        for path, by_content in paths.items():
            known[path] = by_content and known.get(path, True)
    return Templates(sites)


def _endpoints(
    results: Results, templates: Templates, moved: Mapping[str, str], assets: bool
) -> tuple[_Endpoints, Mapping[str, set[tuple[str, str]]]]:
    """A run's endpoints and, for each origin, the parameters of the URLs that it cut as traps."""
    inventory = Inventory(templates)
    cut: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for record in results:
        if is_endpoint(record) and (assets or not record.is_asset):
            record.origin = moved.get(record.origin, record.origin)
            inventory.add(record)
            if record.reason == Reason.TRAP:
                cut[record.origin].update(parameter_names(record))
    return inventory.endpoints, cut


def _behind_failures(
    old: Results, new: Results, templates: Templates, moved: Mapping[str, str]
) -> set[EndpointKey]:
    """What the old run found by way of a page that did not answer the new one."""
    unseen = set(new.stops.unanswered)
    for was, now in moved.items():
        unseen = {url.replace(now, was, 1) for url in unseen}
    hidden = set()
    # A page's record comes before those of its links.
    for record in old if unseen else ():
        if record.request.source in unseen and is_endpoint(record):
            unseen.add(record.request.endpoint)
            record.origin = moved.get(record.origin, record.origin)
            hidden.add(EndpointKey.of(record, templates))
    return hidden


def _compare_one(
    difference: Difference,
    key: EndpointKey,
    old: Endpoint | None,
    new: Endpoint | None,
    unsure: bool,
) -> None:
    """With `unsure`, the new run may lack something only because it did not get that far."""

    def change(parameters: Iterable[tuple[str, str]] = ()) -> Change:
        return Change(
            key.method,
            key.origin + key.template,
            next(each.example for each in (new, old) if each is not None),
            key.operation,
            old.answers if old is not None and (old.statuses or old.is_offered) else None,
            None if new is None else new.answers,
            sorted({name for _, name in parameters}),
        )

    if old is None and new is not None:
        difference.added.append(change(new.parameters))
    elif new is None and old is not None:
        listed = difference.not_reached if unsure else difference.gone
        listed.append(change(old.parameters))
    elif old is not None and new is not None:
        if added := new.parameters - old.parameters:
            difference.parameters_added.append(change(added))
        if (gone := old.parameters - new.parameters) and not unsure:
            difference.parameters_gone.append(change(gone))
        saw_less = unsure and set(new.answers) < set(old.answers)
        if old.statuses and new.statuses and old.answers != new.answers and not saw_less:
            difference.status_changed.append(change())
    if _is_open(new) and not _is_open(old):
        difference.access.append(change())


def _is_open(endpoint: Endpoint | None) -> bool:
    if endpoint is None or not endpoint.statuses:
        return endpoint is not None and endpoint.is_offered
    return any(200 <= status < 300 for status in endpoint.statuses)
