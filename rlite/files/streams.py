"""Opening paths and URLs as streams of bytes."""

from __future__ import annotations

import codecs
import errno
import importlib
import io
import os
import stat
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, Any

from rlite.estimation.threads import in_threads
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import option, warn

_BUFFER = 2**17  # bytes read at a time
_SHORT = 2**14  # compressed bytes
_STRETCH = 2**20  # bytes deflated at a time
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"  # with no name, time or system
# The first bytes of each compressed format, and the standard module that reads it.
_MAGIC = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\x00": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
_CODECS = {
    "": "utf-8", "native.enc": "utf-8", "unknown": "utf-8", "bytes": "utf-8",
    "utf-8-bom": "utf-8-sig", "ucs-2le": "utf-16-le", "ucs-2be": "utf-16-be", "ucs-2": "utf-16",
}  # fmt: skip


def is_url(description: str) -> bool:
    return description.startswith(("http://", "https://", "ftp://"))


def local_path(description: str) -> str:
    """The path that R means: `~` is the home folder, and a `file://` URL names a path."""
    if description.startswith("file://"):
        from urllib.request import url2pathname

        return url2pathname(description.removeprefix("file://"))
    return os.path.expanduser(description)


@lru_cache(maxsize=16)
def codec_of(encoding: str) -> str:
    """Python's name for one of R's encodings."""
    try:
        return codecs.lookup(_CODECS.get(encoding.lower(), encoding)).name
    except LookupError:
        raise RError(f"unsupported conversion from '{encoding}' to ''") from None


def cannot_open(path: str, error: OSError) -> RError:
    """Warn of the cause, and give R's error."""
    cause = "it is a directory" if os.path.isdir(path) else error.strerror
    warn(f"cannot open file '{path}': {cause}")
    return RError("cannot open the connection")


def open_file(description: str, mode: str) -> IO[bytes]:
    path = local_path(description)
    try:
        return open(path, mode, _BUFFER if mode == "rb" else -1)
    except OSError as error:
        raise cannot_open(path, error) from None


def fetch(url: str, headers: Mapping[str, str] | None = None) -> bytes:
    """The whole content at a URL."""
    import http.client
    import urllib.error
    import urllib.parse
    import urllib.request

    from rlite import __version__

    address = urllib.parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]")
    try:
        request = urllib.request.Request(
            address, headers={"User-Agent": f"rlite/{__version__}", **(headers or {})}
        )
        with urllib.request.urlopen(request, timeout=float(option("timeout", 60))) as response:
            return bytes(response.read())
    except urllib.error.HTTPError as error:
        error.close()
        warn(f"cannot open URL '{url}': HTTP status was '{error.code} {error.reason}'")
    except (OSError, ValueError, http.client.HTTPException) as error:
        warn(f"URL '{url}': status was '{getattr(error, 'reason', error)}'")
    raise RError(f"cannot open the connection to '{url}'")


def open_source(description: str) -> IO[bytes]:
    """A path or URL, ready for reading."""
    return io.BytesIO(fetch(description)) if is_url(description) else open_file(description, "rb")


class _Inflating(io.RawIOBase):
    """The content of a compressed stream, with R errors for damaged data."""

    def __init__(self, source: IO[bytes], module: str) -> None:
        self.source = source
        self.content = importlib.import_module(module).open(source, "rb")

    def readable(self) -> bool:
        return True

    def readall(self) -> bytes:
        return self._read(-1)

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        import lzma

        try:
            return bytes(self.content.read(size))
        except (EOFError, OSError, lzma.LZMAError, zlib.error):
            raise RError("error reading from connection: the compressed data is damaged") from None

    def close(self) -> None:
        self.source.close()
        super().close()


def buffered(source: Any) -> Any:
    """A stream that has `peek`."""
    return source if hasattr(source, "peek") else io.BufferedReader(source, _BUFFER)


class _Inflated(io.BytesIO):
    """The content of a compressed stream, which closes with it."""

    source: IO[bytes]

    def peek(self, size: int) -> bytes:
        return self.getvalue()[self.tell() :]

    def close(self) -> None:
        self.source.close()
        super().close()


def _short_content(stream: Any, start: bytes) -> _Inflated | None:
    """All at once, if `start` is the whole of a short gzip file."""
    if len(start) > _SHORT or not stream.seekable():
        return None
    inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
    with suppress(zlib.error):
        content = _Inflated(inflater.decompress(start, _BUFFER))
        content.source, position = stream, stream.tell()
        if inflater.eof and not inflater.unused_data and stream.seek(0, 2) == position + len(start):
            return content
        content.source = io.BytesIO()
        stream.seek(position)
    return None


def decompressing(source: Any) -> IO[bytes]:
    """A stream's content, whether or not it is compressed with gzip, bzip2 or xz."""
    stream = buffered(source)
    start = stream.peek(10)
    module = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), None)
    if module == "gzip" and (content := _short_content(stream, start)) is not None:
        return content
    return stream if module is None else io.BufferedReader(_Inflating(stream, module), _BUFFER)


def _gzipped(data: bytes, level: int) -> bytes:
    """One gzip member (RFC 1952), whose stretches are deflated on several cores."""

    def deflated(start: int) -> bytes:
        deflater, end = zlib.compressobj(level, wbits=-zlib.MAX_WBITS), start + _STRETCH
        ending = zlib.Z_SYNC_FLUSH if end < len(data) else zlib.Z_FINISH
        return deflater.compress(memoryview(data)[start:end]) + deflater.flush(ending)

    stretches = in_threads(deflated, range(0, len(data) or 1, _STRETCH))
    trailer = struct.pack("<II", zlib.crc32(data), len(data) % 2**32)
    return b"".join([_GZIP_HEADER, *stretches, trailer])


def compress(data: bytes, module: str | None, level: int = 6) -> bytes:
    if module is None:
        return data
    if module == "gzip":
        return _gzipped(data, max(level, 1))
    options = {"preset": level} if module == "lzma" else {"compresslevel": max(level, 1)}
    return bytes(importlib.import_module(module).compress(data, **options))


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of a file only once it is all written."""
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    if mode is not None and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".rlite-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as stream:
            if mode is not None:
                os.chmod(draft, stat.S_IMODE(mode))
            yield stream
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise


@contextmanager
def _appending(path: str) -> Iterator[IO[bytes]]:
    size = None
    try:
        with open(path, "ab") as stream:
            size = stream.tell()
            yield stream
    except BaseException:
        if size is not None:
            os.truncate(path, size)
        raise


def write_file(description: str, data: bytes | Iterable[bytes], append: bool = False) -> None:
    """Write all of the data or none: after a failure the old file is as it was."""
    path = local_path(description)
    try:
        if (os.path.exists(path) and not os.path.isfile(path)) or path.startswith(
            ("/dev/std", "/dev/fd/")
        ):
            opened: Any = open(path, "ab")  # noqa: SIM115 - a device or pipe cannot be replaced
        else:
            opened = _appending(path) if append else replacing(path)
        with opened as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
    except OSError as error:
        raise cannot_open(path, error) from None
