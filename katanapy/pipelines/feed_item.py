"""Handing the record on as a plain dict, which feeds and users' own pipelines understand."""

from typing import Any

import msgspec

from katanapy.engine.component import Component
from katanapy.engine.item import Item


class FeedItemPipeline(Component):
    def process_item(self, item: Item) -> Any:
        return msgspec.to_builtins(item.record)
