"""Which terms may enter or leave a model."""

from __future__ import annotations

from collections.abc import Sequence

from rlite.formula.terms import (
    Terms,
    as_formula,
    make_formula,
    make_terms,
    read_terms,
    sum_of,
    updated_formula,
)
from rlite.library.api import (
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.printing.text import plural
from rlite.runtime.build import strings
from rlite.runtime.code import Call

TermSets = dict[frozenset[str], str]  # the variables of each term, and its label


def term_sets(model: Terms) -> TermSets:
    return {frozenset(model.members(term)): label for term, label in enumerate(model.labels)}


def _check_within(inner: TermSets, outer: TermSets, message: str) -> None:
    if absent := [f"‘{label}’" for term, label in inner.items() if term not in outer]:
        raise RError(message.format(f"{plural('term', len(absent))} {', '.join(absent)}"))


def droppable(model: TermSets, lower: TermSets) -> list[str]:
    """The terms outside `lower` that no other such term contains."""
    _check_within(lower, model, "lower scope has {} not included in model")
    free = {term: label for term, label in model.items() if term not in lower}
    return [label for term, label in free.items() if not any(term < other for other in free)]


def addable(model: TermSets, upper: TermSets) -> list[str]:
    """The terms of `upper` whose margins there are all in the model."""
    _check_within(model, upper, "upper scope has {} not included in model")
    absent = {term: label for term, label in upper.items() if term not in model}
    return [label for term, label in absent.items() if not any(other < term for other in absent)]


def _sets_of(r: Evaluator, model: Value) -> TermSets:
    return term_sets(read_terms(r.call("terms", model)))


@builtin("add.scope(terms1, terms2)")
def add_scope(r: Evaluator, terms1: Value, terms2: Value) -> Value:
    """The terms of a larger model that can join a model without breaking its hierarchy."""
    return strings(addable(_sets_of(r, terms1), _sets_of(r, terms2)))


@builtin("drop.scope(terms1, terms2 = NULL)")
def drop_scope(r: Evaluator, terms1: Value, terms2: Value) -> Value:
    """The terms that can leave a model without breaking its hierarchy."""
    return strings(droppable(_sets_of(r, terms1), {} if terms2 is None else _sets_of(r, terms2)))


def scope_terms(r: Evaluator, fit: Value, scope: Value) -> TermSets:
    """The terms of a formula in which `.` stands for those of the fit."""
    formula = updated_formula(as_formula(r.call("formula", fit)), as_formula(scope))
    return term_sets(read_terms(make_terms(formula)))


def changed_formula(sign: str, labels: Sequence[str]) -> Call:
    """`~ . + a + b`, or `~ . - a`."""
    return make_formula(None, sum_of([f". {sign} {' + '.join(labels)}"]), None)
