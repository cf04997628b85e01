import json
import re
import shutil

import pytest

from katanapy.options.model import DECLARATIONS
from tests.service.servers import Scrapyd, running
from tests.service.sites import essence, scripted_chain, shown, tangle, wait_until
from tests.support.crawls import ROOT, Crawled


@pytest.fixture(scope="module")
def scrapyd(s3_server, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3_server.environment.items():
            patch.setenv(name, value)
        # Stands for an installed copy, which Scrapyd would prefer to the egg.
        patch.setenv("PYTHONPATH", str(ROOT))
        server = Scrapyd(tmp_path_factory.mktemp("scrapyd"), "s3://crawls/items")
    with running(server):
        server.deploy(tmp_path_factory.mktemp("checkout"))
        yield server


def run_of(scrapyd, job):
    log = scrapyd.log_when_finished(job)
    return Crawled(scrapyd.folder / re.search(r"Writing to (.*)", log)[1], stderr=log)


def feed_of(s3, job):
    (data,) = s3.objects(f"items/katanapy/site/{job}.jl").values()
    return [json.loads(line) for line in data.splitlines()]


def test_jobs_at_once_each_write_their_feed_to_s3_and_their_folder(scrapyd, s3, serve):
    site = serve(tangle(30))
    options = {"domain": site.url, "profile": "focused", "headers": '{"X-Team": "a, b"}'}
    jobs = [scrapyd.schedule(**options, feed="s3://crawls/own/%(_job)s.csv") for _ in range(2)]
    runs = [run_of(scrapyd, job) for job in jobs]
    assert runs[0].folder != runs[1].folder
    for job, run in zip(jobs, runs, strict=True):
        assert site.url + "/p/29" in run.urls
        assert feed_of(s3, job) == shown(run.records)
        assert s3.objects(f"own/{job}.csv")[f"own/{job}.csv"].startswith(b"timestamp,method,url")
    assert {request.headers["X-Team"] for request in site.received} == {"a, b"}
    assert {site.url + "/robots.txt", site.url + "/sitemap.xml"} & run.urls == {
        site.url + "/robots.txt"
    }


def test_a_cancelled_job_is_resumed_by_another(scrapyd, s3, serve, crawl):
    site = serve(tangle(100, delay=0.1))
    job = scrapyd.schedule(domain=site.url, depth=20, concurrency=4)
    wait_until(lambda: len(site.received) > 15)
    scrapyd.ask("cancel", job=job)
    cancelled = run_of(scrapyd, job)
    assert cancelled.summary["stop_reason"] == "Interrupted"
    assert feed_of(s3, job) == shown(cancelled.records)
    again = scrapyd.schedule(resume=cancelled.folder, concurrency=20)
    resumed = run_of(scrapyd, again)
    assert essence(resumed.records) == essence(crawl(site, depth=20).records)
    assert feed_of(s3, again) == shown(resumed.records)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")
def test_a_shared_headless_job_loads_its_scripts_models_and_grammar_from_the_egg(
    scrapyd, s3, serve, redis
):
    site = serve(scripted_chain(1))
    job = scrapyd.schedule(
        domain=site.url,
        headless="true",
        timeout=60,
        knowledge_base="true",
        match_condition='contains(endpoint, "/p/") || depth == 0 && contains(body, "Page")',
        redis_url=redis.url,
        crawl_id="egg",
    )
    run = run_of(scrapyd, job)
    assert "knowledgebase" in run.record(site.url + "/")["response"]
    assert site.url + "/api/0" in run.urls
    assert {record["request"]["endpoint"] for record in feed_of(s3, job)} == {
        site.url + "/",
        site.url + "/p/1",
    }


def test_a_bad_option_is_named_in_the_jobs_log(scrapyd):
    job = scrapyd.schedule(domain="127.0.0.1:9", detph=2)
    assert "did you mean depth" in scrapyd.log_when_finished(job)


def test_no_option_has_a_name_that_scrapyd_keeps_for_itself():
    assert not DECLARATIONS.keys() & {
        "project",
        "spider",
        "setting",
        "settings",
        "jobid",
        "priority",
    }
