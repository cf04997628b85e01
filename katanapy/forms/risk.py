"""Telling the forms that delete, pay, log out or change a password from the rest."""

import re

from katanapy.forms.model import Control, Form
from katanapy.forms.submission import Pair
from katanapy.scope.commands import Effect, meaning
from katanapy.scope.parameters import is_action_name
from katanapy.scope.unsafe import asks_first, is_unsafe_control
from katanapy.scope.urls import split_url

_CARD = re.compile(
    r"\bcc-(?:number|csc|exp)|card[ _-]?(?:num|no\b)|credit[ _-]?card|\bcv[vc]2?\b|\biban\b",
    re.IGNORECASE,
)
_OTHER_PASSWORD = re.compile(r"old|current|new|change|reset", re.IGNORECASE)
_PASSWORD_CHANGE = re.compile(
    r"(?:change|reset|update|set|new)[ _/-]?(?:my |your )?pass"
    r"|pass(?:word)?[ _/-]?(?:change|reset)",
    re.IGNORECASE,
)
_WRITE_METHODS = ("put", "patch", "delete")


def is_unsafe_form(form: Form, pairs: list[Pair], action: str) -> bool:
    """Whether sending `pairs` to `action` does such harm, whichever button is pressed."""
    url = split_url(action)
    names = " ".join(form.attributes.get(name) or "" for name in ("id", "name", "class"))
    commands = [*url.path.rstrip("/").split("/")[-2:]]
    commands += [pair.partition("=")[2] for pair in url.query.split("&") if _is_command(pair)]
    for name, value, kind in pairs:
        if name.lower() == "_method" and value.lower() in _WRITE_METHODS:
            return True
        if is_action_name(name) or kind in ("select", "radio"):
            commands.append(value)
        if kind in ("hidden", "checkbox") and value not in ("", "0", "false"):
            commands.append(name)
    return (
        any(meaning(command).short >= Effect.PAY for command in commands)
        or is_unsafe_control("", names=names)
        or asks_first(form.attributes)
        or any(_CARD.search(f"{field.name} {field.get('autocomplete')}") for field in form.fields)
        or _changes_password(form, f"{url.path} {url.query} {names}")
    )


def is_unsafe_button(button: Control) -> bool:
    names = [button.get(name) for name in ("name", "value", "id", "class", "src")]
    names += [icon.attributes["class"] or "" for icon in button.node.css("[class]")]
    label = f"{button.label} {button.get('title')} {button.get('aria-label')}"
    return is_unsafe_control(label, names=" ".join(names)) or asks_first(button.attributes)


def _is_command(pair: str) -> bool:
    return is_action_name(pair.partition("=")[0])


def _changes_password(form: Form, names: str) -> bool:
    """Only a form that also asks who you are is taken for a login or a registration."""
    if not (passwords := form.of_type("password")):
        return False
    names = " ".join([names, *(button.label for button in form.submitters)])
    identities = form.of_type("text", "email", "tel")
    return (
        not identities
        or bool(_PASSWORD_CHANGE.search(names))
        or any(_OTHER_PASSWORD.search(field.name) for field in passwords)
        # It already knows, so this is somebody's account that is being edited.
        or any(field.get("value") for field in identities)
    )
