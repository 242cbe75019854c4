"""The teaching packages' plots heed their options."""

import re

import pytest

SETUP = """
    suppressMessages({library(car); library(e1071); library(cluster); library(rpart)})
    fit <- lm(mpg ~ wt + hp, mtcars)
    tree <- rpart(Species ~ ., iris)
    drawn <- function(code) {
      svg(path <- tempfile()); set.seed(1); capture.output(code); dev.off(); readLines(path)
    }
"""
OPTIONS = {
    "scatterplot(mpg ~ wt, mtcars%s)": (
        "smooth = list(span = 0.4)", "smooth = list(spread = FALSE)", "regLine = list(lty = 3)",
        "smooth = list(style = 'lines')", "jitter = list(x = 9)", "boxplots = 'x'",
        "regLine = list(method = MASS::rlm)", "cex = 2",
    ),
    "scatterplot(mpg ~ wt | am, mtcars%s)": ("by.groups = FALSE", "legend = list(coords = 'top')"),
    "scatterplotMatrix(airquality[1:3]%s)": (
        "plot.points = FALSE", "use = 'pairwise'", "row1attop = FALSE", "log = 'xy'",
        *(f"diagonal = list(method = '{kind}')" for kind in ("hist", "boxplot", "qqplot", "oned")),
    ),
    "crPlots(fit%s)": ("smooth = list(span = 0.4)", "col.lines = 3:4", "lwd = 4"),
    "avPlots(fit%s)": ("col.lines = 2", "ellipse = TRUE", "marginal.scale = TRUE"),
    "residualPlots(fit%s)": ("col.quad = 2", "linear = FALSE"),
    "qqPlot(fit%s)": ("envelope = list(style = 'lines')", "id = list(location = 'ab')"),
    "mmps(fit%s)": ("key = FALSE", "sd = TRUE", "col.line = 3:4", "smooth = list(span = 0.4)", "id = TRUE"),
    "densityPlot(precip%s)": ("col = 2", "fill = TRUE", "grid = FALSE"),
    "hist(Boot(fit, R = 50), ci = 'perc'%s)": ("estNormal = FALSE", "den.col = 2", "box = FALSE"),
    "plot(tree%s)": ("branch.col = 2", "compress = TRUE, uniform = TRUE"),
    "plot(agnes(trees), which.plots = 1%s)": ("xax.pretty = FALSE",),
    "influencePlot(fit%s)": ("fill = FALSE", "fill.col = 'red'"),
    "clusplot(USArrests, state.region == 'South'%s)": ("span = FALSE", "stand = TRUE", "shade = TRUE"),
    "plot(pam(USArrests, 3), which.plots = 2%s)": ("nmax.lab = 60", "main = 'States'"),
    "{plot(tree); text(tree%s)}": ("fancy = TRUE",),
    "plot(svm(factor(am) ~ wt + hp, mtcars), mtcars%s)": ("color.palette = topo.colors",),
    "plot(tune(svm, mpg ~ wt, data = mtcars, ranges = list(cost = 1:2, gamma = 1:2))%s)": (
        "swapxy = TRUE", "transform.x = log2", "type = 'perspective'",
    ),
    "plot(boot::boot(1:9, function(x, i) mean(x[i]), 99)%s)": ("jack = TRUE",),
}  # fmt: skip


@pytest.mark.parametrize("call", OPTIONS)
def test_each_option_changes_the_picture(r, call):
    changed = ", ".join(f"drawn({call % f', {option}'})" for option in OPTIONS[call])
    code = f"usual <- drawn({call % ''}); cat(sapply(list(drawn({call % ''}), {changed}), identical, usual))"
    assert r(SETUP + code).split() == ["TRUE"] + ["FALSE"] * len(OPTIONS[call])


def test_a_line_is_fitted_on_logarithmic_axes(r):
    """A power law's line is then the one through its first and last points."""
    plain = (
        "x <- 2^(1:8); scatterplot(x, x^2, log = 'xy', smooth = FALSE, boxplots = '', regLine = %s)"
    )
    ends = "lines(range(x), range(x^2), col = 'blue', lwd = 2)"
    fitted, joined = (
        set(re.findall("<path[^>]*>", r(f"{SETUP}cat(drawn({{{code}}}))")))
        for code in (plain % "TRUE", f"{plain % 'FALSE'}; {ends}")
    )
    assert fitted == joined
