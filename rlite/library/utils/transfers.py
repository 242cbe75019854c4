"""Downloading files, and packing and unpacking archives."""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from rlite.files import streams
from rlite.library.api import Dots, Evaluator, Invisible, RError, Strings, Value, builtin, warn
from rlite.library.base.connections import header_fields
from rlite.runtime.build import doubles, logicals, strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Character, Logical


@builtin(
    'download.file(url, destfile, method, quiet = FALSE, mode = "w", cacheOK = TRUE, extra,'
    " headers = NULL, ...)",
    visible=False,
    ignore=("method", "cacheOK"),
)
def download_file(
    r: Evaluator,
    url: Strings,
    destfile: Strings,
    quiet: bool,
    mode: str,
    headers: Value,
    dots: Dots,
) -> int:
    """Save what is at a URL, byte for byte. If the download fails, an older file stays whole."""
    if len(url) != len(destfile):
        raise RError("lengths of 'url' and 'destfile' must match")
    for address, path in zip(url.tolist(), destfile.tolist(), strict=True):
        if not quiet:
            r.out.error(f"trying URL '{address}'\n")
        data = _download(address or "NA", header_fields(headers))
        streams.write_file(path, data, append=mode.startswith("a"))
        if not quiet:
            size = f"{len(data) // 1024} KB" if len(data) > 10240 else f"{len(data)} bytes"
            r.out.error(f"downloaded {size}\n\n")
    return 0


def _download(address: str, headers: dict[str, str]) -> bytes:
    if not streams.is_url(address) and not address.startswith("file://"):
        raise RError(f"scheme not supported in URL '{address}'")
    try:
        return streams.fetch(address, headers)
    except RError as error:
        if error.signalled:  # by a handler of the warning
            raise
        raise RError(f"cannot open URL '{address}'") from None


@builtin("URLencode(URL, reserved = FALSE, repeated = FALSE)")
def url_encode(url: Strings, reserved: bool, repeated: bool) -> Character:
    """Write the characters that a URL may not hold as percent codes."""

    def encoded(text: str) -> str:
        if not repeated and re.search("%[0-9a-fA-F]{2}", text):
            return text
        return quote(text, safe="" if reserved else "][!$&'()*+,;=:/?@#", errors="surrogateescape")

    return strings([text and encoded(text) for text in url.tolist()])


@builtin("URLdecode(URL)")
def url_decode(url: Strings) -> Character:
    """Turn percent codes back into characters."""
    return strings([text and unquote(text, errors="surrogateescape") for text in url.tolist()])


def _target(folder: str, member: str, junk_paths: bool) -> str:
    """Where a member of an archive goes: always inside the folder."""
    parts = [
        part for part in PurePosixPath(member.replace("\\", "/")).parts if part not in ("/", "..")
    ]
    inside = [part.replace(":", "_") if os.name == "nt" else part for part in parts]
    return "/".join([folder, *inside[-1 if junk_paths else 0 :]])


def _zip_listing(r: Evaluator, members: list[Any]) -> Value:
    stamps = ["{}-{}-{} {}:{}".format(*member.date_time) for member in members]
    return make_frame(
        {
            "Name": strings([member.filename for member in members]),
            "Length": doubles([member.file_size for member in members]),
            "Date": r.call("as.POSIXct", strings(stamps), format="%Y-%m-%d %H:%M", tz="UTC"),
        }
    )


