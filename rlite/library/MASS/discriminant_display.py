"""Printing and plotting a discriminant analysis."""

from __future__ import annotations

from rlite.formula import frame as frames
from rlite.library.api import (
    Caller,
    Dots,
    Evaluator,
    LazyDots,
    Value,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.MASS.discriminants import new_cases, training_argument
from rlite.library.stats.coefficient_tables import call_lines, rounded
from rlite.library.stats.model_frames import refitted_frame
from rlite.runtime.build import doubles, matrix
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList


@method("print.lda(x, ...)", visible=False, aliases=("print.qda",))
def print_discriminants(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the priors and means of the groups, and any linear discriminants."""
    call = x["call"]
    names = None if call.names is None else (None, *call.names[1:])
    r.out.line(f"Call:\n{call_lines(Call(call.function, call.args, names))}")
    r.out.line("\nPrior probabilities of groups:")
    r.out.show(x["prior"], dots)
    r.out.line("\nGroup means:")
    r.out.show(x["means"], dots)
    if x["svd"] is not None:
        r.out.line("\nCoefficients of linear discriminants:")
        r.out.show(x["scaling"], dots)
        if len(squares := as_doubles(x["svd"]) ** 2) > 1:
            r.out.line("\nProportion of trace:")
            r.out.show(doubles(rounded(squares / squares.sum(), 4), x["scaling"].dimnames[1]), dots)
    return x


@method(
    'plot.lda(x, panel, ..., cex = 0.7, dimen, abbrev = FALSE, xlab = "LD1", ylab = "LD2")',
    aliases=("pairs.lda",),
    visible=False,
)
def plot_lda(
    r: Evaluator,
    caller: Caller,
    x: RList,
    dots: LazyDots,
    cex: Value,
    dimen: int | None,
    abbrev: int,
    xlab: Value,
    ylab: Value,
) -> None:
    """Draw the cases on their discriminants, each marked with its group."""
    if x["terms"] is None:
        grouping = training_argument(r, x, "grouping", caller)
    else:
        grouping = frames.model_response(refitted_frame(r, x, Dots([])))
    values, scaling = new_cases(r, x, None, caller)[0], x["scaling"].shaped()[:, :dimen]
    scores = (values - x["means"].shaped().mean(axis=0)) @ scaling
    marks = r.call("as.character", grouping)
    marks = r.call("abbreviate", marks, abbrev) if abbrev else marks
    if scores.shape[1] == 1:
        r.call("ldahist", scores[:, 0], grouping, dots, xlab=xlab)
    elif scores.shape[1] == 2:
        r.call("eqscplot", *scores.T, with_defaults(dots, xlab=xlab, ylab=ylab, type="n"))
        r.call("text", *scores.T, marks, dots.without("xlim", "ylim", "main"), cex=cex)
    else:
        named = matrix(scores, None, x["scaling"].dimnames[1][:dimen])
        r.call("pairs", named, with_defaults(dots, pch=r.call("substr", marks, 1, 1), cex=cex))
