"""Formulas and their `terms` objects."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlite.formula.algebra import (
    Expansion,
    codings,
    is_call_to,
    joined,
    label_of,
    replace_dot,
)
from rlite.runtime.attributes import attr, inherits, names_of
from rlite.runtime.build import boxed, class_attr, integers, matrix, name_attrs, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.language import symbols_in
from rlite.runtime.values import Attrs, Character, Pairlist, RList, Value, length
from rlite.syntax.literals import is_valid_name
from rlite.syntax.parser import parse_one

T = TypeVar("T")
TILDE = Symbol("~")
_FORMULA_CLASS = class_attr("formula")
_TERMS_CLASS = class_attr(("terms", "formula"))
_MAX_REMEMBERED = 512
parsed = lru_cache(maxsize=256)(parse_one)  # one text gives one call, whose terms are remembered


class _Memory(dict[Hashable, tuple[object, Any]]):
    """What has been worked out about formulas, since a simulation fits one many times."""


def remembered(subject: object, detail: Hashable, work_out: Callable[[], T]) -> T:
    """The result of `work_out`, which depends only on `detail` and the unchanging `subject`."""
    memory, key = current().state(_Memory), (id(subject), detail)
    if (entry := memory.get(key)) is None:
        if len(memory) > _MAX_REMEMBERED:
            memory.clear()
        entry = memory[key] = (subject, work_out())  # holding the subject keeps its id its own
    return entry[1]


def make_formula(response: Value, predictors: Value, env: Value) -> Call:
    """`response ~ predictors`; one-sided if the response is NULL."""
    sides = (predictors,) if response is None else (response, predictors)
    return Call(TILDE, sides, None, {"class": _FORMULA_CLASS, ".Environment": env})


def response_of(formula: Call) -> Value:
    return formula.args[0] if len(formula.args) == 2 else None


def environment_of(formula: Value) -> Environment:
    env = attr(formula, ".Environment")
    return env if isinstance(env, Environment) else current().global_env


def plain_formula(formula: Call) -> Call:
    """The formula of a terms object, or of an unevaluated `~`."""
    return make_formula(response_of(formula), formula.args[-1], environment_of(formula))


def as_formula(x: Value, env: Environment | None = None) -> Call:
    """`as.formula(x, env)`."""
    if isinstance(x, Call) and inherits(x, "formula"):
        return x
    r = current()
    formula = r.call("formula", x, env=env or r.global_env)
    if not isinstance(formula, Call):
        raise RError("invalid formula")
    return formula


@lru_cache(maxsize=256)
def _sum_of(labels: tuple[str, ...], intercept: bool) -> Value:
    if labels and intercept and all(map(is_valid_name, labels)):
        return joined("+", map(Symbol, labels))
    return parse_one(" + ".join(labels or ["1"]) + ("" if intercept else " - 1"))


def sum_of(labels: Sequence[str], intercept: bool = True) -> Value:
    """The right-hand side that has these terms."""
    return _sum_of(tuple(labels), intercept)


class Terms(NamedTuple):
    """What a terms object says, in Python's terms."""

    variables: tuple[Any, ...]
    names: list[str]  # of the variables, as columns of a model frame
    labels: list[str]
    codings: list[list[tuple[int, int]]]  # as `algebra.codings` gives them
    variable_labels: list[str]
    intercept: bool
    response: bool
    offsets: list[int]

    def members(self, term: int) -> list[str]:
        """The labels of the variables in a term."""
        return [self.variable_labels[place] for place, _ in self.codings[term]]


def column_name(expr: Value) -> str:
    return expr.name if isinstance(expr, Symbol) else label_of(expr)


def _is_set(flag: Value) -> bool:
    return bool(flag if type(flag) is int else as_integers(flag)[0])


