"""The gap statistic of Tibshirani, Walther and Hastie (2001), for choosing how many clusters."""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.multivariate.distances import pairwise
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Between,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.ts_support import named_dots
from rlite.runtime.build import matrix, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList
from rlite.syntax.deparse import deparse

Rule = Literal["firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax"]


def _log_spread(points: Array, clusters: Array, power: float) -> float:
    groups = (points[clusters == label] for label in distinct(clusters))
    return float(np.log(sum((pairwise(group) ** power).sum() / len(group) for group in groups) / 2))


@builtin(
    'clusGap(x, FUNcluster, K.max, B = 100, d.power = 1, spaceH0 = c("scaledPCA", "original"),'
    " verbose = interactive(), ...)",
)
def cluster_gap(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    funcluster: Function,
    k_max: Annotated[int, Between(2)],
    b: Annotated[int, Between(1)],
    d_power: float,
    spaceh0: Choice,
    verbose: bool,
    dots: Dots,
) -> RList:
    """For each number of clusters, how much tighter they are than those of uniform data."""

    def say(text: str) -> None:
        r.out.write(text if verbose else "")

    def spreads(points: Array) -> list[float]:
        fits = (r.call(funcluster, points, k, dots) for k in range(2, k_max + 1))
        groupings = [np.ones(len(points)), *(as_doubles(r.call("$", f, "cluster")) for f in fits)]
        if any(len(clusters) != len(points) for clusters in groupings):
            raise RError("'FUNcluster' must return a list with a 'cluster' for each row")
        return [_log_spread(points, clusters, d_power) for clusters in groupings]

    points = as_columns(r.call("as.matrix", x))
    say(f"Clustering k = 1,2,..., K.max (= {k_max}): .. ")
    observed = np.array(spreads(points))
    say(f'done\nBootstrapping, b = 1,2,..., B (= {b})  [one "." per sample]:\n')
    centre, count = points.mean(axis=0), len(points)
    axes = np.eye(len(centre))
    if spaceh0 == "scaledPCA":
        axes = as_columns(r.call("svd", points - centre, nu=0)["v"])
    scores = (points - centre) @ axes
    low, high = (np.repeat(edge, count) for edge in (scores.min(axis=0), scores.max(axis=0)))
    simulated = np.empty((b, k_max))
    for done, row in enumerate(simulated, start=1):
        box = as_doubles(r.call("runif", len(low), low, high))
        row[:] = spreads(box.reshape(-1, count).T @ axes.T + centre)
        say(f". {done} \n" if done % 50 == 0 or done == b else ".")
    expected, error = simulated.mean(axis=0), simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / b)
    columns = np.column_stack((observed, expected, expected - observed, error))
    table = matrix(columns, None, ["logW", "E.logW", "gap", "SE.sim"])
    parts = {"Tab": table, "call": call, "spaceH0": spaceh0, "n": count, "B": float(b)}
    return named_list({**parts, "FUNcluster": funcluster}, "clusGap")


@builtin('maxSE(f, SE.f, method = "firstSEmax", SE.factor = 1)')
def chosen_size(f: Doubles, se_f: Doubles, method: Rule, se_factor: float) -> int:
    """The place of a maximum of `f`, or the first that is within a standard error of one."""
    if not len(f) or len(f) != len(se_f):
        raise RError("'f' and 'SE.f' must have the same positive length")
    margin = se_factor * se_f
    allowance = margin[1:] if method == "Tibs2001SEmax" else 0
    stops = np.append(f[:-1] >= f[1:] - allowance, True)
    best = int(np.argmax(f if method.startswith("global") else stops))
    if method in ("firstSEmax", "globalSEmax"):
        best = int(np.argmax(f >= f[best] - margin[best]))
    return best + 1


@method('print.clusGap(x, method = "firstSEmax", SE.factor = 1, ...)', visible=False)
def print_gap(r: Evaluator, x: RList, method: Rule, se_factor: float, dots: Dots) -> Value:
    """Show the gap statistics, and the number of clusters that they point to."""
    _, _, gap, error = as_columns(x["Tab"]).T
    factor = f", SE.factor={se_factor:g}" if "SE" in method else ""
    r.out.lines(['Clustering Gap statistic ["clusGap"] from call:', *deparse(x["call"])])
    r.out.line(
        f"B={as_doubles(x['B'])[0]:.0f} simulated reference sets, k = 1..{len(gap)};"
        f' spaceH0="{as_strings(x["spaceH0"])[0]}"'
    )
    size = chosen_size(gap, error, method, se_factor)
    r.out.line(f" --> Number of clusters (method '{method}'{factor}): {size}")
    r.out.show(x["Tab"], dots)
    return x


@method("plot.clusGap(x, do.arrows = TRUE, arrowArgs = NULL, ...)", visible=False)
def plot_gap(r: Evaluator, x: RList, do_arrows: bool, arrowargs: RList, dots: Dots) -> None:
    """Draw the gap statistics with their standard errors."""
    _, _, gap, error = as_columns(x["Tab"]).T
    sizes, low, high = np.arange(1, len(gap) + 1), gap - error, gap + error
    looks = with_defaults(dots, type="b", xlab="k", ylab="Gap", ylim=[low.min(), high.max()])
    r.call("plot", sizes, gap, looks)
    if do_arrows:
        style = with_defaults(named_dots(arrowargs), length=1 / 16, angle=90, code=3, col="red3")
        r.call("arrows", sizes, low, sizes, high, style)
