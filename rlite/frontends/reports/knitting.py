"""Running a chunk for a report: its code, output, conditions and plots, in order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from rlite.frontends.reports.chunks import Options, chosen_code, is_chosen
from rlite.frontends.reports.document import Chunk
from rlite.graphics.devices import Devices, Output
from rlite.graphics.display import Page
from rlite.interpreter import conditions
from rlite.runtime.attributes import attr, inherits, is_numeric
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Double, Value
from rlite.session import Session
from rlite.syntax.deparse import deparse
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import Statement, parse, statements

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_INCHES = 100


@dataclass(eq=False)
class Piece:
    kind: str  # source, output, message, warning, error, markdown, table, plot or image
    text: str = ""
    page: Page | None = None


class _Plots(Output):
    """Puts each page after all that was printed before it was last drawn on."""

    name = "png"

    def __init__(self, pieces: list[Piece], size: tuple[float, float]) -> None:
        self.pieces, self.size = pieces, size
        self.placed: dict[Page, Piece] = {}

    def page_changed(self, page: Page) -> None:
        if page in self.placed:
            self.pieces.remove(self.placed[page])
        self.placed[page] = Piece("plot", page=page)
        self.pieces.append(self.placed[page])

    def page_ended(self, page: Page) -> None:
        if page not in self.placed:
            self.page_changed(page)


def _figure_size(options: Options) -> tuple[float, float]:
    if options.get("fig.dim") is not None:
        width, height = as_doubles(options["fig.dim"])[[0, -1]]
    else:
        width, height = (as_doubles(options[f"fig.{side}"])[0] for side in ("width", "height"))
    if options.get("fig.asp") is not None:
        height = width * as_doubles(options["fig.asp"])[0]
    if not (0 < width <= _MOST_INCHES and 0 < height <= _MOST_INCHES):
        raise RError(
            f"'fig.width' and 'fig.height' must be between 0 and {_MOST_INCHES} inches", None
        )
    return float(width), float(height)


def _groups(code: str, found: list[Statement]) -> Iterator[tuple[str, list[Statement]]]:
    """The statements, with those that share a line together, and the text that leads to each."""
    shown, group = 0, []
    for statement, following in zip(found, [*found[1:], None], strict=False):
        group.append(statement)
        end = code.find("\n", statement.end) + 1 or len(code) + 1
        if following is None or following.start >= end:
            yield code[shown:end], group
            shown, group = end, []
    if code[shown:].strip():
        yield code[shown:], []


class ChunkRunner:
    """Runs one chunk, on the session's own thread."""

    def __init__(self, session: Session, chunk: Chunk, options: Options, origin: str) -> None:
        self.session, self.r = session, session.machine
        self.chunk, self.options, self.origin = chunk, options, origin
        self.pieces: list[Piece] = []

    def run(self) -> list[Piece]:
        chunk, options = self.chunk, self.options
        if chunk.engine != "r" or not options["eval"]:
            return [Piece("source", chunk.code)] if options["echo"] else []
        devices = self.r.state(Devices)
        plots = devices.screen = _Plots(self.pieces, _figure_size(options))
        sinks = self.r.out.sinks
        usual, sinks[0] = sinks[0], self._add_output
        try:
            self._run_code(chosen_code(chunk.code, options["eval"]))
        finally:
            sinks[0] = usual
            for number in [n for n, device in devices.open.items() if device.output is plots]:
                devices.remove(number)
        return self.pieces

    def _add_output(self, text: str) -> None:
        kind = "markdown" if self.options["results"] == "asis" else "output"
        self._add_text(kind, text)

    def _add_text(self, kind: str, text: str) -> None:
        self.r.state(Devices).flush()  # a loop's plots and text keep their order
        self.pieces.append(Piece(kind, text))

    def _run_code(self, code: str) -> None:
        try:
            found = list(statements(code, self.origin, True, self.chunk.line))
        except ParseError as error:
            if self.options["echo"]:
                self.pieces.append(Piece("source", code))
            self._fail(error)
            return
        for number, (text, group) in enumerate(_groups(code, found), start=1):
            if is_chosen(self.options["echo"], number):
                self.pieces.append(Piece("source", self._prompted(text, group, code)))
            for statement in group:
                try:
                    self.session.perform(partial(self._evaluate, statement.expr))
                except RError as error:
                    error.place = self.origin, statement.line
                    self._fail(error)
                self.r.state(Devices).flush()

    def _prompted(self, text: str, group: list[Statement], code: str) -> str:
        if not self.options["prompt"]:
            return text
        lines = text.strip("\n").split("\n")
        continued = code.count("\n", group[0].start, group[-1].end) if group else 0
        prompts = ["> "] * (len(lines) - continued) + ["+ "] * continued
        return "".join(f"{prompt}{line}\n" for prompt, line in zip(prompts, lines, strict=True))

    def _fail(self, error: RError) -> None:
        if self.options["error"] is not True:
            raise error
        call = None if isinstance(error, ParseError) else error.call
        self.pieces.append(Piece("error", conditions.error_text(error.message, call)))

    def _note_message(self, condition: Any) -> None:
        if self.options["message"] is True:
            self._add_text("message", as_strings(condition["message"])[0])

    def _note_warning(self, condition: Any) -> None:
        level: Any = self.r.options.get("warn") or 0
        message, call = as_strings(condition["message"])[0], condition["call"]
        if level >= 2:
            raise RError(f"(converted from warning) {message}", call)
        if self.options["warning"] is True and level >= 0:
            place = "" if call is None else f" in {deparse(call, max_lines=1)[0]}"
            self.pieces.append(Piece("warning", f"Warning{place}: {message}\n"))

    def _evaluate(self, expr: Value) -> None:
        r = self.r
        notes = (("message", self._note_message), ("warning", self._note_warning))
        with (
            conditions.muffling(r, "message"),
            conditions.muffling(r, "warning"),
            conditions.handling(r, [conditions.Handler(*note) for note in notes]),
        ):
            value = r.eval(expr, r.global_env)
            if r.visible:
                self._show(value)

    def _show(self, value: Value) -> None:
        if inherits(value, "knit_image_paths"):
            self.pieces += [Piece("image", path) for path in as_strings(value)]
        elif inherits(value, "knit_asis"):
            self.pieces.append(Piece("markdown", "\n".join(as_strings(value))))
        elif inherits(value, "knitr_kable") and (style := attr(value, "format")) in (
            "pipe",
            "html",
        ):
            text = "\n".join(as_strings(value))
            self.pieces.append(
                Piece("table", text) if style == "pipe" else Piece("markdown", f"\n{text}\n")
            )
        else:
            self.session.show(value)


