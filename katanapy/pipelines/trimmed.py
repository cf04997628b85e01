"""Leaving keys out of the dicts that feeds get."""

from typing import Any

from katanapy.engine.component import Component
from katanapy.engine.run import Run
from katanapy.formats.trimming import Trimmer


class TrimmedPipeline(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._trimmer = Trimmer(run.options)

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        return self._trimmer.trim(item)
