import pytest

from rlite.frontends.completion import complete, signature_at

SETUP = """
pupils <- data.frame(height = 1:3, `shoe size` = 4:6, check.names = FALSE)
nested <- list(inner = list(deep = 1))
fit <- lm(dist ~ speed, cars)
dir.create("data"); writeLines("a", "data/scores.csv")
Point <- setClass("Point", slots = c(across = "numeric")); point <- Point(across = 1)
"""


def choices(r, code):
    """The completions where the code has a bar."""
    return [c.text for c in complete(r.session, code.replace("|", ""), code.index("|"))]


@pytest.mark.parametrize(
    ("code", "first"),
    [
        ("pup|", "pupils"),
        ("read.cs|", "read.csv"),
        ("mean(x, na|", "na.rm = "),
        ("predict(fit, interv|", "interval = "),
        ("pupils$|", "height"),
        ("pupils$sh|", "`shoe size`"),
        ("nested$inner$|", "deep"),
        ("point@|", "across"),
        ("lm(y ~ hei|", "height"),
        ("lm(dist ~ spe|, data = cars)", "speed"),
        ('pupils[, "hei|', "height"),
        ("library(MA|", "MASS"),
        ("tools::toT|", "toTitleCase"),
        ("data(Tooth|", "ToothGrowth"),
        ('read.csv("da|', "data/"),
        ('read.csv("data/s|', "scores.csv"),
    ],
)
def test_the_likeliest_completion_comes_first(r, code, first):
    r(SETUP)
    assert choices(r, code)[0] == first


def test_nothing_is_offered_in_a_comment(r):
    assert choices(r, "1 # mea|") == []


def test_completion_runs_no_user_code(r):
    r("""
    runs <- 0
    noisy <- function(...) { runs <<- runs + 1; list(a = 1) }
    makeActiveBinding("active", noisy, environment())
    delayedAssign("promised", noisy())
    odd <- structure(list(b = 1), class = "odd")
    names.odd <- `$.odd` <- length.odd <- noisy
    """)
    for code in ("active$|", "promised$|", "noisy()$|", "odd$b$|", "active(|", "lm(y ~ |"):
        choices(r, code)
        signature_at(r.session, code[:-1])
    assert r("runs") == "[1] 0\n"


def test_the_signature_is_of_the_innermost_open_call(r):
    r("own <- function(a, b = 2) NULL")
    assert signature_at(r.session, 'sd(own(c(1), ")", ') == "own(a, b = 2)"
    assert signature_at(r.session, "sd(own(1), ") == "sd(x, na.rm = FALSE)"
    assert signature_at(r.session, "sd(1)") == ""
