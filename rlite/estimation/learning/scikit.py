"""scikit-learn's compiled tree builder and LIBSVM, without the half second that importing it takes.

Nearly all of that goes on packages, such as scipy.stats, that the compiled modules never use. So
while those load, empty stand-ins take the place of the packages around them. `sys.modules` is then
left as it was, and a program that imports scikit-learn later gets all of it, with the same modules.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
from contextlib import suppress
from functools import cache, partial
from types import ModuleType
from typing import Any

# Parents come first. With each are the functions that compiled modules import from it.
_PUT_OFF = {
    "scipy": (),
    "scipy._lib": (),
    "scipy.linalg": (),
    "scipy.sparse": ("issparse", "csr_array", "csr_matrix"),
    "scipy.special": (),
    "sklearn": (),
    "sklearn.neighbors": (),
    "sklearn.svm": (),
    "sklearn.tree": (),
    "sklearn.utils": ("check_random_state", "_align_api_if_sparse"),
    "sklearn.utils.validation": ("check_random_state",),
}


def _call_real(module: str, function: str, *args: Any, **keywords: Any) -> Any:
    if function == "issparse" and module not in sys.modules:
        return False  # nothing can have made a sparse matrix
    return getattr(importlib.import_module(module), function)(*args, **keywords)


def _stand_in(name: str) -> ModuleType:
    """A module in which submodules can be found, and whose functions call the real ones."""
    module, spec = ModuleType(name), importlib.util.find_spec(name)
    module.__path__ = list(getattr(spec, "submodule_search_locations", None) or ())
    for function in _PUT_OFF[name]:
        setattr(module, function, partial(_call_real, name, function))
    return module


def _imported_bare(name: str) -> ModuleType:
    absent = [package for package in _PUT_OFF if package not in sys.modules]
    before = set(sys.modules)
    try:
        for package in absent:
            sys.modules[package] = _stand_in(package)
        return importlib.import_module(name)
    finally:
        prefixes = tuple(f"{package}." for package in absent)
        for added in sys.modules.keys() - before:
            if f"{added}.".startswith(prefixes):
                del sys.modules[added]


def _is_unobserved() -> bool:
    """Whether no thread could meet a stand-in: there are only rlite's, and the one that waits."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    return sum(not thread.name.startswith("rlite") for thread in others) <= 1


@cache
def compiled_part(name: str) -> Any:
    """A compiled module of scikit-learn, such as "svm._libsvm"."""
    if "sklearn" not in sys.modules and _is_unobserved():
        with suppress(ImportError):  # as where a package must first find its shared libraries
            return _imported_bare(f"sklearn.{name}")
    return importlib.import_module(f"sklearn.{name}")
