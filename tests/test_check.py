import json
from pathlib import Path

import pytest

from rlite.frontends.cli import main


@pytest.fixture
def problems(tmp_path, monkeypatch, capsys):
    """The line, kind and message of each problem in a lab with this text."""
    monkeypatch.chdir(tmp_path)
    Path("Marks.csv").write_text("a\n1\n")

    def check(text, name="lab.R"):
        Path(name).write_text(text, encoding="utf-8")
        status = main(["check", "--json", name])
        (lab,) = json.loads(capsys.readouterr().out)["labs"]
        assert status == (not lab["ready"]) == bool(lab["problems"])
        return [(p["line"], p["kind"], p["message"]) for p in lab["problems"]]

    return check


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("x <- (1 +* 2)", "syntax", "unexpected '*'"),
        ("library(nowhere)", "package", "nowhere"),
        ("nowhere::f(1)", "package", "nowhere"),
        ('lapply(c("MASS", "nowhere"), library, character.only = TRUE)', "package", "nowhere"),
        ("maen(1)", "function", "there is mean()"),
        ("kable(cars)", "function", "library(knitr)"),
        ("sapply(1:2, nowhere)", "function", "nowhere()"),
        ("nowhere(x) <- 1", "function", "nowhere<-"),
        ("lm(y ~ nowhere(x))", "function", "nowhere()"),
        ("rnorm(1, average = 2)", "argument", "unused argument"),
        ('saveRDS(1, "a", refhook = identity)', "argument", "'refhook'"),
        ('setwd("C:/Users/me")', "absolute path", "C:/Users/me"),
        ('name <- "marks.csv"; read.csv(name)', "missing path", "there is 'Marks.csv'"),
    ],
)
def test_finds(problems, code, kind, words):
    ((line, found, message),) = problems(f"1\n{code}\n")
    assert (line, found) == (2, kind) and words in message


def test_a_labs_own_functions_and_files_are_no_alarms(problems):
    Path("tools.R").write_text("library(magrittr); helper <- function(x) x")
    code = """
        source("tools.R"); file.create("ran")
        twice <- function(f, ...) f(f(...)); "%+%" <- paste; assign("made", sum)
        `first<-` <- function(x, value) x
        helper(twice(made, 1) %+% 2); first(x) <- 1; 1:2 %>% rep(times = 2)
        object$method(); plot(1, main = expression(frac(a, b))); aov(y ~ x + Error(s))
        write.csv(cars, "out.csv"); read.csv("out.csv"); read.csv(file.path(".", "Marks.csv"))
        try(nowhere()); read.csv("https://example.org/a.csv")"""
    assert problems(code) == []
    assert not Path("ran").exists()


def test_reads_the_chunks_of_a_document(problems):
    text = "Text (\n```{r, eval=FALSE}\nskipped(\n```\n```{r}\nfirst()\n```\nSee `r second()`.\n"
    assert [line for line, _, _ in problems(text, "lab.Rmd")] == [6, 8]


def test_a_folder_gets_a_verdict_for_each_lab(problems, capsys):
    Path("good.R").write_text("1")
    Path("bad.R").write_text("a b\nnowhere()\nc d\n")
    assert main(["check", "."]) == 1
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "bad.R: needs work (2 syntax errors, 1 function)",
        "good.R: ready",
        "1 of 2 labs are ready",
    ]
    assert main(["check", "absent"]) == 1
