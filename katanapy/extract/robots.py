"""robots.txt as a list of paths that someone thought worth naming."""

import re

from katanapy.extract.page import Page

_RULE = re.compile(r"^[ \t]*(allow|disallow|sitemap)[ \t]*:[ \t]*([^\s#]+)", re.I | re.MULTILINE)


def read_robots(source: bytes, page: Page) -> None:
    for name, value in _RULE.findall(source.decode().replace("\r", "\n")):
        if name.lower() == "sitemap":
            page.add(value, "file", "robotstxt", code=True)
        # `/admin/*/edit$` tells of `/admin/` and no more.
        elif path := value.partition("*")[0].removesuffix("$").removesuffix("?"):
            page.add(path, "file", "robotstxt")
