"""What names and strings say about themselves: which are paths, base URLs, or only noise."""

import re

from katanapy.extract.javascript.terms import HOLE

METHODS = frozenset(("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"))
CLIENT_BASE_KEYS = ("baseURL", "baseUrl", "prefixUrl", "BASE", "basePath", "apiRoot", "rootUrl")

_PLACE = r"(?:url|uri|path|prefix|root|base|host|endpoint|origin|address)"
_BASE_NAME = re.compile(
    rf"\w*(?:api|rest|backend|server|service|gateway|graphql|base|root|context)\w*{_PLACE}"
    r"|api|base|backend|urlprefix|urlroot"
)
_API_PATH = re.compile(r"(?:^|[/.-])(?:api|rest|rpc|graphql|ajax|v\d)(?:$|[/.-])", re.IGNORECASE)
_SCHEME = re.compile(r"(?:https?|wss?)://[^\s/]", re.IGNORECASE)
_PATH = re.compile(r"[\w\-.~%@+:/{}$=,\[\]]+(?:[?#][^\s<>\"]*)?", re.ASCII)
_WORD = re.compile(r"[a-zA-Z]")
_NOT_A_PATH = re.compile(
    # Media types.
    r"(?:application|text|image|audio|video|font|multipart|message|model)/[\w.+{}-]*(?:;.*)?$"
    # Date formats.
    r"|(?i:/?(?:[dmy]{1,4}|\d+|%\w)(?:[/.:-](?:[dmyh]{1,4}|\d+|%\w))*/?$)"
    # Time zones.
    r"|(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Brazil|Canada|Chile|Etc|Europe"
    r"|Indian|Mexico|Pacific|US)/[A-Z]"
    # Other schemes, package names, and regular expressions with their flags.
    r"|(?!https?:|wss?:)[a-zA-Z][\w+.-]*:|@|.*node_modules/|/[^/]*[\[$+][^/]*/[gimsuy]*$|/[gimsuy]+$"
)
_NAMESPACE = re.compile(
    r"https?://(?:www\.)?(?:w3\.org|schemas\.[\w.-]+|schema\.org|json-schema\.org|purl\.org"
    r"|ns\.adobe\.com|xmlns\.\w+|apache\.org/licenses|opensource\.org|gnu\.org/licenses"
    r"|creativecommons\.org|[\w.]*mit-license\.org|example\.(?:com|org|net))(?:[/#]|$)"
)


def is_path(text: str) -> bool:
    """Whether it is spelled like a URL with more than one part. `a/b` is, `a` and `1/2` are not."""
    if "/" not in text or len(text) > 2048:
        return False
    plain = HOLE.sub("{}", text)
    if _SCHEME.match(plain):
        return " " not in plain.partition("?")[0] and not is_namespace(plain)
    return is_reference(plain)


def is_reference(text: str) -> bool:
    """Whether a client could be asked for it. `users` will do."""
    plain = HOLE.sub("{}", text)
    address = plain.partition("?")[0]
    return bool(_PATH.fullmatch(address) and _WORD.search(plain) and not _NOT_A_PATH.match(address))


def is_namespace(url: str) -> bool:
    """Whether it names a vocabulary or a licence, and is no place that the site uses."""
    return _NAMESPACE.match(url) is not None


def plain_name(name: str) -> str:
    """`API_URL`, `apiUrl` and `getApiUrl` are one name."""
    return name.lower().replace("_", "").replace("-", "").strip("$#").removeprefix("get")


def is_base_name(name: str) -> bool:
    return len(name) < 60 and _BASE_NAME.fullmatch(plain_name(name)) is not None


def looks_like_api(url: str) -> bool:
    return _API_PATH.search(url) is not None


def is_open_ended(url: str) -> bool:
    """Whether it is a base with anything at all after it, as the URL in a wrapper is."""
    address = url.partition("?")[0]
    last_known = HOLE.sub("", address).strip("/").rpartition("/")[2]
    is_glued = re.search(r"[^/]\x02[^\x03]*\x03$", address) is not None
    return address.endswith("\x03") and (is_glued or not last_known or looks_like_api(last_known))
