"""Naming the earlier page that a page repeats, by ExactHash or SimHash."""

from katanapy.engine.component import Component
from katanapy.engine.item import Item


class DuplicatePipeline(Component):
    def process_item(self, item: Item) -> Item:
        record, response = item.record, item.record.response
        fingerprint = item.analysis and item.analysis.fingerprint
        # Every redirect of one server has the same body, which says nothing about its URL.
        if not fingerprint or response is None or 300 <= response.status_code < 400:
            return item
        earlier = self.run.frontier.earlier_page(item.target, record.request.endpoint, fingerprint)
        # One URL may be requested twice, as with two methods; it is no duplicate of itself.
        if earlier is None or earlier.url == record.request.endpoint:
            return item
        if earlier.equal:
            record.duplicate_of = earlier.url
        else:
            record.similar_to = earlier.url
        if earlier.same_bytes:
            item.omitted_body = response.body
            response.raw, response.body = response.raw.removesuffix(response.body), ""
        return item
