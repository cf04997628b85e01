"""Choosing a run's frontier."""

from scrapy.settings import BaseSettings

from katanapy.engine.folder import RunFolder
from katanapy.frontier.interface import Frontier
from katanapy.frontier.sqlite import SqliteFrontier
from katanapy.options import Options


def open_frontier(folder: RunFolder, options: Options, settings: BaseSettings) -> Frontier:
    folder.rewind(folder.records_size)
    return SqliteFrontier(
        folder.state, max_depth=options.depth, depth_first=options.strategy == "depth-first"
    )
