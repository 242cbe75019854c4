"""Reading a command, running it, and showing what came of it."""

from __future__ import annotations

import shutil
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from rlite import __version__
from rlite.frontends.console.editor import Editor
from rlite.frontends.console.terminal import Terminal
from rlite.frontends.process import lasting_objects

if TYPE_CHECKING:
    from rlite.session import Session

_BANNER = f"rlite {__version__}. Type ?name for help, Tab to complete a name, q() to quit.\n"
_USUAL_WIDTH = 80


class Repl:
    """The prompt appears first, and the session loads while the user types."""

    def __init__(self) -> None:
        self.terminal = Terminal()
        self.loading: Future[Session] = Future()
        self.editor = Editor(self.loading)
        self.width = _USUAL_WIDTH  # what the console last set `options(width)` to
        self.editor.when_first_shown(threading.Thread(target=self._load, daemon=True).start)

    def _load(self) -> None:
        try:
            with lasting_objects():
                session = self._new_session()
        except Exception as failure:
            self.loading.set_exception(failure)
        else:
            self.loading.set_result(session)

    def _new_session(self) -> Session:
        from rlite.frontends.console.pager import TerminalPager
        from rlite.frontends.console.plots import choose_screen
        from rlite.graphics.devices import Devices
        from rlite.library.utils.interaction import FrontEnd
        from rlite.session import Session

        terminal = self.terminal
        session = Session(terminal.write, terminal.write_error, terminal.ask, interactive=True)
        r = session.machine
        r.arguments = ["rlite"]
        r.state(Devices).screen = choose_screen(session, terminal)
        r.states[FrontEnd] = TerminalPager(terminal, self.editor.commands)
        return session

    def _prompts(self) -> tuple[str, str]:
        options = self.loading.result().machine.options if self.loading.done() else {}
        return str(options.get("prompt", "> ")), str(options.get("continue", "+ "))

    def _fit_width(self, session: Session) -> None:
        """Output keeps R's 80 columns, unless the terminal is narrower or the user chose."""
        options = session.machine.options
        if options.get("width") == self.width:
            columns = shutil.get_terminal_size().columns
            options["width"] = self.width = max(min(columns, _USUAL_WIDTH), 10)

    def _run(self, session: Session, code: str) -> None:
        from rlite.frontends.transcript import pasted_code
        from rlite.graphics.devices import Devices
        from rlite.runtime.errors import RError

        self._fit_width(session)
        with self.terminal.busy():
            try:
                code, notes = session.perform(partial(pasted_code, code))
                self.terminal.write_error("".join(note + "\n" for note in notes))
                session.run(code, keep_going="\n" in code)
                session.perform(session.machine.state(Devices).flush)
            except RError as error:
                session.report_error(error)

    def _step(self) -> int | None:
        """Read and run one command; give the exit status if it ended the session."""
        self.terminal.finish_line()
        try:
            code = self.editor.read(*self._prompts())
        except EOFError:
            code = "quit()"
        if not code.strip():
            return None
        session = self.loading.result()
        try:
            self._run(session, code)
        except KeyboardInterrupt:
            self.terminal.write_error("\nInterrupted.\n")
        return session.exit_status

    def run(self) -> int:
        self.terminal.write(_BANNER)
        status = None
        while status is None:
            with suppress(KeyboardInterrupt):
                status = self._step()
        self.loading.result().close()
        return status


def run_console() -> int:
    """Run the console until the user quits; give the exit status."""
    return Repl().run()
