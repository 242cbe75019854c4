"""Where the console's plots go: a window, the terminal itself, or a PNG file."""

from __future__ import annotations

import base64
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from rlite.frontends.console.terminal import Terminal
from rlite.graphics.devices import Devices, Output
from rlite.graphics.display import Page
from rlite.graphics.render import on_white, render
from rlite.interpreter.conditions import running_call
from rlite.runtime.code import Call
from rlite.runtime.errors import RError
from rlite.session import Session

DPI = 96
_PAGED_PLOTS = ("plot.lm", "termplot")  # these wait between their pages, as in R
_KITTY_CHUNK = 4096


class Screen(Output):
    """Shows each page when a command ends, and any page that ends before then."""

    name = "X11"

    def __init__(self, session: Session, terminal: Terminal) -> None:
        self.session, self.terminal = session, terminal
        self._shown: tuple[Page | None, int] = (None, 0)

    def show(self, png: bytes, is_new: bool) -> None:
        raise NotImplementedError

    def picture(self, page: Page) -> bytes:
        return render(on_white(page), "png", DPI)

    def page_changed(self, page: Page) -> None:
        is_new, self._shown = page is not self._shown[0], (page, len(page.items))
        self.show(self.picture(page), is_new)

    def page_ended(self, page: Page) -> None:
        if page is self._shown[0] and len(page.items) == self._shown[1]:
            return
        self.page_changed(page)
        devices, call = self.session.machine.state(Devices), running_call()
        asks = any(d.output is self and d.canvas.par["ask"] for d in devices.open.values())
        if asks or (isinstance(call, Call) and call.head in _PAGED_PLOTS):
            self.terminal.ask("Hit <Return> to see next plot: ")


class FileScreen(Screen):
    """A file for each page, rewritten as the page grows. The files outlast the session."""

    _folder: Path | None = None
    _count = 0

    def show(self, png: bytes, is_new: bool) -> None:
        if self._folder is None or not self._folder.is_dir():
            self._folder = Path(tempfile.mkdtemp(prefix="rlite-plots-"))
        self._count += is_new
        path = self._folder / f"plot-{self._count:03}.png"
        path.write_bytes(png)
        self.terminal.finish_line()
        self.terminal.write_error(f"Plot {'saved' if is_new else 'updated'}: {path}\n")


class InlineScreen(Screen):
    """iTerm2's protocol for images, which several other terminals also know."""

    size = (7.0, 5.0)

    def escaped(self, data: str) -> str:
        return f"\x1b]1337;File=inline=1:{data}\a"

    def show(self, png: bytes, is_new: bool) -> None:
        self.terminal.finish_line()
        self.terminal.write(self.escaped(base64.b64encode(png).decode()) + "\n")


class KittyScreen(InlineScreen):
    def escaped(self, data: str) -> str:
        return "".join(
            f"\x1b_G{'' if start else 'a=T,f=100,q=2,'}m={int(start + _KITTY_CHUNK < len(data))};"
            f"{data[start : start + _KITTY_CHUNK]}\x1b\\"
            for start in range(0, len(data), _KITTY_CHUNK)
        )


class WindowScreen(FileScreen):
    """A window in a process of its own, so it stays alive while R code runs.

    If no window can be opened, plots go to files.
    """

    _window: subprocess.Popen[bytes] | None = None
    _window_size: tuple[float, float] | None = None  # once the user has changed it
    _has_failed = False

    def _open(self) -> None:
        window = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("window.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C in the console must not close it
        )
        assert window.stdout is not None
        self._has_failed = not window.stdout.readline()
        self._window, self._window_size = window, None
        threading.Thread(
            target=self._follow_size, args=(window,), name="rlite-size", daemon=True
        ).start()

    def _follow_size(self, window: subprocess.Popen[bytes]) -> None:
        for line in window.stdout or ():
            width, height = map(int, line.split())
            self._window_size = (width / DPI, height / DPI)
            with suppress(RError):
                self.session.perform(self._redraw)
        window.wait()

    def _redraw(self) -> None:
        if self._shown[0] is not None and self._window is not None:
            self.show(self.picture(self._shown[0]), False)

    def picture(self, page: Page) -> bytes:
        for device in self.session.machine.state(Devices).open.values():
            if self._window_size is not None and device.canvas.page is page:
                with suppress(RError):  # the window is too small for the margins
                    page = device.page_at(self._window_size) or page
        return super().picture(page)

    def show(self, png: bytes, is_new: bool) -> None:
        if not self._has_failed and (self._window is None or self._window.poll() is not None):
            self._open()
        if self._has_failed or self._window is None or self._window.stdin is None:
            return super().show(png, is_new)
        with suppress(OSError):  # the user has just closed the window
            self._window.stdin.write(base64.b64encode(png) + b"\n")
            self._window.stdin.flush()
        return None

    def close(self) -> None:
        window, self._window = self._window, None
        if window is not None and window.stdin is not None:
            with suppress(OSError):
                window.stdin.close()


_SCREENS = {"window": WindowScreen, "kitty": KittyScreen, "iterm": InlineScreen, "file": FileScreen}


def _best_screen() -> str:
    environ = os.environ
    is_desktop = sys.platform in ("win32", "darwin") and "SSH_CONNECTION" not in environ
    if (is_desktop or environ.get("DISPLAY")) and importlib.util.find_spec("_tkinter"):
        return "window"
    if "TMUX" in environ:
        return "file"
    if environ.get("TERM") in ("xterm-kitty", "xterm-ghostty"):
        return "kitty"
    programs = {environ.get("TERM_PROGRAM"), environ.get("LC_TERMINAL")}
    return "iterm" if programs & {"iTerm.app", "iTerm2", "WezTerm", "mintty"} else "file"


def choose_screen(session: Session, terminal: Terminal) -> Screen:
    """The screen that `RLITE_PLOTS` names, or else the best that this computer has."""
    kind = _SCREENS.get(os.environ.get("RLITE_PLOTS", "")) or _SCREENS[_best_screen()]
    return kind(session, terminal)
