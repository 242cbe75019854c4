"""The things that R reads from and writes to: files, text and the console."""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from rlite.files import streams
from rlite.runtime.build import string_array
from rlite.runtime.deferred import deferred
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.values import Character

if TYPE_CHECKING:
    from rlite.files.fields import Splitter

COMPRESSORS = {"gzfile": "gzip", "bzfile": "bz2", "xzfile": "lzma"}
_UTF8 = ("native.enc", "", "UTF-8")
_BLOCK = 2**18  # characters


class SpareFields(NamedTuple):
    """What is left of a line. It becomes text again only if something else reads it."""

    fields: deque[str]
    splitter: Splitter


def _whole_text(reader: Any) -> str:
    """What an unused reader's `read` gives. That is slow to look for line ends."""
    text = reader.buffer.read().decode(reader.encoding, reader.errors)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Connection:
    """A source or destination of bytes, which text operations decode and encode."""

    def __init__(self, kind: str, description: str, encoding: str = "") -> None:
        self.kind = kind
        self.description = description
        self.encoding = encoding
        self.mode = "r"
        self.stream: Any = None  # of bytes, while open
        self.reader: Any = None  # of text, made by the first read
        self._pushed: list[str] = []
        self.spare: SpareFields | None = None  # of the line that `scan` stopped in

    @property
    def pushed(self) -> list[str]:
        """Lines to read first, last one first."""
        if self.spare is not None:
            self._pushed.append(self.spare.splitter.line(list(self.spare.fields)))
            self.spare = None
        return self._pushed

    def open_stream(self, mode: str) -> IO[bytes]:
        raise RError("cannot open the connection")

    def open(self, mode: str) -> None:
        if not mode or mode[0] not in "rwa" or set(mode[1:]) - set("tb+"):
            raise RError("invalid 'open' argument")
        self.stream = self.open_stream(mode)
        self.mode = mode

    def close(self) -> None:
        stream, self.stream, self.reader = self.stream, None, None
        self._pushed, self.spare = [], None
        if stream is not None:
            stream.close()

    def flush(self) -> None:
        if self.stream is not None and self.can_write:
            self.stream.flush()

    @property
    def is_open(self) -> bool:
        return self.stream is not None

    @property
    def can_read(self) -> bool:
        return not self.is_open or self.mode[0] == "r" or "+" in self.mode

    @property
    def can_write(self) -> bool:
        return not self.is_open or self.mode[0] != "r" or "+" in self.mode

    def _decoded(self, read: Callable[[Any], str]) -> str:
        is_first = self.reader is None
        if is_first:
            codec = streams.codec_of(self.encoding)
            self.reader = io.TextIOWrapper(self.stream, codec, errors="surrogateescape")
        try:
            text = read(self.reader)
        except UnicodeError:
            raise RError(f"'{self.description}' is not text in {self.encoding}") from None
        return text.removeprefix("\ufeff") if is_first else text

    def read_line(self) -> str:
        """The next line with its newline, if it has one; empty at the end."""
        return self.pushed.pop() if self.pushed else self._decoded(io.TextIOWrapper.readline)

    def read_lines(self, count: int) -> str:
        """The text of the next `count` lines."""
        if self.pushed or not count or self.kind == "terminal":
            return "".join(islice(iter(self.read_line, ""), count))
        return self._decoded(lambda reader: "".join(islice(iter(reader.readline, ""), count)))

    def read_block(self) -> str:
        """The text of some more whole lines; empty at the end."""
        if self.pushed or self.kind == "terminal":
            return self.read_line()
        return self._decoded(lambda reader: reader.read(_BLOCK) + reader.readline())

    def read_text(self) -> str:
        """All the text that is left."""
        pushed, self._pushed = self.pushed, []
        read = _whole_text if self.reader is None else io.TextIOWrapper.read
        return "".join(reversed(pushed)) + self._decoded(read)

    def lines(self) -> Iterator[str]:
        """Lines without their newlines, read only as they are asked for."""
        while line := self.read_line():
            yield line.removesuffix("\n")

    def write_bytes(self, data: bytes) -> None:
        self.stream.write(data)

    def encoded(self, text: str) -> bytes:
        try:
            return text.encode(streams.codec_of(self.encoding), "surrogateescape")
        except UnicodeEncodeError as error:
            character = text[error.start]
            raise RError(f"cannot write '{character}' in encoding '{self.encoding}'") from None

    def write(self, text: str) -> None:
        self.write_bytes(self.encoded(text))

    def write_whole(self, pieces: Iterable[bytes], append: bool) -> None:
        """Open, write and close."""
        data = b"".join(pieces)
        self.open("a" if append else "w")
        try:
            self.write_bytes(data)
        finally:
            self.close()


class _Delivering(io.BytesIO):
    """Bytes that are handed over in one piece when the stream closes."""

    def __init__(self, deliver: Callable[[bytes], object]) -> None:
        super().__init__()
        self.deliver = deliver

    def close(self) -> None:
        if not self.closed:
            data = self.getvalue()
            super().close()
            self.deliver(data)


