"""Private. Models of the standard library, and of the third-party libraries that steer programs."""

from placelint.models.python.harmless import is_harmless
from placelint.models.python.library import PythonLibrary

__all__ = ["PythonLibrary", "is_harmless"]
