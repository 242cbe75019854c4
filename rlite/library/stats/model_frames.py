"""Model frames and design matrices, and their parts."""

from __future__ import annotations

from rlite.formula import frame as frames
from rlite.formula.algebra import is_call_to, joined
from rlite.formula.design import Design
from rlite.formula.terms import (
    as_formula,
    environment_of,
    make_formula,
    make_terms,
    read_terms,
    response_of,
    terms_of,
)
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Evaluator,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.runtime.attributes import attr, inherits, with_names
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_strings, coerce
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame, row_names
from rlite.runtime.language import symbols_in
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import Double, RList
from rlite.syntax.parser import parse_one

generic(__name__, "model.frame(formula, ...)")
generic(__name__, "model.matrix(object, ...)")
generic(__name__, "makepredictcall(var, call)")


@method(
    "model.frame.default(formula, data = NULL, subset = NULL, na.action,"
    " drop.unused.levels = FALSE, xlev = NULL, ...)"
)
def model_frame_default(
    r: Evaluator,
    caller: Caller,
    formula: Value | Missing,
    data: Value,
    subset: Quoted,
    na_action: Value | Missing,
    drop_unused_levels: bool,
    xlev: Value,
    dots: LazyDots,
) -> Value:
    """A data frame of the variables in a formula, for the rows that a fit would use."""
    if formula is MISSING:
        formula = data
    if is_frame(formula):
        if data is None and attr(formula, "terms") is not None:
            return formula
        data = formula if data is None else data
    elif isinstance(formula, RList):
        if data is None and formula["model"] is not None:
            return formula["model"]
        if data is None and isinstance(formula["call"], Call):
            return refitted_frame(r, formula, Dots([]))
        formula = terms_of(formula)
    extras = {name: promise.expr for name, promise in dots.items() if name}
    formula = as_formula(formula, caller)
    return frames.model_frame(r, formula, data, subset, na_action, extras, drop_unused_levels, xlev)


def refitted_frame(r: Evaluator, fit: RList, changes: Dots) -> RList:
    """The model frame of a fit, evaluated afresh from its call, perhaps with other `data`."""
    terms = terms_of(fit)
    written = dict(fit["call"].items()) | dict(changes.items())
    env = environment_of(terms)
    return frames.model_frame(
        r,
        terms,
        r.eval(written.get("data"), env),
        written.get("subset"),
        r.eval(written["na.action"], env) if "na.action" in written else MISSING,
        {name: written.get(name) for name in ("weights", "offset", "etastart", "mustart")},
        drop_unused_levels=True,
        xlev=fit["xlevels"],
    )


@method(
    "model.matrix.default(object, data = environment(object), contrasts.arg = NULL,"
    " xlev = NULL, ...)"
)
def model_matrix_default(
    r: Evaluator, object: Value, data: Value | Missing, contrasts_arg: Value, xlev: Value
) -> Double:
    """The design matrix of a model: a column for each coefficient, with factors coded."""
    if data is MISSING:
        data = r.call("model.frame", object) if isinstance(object, RList) else None
    terms = make_terms(object, data) if is_call_to(object, "~") else terms_of(object)
    if not isinstance(data, RList) or data.attr("terms") is None:
        data = frames.model_frame(r, terms, data, xlev=xlev)
    return Design(terms, data, contrasts_arg).matrix()


def _model_frame(data: Value) -> RList:
    if not isinstance(data, RList) or not inherits(data.attr("terms"), "terms"):
        raise RError("invalid 'data' argument")
    return data


@builtin('model.response(data, type = "any")')
def model_response(data: Value, type: str) -> Value:
    """The response of a model frame, named by its rows."""
    response = frames.named_response(_model_frame(data))
    if type not in ("any", "numeric", "double"):
        raise RError("invalid response type")
    if response is None or type == "any":
        return response
    if is_factor(response):
        warn('using type = "numeric" with a factor response will be ignored')
        return response
    return coerce(response, Double)


@builtin("model.weights(x)")
def model_weights(x: RList) -> Value:
    """The weights of a model frame, or NULL."""
    return x["(weights)"]


