"""What is learned about each response."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class KnowledgeOptions:
    """Knowledge base"""

    knowledge_base: bool = option(False, Flag(), "Classify pages and forms", short="kb")
