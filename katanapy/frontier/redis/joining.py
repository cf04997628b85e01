"""Joining a shared crawl, as a new worker or as one that is resumed."""

import secrets
from dataclasses import fields

import msgspec
from scrapy.settings import BaseSettings
from xxhash import xxh3_64_hexdigest

from katanapy.engine.folder import RunFolder
from katanapy.errors import UsageError
from katanapy.frontier.redis.connection import Connection
from katanapy.frontier.state import refusal
from katanapy.options import Options
from katanapy.options.groups.scope import ScopeOptions
from katanapy.options.saved import without_passwords

# One worker judges a link for all of them, so they must judge alike.
_AGREED = (
    *(field.name for field in fields(ScopeOptions)),
    *("depth", "ignore_query_params", "automatic_form_fill", "allow_destructive"),
)


def join(folder: RunFolder, options: Options, settings: BaseSettings) -> Connection:
    redis = Connection(options, settings, _worker_name(folder))
    terms = _terms(options)
    answer = redis.call("join", msgspec.json.encode(terms), int(bool(options.resume)))
    if not answer:
        raise refusal(folder.path, f"this Redis does not hold its crawl, {options.crawl_id}")
    agreed = msgspec.json.decode(answer[0])
    if differing := [name for name in terms | agreed if agreed.get(name) != terms.get(name)]:
        raise UsageError(
            f"crawl {options.crawl_id} was started with another {' and '.join(differing)}:"
            " give every worker the same, or choose another crawl_id"
        )
    folder.rewind(int(answer[1]))
    redis.start_heartbeat()
    redis.closed_at = answer[2].decode()
    return redis


def _worker_name(folder: RunFolder) -> str:
    """A resumed worker keeps its name, and so finds its leases and the length of its records."""
    with folder.state as db:
        db.execute("INSERT OR IGNORE INTO run VALUES ('worker', ?)", (secrets.token_hex(8),))
        return str(db.execute("SELECT value FROM run WHERE name = 'worker'").fetchone()[0])


def _terms(options: Options) -> dict[str, str]:
    values = {name: getattr(options, name) for name in _AGREED}
    values["domain"] = sorted(set(without_passwords(options.domain)))
    return {name: xxh3_64_hexdigest(msgspec.json.encode(value)) for name, value in values.items()}
