"""`scrapy crawl`, with katanapy's exit statuses and one-line errors."""

import argparse
import logging
import sys

from scrapy.commands import crawl

from katanapy.engine.launch import launch
from katanapy.errors import KatanapyError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            return super().run(args, opts)
        assert self.crawler_process is not None
        try:
            crawler = self._create_crawler(args[0])
            self.exitcode = launch(self.crawler_process, crawler, opts.spargs)
        except KatanapyError as error:
            print(f"katanapy: {error}", file=sys.stderr)
            if self.settings and self.settings["LOG_FILE"]:
                # Under Scrapyd, a job's log is all that its owner sees.
                logging.getLogger(__name__).error("%s", error)
            self.exitcode = error.status
        return None
