import signal
import subprocess
import threading
import time
from itertools import count

import psutil
import pytest

from tests.support.crawls import ROOT, Crawled, spider_command
from tests.support.server import Reply, links


def many(number, reply="page"):
    return {"/": links(*(f"/page-{n}" for n in range(number))), "*": reply}


def test_429_stops_its_target_and_no_other(serve, crawl):
    numbers = count(1)
    limited = serve(many(100, lambda _: Reply(status=429 if next(numbers) >= 20 else 200)))
    other = serve(many(60))
    result = crawl([limited.url, other.url], concurrency=1, known_files="none")
    assert len(limited.received) == 21
    assert len(other.received) == 61
    assert result.status == 3
    assert result.summaries[limited.host]["stop_reason"] == "429 status code"
    assert result.summaries[other.host]["stop_reason"] == "Empty Queue"
    assert result.record(limited.url + limited.paths[-1])["response"]["status_code"] == 429
    assert sum(record.get("reason") == "stopped" for record in result.records) == 80


def test_nothing_that_waited_for_its_turn_leaves_after_a_429(serve, crawl):
    site = serve(many(30, Reply(status=429)))
    crawl(site, rate_limit=1, known_files="none")
    assert len(site.received) == 2


def test_backoff_honours_retry_after(serve, crawl):
    replies = iter([Reply(status=429, headers={"Retry-After": "1"}), Reply("fine")])
    site = serve({"/": links("/a", "/b"), "/a": lambda _: next(replies), "/b": "b"})
    result = crawl(site, on_429="backoff", concurrency=1, known_files="none")
    assert site.paths == ["/", "/a", "/a", "/b"]
    assert site.received[2].time - site.received[1].time >= 1
    assert result.record(f"{site.url}/a")["response"]["status_code"] == 200
    assert result.status == 0


def test_concurrency_holds_for_each_target(serve, crawl):
    sites = [serve(many(20, Reply("page", delay=0.1))) for _ in range(2)]
    crawl([site.url for site in sites], concurrency=3)
    assert [site.most_at_once for site in sites] == [3, 3]


def test_parallelism_holds(serve, crawl):
    first, second = serve(many(5, Reply(delay=0.1))), serve(many(5))
    crawl([first.url, second.url], parallelism=1)
    assert first.received[-1].time < second.received[0].time


@pytest.mark.parametrize("option", ["rate_limit", "host_rate_limit"])
def test_rate_limits_hold_across_targets(serve, crawl, option):
    sites = [serve(many(20)) for _ in range(2)]
    started = time.monotonic()
    crawl([site.url for site in sites], known_files="none", **{option: 20})
    times = sorted(request.time for site in sites for request in site.received)
    assert len(times) == 42
    assert times[-1] - started >= 2
    # The server's own delay in noting a request can only narrow this a little.
    assert times[-1] - times[0] >= 1.6


def test_time_limit_cuts_a_request_short(serve, crawl):
    never = threading.Event()
    site = serve({"/": links("/hangs"), "/hangs": lambda _: never.wait(600) and None})
    result = crawl(site, max_time=3, timeout=500)
    never.set()
    assert (result.status, result.summary["stop_reason"]) == (0, "Ran out of time")
    assert result.record(f"{site.url}/hangs")["reason"] == "stopped"


def test_crawl_ends_without_waiting_for_the_timeout(serve, crawl):
    assert crawl(serve(many(2)), timeout=900).summary["stop_reason"] == "Empty Queue"


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_leaves_whole_records_and_no_process(serve, tmp_path, sent):
    never = threading.Event()
    site = serve({"/": links("/a", "/hangs"), "/a": "a", "/hangs": lambda _: never.wait(600)})
    folder, feed = tmp_path / "run", tmp_path / "feed.jsonl"
    command = spider_command("-o", feed, domain=site.url, output_dir=folder, timeout=500)
    process = subprocess.Popen(command, cwd=ROOT)
    records = folder / "records.jsonl"
    while not (records.exists() and f'"endpoint":"{site.url}/a"' in records.read_text()):
        assert process.poll() is None
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.send_signal(sent)
    result = Crawled(folder, process.wait())
    never.set()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert workers
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert result.record(f"{site.url}/a")["outcome"] == "fetched"
    if sent != signal.SIGKILL:
        assert (result.status, result.summary["stop_reason"]) == (130, "Interrupted")
        assert result.record(f"{site.url}/hangs")["reason"] == "stopped"
        assert len(feed.read_text().splitlines()) == len(result.records)


def test_killed_worker_is_replaced(serve, tmp_path):
    def kill_workers(_):
        for worker in psutil.Process(process.pid).children():
            worker.kill()
        return Reply(links("/after"), delay=0.5)

    site = serve({"/": links("/crash"), "/crash": kill_workers, "/after": "after"})
    command = spider_command(domain=site.url, output_dir=tmp_path / "run", concurrency=1)
    process = subprocess.Popen(command, cwd=ROOT)
    assert process.wait() == 0
    assert site.paths == ["/", "/crash", "/after"]
