"""Prints the options reference: `python -m katanapy.cli.reference > docs/options.md`."""

from katanapy.cli.flags import ACTIONS, FlagSpec, flag_groups

_INTRODUCTION = """# Options

<!-- Generated: python -m katanapy.cli.reference > docs/options.md -->

Every option works in four places:

| Place | Example |
|---|---|
| Command line | `katanapy -crawl-duration 5m` |
| Scrapy and Scrapyd | `scrapy crawl site -a crawl_duration=5m` |
| YAML, named by `config` | `crawl_duration: 5m` |
| Python | `katanapy.crawl("example.com", crawl_duration="5m")` |

Dashes and underscores in a name are the same, and the other names work everywhere too.

| Value | Written as |
|---|---|
| bool | `true` or `false`. On the command line, `-flag` or `-flag=false` |
| duration | Seconds, or with units: `500ms`, `5m`, `1h30m`, `2d` |
| list | Comma-separated, or a JSON list. `\\,` is a comma. A repeated flag adds to the list |
| regexes | RE2, unanchored; or a file with one a line. A comma in brackets or braces never splits \
one, and no comma splits `match_regex` or `filter_regex` |
| headers | `Name: value`, a JSON map, or a file with one a line |
| condition | See [conditions](cli.md#conditions) |
"""


def reference() -> str:
    sections = [_INTRODUCTION]
    for title, specs in flag_groups().items():
        rows = "".join(map(_option_row, specs))
        sections.append(
            f"## {title}\n\n| Option | Other names | Value | Default | Meaning |\n"
            f"|---|---|---|---|---|\n{rows}"
        )
    rows = "".join(_row(_code(*(f"-{s}" for s in spec.spellings)), spec.help) for spec in ACTIONS)
    sections.append(f"## Command line only\n\n| Flag | Action |\n|---|---|\n{rows}")
    return "\n".join(sections)


def _option_row(spec: FlagSpec) -> str:
    others = [name for name in spec.spellings if name.replace("-", "_") != spec.name]
    default = ", or ".join(filter(None, (spec.default, spec.env and _code(f"${spec.env}"))))
    return _row(_code(spec.name), _code(*others), spec.kind.label, default, spec.help)


def _code(*names: str) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    print(reference(), end="")
