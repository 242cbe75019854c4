"""Tables of the effects and means of a designed experiment."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np

from rlite.formula import frame as frames
from rlite.formula.contrasts import codable_factor
from rlite.formula.design import INTERCEPT
from rlite.formula.fits import LinearFit
from rlite.formula.qr import qr_of
from rlite.formula.terms import Terms
from rlite.library.api import (
    Evaluator,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.aov_projections import efficiencies_of, projections, strata_of, unrotated
from rlite.library.stats.coefficient_tables import zapped
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import (
    doubles,
    from_array,
    integers,
    matrix,
    named_list,
    shape_attrs,
    strings,
)
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import is_frame
from rlite.runtime.summation import mean
from rlite.runtime.values import NA_REAL, Array, Character, RList

_FEW_CASES = 500  # whose means are worked out one by one, to the last bit

generic(__name__, "model.tables(x, ...)")


@dataclass
class Cells:
    """The cross-classification of the cases by the variables of a term."""

    names: list[str]
    levels: list[Array]
    codes: Array
    counts: Array
    is_of_factors: bool

    @classmethod
    def of(cls, frame: RList, model: Terms, term: int) -> Cells:
        names = [model.names[place] for place, _ in model.codings[term]]
        factors = [codable_factor(frame[name]) for name in names]
        levels = list(map(levels_of, factors))
        shape = list(map(len, levels))
        codes = np.ravel_multi_index(list(map(factor_codes, factors)), shape, order="F")
        others = [
            n for n in names if not is_factor(frame[n]) and not isinstance(frame[n], Character)
        ]
        if others:
            warn(f"non-factors ignored: {', '.join(others)}")
        counts = np.bincount(codes, minlength=int(np.prod(shape)))
        return cls(names, levels, codes, counts, not others)

    @property
    def is_balanced(self) -> bool:
        return bool(np.ptp(self.counts) == 0)

    def table(self, values: Array) -> Any:
        return from_array(values, shape_attrs(list(map(len, self.levels)), self.levels, self.names))

    def means(self, values: Array) -> Array:
        if len(values) <= _FEW_CASES:
            return np.array(
                [
                    mean(values[self.codes == cell]) if count else NA_REAL
                    for cell, count in enumerate(self.counts.tolist())
                ]
            )
        totals = np.bincount(self.codes, values, len(self.counts))
        return np.where(self.counts > 0, totals / self.counts, NA_REAL)

    @property
    def labels(self) -> list[str]:
        return [":".join(cell[::-1]) for cell in product(*self.levels[::-1])]


def _replications(cells: dict[str, Cells]) -> Value:
    """A count for each term if the design is balanced; else a list, with tables where needed."""
    counted = {label: each for label, each in cells.items() if each.is_of_factors}
    if all(each.is_balanced for each in counted.values()):
        return integers([each.counts[0] for each in counted.values()], list(counted))
    return named_list(
        {
            n: int(c.counts[0]) if c.is_balanced else c.table(c.counts * 1.0)
            for n, c in counted.items()
        }
    )


@builtin("replications(formula, data = NULL, na.action)")
def replications(r: Evaluator, formula: Value, data: Value, na_action: Value | Missing) -> Value:
    """How many cases there are at each level of each term."""
    if data is None and is_frame(formula):
        formula, data = r.call("as.formula", "~ ."), formula
    frame = frames.model_frame(r, formula, data, None, na_action)
    model = frames.frame_terms(frame)
    return _replications({label: Cells.of(frame, model, i) for i, label in enumerate(model.labels)})


@dataclass
class Experiment:
    """A fit's terms, with the share of the response and the error variance that each has."""

    frame: RList
    model: Terms
    shares: dict[str, Array]
    variances: dict[str, float]

    @classmethod
    def of(cls, r: Evaluator, x: RList) -> Experiment:
        if inherits(x, "maov"):
            raise RError("'model.tables' is not implemented for multiple responses")
        frame = r.call("model.frame", x)
        if not inherits(x, "aovlist"):
            fit = LinearFit(x)
            shares, variance = projections(fit), np.float64(fit.rss) / fit.df
            return cls(frame, fit.terms, shares, dict.fromkeys(shares, variance))
        qr, fits = qr_of(x.attr("error.qr")), list(map(LinearFit, x))
        result = cls(frame, fits[0].terms, {}, {})
        for (fit, rows), efficiencies in zip(strata_of(x), efficiencies_of(fits), strict=True):
            for label, share in projections(fit).items():  # a later stratum has the last word
                result.shares[label] = unrotated(qr, rows, share / efficiencies[label])
                result.variances[label] = np.float64(fit.rss) / fit.df / efficiencies[label]
        return result

    def cells(self, chosen: Any = None) -> dict[str, Cells]:
        return {
            label: Cells.of(self.frame, self.model, term)
            for term, label in enumerate(self.model.labels)
            if label in self.shares and (chosen is None or label in chosen)
        }

    def marginal(self, label: str) -> Array:
        """The shares of a term and of all those within it."""
        model = self.model
        members = [set(model.members(term)) for term in range(len(model.labels))]
        own = members[model.labels.index(label)]
        within = [n for n, each in zip(model.labels, members, strict=True) if each <= own]
        shares = np.array([self.shares[n] for n in (INTERCEPT, *within) if n in self.shares])
        return shares.T.dot(np.ones(len(shares)))


