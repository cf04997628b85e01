"""The run folder: `records.jsonl`, `summary/<target>.json` and `state.sqlite`."""

import fcntl
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from katanapy.errors import KatanapyError, UsageError
from katanapy.frontier.state import (
    STATE_FILE,
    committed_size,
    create_state,
    open_state,
    refusal,
    save_options,
)
from katanapy.options import Options
from katanapy.options.saved import encode_options
from katanapy.record import Record

_FLUSH_BYTES = 1024 * 1024
_LONGEST_NAME = 200
_FEED_MARKS = "feed-marks"

_decode_record = msgspec.json.Decoder(Record).decode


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
    """Locked for as long as it is open. The lock ends with the process, however that ends."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path = path
        self.state_path = path / STATE_FILE
        self.records_path = path / "records.jsonl"
        self.records_size = 0
        # The URLs of earlier records whose bodies later ones leave out.
        self._repeated: set[str] = set()
        self._buffer = bytearray()
        self._encoder = msgspec.json.Encoder()
        if not options.resume:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = os.open(path, os.O_RDONLY)
        try:
            self.state = self._reopen(options) if options.resume else self._create(options)
        except BaseException:
            os.close(self._lock)
            raise
        self._records = os.open(self.records_path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        (path / "summary").mkdir(mode=0o700, exist_ok=True)

    def _create(self, options: Options) -> sqlite3.Connection:
        if not self._take_lock() or self.state_path.exists() or self.records_path.exists():
            raise UsageError(
                f"{self.path} holds another run: resume it, or choose another output_dir"
            )
        # A folder with other things in it is the user's; only our own files are closed to others.
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)
        create_state(self.state_path, encode_options(options))
        return open_state(self.state_path)

    def _reopen(self, options: Options) -> sqlite3.Connection:
        if not self._take_lock():
            raise refusal(self.path, "another process is using it")
        self._vouch_for_records(committed_size(self.path))
        state = open_state(self.state_path)
        save_options(state, encode_options(options))
        return state

    def _take_lock(self) -> bool:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _vouch_for_records(self, size: int) -> None:
        """Read the first `size` bytes now, while a refusal still leaves everything as it was."""
        self.records_size, name = size, self.records_path.name
        if size and not self.records_path.exists():
            raise refusal(self.path, f"{name} is missing")
        if size and self.records_path.stat().st_size < size:
            raise refusal(self.path, f"{name} was cut short")
        for _, record in self._read():
            if _omits_body(record):
                self._repeated.add(record.duplicate_of)

    def rewind(self, size: int) -> None:
        """Take back the records that were written after the commit that stored `size`."""
        if size != self.records_size:
            self._vouch_for_records(size)
        os.ftruncate(self._records, size)

    def earlier_records(self) -> Iterator[tuple[Record, str]]:
        """Each record so far, with the body that it leaves out as a repeat of an earlier one."""
        places: dict[str, int] = {}
        for offset, record in self._read():
            body = ""
            if _omits_body(record) and record.duplicate_of in places:
                _, first = next(self._read(places[record.duplicate_of]))
                body = first.response.body if first.response else ""
            elif record.response and record.request.endpoint in self._repeated:
                places.setdefault(record.request.endpoint, offset)
            yield record, body

    def _read(self, offset: int = 0) -> Iterator[tuple[int, Record]]:
        if not self.records_size:
            return
        with self.records_path.open("rb") as file:
            file.seek(offset)
            while offset < self.records_size:
                line = file.readline(self.records_size - offset)
                try:
                    record = _decode_record(line)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    cause = f"{self.records_path.name} is damaged after byte {offset}"
                    raise refusal(self.path, cause) from None
                yield offset, record
                offset += len(line)

    def summary_path(self, target: str) -> Path:
        return self.path / "summary" / f"{file_name(target)}.json"

    def feed_mark(self, place: str) -> Path:
        """The file whose presence says that this run has written to the feed at `place`."""
        marks = self.path / _FEED_MARKS
        marks.mkdir(mode=0o700, exist_ok=True)
        return marks / xxh3_64_hexdigest(os.fsencode(place))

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

    def discard(self) -> None:
        """Remove what was made for a run that was refused before it began."""
        self.state.close()
        for path in (self.state_path, self.records_path):
            path.unlink()
        for folder in (self.path / "summary", self.path / _FEED_MARKS, self.path):
            with suppress(OSError):
                folder.rmdir()

    def close(self) -> None:
        os.close(self._records)
        self.state.close()
        os.close(self._lock)


def _omits_body(record: Record) -> bool:
    return bool(record.duplicate_of and record.response and not record.response.body)