@builtin(
    "unzip(zipfile, files = NULL, list = FALSE, overwrite = TRUE, junkpaths = FALSE,"
    ' exdir = ".", unzip = "internal", setTimes = FALSE)',
    ignore=("unzip",),
)
def unzip(
    r: Evaluator,
    zipfile: str,
    files: Strings | None,
    list_: bool,
    overwrite: bool,
    junkpaths: bool,
    exdir: str,
) -> Value | Invisible:
    """Unpack a zip archive and give the paths of its files, or list what it holds."""
    import shutil
    import zlib
    from zipfile import BadZipFile, ZipFile

    written = []
    try:
        with ZipFile(streams.local_path(zipfile)) as archive:
            if list_:
                return _zip_listing(r, archive.infolist())
            for name in archive.namelist() if files is None else files.tolist():
                path = _target(streams.local_path(exdir), name, junkpaths)
                if name not in archive.NameToInfo:
                    warn("requested file not found in the zip file")
                elif name.endswith("/"):
                    os.makedirs(exdir if junkpaths else path, exist_ok=True)
                elif os.path.exists(path) and not overwrite:
                    warn(f" not overwriting file '{path}")
                else:
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                    with archive.open(name) as content, streams.replacing(path) as stream:
                        shutil.copyfileobj(content, stream)
                    written.append(path)
    except (OSError, BadZipFile, RuntimeError, zlib.error) as error:
        if list_:
            raise RError(f"zip file '{zipfile}' cannot be opened") from None
        warn(f"error 1 in extracting from zip file: {getattr(error, 'strerror', error)}")
    return Invisible(strings(written) if written else None)


@builtin('zip(zipfile, files, flags = "-r9X", extras = "", zip)', visible=False, ignore=("zip",))
def zip_files(zipfile: str, files: Strings) -> int:
    """Pack files and folders into a zip archive, beside whatever else it holds."""
    from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

    target = Path(streams.local_path(zipfile if Path(zipfile).suffix else zipfile + ".zip"))
    roots = [Path(streams.local_path(name)) for name in files.tolist()]
    paths = [path for root in roots for path in (root, *sorted(root.rglob("*"))) if path != target]
    try:
        with (
            streams.replacing(str(target)) as stream,
            ZipFile(stream, "w", ZIP_DEFLATED) as archive,
        ):
            for path in paths:
                archive.write(path)
            if target.exists():
                with ZipFile(target) as former:
                    for name in former.NameToInfo.keys() - archive.NameToInfo.keys():
                        archive.writestr(former.getinfo(name), former.read(name))
    except (OSError, BadZipFile) as error:
        raise RError(f"cannot write zip file '{target}': {error}") from None
    return 0


@builtin('untar(tarfile, files = NULL, list = FALSE, exdir = ".", ...)')
def untar(tarfile: str, files: Strings | None, list_: bool, exdir: str) -> Value | Invisible:
    """Unpack a tar archive, compressed or not, or list what it holds."""
    from tarfile import TarError, TarFile

    try:
        with TarFile.open(streams.local_path(tarfile)) as archive:
            if list_:
                return strings([member.name + "/" * member.isdir() for member in archive])
            wanted = [member for member in archive if files is None or member.name in files]
            archive.extractall(streams.local_path(exdir), wanted, filter="data")
    except (OSError, TarError, EOFError) as error:
        raise RError(f"cannot unpack '{tarfile}': {error}") from None
    return Invisible(0)


@builtin("file_test(op, x, y)")
def file_test(op: str, x: Strings, y: Strings | None) -> Logical:
    """Test files as the shell does: -f, -d, -h, -r, -w, -x, and -nt or -ot against `y`."""
    paths = [os.path.expanduser(path or "") for path in x.tolist()]
    kinds: Any = {
        "-f": os.path.isfile,
        "-d": os.path.isdir,
        "-h": os.path.islink,
        "-L": os.path.islink,
    }
    rights = {"-r": os.R_OK, "-w": os.W_OK, "-x": os.X_OK}
    if op in kinds:
        return logicals([kinds[op](path) for path in paths])
    if op in rights:
        return logicals([os.access(path, rights[op]) for path in paths])
    if op not in ("-nt", "-ot") or y is None:
        raise RError(f"test '{op}' is not available")
    pairs = [pair[:: 1 if op == "-nt" else -1] for pair in zip(paths, y.tolist(), strict=False)]
    return logicals(
        [
            os.path.exists(a) and os.path.exists(b) and os.stat(a).st_mtime > os.stat(b).st_mtime
            for a, b in pairs
        ]
    )
