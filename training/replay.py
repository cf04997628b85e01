"""Crawling saved pages, each served on loopback under its own path and subdomain."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from katanapy.scope.urls import split_url
from tests.support.crawls import run_spider
from tests.support.server import Received, Reply, Site
from training.sources import Example

# These described the saved response's transfer, and the server writes its own.
_TRANSFER = ("content-length", "transfer-encoding", "connection")


def replay(examples: Sequence[Example], **options: object) -> list[dict]:
    """The record of each example, in order."""
    replies: dict[str, Reply] = {}

    def answer(request: Received) -> Reply:
        url = f"http://{request.headers['Host']}{request.path}"
        return replies.get(url, Reply(status=404))

    site = Site({"*": answer})
    # Without a `Server` header of its own.
    site.RequestHandlerClass = type(
        "Anonymous",
        (site.RequestHandlerClass,),
        {"send_response": site.RequestHandlerClass.send_response_only},
    )
    for number, example in enumerate(examples):
        url = split_url(example.url)
        subdomain = url.host.partition(".")[0] + "." if url.host.count(".") > 1 else ""
        rest = url.href[len(url.origin) :].partition("#")[0]
        headers = [pair for pair in example.headers if pair[0].lower() not in _TRANSFER]
        address = split_url(f"http://{subdomain}page{number}.localhost:{site.port}{rest}").href
        replies[address] = Reply(example.document().body, example.status, None, headers)
    try:
        with TemporaryDirectory() as name:
            seeds = Path(name, "seeds")
            seeds.write_text("\n".join(replies))
            crawled = run_spider(
                Path(name, "run"),
                domain=seeds,
                depth=0,
                known_files="none",
                js_crawl=False,
                disable_redirects=True,
                **options,
            )
            answered = [record for record in crawled.records if "response" in record]
    finally:
        site.stop()
    records = {record["request"]["endpoint"]: record for record in answered}
    return [records[address] for address in replies]
