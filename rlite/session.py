"""One R session: the Python API, and all that the front ends call."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np

from rlite.interpreter import conditions
from rlite.interpreter.machine import Machine
from rlite.interpreter.stack import EvaluationThread
from rlite.library.defaults import default_options
from rlite.library.loader import attach_standard_packages
from rlite.printing.cells import default_style
from rlite.printing.display import print_value
from rlite.runtime.attributes import is_object
from rlite.runtime.console import Console, Writer
from rlite.runtime.environment import Promise
from rlite.runtime.errors import Jump, LoopJump, Quit, RError, Return, Unwind
from rlite.runtime.evaluator import ACTIVE
from rlite.runtime.values import Call, Function, Symbol, Value
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import Statement, statements

T = TypeVar("T")


def _write(text: str) -> None:
    sys.stdout.write(text)


def _write_error(text: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(text)
    sys.stderr.flush()


def _read_line(prompt: str) -> str | None:
    try:
        return input(prompt)
    except EOFError:
        return None


class Session:
    """An R workspace with its own options, random stream, devices and search path."""

    def __init__(
        self,
        write: Writer = _write,
        write_error: Writer = _write_error,
        read_line: Callable[[str], str | None] = _read_line,
        interactive: bool = False,
    ) -> None:
        self.machine = Machine(Console(write, write_error, read_line))
        self.machine.interactive = interactive
        self.machine.options = default_options(interactive)
        attach_standard_packages(self.machine)
        self.exit_status: int | None = None  # set once R code has called `quit`
        self._thread = EvaluationThread(self._prepare_thread, self.machine.interrupted)

    def _prepare_thread(self) -> None:
        ACTIVE.set(self.machine)
        np.seterr(all="ignore")  # R's arithmetic gives Inf and NaN quietly

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def perform(self, action: Callable[[], T]) -> T:
        """Run Python code that works on R values. Any failure comes out as an `RError`."""

        def guarded() -> T:
            r = self.machine
            try:
                return action()
            except (Return, LoopJump) as jump:
                what = "function to return from" if type(jump) is Return else "loop for break/next"
                raise RError(f"no {what}, jumping to top level", None) from None
            except Exception as failure:
                raise conditions.signalled(r, failure, None) from None

        return self._thread.run(guarded)

    def interrupt(self) -> None:
        """Stop the running computation, from another thread."""
        self._thread.interrupt()

    def run(
        self, code: str, origin: str | None = None, *, echo: bool = False, keep_going: bool = False
    ) -> bool:
        """Run code as a script, printing results, warnings and errors; say whether all went well.

        `origin` is the name of the file, for messages.
        """
        return self._thread.run(
            lambda: self._run(code.replace("\r\n", "\n"), origin, echo, keep_going)
        )

    def _run(self, code: str, origin: str | None, echo: bool, keep_going: bool) -> bool:
        r = self.machine
        succeeded, first_line = True, 1
        while True:
            echoed = 0
            try:
                keep_source = r.options.get("keep.source") is True
                for statement in statements(code, origin or "<text>", keep_source, first_line):
                    if echo or r.options.get("echo") is True:
                        echoed = self._echo(code, echoed, statement)
                    ran = self._run_statement(statement, origin)
                    if not ran and r.options.get("error") is None:
                        succeeded = False
                        if not keep_going:
                            return False
                    if self.exit_status is not None:
                        return succeeded
                return succeeded
            except ParseError as error:
                self.report_error(error)
                if not keep_going or error.incomplete:
                    return False
                code = code[error.offset :].partition("\n")[2]
                succeeded, first_line = False, error.line + 1

    def _echo(self, code: str, start: int, statement: Statement) -> int:
        """Show the lines up to a statement's last as if they were typed; give the offset after."""
        if statement.end <= start:
            return start
        end = code.find("\n", statement.end)
        end = len(code) if end < 0 else end
        before = code.count("\n", start, statement.start)
        options = self.machine.options
        for number, line in enumerate(code[start:end].split("\n")):
            self.machine.out.line(f"{options['prompt' if number <= before else 'continue']}{line}")
        return end + 1

    def _run_statement(self, statement: Statement, origin: str | None) -> bool:
        r = self.machine
        try:
            try:
                self.perform(lambda: self._evaluate_and_print(statement.expr))
            except RError as error:
                error.place = None if origin is None else (origin, statement.line)
                self.report_error(error)
                self._run_error_option()
                return False
        except Quit as leaving:
            self.exit_status = leaving.status
        except (Unwind, Jump):
            return False
        finally:
            r.frames.clear()  # an interrupt can land between a push and its `try`
            r.handlers = r.restarts = ()
        self._report_warnings("")
        return True

    def _evaluate_and_print(self, expr: Value) -> None:
        r = self.machine
        value = r.base_env.vars[".Last.value"] = r.eval(expr, r.global_env)
        if r.visible:
            self.show(value)

    def show(self, value: Value) -> None:
        """Print a value as the top level does."""
        r = self.machine
        if is_object(value) or isinstance(value, Function):
            x = Symbol("x")
            r.apply(
                r.find_function("print"), [Promise.of(value, x)], None, Call(Symbol("print"), (x,))
            )
        else:
            print_value(r, value, default_style())

    def _run_error_option(self) -> None:
        r = self.machine
        action: Any = r.options.get("error")
        try:
            if action is not None:
                expr = Call(action) if isinstance(action, Function) else action
                self.perform(lambda: r.call("eval", expr, r.global_env))
        except RError as error:
            self.report_error(error)

    def report_error(self, error: RError) -> None:
        r = self.machine
        r.last_error = error
        call = None if isinstance(error, ParseError) else error.call
        r.out.error(conditions.error_text(error.message, call))
        if error.place is not None:
            r.out.error("  at {}:{}\n".format(*error.place))
        self._report_warnings("In addition: ")

    def _report_warnings(self, opening: str) -> None:
        r = self.machine
        if not r.warnings:
            return
        count, r.last_warnings = r.warning_count, r.warnings
        r.warnings, r.warning_count = [], 0
        if count <= 10:
            text = conditions.warnings_text(r.last_warnings)
        elif count < 50:
            text = f"There were {count} warnings (use warnings() to see them)\n"
        else:
            text = "There were 50 or more warnings (use warnings() to see the first 50)\n"
        r.out.error(opening + text)

    def close(self) -> bool:
        """Finish plot files and close connections; say whether that worked."""
        succeeded = True
        for state in list(self.machine.states.values()):
            try:
                if hasattr(state, "close"):
                    self.perform(state.close)
            except RError as error:
                self.report_error(error)
                succeeded = False
        self.machine.states.clear()
        self._thread.stop()
        return succeeded
