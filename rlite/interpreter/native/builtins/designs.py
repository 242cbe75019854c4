"""The design matrix of a formula that is written out in the code."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, NamedTuple

from rlite.interpreter.native import closures
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.containers import Outcome, column_names, unwrapped
from rlite.interpreter.native.emitter import FALSE
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    FRAME,
    INTEGER,
    LENGTH,
    LOGICAL,
    NO_NAMES,
    TEXT,
    Items,
    Known,
    Record,
    Scalar,
    Tag,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.operations import ONE
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.statements import Statements
from rlite.runtime.build import named_list
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.language import mentions, symbols_in
from rlite.runtime.values import length
from rlite.syntax.literals import is_valid_name

_FRAME_OPTIONS = ("row.names", "check.rows", "check.names", "fix.empty.names", "stringsAsFactors")
_MOST_TERMS = 12


class Model(NamedTuple):
    variables: tuple[Any, ...]  # the response first
    terms: list[list[int]]  # the places of each one's variables
    labels: list[str]
    has_intercept: bool
    is_marginal: bool  # whether the model has the intercept and all that its interactions contain
    scope: Any  # in which the formula was written


class Design(NamedTuple):
    cells: Items  # column by column, and then the response's if there is one
    rows: str
    ends: list[str]  # how many columns there are up to the intercept, and up to each term
    has_factor: str  # a test


def _vector(w: Statements, x: Any, least: Tag, most: Tag) -> Items:
    if len((found := w.data(x, least, most)).axes) > 1:
        raise UnsupportedError
    return w.as_items(bare(found))


class _Groups(dict[str, Any]):
    """A factor that the code has made. It has no parts, and serves only in a formula."""

    def __init__(self, codes: Items) -> None:
        self.codes = codes._replace(tag=FACTOR)


def _variable(w: Statements, expr: Any, least: Tag) -> Items:
    """Numbers; or, with the tag of a factor, a number for each element's group."""
    if isinstance(x := w.value(expr), Known):
        if not isinstance(groups := getattr(x.value, "parts", None), _Groups):
            raise UnsupportedError
        return groups.codes
    found = w.lent(_vector(w, x, least, FACTOR))
    return found._replace(tag=FACTOR) if found.tag == TEXT else found


def _factor_of(w: Statements, codes: Any) -> Known:
    return Known(Outcome(_Groups(w.lasting(w.as_items(codes))), ("factor",)))


@writes("factor as.factor", "x")
def _factor(w: Statements, name: str, x: Any) -> Known:
    codes = _variable(w, x, LOGICAL)._replace(tag=DOUBLE)
    # Labels have 15 digits, so other numbers could share one.
    return _factor_of(
        w, closures.written_as(w, "stopifnot(x == round(x), abs(x) < 1e15); x", x=codes)
    )


@writes("gl", "n, k, length")
def _regular_factor(w: Statements, name: str, n: Any, k: Any, size: Any) -> Known:
    known = {"n": w.integer(w.count_of(n)), "k": w.integer(w.count_of(k))}
    count = w.binary("*", *known.values()) if size is MISSING else w.integer(w.count_of(size))
    code = "stopifnot(n > 0, k > 0); (seq_len(count) - 1) %/% k %% n"
    return _factor_of(w, closures.written_as(w, code, **known, count=count))


@writes("data.frame", "...")
def _data_frame(w: Statements, name: str, dots: Call) -> Known:
    """If it has a factor that the code made, only its columns can be had."""
    values: dict[str, Any] = {}
    for given, expr in dots.items():
        label = given or (expr.name if type(expr) is Symbol else "")
        if not is_valid_name(label) or label in values or label in _FRAME_OPTIONS:
            raise UnsupportedError
        if not isinstance(x := w.value(expr), Known) and x.axes != NO_NAMES:
            raise UnsupportedError
        values[label] = w.lasting(x)
    sizes = [_variable(w, x, LOGICAL).size for x in values.values() if not isinstance(x, Scalar)]
    w.check("sgt", size := (*sizes, "1")[0], "0")
    for other in sizes:
        w.check("eq", other, size)
    for label, x in values.items():
        if isinstance(x, Scalar):
            x = w.data(x, LOGICAL, FACTOR)
            values[label] = w.lasting(Items(size, w.recycled(x, size), x.tag))
    if values and all(isinstance(x, Items) for x in values.values()):
        return Known(Record(tuple(values), tuple(values.values()), FRAME))
    return Known(Outcome({label: partial(w.value, x) for label, x in values.items()}, FRAME))


