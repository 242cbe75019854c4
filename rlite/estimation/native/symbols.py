"""Names for what machine code uses of Python, as addresses differ from one process to the next."""

from __future__ import annotations

import ctypes
from typing import Any

PYTHON_FUNCTIONS = {
    name: ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0
    for name in (
        "Py_BuildValue", "PyBool_FromLong", "PyEval_RestoreThread", "PyEval_SaveThread",
        "PyFloat_AsDouble", "PyLong_AsLongLong", "PyObject_IsTrue", "PyTuple_GetItem",
        "PyTuple_Size", "PyErr_Occurred", "PyObject_CallFunction", "Py_DecRef",
    )
}  # fmt: skip


def symbol(item: Any) -> str:
    """The external name of a class, a function or a constant."""
    if hasattr(item, "__qualname__"):
        return f"python.{item.__module__}.{item.__qualname__}"
    return f"python.{item!r}"
