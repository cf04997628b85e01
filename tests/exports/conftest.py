import shutil
from itertools import count
from types import SimpleNamespace

import pytest

from katanapy.cli import main
from tests.exports.support import as_jsonl


@pytest.fixture
def saved(tmp_path):
    """`saved(*records)` gives a JSONL file."""
    numbers = count()

    def save(*records):
        path = tmp_path / f"records{next(numbers)}.jsonl"
        path.write_text(as_jsonl(records))
        return path

    return save


@pytest.fixture
def command(capsys):
    """Runs `katanapy` in this process."""

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def export(command):
    def run(source, format, *words):
        done = command("export", source, "--format", format, *words)
        assert done.status == 0, done.err
        return done.out

    return run


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()
