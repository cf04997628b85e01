"""What each way of skipping look-alikes sends, and that it accounts for the rest."""

from tests.cli.command import crawled, katanapy
from tests.support.server import Reply, links

STORY = " ".join(f"word{number}" for number in range(200))


def reasons(ran, site):
    records = ran.records.items()
    return {url.removeprefix(site.url): r["reason"] for url, r in records if "reason" in r}


def test_ignoring_query_values(serve):
    site = serve({"/": links("/s?q=1&p=1", "/s?p=2&q=2", "/s?q=3", "/t?q=1"), "*": "page"})
    assert reasons(crawled(site, "-iqp", "-j", "-c", 1), site) == {"/s?p=2&q=2": "similar"}
    assert site.paths == ["/", "/s?q=1&p=1", "/s?q=3", "/t?q=1"]


def test_url_shapes(serve, tmp_path):
    names = ["a", "b", "c", "d", "e"]
    scripts = "".join(f"<script src=/js/{name}.js></script>" for name in names)
    urls = ["/item/1", "/item/22", "/item/3/edit", *(f"/u/{n}" for n in names), *names]
    site = serve({"/": links(*urls) + scripts, "*": ""})
    ran = crawled(site, "-fsu", "-fst", 2, "-c", 1, "-output-dir", tmp_path / "run")
    everything = {"/", *(f"/{url.lstrip('/')}" for url in urls), *(f"/js/{n}.js" for n in names)}
    assert set(site.paths) == ran.paths(site) == everything - {"/item/22", "/u/d", "/u/e"}
    assert "3 skipped: as similar (drop -fsu)" in ran.stderr
    assert '/u/e": [2, "similar", 900]' in next(tmp_path.glob("run/summary/*")).read_text()


def test_a_similar_page_withholds_only_the_links_that_nothing_else_has(serve, crawl):
    site = serve(
        {
            "/": links("/first", "/copy", "/other"),
            "/first": STORY + links("/x", "/y"),
            "/copy": STORY + links("/only-here", "/also-later") + "<script src=/own.js></script>",
            "/other": links("/deeper"),
            "/deeper": links("/also-later"),
        }
    )
    done = crawl(site, pcs=True, concurrency=1)
    assert done.record(f"{site.url}/copy")["similar_to"] == f"{site.url}/first"
    skipped = done.record(f"{site.url}/only-here")
    assert (skipped["reason"], skipped["depth"]) == ("similar", 2)
    assert done.summary["urls"]["not_requested"] == {f"{site.url}/only-here": [3, "similar", 900]}
    assert done.record(f"{site.url}/also-later")["depth"] == 3
    assert {"/also-later", "/own.js"} <= set(site.paths)
    assert "/only-here" not in site.paths


def test_the_page_limit_is_for_each_host_and_can_be_raised(serve, tmp_path):
    pages = {"/": links(*(f"/{number}" for number in range(9))), "*": "page"}
    first, second = serve(pages), serve(pages, address="127.0.0.2")
    seeds = f"{first.url},{second.url}"
    ran = katanapy("-u", seeds, "-mdp", 3, "-j", "-output-dir", tmp_path / "run")
    assert (ran.status, len(first.paths), len(second.paths), len(first.received)) == (0, 3, 3, 5)
    assert list(reasons(ran, first).values()) == ["page_limit"] * 14
    katanapy("-resume", tmp_path / "run", "-mdp", 5)
    assert len(first.paths) == len(set(first.paths)) == 5


def test_climbing_paths(serve):
    page = links("/account/logout/now", "http://127.0.0.2:9/x/y") + "<img src=/up/2024/i.png>"
    site = serve({"/a/b/c": page, "/a": links("/found")})
    ran = katanapy("-u", f"{site.url}/a/b/c", "-pc", "-d", 1, "-j", "-do")
    assert set(site.paths) == {"/a/b/c", "/a/b", "/a", "/found", "/up", "/up/2024", "/account"}
    assert ran.records[f"{site.url}/up"]["request"]["tag"] == "path-climb"
    assert "http://127.0.0.2:9/x" not in ran.records


def test_without_the_unique_filter_every_body_is_kept(serve):
    site = serve({"/": links("/a", "/b"), "*": Reply("same")})
    records = crawled(site, "-duf", "-j").records
    assert [records[site.url + path]["response"]["body"] for path in ("/a", "/b")] == ["same"] * 2
    assert not any("duplicate_of" in record for record in records.values())
