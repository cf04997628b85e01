"""Seeds from recorded traffic or an API description."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from katanapy.engine.stage import Stage
from katanapy.engine.target import Target
from katanapy.link import Link
from katanapy.scope.urls import split_url

logger = logging.getLogger(__name__)


class ImportedSeeds(Stage):
    _links: dict[str, list[Link]]

    async def open(self) -> None:
        run = self.run
        first = next(iter(run.targets.values()))
        origin, seed_file = first.seeds[0].url.origin, run.options.seed_file
        links = seed_file.links(run.options, origin)
        if seed_file.is_description and links and not any(self._owner(x, first) for x in links):
            # A description usually names production, and is tested somewhere else.
            named = split_url(links[0].url).origin
            logger.warning("%s is out of scope, so its operations are tried on %s", named, origin)
            own = (link for link in links if link.url.startswith(f"{named}/"))
            links = [replace(link, url=origin + link.url.removeprefix(named)) for link in own]
        self._links = defaultdict(list)
        for link in links:
            if owner := self._owner(link, first):
                self._links[owner].append(link)
            else:
                # Listed like any other such link. What was sent to a third party is not kept.
                listed = Link(link.url, link.tag, link.attribute, link.method)
                self._links[first.name].append(listed)

    async def start_target(self, target: Target) -> Sequence[Link]:
        return self._links.pop(target.name, ())

    def _owner(self, link: Link, first: Target) -> str:
        placement = self.run.scope.place(split_url(link.url), first.name)
        return placement.target if placement else ""
