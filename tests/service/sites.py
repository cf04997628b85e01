"""A site with every kind of record, and crawls that are stopped from outside."""

import random
import subprocess
import time
from base64 import b64encode
from collections import Counter

from tests.support.crawls import ROOT, Crawled, spider_command
from tests.support.server import Reply, links, redirect


def tangle(pages, delay=0.0):
    """Pages that link each other at random, with redirects, errors, forms and repeated content."""
    chance = random.Random(pages)
    routes = {"/": links("/p/0", "/p/1", "/logo.png", "http://outside.invalid/")}
    for number in range(pages):
        further = [2 * number + 2, 2 * number + 3, *chance.sample(range(pages), 2)]
        body = links(*(f"/p/{other}" for other in further if other < pages))
        body += "<p>" + " ".join(f"w{chance.randrange(10**6)}" for _ in range(40))
        if number % 10 == 0:
            body += links(f"/moved/{number}", f"/gone/{number}", f"/same/{number}")
            body += (
                f'<form method=post action=/save/{number}><input name=a value="{number}"></form>'
            )
            routes[f"/moved/{number}"] = redirect(f"/p/{pages - 1 - number}")
            routes[f"/same/{number}"] = "<p>The same words on many pages"
        routes[f"/p/{number}"] = Reply(body, delay=delay * chance.random())
    return routes


def scripted_chain(pages):
    """Each page calls an API and adds the link to the next, in a way that no reading reveals."""
    routes = {"*": Reply("{}", type="application/json")}
    for number in range(pages):
        call, link = (
            b64encode(f"/{to}".encode()).decode() for to in (f"api/{number}", f"p/{number + 1}")
        )
        routes[f"/p/{number}" if number else "/"] = (
            f"<p>Page {number}: {call}</p><a>next</a>"
            f"<script>fetch(atob('{call}'));"
            f"document.querySelector('a').href = atob('{link}')</script>"
        )
    return routes


def essence(records):
    return Counter(
        (
            record["request"]["method"],
            record["request"]["endpoint"],
            record["request"].get("body"),
            record["outcome"],
            record.get("reason"),
            record.get("response", {}).get("status_code"),
            record["depth"],
        )
        for record in records
    )


def shown(records):
    """Those of a `tangle` that feeds get."""
    return [
        record for record in records if record.get("reason") not in ("out_of_scope", "extension")
    ]


def start(*extra, **options):
    command = spider_command(*extra, **options)
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)


def finish(process, folder):
    _, stderr = process.communicate(timeout=120)
    assert "Traceback" not in stderr, stderr
    assert "ScrapyDeprecationWarning" not in stderr, stderr
    return Crawled(folder, process.returncode, stderr)


def resume(folder, *extra, **options):
    return finish(start(*extra, resume=folder, **options), folder)


def wait_until(condition, seconds=90, pause=0.002):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def stop_after(process, site, requests, signal):
    """Send `signal` once the site has had that many requests in all."""
    wait_until(lambda: len(site.received) >= requests or process.poll() is not None)
    assert process.poll() is None, process.communicate()[1]
    process.send_signal(signal)
