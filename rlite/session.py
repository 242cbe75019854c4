"""One R session: the Python API, and all that the front ends call."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from rlite.collecting import with_few_collections
from rlite.interpreter import conditions
from rlite.interpreter.machine import Machine
from rlite.interpreter.stack import EvaluationThread
from rlite.library.defaults import GlobalHandlers, default_options
from rlite.library.loader import attach_standard_packages
from rlite.printing.display import auto_print
from rlite.runtime.code import Call, Function
from rlite.runtime.console import Console, Writer
from rlite.runtime.errors import Jump, LoopJump, Quit, RError, Return
from rlite.runtime.evaluator import ACTIVE
from rlite.runtime.values import Value
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import Statement, parse
from rlite.syntax.script import Script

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
            depth, handlers, restarts = len(r.frames), r.handlers, r.restarts
            if not handlers and (outermost := r.state(GlobalHandlers)):
                r.handlers = (outermost,)
            try:
                return action()
            except (Return, LoopJump) as jump:
                what = "function to return from" if type(jump) is Return else "loop for break/next"
                raise RError(f"no {what}, jumping to top level", None) from None
            except Exception as failure:
                raise conditions.signalled(r, failure, None) from None
            finally:
                del r.frames[depth:]  # an interrupt can land between a push and its `try`
                r.handlers, r.restarts = handlers, restarts

        return self._thread.run(guarded)

    def eval(self, code: str) -> Any:
        """The value of the last expression in `code`, as a Python value. An error raises RError."""
        r = self.machine

        def evaluate() -> Value:
            value = None
            for expr in parse(code.replace("\r\n", "\n")):
                value = r.eval(expr, r.global_env)
            return value

        return self._python_value(evaluate)

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._python_value(lambda: self.machine.global_env.lookup(name))

    def __setitem__(self, name: str, item: Any) -> None:
        from rlite.library.python_values import to_r

        value = to_r(item)
        self.perform(lambda: self.machine.global_env.set(name, value))

    def __contains__(self, name: str) -> bool:
        return self.machine.global_env.where(name) is not None

    def _invoke(self, function: Function, args: Any, named: dict[str, Any]) -> Any:
        from rlite.library.python_values import to_r

        values, keywords = [*map(to_r, args)], {key: to_r(item) for key, item in named.items()}
        return self._python_value(lambda: self.machine.call(function, *values, **keywords))

    def _python_value(self, action: Callable[[], Value]) -> Any:
        from rlite.library.python_values import to_python

        def converted() -> Any:
            try:
                return self.perform(lambda: to_python(action(), self._invoke))
            except Quit as leaving:
                self.exit_status = leaving.status
                return None
            finally:
                self._report_warnings("")

        return with_few_collections(lambda: self._thread.run(converted))

    def interrupt(self) -> None:
        """Stop the running computation, from another thread."""
        self._thread.interrupt()

    def run(
        self,
        code: str,
        origin: str | None = None,
        *,
        echo: bool = False,
        keep_going: bool = False,
        first_line: int = 1,
    ) -> bool:
        """Run code as a script, printing results, warnings and errors; say whether all went well.

        `origin` is the name of the file, for messages.
        """
        out = self.machine.out
        script, usual = Script(code, origin or "<text>", first_line), out.read_line
        if origin is not None and not self.machine.interactive:
            out.read_line = script.read_line
        try:
            job = partial(self._run, script, origin, echo, keep_going)
            return with_few_collections(lambda: self._thread.run(job))
        finally:
            out.read_line = usual

    def _run(self, script: Script, origin: str | None, echo: bool, keep_going: bool) -> bool:
        r = self.machine
        succeeded = True
        while (succeeded or keep_going) and self.exit_status is None:
            try:
                statement = script.next_statement(r.options.get("keep.source") is True)
            except ParseError as error:
                self.report_error(error)
                succeeded = False
                continue
            if statement is None:
                break
            if echo or r.options.get("echo") is True:
                r.out.lines(
                    script.as_typed(statement, str(r.options["prompt"]), str(r.options["continue"]))
                )
            succeeded &= self._run_statement(statement, origin) or "error" in r.options
        return succeeded

    def _run_statement(self, statement: Statement, origin: str | None) -> bool:
        try:
            try:
                self.perform(lambda: self._evaluate_and_print(statement.expr))
            except RError as error:
                error.place = None if origin is None else (origin, statement.line)
                self.report_error(error, statement.expr)
                self._run_error_option()
                return False
        except Quit as leaving:
            self.exit_status = leaving.status
        except Jump:
            return False
        if warnings := self._report_warnings(""):
            self._report_hint(None, warnings, statement.expr)
        return True

    def _evaluate_and_print(self, expr: Value) -> None:
        r = self.machine
        value = r.base_env.vars[".Last.value"] = r.eval(expr, r.global_env)
        if r.visible:
            self.show(value)

    def show(self, value: Value) -> None:
        """Print a value as the top level does."""
        auto_print(self.machine, value)

    def _run_error_option(self) -> None:
        r = self.machine
        action: Any = r.options.get("error")
        try:
            if action is not None:
                expr = Call(action) if isinstance(action, Function) else action
                self.perform(lambda: r.call("eval", expr, r.global_env))
        except RError as error:
            self.report_error(error)

    def report_error(self, error: RError, command: Value = None) -> None:
        r = self.machine
        r.last_error = error
        call = None if isinstance(error, ParseError) else error.call
        r.out.error(conditions.error_text(error.message, call))
        if error.place is not None:
            r.out.error("  at {}:{}\n".format(*error.place))
        self._report_hint(error, self._report_warnings("In addition: "), command)

    def _report_hint(self, error: RError | None, warnings: Any, command: Value) -> None:
        from rlite.hints import hint_for  # most runs need none

        r = self.machine
        with contextlib.suppress(RError):
            if hint := self.perform(lambda: hint_for(r, error, warnings, command)):
                r.out.error(f"Hint: {hint}\n")

    def _report_warnings(self, opening: str) -> list[tuple[str, Value]]:
        r = self.machine
        if not r.warnings:
            return []
        count, r.last_warnings = r.warning_count, r.warnings
        r.warnings, r.warning_count = [], 0
        if count <= 10:
            text = conditions.warnings_text(r.last_warnings)
        elif count < 50:
            text = f"There were {count} warnings (use warnings() to see them)\n"
        else:
            text = "There were 50 or more warnings (use warnings() to see the first 50)\n"
        r.out.error(opening + text)
        return r.last_warnings

    def close(self) -> bool:
        """Finish plot files and close connections; say whether that worked."""
        succeeded = True
        states = self.machine.states.values()
        for state in sorted(states, key=lambda state: getattr(state, "closes_last", False)):
            try:
                if hasattr(state, "close"):
                    self.perform(state.close)
            except RError as error:
                self.report_error(error)
                succeeded = False
        self.machine.states.clear()
        self._thread.stop()
        return succeeded
