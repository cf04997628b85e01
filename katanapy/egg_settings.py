"""The settings that Scrapyd loads from a deployed egg.

Scrapyd puts the egg last on the path, behind the copy of katanapy that was installed there for
its dependencies. A newly deployed version would never run, and nothing would say so.
"""

import sys
from importlib import import_module

sys.path.sort(key=lambda place: not place.endswith(".egg"))
for _name in [name for name in sys.modules if name.partition(".")[0] == "katanapy"]:
    if _name != __name__:
        del sys.modules[_name]
_settings = vars(import_module("katanapy.settings"))
globals().update({name: value for name, value in _settings.items() if name.isupper()})