def _read_terms(attrs: Any) -> Terms:
    variables = attrs["variables"].args
    factors = boxed(attrs.get("factors"))
    coded: list[list[tuple[int, int]]] = []
    if length(factors):
        (rows, count), cells = factors.dim, factors.data.nonzero()[0]
        coded = [[] for _ in range(count)]
        for cell, code in zip(cells.tolist(), factors.data[cells].tolist(), strict=True):
            coded[cell // rows].append((cell % rows, int(code)))
    return Terms(
        variables,
        [column_name(variable) for variable in variables],
        as_strings(attrs.get("term.labels")).tolist(),
        coded,
        factors.dimnames[0].tolist() if coded else [label_of(each) for each in variables],
        _is_set(attrs.get("intercept", 0)),
        _is_set(attrs.get("response", 0)),
        (as_integers(attrs["offset"]) - 1).tolist() if "offset" in attrs else [],
    )


@lru_cache(maxsize=16)  # a fit asks many times about the same object
def read_terms(terms: Value) -> Terms:
    attrs = terms.attrs if isinstance(terms, Call) else None
    if not attrs or not isinstance(attrs.get("variables"), Call):
        raise RError("invalid model formula")
    parts = tuple(map(attrs.get, ("variables", "factors", "term.labels", "intercept", "response")))
    return remembered(attrs["variables"], parts, lambda: _read_terms(attrs))


def _factors_matrix(
    coded: list[list[tuple[int, int]]], rows: list[str], labels: Character
) -> Value:
    if not coded:
        return integers([])
    pattern = np.zeros((len(rows), len(coded)), dtype=np.int32, order="F")
    for column, term in enumerate(coded):
        for place, coding in term:
            pattern[place, column] = coding
    return matrix(pattern, rows, labels)


def _specials(names: Sequence[str], variables: list[Value]) -> Pairlist:
    found = [[i + 1 for i, v in enumerate(variables) if is_call_to(v, name)] for name in names]
    return Pairlist([integers(places) if places else None for places in found], name_attrs(names))


def _expand(
    formula: Call,
    columns: Sequence[str] | None,
    specials: Sequence[str],
    keep_order: bool,
    dot_is_name: bool,
) -> tuple[tuple[Value, ...], Attrs]:
    """The sides of the formula with `.` written out, and the attributes of its terms."""
    response, predictors = response_of(formula), formula.args[-1]
    if columns is not None:
        used = set(symbols_in(response))
        columns = [name for name in columns if name not in used]
    expansion = Expansion(columns, dot_is_name)
    if isinstance(response, str):
        raise RError("invalid term in model formula")
    if response is not None:
        expansion.variable(response)
    terms = expansion.terms(predictors)
    variables, rows = expansion.variables, list(expansion.places)
    attrs: Attrs = {"variables": Call(Symbol("list"), variables)}
    offsets = [i for i, variable in enumerate(variables) if is_call_to(variable, "offset")]
    offset_bits = sum(1 << place for place in offsets)
    if offsets:
        attrs["offset"] = integers([place + 1 for place in offsets])
    terms = [term for term in terms if not term & offset_bits]
    coded = codings(terms if keep_order else sorted(terms, key=int.bit_count))
    labels = strings([":".join(rows[place] for place, _ in term) for term in coded])
    attrs["factors"] = _factors_matrix(coded, rows, labels)
    attrs["term.labels"] = labels
    if specials:
        attrs["specials"] = _specials(specials, variables)
    attrs["order"] = integers([len(term) for term in coded])
    attrs["intercept"] = int(expansion.intercept)
    attrs["response"] = int(response is not None)
    attrs["class"] = _TERMS_CLASS
    if expansion.has_dot and columns:
        predictors = replace_dot(predictors, joined("+", map(Symbol, columns)))
    return (*formula.args[:-1], predictors), attrs


def _column_names(data: Value) -> tuple[str, ...] | None:
    if data is None or isinstance(data, Environment):
        return None
    names = names_of(data if isinstance(data, RList) else current().call("as.data.frame", data))
    return () if names is None else tuple(names.tolist())


def make_terms(
    formula: Value,
    data: Value = None,
    specials: Sequence[str] = (),
    keep_order: bool = False,
    dot_is_name: bool = False,
) -> Call:
    """`terms(formula, data = data)`; a terms object is returned as it is."""
    if not isinstance(formula, Call) or formula.head != "~" or len(formula.args) not in (1, 2):
        raise RError("argument is not a valid model")
    if inherits(formula, "terms"):
        return formula
    choices = (_column_names(data), tuple(specials), keep_order, dot_is_name)
    detail: Any = (len(formula.args), first := formula.args[0], type(first), choices)
    sides, attrs = remembered(formula.args[-1], detail, lambda: _expand(formula, *choices))
    return Call(TILDE, sides, None, {**attrs, ".Environment": environment_of(formula)})


def _protected(label: str, variables: list[Value]) -> str:
    """A term's label, in parentheses if it would otherwise swallow its neighbours."""
    return f"({label})" if len(variables) == 1 and is_call_to(variables[0], "|", "||") else label


def simplified(terms: Call) -> Call:
    """A terms object whose formula is the plain sum of its terms."""
    model = read_terms(terms)
    labels = [
        _protected(label, [model.variables[place] for place, _ in term])
        for label, term in zip(model.labels, model.codings, strict=True)
    ]
    labels += [model.variable_labels[place] for place in model.offsets]
    return Call(TILDE, (*terms.args[:-1], sum_of(labels, model.intercept)), None, terms.attrs)


def _updated_sides(old: Call, new: Call) -> tuple[Value, Value]:
    response = response_of(old)
    if len(new.args) == 2:
        response = new.args[0] if response is None else replace_dot(new.args[0], response)
    predictors = replace_dot(new.args[-1], old.args[-1])
    formula = simplified(make_terms(make_formula(response, predictors, None)))
    return response_of(formula), formula.args[-1]


def updated_formula(old: Call, new: Call) -> Call:
    """`update(old, new)`: a `.` in `new` stands for the same side of `old`."""
    sides = (*old.args, *new.args)
    detail = ("update", len(old.args), *map(id, sides))
    found = remembered(new.args[-1], detail, lambda: (_updated_sides(old, new), sides))
    return make_formula(*found[0], environment_of(old))  # holding the sides keeps their ids


def _without_first(listed: Call | None) -> Call | None:
    return None if listed is None else Call(listed.function, listed.args[1:])


def _without_response(terms: Call) -> tuple[tuple[Value, ...], Attrs]:
    changes: Attrs = {"response": 0, "variables": _without_first(terms.attr("variables"))}
    if length(factors := terms.attr("factors")):
        rows, columns = factors.dimnames
        changes["factors"] = matrix(factors.shaped()[1:], rows[1:], columns)
    if (offsets := terms.attr("offset")) is not None:
        changes["offset"] = integers(as_integers(offsets) - 1)
    if (specials := terms.attr("specials")) is not None:
        moved = [None if each is None else integers(as_integers(each) - 1) for each in specials]
        changes["specials"] = specials.like(moved, specials.attrs)
    return terms.args[1:], changes


def delete_response(terms: Call) -> Call:
    if not read_terms(terms).response:
        return terms
    parts = tuple(map(terms.attr, ("factors", "offset", "specials")))
    sides, changes = remembered(terms.attr("variables"), parts, lambda: _without_response(terms))
    attrs = {**(terms.attrs or {}), **changes}
    if "predvars" in attrs:
        attrs["predvars"] = _without_first(terms.attr("predvars"))
    return Call(TILDE, sides, None, attrs)


def select_terms(terms: Call, kept: Sequence[int], keep_response: bool = True) -> Call:
    """The terms object of the terms at these places, which still predicts as the old one did."""
    model = read_terms(terms)
    labels = [model.labels[place] for place in kept]
    labels += [model.variable_labels[place] for place in model.offsets]
    response = response_of(terms) if keep_response else None
    formula = make_formula(response, sum_of(labels, model.intercept), environment_of(terms))
    specials = names_of(terms.attr("specials"))
    result = make_terms(formula, specials=() if specials is None else specials.tolist())
    names = read_terms(result).names
    changes: Attrs = {}
    if (predvars := terms.attr("predvars")) is not None:
        chosen = [predvars.args[model.names.index(name)] for name in names]
        changes["predvars"] = Call(predvars.function, chosen)
    if isinstance(classes := terms.attr("dataClasses"), Character):
        changes["dataClasses"] = current().call("[", classes, names)
    return result.with_attrs(changes)


def terms_of(model: Value) -> Call:
    """`terms(model)` of a fit."""
    terms = model["terms"] if isinstance(model, RList) else None
    return terms if isinstance(terms, Call) else current().call("terms", model)
