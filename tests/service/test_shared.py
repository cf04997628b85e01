import signal
import time
from itertools import count
from threading import Event

import pytest

from tests.service.servers import end
from tests.service.sites import essence, finish, resume, start, tangle, wait_until
from tests.support.crawls import read_jsonl
from tests.support.server import Reply, links


class Team:
    """Workers of one crawl. Each sends its number as its user agent."""

    def __init__(self, redis, folder):
        self.redis, self._folder, self._numbers = redis, folder, count()
        self.processes, self.folders = [], []

    def start(self, site, workers=1, **options):
        for _ in range(workers):
            number = next(self._numbers)
            self.folders.append(self._folder / f"worker{number}")
            own = {"output_dir": self.folders[-1], "headers": f"User-Agent: {number}"}
            shared = {"redis_url": self.redis.url, "crawl_id": "test", "rate_limit": 0}
            self.processes.append(
                start(domain=getattr(site, "url", site), **shared | own | options)
            )

    def hold_seed(self, site):
        """The crawl does not begin until all workers have joined."""
        page = site.routes["/"]

        def all_joined():
            return self.redis.client.zcard("katanapy:{test}:workers") >= len(self.processes)

        site.routes["/"] = lambda _: wait_until(all_joined, pause=0.02) and page
        return page

    def finish(self):
        return [finish(*pair) for pair in zip(self.processes, self.folders, strict=True)]

    def resume(self, number, *extra, **options):
        return resume(self.folders[number], *extra, redis_url=self.redis.url, headers="", **options)


@pytest.fixture
def team(redis, tmp_path):
    workers = Team(redis, tmp_path)
    yield workers
    for process in workers.processes:
        end(process)


def together(runs):
    return [record for run in runs for record in run.records]


def sent_by(site, number):
    return sum(request.headers["User-Agent"] == str(number) for request in site.received)


def test_three_workers_one_killed_give_what_one_gives(serve, crawl, team, tmp_path):
    site = serve(tangle(400, delay=0.05))
    alone = crawl(site, depth=6)
    site.received.clear()
    team.start(site, 3, depth=6, concurrency=3, lease_time=3, timeout=60)
    team.hold_seed(site)
    wait_until(lambda: sent_by(site, 1) >= 30)
    team.processes[1].kill()
    runs = team.finish()
    assert [run.status for run in runs] == [0, -signal.SIGKILL, 0]
    assert set().union(*(run.urls for run in runs)) == alone.urls
    (summary,) = [summary for run in runs for summary in run.summaries.values()]
    assert (summary["urls"], summary["stop_reason"]) == (alone.summary["urls"], "Empty Queue")
    # Resuming the dead worker takes back what it had written and not committed, and feeds the rest.
    runs[1] = team.resume(1, "-o", tmp_path / "feed.jsonl")
    assert essence(together(runs)) == essence(alone.records)
    assert read_jsonl(tmp_path / "feed.jsonl")
    assert not runs[1].summaries
    firsts = [r for r in together(runs) if "/same/" in r["request"]["endpoint"] and "response" in r]
    assert len(firsts) > 3
    assert sum("duplicate_of" not in record for record in firsts) == 1


def test_the_crawl_survives_a_restart_of_redis(serve, crawl, team):
    site = serve(tangle(250, delay=0.05))
    alone = crawl(site, depth=20)
    site.received.clear()
    team.start(site, 2, depth=20, concurrency=3, lease_time=2)
    page = team.hold_seed(site)
    wait_until(lambda: len(site.received) >= 80)
    site.routes["/"] = page
    end(team.redis.process)
    time.sleep(3.5)
    team.redis.start()
    runs = team.finish()
    assert [run.status for run in runs] == [0, 0]
    assert all("Waiting up to" in run.stderr for run in runs)
    assert essence(together(runs)) == essence(alone.records)


def test_ctrl_c_ends_the_wait_for_redis_and_the_worker_resumes(serve, crawl, team):
    site = serve(tangle(60, delay=0.1))
    team.start(site, depth=20, concurrency=2)
    wait_until(lambda: len(site.received) >= 10)
    end(team.redis.process)
    assert "Waiting up to" in team.processes[0].stderr.readline()
    time.sleep(0.3)
    team.processes[0].send_signal(signal.SIGINT)
    (run,) = team.finish()
    assert (run.status, "no answer for 60 s" in run.stderr) == (1, False)
    team.redis.start()
    assert essence(team.resume(0, concurrency=20).records) == essence(crawl(site, depth=20).records)


def test_a_redis_that_lost_its_data_fails_the_crawl(serve, team):
    site = serve(tangle(200, delay=0.1))
    team.start(site, depth=20, concurrency=2)
    wait_until(lambda: len(site.received) >= 10)
    team.redis.client.flushall()
    (run,) = team.finish()
    assert run.status == 1
    assert "no longer holds this crawl" in run.stderr
    records = run.records
    refused = team.resume(0)
    assert (refused.status, refused.records) == (2, records)


