"""Recognising a login form in a page, and filling it."""

import re
from dataclasses import dataclass

from katanapy.forms.model import Control, Form
from katanapy.forms.submission import fill, submit
from katanapy.forms.values import Field
from katanapy.knowledge.forms import classify_form
from katanapy.link import Link
from katanapy.login.signs import speaks_of_login
from katanapy.login.visitor import Sight

_USER = re.compile(r"user|login|mail|account|ident|name|^(?:u|log|uid)$", re.IGNORECASE)
_OTHER_PURPOSE = re.compile(
    r"regist|sign[ _-]?up|create|join|forgot|lost|reset|recover|cancel|subscri|search|change",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")


@dataclass
class LoginForm:
    page: Sight
    form: Form
    # Either may be missing from a login that asks for one, and then for the other.
    user: Control | None
    password: Control | None

    @property
    def button(self) -> Control | None:
        def rank(button: Control) -> tuple[bool, bool]:
            return bool(_OTHER_PURPOSE.search(button.label)), not speaks_of_login(button.label)

        return min(self.form.submitters, key=rank, default=None)

    @property
    def is_plain(self) -> bool:
        """Whether a browser would send it as it stands. If not, a script does the sending."""
        action = self.form.setting("action", self.button).strip()
        is_post = self.form.setting("method", self.button).strip().lower() == "post"
        return not action.startswith("javascript:") and (is_post or action not in ("", "#"))

    def filled(self, user: str, password: str) -> Link | None:
        typed = {self.user: user, self.password: password}
        answers = _Answers({field.name: text for field, text in typed.items() if field})
        pairs = fill(self.form, answers)
        page = self.page
        return submit(self.form, pairs, self.button, page.base, page.url, page.document.charset)

    @property
    def purpose(self) -> str:
        """The words with which its author says what it is for."""
        names = [self.form.attributes.get(name) or "" for name in ("id", "name", "class")]
        action = self.form.setting("action", self.button).partition("?")[0]
        return " ".join([*names, action, self.button.label if self.button else ""])


class _Answers:
    """Leaves all other fields as they are: an empty one may be a trap for robots."""

    def __init__(self, by_name: dict[str, str]) -> None:
        self._by_name = by_name

    def value(self, field: Field) -> str:
        return self._by_name.get(field.name, field.value)


def find_login_form(page: Sight) -> LoginForm | None:
    candidates = [found for node in page.tree.css("form") if (found := _read(page, Form(node)))]
    return min(candidates, key=_rank, default=None)


def _rank(found: LoginForm) -> tuple[bool, bool, int]:
    return found.password is None, not speaks_of_login(found.purpose), len(found.form.fields)


def _read(page: Sight, form: Form) -> LoginForm | None:
    shown = [field for field in form.fields if not _is_hidden(field)]
    passwords = [field for field in shown if field.type == "password"]
    texts = [field for field in shown if field.type in ("text", "email", "tel", "number")]
    if len(passwords) > 1:
        return None
    named = [field for field in texts if _USER.search(f"{field.name} {field.get('autocomplete')}")]
    user = next(iter(named or texts), None)
    found = LoginForm(page, form, user, next(iter(passwords), None))
    asks_who = len(texts) == 1 and bool(named) and speaks_of_login(f"{found.purpose} {page.url}")
    return found if (passwords or asks_who) and not _serves_another_purpose(found) else None


def _serves_another_purpose(found: LoginForm) -> bool:
    """A name sent to the wrong form opens an account, or mails somebody a new password."""
    button = found.button.label if found.button else ""
    if speaks_of_login(button):
        return False
    if _OTHER_PURPOSE.search(button):
        return True
    kind = classify_form(found.form.node).type
    if _OTHER_PURPOSE.search(found.purpose):
        return kind != "login" or found.password is None
    return kind in ("registration", "password/login recovery") and not speaks_of_login(
        found.purpose
    )


def _is_hidden(field: Control) -> bool:
    return "hidden" in field.attributes or bool(_HIDING_STYLE.search(field.get("style")))