class FileConnection(Connection):
    """A path or URL. Compressed content is recognised on reading, except in binary mode."""

    level = 6

    def open_stream(self, mode: str) -> IO[bytes]:
        if "+" in mode:
            return self._open_for_update(mode)
        if mode[0] == "r":
            source = streams.open_source(self.description)
            is_verbatim = "b" in mode and self.kind not in COMPRESSORS
            return source if is_verbatim else streams.decompressing(source)
        if streams.is_url(self.description):
            raise RError("can only open URLs for reading")
        if self.kind in COMPRESSORS:
            streams.open_file(self.description, "ab").close()  # a bad path fails now
            path = os.path.abspath(streams.local_path(self.description))
            return _Delivering(lambda data: self._save(path, [data], mode[0] == "a"))
        return streams.open_file(self.description, mode[0] + "b")

    def _open_for_update(self, mode: str) -> IO[bytes]:
        if self.description:
            stream = streams.open_file(self.description, mode[0] + "+b")
            self.write_position = stream.tell()
            stream.seek(0)
            return stream
        self.write_position = 0
        return io.BytesIO()

    def write(self, text: str) -> None:
        if text.isascii() and self.encoding in _UTF8 and "+" not in self.mode:
            self.stream.write(text.encode())  # the quick way, for a line at a time
        else:
            super().write(text)

    def write_bytes(self, data: bytes) -> None:
        if "+" not in self.mode:
            self.stream.write(data)
            return
        # R keeps one position for reading and another for writing.
        read_position = self.stream.tell()
        self.stream.seek(self.write_position)
        self.write_position += self.stream.write(data)
        self.stream.seek(read_position)

    def _save(self, path: str, pieces: Iterable[bytes], append: bool) -> None:
        if self.kind in COMPRESSORS:
            pieces = [streams.compress(b"".join(pieces), COMPRESSORS[self.kind], self.level)]
        streams.write_file(path, pieces, append)

    def write_whole(self, pieces: Iterable[bytes], append: bool) -> None:
        self._save(self.description, pieces, append)


class StreamConnection(Connection):
    """A connection whose bytes come from a function, or go to one."""

    def __init__(
        self,
        kind: str,
        description: str,
        source: Callable[[], IO[bytes]],
        encoding: str = "",
        deliver: Callable[[bytes], object] | None = None,
    ) -> None:
        super().__init__(kind, description, encoding)
        self.source = source
        self.deliver = deliver

    def open_stream(self, mode: str) -> IO[bytes]:
        if mode[0] == "r":
            return self.source()
        if self.deliver is None:
            raise RError(f"can only open '{self.kind}' connections for reading")
        return _Delivering(self.deliver)


def text_source(lines: Any, description: str = "text") -> Connection:
    """An open connection that reads these strings as lines."""
    text = "".join([("NA" if line is None else line) + "\n" for line in lines])
    data = text.encode(errors="surrogateescape")
    connection = StreamConnection("textConnection", description, lambda: io.BytesIO(data))
    connection.open("r")
    return connection


class TextOutput(Connection):
    """Collects lines, and keeps a variable up to date with them."""

    def __init__(self, variable: str | None, env: Environment, written: list[str]) -> None:
        super().__init__("textConnection", variable or "NULL")
        self.variable, self.env, self.written = variable, env, written
        self.unfinished: list[str] = []
        self.mode, self.stream = "w", io.BytesIO()
        self._publish()

    def _publish(self) -> None:
        if self.variable is not None:
            count = len(self.written)
            lines = deferred(Character, count, lambda: string_array(self.written[:count]))
            self.env.set(self.variable, lines)

    def write(self, text: str) -> None:
        self.unfinished.append(text)
        if "\n" in text:
            *complete, rest = "".join(self.unfinished).split("\n")
            self.written += complete
            self.unfinished = [rest]
            self._publish()

    def write_bytes(self, data: bytes) -> None:
        self.write(data.decode(errors="surrogateescape"))

    def close(self) -> None:
        if any(self.unfinished):
            self.write("\n")
        super().close()


class Terminal(Connection):
    """`stdin()`, `stdout()` or `stderr()`: the session's console."""

    def __init__(self, description: str) -> None:
        super().__init__("terminal", description)
        self.mode, self.stream = "r" if description == "stdin" else "w", io.BytesIO()
        self.prompt: Callable[[], str] = str

    def read_line(self) -> str:
        if self.pushed:
            return self.pushed.pop()
        line = current().out.read_line(self.prompt())
        return "" if line is None else line + "\n"

    def read_text(self) -> str:
        return "".join(iter(self.read_line, ""))

    def write(self, text: str) -> None:
        out = current().out
        (out.error if self.description == "stderr" else out.write)(text)

    def write_bytes(self, data: bytes) -> None:
        self.write(data.decode(errors="surrogateescape"))

    def flush(self) -> None:
        current().call("flush.console")
