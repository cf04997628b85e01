"""What travels down the pipelines."""

from msgspec import Struct

from katanapy.extract.document import Analysis
from katanapy.record import Record


class Item(Struct, array_like=True):
    record: Record
    target: str
    # What the workers found in the response, without the links.
    analysis: Analysis | None = None
    # The body that the record leaves out because an earlier record has the same bytes.
    omitted_body: str = ""
