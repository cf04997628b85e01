"""The JSONL and CSV forms of a record."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import msgspec
from itemadapter import ItemAdapter, is_item
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter

# A record's path, and its column's heading.
COLUMNS = {
    "timestamp": "timestamp",
    "request.method": "method",
    "request.endpoint": "url",
    "outcome": "outcome",
    "response.status_code": "status",
    "reason": "reason",
    "error": "error",
    "depth": "depth",
    "response.headers.Content-Type": "content_type",
    "response.content_length": "content_length",
    "request.source": "source",
    "request.tag": "tag",
    "request.attribute": "attribute",
    "request.parameters": "parameters",
    "request.body": "request_body",
    "request.custom_fields": "custom_fields",
    "duplicate_of": "duplicate_of",
    "similar_to": "similar_to",
}

# Wherever a cell could begin: a spreadsheet that expects semicolons or tabs splits at those, and
# then no longer sees our quotes. Japanese Excel also takes the full-width signs.
_FORMULA_START = re.compile(
    r"(?:^|(?<=[;\t\r\n]))(?=[ \"\0]*+[-=+@\uff1d\uff0b\uff0d\uff20])|^(?=\s)"
)


def as_text_cell(text: str) -> str:
    """`text` with an apostrophe before whatever a spreadsheet would run."""
    return _FORMULA_START.sub("'", text)


class JsonLinesExporter(JsonLinesItemExporter):
    """Writes the same bytes as `records.jsonl` has, several times faster than Scrapy's own."""

    def __init__(self, file: BytesIO, **settings: Any) -> None:
        super().__init__(file, **settings)
        is_plain = self._kwargs == {"ensure_ascii": False} and self.encoding == "utf-8"
        self._is_plain = is_plain and not self.fields_to_export
        self._encode = msgspec.json.Encoder(enc_hook=self.encoder.default).encode

    def export_item(self, item: Any) -> None:
        if self._is_plain and type(item) is dict:
            self.file.write(self._encode(item) + b"\n")
        else:
            super().export_item(item)


class CsvExporter(CsvItemExporter):
    """One flat row for each record. Fields are named by path, as in `response.status_code`."""

    def __init__(self, file: BytesIO, **settings: Any) -> None:
        settings["fields_to_export"] = settings.get("fields_to_export") or COLUMNS
        target = getattr(file, "file", file)
        # A file that is appended to has its headings already.
        settings.setdefault("include_headers_line", not getattr(target, "was_begun", False))
        super().__init__(file, **settings)

    def export_item(self, item: Any) -> None:
        super().export_item({path: _value_at(item, path) for path in self.fields_to_export or ()})

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if isinstance(value, int | float):
            return value
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = ",".join(value)
        elif isinstance(value, list | dict):
            value = msgspec.json.encode(value).decode()
        return as_text_cell(str(value))


def _value_at(item: Any, path: str) -> Any:
    """Users' pipelines may have turned the record, or parts of it, into any kind of item."""
    for name in path.split("."):
        item = ItemAdapter(item).get(name) if is_item(item) else None
    return "" if item is None else item
