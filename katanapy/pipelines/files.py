"""The files that the user asks for beside the run folder: `-o`, `-elog`, `-sf` and `-sr`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha1
from itertools import count
from pathlib import Path

from msgspec import json

from katanapy.engine.component import Component
from katanapy.engine.folder import file_name
from katanapy.engine.item import Item
from katanapy.engine.run import Run
from katanapy.errors import KatanapyError
from katanapy.formats.fields import field_values
from katanapy.formats.lines import kept_from_text, line_format
from katanapy.formats.printable import printable, printable_json
from katanapy.record import Outcome, Record, RequestInfo
from katanapy.scope.urls import split_url


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KatanapyError(f"cannot write {path}: {error.strerror}") from None


def _destination(name: str, run: Run) -> Path:
    """`name` or, if `no_clobber` protects what is there, the first free numbered name."""
    path = Path(name).expanduser()
    if not run.options.no_clobber or path.is_char_device() or path.is_fifo():
        return path
    names = (path.parent / f"{path.stem}{number or ''}{path.suffix}" for number in count())
    return next(free for free in names if not os.path.lexists(free))


class _RecordFile(Component):
    """Started afresh even on a resumed run, which sends its earlier records through again."""

    def __init__(self, run: Run, name: str) -> None:
        super().__init__(run)
        self._path = _destination(name, run)
        with _writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("wb", buffering=0)

    def lines(self, record: Record) -> bytes:
        raise NotImplementedError

    def process_item(self, item: Item) -> Item:
        data = memoryview(self.lines(item.record))
        with _writing(self._path):
            while data:
                data = data[self._file.write(data) :]
        return item

    def close_spider(self) -> None:
        self._file.close()


class OutputFilePipeline(_RecordFile):
    def __init__(self, run: Run) -> None:
        super().__init__(run, run.options.output)
        self._format = line_format(run.options)

    def lines(self, record: Record) -> bytes:
        return self._format(record)


class ErrorLogPipeline(_RecordFile):
    def __init__(self, run: Run) -> None:
        super().__init__(run, run.options.error_log)

    def lines(self, record: Record) -> bytes:
        if record.outcome is not Outcome.FAILED:
            return b""
        request = record.request
        line = {
            "timestamp": record.timestamp,
            "endpoint": request.endpoint,
            "source": request.source,
            "error": record.error,
        }
        return printable_json(json.encode({key: line[key] for key in line if line[key]})) + b"\n"


class _LineSets:
    """Files in one folder that gain each line once, over however many runs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._hashes: defaultdict[str, set[int]] = defaultdict(set)
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def add(self, name: str, lines: Iterable[str]) -> None:
        path = self._folder / name
        with _writing(path):
            if name not in self._hashes and path.exists():
                self._hashes[name].update(map(hash, path.read_bytes().splitlines()))
            known = self._hashes[name]
            encoded = dict.fromkeys(printable(line).encode(errors="replace") for line in lines)
            if new := [line for line in encoded if hash(line) not in known]:
                known.update(map(hash, new))
                # Opened for each write: a run may have more hosts than it may have open files.
                with path.open("ab") as file:
                    file.write(b"\n".join(new) + b"\n")


class StoredFieldsPipeline(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._files = _LineSets(Path(run.options.store_field_dir).expanduser())
        self._kept_back = kept_from_text(run.options)

    def process_item(self, item: Item) -> Item:
        request = item.record.request
        if item.record.reason not in self._kept_back:
            url = split_url(request.endpoint)
            for field in self.run.options.store_field:
                name = f"{url.scheme}_{file_name(url.host)}_{field}.txt"
                self._files.add(name, field_values(request, field))
        return item


class StoredResponsesPipeline(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._folder = _destination(run.options.store_response_dir or "katana_response", run)
        self._index = _LineSets(self._folder)

    def process_item(self, item: Item) -> Item:
        request, response = item.record.request, item.record.response
        if response is None:
            return item
        path = self._folder / stored_name(request)
        text = f"{request.endpoint}\n\n\n{request.raw}\n\n{response.raw}{item.omitted_body}\n"
        with _writing(path):
            # A record that a resumed run sends again has no analysis, and may have lost its body.
            if item.analysis or not path.exists():
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(text.encode(errors="replace"))
        status = response.raw.partition("\r\n")[0].partition(" ")[2].rstrip()
        self._index.add("index.txt", [f"{path} {request.endpoint} ({status})"])
        response.stored_response_path = str(path.absolute())
        return item


def stored_name(request: RequestInfo) -> Path:
    identity = request.endpoint
    if request.method != "GET":
        identity = f"{request.method} {identity} {request.body}"
    host = file_name(split_url(request.endpoint).authority)
    # `..` is a valid host in a URL.
    folder = f"_{host}" if host.startswith(".") or host == "index.txt" else host
    return Path(folder, f"{sha1(identity.encode(), usedforsecurity=False).hexdigest()}.txt")
