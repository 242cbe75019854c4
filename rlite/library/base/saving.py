"""Saving R objects to files and reading them back, in GNU R's formats."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from rlite.files import streams
from rlite.files.connection import reading, write_bytes, write_text
from rlite.files.serialize import serialize
from rlite.files.unserialize import unserialize
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Environment,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.code_text import deparse_options
from rlite.library.base.text_values import raw_vector, texts_or_na
from rlite.printing.text import plural
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, name_attrs, strings
from rlite.runtime.coerce import as_condition, as_raws, as_strings
from rlite.runtime.letters import encoded
from rlite.runtime.values import Character, Pairlist, Raw
from rlite.syntax.deparse import deparse
from rlite.syntax.literals import quote_name

_COMPRESSORS = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma"}
_GZIP_LEVEL = 3  # a few per cent larger than R's 6, and several times quicker


def _store(r: Evaluator, file: Value, data: bytes, compress: Value, level: int) -> None:
    if not inherits(file, "connection"):
        if not isinstance(boxed(file), Character) or not as_strings(file).any():
            raise RError("'file' must be non-empty string")
        kind = as_strings(compress)[0] if isinstance(boxed(compress), Character) else None
        if kind is not None and kind not in _COMPRESSORS:
            raise RError(f"invalid 'compress' argument: {kind}")
        module = _COMPRESSORS[kind] if kind else "gzip" if as_condition(compress) else None
        data = streams.compress(data, module, level)
    write_bytes(r, file, data)


@contextmanager
def _stored(r: Evaluator, file: Value) -> Iterator[IO[bytes]]:
    if file == "":
        raise RError("cannot open the connection")
    with reading(r, file, mode="rb") as source:
        source.stream = streams.decompressing(source.stream)
        yield source.stream


@builtin(
    'saveRDS(object, file = "", ascii = FALSE, version = NULL, compress = TRUE, refhook = NULL)',
    visible=False,
)
def save_rds(
    r: Evaluator, object_: Value, file: Value, ascii_: bool, version: int | None, compress: Value
) -> None:
    """Write one object to a file that `readRDS` reads, here or in GNU R."""
    data = serialize(r, object_, "A" if ascii_ else "X", version or 3)
    _store(r, file, data, compress, _GZIP_LEVEL)


@builtin("readRDS(file, refhook = NULL)")
def read_rds(r: Evaluator, file: Value) -> Any:
    """The object in a file that `saveRDS` wrote. Like a script, it may hold code."""
    with _stored(r, file) as stream:
        return unserialize(r, stream)


@builtin(
    "serialize(object, connection, ascii = FALSE, xdr = TRUE, version = NULL, refhook = NULL)",
    visible=None,
)
def serialize_object(
    r: Evaluator, object_: Value, connection: Value, ascii_: bool, xdr: bool, version: int | None
) -> Value:
    """An object as bytes, which are returned if `connection` is NULL."""
    data = serialize(r, object_, "A" if ascii_ else "X" if xdr else "B", version or 3)
    if connection is not None:
        write_bytes(r, connection, data)
    r.visible = True
    return raw_vector(data) if connection is None else None


@builtin("unserialize(connection, refhook = NULL)")
def unserialize_object(r: Evaluator, connection: Value) -> Any:
    """The object that `serialize` turned into these bytes, or wrote to this connection."""
    if isinstance(connection, Raw):
        return unserialize(r, streams.buffered(io.BytesIO(connection.data.tobytes())))
    return read_rds(r, connection)


@builtin(
    "save(..., list = character(), file, ascii = FALSE, version = NULL, envir,"
    " compress = isTRUE(!ascii), compression_level, eval.promises = TRUE, precheck = TRUE)",
    visible=False,
    ignore=("precheck",),
)
def save(
    r: Evaluator,
    caller: Caller,
    dots: LazyDots,
    list_: Strings,
    file: Value | Missing,
    ascii_: bool,
    version: int | None,
    envir: Environment | None,
    compress: Value,
    compression_level: int | None,
) -> None:
    """Write variables, with their names, to a file that `load` reads, here or in GNU R."""
    if file is MISSING:
        raise RError("'file' must be specified")
    env = envir or caller
    names = list_.tolist() + [arg.expr if type(arg.expr) is str else arg.text for arg in dots]
    if absent := [f"‘{name}’" for name in names if env.where(name) is None]:
        raise RError(f"{plural('object', len(absent))} {', '.join(absent)} not found")
    variables = Pairlist([env.lookup(name) for name in names], name_attrs(names))
    mark, version = "A" if ascii_ else "X", version or 3
    data = f"RD{mark}{version}\n".encode() + serialize(r, variables, mark, version)
    _store(r, file, data, compress, _GZIP_LEVEL if compression_level is None else compression_level)


@builtin(
    'save.image(file = ".RData", version = NULL, ascii = FALSE, compress = !ascii, safe = TRUE)',
    visible=False,
    ignore=("safe",),
)
def save_image(r: Evaluator, file: str, version: Value, ascii_: bool, compress: Value) -> None:
    """Save every variable of the workspace."""
    names = strings(r.global_env.names())
    options = {"version": version, "ascii": ascii_, "compress": compress}
    r.call("save", list=names, file=file, envir=r.global_env, **options)


@builtin("load(file, envir, verbose = FALSE)", visible=False)
def load(
    r: Evaluator, caller: Caller, file: Value, envir: Environment | None, verbose: bool
) -> Character:
    """Bring back the variables in a file that `save` wrote, and give their names."""
    with _stored(r, file) as stream:
        magic = stream.read(5)
        if magic[:2] != b"RD" or magic[2:3] not in b"XAB" or magic[3:] not in (b"2\n", b"3\n"):
            if magic[:2] in (b"X\n", b"A\n"):
                warn("the file holds one object with no name: use readRDS()")
            raise RError("bad restore file magic number (file may be corrupted) -- no data loaded")
        variables = unserialize(r, stream)
    pairs = variables.items() if isinstance(variables, Pairlist) else []
    for name, value in pairs:
        (envir or caller).set(name, value)
    if verbose:
        r.out.lines(["Loading objects:", *(f"  {name}" for name, _ in pairs)])
    return strings([name for name, _ in pairs])


@builtin(
    'dump(list, file = "dumpdata.R", append = FALSE, control = "all", envir, evaluate = TRUE)',
    visible=False,
)
def dump(
    r: Evaluator,
    caller: Caller,
    list_: Strings,
    file: Value,
    append: bool,
    control: Strings,
    envir: Environment | None,
) -> Character:
    """Write R code that makes these variables again when it is run by `source`."""
    env, lines = envir or caller, []
    found = [name for name in list_.tolist() if env.where(name) is not None]
    for name in list_.tolist():
        if name not in found:
            warn(f"object '{name}' not found")
            continue
        lines += [
            f"{quote_name(name)} <-",
            *deparse(env.lookup(name), 70, deparse_options(control)),
        ]
    if found:
        write_text(r, file, "".join(line + "\n" for line in lines), append)
    return strings(found)


@builtin("dget(file, keep.source = FALSE)")
def dget(r: Evaluator, file: Value, keep_source: bool) -> Any:
    """The object in a file that `dput` wrote."""
    code = r.call("parse", file=file, keep_source=keep_source)
    return r.call("eval", code, Environment(r.global_env))


@builtin('memCompress(from, type = c("gzip", "bzip2", "xz", "none"))')
def mem_compress(from_: Value, type_: Choice) -> Value:
    """Compress bytes, or lines of text, in memory."""
    import zlib

    if isinstance(from_, Raw):
        data = from_.data.tobytes()
    else:
        data = encoded("\n".join(texts_or_na(as_strings(from_))))
    module = _COMPRESSORS.get(type_)
    return raw_vector(zlib.compress(data) if type_ == "gzip" else streams.compress(data, module))


@builtin('memDecompress(from, type = "unknown", asChar = FALSE)')
def mem_decompress(from_: Value, type_: str, aschar: bool) -> Value:
    """Expand what `memCompress` made."""
    import zlib

    data = as_raws(from_).tobytes()
    if type_[:1] == "g" or (type_ == "unknown" and data[:2] == b"\x78\x9c"):
        try:
            data = zlib.decompress(data, wbits=47)  # with either the zlib or the gzip header
        except zlib.error:
            raise RError("the compressed data is damaged") from None
    elif type_ != "none":
        data = streams.decompressing(io.BytesIO(data)).read()
    return data.decode(errors="surrogateescape") if aschar else raw_vector(data)
