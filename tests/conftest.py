import time

import pytest
from hypothesis import settings

from rlite.runtime.code import Symbol
from rlite.session import Session

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


class Transcript:
    """A session that keeps what it prints."""

    def __init__(self):
        self.stdout, self.stderr = [], []
        self.session = Session(self.stdout.append, self.stderr.append, lambda prompt: None)

    def attempt(self, code):
        """Whether the code ran without error, then its stdout and its stderr."""
        self.stdout.clear()
        self.stderr.clear()
        succeeded = self.session.run(code)
        return succeeded, "".join(self.stdout), "".join(self.stderr)

    def __call__(self, code):
        """What the code prints; it must not fail."""
        succeeded, stdout, stderr = self.attempt(code)
        assert succeeded, stderr
        return stdout

    def error(self, code):
        """What the code writes to stderr; it must fail."""
        succeeded, _, stderr = self.attempt(code)
        assert not succeeded
        return stderr


@pytest.fixture
def r(tmp_path, monkeypatch):
    """A fresh session in an empty working folder, in UTC."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "UTC")
    getattr(time, "tzset", lambda: None)()
    transcript = Transcript()
    yield transcript
    transcript.session.close()


@pytest.fixture(scope="module")
def shared_r():
    """One session for a whole module, for property tests."""
    transcript = Transcript()
    yield transcript
    transcript.session.close()


@pytest.fixture
def names_restored():
    """A script that rebinds `+` would keep all later tests out of machine code."""
    before = {name for name, symbol in Symbol.table.items() if symbol.shadowed}
    yield
    for name, symbol in Symbol.table.items():
        symbol.shadowed = name in before