def _standard_errors(design: Experiment, cells: dict[str, Cells], kind: str) -> Value:
    errors: dict[str, Value] = {}
    for label, each in cells.items():
        count = [str(each.counts[0])]
        error = np.sqrt(design.variances[label] * (1 + (kind == "means")) / each.counts[0])
        errors[label] = (
            matrix(np.array([[error]]), count, count)
            if kind == "means"
            else doubles([error], count)
        )
    return named_list(errors).with_attrs({"type": kind, "class": "mtable"})


@method(
    'model.tables.aov(x, type = "effects", se = FALSE, cterms, ...)',
    aliases=("model.tables.aovlist",),
)
def model_tables(
    r: Evaluator, x: RList, type: Literal["effects", "means"], se: bool, cterms: Strings | None
) -> RList:
    """For each term of a designed experiment, a table of its effects or of its means."""
    design = Experiment.of(r, x)
    if cterms is not None and not set(cterms) <= set(design.model.labels):
        raise RError("'cterms' argument must match terms in model object")
    cells = design.cells(None if inherits(x, "aovlist") else cterms)
    tables: dict[str, Value] = {}
    if type == "means" and INTERCEPT in design.shares:
        tables["Grand mean"] = mean(design.shares[INTERCEPT])
    for label, each in cells.items():
        values = design.marginal(label) if type == "means" else design.shares[label]
        tables[label] = each.table(each.means(values)).with_attrs({"class": "mtable"})
    parts = {"tables": named_list(tables), "n": _replications(cells)}
    if se and isinstance(parts["n"], RList):
        r.message("Design is unbalanced - use se.contrast() for se's")
    elif se and type == "means" and inherits(x, "aovlist"):
        warn("SEs for type 'means' are not yet implemented")
    elif se:
        parts["se"] = _standard_errors(
            design, {n: c for n, c in cells.items() if c.is_of_factors}, type
        )
    return named_list(parts).with_attrs({"type": type, "class": strings(("tables_aov", "list.of"))})


@method(
    'print.mtable(x, ..., digits = getOption("digits"), quote = FALSE, right = FALSE)',
    visible=False,
)
def print_mtable(r: Evaluator, x: Value, digits: int, quote: bool, right: bool) -> Value:
    """Show a table of effects or means, with blanks for empty cells."""
    bare = r.call("unclass", x)
    if isinstance(bare, RList):
        r.out.show(bare, digits=digits)
        return x
    values = as_doubles(bare)
    cells = strings(format_numbers(zapped(values, digits))).data
    cells[np.isnan(values)] = "  "
    r.out.show(Character(cells, bare.attrs), quote=quote, right=right)
    return x


def _print_with_counts(r: Evaluator, table: Any, counts: Value, digits: int) -> None:
    values = table.shaped()
    both = np.array(
        (values, np.resize(as_doubles(counts), len(table)).reshape(values.shape, order="F"))
    )
    if values.ndim == 1:
        r.out.show(matrix(both, ("", "rep"), table.dimnames[0]), digits=digits)
        return
    first, *others = table.dimnames
    rows = [label for level in first for label in (level, "rep")]
    attrs = shape_attrs(
        (len(rows), *values.shape[1:]), (rows, *others), names_of(table.attr("dimnames"))
    )
    print_mtable(r, from_array(both, attrs), digits, False, False)


@method("print.tables_aov(x, digits = 4L, ...)", visible=False)
def print_tables_aov(r: Evaluator, x: RList, digits: int) -> Value:
    """Show tables of effects or means, with their standard errors."""
    kind, counts, errors = x.attr("type"), x["n"], x["se"]
    r.out.line(f"Tables of {kind}")
    for label, table in x["tables"].items():
        if label == "Grand mean":
            r.out.line(label)
            r.out.show(doubles(as_doubles(table), [""]))
            continue
        r.out.line(f"\n {label} ")
        if isinstance(counts, RList) and label in counts:
            _print_with_counts(r, table, counts[label], digits)
        else:
            print_mtable(r, table, digits, False, False)
    if errors is not None:
        r.out.line(
            f"\nStandard errors {'of effects' if kind == 'effects' else 'for differences of means'}"
        )
        rows = (
            format_numbers(list(map(number, errors)), digits),
            format_numbers(as_doubles(counts)),
        )
        table = matrix(np.array(rows, dtype=object), ("", "replic."), errors.names)
        r.out.show(table, quote=False, right=True)
    return x
