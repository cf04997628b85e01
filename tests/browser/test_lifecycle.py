import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.browser.course import script
from tests.support.crawls import ROOT, Crawled, spider_command
from tests.support.server import Reply, links

ASK = "fetch(location.pathname + '-rendered')"


class Running:
    """A crawl with a temporary folder of its own, and every process that it has had."""

    def __init__(self, folder, site, **options):
        # Short, since the browser puts a socket there.
        self.temp = Path(tempfile.mkdtemp(prefix="k"))
        self.folder, self.seen = folder / "run", set()
        options = {"headless": True, "tabs": 2, "timeout": 40, "known_files": "none"} | options
        command = spider_command(domain=site.url, output_dir=self.folder, **options)
        self.process = psutil.Popen(command, cwd=ROOT, env=os.environ | {"TMPDIR": str(self.temp)})

    def look(self):
        with suppress(psutil.Error):
            self.seen.update(self.process.children(recursive=True))

    def until(self, condition):
        while not condition():
            assert self.process.poll() is None
            time.sleep(0.05)
        self.look()

    def browsers(self, kind=None):
        for process in self.seen:
            with suppress(psutil.Error):
                line = " ".join(process.cmdline())
                if "--user-data-dir" in line and (kind in line if kind else "--type=" not in line):
                    yield process

    def finish(self):
        while self.process.poll() is None:
            self.look()
            time.sleep(0.1)
        _, alive = psutil.wait_procs(self.seen, timeout=40)
        assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
        assert not list(self.temp.iterdir())
        self.temp.rmdir()
        return Crawled(self.folder, self.process.returncode)


def test_a_stuck_page_times_out_and_the_rest_are_crawled(serve, tmp_path):
    site = serve(
        {"/": links("/stuck", "/fine"), "/stuck": script("while (1) {}"), "/fine": script(ASK)}
    )
    done = Running(tmp_path, site, timeout=10).finish()
    assert done.status == 0
    assert done.record(f"{site.url}/stuck")["reason"] == "timeout"
    assert "/fine-rendered" in site.paths


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_behind(serve, tmp_path, ending):
    site = serve({"/": script(f"{ASK}.then(() => {{ while (1) {{}} }})")})
    running = Running(tmp_path, site)
    running.until(lambda: "/-rendered" in site.paths)
    running.process.send_signal(ending)
    assert running.finish().status == (130 if ending == signal.SIGTERM else -ending)


@pytest.mark.parametrize("victim", [None, "--type=renderer"], ids=["browser", "tab"])
def test_the_crawl_survives_the_death_of(serve, tmp_path, victim):
    killed = threading.Event()
    page = "<script src=/wait.js></script>" + script(ASK)
    wait = lambda request: killed.wait() and Reply("", type="text/javascript")  # noqa: E731
    site = serve({"/": page, "/wait.js": wait})
    running = Running(tmp_path, site)
    running.until(lambda: "/wait.js" in site.paths)
    victims = list(running.browsers(victim))
    assert victims
    for process in victims:
        process.kill()
    psutil.wait_procs(victims, timeout=10)
    killed.set()
    assert running.finish().record(f"{site.url}/")["outcome"] == "fetched"
    assert "/-rendered" in site.paths


@pytest.mark.parametrize(("page", "headless"), [(links("/a"), True), (script(ASK), False)])
def test_no_browser_or_driver_starts_without_need(serve, tmp_path, page, headless):
    site = serve({"/": page, "/a": Reply("", delay=0.5)})
    running, names = Running(tmp_path, site, headless=headless), set()
    while running.process.poll() is None:
        running.look()
        with suppress(psutil.Error):
            names |= {process.exe() for process in running.seen}
        time.sleep(0.02)
    assert running.finish().status == 0
    assert all("python" in name for name in names if name)


def test_without_a_browser_the_install_command_is_given(serve, explore, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    site = serve()
    done = explore(site)
    assert done.status == 1 and "playwright install chromium" in done.stderr
    assert not site.received


def test_a_login_survives_new_tabs(serve, explore):
    login = "localStorage.token ??= location.pathname === '/' ? 'secret' : 'lost';"
    page = script(
        f"{login} window.big = new Array(1e6).fill(1); fetch('/as/' + localStorage.token)"
    )
    names = [f"/{a}{b}" for a in "abcdefgh" for b in "abcdefgh"]
    site = serve({"/": page + links(*names)} | dict.fromkeys(names, page))
    done = explore(site, tabs=1, trap_control=False)
    assert done.summary["browser"]["pages"] == 65
    assert "/as/lost" not in site.paths


def test_a_profile_keeps_its_session_between_runs(serve, explore, tmp_path):
    site = serve({"/in": Reply(script(""), headers={"Set-Cookie": "sid=1"}), "/again": script("")})
    for path in ("/in", "/again"):
        explore(site.url + path, chrome_data_dir=tmp_path / "profile", no_incognito=True)
    assert site.request("/again").headers["Cookie"] == "sid=1"


def test_a_running_browser_is_used_and_left_running(serve, explore, tmp_path):
    switches = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--no-first-run"]
    command = [shutil.which("chromium"), *switches, "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--user-data-dir={tmp_path / 'own'}", "about:blank"]
    browser = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        address = next(line.split()[-1] for line in browser.stderr if "ws://" in line)
        site = serve({"/": f'<b onclick="{ASK}">go</b>'})
        explore(site, headless=False, chrome_ws_url=address)
        assert "/-rendered" in site.paths and browser.poll() is None
    finally:
        browser.terminate()
        browser.communicate()
