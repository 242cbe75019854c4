import re
from pathlib import Path

import pytest

from rlite.frontends.cli import main
from rlite.frontends.transcript import pasted_code

HANDOUT = """\
Lab 3. Children's height
First we enter the data for 12 children:
> age <- c(18, 19, 20, 21, 22, 23,
+          24, 25, 26,
                     7

27, 28, 29)
> height <− c(76.1, 77, 78.1, 78.2, 78.8, 79.7, 79.9, 81.1, 81.2, 81.8, 82.8, 83.5)
> fit <- lm(height ∼ age)
> coef(fit)
(Intercept)    age
   64.928    0.635
So a child grows 0.64 cm a month, or about 7.6 cm
in 1 year.
8
> predict(fit, data.frame(age = 28.5), interval = ''confidence'')
       fit      lwr      upr
1 83.02483 82.73505 83.31460
> cat(“a − b”, "−\\n")
a − b −
> x <- scan()
1: 2 4
3: 9
4:
Read 3 items
> if (mean(x) > 5) "high"
+ else mean(x)
[1] 5
>
"""


@pytest.fixture
def rlite(tmp_path, monkeypatch, capsys):
    """Runs the command line on a file with this text; gives the status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(option, text):
        Path("lab.txt").write_text(text, encoding="utf-8")
        return main([option, "lab.txt"]), *capsys.readouterr()

    return run


def test_a_handout_runs(rlite):
    status, output, notes = rlite("--transcript", HANDOUT)
    assert status == 0
    assert "64.928322" in output and output.endswith("a − b −\n[1] 5\n")
    assert "∼ as ~" in notes and "'' as \"" in notes


def test_an_error_names_its_line_and_the_rest_runs(rlite):
    status, output, errors = rlite("--transcript", "Intro\n> nope\n> c(1,\n> 1 + 1\n[1] 2\n")
    assert (status, output) == (1, "[1] 2\n")
    assert "lab.txt:2" in errors and "lab.txt:3" in errors


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("x <- c('', '')\nf(''\n", "x <- c('', '')\nf(''\n"),
        ("x <- 5\nif (x\n> 3) '∼'", "x <- 5\nif (x\n> 3) '∼'"),
        ("> f(x==''|y=='', c('',''))", "f(x==''|y=='', c('',''))"),
        ("y ∼ x # it’s fine", "y ~ x # it’s fine"),
        ("> x <- c(1,\n2\n)\n[1] 3", "x <- c(1,\n2\n)"),
        (
            "R> f <- function() {\n+   1\n+ }\n> 5 is prose? No.",
            "f <- function() {\n  1\n}\n5 is prose? No.",
        ),
        ("> see the next page\n> 1", "1"),
    ],
)
def test_pasted_text(text, code):
    assert pasted_code(text)[0] == code


def test_a_true_handout_is_verified(rlite):
    assert rlite("verify", HANDOUT) == (0, "lab.txt: 7 numbers compared, 0 mismatches\n", "")


@pytest.mark.parametrize(
    ("true", "false", "line"),
    [("0.635", "0.636", 12), ("82.73505", "-82.73505", 18), ("[1] 5", "[1] 6", 28),
     ("64.928    0.635", "0.635    64.928", 12)],
)  # fmt: skip
def test_each_mismatch_is_shown(rlite, true, false, line):
    status, report, _ = rlite("verify", HANDOUT.replace(true, false))
    assert status == 1 and f"lab.txt:{line}: shows" in report


def test_any_changed_digit_of_a_summary_is_found(rlite, r):
    output = r("summary(lm(dist ~ speed, cars))")
    assert rlite("verify", f"> summary(lm(dist ~ speed, cars))\n{output}")[0] == 0
    for number in list(re.finditer(r"\d+\.\d{2,}", output))[::3]:
        place = number.end() - 1
        changed = output[:place] + str((int(output[place]) + 3) % 10) + output[place + 1 :]
        assert rlite("verify", f"> summary(lm(dist ~ speed, cars))\n{changed}")[0] == 1


def test_the_width_does_not_matter(rlite, r):
    narrow = r("options(width = 40); head(mtcars, 3); sqrt(1:20)").split(" [1]")
    assert rlite("verify", f"> head(mtcars, 3)\n{narrow[0]}> sqrt(1:20)\n [1]{narrow[1]}")[0] == 0


def test_output_in_comments(rlite):
    assert rlite("verify", "Take a mean.\nmean(1:4)\n## [1] 2.5\n")[0] == 0
    assert "shows 2.6, but rlite prints 2.5" in rlite("verify", "mean(1:4)\n#> [1] 2.6\n")[1]


def test_nothing_to_compare_or_a_failure_is_no_success(rlite):
    assert rlite("verify", "> x <- 1\n")[0] == 1
    assert "the command fails" in rlite("verify", "> 1\n[1] 1\n> nope()\n[1] 3\n")[1]
    assert rlite("verify", "> 1\n[1] 1\n> nope\nError: object 'nope' not found\n")[0] == 0


def test_a_long_command_is_read_in_one_pass(rlite):
    assert rlite("--transcript", "> sum(0,\n" + "+ 1, 1,\n" * 5000 + "+ 0)\n")[1] == "[1] 10000\n"


def test_a_row_with_another_label_is_still_compared(rlite):
    assert "shows 3.6" in rlite("verify", "> iris[1, ]\n1 5.1 3.6 1.4 0.2 virginica\n")[1]
