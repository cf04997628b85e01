import random
from collections import deque

import pytest

from tests.support.server import Reply, links, redirect

TREE = {"/": links("/a", "/b"), "/a": links("/a1", "/a2"), "/b": links("/b1")}


@pytest.mark.parametrize(
    ("options", "order"),
    [
        ({}, "/ /a /b /a1 /a2 /b1"),
        ({"strategy": "depth-first"}, "/ /a /a1 /a2 /b /b1"),
        ({"breadth_first_search": False}, "/ /a /a1 /a2 /b /b1"),
    ],
)
def test_order(serve, crawl, options, order):
    site = serve(TREE)
    crawl(site, max_workers=1, **options)
    assert site.paths == order.split()


def test_sensitive_paths_go_first_within_a_depth(serve, crawl):
    site = serve({"/": links("/a", "/admin", "/b")})
    crawl(site, concurrency=1)
    assert site.paths == ["/", "/admin", "/a", "/b"]


def test_links_of_the_last_depth_are_listed(serve, crawl):
    site = serve({"/app.js": Reply('fetch("/api/x")', type="text/javascript")})
    record = crawl(f"{site.url}/app.js", max_crawl_depth=1).record(f"{site.url}/api/x")
    assert site.paths == ["/app.js"]
    assert (record["outcome"], record["reason"]) == ("skipped", "max_crawl_depth_reached")
    assert record["error"] == "max depth reached"


def test_redirect_adds_no_depth(serve, crawl):
    site = serve({"/": redirect("/a"), "/a": redirect("/b"), "/b": links("/c")})
    assert crawl(site, depth=0).record(f"{site.url}/b")["depth"] == 0
    assert site.paths == ["/", "/a", "/b"]


@pytest.mark.parametrize("strategy", ["breadth-first", "depth-first"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_depths_are_shortest_whatever_the_order_of_replies(serve, crawl, strategy, seed):
    chance = random.Random(seed)
    pages = ["/", *(f"/{first}{second}" for first in "abcdefgh" for second in "klmnopqr")]
    routes, edges = {}, {}
    for page in pages:
        if page != "/" and chance.random() < 0.15:
            # Only onward, so that no redirects form a loop.
            later = pages[pages.index(page) + 1 :] or ["/"]
            edges[page] = [(chance.choice(later), 0)]
            routes[page] = redirect(edges[page][0][0])
        else:
            edges[page] = [(other, 1) for other in chance.sample(pages, 3)]
            routes[page] = Reply(page + links(*(other for other, _ in edges[page])))
        routes[page].delay = chance.choice([0, 0, 0, 0.15])
    limit, shortest, pending = 4, {}, deque([("/", 0)])
    while pending:
        page, depth = pending.popleft()
        if depth < shortest.get(page, 99):
            shortest[page] = depth
            pending += [(other, depth + cost) for other, cost in edges[page] if depth <= limit]

    site = serve(routes)
    result = crawl(site, depth=limit, strategy=strategy, known_files="none")
    depths = [(r["request"]["endpoint"].removeprefix(site.url), r["depth"]) for r in result.records]
    assert sorted(depths) == sorted(shortest.items())
    assert sorted(site.paths) == sorted(page for page in shortest if shortest[page] <= limit)
