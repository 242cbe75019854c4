"""Drives the console on an emulated terminal."""

import os
import sys
import time

import pexpect
import pyte

ROWS, COLUMNS = 24, 100


class Console:
    def __init__(self, folder, **environment):
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.Stream(self.screen)
        self.received = ""
        settings = {"TERM": "xterm-256color", "RLITE_PLOTS": "file", "TMPDIR": str(folder)}
        settings["RLITE_HISTORY"] = str(folder / "history")
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "rlite"],
            cwd=folder,
            env=os.environ | settings | environment,
            dimensions=(ROWS, COLUMNS),
            encoding="utf-8",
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

    def wait(self, is_done, seconds=60):
        deadline = time.monotonic() + seconds
        while not is_done():
            assert time.monotonic() < deadline, self.text
            try:
                data = self.process.read_nonblocking(65536, 0.1)
            except pexpect.TIMEOUT:
                continue
            self.received += data
            self.stream.feed(data)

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
