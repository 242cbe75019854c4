"""Choosing a model by AIC, a term at a time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.formula.terms import read_terms, terms_of
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Dots,
    Environment,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.coefficient_tables import anova_table, call_lines, rounded
from rlite.library.stats.lm_anova import after_na
from rlite.library.stats.model_frames import with_arguments
from rlite.library.stats.model_generics import updated_call
from rlite.library.stats.scalars import number
from rlite.library.stats.term_scopes import (
    TermSets,
    addable,
    changed_formula,
    droppable,
    scope_terms,
    term_sets,
)
from rlite.library.stats.term_tests import ROWS_CHANGED, case_count
from rlite.runtime.attributes import inherits
from rlite.runtime.build import strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame, row_names
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.subset import dollar
from rlite.runtime.values import Array, RList

STEP_OPTIONS = (
    'object, scope, scale = 0, direction = c("both", "backward", "forward"), trace = 1,'
    " keep = NULL, steps = 1000"
)


class _Visit(NamedTuple):
    change: str
    deviance: float
    residual_df: float
    aic: float
    kept: Value


@dataclass
class Search:
    """A stepwise search; `dropper` and `adder` name the functions that try terms."""

    r: Evaluator
    env: Environment
    scale: float
    k: float
    trace: float
    keep: Function | None
    dots: Dots
    dropper: str = "drop1"
    adder: str = "add1"
    criterion: str = "AIC"
    is_anova: bool = True  # whether the tables of tried terms are

    def _visit(self, fit: Value, change: str) -> _Visit:
        r = self.r
        edf, aic = as_doubles(r.call("extractAIC", fit, self.scale, self.dots, k=self.k)).tolist()
        if not change and (aic != aic or (aic == -np.inf and edf == case_count(r, fit))):
            state = "is not defined" if aic != aic else "is -infinity"
            raise RError(f"AIC {state} for this model, so 'step' cannot proceed")
        if self.trace:
            formula = call_lines(r.call("formula", fit).replace_attrs(None))
            opening = "\nStep" if change else "Start"
            r.out.line(f"{opening}:  AIC={format_number(float(rounded(aic, 2)))}\n{formula}\n")
        deviance = r.call("deviance", fit)
        deviance = aic - self.k * edf if deviance is None else number(deviance)
        kept = None if self.keep is None else r.call(self.keep, fit, aic)
        return _Visit(change, deviance, case_count(r, fit) - edf, aic, kept)

    def _tried(
        self, fit: Value, labels: list[str], sign: str
    ) -> tuple[list[str], dict[str, Array]]:
        function = self.adder if sign == "+" else self.dropper
        options = {"scale": self.scale, "trace": self.trace, "k": self.k}
        table = self.r.call(function, fit, strings(labels), self.dots, **options)
        self.is_anova = inherits(table, "anova")
        rows = [f"{sign} {label}" for label in row_names(table).data[1:]]
        return ["<none>", *rows], {name: as_doubles(column) for name, column in table.items()}

    def _best_change(self, fit: Value, to_drop: list[str], to_add: list[str]) -> str | None:
        rows: list[str] = []
        columns: dict[str, Array] = {}
        if to_drop:
            rows, columns = self._tried(fit, to_drop, "-")
            if len(idle := np.flatnonzero(columns["Df"] == 0)):
                return rows[idle[-1]]
        if to_add:
            more, added = self._tried(fit, to_add, "+")
            if rows:
                added = {name: np.append(columns[name], added[name][1:]) for name in columns}
            rows, columns = rows + more[bool(rows) :], added
        if not rows:
            return None
        self.criterion = "Cp" if "Cp" in columns else "AIC"
        order = np.argsort(columns[self.criterion], kind="stable")
        order = order[columns["Df"][order] != 0]
        if self.trace:
            ranked = {name: column[order] for name, column in columns.items()}
            names = [rows[place] for place in order]
            self.r.out.show(
                anova_table(ranked, names) if self.is_anova else make_frame(ranked, strings(names))
            )
        return rows[order[0]] if order[0] else None

    def _limits(self, fit: Value, scope: Value) -> tuple[TermSets, TermSets | None]:
        if scope is MISSING:
            return {}, term_sets(read_terms(terms_of(fit)))
        lower, upper = (
            (dollar(scope, "lower"), dollar(scope, "upper"))
            if isinstance(scope, RList)
            else (None, scope)
        )
        return (
            {} if lower is None else scope_terms(self.r, fit, lower),
            None if upper is None else scope_terms(self.r, fit, upper),
        )

    def _path(self, visits: list[_Visit], first: Value, last: Value) -> RList:
        changes, deviances, df, aic, _ = (list(column) for column in zip(*visits, strict=True))
        columns: dict[str, Any] = {
            "Step": strings(changes).with_attrs({"class": "AsIs"}),
            "Df": after_na(np.diff(df)),
            "Deviance": after_na(abs(np.diff(deviances)) * (np.diff(df) != 0)),
            "Resid. Df": df,
            "Resid. Dev": deviances,
            self.criterion: aic,
        }
        initial, final = (
            call_lines(self.r.call("formula", fit).replace_attrs(None)) for fit in (first, last)
        )
        heading = ["Stepwise Model Path \nAnalysis of Deviance Table", "\nInitial Model:", initial]
        return make_frame(columns).with_attrs(
            {"heading": strings([*heading, "\nFinal Model:", final, "\n"])}
        )

    def run(self, start: RList, scope: Value, direction: str, steps: int) -> Value:
        r, terms = self.r, terms_of(start)
        fit = assign_dollar(start, "formula", terms)
        fit = assign_dollar(fit, "call", with_arguments(r.call("getCall", fit), {"formula": terms}))
        lower, upper = self._limits(fit, scope)
        visits = [self._visit(fit, "")]
        for _ in range(steps):
            model = term_sets(read_terms(terms_of(fit)))
            to_drop, to_add = (
                droppable(model, lower),
                [] if upper is None else addable(model, upper),
            )
            change = self._best_change(
                fit,
                [] if direction == "forward" else to_drop,
                [] if direction == "backward" else to_add,
            )
            if change is None:
                break
            fit = r.eval(
                updated_call(r, fit, changed_formula(change[0], [change[2:]]), {}), self.env
            )
            if case_count(r, fit) != case_count(r, start):
                raise RError(ROWS_CHANGED)
            if (visit := self._visit(fit, change)).aic >= visits[-1].aic + 1e-7:
                break
            visits.append(visit)
        if self.keep is not None:
            kept = RList([r.call("as.list", visit.kept) for visit in visits])
            fit = assign_dollar(fit, "keep", r.call("do.call", "cbind", kept))
        return assign_dollar(fit, "anova", self._path(visits, start, fit))


def search_direction(call: Any, scope: Value, direction: str) -> str:
    """With neither a scope nor a direction, a search only drops terms."""
    return "backward" if scope is MISSING and "direction" not in (call.names or ()) else direction


@builtin(f"step({STEP_OPTIONS}, k = 2, ...)")
def step(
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
    search = Search(r, caller, scale, k, trace, keep, dots)
    return search.run(object, scope, search_direction(call, scope, direction), steps)
