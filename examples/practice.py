"""Serves the practice site on loopback, crawls it, and lists what was found."""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

SITE = Path(__file__).with_name("practice_site")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with TemporaryDirectory() as scratch:
        feed = Path(scratch, "feed.jsonl")
        command = [sys.executable, "-m", "scrapy", "crawl", "site", "-L", "WARNING", "-o", feed]
        command += ["-a", f"domain=127.0.0.1:{server.server_port}", *sys.argv[1:]]
        if status := subprocess.call(command):
            return status
        for record in map(json.loads, feed.read_bytes().splitlines()):
            request = record["request"]
            result = record.get("reason") or record["response"]["status_code"]
            how = "/".join(filter(None, (request.get("tag"), request.get("attribute")))) or "seed"
            print(f"{result:<10} {request['method']:<7} {request['endpoint']}  [{how}]")
    print("\nThe full records and the summary are in the newest folder under output/.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
