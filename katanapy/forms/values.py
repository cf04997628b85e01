"""What to type into a form. One provider serves the standard and the browser modes."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from katanapy.errors import UsageError

if TYPE_CHECKING:
    from katanapy.options.groups.login import LoginOptions


@dataclass(frozen=True, kw_only=True)
class Field:
    """A control that a person could fill. Most names are those of its HTML attributes."""

    # An input's type in lower case, or `textarea` or `select`.
    type: str = "text"
    name: str = ""
    id: str = ""
    label: str = ""
    placeholder: str = ""
    autocomplete: str = ""
    # What it holds now. Empty for a checkbox or a group of radio buttons with nothing ticked.
    value: str = ""
    # The values on offer: a select's, those of a group of radio buttons, or a checkbox's one.
    options: tuple[str, ...] = ()
    required: bool = False
    min: str = ""
    max: str = ""
    step: str = ""
    minlength: str = ""
    maxlength: str = ""
    pattern: str = ""
    accept: str = ""


class ValueProvider(Protocol):
    def value(self, field: Field) -> str | None:
        """The text to enter, the option to choose or, for a file input, the file's name.

        An empty string leaves the field empty or unticked. None asks the built-in provider.
        """


class _Chain:
    def __init__(self, first: ValueProvider, second: ValueProvider) -> None:
        self._first, self._second = first, second

    def value(self, field: Field) -> str | None:
        chosen = self._first.value(field)
        return self._second.value(field) if chosen is None else str(chosen)


def load_provider(options: "LoginOptions") -> ValueProvider:
    """The user's provider, if any, backed by the built-in one. Its `value` never gives None."""
    from katanapy.forms.defaults import DefaultValues

    defaults = DefaultValues(options.form_values)
    if not (name := options.value_provider):
        return defaults
    try:
        provider = resolve_name(name)()
    except Exception as error:
        raise UsageError(f"option value_provider: cannot load {name}: {error}") from None
    if not callable(getattr(provider, "value", None)):
        raise UsageError(f"option value_provider: {name} has no method value(field)")
    return _Chain(provider, defaults)
