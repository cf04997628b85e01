"""Which records are shown, and which look-alikes are followed."""

from dataclasses import dataclass

from katanapy.options.declare import option
from katanapy.options.kinds import Flag


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class FilterOptions:
    """Filters"""

    ignore_query_params: bool = option(
        False, Flag(), "Fetch one URL for each path and set of query names", short="iqp"
    )
    filter_similar: bool = option(
        False, Flag(), "Fetch one URL of each shape, such as /user/{number}", short="fsu"
    )
