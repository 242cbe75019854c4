"""The kernel's answers to Jupyter's requests."""

from __future__ import annotations

import base64
import contextvars
import re
import sys
from typing import Any, ClassVar

from ipykernel.iostream import OutStream
from ipykernel.kernelbase import Kernel

from rlite import __version__
from rlite.frontends.completion import complete, signature_at
from rlite.frontends.transcript import pasted_code
from rlite.graphics.devices import Devices, Output
from rlite.graphics.display import POINTS_PER_INCH, Page
from rlite.graphics.render import on_white, render
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import option
from rlite.runtime.values import Value
from rlite.session import Session
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import parse

_DPI = 96  # of the notebook; plots have twice as many pixels


class _InlinePlots(Output):
    name = "png"

    def __init__(self, kernel: RKernel) -> None:
        self.kernel = kernel

    @property
    def size(self) -> tuple[float, float]:  # type: ignore[override]
        width, height = option("repr.plot.width", 7), option("repr.plot.height", 5)
        return float(as_doubles(width)[0]), float(as_doubles(height)[0])

    def page_ended(self, page: Page) -> None:
        picture = base64.b64encode(render(on_white(page), "png", 2 * _DPI)).decode()
        width = round(page.width / POINTS_PER_INCH * _DPI)
        data = {"image/png": picture, "text/plain": "<plot>"}
        self.kernel.publish("display_data", data=data, metadata={"image/png": {"width": width}})


class _CellSession(Session):
    """Keeps the report of an error, which a notebook shows in its own way."""

    failure: tuple[str, str] | None = None

    def report_error(self, error: RError, command: Value = None) -> None:
        pieces: list[str] = []
        self.machine.out.error_sinks.append(pieces.append)
        try:
            super().report_error(error, command)
        finally:
            self.machine.out.error_sinks.pop()
        self.failure = error.message, "".join(pieces)


class RKernel(Kernel):
    implementation, implementation_version = "rlite", __version__
    banner = f"rlite {__version__}"
    language_info: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "R", "mimetype": "text/x-r-source", "file_extension": ".R",
        "codemirror_mode": "r", "pygments_lexer": "r",
    }  # fmt: skip

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.r = _CellSession(self._write, self._write_error, self._read_line)
        self.devices = self.r.machine.state(Devices)
        self.devices.screen = _InlinePlots(self)
        # Output is tied to its cell by the context, which R's own thread does not inherit.
        self.context = contextvars.copy_context()

    def _write(self, text: str) -> None:
        self.context.run(sys.stdout.write, text)

    def _write_error(self, text: str) -> None:
        sys.stdout.flush()
        self.context.run(sys.stderr.write, text)

    def publish(self, kind: str, **content: Any) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        self.context.run(self.send_response, self.iopub_socket, kind, content)

    def _read_line(self, prompt: str) -> str | None:
        if not self._allow_stdin:
            return None
        return str(self.context.run(self.raw_input, prompt))

    def _show_plots(self) -> None:
        for number, device in list(self.devices.open.items()):
            if device.output is self.devices.screen:
                self.devices.remove(number)

    def _run_cell(self, code: str) -> dict[str, Any] | None:
        """Run code; give the error that stopped it, if any."""
        code, notes = pasted_code(code)
        sys.stderr.writelines(note + "\n" for note in notes)
        self.r.failure = None
        try:
            try:
                succeeded = self.r.run(code)
            finally:
                self.r.perform(self._show_plots)
        except KeyboardInterrupt:
            return {"ename": "Interrupt", "evalue": "", "traceback": ["Interrupted"]}
        except RError as error:
            self.r.report_error(error)
            succeeded = False
        if succeeded or self.r.failure is None:
            return None
        message, report = self.r.failure
        return {"ename": "Error", "evalue": message, "traceback": report.splitlines()}

    async def do_execute(
        self,
        code: str,
        silent: bool,
        store_history: bool = True,
        user_expressions: Any = None,
        allow_stdin: bool = False,
        **details: Any,
    ) -> dict[str, Any]:
        self._allow_stdin = allow_stdin
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, OutStream):
                stream.set_parent(self.get_parent())
        self.context = contextvars.copy_context()
        self.r.machine.interactive = allow_stdin
        error = self._run_cell(code)
        reply: dict[str, Any] = {"execution_count": self.execution_count}
        if error is not None:
            self.publish("error", **error)
            return {"status": "error", **reply, **error}
        leaving = (
            [] if self.r.exit_status is None else [{"source": "ask_exit", "keepkernel": False}]
        )
        self.r.exit_status = None
        return {"status": "ok", **reply, "payload": leaving, "user_expressions": {}}

    async def do_complete(self, code: str, cursor_pos: int) -> dict[str, Any]:
        choices = complete(self.r, code, cursor_pos)
        start = cursor_pos - max((choice.replaces for choice in choices), default=0)
        matches = [code[start : cursor_pos - choice.replaces] + choice.text for choice in choices]
        span = {"cursor_start": start, "cursor_end": cursor_pos}
        return {"status": "ok", "matches": matches, **span, "metadata": {}}

    async def do_inspect(
        self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()
    ) -> dict[str, Any]:
        word_end = re.compile(r"[\w.]*").match(code, cursor_pos).end()  # type: ignore[union-attr]
        usage = signature_at(self.r, code[:word_end] + "(")
        data = {"text/plain": usage} if usage else {}
        return {"status": "ok", "found": bool(usage), "data": data, "metadata": {}}

    async def do_is_complete(self, code: str) -> dict[str, Any]:
        try:
            self.r.perform(lambda: parse(code))
        except ParseError as error:
            return (
                {"status": "incomplete", "indent": "  "}
                if error.incomplete
                else {"status": "invalid"}
            )
        return {"status": "complete"}

    async def do_shutdown(self, restart: bool) -> dict[str, Any]:
        self.r.close()
        return {"status": "ok", "restart": restart}
