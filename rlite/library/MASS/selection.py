"""Choosing the terms of a model."""

from __future__ import annotations

from typing import Any

from rlite.library.api import (
    Caller,
    Choice,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Value,
    builtin,
    method,
)
from rlite.library.stats.stepwise import STEP_OPTIONS, Search, search_direction
from rlite.runtime.attributes import inherits, with_names
from rlite.runtime.build import class_attr, doubles, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import take_rows
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import RList

_RENAMED = {"F value": "F Value", "Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}


def _declare_term_test(name: str, function: str) -> None:
    @method(f"{name}.default(object, ..., sorted = FALSE)")
    def term_test(r: Evaluator, object: Value, dots: Dots, sorted: bool) -> Value:
        """How a model's fit changes with each single term more or less."""
        refits = inherits(object, "negbin") or inherits(object, "multinom")  # from scratch
        table = r.call(f"{function}.default" if refits else function, object, dots)
        names = [_RENAMED.get(each, each) for each in table.names]
        if inherits(object, "glm") and "F Value" in names:
            names[names.index("F Value")] = "F value"
        if sorted and (criterion := table["AIC"] or table["Cp"]) is not None:
            table = take_rows(table, as_doubles(criterion).argsort(kind="stable"))
        return with_names(table, names)


_declare_term_test("dropterm", "drop1")
_declare_term_test("addterm", "add1")


@builtin(f"stepAIC({STEP_OPTIONS}, use.start = FALSE, k = 2, ...)", ignore=("use.start",))
def step_aic(
    r: Evaluator,
    caller: Caller,
    call: MatchedCall,
    object: RList,
    scope: Value | Missing,
    scale: float,
    direction: Choice,
    trace: float,
    keep: Function | None,
    steps: int,
    k: float,
    dots: Dots,
) -> Value:
    """Add and drop single terms for as long as that lowers a model's AIC."""
    search = Search(r, caller, scale, k, trace, keep, dots, "dropterm", "addterm")
    fit: Any = search.run(object, scope, search_direction(call, scope, direction), steps)
    path = assign_dollar(fit["anova"], "Step", strings(as_strings(fit["anova"]["Step"])))
    path = assign_dollar(path, "Df", doubles(abs(as_doubles(path["Df"]))))
    return assign_dollar(
        fit, "anova", path.with_attrs({"class": class_attr(("Anova", "data.frame"))})
    )


@method("print.Anova(x, ...)", visible=False)
def print_anova_path(r: Evaluator, x: RList) -> Value:
    """Show a table of models under its heading, with blanks for missing values."""
    r.out.lines(as_strings(x.attr("heading")))
    table = x.with_attrs({"heading": None, "class": "data.frame"})
    cells = r.call("format", table)
    for place, column in enumerate(table.data):
        text = as_strings(cells.data[place]).copy()
        text[as_doubles(r.call("is.na", column)) == 1] = ""
        cells = r.call("[[<-", cells, place + 1, strings(text))
    r.out.show(cells)
    return x
