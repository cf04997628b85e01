import json
import subprocess
import time
from threading import Event
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from katanapy.frontier import standings
from katanapy.frontier.interface import DEFERRED
from tests.service.sites import finish, start, wait_until
from tests.support.crawls import ROOT, spider_command
from tests.support.server import Reply, links


@patch.multiple(standings, _MOST_RECENT=4, _MOST_PACKED=30, _BUCKETS=3)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3 * DEFERRED)), max_size=60))
def test_standings_are_right_or_silent_as_they_spill(notes):
    known, truth = standings.Standings(), {}
    for number, value in notes:
        key = number * 0x1234_5678_9ABC_DEF1 % 2**63
        known.note(key, value)
        truth[key] = value
    for key, value in truth.items():
        assert key in known or not known.is_complete
        assert known.knows(key, *divmod(value, 2)) == (key in known)
        assert not known.knows(key, *divmod(value - 1, 2))
    assert 7 not in known


def test_dead_targets_do_not_hold_up_the_others(serve, tmp_path):
    wake = Event()
    routes = {"/": lambda _: wake.wait(80) and links("/a"), "/a": Reply("end", delay=0.3)}
    silent, alive = [serve(routes) for _ in range(12)], serve({"/": "home"})
    domain = [site.url for site in (*silent, alive)]
    process = start(domain=domain, timeout=90, output_dir=tmp_path / "run")
    wait_until(lambda: alive.received, seconds=60)
    wake.set()
    run = finish(process, tmp_path / "run")
    assert {summary["stop_reason"] for summary in run.summaries.values()} == {"Empty Queue"}
    assert [site.paths for site in silent] == [["/", "/a"]] * 12
    # Once they answered, they took their turns again, ten at a time.
    times = sorted(site.request("/a").time for site in silent)
    assert times[10] - times[0] >= 0.3


def test_a_stalled_reader_of_a_feed_stalls_the_crawl_and_spoils_no_reply(serve, tmp_path):
    def slowly(request):
        request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        time.sleep(0.05)
        request.wire.write(request.path.encode().ljust(100_000, b"."))

    site = serve({"/": links(*(f"/{number}" for number in range(150))), "*": slowly})
    options = {"domain": site.url, "output_dir": tmp_path / "run", "timeout": 3, "rate_limit": 0}
    command = spider_command("-o", "-:jsonl", **options)
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE)
    wait_until(lambda: len(site.paths) > 5)
    time.sleep(4)
    assert len(site.paths) < 100
    records = [json.loads(line) for line in process.communicate()[0].splitlines()]
    assert (process.returncode, len(records), len(site.paths)) == (0, 153, 151)
    assert not any(record.get("truncated") or record.get("error") for record in records)
