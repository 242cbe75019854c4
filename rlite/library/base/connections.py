"""Making, opening and closing connections."""

from __future__ import annotations

import io
import os
import sys
from typing import IO

from rlite.files import streams
from rlite.files.connection import Connections, file_connection
from rlite.files.connection_kinds import (
    Connection,
    FileConnection,
    StreamConnection,
    TextOutput,
    text_source,
)
from rlite.library.api import (
    Caller,
    Console,
    Dots,
    Evaluator,
    Lazy,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.text_values import raw_vector
from rlite.runtime.attributes import names_of
from rlite.runtime.build import boxed, integers, matrix, named_list, string_array, strings
from rlite.runtime.coerce import as_raws, as_strings
from rlite.runtime.values import Character, RList

_OPENING = 'open = "", encoding = getOption("encoding")'


@builtin(
    'file(description = "", open = "", blocking = TRUE, encoding = getOption("encoding"),'
    ' raw = FALSE, method = "default")',
    ignore=("blocking", "raw", "method"),
)
def file(r: Evaluator, description: str, open_: str, encoding: str) -> Value:
    """A connection to a file or URL; "stdin" is standard input, and "" a scratch file."""
    mode = open_ if description else "w+b" if "b" in open_ else "w+"
    return r.state(Connections).add(file_connection(description, encoding), mode)


@builtin(
    'url(description, open = "", blocking = TRUE, encoding = getOption("encoding"),'
    ' method = "default", headers = NULL)',
    ignore=("blocking", "method"),
)
def url(r: Evaluator, description: str, open_: str, encoding: str, headers: Value) -> Value:
    """A connection that reads from a web address."""
    if description.startswith("file://"):
        return file(r, description, open_, encoding)
    if not streams.is_url(description):
        raise RError("URL scheme unsupported by this method")
    fields = header_fields(headers)
    connection = StreamConnection(
        "url", description, lambda: io.BytesIO(streams.fetch(description, fields)), encoding
    )
    return r.state(Connections).add(connection, open_)


def header_fields(headers: Value) -> dict[str, str]:
    names = names_of(headers)
    if names is None and headers is not None:
        raise RError("'headers' must have names and must not be NA")
    return {} if names is None else dict(zip(names, as_strings(headers), strict=True))


def _declare_compressed(kind: str, format_name: str) -> None:
    def connect(
        r: Evaluator, description: str, open_: str, encoding: str, compression: int
    ) -> Value:
        connection = FileConnection(kind, description, encoding)
        connection.level = min(abs(compression), 9)
        return r.state(Connections).add(connection, open_)

    connect.__doc__ = f"A connection that writes {format_name} and reads any compressed file."
    builtin(f"{kind}(description, {_OPENING}, compression = 6)")(connect)


_declare_compressed("gzfile", "gzip")
_declare_compressed("bzfile", "bzip2")
_declare_compressed("xzfile", "xz")


@builtin("gzcon(con, level = 6, allowNonCompressed = TRUE, text = FALSE)", ignore=("text",))
def gzcon(r: Evaluator, con: Value, level: int) -> Value:
    """A connection that compresses what goes to another, or expands what comes from it."""
    connections = r.state(Connections)
    inner = connections.remove(connections.number_of(con))

    def source() -> IO[bytes]:
        if not inner.is_open:
            inner.open("rb")
        return streams.decompressing(inner.stream)

    def deliver(data: bytes) -> None:
        inner.write_bytes(streams.compress(data, "gzip", level))
        inner.close()

    outer = StreamConnection("gzcon", f"gzcon({inner.description})", source, deliver=deliver)
    return connections.add(outer, inner.mode if inner.is_open else "")


@builtin(f"unz(description, filename, {_OPENING})")
def unz(r: Evaluator, description: str, filename: str, open_: str, encoding: str) -> Value:
    """A connection that reads one file of a zip archive."""

    def source() -> IO[bytes]:
        import zipfile

        try:
            with zipfile.ZipFile(streams.local_path(description)) as archive:
                return io.BytesIO(archive.read(filename))
        except KeyError:
            warn(f"cannot locate file '{filename}' in zip file '{description}'")
        except (OSError, zipfile.BadZipFile):
            warn(f"cannot open zip file '{description}'")
        raise RError("cannot open the connection")

    connection = StreamConnection("unz", f"{description}:{filename}", source, encoding)
    return r.state(Connections).add(connection, open_)


@builtin(f"pipe(description, {_OPENING})")
def pipe(r: Evaluator, description: str, open_: str, encoding: str) -> Value:
    """A connection to the output or the input of a shell command."""
    import subprocess

    def run(data: bytes | None = None) -> bytes:
        return subprocess.run(description, shell=True, input=data, stdout=subprocess.PIPE).stdout

    def deliver(data: bytes) -> None:
        r.out.write(run(data).decode(errors="surrogateescape"))

    connection = StreamConnection("pipe", description, lambda: io.BytesIO(run()), encoding, deliver)
    return r.state(Connections).add(connection, open_)


@builtin(
    'textConnection(object, open = "r", local = FALSE, name = NULL, encoding = "")',
    ignore=("encoding",),
)
def text_connection(
    r: Evaluator, caller: Caller, object_: Lazy, open_: str, local: bool, name: str | None
) -> Value:
    """A connection that reads strings as lines, or collects output in the variable named."""
    value = boxed(object_.force())
    if not isinstance(value, Character) and (value is not None or open_[:1] in "r"):
        raise RError("invalid 'text' argument")
    if open_[:1] in "r":
        return r.state(Connections).add(text_source(as_strings(value), name or object_.text))
    env = caller if local else r.global_env
    variable = None if value is None else value.data[0]
    earlier = as_strings(env.get(variable)).tolist() if variable and open_[0] == "a" else []
    return r.state(Connections).add(TextOutput(variable, env, earlier))


@builtin("textConnectionValue(con)")
def text_connection_value(r: Evaluator, con: Value) -> Value:
    """The lines written so far to a text connection."""
    connection = r.state(Connections)[con]
    if not isinstance(connection, TextOutput):
        raise RError("'con' is not open for writing")
    return strings(connection.written)


@builtin('rawConnection(object, open = "r")')
def raw_connection(r: Evaluator, object_: Lazy, open_: str) -> Value:
    """A connection that reads or collects bytes in memory."""
    if open_[:1] not in ("r", "w", "a"):
        raise RError("invalid 'open' argument")
    connection = Connection("rawConnection", object_.text)
    connection.mode = open_
    connection.stream = io.BytesIO(b"" if open_[:1] == "w" else as_raws(object_.force()).tobytes())
    connection.stream.seek(0, io.SEEK_END if open_[:1] == "a" else io.SEEK_SET)
    return r.state(Connections).add(connection)


@builtin("rawConnectionValue(con)")
def raw_connection_value(r: Evaluator, con: Value) -> Value:
    """The bytes that a raw connection holds."""
    connection = r.state(Connections)[con]
    if connection.kind != "rawConnection":
        raise RError("'con' is not a rawConnection")
    return raw_vector(connection.stream.getvalue())


def _declare_standard(number: int, name: str, meaning: str) -> None:
    def standard(r: Evaluator) -> Value:
        return r.state(Connections).handle(number)

    standard.__doc__ = f"The connection for the console's {meaning}."
    builtin(f"{name}()")(standard)


_declare_standard(0, "stdin", "input")
_declare_standard(1, "stdout", "output")
_declare_standard(2, "stderr", "messages")

for _signature in ("open(con, ...)", "close(con, ...)", "flush(con)", "seek(con, ...)"):
    generic(__name__, _signature)


@method(
    'open.connection(con, open = "r", blocking = TRUE, ...)', visible=False, ignore=("blocking",)
)
def open_connection(r: Evaluator, con: Value, open_: str, dots: Dots) -> None:
    """Open a connection, so that each read or write goes on where the last one stopped."""
    connection = r.state(Connections)[con]
    if connection.is_open:
        warn("connection is already open")
    else:
        connection.open(open_ or "r")


@method('close.connection(con, type = "rw", ...)', visible=False, ignore=("type",))
def close_connection(r: Evaluator, con: Value, dots: Dots) -> None:
    """Close a connection for good."""
    connections = r.state(Connections)
    number = connections.number_of(con)
    if number <= 2:
        raise RError("cannot close standard connections")
    for kind, sinks in (("output", r.out.sinks), ("message", r.out.error_sinks)):
        if connections.table[number].write in sinks:
            raise RError(f"cannot close '{kind}' sink connection")
    connections.remove(number).close()


@builtin("closeAllConnections()", visible=False)
def close_all_connections(r: Evaluator) -> None:
    """End every diversion of output and close every connection."""
    r.call("sink", type="message")
    for _ in range(r.call("sink.number")):
        r.call("sink")
    r.state(Connections).close()


@method("flush.connection(con)", visible=False)
def flush_connection(r: Evaluator, con: Value) -> None:
    """Pass on what has been written to a connection but is still held back."""
    r.state(Connections)[con].flush()


@method('seek.connection(con, where = NA, origin = "start", rw = "", ...)')
def seek_connection(r: Evaluator, con: Value, where: float, origin: str, dots: Dots) -> float:
    """The position in a file opened in binary mode; `where` moves it."""
    connection = r.state(Connections)[con]
    if not connection.is_open:
        raise RError("connection is not open")
    stream = connection.reader or connection.stream
    position = stream.tell()
    if where == where:
        stream.seek(int(where), {"s": io.SEEK_SET, "c": io.SEEK_CUR}.get(origin[:1], io.SEEK_END))
        connection.pushed.clear()
    return float(position)


@builtin('isOpen(con, rw = "")')
def is_open(r: Evaluator, con: Value, rw: str) -> bool:
    """Whether a connection is open; `rw` asks about "read" or "write"."""
    connection = r.state(Connections)[con]
    able = {"r": connection.can_read, "w": connection.can_write}.get(rw[:1], True)
    return connection.is_open and able


@builtin("isIncomplete(con)")
def is_incomplete(r: Evaluator, con: Value) -> bool:
    """Whether a text connection holds the start of a line that has not been ended."""
    connection = r.state(Connections)[con]
    return isinstance(connection, TextOutput) and any(connection.unfinished)


@builtin("isatty(con)")
def isatty(r: Evaluator, con: Value) -> bool:
    """Whether a standard connection is a terminal."""
    number = r.state(Connections).number_of(con)
    return number <= 2 and (sys.stdin, sys.stdout, sys.stderr)[number].isatty()


def _description(connection: Connection) -> dict[str, str]:
    return {
        "description": connection.description,
        "class": connection.kind,
        "mode": connection.mode,
        "text": "binary" if "b" in connection.mode else "text",
        "opened": "opened" if connection.is_open else "closed",
        "can read": "yes" if connection.can_read else "no",
        "can write": "yes" if connection.can_write else "no",
    }


@method("summary.connection(object, ...)")
def summary_connection(r: Evaluator, object_: Value, dots: Dots) -> RList:
    """What a connection leads to, and its state."""
    return named_list(_description(r.state(Connections)[object_]))


@method("print.connection(x, ...)", visible=False)
def print_connection(r: Evaluator, out: Console, x: Value, dots: Dots) -> Value:
    """Show what a connection leads to, and its state."""
    facts = _description(r.state(Connections)[x])
    out.write("A connection with")
    out.show(matrix(string_array(list(facts.values()))[:, None], list(facts), [""]))
    return x


@builtin("showConnections(all = FALSE)")
def show_connections(r: Evaluator, all_: bool) -> Value:
    """A table of the connections that are open."""
    table = r.state(Connections).table
    shown = {n: c for n, c in table.items() if all_ or (n > 2 and c.is_open)}
    cells = [cell for connection in shown.values() for cell in _description(connection).values()]
    columns = [name.replace("opened", "isopen") for name in _description(table[0])]
    return matrix(string_array(cells).reshape(-1, len(columns)), map(str, shown), columns)


@builtin("getAllConnections()")
def get_all_connections(r: Evaluator) -> Value:
    """The numbers of all connections."""
    return integers(list(r.state(Connections).table))


@builtin("getConnection(what)")
def get_connection(r: Evaluator, what: int) -> Value:
    """The connection that has this number."""
    if what not in r.state(Connections).table:
        raise RError(f"there is no connection {what}")
    return r.state(Connections).handle(what)


@builtin(
    'pushBack(data, connection, newLine = TRUE, encoding = "")', visible=False, ignore=("encoding",)
)
def push_back(r: Evaluator, data: Strings, connection: Value, newline: bool) -> None:
    """Give lines back to a connection, to be read before anything else."""
    target = r.state(Connections)[connection]
    if not (target.is_open and target.can_read):
        raise RError("can only push back on open readable connections")
    text = "".join(f"{line}\n" if newline else str(line) for line in data.tolist())
    if not text.endswith("\n"):
        text += target.read_line()
    target.pushed.extend(reversed(list(io.StringIO(text, newline="\n"))))


@builtin("pushBackLength(connection)")
def push_back_length(r: Evaluator, connection: Value) -> int:
    """How many lines have been given back to a connection."""
    return len(r.state(Connections)[connection].pushed)


@builtin("nullfile()")
def nullfile() -> str:
    """The name of the file that discards what is written to it."""
    return os.devnull
