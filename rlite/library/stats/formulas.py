"""Making, printing and editing formulas and terms."""

from __future__ import annotations

from rlite.formula import terms as formulas
from rlite.formula.algebra import joined
from rlite.library.api import (
    MISSING,
    Caller,
    DataFrame,
    Dots,
    Environment,
    Evaluator,
    Missing,
    RError,
    Strings,
    Subscripts,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.printing.display import environment_text
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, class_attr
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.deferred import integer_range
from rlite.runtime.subset import dollar, subset
from rlite.runtime.values import Character, Expression, RList

generic(__name__, "formula(x, ...)")
generic(__name__, "terms(x, ...)")


def _evaluated(r: Evaluator, expr: Value, env: Environment) -> Value:
    formula = r.eval(expr, env)
    if not inherits(formula, "formula"):
        raise RError("invalid formula")
    return formula


@method("formula.default(x = NULL, env = parent.frame(), ...)")
def formula_default(r: Evaluator, x: Value, env: Environment, dots: Dots) -> Value:
    """The formula of a model, or the one that a call or a string spells."""
    if x is None:
        return RList([], {"class": class_attr("formula"), ".Environment": env})
    if isinstance(x, RList):
        if (own := dollar(x, "formula")) is not None:
            return r.eval(own, env)
        if isinstance(x["terms"], Call):
            return formulas.plain_formula(x["terms"])
        if isinstance(x["call"], Call) and (written := dollar(x["call"], "formula")) is not None:
            return r.eval(written, env)
    if (own := attr(x, "formula")) is not None:
        return own
    if isinstance(x, Call):
        return _evaluated(r, x, env)
    if isinstance(boxed(x), Character):
        return formula_character(r, as_strings(x), env, dots)
    raise RError("invalid formula")


@method("formula.character(x, env = parent.frame(), ...)")
def formula_character(r: Evaluator, x: Strings, env: Environment, dots: Dots) -> Value:
    """The formula that a string spells."""
    if len(x) > 1:
        warn(
            "Using formula(x) is deprecated when x is a character vector of length > 1.\n"
            '  Consider formula(paste(x, collapse = " ")) instead.'
        )
    text = str(x[0]) if len(x) else ""
    expr = formulas.parsed(text) if text.strip() else None
    if not isinstance(expr, Call):
        raise RError(f'invalid formula "{text}": not a call')
    if expr.head not in ("~", "(", "{"):
        raise RError(f'invalid formula "{text}": call to {r.deparse(expr.function)}')
    return _evaluated(r, expr, env)


@method("formula.formula(x, ...)")
def formula_formula(x: Value, dots: Dots) -> Value:
    """The formula itself."""
    return x


@method("formula.terms(x, ...)")
def formula_terms(x: Call, dots: Dots) -> Call:
    """The formula of a terms object."""
    return formulas.plain_formula(x)


@builtin("DF2formula(x, env = parent.frame())")
def frame_to_formula(x: DataFrame, env: Environment) -> Call:
    """The formula of a data frame's first column on all the others."""
    names = [Symbol(name) for name, _ in x.items()]
    if not names:
        raise RError("cannot create a formula from a zero-column data frame")
    if len(names) == 1:
        return formulas.make_formula(None, names[0], env)
    return formulas.make_formula(names[0], joined("+", names[1:]), env)


@method("formula.data.frame(x, env = parent.frame(), ...)")
def formula_data_frame(x: DataFrame, env: Environment, dots: Dots) -> Call:
    """The formula of a model frame, or of a data frame's first column on the others."""
    terms = x.attr("terms")
    return formulas.plain_formula(terms) if isinstance(terms, Call) else frame_to_formula(x, env)


@builtin("as.formula(object, env = parent.frame())")
def as_formula(r: Evaluator, object: Value, env: Environment | None) -> Value:
    """A formula from a string, a call or a model."""
    if inherits(object, "formula"):
        return object
    return r.call("formula", object, env=env or r.base_env)


@method("print.formula(x, showEnv = !identical(environment(x), .GlobalEnv), ...)", visible=False)
def print_formula(r: Evaluator, x: Value, showenv: bool | Missing, dots: Dots) -> Value:
    """Show a formula, with its environment unless that is the global one."""
    if isinstance(x, (Call, RList)):
        r.call("print.default", x.with_attrs({"class": None, ".Environment": None}), dots)
    env = attr(x, ".Environment")
    if env is not None and (env is not r.global_env if showenv is MISSING else showenv):
        r.out.line(environment_text(env))
    return x


@method("print.terms(x, ...)", visible=False)
def print_terms(r: Evaluator, x: Call, dots: Dots) -> Call:
    """Show a terms object with all its attributes."""
    r.call("print.default", x.with_attrs({"class": None}), dots)
    return x


@method("`[.formula`(x, ...)")
def extract_formula(x: Call, dots: Subscripts) -> Value:
    """Parts of a formula; still a formula if the `~` is among them."""
    part = subset(x.replace_attrs(None), dots.values)
    if isinstance(part, Call) and part.head == "~":
        return part.with_attrs(
            {"class": class_attr("formula"), ".Environment": attr(x, ".Environment")}
        )
    return part


@method("terms.default(x, ...)")
def terms_default(x: Value, dots: Dots) -> Value:
    """The terms object of a model or a model frame: its variables, and how they combine."""
    terms = dollar(x, "terms") if isinstance(x, RList) else None
    if (terms := terms or attr(x, "terms")) is None:
        raise RError("no terms component nor attribute")
    return terms


@method("terms.terms(x, ...)")
def terms_terms(x: Value, dots: Dots) -> Value:
    """The terms object itself."""
    return x


@method(
    "terms.formula(x, specials = NULL, abb = NULL, data = NULL, neg.out = TRUE,"
    " keep.order = FALSE, simplify = FALSE, ..., allowDotAsName = FALSE)",
    ignore=("abb", "neg.out"),
)
def terms_formula(
    x: Value, specials: Strings, data: Value, keep_order: bool, simplify: bool, allowdotasname: bool
) -> Call:
    """Multiply out a formula into its terms."""
    formula = formulas.plain_formula(x) if isinstance(x, Call) and inherits(x, "terms") else x
    terms = formulas.make_terms(formula, data, specials.tolist(), keep_order, allowdotasname)
    return formulas.simplified(terms) if simplify else terms


@method("labels.terms(object, ...)")
def labels_terms(object: Value, dots: Dots) -> Value:
    """The labels of the terms."""
    return attr(object, "term.labels")


@method("update.formula(old, new, ...)")
def update_formula(caller: Caller, old: Value, new: Value, dots: Dots) -> Call:
    """A changed formula: a `.` in `new` stands for the same side of `old`."""
    return formulas.updated_formula(formulas.as_formula(old, caller), formulas.as_formula(new))


@builtin("reformulate(termlabels, response = NULL, intercept = TRUE, env = parent.frame())")
def reformulate(termlabels: Value, response: Value, intercept: bool, env: Environment) -> Call:
    """A formula from the labels of its terms."""
    if not isinstance(boxed(termlabels), Character):
        raise RError("'termlabels' must be a character vector")
    if isinstance(boxed(response), Character):
        if len(texts := as_strings(response)) != 1:
            raise RError("'response' must be a character string, name or call")
        try:
            response = formulas.parsed(texts[0])
        except RError:
            warn(f"Unparseable 'response' \"{texts[0]}\"; use is deprecated.  Use as.name(.)")
            response = Symbol(texts[0])
    labels = [str(label) for label in as_strings(termlabels)]
    return formulas.make_formula(response, formulas.sum_of(labels, intercept), env)


@builtin("delete.response(termobj)")
def delete_response(termobj: Call) -> Call:
    """A terms object without its response."""
    return formulas.delete_response(termobj) if inherits(termobj, "terms") else termobj


def _term_places(terms: Call, index: Value) -> list[int]:
    numbers = integer_range(range(1, len(formulas.read_terms(terms).labels) + 1))
    places = as_integers(subset(numbers, (index,)))
    return [place - 1 for place in places.tolist() if place > 0]


@builtin("drop.terms(termobj, dropx = NULL, keep.response = FALSE)")
def drop_terms(termobj: Value, dropx: Value, keep_response: bool) -> Call:
    """A terms object without the terms at some places."""
    if not isinstance(termobj, Call) or not inherits(termobj, "terms"):
        raise RError("'termobj' must be a object of class “terms”")
    dropped = _term_places(termobj, dropx)
    kept = [place for place in _term_places(termobj, MISSING) if place not in dropped]
    return formulas.select_terms(termobj, kept, keep_response)


@method("`[.terms`(termobj, i)")
def extract_terms(termobj: Call, i: Value) -> Call:
    """A terms object with just the terms at some places."""
    return formulas.select_terms(termobj, _term_places(termobj, i))


@builtin("asOneSidedFormula(object)")
def as_one_sided_formula(caller: Caller, object: Value) -> Call:
    """A formula with no response, from a name, a string or such a formula."""
    if isinstance(object, Expression) and len(object):
        object = object.data[0]
    if isinstance(object, Call) and object.head == "~":
        if len(object.args) != 1:
            raise RError("formula must be of the form '~expr'")
        return object if object.classes else formulas.make_formula(None, object.args[0], caller)
    return formulas.make_formula(
        None, Symbol(object) if isinstance(object, str) else object, caller
    )


@builtin("offset(object)")
def offset(object: Value) -> Value:
    """Mark a term of a formula as having a coefficient of one."""
    return object
