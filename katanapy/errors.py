"""Exit statuses, and the errors that end a run with one clear line."""

from enum import IntEnum


class ExitStatus(IntEnum):
    FINISHED = 0
    FAILED = 1
    BAD_USAGE = 2
    RATE_LIMITED = 3
    INTERRUPTED = 130


class KatanapyError(Exception):
    """An error whose message is written for the user and needs no traceback."""

    status = ExitStatus.FAILED


class UsageError(KatanapyError, ValueError):
    """A bad option, pattern or file, found before the first request."""

    status = ExitStatus.BAD_USAGE
