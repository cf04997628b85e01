"""URLs in JSON and XML, sitemaps among them."""

import msgspec
from parsel import Selector

from katanapy.extract.page import Page
from katanapy.extract.text import read_prose, read_value

_XML_URL_ATTRIBUTES = ("href", "src", "location", "url")


def read_json(source: bytes, page: Page, tag: str = "json") -> None:
    try:
        pending: list[tuple[str, object]] = [("value", msgspec.json.decode(source))]
    except (msgspec.DecodeError, RecursionError):
        # Cut short, or only JSON-like: its text still holds URLs.
        read_prose(source.decode().replace("\\/", "/"), page, tag, "regex", paths=True)
        return
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending.extend(reversed(value.items()))
            pending.extend(("key", name) for name in value if "/" in name)
        elif isinstance(value, list):
            pending.extend((key, item) for item in reversed(value))
        elif isinstance(value, str) and not read_value(value, page, tag, key[:64]):
            read_prose(value, page, tag, key[:64], paths=False)


def read_xml(source: bytes, page: Page) -> None:
    # As text, so that the encoding named in its declaration is not applied a second time.
    root = Selector(text=source.decode().lstrip(), type="xml").root
    for element in root.iter():
        text = (element.text or "").strip()
        if not isinstance(element.tag, str):
            read_prose(text, page, "xml", "comment", paths=True)
            continue
        name = _local_name(element.tag)
        if name == "loc" and text:
            parent = element.getparent()
            in_index = parent is not None and _local_name(parent.tag) == "sitemap"
            page.add(text, "file", "sitemapxml", code=in_index)
        elif text and not read_value(text, page, "xml", name):
            read_prose(text, page, "xml", name, paths=False)
        for attribute, value in element.items():
            if _local_name(attribute) in _XML_URL_ATTRIBUTES:
                page.add(value, "xml", _local_name(attribute))
            else:
                read_value(value, page, "xml", _local_name(attribute))


def _local_name(qualified: str) -> str:
    return qualified.rpartition("}")[2]
