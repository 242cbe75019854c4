"""A session's table of connections, and the connection that an argument names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rlite.files import streams
from rlite.files.connection_kinds import (
    Connection,
    FileConnection,
    StreamConnection,
    Terminal,
)
from rlite.runtime.build import boxed, class_attr, integers
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.values import Character, Integer, Value


class Connections:
    """A session's connections, by number."""

    def __init__(self) -> None:
        names = ("stdin", "stdout", "stderr")
        self.table: dict[int, Connection] = dict(enumerate(map(Terminal, names)))
        self.count = len(self.table)
        self.handles: dict[int, tuple[Connection, Value]] = {}  # those that `add` gave, by `id`

    def add(self, connection: Connection, mode: str = "") -> Value:
        """Open the connection if a mode is given, and give the R object that stands for it."""
        if mode:
            connection.open(mode)
        # A number is never used twice, so a stale object cannot reach another file.
        number, self.count = self.count, self.count + 1
        self.table[number] = connection
        handle = self.handle(number)
        self.handles[id(handle)] = connection, handle
        return handle

    def remove(self, number: int) -> Connection:
        connection = self.table.pop(number)
        self.handles = {
            key: pair for key, pair in self.handles.items() if pair[0] is not connection
        }
        return connection

    def handle(self, number: int) -> Value:
        classes = class_attr((self.table[number].kind, "connection"))
        return integers([number]).with_attrs({"class": classes})

    def number_of(self, handle: Value) -> int:
        if not isinstance(handle, Integer) or "connection" not in handle.classes:
            raise RError("'con' is not a connection")
        if len(handle.data) != 1 or (number := handle.data.item()) not in self.table:
            raise RError("invalid connection")
        return number

    def __getitem__(self, handle: Value) -> Connection:
        return self.table[self.number_of(handle)]

    def close(self) -> None:
        for number in [number for number in self.table if number > 2]:
            self.remove(number).close()


def file_connection(description: str, encoding: str = "") -> Connection:
    """What `file(description)` means."""
    if description == "stdin":
        return StreamConnection("file", "stdin", lambda: open(0, "rb", closefd=False), encoding)
    if description.startswith("clipboard"):
        raise RError('the clipboard is not supported: paste the data into `text = "..."`')
    kind = "url" if streams.is_url(description) else "file"
    return FileConnection(kind, description, encoding)


def connection_for(r: Evaluator, file: Value, console: int, encoding: str = "") -> Connection:
    """The connection that an argument names; an empty string is that stream of the console."""
    connections = r.state(Connections)
    if known := connections.handles.get(id(file)):
        return known[0]
    if isinstance(file, Integer) and "connection" in file.classes:
        return connections[file]
    names = boxed(file)
    if not isinstance(names, Character):
        raise RError("'file' must be a character string or connection")
    if len(names) != 1 or names.data[0] is None:
        raise RError("invalid 'description' argument")
    description = names.data[0]
    if not description:
        return connections.table[console]
    return file_connection(description, encoding)


@contextmanager
def reading(r: Evaluator, file: Value, encoding: str = "", mode: str = "r") -> Iterator[Connection]:
    """A path, URL or connection, open for reading; one that was closed is closed again."""
    connection = connection_for(r, file, 0, encoding)
    if connection.is_open:
        if not connection.can_read:
            raise RError("cannot read from the connection")
        yield connection
        return
    connection.open(mode)
    try:
        yield connection
    finally:
        connection.close()


def _writable(connection: Connection) -> Connection:
    if not connection.can_write:
        raise RError("cannot write to this connection")
    return connection


def write_text(
    r: Evaluator, file: Value, text: str | Iterable[str], append: bool = False, encoding: str = ""
) -> None:
    """Write to a path or connection; an empty string is the console. The text may be in pieces."""
    known = r.state(Connections).handles.get(id(file))
    connection = known[0] if known else connection_for(r, file, 1, encoding)
    if connection.stream is not None:
        if connection.mode[0] == "r":
            _writable(connection)
        connection.write(text if isinstance(text, str) else "".join(text))
        return
    if isinstance(text, str) or connection.encoding:
        text = [
            "".join([text] if isinstance(text, str) else text)
        ]  # an encoding may mark each piece
    connection.write_whole(map(connection.encoded, filter(None, text)), append)


def write_bytes(r: Evaluator, file: Value, data: bytes) -> None:
    connection = connection_for(r, file, 1)
    if connection.is_open:
        _writable(connection).write_bytes(data)
    else:
        connection.write_whole([data], append=False)
