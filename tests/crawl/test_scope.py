import subprocess
import sys

import pytest

from tests.support.crawls import ROOT
from tests.support.server import Reply, links, redirect


def test_redirect_out_of_scope_is_recorded_and_not_followed(serve, crawl):
    outside = serve()
    site = serve({"/": links("/go"), "/go": redirect(f"{outside.url}/x", 307)})
    result = crawl(site, headers="X-Api-Key: s")
    assert outside.connections == 0
    assert result.record(f"{site.url}/go")["response"]["status_code"] == 307
    hop = result.record(f"{outside.url}/x")
    assert (hop["reason"], hop["depth"]) == ("out_of_scope", 1)


def test_another_port_is_listed_and_not_contacted(serve, crawl):
    other = serve()
    site = serve({"/": links(other.url), "/robots.txt": f"Sitemap: {other.url}/sitemap.xml"})
    result = crawl(site)
    assert other.connections == 0
    assert result.summary["urls"]["not_requested"][f"{other.url}/"] == [2, "out_of_scope", 900]


@pytest.mark.parametrize("parallelism", [1, 10])
@pytest.mark.parametrize("order", [1, -1])
def test_page_that_only_another_target_links_is_fetched_once(serve, crawl, parallelism, order):
    second = serve({"/": "home", "/hidden": "hidden"})
    first = serve({"/": Reply(links(f"{second.url}/hidden", second.url), delay=0.2)})
    result = crawl([first.url, second.url][::order], parallelism=parallelism)
    assert sorted(second.paths) == ["/", "/hidden"]
    assert f"{second.url}/hidden" in result.summaries[second.host]["urls"]["successful_requests"]
    assert result.record(f"{second.url}/")["depth"] == 0


def test_shorter_way_from_another_target_opens_what_was_too_deep(serve, crawl):
    second = serve({"/": links("/a"), "/a": links("/b"), "/b": links("/c"), "/c": "end"})
    first = serve({"/": links(f"{second.url}/b")})
    result = crawl([second.url, first.url], parallelism=1, depth=2)
    assert second.paths == ["/", "/a", "/b", "/c"]
    assert result.record(f"{second.url}/c")["outcome"] == "fetched"


def test_sibling_host_is_crawled_without_credentials(serve, crawl):
    site = serve()
    seed, sibling = (f"http://{name}.site.localhost:{site.port}" for name in ("app", "blog"))
    site.routes = {"/": links(f"{sibling}/post"), "/post": "post"}
    headers = {"Authorization": "Bearer s", "User-Agent": "mine", "X-Bug-Bounty": "me"}
    result = crawl(seed, headers=headers)
    assert site.request("/").headers["Authorization"] == "Bearer s"
    got = site.request("/post").headers
    assert (got["Authorization"], got["User-Agent"], got["X-Bug-Bounty"]) == (None, "mine", "me")
    assert result.summary["hosts_without_credentials"] == [sibling]


def test_comma_in_a_pattern_does_not_split_it(serve, crawl):
    site = serve({"/": links("/u/12/x", "/u/1234/x", "/private")})
    crawl(site, crawl_out_scope=r"/u/\d{1,3}/x,private")
    assert site.paths == ["/", "/u/1234/x"]


def test_crawl_scope_narrows_all_but_the_seed(serve, crawl):
    site = serve({"/": links("/app/a", "/blog")})
    crawl(site, crawl_scope="/app/")
    assert [request.path for request in site.received] == ["/", "/app/a"]


def test_external_domain_is_fetched_but_not_followed(serve, crawl):
    outside = serve({"/repo": links("/further"), "/old": redirect("/repo")})
    site = serve({"/": links(f"http://code.host.localhost:{outside.port}/old")})
    crawl(site, valid_external_domains="host.localhost", headers="X-Key: s")
    assert [request.path for request in outside.received] == ["/old", "/repo"]
    assert outside.request("/repo").headers["X-Key"] is None


def test_excluded_address_is_checked_after_resolving(serve, crawl):
    other = serve()
    site = serve({"/": links(f"http://name.localhost:{other.port}/")}, address="127.0.0.2")
    result = crawl(site, no_scope=True, exclude="127.0.0.1/32")
    assert other.connections == 0
    assert result.record(f"http://name.localhost:{other.port}/")["reason"] == "out_of_scope"


