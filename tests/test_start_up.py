"""What a short script loads, and how its process ends."""

import subprocess
import sys

import pytest

# Each of these takes from a twentieth of a short lab's time to several times all of it.
SLOW = {"scipy", "matplotlib", "PIL", "llvmlite", "pyarrow", "numpy.ma", "numpy.random", "lark"}
SLOW |= {"numpy.typing", "numpy._typing"}


def rlite(folder, code, *flags):
    command = [sys.executable, *flags, "-m", "rlite", "-e", code]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    "lab",
    [
        "set.seed(1); x <- rnorm(100); summary(x); hist(x); t.test(x); qqnorm(x); choose(9, 3)",
        "fit <- lm(mpg ~ wt, mtcars); summary(fit); anova(fit); plot(fit); confint(fit)",
        "write.csv(iris, 'a.csv'); d <- read.csv('a.csv'); str(d); table(d$Species); boxplot(d[2:5])",
        "TukeyHSD(aov(len ~ factor(dose), ToothGrowth)); prcomp(USArrests); chisq.test(1:3)",
        "cor(cars); var(1:9); format(as.Date('2020-01-01') + 1); Sys.time()",
    ],
)
def test_a_usual_lab_loads_no_slow_module(tmp_path, lab):
    done = rlite(tmp_path, lab, "-X", "importtime")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "rlite.session" in loaded
    assert not loaded & SLOW


def test_postponed_modules_work_once_they_are_wanted():
    code = """
from rlite.frontends.process import fewer_imports
import io, sys
with fewer_imports():
    import inspect, numpy
assert "platform" not in sys.modules and "numpy._typing" not in sys.modules
import numpy.typing
assert numpy.typing.NDArray is not list and inspect.getsource(inspect.getsource)
numpy.save(io.BytesIO(), numpy.array([None]))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_leaving_quickly_loses_nothing(tmp_path):
    code = "out <- file('a.txt', 'w'); cat('kept', file = out); plot(1); pdf(tempfile()); cat(tempdir()); q(status = 3)"
    done = rlite(tmp_path, code)
    assert (done.returncode, done.stderr) == (3, "") and (tmp_path / "a.txt").read_text() == "kept"
    assert (tmp_path / "Rplots.pdf").read_bytes().endswith(b"%%EOF\n")
    assert done.stdout and not (tmp_path / done.stdout).exists()
