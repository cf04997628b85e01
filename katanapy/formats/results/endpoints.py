"""Records grouped into endpoints: one for each method, path template and named operation."""

from typing import NamedTuple

from msgspec import Struct

from katanapy.formats.results.parameters import parameter_names
from katanapy.formats.results.stops import TOO_MANY_REQUESTS
from katanapy.formats.results.stored import IMPORT_TAG, NOT_FOUND, StoredRecord
from katanapy.formats.results.templates import Templates


class EndpointKey(NamedTuple):
    origin: str
    template: str
    method: str
    # GraphQL and SOAP serve many of these at one path.
    operation: str

    @classmethod
    def of(cls, record: StoredRecord, templates: Templates) -> "EndpointKey":
        request = record.request
        return cls(record.origin, templates.of(record), request.method, request.operation)


class Endpoint(Struct, gc=False):
    # Its place in the order of discovery.
    number: int
    # A URL that was answered, if any was.
    example: str
    # Most endpoints have none of these, and share the one empty value.
    parameters: frozenset[tuple[str, str]] | set[tuple[str, str]] = frozenset()
    statuses: tuple[int, ...] = ()
    # The site itself showed it, and not only a recording that seeded the crawl.
    is_offered: bool = False

    @property
    def answers(self) -> list[int]:
        """Its statuses, without the 404 of an id that is unused beside ones that are not."""
        return sorted(set(self.statuses) - NOT_FOUND or self.statuses)


def is_endpoint(record: StoredRecord) -> bool:
    return record.in_scope and not record.is_wrong_guess


class Inventory:
    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self.endpoints: dict[EndpointKey, Endpoint] = {}

    def add(self, record: StoredRecord) -> Endpoint:
        key = EndpointKey.of(record, self._templates)
        endpoint = self.endpoints.get(key)
        if endpoint is None:
            endpoint = self.endpoints[key] = Endpoint(len(self.endpoints), record.request.endpoint)
        if names := parameter_names(record):
            if endpoint.parameters:
                endpoint.parameters |= names
            else:
                endpoint.parameters = names
        endpoint.is_offered |= record.request.tag != IMPORT_TAG
        status = record.status
        # A 429 says nothing about the endpoint.
        if status not in (0, TOO_MANY_REQUESTS, *endpoint.statuses):
            if status < min(endpoint.statuses, default=status + 1):
                endpoint.example = record.request.endpoint
            endpoint.statuses += (status,)
        return endpoint
