"""Registering the kernel with Jupyter."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager


def install(prefix: str | None) -> str:
    """Register the kernel for this user, or under a prefix; give the folder of its description."""
    description = {
        "argv": [sys.executable, "-m", __package__, "-f", "{connection_file}"],
        "display_name": "R (rlite)",
        "language": "R",
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "rlite")
        folder.mkdir()
        (folder / "kernel.json").write_text(json.dumps(description, indent=1), encoding="utf-8")
        manager = KernelSpecManager()
        return manager.install_kernel_spec(str(folder), "rlite", user=prefix is None, prefix=prefix)
