"""Running the `katanapy` command as a user would."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass

COMMAND = [sys.executable, "-m", "katanapy"]


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def lines(self):
        return self.stdout.splitlines()

    @property
    def records(self):
        return {record["request"]["endpoint"]: record for record in map(json.loads, self.lines)}

    def paths(self, site):
        return {line.removeprefix(site.url) for line in self.lines}


def katanapy(*words, stdin=None, **details):
    piped = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    done = subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, check=False, **piped, **details
    )
    ran = Ran(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in ran.stderr, ran.stderr
    assert "Warning:" not in ran.stderr, ran.stderr
    return ran


def crawled(site, *words, **details):
    """A crawl that must succeed, without the well-known files."""
    ran = katanapy("-u", site.url, "-kf", "none", "-rl", 0, *words, **details)
    assert ran.status == 0, ran.stderr
    return ran


def start(site, *words, **streams):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*COMMAND, "-u", site.url, "-kf", "none", "-rl", "0", *map(str, words)], **pipes | streams
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def wait_until_quiet(site):
    """Until the site has had requests, and then none for a while."""
    wait_until(lambda: len(site.received) > 5 and time.monotonic() - site.received[-1].time > 1)


def kept_runs(home):
    return list(home.glob(".local/state/katanapy/runs/*"))
