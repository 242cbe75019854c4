"""Checksums of files."""

from __future__ import annotations

import hashlib

from rlite.files.streams import local_path
from rlite.library.api import Strings, Value, builtin
from rlite.runtime.build import strings


def _digest(path: str | None, algorithm: str) -> str | None:
    try:
        with open(local_path(path or ""), "rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest()
    except OSError:
        return None


@builtin("md5sum(files)")
def md5sum(files: Strings) -> Value:
    """The MD5 checksum of each file; NA if it cannot be read."""
    return strings([_digest(path, "md5") for path in files.tolist()], files)


@builtin("sha256sum(files)")
def sha256sum(files: Strings) -> Value:
    """The SHA-256 checksum of each file; NA if it cannot be read."""
    return strings([_digest(path, "sha256") for path in files.tolist()], files)
