"""Katana's flags, derived from the options model."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NoReturn

from katanapy.errors import UsageError
from katanapy.options.kinds import Flag, Items, Kind
from katanapy.options.loading import CONVERSIONS
from katanapy.options.model import DECLARATIONS, GROUPS, Options

_USAGE = """katanapy -u SEED [flags]
       cat SEEDS | katanapy [flags]
       katanapy export|diff -h"""
_DESCRIPTION = "Maps a web application that you are authorised to test."
_EXAMPLES = """Examples:
  katanapy -u example.com                     every URL, three links deep
  katanapy -u example.com -d 5 -j -o out.jsonl
  cat hosts.txt | katanapy -silent -f qurl    only URLs that have a query
  katanapy -u example.com -em js              only scripts
  katanapy -u example.com -hl -H 'Cookie: sid=1'
  katanapy -u example.com -mdc 'status_code == 200 && contains(body, "admin")'

A flag takes one dash or two. Turn a switch off with -flag=false.
One group alone: katanapy -h scope"""
_LONGEST_DEFAULT = 30


@dataclass(frozen=True)
class FlagSpec:
    """One flag, as the parser, the help and the reference page all see it."""

    name: str
    # Without dashes, the short one first.
    spellings: tuple[str, ...]
    kind: Kind[Any]
    help: str
    default: str = ""
    env: str = ""

    @property
    def is_switch(self) -> bool:
        return isinstance(self.kind, Flag)


@dataclass
class Command:
    given: dict[str, object] = field(default_factory=dict)
    # The group asked for; "" for all of them.
    help: str | None = None
    version: bool = False
    health_check: bool = False
    list_output_fields: bool = False


ACTIONS = (
    FlagSpec("help", ("h", "help"), Flag(), "Show this help, or that of the group named next"),
    FlagSpec("version", ("version",), Flag(), "Show the version"),
    FlagSpec("health_check", ("hc", "health-check"), Flag(), "Check the local install"),
    FlagSpec(
        "list_output_fields", ("lof", "list-output-fields"), Flag(), "List the names -eof takes"
    ),
)


def flag_groups() -> dict[str, list[FlagSpec]]:
    """The flags that set options, under their headings."""
    return {
        str(group.__doc__).splitlines()[0]: [
            spec for option in fields(group) for spec in _specs_of(option.name)
        ]
        for group in GROUPS
    }


def _specs_of(name: str) -> Iterator[FlagSpec]:
    declared = DECLARATIONS[name]
    names = (_dashed(other) for other in (declared.short, name, *declared.aliases) if other)
    default = _shown(getattr(Options, name))
    spellings = tuple(dict.fromkeys(names))
    yield FlagSpec(name, spellings, declared.kind, declared.help, default, declared.env)
    for other, conversion in CONVERSIONS.items():
        if conversion.option == name:
            yield FlagSpec(other, (_dashed(other),), conversion.kind, conversion.help)


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def _shown(default: object) -> str:
    if not default:
        return ""
    if isinstance(default, tuple):
        return ", ".join(map(str, default))
    return f"{default:g}" if isinstance(default, float) else str(default).replace("True", "true")


def parse_flags(words: Sequence[str]) -> Command:
    groups = flag_groups() | {"Actions": list(ACTIONS)}
    specs = [spec for group in groups.values() for spec in group]
    typed = vars(_parser(groups).parse_args(list(_attach_values(words, specs))))
    command = Command(help=typed.pop("help", None))
    for spec in specs:
        if spec.name not in typed:
            continue
        try:
            value = _read(spec.kind, typed[spec.name])
        except ValueError as error:
            raise UsageError(f"option -{_dashed(spec.name)}: {error}") from None
        if spec in ACTIONS:
            setattr(command, spec.name, value)
        else:
            command.given[spec.name] = value
    return command


def _read(kind: Kind[Any], typed: str | list[str]) -> object:
    if isinstance(kind, Items):
        # Each is read now, since a pipe such as `<(command)` can be read only once.
        return [item for text in typed for item in kind.parse(text)]
    value = kind.parse(typed)
    return value if isinstance(kind, Flag) else typed


def _attach_values(words: Sequence[str], specs: list[FlagSpec]) -> Iterator[str]:
    """Spell each flag as `-name=value`.

    Left to itself, argparse would read `-silnt` as `-s ilnt`, and refuse `-ho --no-sandbox`.
    """
    known = {spelling: spec for spec in specs for spelling in spec.spellings}
    pending = list(reversed(words))
    previous = "katanapy"
    while pending:
        word = pending.pop()
        if not word.startswith("-"):
            # Not quoted: it may be the second half of an unquoted header or password.
            raise UsageError(
                f"a stray word follows {previous}; give seeds with -u, quote a value that has "
                "spaces, and turn a switch off with -flag=false"
            )
        previous, attached, value = word.partition("=")
        name = _dashed(previous.removeprefix("-").removeprefix("-"))
        if (spec := known.get(name)) is None:
            _refuse_unknown(name, list(known))
        if attached:
            pass
        elif spec.name == "help":
            value = pending.pop() if pending and not pending[-1].startswith("-") else ""
        elif spec.is_switch:
            value = "true"
        elif pending:
            value = pending.pop()
        else:
            raise UsageError(f"option {previous}: needs a value ({spec.kind.label})")
        yield f"-{spec.spellings[-1]}={value}"


def _refuse_unknown(name: str, known: list[str]) -> NoReturn:
    from difflib import get_close_matches

    near = get_close_matches(name.lower(), known, n=1)
    advice = f"did you mean -{near[0]}?" if near else "-h lists them"
    raise UsageError(f"option -{name[:40]}: unknown; {advice}")


def help_text(topic: str = "") -> str:
    groups = flag_groups() | {"Actions": list(ACTIONS)}
    if not topic:
        return _parser(groups, _DESCRIPTION, _EXAMPLES).format_help()
    # Katana's groups are in the singular, and two have other names.
    stem = {"headless": "browser", "input": "crawl"}.get(topic.lower(), topic.lower())[:4]
    chosen = {title: specs for title, specs in groups.items() if title.lower().startswith(stem)}
    if not chosen:
        raise UsageError(f"no help group {topic!r}; there are: {', '.join(groups).lower()}")
    return _parser(chosen).format_help()


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=42)

    def _format_action_invocation(self, action: argparse.Action) -> str:
        return f"{', '.join(action.option_strings)} {action.metavar}".rstrip()


def _parser(
    groups: dict[str, list[FlagSpec]], description: str | None = None, epilog: str | None = None
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "katanapy",
        _USAGE,
        description,
        epilog,
        formatter_class=_Formatter,
        argument_default=argparse.SUPPRESS,
        add_help=False,
    )
    for title, specs in groups.items():
        group = parser.add_argument_group(title)
        for spec in specs:
            group.add_argument(
                *(f"-{spelling}" for spelling in spec.spellings),
                dest=spec.name,
                action="append" if spec.kind.repeats else "store",
                metavar="" if spec.is_switch else spec.kind.label,
                help=_explained(spec).replace("%", "%%"),
            )
    return parser


def _explained(spec: FlagSpec) -> str:
    default = spec.default if len(spec.default) <= _LONGEST_DEFAULT else "a built-in list"
    notes = [f"default: {default}"] * bool(default) + [f"or ${spec.env}"] * bool(spec.env)
    return f"{spec.help} ({'; '.join(notes)})" if notes else spec.help
