"""The `katanapy` command. Each branch imports only what it needs, so that `-h` is instant."""

import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from katanapy import __version__
from katanapy.errors import ExitStatus, KatanapyError
from katanapy.formats.printable import printable

_SUBCOMMANDS = ("export", "diff")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KatanapyError as error:
        print(f"katanapy: {printable(str(error))}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except BrokenPipeError:
        # Or Python would try to flush again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.FINISHED
    return status


def _dispatch(words: list[str]) -> int:
    if words and words[0] in _SUBCOMMANDS:
        return int(resolve_name(f"katanapy.cli.{words[0]}:main")(words[1:]))
    from katanapy.cli.flags import help_text, parse_flags

    command = parse_flags(words)
    if command.help is not None:
        print(help_text(command.help), end="")
    elif command.version:
        print(f"Current version: v{__version__}", file=sys.stderr)
    elif command.list_output_fields:
        from katanapy.formats.trimming import KEY_NAMES

        print(*sorted(KEY_NAMES), sep="\n")
    elif command.health_check:
        from katanapy.cli.health import check_health

        return check_health()
    else:
        from katanapy.cli.sources import gather_options

        options = gather_options(command.given)
        from katanapy.cli.crawling import crawl

        return crawl(options)
    return ExitStatus.FINISHED