def test_path_depth_lets_sensitive_paths_and_scripts_pass(serve, crawl):
    site = serve({"/": links("/a/b", "/a/b/c", "/a/b/admin", "/a/b/c/d.js")})
    result = crawl(site, max_path_depth=2)
    assert set(site.paths) == {"/", "/a/b", "/a/b/admin", "/a/b/c/d.js"}
    assert result.record(f"{site.url}/a/b/c")["reason"] == "max_path_depth_reached"


@pytest.mark.parametrize(
    ("options", "fetched"),
    [
        ({}, {"/a.txt", "/b.PHP", "/c", "/.env", "/s.css"}),
        ({"allowed_file_extensions": ".php,PDF"}, {"/b.PHP", "/c", "/.env", "/d.pdf"}),
        ({"extension_filter": "css"}, {"/a.txt", "/b.PHP", "/c", "/.env"}),
    ],
)
def test_extensions(serve, crawl, options, fetched):
    site = serve({"/": links("a.txt", "b.PHP", "c", ".env", "s.css", "d.pdf", "e.png")})
    crawl(site, **options)
    assert set(site.paths) == {"/", *fetched}


def test_forms_and_writes_are_recorded_and_not_sent(serve, crawl):
    site = serve(
        {
            "/": '<form method=post action=/save><input name=a value="1 2"></form>'
            "<form action=/find><input name=q></form><a href=/logout>Bye</a>"
            "<button hx-post=/like></button><button hx-delete=/item></button>"
        }
    )
    result = crawl(site)
    assert site.paths == ["/"]
    form = result.record(f"{site.url}/save", "POST")
    assert (form["reason"], form["request"]["body"]) == ("write", "a=1+2")
    assert form["request"]["raw"].endswith("\r\n\r\na=1+2")
    assert result.record(f"{site.url}/like", "POST")["reason"] == "write"
    for record in (
        result.record(f"{site.url}/item", "DELETE"),
        result.record(f"{site.url}/logout"),
    ):
        assert record["reason"] == "unsafe"
        assert "raw" not in record["request"]


def test_obey_robots(serve, crawl):
    robots = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    site = serve({"/": links("/open", "/private/a"), "/robots.txt": robots})
    result = crawl(site, obey_robots=True)
    assert site.paths == ["/", "/open"]
    assert result.record(f"{site.url}/private/a")["reason"] == "robots"


def test_focused_profile(serve, crawl):
    site = serve({"/": links("/a/b/c/d", "/a/b/c", "/s.css")})
    result = crawl(f"www.site.localhost:{site.port}", profile="focused")
    hosts = {request.headers["Host"].partition(".")[0] for request in site.received}
    assert hosts == {"www", "dev", "staging", "admin", "test", "internal"}
    assert set(site.paths) == {"/", "/a/b/c"}
    assert result.summary["stop_reason"] == "Empty Queue"


OTHER_CODE = """
import sys
from scrapy import Request
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.project import get_project_settings
from katanapy.spiders.site import SiteSpider

site, outside, folder = sys.argv[1:]

class Extended(SiteSpider):
    async def start(self):
        for url in (f"{site}/ok", f"{outside}/", f"{site}/a/b/c", f"{site}/x.png", "file:///x"):
            yield Request(url, dont_filter=True, errback=self.refused)
        yield Request(f"{site}/deep", meta={"depth": 9}, errback=self.refused)

    def parse(self, response):
        print(response.css("p::text").get())

    def refused(self, failure):
        print(failure.value.reason)

process = AsyncCrawlerProcess(get_project_settings())
process.crawl(Extended, domain=site, max_path_depth=2, output_dir=folder)
process.start()
"""


def test_middlewares_stop_requests_that_other_code_yields(serve, tmp_path):
    site, outside = serve({"/ok": "<p>answered"}), serve()
    command = [sys.executable, "-c", OTHER_CODE, site.url, outside.url, tmp_path / "run"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert sorted(done.stdout.split()) == [
        *("answered", "extension", "max_crawl_depth_reached", "max_path_depth_reached"),
        *("out_of_scope", "out_of_scope"),
    ], done.stderr
    assert site.paths == ["/ok"]
    assert outside.connections == 0
