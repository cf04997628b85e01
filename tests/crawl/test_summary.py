from tests.support.server import Reply, links, redirect


def test_summary_accounts_for_every_url(serve, crawl):
    site = serve(
        {
            "/": links("/a", "/gone", "/moved", "/logo.png", "http://elsewhere.invalid/"),
            "/a": links("/deep"),
            "/gone": Reply("gone", 410),
            "/moved": redirect("/a"),
        }
    )
    result = crawl(site, depth=1, known_files="none")
    assert result.status == 0
    assert result.summary | {"crawling_time": 0} == {
        "domain": site.host,
        "stop_reason": "Empty Queue",
        "crawling_time": 0,
        "number_of_urls": 7,
        "urls": {
            "successful_requests": {
                f"{site.url}/": [1, "Crawled", 200],
                f"{site.url}/a": [2, "Crawled", 200],
            },
            "unsuccessful_requests": {
                f"{site.url}/gone": [2, "Crawled", 410],
                f"{site.url}/moved": [2, "Crawled", 302],
            },
            "not_requested": {
                f"{site.url}/deep": [3, "max_crawl_depth_reached", 900],
                f"{site.url}/logo.png": [2, "extension", 900],
                "http://elsewhere.invalid/": [2, "out_of_scope", 900],
            },
        },
    }
    assert sorted(site.paths) == ["/", "/a", "/gone", "/moved"]
    assert len(result.records) == 7
