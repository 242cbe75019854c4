"""Drives the console on an emulated terminal."""

import os
import signal
import sys
import time

import pexpect
import pyte

ROWS, COLUMNS = 24, 100
PATIENCE = 120  # seconds, for a busy machine
_OF_THE_HOST = (
    "COLUMNS", "LINES", "NO_COLOR", "TMUX", "TERM_PROGRAM", "LC_TERMINAL", "PROMPT_TOOLKIT_NO_CPR",
)  # fmt: skip


class Console:
    def __init__(self, folder, **environment):
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.Stream(self.screen)
        self.received = ""
        settings = {"TERM": "xterm-256color", "RLITE_PLOTS": "file", "TMPDIR": str(folder)}
        settings |= {"RLITE_HISTORY": str(folder / "history"), "PYTHONUTF8": "1"}
        inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_HOST}
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "rlite"],
            cwd=folder,
            env=inherited | settings | environment,
            dimensions=(ROWS, COLUMNS),
            encoding="utf-8",
            timeout=PATIENCE,
            # A shell's background job ignores Ctrl-C, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.process.delaybeforesend = None
        self.screen.write_process_input = self.process.send  # answers "where is the cursor?"
        self.wait_for_prompt()

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    @property
    def line(self):
        """The text before the cursor."""
        return self.screen.display[self.screen.cursor.y][: self.screen.cursor.x]

    def wait(self, is_done):
        """Read until the condition holds. Only the console's output is waited for, not a clock."""
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline, f"gave up waiting, with this screen:\n{self.text}"
            self._read(0.2)
            while self._read(0.01):  # half of a redrawn line can look like a fresh prompt
                pass

    def _read(self, seconds):
        try:
            data = self.process.read_nonblocking(65536, seconds)
        except pexpect.TIMEOUT:
            return False
        except pexpect.EOF:
            raise AssertionError(f"the console ended, with this screen:\n{self.text}") from None
        self.received += data
        self.stream.feed(data)
        return True

    def wait_for(self, text):
        self.wait(lambda: text in self.text)

    def wait_for_prompt(self, prompt="> "):
        self.wait(lambda: self.line == prompt)

    def type(self, keys, expected=None):
        self.process.send(keys)
        if expected is not None:
            self.wait_for(expected)

    def run(self, command, expected, prompt="> "):
        """Enter a command, and wait for some of its output and the next prompt."""
        self.type(command + "\r", expected)
        self.wait_for_prompt(prompt)

    def close(self):
        self.process.close(force=True)
