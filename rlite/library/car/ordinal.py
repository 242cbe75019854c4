"""Brant's (1990) test that the odds of an ordinal model are proportional."""

from __future__ import annotations

import numpy as np

from rlite.estimation.distributions import pchisq
from rlite.estimation.hypothesis.regression import wald
from rlite.formula.design import Design
from rlite.formula.frame import model_response, model_weights
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method, not_supported
from rlite.library.stats.htest import joined
from rlite.runtime.attributes import inherits
from rlite.runtime.build import matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.values import NA_REAL, Array, RList


def _separate_logits(r: Evaluator, x: Array, codes: Array) -> tuple[Array, Array]:
    """The slopes for being above each level, and their covariance by (level, slope) twice."""
    family = r.call("binomial")
    fits = [r.call("glm.fit", x, 1.0 * (codes > j), family=family) for j in range(codes.max())]
    chances = [as_doubles(fit["fitted.values"]) for fit in fits]
    effects = [np.linalg.solve(x.T * (p * (1 - p)) @ x, x.T)[1:] for p in chances]
    blocks = [
        [
            left * (chances[max(j, k)] - chances[j] * chances[k]) @ right.T
            for k, right in enumerate(effects)
        ]
        for j, left in enumerate(effects)
    ]
    return np.array([as_doubles(fit["coefficients"])[1:] for fit in fits]), np.block(blocks)


@builtin("poTest(model, ...)")
def proportional_odds_test(r: Evaluator, model: RList) -> RList:
    """Test whether each slope of a `polr` fit is the same for every division of the response."""
    if not inherits(model, "polr") or joined(model["method"]) != "logistic":
        raise RError("test for proportional odds is only for the logistic model")
    if model_weights(frame := r.call("model.frame", model)) is not None:
        raise not_supported("a model with weights")
    design, response = Design(model["terms"], frame, model["contrasts"]), model_response(frame)
    slopes, covariance = _separate_logits(r, design.array(), factor_codes(response))
    (cuts, width), tests = slopes.shape, []
    for chosen in (np.eye(width), *np.eye(width)[:, None]):
        contrasts = np.kron(np.diff(np.eye(cuts), axis=0), chosen)
        statistic = wald(contrasts @ slopes.ravel(), contrasts @ covariance @ contrasts.T)
        tests.append((statistic, len(contrasts), pchisq(statistic, len(contrasts), lower=False)))
    estimates = np.column_stack((as_doubles(model["coefficients"]), slopes.T))
    table = np.hstack((np.vstack((np.full(1 + cuts, NA_REAL), estimates)), tests))
    above = [f"b[>{level}]" for level in levels_of(response)[:-1]]
    titles = ["b[polr]", *above, "Chisquare", "df", "Pr(>Chisq)"]
    shown = matrix(table, ["Overall", *design.names[1:]], titles)
    return named_list({"call": model["call"], "table": shown}, "poTest")


@method("print.poTest(x, digits = 3, ...)", visible=False)
def print_odds_test(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the separate slopes, and the tests that they are equal."""
    r.out.line("\nTests for Proportional Odds")
    r.out.show(x["call"])
    r.out.line()
    looks = {"has_Pvalue": True, "na_print": "", "tst_ind": x["table"].dim[1] - 2}
    r.call("printCoefmat", x["table"], dots, digits=digits, cs_ind=RList([]), **looks)
    return x
