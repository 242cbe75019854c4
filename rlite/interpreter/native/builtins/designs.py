"""The design matrix of a formula that is written out in the code."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, NamedTuple

from rlite.interpreter.native import calls
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.containers import Outcome, Rows
from rlite.interpreter.native.conversion import identity
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    INTEGER,
    LENGTH,
    LOGICAL,
    NO_NAMES,
    Items,
    Known,
    Tag,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.operations import ONE
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.statements import Statements
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.language import mentions, symbols_in
from rlite.runtime.values import MISSING, Call, RList, Symbol, length
from rlite.syntax.literals import is_valid_name

_FRAME = ("data.frame",)
_MOST_TERMS = 12


class Model(NamedTuple):
    variables: tuple[Any, ...]  # the response first
    terms: list[list[int]]  # the places of each one's variables
    labels: list[str]
    has_intercept: bool
    scope: Any  # in which the formula was written


class Design(NamedTuple):
    cells: Items  # column by column, and then the response's if there is one
    rows: str
    ends: list[str]  # how many columns there are up to the intercept, and up to each term
    has_factor: bool


def _vector(w: Statements, x: Any, least: Tag, most: Tag) -> Items:
    if len((found := w.data(x, least, most)).axes) > 1:
        raise UnsupportedError
    return w.as_items(bare(found))


@writes("data.frame", "...")
def _data_frame(w: Statements, name: str, dots: Call) -> Known:
    """Of numbers. Only its columns can be had."""
    columns: dict[str, Any] = {}
    for label, expr in dots.items():
        label = label or (expr.name if type(expr) is Symbol else "")
        x = w.as_items(w.data(expr, LOGICAL, FACTOR))
        is_option = label in ("row.names", "check.rows", "check.names", "fix.empty.names")
        is_plain = is_valid_name(label) and label != "stringsAsFactors" and not is_option
        if not is_plain or label in columns or x.axes != NO_NAMES:
            raise UnsupportedError
        w.check("sgt", x.size, "0")
        w.check("eq", x.size, next(iter(columns.values()), x).size)
        columns[label] = w.lasting(x)
    return Known(Outcome({label: partial(w.lent, x) for label, x in columns.items()}, _FRAME))


def data_of(w: Statements, expr: Any) -> tuple[Any, tuple[str, ...]]:
    """A data frame, if one is given, and the names of its columns."""
    if expr is MISSING:
        return None, ()
    x = getattr(data := w.value(expr), "value", None)
    if not isinstance(x, (RList, Rows, Outcome)) or x.classes != _FRAME:
        raise UnsupportedError
    if isinstance(x, Outcome):
        return data, tuple(x.parts)
    names = identity(x.frame.value if isinstance(x, Rows) else x)[0]
    if not names or not all(names) or len(set(names)) < len(names):
        raise UnsupportedError
    return data, names


def model_of(w: Statements, formula: Any, columns: tuple[str, ...]) -> Model:
    if getattr(formula, "head", None) != "~" or len(formula.args) != 2 or formula.attrs:
        raise UnsupportedError
    w.require_builtin("~")
    r, has_dot = current(), mentions(formula, Symbol("."))
    if has_dot and not columns:
        raise UnsupportedError
    try:
        blank = r.call("as.data.frame", named_list(dict.fromkeys(columns, 0.0)), optional=True)
        terms = r.call("terms", r.eval(formula, r.base_env), data=blank if has_dot else None)
    except RError:
        raise UnsupportedError from None
    variables, labels = terms.attr("variables").args, as_strings(terms.attr("term.labels")).tolist()
    codes = as_integers(terms.attr("factors")).reshape(len(labels), len(variables))
    if not 0 < len(labels) <= _MOST_TERMS or length(terms.attr("offset")) or codes[:, 0].any():
        raise UnsupportedError
    members = [row.nonzero()[0].tolist() for row in codes]
    return Model(variables, members, labels, bool(as_integers(terms.attr("intercept"))[0]), w.scope)


def _among_columns(w: Statements, expr: Any, data: Any, columns: tuple[str, ...]) -> Any:
    if getattr(expr, "head", None) == "I" and len(expr.args) == 1 and not expr.names:
        w.require_builtin("I")
        expr = expr.args[0]
    used = [name for name in columns if mentions(expr, Symbol(name))]
    known = {name: call_of("$", data, Symbol(name)) for name in used}
    if type(expr) is Symbol:
        return known.get(expr.name, expr)
    if any(mentions(expr, Symbol(name)) for name in ("return", "<-", "=", "<<-", "break", "next")):
        raise UnsupportedError
    if not known:
        return expr
    function = Known(calls.Lambda(dict.fromkeys(known, MISSING), expr), scope=w.scope)
    return calls.inlined(w, function, {name: calls.settled(w, x) for name, x in known.items()})


def _dummies(w: Statements, x: Items) -> Items:
    levels = w.levels()
    w.check("sgt", levels.size, "1")

    def at(position: str) -> str:
        row, column = w.row_and_column(position, x.size)
        level = levels.at(w.count_by("add", column, "1"))
        return w.logical(w.test("oeq", w.require_number(x.at(row)), level)).number

    return Items(w.count_by("mul", x.size, w.count_by("sub", levels.size, "1")), at, DOUBLE)


def _joined(w: Statements, *parts: Items) -> Items:
    w.set_field(store := w.spare("0"), LENGTH, "0")
    return w.lent(w.held(store, w.append(store, *parts), DOUBLE))


def _assembled(w: Statements, model: Model, values: list[Any]) -> Design:
    """The first value is the response, or None."""
    rows = values[1].size
    w.check("sgt", rows, "0")
    for x in filter(None, values):
        w.check("eq", x.size, rows)
    values = [x and x._replace(size=rows) for x in values]
    parts, ends = [Items(rows, lambda _: ONE, DOUBLE)] * model.has_intercept, []
    ends.append(str(len(parts)))
    for term in model.terms:
        members, width = [values[place] for place in term], "1"
        if all(x.tag != FACTOR for x in members):
            numbers = [w.narrowed(x, INTEGER, DOUBLE)._replace(tag=DOUBLE) for x in members]
            parts.append(reduce(partial(w.each, partial(w.binary, "*")), numbers))
        elif len(members) == 1 and model.has_intercept:
            parts.append(_dummies(w, members[0]))
            width = w.count_by("sub", w.levels().size, "1")
        else:
            raise UnsupportedError
        ends.append(w.count_by("add", ends[-1], width))
    has_factor = any(x.tag == FACTOR for x in values[1:])
    return Design(_joined(w, *parts, *filter(None, values[:1])), rows, ends, has_factor)


def fitted_design(w: Statements, formula: Any, data: Any, subset: Any) -> tuple[Model, Design]:
    frame, columns = data_of(w, data)
    model = model_of(w, formula, columns)
    if {place for term in model.terms for place in term} != set(range(1, len(model.variables))):
        raise UnsupportedError
    values = []
    for expr in model.variables:
        x = _among_columns(w, expr, frame, columns)
        bounds = (INTEGER, FACTOR) if values else (LOGICAL, DOUBLE)
        values.append(w.lent(_vector(w, x, *bounds)))
    if subset is not MISSING:
        chosen = w.lent(_vector(w, _among_columns(w, subset, frame, columns), LOGICAL, DOUBLE))
        for x in values:
            w.check("eq", x.size, values[0].size)
        values = [w.lent(w.as_items(w.value(call_of("[", x, chosen)))) for x in values]
    return model, _assembled(w, model, values)


def _column_names(w: Statements, expr: Any, x: Items) -> list[str]:
    """Those that `lm.fit` gives its coefficients; none if they are not known yet."""
    if (names := x.axes[1]) is not None:
        return list(names)
    place = w.resolve(expr.name) if type(expr) is Symbol else None
    dim = getattr(w.shared.finder[place].value, "dim", None) if isinstance(place, Place) else None
    return [f"x{column + 1}" for column in range(dim[1] if dim and len(dim) == 2 else 0)]


def given_design(w: Statements, expr: Any, response: Any) -> tuple[Model, Design]:
    """Of a matrix and a response."""
    x = w.lent(w.items(expr))
    y = _vector(w, response, INTEGER, DOUBLE)
    if x.dims is None:
        raise UnsupportedError
    labels, (rows, width) = _column_names(w, expr, x), x.dims
    w.check("eq", y.size, rows)
    w.check("sgt", width, "0")
    if labels:
        w.check("eq", width, str(len(labels)))
    return Model((), [], labels, False, None), Design(_joined(w, x, y), rows, ["0", width], False)


def new_design(w: Statements, model: Model, data: Any) -> Design:
    """For a data frame that has all the predictors."""
    (frame, columns), values = data_of(w, data), list[Items]()
    for expr in model.variables[1:]:
        is_simple = type(expr) is Symbol or w.scope is model.scope
        if not is_simple or not set(symbols_in(expr)) <= set(columns):
            raise UnsupportedError
        x = _among_columns(w, expr, frame, columns)
        values.append(w.lent(_vector(w, x, INTEGER, DOUBLE)))
    return _assembled(w, model, [None, *values])
