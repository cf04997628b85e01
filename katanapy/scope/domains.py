"""Registrable domains, from the public suffix list that ships with tldextract."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from katanapy.scope.addresses import as_address

if TYPE_CHECKING:
    from tldextract import TLDExtract


@cache
def _suffix_list() -> "TLDExtract":
    # A crawl of IP addresses is spared the 50 ms that this import takes.
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=1024)
def registrable_domain(host: str) -> str:
    """`a.b.example.co.uk` gives `example.co.uk`. An address or a single label gives itself."""
    if "." not in host or as_address(host):
        return host
    parts = _suffix_list()(host)
    if not parts.suffix:
        # The list's own rule for a suffix that it does not know, such as `.internal`.
        return ".".join(host.split(".")[-2:])
    return parts.top_domain_under_public_suffix or host


def is_public_suffix(domain: str) -> bool:
    return "." not in domain or not (as_address(domain) or _suffix_list()(domain).domain)


def parent_domains(host: str) -> Iterator[str]:
    """`host`, then each domain above it. An address has none above it."""
    yield host
    while "." in host and not as_address(host):
        host = host.partition(".")[2]
        yield host
