"""Model frames: the variables of a formula, evaluated, for the rows that a fit will use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.formula.matrices import axis_labels
from rlite.formula.terms import Terms, as_formula, environment_of, make_terms, read_terms
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.parameters import to_function
from rlite.runtime import factors
from rlite.runtime.attributes import attr, dim_of, inherits, is_numeric, is_object, most_attrs
from rlite.runtime.build import boxed, class_attr, named_list, strings
from rlite.runtime.code import MISSING, Call, Missing
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.deferred import RowNumbers, integer_range
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import Evaluator, current, warn
from rlite.runtime.frames import as_environment, is_frame, row_count, row_names
from rlite.runtime.ordering import match
from rlite.runtime.seed import draws_made
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    Value,
    Vector,
    length,
    type_of,
)

_FRAME_CLASS = class_attr("data.frame")
_NO_LEVELS = named_list({})
_STANDARD_ACTIONS = frozenset(("na.omit", "na.exclude", "na.fail", "na.pass"))


def data_class(x: Value) -> str:
    """The kind of variable that a fit remembers, to check new data against."""
    if type(x) in (Double, Integer) and not getattr(x, "attrs", None):
        return "numeric"
    vector = boxed(x)
    if isinstance(vector, Logical):
        return "logical"
    if factors.is_factor(vector):
        return "ordered" if inherits(vector, "ordered") else "factor"
    if isinstance(vector, Character):
        return "character"
    if not is_numeric(vector) or not {"Date", "POSIXct", "difftime"}.isdisjoint(vector.classes):
        return "other"
    dim = vector.dim
    return f"nmatrix.{dim[1]}" if dim is not None and len(dim) == 2 else "numeric"


def _usable_data(r: Evaluator, data: Value) -> Value:
    if data is None or data is MISSING:
        return None
    if isinstance(data, Environment) or is_frame(data):
        return data
    if is_object(data):
        return r.call("as.data.frame", data)
    if dim_of(data) is not None:
        raise RError("'data' must be a data.frame, not a matrix or an array")
    if not isinstance(data, RList):
        raise RError("'data' must be a data.frame, environment, or list")
    return data


def readings(r: Evaluator, data: Promise | Missing, count: int = 2) -> list[Any]:
    """The values of a `data` argument that R evaluates `count` times.

    That shows in a seeded bootstrap, as with `d[sample(n), ]`. Code that draws nothing runs once.
    """
    if isinstance(data, Missing):
        return [data] * count
    env, before = data.env, draws_made(r)
    first = data.force()
    if env is None or draws_made(r) == before:
        return [first] * count
    return [first, *(r.eval(data.expr, env) for _ in range(count - 1))]


def data_scope(data: Value, formula: Value) -> Environment:
    """Where the variables of a formula are looked up: in `data`, then where it was written."""
    if isinstance(data, Environment):
        return data
    env = environment_of(formula)
    return as_environment(data, env) if isinstance(data, RList) else env


def _prediction_calls(r: Evaluator, variables: Call, values: list[Any]) -> Call:
    """The variables as calls that repeat, on new data, what `poly` and the like learnt here."""
    calls = [
        r.call("makepredictcall", value, expr)
        if type(expr) is Call and getattr(value, "attrs", None) and not factors.is_factor(value)
        else expr
        for expr, value in zip(variables.args, values, strict=True)
    ]
    return variables if tuple(calls) == variables.args else Call(variables.function, calls)


def _check_columns(names: list[str], columns: list[Any]) -> int:
    counts = []
    for place, column in enumerate(columns):
        if not isinstance(column, Atomic):
            raise RError(f"invalid type ({type_of(column)}) for variable '{names[place]}'")
        counts.append(row_count(column) if column.attrs and "dim" in column.attrs else len(column))
    for place, count in enumerate(counts):
        if count != counts[0]:
            raise RError(f"variable lengths differ (found for '{names[place]}')")
    return counts[0]


def _row_names(data: Value, response: Value, count: int) -> Value:
    names = attr(data, "row.names")
    if names is None and isinstance(response, Vector) and response.attrs:
        names = axis_labels(response, 0)
    if names is not None and length(names) == count and not isinstance(names, RowNumbers):
        return names
    return integer_range(range(1, count + 1))  # a model frame's row names are never automatic


def has_missing(column: Atomic) -> bool:
    return has_nan(column.data) if isinstance(column, Double) else column.has_na()


def _without_time(column: Any) -> Any:
    if not column.attrs or "tsp" not in column.attrs:
        return column
    classes = [name for name in column.classes if name not in ("ts", "mts", "matrix", "array")]
    return column.with_attrs({"tsp": None, "class": strings(classes) if classes else None})


def _apply_na_action(r: Evaluator, frame: RList, action: Value) -> RList:
    name = action.name if isinstance(action, Builtin) else action
    if action is None or name == "na.pass":
        return frame
    if name in _STANDARD_ACTIONS and not any(map(has_missing, frame.data)):
        if name != "na.fail":
            frame.data = [_without_time(column) for column in frame.data]
        return frame
    result = r.call(to_function(action, r.global_env), frame)
    if not is_frame(result) or len(result) != len(frame):
        raise RError("invalid result from na.action")
    columns = [
        new if old is new else boxed(new).with_attrs(most_attrs(_without_time(old)))
        for old, new in zip(frame.data, result.data, strict=True)
    ]
    return RList(columns, result.attrs)


def _default_na_action(r: Evaluator, data: Value) -> Value:
    own = attr(data, "na.action")
    return r.options.get("na.action", "na.fail") if own is None or is_numeric(own) else own


def _with_levels(column: Any, name: str, levels: Array) -> Any:
    """A variable of new data, coded with the levels that a fit saw."""
    if isinstance(column, Character):
        column = factors.as_factor(column)
    if not factors.is_factor(column):
        warn(f"variable '{name}' is not a factor")
        return column
    if column.attrs.keys() == {"levels", "class"} and factors.levels_of(column) is levels:
        return column  # as when new data are other rows of the same frame
    used = factors.drop_unused_levels(column)
    own = factors.levels_of(used)
    places = match(Character(own), Character(levels))
    if unknown := [str(level) for level in own[places < 0]]:
        plural = "s" * (len(unknown) > 1)
        raise RError(f"factor {name} has new level{plural} {', '.join(unknown)}")
    if column.attr("contrasts") is not None:
        warn(f"contrasts dropped from factor {name}")
    codes = np.append(places, -1)[factors.factor_codes(used)]
    return factors.make_factor(codes, levels, inherits(column, "ordered"), column.names)


def _without_unused_levels(column: Any, name: str) -> Any:
    if not column.attrs or not factors.is_factor(column):
        return column
    used = factors.drop_unused_levels(column)
    if used is not column and column.attr("contrasts") is not None:
        warn(f"contrasts dropped from factor {name} due to missing levels")
    return used


def _recoded(names: list[str], columns: list[Any], xlev: Value, drop_unused: bool) -> list[Any]:
    if isinstance(xlev, RList) and len(xlev):
        return [
            column if xlev[name] is None else _with_levels(column, name, as_strings(xlev[name]))
            for name, column in zip(names, columns, strict=True)
        ]
    return list(map(_without_unused_levels, columns, names)) if drop_unused else columns


def model_frame(
    r: Evaluator,
    formula: Value,
    data: Value = None,
    subset: Value = None,
    na_action: Value = MISSING,
    extras: Mapping[str, Value] | None = None,
    drop_unused_levels: bool = False,
    xlev: Value = None,
) -> RList:
    """`model.frame`. `subset` and `extras`, such as `{"weights": w}`, are expressions or None.

    A builtin declares `formula: Value, data: Value | Missing, subset: Quoted | None,
    weights: Quoted | None, na_action: Value | Missing`, and passes them on.
    """
    data = _usable_data(r, data)
    is_unchanged = data is None and subset is None and not any((extras or {}).values())
    if is_unchanged and isinstance(formula, RList) and inherits(formula, "lm") and formula["model"]:
        return formula["model"]
    if data is None and is_frame(formula):
        data = formula
    terms = make_terms(as_formula(formula), data)
    model, scope = read_terms(terms), data_scope(data, terms)
    predvars, variables = terms.attr("predvars"), terms.attr("variables")
    columns = [boxed(r.eval(expr, scope)) for expr in (predvars or variables).args]
    predvars = predvars or _prediction_calls(r, variables, columns)
    names = model.names
    for name, expr in (extras or {}).items():
        if expr is not None and (value := r.eval(expr, scope)) is not None:
            names = [*names, f"({name})"]
            columns.append(boxed(value))
    count = _check_columns(names, columns) if columns else row_count(data) * is_frame(data)
    rows = _row_names(data, columns[0] if model.response else None, count)
    attrs = {"names": strings(names), "terms": terms, "row.names": rows, "class": _FRAME_CLASS}
    frame = RList(columns, attrs)
    if subset is not None and (chosen := r.eval(subset, scope)) is not None:
        frame = r.call("[", frame, chosen, MISSING, drop=False)
    action = _default_na_action(r, data) if na_action is MISSING else na_action
    frame = _apply_na_action(r, frame, action)
    columns = _recoded(names, frame.data, xlev, drop_unused_levels)
    classes = strings(list(map(data_class, columns)), frame.attr("names"))
    known = {**(terms.attrs or {}), "predvars": predvars, "dataClasses": classes}
    return RList(columns, {**(frame.attrs or {}), "terms": terms.replace_attrs(known)})


def frame_terms(frame: Value) -> Terms:
    return read_terms(attr(frame, "terms"))


def term_columns(model: Terms, frame: RList) -> list[Any]:
    """The frame's column for each variable of the terms."""
    names = [] if (given := frame.names) is None else given.tolist()
    if names[: len(model.names)] == model.names:
        return list(map(boxed, frame.data[: len(model.names)]))
    columns = dict(reversed(frame.items()))
    if any(name not in columns for name in model.names):
        raise RError("model frame and formula mismatch in model.matrix()")
    return [boxed(columns[name]) for name in model.names]


