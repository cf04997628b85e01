"""Choosing a run's frontier."""

from collections.abc import Sequence

from scrapy.settings import BaseSettings

from katanapy.engine.folder import RunFolder
from katanapy.errors import KatanapyError
from katanapy.frontier.interface import Frontier
from katanapy.frontier.sealing import Sealer
from katanapy.frontier.sqlite import SqliteFrontier
from katanapy.options import Options
from katanapy.scope.masking import Masker


def open_frontier(
    folder: RunFolder,
    options: Options,
    settings: BaseSettings,
    masker: Masker,
    targets: Sequence[str],
) -> Frontier:
    sealer, depth_first = Sealer(masker), options.strategy == "depth-first"
    if not options.is_shared:
        folder.rewind(folder.records_size)
        return SqliteFrontier(
            folder.state, sealer, max_depth=options.depth, depth_first=depth_first
        )
    from katanapy.frontier.redis.frontier import RedisFrontier
    from katanapy.frontier.redis.joining import join

    try:
        redis = join(folder, options, settings)
    except KatanapyError:
        if not options.resume:
            folder.discard()
        folder.close()
        raise
    return RedisFrontier(redis, sealer, targets, depth_first=depth_first)
