"""Headless crawls as a service. Their pages show their links only to a browser."""

import shutil
import signal

import pytest

from tests.service.sites import essence, finish, resume, scripted_chain, start, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")


def test_a_killed_headless_crawl_resumes_at_its_open_pages(serve, crawl, tmp_path):
    site, folder = serve(scripted_chain(6)), tmp_path / "run"
    options = {"headless": True, "depth": 20, "timeout": 60}
    process = start(domain=site.url, output_dir=folder, **options)
    wait_until(lambda: "/p/3" in site.paths)
    process.send_signal(signal.SIGKILL)
    finish(process, folder)
    site.received.clear()
    resumed = resume(folder)
    assert "/p/5" in site.paths
    assert not {"/", "/p/1"} & set(site.paths)
    assert site.url + "/api/5" in resumed.urls
    assert essence(resumed.records) == essence(crawl(site, **options).records)