def _inline_number(number: float, digits: int, scipen: float) -> str:
    """Very large and very small numbers get a power of ten, as in knitr."""
    if not 0 < abs(number) < float("inf"):
        return number_text(number)
    mantissa, _, power = f"{number:.15e}".partition("e")
    if abs(int(power)) < scipen + 4:
        return f"{round(number, digits):.15g}"
    factor = f"{round(float(mantissa), digits):.15g}"
    start = {"1": "", "-1": "-"}.get(factor, f"{factor} × ")
    return f"{start}10{power.lstrip('+').replace('-0', '-').lstrip('0').translate(_SUPERSCRIPTS)}"


def inline_text(session: Session, code: str) -> tuple[str, bool]:
    """The text for inline code, and whether it was marked to be taken as it is."""
    r, value = session.machine, None
    for expr in parse(code):
        value = r.eval(expr, r.global_env)
    if not r.visible:
        return "", False
    if inherits(value, "knitr_kable"):
        return "\n".join(as_strings(value)), True
    if isinstance(value, (float, Double)) and is_numeric(value):
        digits, scipen = (as_doubles(r.options[name])[0] for name in ("digits", "scipen"))
        texts = [
            _inline_number(number, int(digits), scipen) for number in as_doubles(value).tolist()
        ]
    else:
        texts = [
            "NA" if text is None else text for text in as_strings(r.call("as.character", value))
        ]
    return ", ".join(texts), inherits(value, "AsIs") or inherits(value, "knit_asis")