@builtin("model.offset(x)")
def model_offset(x: Value) -> object:
    """The sum of the offsets of a model frame, or NULL."""
    return frames.model_offset(_model_frame(x))


@builtin("model.extract(frame, component)")
def model_extract(frame: Value, component: Quoted) -> Value:
    """The response, the offset, the weights or another special column of a model frame."""
    data = _model_frame(frame)
    name = component.name if isinstance(component, Symbol) else component
    if name == "response":
        return frames.named_response(data)
    column = data[f"({name})"]
    if name == "offset" and (total := frames.model_offset(data)) is not None:
        column = Double(total)
    return None if column is None else with_names(column, row_names(data))


@builtin("get_all_vars(formula, data = NULL, ...)")
def get_all_vars(r: Evaluator, formula: Value, data: Value, dots: LazyDots) -> Value:
    """A data frame of the variables that a formula mentions, untransformed."""
    terms = make_terms(as_formula(formula), data)
    scope = frames.data_scope(data, terms)
    columns = {name: scope.lookup(name) for name in symbols_in(terms)}
    columns |= {name: r.eval(promise.expr, scope) for name, promise in dots.items() if name}
    result = r.call("data.frame", Dots(list(columns.values()), tuple(columns)), check_names=False)
    return result.with_attrs({"row.names": attr(data, "row.names")}) if is_frame(data) else result


@builtin("expand.model.frame(model, extras, envir, na.expand = FALSE)")
def expand_model_frame(r: Evaluator, model: RList, extras: Value, na_expand: bool) -> Value:
    """The model frame of a fit, with more variables from its data."""
    formula = as_formula(r.call("formula", model))
    added = (
        joined("+", map(parse_one, as_strings(extras)))
        if not isinstance(extras, Call)
        else extras.args[-1]
    )
    wider = make_formula(
        response_of(formula), joined("+", (formula.args[-1], added)), environment_of(formula)
    )
    changes = Dots([None], ("na.action",)) if na_expand else Dots([])
    frame = refitted_frame(r, assign_dollar(model, "terms", make_terms(wider)), changes)
    return (
        r.call("[", frame, row_names(r.call("model.frame", model)), MISSING) if na_expand else frame
    )


@builtin("is.empty.model(x)")
def is_empty_model(r: Evaluator, x: Value) -> bool:
    """Whether a model has neither terms nor an intercept."""
    model = read_terms(r.call("terms", x))
    return not model.labels and not model.intercept


def with_arguments(call: Call, changes: dict[str, Value]) -> Call:
    """A call with named arguments replaced or added; NULL removes one."""
    items = [(name, changes.get(name or "", arg)) for name, arg in call.items()]
    items += [item for item in changes.items() if item[0] not in (call.names or ())]
    items = [(name, arg) for name, arg in items if arg is not None or name not in changes]
    return Call(call.function, [arg for _, arg in items], tuple(name for name, _ in items))


@method("makepredictcall.default(var, call)")
def makepredictcall_default(var: Value, call: Value) -> Value:
    """A call that transforms new data as `call` transformed the data of a fit."""
    if not isinstance(call, Call) or call.head != "scale":
        return call
    learnt = {name: attr(var, f"scaled:{name}") for name in ("center", "scale")}
    changes = {name: False if value is None else value for name, value in learnt.items()}
    return with_arguments(Call(call.function, call.args[:1]), changes)


@builtin(".getXlevels(Terms, m)")
def get_xlevels(terms: Value, m: RList) -> Value:
    """The levels of each factor among the predictors of a model frame."""
    return frames.predictor_levels(terms, m)


@builtin(".MFclass(x)")
def frame_class(x: Value) -> str:
    """The kind of a variable, as a model frame records it."""
    return frames.data_class(x)


@builtin(".checkMFClasses(cl, m, ordNotOK = FALSE)", visible=False)
def check_frame_classes(cl: Value, m: RList, ordnotok: bool) -> None:
    """Stop if the variables of a model frame are not of the kinds in `cl`."""
    frames.check_classes(cl, m, ordnotok)
