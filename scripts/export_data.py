"""Export the values of packages' data sets from GNU R, as compressed JSON.

    python scripts/export_data.py datasets MASS

Only the sets in a package's `sets/catalogue.tsv` are written: give each its title and source
there first. RSCRIPT names the Rscript of GNU R 4.5 to use.
"""

import json
import lzma
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from rlite.library.package_data import catalogue

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")


def without_empty_attributes(node: dict[str, Any]) -> dict[str, Any]:
    return {key: item for key, item in node.items() if (key, item) != ("attributes", {})}


def export(package: str) -> None:
    entries = catalogue(package)
    command = [RSCRIPT, str(Path(__file__).with_suffix(".R")), package, *entries]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    for entry, line in zip(entries.values(), output.rstrip("\n").split("\n"), strict=True):
        value = json.loads(line, strict=False, object_hook=without_empty_attributes)
        # Python writes the shortest digits that read back as the same double.
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        entry.path.write_bytes(lzma.compress(text.encode(), preset=6 | lzma.PRESET_EXTREME))


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        export(name)