def data_of(w: Statements, expr: Any) -> tuple[Any, tuple[str, ...]]:
    """A data frame, if one is given, and the names of its columns."""
    if expr is MISSING:
        return None, ()
    if not (names := column_names(getattr(data := w.value(expr), "value", None))):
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
    intercept = bool(as_integers(terms.attr("intercept"))[0])
    return Model(variables, members, labels, intercept, intercept and codes.max() == 1, w.scope)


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
    return closures.among(w, expr, {name: closures.settled(w, x) for name, x in known.items()})


def _is_grouping(w: Statements, x: Items) -> str:
    return w.is_within(x.tag, TEXT, FACTOR) if x.tag.is_factor or w.expects_text(x) else FALSE


def _columns(w: Statements, x: Items) -> tuple[Items, str]:
    """Those of one variable, and how many they are. Any coding of a factor gives the same fit."""
    is_grouping = _is_grouping(w, x)
    w.require(w.either(is_grouping, w.is_within(x.tag, INTEGER, DOUBLE)))
    x = x._replace(tag=DOUBLE)
    if is_grouping == FALSE:
        return x, "1"
    others = partial(closures.written_as, w, "stopifnot(!is.na(x)); unique(x)[-1]", x=x)
    found = w.choice((is_grouping, others), (w.negated(is_grouping), lambda: w.constant(0.0)))
    w.check("sgt", (levels := w.lent(w.as_items(found))).size, "0")

    def at(position: str) -> str:
        row, column = w.row_and_column(position, x.size)
        indicator = w.logical(w.test("oeq", number := x.at(row), levels.at(column))).number
        return w.select(is_grouping, "double", indicator, number)

    return Items(w.count_by("mul", x.size, levels.size), at, DOUBLE), levels.size


def _crossed(
    w: Statements, rows: str, first: tuple[Items, str], second: tuple[Items, str]
) -> tuple[Items, str]:
    """The products of each column of one block with each of another."""

    def at(position: str) -> str:
        within, column = w.row_and_column(position, first[0].size)
        place = w.count_by("add", w.count_by("urem", within, rows), w.count_by("mul", column, rows))
        return w.real("fmul", first[0].at(within), second[0].at(place))

    size = w.count_by("mul", first[0].size, second[1])
    return Items(size, at, DOUBLE), w.count_by("mul", first[1], second[1])


def _joined(w: Statements, *parts: Items) -> Items:
    w.set_field(store := w.spare("0"), LENGTH, "0")
    return w.lent(w.held(store, w.append(store, *parts), DOUBLE))


def _assembled(w: Statements, model: Model, values: list[Any]) -> Design:
    """The first value is the response, or None."""
    rows = values[1].size
    w.check("sgt", rows, "0")
    for x in filter(None, values):
        w.check("eq", x.size, rows)
    blocks = [_columns(w, x._replace(size=rows)) for x in values[1:]]
    has_factor = reduce(w.either, [_is_grouping(w, x) for x in values[1:]])
    if not model.is_marginal:
        w.require(w.negated(has_factor))
    parts = [Items(rows, lambda _: ONE, DOUBLE)] * model.has_intercept
    ends = [str(len(parts))]
    for term in model.terms:
        cells, width = reduce(partial(_crossed, w, rows), [blocks[place - 1] for place in term])
        parts.append(cells)
        ends.append(w.count_by("add", ends[-1], width))
    return Design(_joined(w, *parts, *filter(None, values[:1])), rows, ends, has_factor)


def fitted_design(w: Statements, formula: Any, data: Any, subset: Any) -> tuple[Model, Design]:
    frame, columns = data_of(w, data)
    model = model_of(w, formula, columns)
    if {place for term in model.terms for place in term} != set(range(1, len(model.variables))):
        raise UnsupportedError
    values: list[Items] = []
    for expr in model.variables:
        x = _among_columns(w, expr, frame, columns)
        x = _variable(w, x, INTEGER) if values else _vector(w, x, LOGICAL, DOUBLE)
        values.append(w.lent(x))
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
    x = w.lent(w.items(unwrapped(w, w.value(expr), "[")))
    y = _vector(w, response, INTEGER, DOUBLE)
    if x.dims is None:
        raise UnsupportedError
    labels, (rows, width) = _column_names(w, expr, x), x.dims
    w.check("eq", y.size, rows)
    w.check("sgt", width, "0")
    if labels:
        w.check("eq", width, str(len(labels)))
    model = Model((), [], labels, False, False, None)
    return model, Design(_joined(w, x, y), rows, ["0", width], FALSE)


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
