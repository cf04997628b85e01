"""Whether an action logs out, destroys or pays, by the rules that links and forms are judged by."""

from selectolax.lexbor import LexborHTMLParser

from katanapy.browser.states import Action
from katanapy.forms.model import Form
from katanapy.forms.risk import is_unsafe_button, is_unsafe_form
from katanapy.forms.submission import fill
from katanapy.forms.values import ValueProvider
from katanapy.options import Options
from katanapy.scope.unsafe import is_unsafe, is_unsafe_control

# These press the element. Pointing at "Delete" or scrolling past it does nothing.
_PRESSES = ("click", "dblclick", "middleclick", "hold", "slide", "touch", "key", "drop", "select")
# A longer text is a row or a card, which may well mention deleting.
_LONGEST_COMMAND = 60


def is_unsafe_action(action: Action, url: str, values: ValueProvider, options: Options) -> bool:
    if action.form and _is_unsafe_form(action, url, values, options):
        return True
    if action.kind not in _PRESSES:
        return False
    label = action.label if len(action.label) <= _LONGEST_COMMAND else ""
    if action.kind == "select":
        return is_unsafe_control(action.detail)
    if action.href.startswith("http"):
        return is_unsafe(action.href, label) or is_unsafe_control("", names=action.names)
    return is_unsafe_control(label, names=action.names)


def _is_unsafe_form(action: Action, url: str, values: ValueProvider, options: Options) -> bool:
    node = LexborHTMLParser(action.form).css_first("form")
    if node is None:
        return False
    form = Form(node)
    # Made-up credentials would replace the user's session.
    if options.has_session and len(form.of_type("password")) == 1:
        return True
    # Enter presses the first button.
    if action.kind != "click" and any(map(is_unsafe_button, form.submitters[:1])):
        return True
    address = form.attributes.get("action") or ""
    return is_unsafe_form(form, fill(form, values), address if address.startswith("http") else url)
