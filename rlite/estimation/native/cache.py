"""Keeps kernels' object code in the user's cache folder, so that each is compiled only once.

A file that is missing, stale or damaged, or a folder that cannot be written, only costs time.
"""

from __future__ import annotations

import os
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

_HEADER = struct.Struct("<IB")  # a checksum of the key and the rest, then the effort


class ObjectCode(NamedTuple):
    data: bytes
    effort: int


class Key(NamedTuple):
    """Code of one `subject` has one file, so a new `version` replaces the old."""

    subject: str
    version: str


def stamp(path: str) -> str:
    """Changes when a file does."""
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def _stamps(folder: str) -> Iterator[str]:
    for item in os.scandir(folder):
        if item.name.endswith(".py"):
            yield stamp(item.path)
        elif item.name != "__pycache__" and item.is_dir():
            yield from _stamps(item.path)


@cache
def source_version(folder: str) -> str:
    """Changes when any Python file under a folder does."""
    return "\n".join(sorted(_stamps(folder)))


def _path(key: Key) -> str:
    if not (folder := os.environ.get("RLITE_CACHE")):
        import platformdirs

        folder = platformdirs.user_cache_dir("rlite")
    return os.path.join(folder, "kernels", f"{zlib.crc32(os.fsencode(key.subject)):08x}.bin")


def _packed(key: Key, code: ObjectCode) -> bytes:
    stated = os.fsencode(key.subject) + struct.pack("<I", zlib.crc32(os.fsencode(key.version)))
    checksum = zlib.crc32(stated + code.data, code.effort)
    return _HEADER.pack(checksum, code.effort) + stated + code.data


def recall(key: Key) -> ObjectCode | None:
    try:
        with open(_path(key), "rb") as file:
            content = file.read()
        effort = _HEADER.unpack_from(content)[1]
    except (OSError, struct.error):
        return None
    code = ObjectCode(content[len(_packed(key, ObjectCode(b"", effort))) :], effort)
    return code if _packed(key, code) == content else None


def keep(key: Key, code: ObjectCode) -> None:
    path = _path(key)
    draft = f"{path}.{os.getpid()}.{threading.get_ident()}"
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(draft, "wb") as file:
            file.write(_packed(key, code))
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.remove(draft)
