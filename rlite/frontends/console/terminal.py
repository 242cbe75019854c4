"""The console's output, its questions to the user, and the sign that work is going on."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from prompt_toolkit import prompt

_QUIET_SECONDS = 2.0  # without output, before the progress line appears
_TICK_SECONDS = 0.25
_ERASE_LINE = "\r\x1b[K"


class Terminal:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unfinished = ""  # the text on the cursor's line
        self._last_output = time.monotonic()
        self._shows_progress = False
        self._is_lent = False

    def _clear_progress(self) -> None:
        if self._shows_progress:
            self._shows_progress = False
            sys.stderr.write(_ERASE_LINE)
            sys.stderr.flush()

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            self._clear_progress()
            stream.write(text)
            stream.flush()
            _, newline, rest = text.rpartition("\n")
            self._unfinished = rest if newline else self._unfinished + rest
            self._last_output = time.monotonic()

    def write(self, text: str) -> None:
        self._write(sys.stdout, text)

    def write_error(self, text: str) -> None:
        self._write(sys.stderr, text)

    def finish_line(self) -> None:
        if self._unfinished:
            self.write("\n")

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Keep the progress line away while something else has the screen."""
        with self._lock:
            self._clear_progress()
            self._is_lent = True
        try:
            yield
        finally:
            self._is_lent, self._last_output = False, time.monotonic()

    def ask(self, question: str) -> str | None:
        """A line from the user, or None at the end of input."""
        with self.lent():
            # The editor redraws the cursor's line, so what `cat` left there joins the prompt.
            message = self._unfinished + question
            self.write("\r")
            self._unfinished = ""
            try:
                return prompt(message)
            except EOFError:
                return None

    def _report_progress(self, started: float, finished: threading.Event) -> None:
        while not finished.wait(_TICK_SECONDS):
            with self._lock:
                now = time.monotonic()
                is_free = not (self._is_lent or self._unfinished or finished.is_set())
                if is_free and now - self._last_output > _QUIET_SECONDS:
                    spinner = "|/-\\"[int((now - started) / _TICK_SECONDS) % 4]
                    note = f"{spinner} working for {now - started:.0f} s; Ctrl-C stops"
                    self._shows_progress = True
                    sys.stderr.write(_ERASE_LINE + note)
                    sys.stderr.flush()

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Show how long a command has run, whenever it has been silent for a while."""
        finished = threading.Event()
        self._last_output = time.monotonic()
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            arguments = (self._last_output, finished)
            threading.Thread(
                target=self._report_progress, args=arguments, name="rlite-progress", daemon=True
            ).start()
        try:
            yield
        finally:
            with self._lock:
                finished.set()
                self._clear_progress()
