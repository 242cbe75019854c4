"""Tables and long text, one screen at a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window

from rlite.frontends.console.terminal import Terminal
from rlite.library.utils.interaction import FrontEnd, Pages

_FAR = 10**12
# How far each key moves: in rows, in screens, and in characters to the right.
_MOVES = {
    "down": (1, 0, 0), "j": (1, 0, 0), "enter": (1, 0, 0), "up": (-1, 0, 0), "k": (-1, 0, 0),
    "pagedown": (0, 1, 0), "space": (0, 1, 0), "pageup": (0, -1, 0), "b": (0, -1, 0),
    "home": (-_FAR, 0, 0), "g": (-_FAR, 0, 0), "end": (_FAR, 0, 0), "G": (_FAR, 0, 0),
    "right": (0, 0, 20), "l": (0, 0, 20), "left": (0, 0, -20), "h": (0, 0, -20),
}  # fmt: skip


class _Viewer:
    def __init__(self, pages: Pages) -> None:
        self.pages, self.top, self.left = pages, 0, 0
        self.lines = lru_cache(maxsize=1)(pages.lines)
        bindings = KeyBindings()
        for key, move in _MOVES.items():
            bindings.add(key)(partial(self._move, *move))
        for key in ("q", "escape", "c-c", "c-d"):
            bindings.add(key, eager=True)(lambda event: event.app.exit())
        body = Window(FormattedTextControl(self._body, show_cursor=False))
        status = Window(FormattedTextControl(self._status), height=1, style="reverse")
        layout = Layout(HSplit([body, status]))
        self.app: Application[None] = Application(layout, key_bindings=bindings, full_screen=True)

    @property
    def height(self) -> int:
        return max(self.app.output.get_size().rows - 1 - self.pages.has_header, 1)

    def _visible(self) -> list[str]:
        return self.lines(self.top, min(self.top + self.height, self.pages.rows))

    def _move(self, rows: int, screens: int, columns: int, event: KeyPressEvent) -> None:
        wanted = self.top + rows + screens * self.height
        self.top = max(min(wanted, self.pages.rows - self.height), 0)
        hidden = max(map(len, self._visible()), default=0) - self.app.output.get_size().columns
        self.left = max(min(self.left + columns, hidden), 0)

    def _body(self) -> StyleAndTextTuples:
        return [
            ("bold" if self.pages.has_header and not number else "", line[self.left :] + "\n")
            for number, line in enumerate(self._visible())
        ]

    def _status(self) -> str:
        count = self.pages.rows
        shown = f"{min(self.top + 1, count)}-{min(self.top + self.height, count)} of {count}"
        return f" {self.pages.title}: {shown}. Arrows and Space move, q closes."


class TerminalPager(FrontEnd):
    def __init__(self, terminal: Terminal, commands: Callable[[], list[str]]) -> None:
        self.terminal, self.commands = terminal, commands

    def page(self, pages: Pages) -> None:
        viewer = _Viewer(pages)
        if not pages.has_header and pages.rows < viewer.height:
            return super().page(pages)
        self.terminal.finish_line()
        with self.terminal.lent():
            return viewer.app.run()

    def history(self) -> list[str]:
        return self.commands()
