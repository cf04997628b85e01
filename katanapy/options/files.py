"""Reading the files that users write."""

from pathlib import Path
from typing import Any

from katanapy.errors import UsageError

MAX_FILE_BYTES = 256 * 1024 * 1024


def read_text(path: str | Path) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB")
    return decode_text(data, str(path))


def decode_text(data: bytes, origin: str) -> str:
    # Imported here because it would be a fifth of the time that `katanapy -h` takes.
    from w3lib.encoding import read_bom

    encoding, mark = read_bom(data)
    try:
        return data[len(mark or b"") :].decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{origin}, line {line}: not UTF-8 text; save it as UTF-8") from None


def listed_items(text: str) -> list[str]:
    """One item a line, without blank lines and `# ` comments."""
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def read_yaml(path: str | Path) -> Any:
    import yaml

    try:
        return yaml.safe_load(read_text(path))
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{where}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


def names_a_file(text: str) -> bool:
    try:
        path = Path(text).expanduser()
        # Not `is_file`: the shell's `<(command)` is a pipe.
        return path.exists() and not path.is_dir()
    except (OSError, ValueError, RuntimeError):
        return False
