"""Loads scikit-learn, which forests and support vector machines stand on."""

from __future__ import annotations

import importlib
import sys
from functools import cache
from typing import Any


@cache
def scikit(name: str) -> Any:
    """A module such as "sklearn.svm". Its optional pandas would add half again to the wait."""
    modules: dict[str, Any] = sys.modules
    if "pandas" in modules:
        return importlib.import_module(name)
    modules["pandas"] = None  # which makes importing it fail
    try:
        return importlib.import_module(name)
    finally:
        del modules["pandas"]


def unchecked() -> Any:
    """A context in which fits skip the checks that their callers have made."""
    return scikit("sklearn").config_context(skip_parameter_validation=True, assume_finite=True)
