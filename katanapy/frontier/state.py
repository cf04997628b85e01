"""The file `state.sqlite`: its format, making one, and judging one without changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from katanapy.errors import UsageError

FORMAT_VERSION = 1
STATE_FILE = "state.sqlite"

_SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE run (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO run VALUES ('records_size', 0);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    target TEXT NOT NULL,
    state INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    url TEXT NOT NULL,
    entry BLOB NOT NULL,
    reason TEXT,
    status INTEGER,
    listed INTEGER NOT NULL DEFAULT 1,
    edges BLOB,
    item BLOB
);
CREATE INDEX queue ON requests (target, state, depth, rank);
CREATE TABLE contents (
    target TEXT NOT NULL,
    exact INTEGER NOT NULL,
    repeats INTEGER NOT NULL,  -- whether an earlier row has this ExactHash
    body INTEGER NOT NULL,
    fuzzy INTEGER,
    url TEXT NOT NULL
);
CREATE INDEX equal_contents ON contents (target, exact, repeats, body);
CREATE INDEX near_contents ON contents (target, fuzzy) WHERE fuzzy IS NOT NULL;
CREATE TABLE notes (target TEXT, name TEXT, value BLOB, PRIMARY KEY (target, name)) WITHOUT ROWID;
CREATE TABLE places (
    target TEXT, name TEXT, place INTEGER, key INTEGER, PRIMARY KEY (target, name, place)
) WITHOUT ROWID;
CREATE UNIQUE INDEX place_holders ON places (target, name, key);
"""


def create_state(path: Path, options: bytes) -> None:
    """Built under another name, so that a kill leaves a whole state or none."""
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with closing(sqlite3.connect(partial)) as db:
        db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {_SCHEMA}")
        save_options(db, options)
    partial.replace(path)


def open_state(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0)
    db.executescript(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "PRAGMA wal_autocheckpoint = 16000; PRAGMA cache_size = -32000;"
    )
    return db


def save_options(db: sqlite3.Connection, options: bytes) -> None:
    db.execute("REPLACE INTO run VALUES ('options', ?)", (options,))
    db.commit()


def saved_options(folder: Path) -> bytes:
    with _reading(folder) as db:
        return msgspec.convert(_value(db, "options"), bytes)


def committed_size(folder: Path) -> int:
    """The length of the record file that the state matches, once the state has proved sound."""
    with _reading(folder) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("it fails SQLite's own check")
        return msgspec.convert(_value(db, "records_size"), int)


def refusal(folder: Path, cause: object) -> UsageError:
    return UsageError(f"cannot resume {folder}: {cause}")


def _value(db: sqlite3.Connection, name: str) -> object:
    return db.execute("SELECT (SELECT value FROM run WHERE name = ?)", (name,)).fetchone()[0]


@contextmanager
def _reading(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder.absolute() / STATE_FILE
    if not path.is_file():
        raise refusal(
            folder, f"it holds no {STATE_FILE}" if folder.is_dir() else "it is not a folder"
        )
    # Even a reader makes SQLite's side files. It needs them only to see what a killed run logged.
    index = Path(f"{path}-shm")
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    had_index = index.exists()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", timeout=0, uri=True)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise refusal(
                    folder,
                    f"a newer katanapy wrote it (state format {version};"
                    f" this one reads {FORMAT_VERSION})",
                )
            yield db
    except (sqlite3.Error, msgspec.ValidationError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise refusal(folder, "another process is using it") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL):
            cause = f"{STATE_FILE} cannot be opened ({error}); is its disk full, or read-only?"
            raise refusal(folder, cause) from None
        raise refusal(folder, f"{STATE_FILE} is damaged: {error}") from None
    finally:
        if not had_index and index.exists():
            index.unlink()
