"""Choosing the records that reach standard output and feeds."""

from scrapy.exceptions import DropItem

from katanapy.engine.component import Component
from katanapy.engine.item import Item
from katanapy.record import Reason, Record
from katanapy.scope.paths import MEDIA_EXTENSIONS
from katanapy.scope.urls import split_url


class ShownPipeline(Component):
    def process_item(self, item: Item) -> Item:
        if self._is_hidden(item.record):
            raise DropItem("not shown")
        return item

    def _is_hidden(self, record: Record) -> bool:
        options = self.run.options
        if record.reason in (Reason.OUT_OF_SCOPE, Reason.PRIVATE_ADDRESS):
            return not options.display_out_scope
        if record.reason is Reason.EXTENSION or options.extension_filter:
            extension = split_url(record.request.endpoint).extension or "none"
            if extension in options.extension_filter:
                return True
            if record.reason is Reason.EXTENSION and extension in MEDIA_EXTENSIONS:
                return extension not in options.extension_match
        if record.reason is Reason.TRAP:
            return True
        return options.drop_duplicates and bool(record.duplicate_of or record.similar_to)
