"""Putting what the inspectors learned in the record, and showing records by their page type."""

from typing import Any

from msgspec import to_builtins
from scrapy.exceptions import DropItem

from katanapy.engine.component import Component
from katanapy.engine.item import Item
from katanapy.extract.document import Analysis
from katanapy.knowledge.endpoints import describe_endpoint
from katanapy.knowledge.results import PAGE, SECRETS, TECHNOLOGIES, PageKind, Secret
from katanapy.knowledge.variables import variable


class KnowledgePipeline(Component):
    def process_item(self, item: Item) -> Item:
        record, analysis, mask = item.record, item.analysis, self.run.masker.everywhere
        known: dict[str, Any] = {}
        if record.response and analysis:
            record.response.technologies = mask(analysis.extra(TECHNOLOGIES, list[str]) or [])
            known = mask(_learned(analysis))
        if self.run.options.kb_endpoints and (endpoint := describe_endpoint(record)):
            known["endpoints"] = endpoint
        (record.response or record).knowledgebase = known
        return item


def _learned(analysis: Analysis) -> dict[str, Any]:
    known: dict[str, Any] = {}
    if kind := analysis.extra(PAGE, PageKind):
        known = {
            "PageType": kind.type,
            "PageTypeConfidence": kind.confidence,
            "PageTypeSource": kind.source,
        }
        if kind.forms:
            known["Forms"] = to_builtins(kind.forms)
    if secrets := analysis.extra(SECRETS, list[Secret]):
        known["secrets"] = {"findings": to_builtins(secrets)}
    return known


class PageTypePipeline(Component):
    def process_item(self, item: Item) -> Item:
        options, label = self.run.options, variable(item.record, "page_type")
        if label in options.filter_page_type or (
            options.match_page_type and label not in options.match_page_type
        ):
            raise DropItem("not shown")
        return item
