"""`sink`: sending output somewhere other than the console."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rlite.files.connection import Connections, connection_for
from rlite.files.connection_kinds import Connection, Terminal
from rlite.library.api import Choice, Evaluator, RError, Value, builtin, warn
from rlite.runtime.attributes import inherits
from rlite.runtime.evaluator import current


class _Diversion(NamedTuple):
    write: Callable[[str], object]
    opened: Connection | None  # to be closed when the diversion ends


class Diversions:
    """The diversions that `sink` has made, among those of the console."""

    def __init__(self) -> None:
        self.output: list[_Diversion] = []
        self.message: tuple[Callable[[str], object], int] | None = None

    def push(self, r: Evaluator, file: Value, append: bool, split: bool) -> None:
        connection = connection_for(r, file, 1)
        opened = None if connection.is_open else connection
        if opened is not None:
            opened.open("a" if append else "w")
        if not connection.can_write:
            raise RError("cannot write to this connection")
        previous = r.out.sinks[-1]
        write: Callable[[str], object] = connection.write
        if isinstance(connection, Terminal):
            write = r.out.error_sinks[-1] if connection.description == "stderr" else previous
        elif split:
            write = _both(connection.write, previous)
        self.output.append(_Diversion(write, opened))
        r.out.sinks.append(write)

    def pop(self, r: Evaluator) -> None:
        write, opened = self.output.pop()
        _remove_last(r.out.sinks, write)
        if opened is not None:
            opened.close()

    def divert_messages(self, r: Evaluator, file: Value) -> None:
        if file is not None and not inherits(file, "connection"):
            raise RError("'file' must be NULL or an already open connection")
        if self.message is not None:
            _remove_last(r.out.error_sinks, self.message[0])
            self.message = None
        connections = r.state(Connections)
        if file is None or (number := connections.number_of(file)) == 2:
            return
        if not (connections[file].is_open and connections[file].can_write):
            raise RError("'file' must be NULL or an already open connection")
        self.message = r.out.sinks[-1] if number == 1 else connections[file].write, number
        r.out.error_sinks.append(self.message[0])

    def close(self) -> None:
        self.divert_messages(current(), None)
        while self.output:
            self.pop(current())


def _both(*writers: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: [write(text) for write in writers]


def _remove_last(sinks: list[Callable[[str], object]], write: Callable[[str], object]) -> None:
    places = [place for place, sink in enumerate(sinks) if place and sink == write]
    if places:
        del sinks[places[-1]]


@builtin(
    'sink(file = NULL, append = FALSE, type = c("output", "message"), split = FALSE)', visible=False
)
def sink(r: Evaluator, file: Value, append: bool, type_: Choice, split: bool) -> None:
    """Send output to a file or connection from now on; with no `file`, end the last diversion."""
    diversions = r.state(Diversions)
    if type_ == "message":
        if split:
            raise RError("cannot split the message connection")
        diversions.divert_messages(r, file)
    elif file is not None:
        diversions.push(r, file, append, split)
    elif diversions.output:
        diversions.pop(r)
    else:
        warn("no sink to remove")


@builtin('sink.number(type = c("output", "message"))')
def sink_number(r: Evaluator, type_: Choice) -> int:
    """How many diversions of output there are, or the connection that messages go to."""
    diversions = r.state(Diversions)
    if type_ == "output":
        return len(diversions.output)
    return 2 if diversions.message is None else diversions.message[1]
