"""The inspector that gives a response its page type, and its forms theirs."""

from katanapy.extract.analyse import Inspector
from katanapy.extract.page import Page
from katanapy.extract.sniff import Syntax
from katanapy.knowledge.forms import classify_form
from katanapy.knowledge.linear import packaged_model
from katanapy.knowledge.page_features import page_features
from katanapy.knowledge.page_view import PageView
from katanapy.knowledge.results import MODEL, MOST_FORMS, PAGE, SIGNATURE, PageKind
from katanapy.knowledge.signatures import notice_type, purpose_type
from katanapy.options import Options

# A rule has no probability. These rank a status above wording, and wording above a page's purpose.
_BY_STATUS, _BY_NOTICE, _BY_PURPOSE = 1.0, 0.9, 0.7
_FORM_PAGES = ("login", "registration", "password_reset")
# A page that has yet to draw its form says little else.
_WORDS_WITHOUT_A_FORM = 100


def inspector(options: Options) -> Inspector:
    return lambda page: page.analysis.put_extra(PAGE, classify_page(page))


def classify_page(page: Page) -> PageKind:
    document = page.document
    is_page = page.syntax is Syntax.HTML and "svg" not in document.header("content-type")
    if not is_page or page.tree is None or 300 <= document.status < 400:
        return PageKind("error" if document.status >= 400 else "other", _BY_STATUS, SIGNATURE)
    view = PageView(document, page.tree)
    if label := notice_type(view):
        by_status = label == "error" and document.status >= 400
        kind = PageKind(label, _BY_STATUS if by_status else _BY_NOTICE, SIGNATURE)
    elif label := purpose_type(view):
        kind = PageKind(label, _BY_PURPOSE, SIGNATURE)
    else:
        label, probability = packaged_model("page").predict(page_features(view), _ruled_out(view))
        kind = PageKind(label, round(probability, 2), MODEL)
    kind.forms = [classify_form(form) for form in page.tree.tags("form")[:MOST_FORMS]]
    kind.wording = view.wording()
    return kind


def _ruled_out(view: PageView) -> tuple[str, ...]:
    """A manual's chapter on passwords has the title and address of a page that asks for one."""
    if view.has("form, input[type=password], input[type=email]"):
        return ()
    return () if len(view.words) <= _WORDS_WITHOUT_A_FORM and view.has("script") else _FORM_PAGES
