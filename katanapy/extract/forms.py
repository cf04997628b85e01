"""Forms as the requests that a browser would send for them."""

from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from katanapy.extract.page import Page
from katanapy.record import FormInfo
from katanapy.scope.urls import resolve

URL_ENCODED = "application/x-www-form-urlencoded"
_NO_VALUE_TYPES = ("submit", "image", "button", "reset")


def read_form(form: LexborNode, page: Page) -> None:
    attributes = form.attributes
    action = resolve(page.base, attributes.get("action") or page.document.link.url)
    if action is None:
        return
    method = "POST" if (attributes.get("method") or "").lower() == "post" else "GET"
    controls = form.css("input[name], textarea[name], select[name]")
    names = list(dict.fromkeys(control.attributes["name"] or "" for control in controls))
    data = urlencode([pair for control in controls for pair in _entries(control)])
    enctype = attributes.get("enctype") or URL_ENCODED if method == "POST" else ""
    page.analysis.forms.append(
        FormInfo(method=method, action=action, enctype=enctype, parameters=names)
    )
    details = {"control": True, "parameters": names}
    if method == "GET":
        url = action.partition("?")[0] + ("?" + data if data else "")
        page.add(url, "form", "action", base=None, label="", **details)
    else:
        details |= {"body": data, "headers": {"Content-Type": URL_ENCODED}}
        details |= {"method": method, "identity": "&".join(names)}
        page.add(action, "form", "action", base=None, label="", **details)


def _entries(control: LexborNode) -> list[tuple[str, str]]:
    attributes = control.attributes
    name, kind = attributes["name"] or "", (attributes.get("type") or "").lower()
    if "disabled" in attributes or kind in _NO_VALUE_TYPES:
        return []
    if kind in ("checkbox", "radio"):
        return [(name, attributes.get("value") or "on")] if "checked" in attributes else []
    if control.tag == "textarea":
        return [(name, control.text())]
    if control.tag == "select":
        chosen = control.css("option[selected]") or control.css("option")[:1]
        return [(name, item.attributes.get("value", item.text().strip()) or "") for item in chosen]
    return [(name, attributes.get("value") or "")]
