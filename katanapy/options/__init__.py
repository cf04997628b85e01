"""The one options model. Spider arguments, flags, YAML keys and the reference derive from it."""

from katanapy.options.loading import load_options
from katanapy.options.model import Options

__all__ = ["Options", "load_options"]
