import subprocess
import sys

import pytest

from rlite import __version__


@pytest.fixture
def rlite(tmp_path):
    def run(*arguments, script=None, stdin=b""):
        if script is not None:
            (tmp_path / "lab.R").write_bytes(script)
        command = [sys.executable, "-m", "rlite", *arguments]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, timeout=120)
        return done.returncode, *(
            text.decode().replace("\r\n", "\n") for text in (done.stdout, done.stderr)
        )

    return run


def test_runs_code_from_arguments_and_from_standard_input(rlite):
    assert rlite("-e", "x <- 2", "-e", "x + 1") == (0, "[1] 3\n", "")
    assert rlite(stdin=b"1:2\n") == (0, "[1] 1 2\n", "")
    assert rlite("--version")[1] == f"rlite {__version__}\n"


def test_a_script_gets_its_arguments(rlite):
    assert rlite("lab.R", "a", "--b", script=b"cat(commandArgs(TRUE))") == (0, "a --b", "")


def test_an_error_stops_a_script_and_names_its_line(rlite):
    status, stdout, stderr = rlite("lab.R", script=b"1\nwarning('w')\nstop('no')\n2\n")
    assert (status, stdout) == (1, "[1] 1\n")
    assert "Warning message:\nw" in stderr and "Error: no\n  at lab.R:3\n" in stderr


def test_keep_going_passes_errors_of_both_kinds(rlite):
    status, stdout, stderr = rlite("--keep-going", "lab.R", script=b"stop('no')\n1 2\n3\nnothing\n")
    assert (status, stdout) == (1, "[1] 3\n")
    assert "lab.R:2:3" in stderr and "lab.R:4" in stderr


def test_echo_shows_commands_as_typed(rlite):
    assert (
        rlite("--echo", "lab.R", script=b"# sum\n1 +\n 2\n")[1] == "> # sum\n> 1 +\n+  2\n[1] 3\n"
    )


def test_a_script_saved_on_windows_runs(rlite):
    assert rlite("lab.R", script=b"\xef\xbb\xbfx <- 1 # \xb3\xf3d\x9f\r\nx\r\n") == (
        0,
        "[1] 1\n",
        "",
    )
    assert rlite("--encoding", "cp1250", "lab.R", script=b"cat('\xb3')")[1] == "ł"


def test_a_missing_script_is_an_error(rlite):
    status, _, stderr = rlite("absent.R")
    assert status == 1 and stderr.startswith("Error") and "absent.R" in stderr


def test_quit_sets_the_status(rlite):
    assert rlite("-e", "quit(status = 3); 1") == (3, "", "")


def test_scan_reads_the_lines_after_it_as_data(rlite):
    assert rlite("lab.R", script=b"x <- scan(quiet = TRUE)\n1 2\n3\n\nsum(x)\n")[:2] == (
        0,
        "[1] 6\n",
    )
