import pytest

SETUP = """
pupils <- data.frame(Height = c(150, 160, 171), weight = c("41", "n/a", "60"), sex = c("f", "m", "f"))
fit <- lm(dist ~ speed, cars)
total <- 3
writeLines("a", "scores.csv")
"""

CASES = {
    "mean(cars)": "Pick a column, such as cars$speed.",
    "barplot(iris)": "`iris` is a whole data frame",
    "cor(iris)": "Column `Species` of `iris` is not numeric",
    "hist(pupils$sex)": "barplot(table(pupils$sex))",
    "t.test(Sepal.Width ~ Species, iris)": "`iris$Species` has 3 groups",
    "plot(cars$speed, precip)": "`cars$speed` has 50 values, and `precip` has 70.",
    "VADeaths %*% VADeaths": "The left is 5 by 4",
    "lm(dist ~ speed, data = df)": "`df` is a function here, not your data",
    "lm(cars$dist, cars$speed)": "with ~ and not a comma",
    "c(1 2)": "A comma may be missing",
    'print "a"': "print( ... )",
    "exit": "type q()",
    "abline(h = 1)": "Draw one first",
    "par(mfrow = c(20, 20)); plot(1)": "Use fewer panels",
    'plot(1, col = "bleu")': 'Did you mean "blue"?',
    "totl + 1": "Did you mean `total`?",
    "Total": "R tells capitals from small letters",
    "x <- true": "Did you mean `TRUE`?",
    "maen(1:3)": "Did you mean `mean`?",
    "view(cars)": "Did you mean `View`?",
    "iris(1, 2)": "`iris` is not a function",
    "total(2)": "`total` is not a function",
    'file_ext("a.R")': "Run library(tools) first",
    "ggplot(cars)": "package ggplot2",
    "library(mass)": "Did you mean `MASS`?",
    "rnorm(5, maen = 2)": "Did you mean `mean`, an argument of rnorm()?",
    "lm(Height ~ sex)": "Add data = pupils.",
    "mean(Height)": "Write pupils$Height.",
    "lm(height ~ sex, data = pupils)": "`Height`, a column of `pupils`",
    "hist(pupils$height)": "`pupils` has no column `height`. Did you mean `Height`?",
    "mean(pupils$age)": "It has Height, weight, sex.",
    'pupils[, "Sex"]': "Did you mean `sex`",
    "cars[cars$speed > 5]": "put a comma after the test",
    "pupils[pupils$sex == f, ]": 'put it in quotes: "f"',
    "df$x": "`df` is a function here",
    'read.csv("score.csv")': 'Did you mean "scores.csv"?',
    'read.csv("scores")': 'Did you mean "scores.csv"?',
    'read.csv("other.txt")': "The working folder is",
    'read.csv("C:/Users/ann/scores.csv")': "from another computer",
    'setwd("/Users/ann/labs")': "from another computer",
    'read.csv("C:\\Users\\ann.csv")': "a backslash starts an escape",
    "if (NA > 1) 2": "is.na()",
    "if (total == NA) 2": "A comparison with NA is always NA",
    "if (1:2 > 1) 2": "ifelse()",
    "if (total = 3) 1": "write ==",
    'pupils[pupils$sex = "f", ]': "write ==",
    'which(sex = "f")': "with two equals signs",
    "pupils$weight * 2": 'because of entries such as "n/a"',
    "mean(pupils$weight)": 'because of entries such as "n/a"',
    'n <- c("1", "2"); sum(n)': "as.numeric(n)",
    "f <- factor(c(10, 20)); f + 1": "as.numeric(as.character(f))",
    "predict(fit, data.frame(Speed = 10))": "`newdata` needs a column `speed`",
    "speed <- 1:3; predict(fit, newdata = data.frame(x = 10))": "`newdata` needs a column `speed`",
    "m <- lm(cars$dist ~ cars$speed); predict(m, data.frame(speed = 1))": "data = cars",
    "lm(dist ∼ speed, cars)": "Type ~ instead",
    "3 − 1": "Type - instead",
    "print(“a”)": 'Type " instead',
    "print(''a'')": "Two apostrophes",
    "> 1 + 1": "R's prompt",
    "2total": "To multiply",
    "x <- (1, 2)": "write c(",
}


@pytest.mark.parametrize("code", CASES)
def test_one_hint_names_the_cause(r, code):
    r(SETUP)
    hints = [line for line in r.attempt(code)[2].splitlines() if line.startswith("Hint: ")]
    assert len(hints) == 1
    assert CASES[code] in hints[0]


@pytest.mark.parametrize(
    "code", ["qqqzzz", 'stop("no")', '"a" + 1', "pupils$sex * 2", "log(-1)", "1 +* 2"]
)
def test_no_hint_without_a_clear_cause(r, code):
    r(SETUP)
    stderr = r.attempt(code)[2]
    assert stderr
    assert "Hint" not in stderr


def test_the_message_stays_rs_own(r):
    printed = r("total <- 1; tryCatch(totl, error = conditionMessage)")
    assert printed == "[1] \"object 'totl' not found\"\n"


def test_finding_a_hint_runs_no_code(r):
    r('makeActiveBinding("watched", function() cat("ran"), environment())')
    r('delayedAssign("later", cat("ran"))')
    succeeded, stdout, stderr = r.attempt("if (FALSE) watched$x + later$y else wached")
    assert (succeeded, stdout) == (False, "")
    assert "Did you mean `watched`?" in stderr
