"""Runs R code on a thread with a stack large enough for R's depth of recursion."""

from __future__ import annotations

import ctypes
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_STACK_BYTES = 255 * 2**20  # Windows allows just under 256 MB
_PYTHON_DEPTH = 120_000


def _with_room(function: Callable[..., None], *args: Any) -> None:
    """Call a function with one large block of memory for the Python frames under it.

    Python keeps frames in blocks of 16 KB, which it maps and unmaps whenever the depth crosses
    the end of one. A loop that straddles such an end takes up to three times as long. A frame that
    claims just over half of a huge block leaves the rest, untouched, to those that follow.
    """
    function(*args)


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=1 << 20)


class EvaluationThread:
    """The calling thread waits, keeps the signals, and passes Ctrl-C on."""

    def __init__(self, prepare: Callable[[], None], interrupted: ctypes.c_int32) -> None:
        self._interrupted = interrupted
        self._is_stopped = False
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_DEPTH))
        usual = threading.stack_size(_STACK_BYTES)
        try:
            self._thread = threading.Thread(
                None, _with_room, "rlite", (self._serve, prepare), daemon=True
            )
            self._thread.start()
        finally:
            threading.stack_size(usual)

    def _serve(self, prepare: Callable[[], None]) -> None:
        prepare()
        while True:
            try:
                if (job := self._jobs.get()) is None:
                    return
                action, outcome, done = job
                try:
                    outcome.append((action(), None))
                except BaseException as failure:
                    outcome.append((None, failure))
                finally:
                    done.set()
            except KeyboardInterrupt:
                continue  # it came just as the job ended

    def run(self, action: Callable[[], T]) -> T:
        if threading.current_thread() is self._thread:
            return action()
        if self._is_stopped:
            raise RuntimeError("the session is closed")
        outcome: list[Any] = []
        done = threading.Event()
        self._jobs.put((action, outcome, done))
        while not done.is_set():
            try:
                done.wait(0.2)  # an endless wait cannot be interrupted on Windows
            except KeyboardInterrupt:
                self.interrupt()
        outcome.append((None, KeyboardInterrupt()))  # in case that cut the job off
        value, failure = outcome[0]
        if failure is not None:
            raise failure
        return value

    def interrupt(self) -> None:
        """Raise KeyboardInterrupt in the running code."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(KeyboardInterrupt))
        self._interrupted.value = 1

    def stop(self) -> None:
        self._is_stopped = True
        self._jobs.put(None)
