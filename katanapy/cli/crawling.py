"""A crawl from the command line."""

import logging
import sys

from katanapy.engine.outlet import Outlet
from katanapy.engine.standalone import StandaloneCrawl
from katanapy.formats.lines import line_format
from katanapy.options import Options


def crawl(options: Options) -> int:
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(logging.Formatter("katanapy: %(message)s"))
    logging.root.addHandler(handler)
    return StandaloneCrawl(options, Outlet(sys.stdout.fileno()), line_format(options)).execute()
