"""Between the frontier's entries and Scrapy's requests."""

from scrapy import Request

from katanapy.frontier.interface import Entry

ENTRY = "katanapy_entry"
TRUNCATED = "truncated"


def request_for(entry: Entry) -> Request:
    link = entry.link
    return Request(
        link.url,
        method=link.method,
        headers=link.headers,
        body=link.body,
        meta={
            ENTRY: entry,
            "depth": entry.depth,
            # The URL is already spelled as a browser would send it.
            "verbatim_url": True,
            # One handler serves both schemes; naming it saves Scrapy parsing the URL again.
            "download_handler": "https",
        },
    )


def entry_of(request: Request) -> Entry:
    """Every request has one, once it has passed the host scope middleware."""
    entry: Entry = request.meta[ENTRY]
    return entry