def model_response(frame: RList) -> Any:
    """The response as it stands in the frame, without the row names; None if there is none."""
    return frame.data[0] if frame_terms(frame).response else None


def named_response(frame: RList) -> Any:
    """`model.response(frame)`: a one-column matrix is a vector, and the rows have names."""
    response = model_response(frame)
    if response is None:
        return None
    response = boxed(response)
    if not response.attrs:
        return response.like(response.data, {"names": row_names(frame)})
    if response.classes == ("AsIs",):
        response = response.with_attrs({"class": None})
    dim = response.dim
    if dim is None or len(dim) == 1 or dim[1] == 1:
        return response.with_attrs({"dim": None, "dimnames": None, "names": row_names(frame)})
    if axis_labels(response, 0) is not None:
        return response
    return response.with_attrs({"dimnames": RList([row_names(frame), axis_labels(response, 1)])})


def model_weights(frame: RList) -> Array | None:
    weights = frame["(weights)"]
    if weights is not None and not is_numeric(weights):
        raise RError("'weights' must be a numeric vector")
    return None if weights is None else as_doubles(weights)


def model_offset(frame: RList) -> Array | None:
    """The sum of the formula's offsets and the `offset` argument."""
    parts = [frame.data[place] for place in frame_terms(frame).offsets]
    if (given := frame["(offset)"]) is not None:
        parts.append(given)
    if not parts:
        return None
    if not all(map(is_numeric, parts)):
        raise RError("'offset' must be numeric")
    return sum(map(as_doubles, parts[1:]), as_doubles(parts[0]))


