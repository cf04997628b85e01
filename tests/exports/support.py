"""Records to export, the commands as a user runs them, and the public validators."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft6Validator
from openapi_spec_validator import OpenAPIV31SpecValidator
from referencing import Registry, Resource

SITE = "https://site.test"
HAR_SCHEMAS = Path("/usr/share/nodejs/har-schema/lib")

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")


def katanapy(*words, **details):
    details = details or {"stdin": subprocess.DEVNULL}
    command = [sys.executable, "-m", "katanapy", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **details)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def record(path, status=200, *, method="GET", body="", text="", type="text/html", **more):
    """With a `reason`, one that was skipped. Keys of `request` and `response` are added."""
    url = path if "://" in path else SITE + path
    request = {"method": method, "endpoint": url, "body": body, "tag": "a", "source": f"{SITE}/"}
    request |= more.pop("request", {})
    response = {"status_code": status, "headers": {"Content-Type": type}, "body": text}
    response |= {"content_length": len(text)} | more.pop("response", {})
    fields = {"timestamp": "2026-01-02T03:04:05+01:00", "request": request, "depth": 1}
    if "reason" in more:
        return fields | {"outcome": "skipped"} | more
    return fields | {"outcome": "fetched", "response": response} | more


def seed(url=f"{SITE}/", **more):
    return record(url, request={"tag": "", "source": ""}, depth=0, **more)


def as_jsonl(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def valid_openapi(text):
    document = json.loads(text)
    OpenAPIV31SpecValidator(document).validate()
    return document


def valid_har(text):
    if not HAR_SCHEMAS.is_dir():
        pytest.skip("Debian's node-har-schema is not installed")
    schemas = {path.name: json.loads(path.read_text()) for path in HAR_SCHEMAS.glob("*.json")}
    registry = Registry().with_resources(
        (name, Resource.from_contents(schema)) for name, schema in schemas.items()
    )
    archive = json.loads(text)
    Draft6Validator(
        schemas["har.json"], registry=registry, format_checker=Draft6Validator.FORMAT_CHECKER
    ).validate(archive)
    return archive["log"]["entries"]
