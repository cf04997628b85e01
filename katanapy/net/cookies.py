"""The run's one cookie jar."""

from aiohttp import CookieJar
from yarl import URL

from katanapy.scope.domains import is_public_suffix


class Cookies:
    def __init__(self) -> None:
        # `unsafe` only means that IP addresses may have cookies too.
        self.jar = CookieJar(unsafe=True, quote_cookie=False)

    def store(self, url: str, set_cookie_lines: list[str]) -> None:
        """Take what a response to `url` set."""
        address = URL(url, encoded=True)
        lines = [line for line in set_cookie_lines if not _claims_suffix(line, address.raw_host)]
        self.jar.update_cookies_from_headers(lines, address)

    def header_for(self, url: str, given: str = "") -> str:
        """The `Cookie` header for `url`: `given`, with what the site has set since laid over it."""
        if not len(self.jar):
            return given
        stored = self.jar.filter_cookies(URL(url, encoded=True))
        pairs = [pair.strip() for pair in given.split(";") if pair.strip()]
        pairs = [pair for pair in pairs if pair.partition("=")[0] not in stored]
        return "; ".join(pairs + [f"{name}={item.coded_value}" for name, item in stored.items()])


def _claims_suffix(line: str, host: str | None) -> bool:
    """A cookie for `co.uk` would go to every other target there."""
    for attribute in line.lower().split(";")[1:]:
        name, _, value = attribute.partition("=")
        domain = value.strip(" .")
        if name.strip() == "domain" and domain and domain != host and is_public_suffix(domain):
            return True
    return False
