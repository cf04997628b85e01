"""Writing every record to the run folder, before any output filter sees it."""

from katanapy.engine.component import Component
from katanapy.engine.item import Item


class JsonlPipeline(Component):
    def process_item(self, item: Item) -> Item:
        self.run.folder.append(item.record)
        return item