def test_the_rate_limit_is_for_all_workers_together(serve, team):
    site = serve({"/": links(*(f"/{number}" for number in range(45))), "*": "leaf"})
    team.start(site, 3, rate_limit=15, concurrency=2, timeout=60)
    team.hold_seed(site)
    assert [run.status for run in team.finish()] == [0, 0, 0]
    times = [request.time for request in site.received[1:]]
    assert all(sent_by(site, number) for number in range(3))
    # Each with a limit of its own, they would be through in a second.
    assert times[-1] - times[0] > 2.5


def test_a_pause_and_the_page_limit_are_for_all_workers_together(serve, team):
    refusals = iter([Reply(status=429, headers={"Retry-After": 2})])
    routes = {"/": links(*(f"/{number}" for number in range(80))), "*": Reply("leaf", delay=0.03)}
    site = serve(routes | {"/10": lambda _: next(refusals, "leaf")})
    options = {"on_429": "backoff", "max_domain_pages": 60, "known_files": "none"}
    team.start(site, 2, concurrency=1, timeout=60, **options)
    team.hold_seed(site)
    assert [run.status for run in team.finish()] == [0, 0]
    assert len(set(site.paths)) == 60
    paused_at = next(request.time for request in site.received if request.path == "/10")
    # Left to itself, the other worker would be through before the pause ends.
    assert sum(request.time > paused_at + 2 for request in site.received) > 30


def test_a_429_stops_that_target_for_all_and_a_resume_goes_on(serve, team):
    pages = links(*(f"/{number}" for number in range(200)))
    busy = serve({"/": pages, "/20": Reply(status=429), "*": Reply("leaf", delay=0.05)})
    calm = serve({"/": links("/a"), "/a": "leaf"})
    team.start(f"{busy.url},{calm.url}", 2, concurrency=2, timeout=60)
    team.hold_seed(busy)
    runs = team.finish()
    assert [run.status for run in runs] == [3, 3]
    assert len(busy.paths) < 60
    (closer,) = [number for number, run in enumerate(runs) if run.summaries]
    stops = {name: summary["stop_reason"] for name, summary in runs[closer].summaries.items()}
    assert stops == {busy.host: "429 status code", calm.host: "Empty Queue"}
    del busy.routes["/20"]
    runs[closer] = team.resume(closer, concurrency=20)
    assert runs[closer].status == 0
    assert [record["outcome"] for record in together(runs)] == ["fetched"] * (203 + 4)


def test_an_interrupted_worker_leaves_its_requests_to_the_others(serve, team):
    go_on = Event()
    site = serve({"/": links("/slow"), "/slow": lambda _: go_on.wait(60) and "late"})
    team.start(site, timeout=60, lease_time=300)
    wait_until(lambda: "/slow" in site.paths)
    team.start(site, timeout=60, lease_time=300)
    wait_until(lambda: team.redis.client.zcard("katanapy:{test}:workers") == 2)
    team.processes[0].send_signal(signal.SIGINT)
    wait_until(lambda: site.paths.count("/slow") == 2)
    go_on.set()
    left, stayed = team.finish()
    assert (left.status, left.summaries, site.url + "/slow" in left.urls) == (130, {}, False)
    assert stayed.record(site.url + "/slow")["outcome"] == "fetched"


def test_crawls_are_kept_apart_and_workers_must_agree(serve, crawl, redis):
    secret = "tok3n-of-the-user-77"
    site = serve({"/": links(f"/a?token={secret}"), "/a": "leaf"})
    shared = {"redis_url": redis.url, "headers": f"Authorization: Bearer {secret}"}
    first, second = (crawl(site, **shared, crawl_id=name) for name in ("one", "two"))
    assert essence(first.records) == essence(second.records)
    assert site.paths == ["/", f"/a?token={secret}"] * 2
    redis.client.config_set("rdbcompression", "no")
    for key in redis.client.scan_iter():
        assert secret.encode() not in redis.client.dump(key)
        assert redis.client.ttl(key) > 0
    late = crawl(site, **shared, crawl_id="one")
    assert (late.status, late.records, late.summaries) == (0, [], {})
    assert f"had already ended. Choose another crawl_id, or resume {first.folder}" in late.stderr
    other = crawl(site, **shared, crawl_id="one", depth=9)
    assert (other.status, other.folder.exists()) == (2, False)
    assert "started with another depth" in other.stderr


def test_a_redis_that_is_down_is_one_line_without_its_password(serve, crawl, redis):
    site = serve({"/": "home"})
    end(redis.process)
    run = crawl(site, redis_url=redis.url.replace("//", "//:hunter2@"), crawl_id="x")
    assert (run.status, len(run.stderr.splitlines()), site.received) == (1, 1, [])
    assert f"Redis at 127.0.0.1:{redis.port}" in run.stderr
    assert "hunter2" not in run.stderr
