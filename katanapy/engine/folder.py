"""The run folder: `records.jsonl`, `summary/<target>.json` and `state.sqlite`."""

import os
import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import msgspec

from katanapy.errors import KatanapyError, UsageError
from katanapy.record import Record

_FLUSH_BYTES = 1024 * 1024
_LONGEST_NAME = 200


def file_name(target: str) -> str:
    return re.sub(r"[^\w.-]", "_", target)[-_LONGEST_NAME:]


def new_folder(parent: Path, first_target: str) -> Path:
    """`<first target>-<UTC time>`, numbered if another job took that name in the same second."""
    name = f"{file_name(first_target)}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = parent / (name if number == 1 else f"{name}-{number}")
        try:
            path.mkdir(mode=0o700)
        except FileExistsError:
            continue
        break
    return path


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.state_path = path / "state.sqlite"
        self.records_path = path / "records.jsonl"
        self.records_size = 0
        self._buffer = bytearray()
        self._encoder = msgspec.json.Encoder()
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder with other things in it is the user's; only our own files are closed to others.
        if not any(path.iterdir()):
            path.chmod(0o700)
        try:
            if self.records_path.exists():
                raise FileExistsError
            self.state_path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            raise UsageError(
                f"{path} holds another run: resume it, or choose another output_dir"
            ) from None
        self._records = os.open(self.records_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        (path / "summary").mkdir(mode=0o700, exist_ok=True)

    def summary_path(self, target: str) -> Path:
        return self.path / "summary" / f"{file_name(target)}.json"

    def append(self, record: Record) -> None:
        self._encoder.encode_into(record, self._buffer, -1)
        self._buffer += b"\n"
        if len(self._buffer) > _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write the buffered lines, or none of them."""
        lines, self._buffer = memoryview(self._buffer), bytearray()
        written = 0
        try:
            while written < len(lines):
                written += os.write(self._records, lines[written:])
        except OSError as error:
            os.ftruncate(self._records, self.records_size)
            raise KatanapyError(f"cannot write {self.records_path}: {error.strerror}") from None
        self.records_size += written

    def close(self) -> None:
        os.close(self._records)
