"""The parts of matplotlib that rlite uses: its builds of Agg and FreeType, and its fonts.

Importing the package and a backend takes longer than GNU R takes for a whole lab, while the two
compiled modules load in a millisecond. Agg's is private to matplotlib, so `pyproject.toml` allows
only the versions that the tests have run on.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from typing import Any


@cache
def _package_folder() -> str:
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return os.path.dirname(spec.origin)


def font_path(*parts: str) -> str:
    return os.path.join(_package_folder(), "mpl-data", "fonts", *parts)


@cache
def compiled_module(*parts: str) -> Any:
    """A module of matplotlib that needs nothing else of it."""
    name = ".".join(("matplotlib", *parts))
    if name in sys.modules:
        return sys.modules[name]
    spec = PathFinder.find_spec(name, [os.path.join(_package_folder(), *parts[:-1])])
    assert spec is not None and spec.loader is not None
    # `module_from_spec` asks for attributes, which in matplotlib 3.10 imports the whole package.
    module = spec.loader.create_module(spec)
    assert module is not None
    module.__spec__ = spec
    spec.loader.exec_module(module)
    sys.modules.pop(name, None)  # so that a later import binds it in its package
    return module
