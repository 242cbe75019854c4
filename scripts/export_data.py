"""Export the values of packages' data sets from GNU R, in the form that `package_data.py` reads.

    python scripts/export_data.py datasets MASS

Only the sets in a package's `sets/catalogue.tsv` are written: give each its title and source
there first. RSCRIPT names the Rscript of GNU R 4.5 to use.
"""

import json
import os
import subprocess
import sys
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rlite.library.package_data import catalogue
from rlite.runtime.values import VECTOR_TYPES

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
LONG = 500  # elements, from which a vector is slow to read as JSON


def span(arrays: bytearray, values: Any) -> dict[str, Any]:
    values = values.astype(values.dtype.newbyteorder("<"))
    arrays += values.tobytes()
    return {"dtype": values.dtype.str, "count": len(values), "offset": len(arrays) - values.nbytes}


def packed(arrays: bytearray, node: dict[str, Any]) -> dict[str, Any]:
    """Any object of the JSON, with no empty attributes and with long data moved to `arrays`."""
    node = {key: item for key, item in node.items() if (key, item) != ("attributes", {})}
    kind, items = node.get("type"), node.get("data")
    if kind not in ("logical", "integer", "double", "character") or len(items or ()) < LONG:
        return node
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    if len(places) < len(items) / 2:
        codes = np.array([places[item] for item in items], np.min_scalar_type(len(places)))
        node |= {"data": list(places), "codes": span(arrays, codes)}
    if kind != "character" and len(node["data"]) >= LONG:
        cls = VECTOR_TYPES[kind]
        numbers = [cls.na if item is None else item for item in node["data"]]
        node["data"] = span(arrays, np.array(numbers, cls.dtype))
    return node


def export(package: str) -> None:
    entries = catalogue(package)
    command = [RSCRIPT, str(Path(__file__).with_suffix(".R")), package, *entries]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    for entry, line in zip(entries.values(), output.rstrip("\n").split("\n"), strict=True):
        arrays = bytearray()
        value = json.loads(line, strict=False, object_hook=partial(packed, arrays))
        # Python writes the shortest digits that read back as the same double.
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        entry.path.write_bytes(zlib.compress(text.encode() + b"\0" + arrays, 9))


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        export(name)
