"""The data sets of packages.

A package keeps them in its `sets` folder: `catalogue.tsv` gives each set's name, title and source,
and `scripts/export_data.py` writes its value as JSON, a zero byte and binary arrays, all compressed
by zlib. A node is `{"type": ..., "data": ..., "attributes": {...}}`, with `null` for NA. A long
vector's data are its distinct values, and `"codes"` picks from them. Long numeric data are a span
of the arrays: `{"dtype": ..., "count": ..., "offset": ...}`.
"""

from __future__ import annotations

import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlite.interpreter.builtin import LazyValue, define
from rlite.library.loader import folder_of
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.evaluator import current
from rlite.runtime.values import VECTOR_TYPES, RList, Value
from rlite.syntax.parser import parse_one


class DataSet(NamedTuple):
    package: str
    name: str
    title: str
    source: str
    topic: str = ""  # the name under which `data` loads it together with others

    @property
    def path(self) -> Path:
        # Many file systems cannot tell CO2 from co2.
        stem = f"{self.name}.upper" if self.name.isupper() else self.name
        return folder_of(self.package) / "sets" / f"{stem}.bin"

    def load(self) -> Value:
        text, _, arrays = zlib.decompress(self.path.read_bytes()).partition(b"\0")
        return _decode(json.loads(text), arrays)


def _decode(node: dict[str, Any] | None, arrays: bytes) -> Value:
    if node is None:
        return None
    kind, data = node["type"], node["data"]
    attributes = node.get("attributes", {})
    attrs = {name: _decode(item, arrays) for name, item in attributes.items()} or None
    if kind == "row numbers":
        return RowNumbers(data)
    if kind == "environment":
        return current().empty_env if data == "R_EmptyEnv" else current().global_env
    if kind == "language":
        return parse_one(data).replace_attrs(attrs)
    if kind == "list":
        return RList([_decode(item, arrays) for item in data], attrs)
    cls = VECTOR_TYPES[kind]
    if isinstance(data, dict):
        values = np.frombuffer(arrays, **data).astype(cls.dtype)
    else:
        values = np.array([cls.na if item is None else item for item in data], cls.dtype)
    if "codes" in node:
        values = values.take(np.frombuffer(arrays, **node["codes"]))
    return cls(values, attrs)


@cache
def catalogue(package: str) -> dict[str, DataSet]:
    """A package's data sets by name; empty if it has none."""
    path = folder_of(package) / "sets" / "catalogue.tsv"
    lines = path.read_text(encoding="utf-8").splitlines()[1:] if path.exists() else []
    entries = (DataSet(package, *line.split("\t")) for line in lines)
    return {entry.name: entry for entry in entries}


def define_data_sets(module: str) -> None:
    """Give the package of `module` a variable for each of its data sets, read on first use."""
    for entry in catalogue(module.split(".")[2].replace("_", ".")).values():
        define(module, entry.name, LazyValue(entry.load))
