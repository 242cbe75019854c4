import os
import re
import shutil
import subprocess
import sys

import pytest
from PIL import ImageGrab, features

try:
    for end in os.openpty():
        os.close(end)
except (AttributeError, OSError):
    pytest.skip("the emulated terminal needs a Unix pseudo-terminal", allow_module_level=True)

from terminal import Console


@pytest.fixture
def start(tmp_path):
    consoles = []

    def started(**environment):
        consoles.append(Console(tmp_path, **environment))
        return consoles[-1]

    yield started
    for console in consoles:
        console.close()


def test_editing_completion_and_errors(start):
    console = start()
    console.run("twice <- function(x) {\rx * 2\r}\rtwice(21)", "[1] 42")
    assert "+   x * 2\n+ }" in console.text
    keyword = console.screen.buffer[console.text.split("\n").index("+ }") - 2][len("> twice <- ")]
    assert (keyword.data, keyword.fg) == ("f", "magenta")
    console.run("twic(1)", "Did you mean `twice`?")
    console.type("sd(", "sd(x, na.rm = FALSE)")
    console.type("cars$sp", "cars$sp")
    console.type("\t", "cars$speed")
    console.run(")", "[1] 5.287644")
    console.run("\x1b[200~a <- 5\nif (a > 1) {\n\tcat('pasted', a * 3)\n}\n\x1b[201~", "pasted 15")
    console.run("\x1b[200~> sum(1,\n+ 9 − 2)\n[1] 0\n\x1b[201~", "[1] 8")
    console.run('cat("Your "); name <- readline("name? ")', "Your name?", "Your name? ")
    console.run("Ann\rtoupper(name)", '"ANN"')


def test_ctrl_c_keeps_the_workspace_and_history_lasts(start, tmp_path):
    (tmp_path / ".RData").write_text("precious")
    console = start()
    console.type("kept <- 6 * 7; repeat {}\r", "working for")
    console.type("\x03", "Interrupted")
    console.wait_for_prompt()
    assert "working for" not in console.text
    console.run("kept", "[1] 42")
    console.type("\x04", "replacing .RData")
    console.process.send("n\r")
    console.process.read()
    assert console.process.wait() == 0
    assert (tmp_path / ".RData").read_text() == "precious"
    start().type("\x12repe", "kept <- 6 * 7; repeat {}")


def test_view_and_plot_files(start, tmp_path):
    console = start()
    console.run("plot(cars)", "Plot saved")
    (picture,) = tmp_path.glob("rlite-plots-*/*.png")
    before = picture.read_bytes()
    console.run("abline(h = 50)", "Plot updated")
    assert before.startswith(b"\x89PNG")
    assert picture.read_bytes() != before
    console.type("plot(lm(dist ~ speed, cars))\r")
    for page in (2, 3, 4):
        console.wait(lambda page=page: f"plot-00{page}.png" in console.received)
        console.wait_for_prompt("Hit <Return> to see next plot: ")
        console.type("\r")
    console.wait(lambda: "plot-005.png" in console.received)
    console.wait_for_prompt()
    console.type("View(quakes)\r", "1-22 of 1000")
    console.type("G", "979-1000 of 1000")
    console.wait(lambda: re.search(r"lat +long +depth", console.text))


@pytest.mark.parametrize(
    ("environment", "opening"),
    [({"TERM": "xterm-kitty"}, "\x1b_Ga=T,f=100"), ({"TERM_PROGRAM": "WezTerm"}, "\x1b]1337;File")],
)
def test_inline_plots(start, environment, opening):
    console = start(RLITE_PLOTS="", DISPLAY="", SSH_CONNECTION="remote", **environment)
    console.type("plot(1)\r")
    console.wait(lambda: re.search(re.escape(opening) + r"[^\n]*?iVBORw0KGgo", console.received))


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("the plot window needs Xvfb to stand in for a screen")
    if subprocess.run([sys.executable, "-c", "import tkinter"], capture_output=True).returncode:
        pytest.skip("the plot window needs a Python with Tk")
    if not features.check_feature("xcb"):
        pytest.skip("looking at the plot window needs a Pillow with XCB")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-screen", "0", "900x900x24"]
    command.append("-noreset")  # or it drops a client that connects just as a screenshot ends
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as pipe:
                number = pipe.readline().strip()
            if not number:
                pytest.skip("Xvfb is installed, but cannot start here")
            yield f":{number}"
        finally:
            server.terminate()


def test_the_window_shows_each_addition(start, display):
    def shows(colour):
        picture = ImageGrab.grab(xdisplay=display)
        return any(count > 500 and each == colour for count, each in picture.getcolors(2**24))

    console = start(RLITE_PLOTS="", DISPLAY=display)
    console.type('barplot(1:2, col = "red")\r')
    console.wait(lambda: shows((255, 0, 0)))
    console.type('abline(h = 1, col = "blue", lwd = 9)\r')
    console.wait(lambda: shows((0, 0, 255)) and shows((255, 0, 0)))
    assert "Plot saved" not in console.text
