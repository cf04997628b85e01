"""Which headers go to which host."""

import re
from base64 import b64encode
from collections.abc import Sequence

from katanapy.errors import UsageError
from katanapy.options import Options
from katanapy.scope.addresses import as_address
from katanapy.scope.domains import parent_domains
from katanapy.scope.seeds import Seed, parse_seed
from katanapy.scope.urls import Url

DEFAULT_HEADERS = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/150.0.0.0 Safari/537.36",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br",
}
# Testers must show the last group to every host that they touch; they prove nothing.
_PUBLIC_HEADER = re.compile(
    r"user-agent|accept(?:-.*)?|from|referer"
    r"|(?:x-)?(?:bug-?bounty|hackerone|h1|bugcrowd|intigriti|yeswehack|ywh|synack|pentest"
    r"|security-research(?:er)?)(?:-(?:research|researcher|ninja|user|username|handle|id))?"
)

# Host, port, and whether the connection is encrypted.
_Endpoint = tuple[str, int, bool]


def is_credential(header_name: str) -> bool:
    return not _PUBLIC_HEADER.fullmatch(header_name.lower())


class Credentials:
    def __init__(self, seeds: Sequence[Seed], options: Options) -> None:
        given = _by_name(options.headers)
        # For every host in scope.
        self.public = dict(DEFAULT_HEADERS)
        # For trusted hosts only.
        self.private: dict[str, str] = {}
        for name, value in given.items():
            (self.private if is_credential(name) else self.public)[name] = value
        self._trusted = {endpoint for seed in seeds for endpoint in _endpoints(seed.url)}
        self._basic = {
            endpoint: "Basic " + b64encode(seed.user_info.encode()).decode()
            for seed in seeds
            if seed.user_info
            for endpoint in _endpoints(seed.url)
        }
        has_http_seed = any(not seed.url.secure for seed in seeds)
        self._named = [_NamedHost(text, has_http_seed) for text in options.credential_hosts]

    @property
    def given(self) -> bool:
        # A `Host` header stays with the seeds as a credential does, but there is none to steal.
        return bool(self.private.keys() - {"Host"} or self._basic)

    def trusts(self, url: Url) -> bool:
        endpoint = (url.host, url.port, url.secure)
        return endpoint in self._trusted or any(host.matches(url) for host in self._named)

    def headers_for(self, url: Url) -> dict[str, str]:
        if not (self.private or self._basic) or not self.trusts(url):
            return self.public
        basic = self._basic.get((url.host, url.port, url.secure))
        return self.public | ({"Authorization": basic} if basic else {}) | self.private

    def secret_headers(self) -> list[tuple[str, str]]:
        return [*self.private.items(), *(("Authorization", text) for text in self._basic.values())]


def _by_name(lines: Sequence[str]) -> dict[str, str]:
    """The last of a name wins, except that cookies add up."""
    spellings = {name.lower(): name for name in (*DEFAULT_HEADERS, "Cookie", "Host")}
    headers: dict[str, str] = {}
    for line in lines:
        name, _, value = line.partition(":")
        name = spellings.setdefault(name.lower(), name)
        earlier = f"{headers[name]}; " if name == "Cookie" and name in headers else ""
        headers[name] = earlier + value.strip()
    return headers


def _endpoints(url: Url) -> list[_Endpoint]:
    """A seed's own host and port, its `www.` twin, and their https upgrades."""
    hosts = [url.host]
    if not as_address(url.host):
        hosts.append(url.host[4:] if url.host.startswith("www.") else f"www.{url.host}")
    ports = [(url.port, url.secure), (443 if url.port == 80 else url.port, True)]
    return [(host, port, secure) for host in hosts for port, secure in ports]


class _NamedHost:
    """An entry of `credential_hosts`."""

    def __init__(self, text: str, has_http_seed: bool) -> None:
        try:
            named = parse_seed(text)
        except UsageError:
            raise UsageError(f"option credential_hosts: {text!r} is not a host") from None
        self._host, self._port = named.url.host, named.scope_port
        self._subdomains = "*." in text
        self._plain = text.startswith("http://") or (has_http_seed and "://" not in text)

    def matches(self, url: Url) -> bool:
        hosts = parent_domains(url.host) if self._subdomains else (url.host,)
        return (
            self._host in hosts and self._port in (None, url.port) and (url.secure or self._plain)
        )
