"""Putting the matches of regex custom fields in the record."""

from katanapy.engine.component import Component
from katanapy.engine.item import Item


class CustomFieldPipeline(Component):
    def process_item(self, item: Item) -> Item:
        # The search itself ran in a worker, where a large body does not hold up the crawl.
        if item.analysis and item.analysis.custom_fields:
            item.record.request.custom_fields = item.analysis.custom_fields
        return item