def term_levels(model: Terms, frame: RList, made: Mapping[int, Integer]) -> RList | None:
    """`predictor_levels`, given the factors that have been `made` of some columns, by place."""
    if len(model.names) == model.response:
        return None
    levels = {}
    for place, column in enumerate(term_columns(model, frame)):
        is_coded = isinstance(column, Character) or (column.attrs and factors.is_factor(column))
        if is_coded and place >= model.response:
            levels[model.names[place]] = factors.as_factor(made.get(place, column)).attr("levels")
    return named_list(levels) if levels else _NO_LEVELS


def predictor_levels(terms: Value, frame: RList) -> RList | None:
    """The `xlevels` of a fit: the levels of each factor among the predictors."""
    return term_levels(read_terms(terms), frame, {})


def check_classes(expected: Value, frame: RList, ordered_differs: bool = False) -> None:
    """Stop if a variable of new data is not of the kind that a model was fitted with."""
    if not isinstance(expected, Character) or expected.names is None:
        return
    fitted = dict(zip(expected.names.tolist(), expected.data.tolist(), strict=True))
    alike = {"character": "factor"} | ({} if ordered_differs else {"ordered": "factor"})
    wrong = [
        (name, fitted[name], kind)
        for name, column in frame.items()
        if name in fitted
        and alike.get(kind := data_class(column), kind) != alike.get(fitted[name], fitted[name])
    ]
    if len(wrong) == 1:
        message = 'variable \'{}\' was fitted with type "{}" but type "{}" was supplied'
        raise RError(message.format(*wrong[0]), call=None)
    if wrong:
        listed = ", ".join(f"‘{name}’" for name, _, _ in wrong)
        raise RError(f"variables {listed} were specified with different types from the fit", None)


def prediction_frame(
    terms: Call,
    newdata: Value,
    xlev: Value = None,
    na_action: Value = "na.pass",
    extras: Mapping[str, Value] | None = None,
) -> RList:
    """The model frame of new data for `terms`, which has no response, checked against the fit."""
    frame = model_frame(current(), terms, newdata, None, na_action, extras, xlev=xlev)
    given, found = row_count(newdata), row_count(frame) + length(frame.attr("na.action"))
    if is_frame(newdata) and given != found and given:
        rows = f"{given} row{'s' * (given != 1)}"
        have = f"{found} row{'s' * (found != 1)}"
        current().warn(f"'newdata' had {rows} but variables found have {have}", None)
    check_classes(terms.attr("dataClasses"), frame)
    return frame
