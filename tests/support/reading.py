"""Reading one response, as a worker does."""

from katanapy.extract.analyse import analyse
from katanapy.extract.document import Document
from katanapy.extract.fields import load_fields
from katanapy.link import Link
from katanapy.options import load_options

PAGE = "http://site.test/dir/page"


def read(body, type="text/html", url=PAGE, headers=(), **options):
    loaded = load_options(options)
    document = Document(Link(url), 200, [("Content-Type", type), *headers], body.encode())
    analysis = analyse(document, loaded, load_fields(loaded.field_config))
    assert not analysis.problems
    return analysis


def found(body, type="text/html", **details):
    """The URLs found, with the page's own origin left off."""
    return {link.url.removeprefix("http://site.test") for link in read(body, type, **details).links}
