"""Running `scrapy crawl site` as a user would, and reading what it left."""

import json
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[2]


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def spider_command(*extra, **options):
    """Lists and maps are passed as JSON."""
    command = [sys.executable, "-m", "scrapy", "crawl", "site", "-L", "WARNING", *map(str, extra)]
    for name, value in options.items():
        text = json.dumps(value) if isinstance(value, list | dict) else value
        command += ["-a", f"{name}={text}"]
    return command


def run_spider(folder, *extra, **options):
    command = spider_command(*extra, **{"rate_limit": 0, "output_dir": folder, **options})
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert "ScrapyDeprecationWarning" not in done.stderr, done.stderr
    return Crawled(Path(folder), done.returncode, done.stderr)


@dataclass
class Crawled:
    folder: Path
    status: int = 0
    stderr: str = ""

    @cached_property
    def records(self):
        return read_jsonl(self.folder / "records.jsonl")

    @property
    def urls(self):
        return {record["request"]["endpoint"] for record in self.records}

    def record(self, url, method="GET"):
        """The only record of that request."""
        found = [
            record
            for record in self.records
            if (record["request"]["method"], record["request"]["endpoint"]) == (method, url)
        ]
        assert len(found) == 1, f"{len(found)} records of {method} {url} in {sorted(self.urls)}"
        return found[0]

    @cached_property
    def summaries(self):
        found = [json.loads(path.read_text()) for path in self.folder.glob("summary/*.json")]
        return {summary["domain"]: summary for summary in found}

    @property
    def summary(self):
        (only,) = self.summaries.values()
        return only
