import pytest

from rlite.interpreter import hotspots
from rlite.interpreter.native import program


@pytest.fixture
def machine_runs(monkeypatch):
    """Sends every loop and function to machine code at once, and lists how each run ended."""
    runs = []
    run = program.Program.run
    monkeypatch.setattr(program.Program, "run", lambda *args: runs.append(run(*args)) or runs[-1])
    for name in ("WARM_UP", "COMPILING", "LOADING", "ENTERING", "CALLING", "CONVERTING"):
        monkeypatch.setattr(hotspots, name, 0)
    monkeypatch.setattr(hotspots, "GAIN", -1)
    monkeypatch.setenv("RLITE_DEBUG", "1")  # so that a fault in compiling is an error
    return runs
