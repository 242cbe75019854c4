"""Tukey's honest significant differences."""

from __future__ import annotations

import numpy as np

from rlite.estimation.distributions import ptukey, qtukey
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import like
from rlite.library.api import (
    Dots,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.aov_tables import Cells, Experiment
from rlite.library.stats.coefficient_tables import rounded
from rlite.library.stats.scalars import number
from rlite.runtime.build import (
    matrix,
    named_list,
    strings,
)
from rlite.runtime.coerce import as_strings
from rlite.runtime.subset import subset
from rlite.runtime.values import Array, RList

generic(__name__, "TukeyHSD(x, which, ordered = FALSE, conf.level = 0.95, ...)")


def _comparisons(cells: Cells, means: Array, fit: LinearFit, ordered: bool, level: float) -> Value:
    ranking = np.argsort(means, kind="stable") if ordered else np.arange(len(means))
    earlier, later = (ranking[places] for places in np.triu_indices(len(means), 1))
    differences, labels = means[later] - means[earlier], cells.labels
    variance = fit.residuals @ fit.residuals / fit.df  # unweighted, as the counts are
    errors = np.sqrt(variance / 2 * (1 / cells.counts[later] + 1 / cells.counts[earlier]))
    known, df = ~np.isnan(differences), float(fit.df)
    margins = errors * qtukey(level, float(len(means)), df, 1.0)
    table = np.array((differences, differences - margins, differences + margins, differences))
    table[3, known] = ptukey(
        abs(differences / errors)[known], float(len(means)), df, 1.0, lower=False
    )
    rows = [f"{labels[a]}-{labels[b]}" for a, b in zip(later, earlier, strict=True)]
    return matrix(table.T, rows, ("diff", "lwr", "upr", "p adj"))


@method("TukeyHSD.aov(x, which = seq_along(tabs), ordered = FALSE, conf.level = 0.95, ...)")
def tukey_hsd(
    r: Evaluator, x: RList, which: Value | Missing, ordered: bool, conf_level: float
) -> RList:
    """Simultaneous intervals for the differences between all the means of each term."""
    design, fit = Experiment.of(r, x), LinearFit(x)
    cells = design.cells()
    if not any(each.is_of_factors for each in cells.values()):
        raise RError("no factors in the fitted model")
    wanted = as_strings(subset(strings(list(cells), list(cells)), (which,))).tolist()
    chosen = [label for label in wanted if label in cells and cells[label].is_of_factors]
    if not chosen:
        raise RError("'which' specified no factors")
    if len(chosen) < len(wanted):
        warn("'which' specified some non-factors which will be dropped")
    tables = {
        label: _comparisons(
            cells[label], cells[label].means(design.marginal(label)), fit, ordered, conf_level
        )
        for label in chosen
    }
    attrs = {"orig.call": x["call"], "conf.level": conf_level, "ordered": ordered}
    return named_list(tables, ("TukeyHSD", "multicomp")).with_attrs(attrs)


def _family_level(x: RList) -> str:
    return f"{format_number(100 * number(x.attr('conf.level')), 2)}% family-wise confidence level"


@method('print.TukeyHSD(x, digits = getOption("digits"), ...)', visible=False)
def print_tukey_hsd(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show Tukey's comparisons."""
    r.out.line(f"  Tukey multiple comparisons of means\n    {_family_level(x)}")
    if x.attr("ordered") is True:
        r.out.line("    factor levels have been ordered")
    r.out.line(f"\nFit: {r.deparse(x.attr('orig.call'))}\n")
    tables = {}
    for label, table in x.items():
        values = table.shaped().copy()
        values[:, 3] = rounded(values[:, 3], digits)
        tables[label] = like(table, values)
    r.call("print.default", named_list(tables), dots, digits=digits)
    return x


@method("plot.TukeyHSD(x, ...)", visible=False)
def plot_tukey_hsd(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Draw the interval for each difference."""
    for label, table in x.items():
        centre, lower, upper = table.shaped().T[:3]
        heights = np.arange(len(centre), 0, -1.0)
        frame = with_defaults(dots, type="n", axes=False, xlab="", ylab="")
        r.call("plot", np.append(lower, upper), np.tile(heights, 2), frame)
        looks = dots.without("xlim", "ylim", "main", "xlab", "ylab")
        r.call("axis", 1, looks)
        r.call("axis", 2, looks, at=heights, labels=table.dimnames[0])
        r.call("abline", h=heights, lty=1, lwd=0.5, col="lightgray")
        r.call("abline", v=0, lty=2, lwd=0.5)
        r.call("segments", lower, heights, upper, heights, looks)
        ends, thrice = np.concatenate((centre, lower, upper)), np.tile(heights, 3)
        r.call("segments", ends, thrice - 0.1, ends, thrice + 0.1, looks)
        r.call("title", main=f"{_family_level(x)}\n", xlab=f"Differences in mean levels of {label}")
        r.call("box")
