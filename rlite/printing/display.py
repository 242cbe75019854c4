"""`print.default`: any value, with lists and attributes printed part by part."""

from __future__ import annotations

from typing import Any

from rlite.printing.cells import Style, default_style, scalar_cell
from rlite.printing.layout import array_lines, matrix_lines, vector_lines
from rlite.runtime.attributes import dim_of, inherits, is_object, only_names
from rlite.runtime.code import MISSING, Call, Closure, Function, Symbol
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.formal import is_formal
from rlite.runtime.values import Atomic, Expression, RList, RObject, Value, Vector
from rlite.syntax.deparse import DEFAULT, deparse
from rlite.syntax.literals import quote_name

SHOWN = DEFAULT._replace(show_attributes=False)  # how code is printed
# R lists these only among the arguments of the default methods.
_OF_METHODS = (("c", "recursive"), ("c", "use.names"), ("range", "finite"))
_NEVER_SHOWN = frozenset(("names", "dim", "dimnames", "comment", "srcref"))


def environment_text(env: Environment) -> str:
    if env.label is None:
        return f"<environment: {id(env):#014x}>"
    if env.label.startswith("package:"):
        return f'<environment: {env.label}>\nattr(,"name")\n[1] "{env.label}"'
    return f"<environment: {env.label}>"


def function_lines(r: Evaluator, function: Function, use_source: bool = True) -> list[str]:
    if not isinstance(function, Closure):
        name = getattr(function, "name", "")
        formals = {k: v for k, v in function.formals.items() if (name, k) not in _OF_METHODS}
        arguments = ", ".join(
            name if value is MISSING else f"{name} = {r.deparse(value)}"
            for name, value in formals.items()
        )
        if getattr(function, "body", True) is None:
            home = environment_text(r.call("environment", function) or r.base_env)
            return [f"function ({arguments}) ", f'UseMethod("{name}")', home]
        return [f"function ({arguments})  {deparse(function)[0]}"]
    source = function.definition.source if use_source else None
    lines = deparse(function.replace_attrs(None), options=SHOWN) if source is None else [source]
    return lines if function.env is r.global_env else [*lines, environment_text(function.env)]


def auto_print(r: Evaluator, value: Value) -> None:
    """Print a value as the top level does: a formal instance by `show`, never an S3 method."""
    if is_object(value) or isinstance(value, Function):
        name, x = "show" if is_formal(value) else "print", Symbol("x")
        r.apply(r.find_function(name), [Promise.of(value, x)], None, Call(Symbol(name), (x,)))
    else:
        print_value(r, value, default_style())


def _print_part(r: Evaluator, x: Value, style: Style, prefix: str) -> None:
    if is_formal(x):
        r.call("show", x)
    elif is_object(x):
        r.call("print", x, *([] if style.arguments is None else [style.arguments]))
    else:
        print_value(r, x, style, prefix)


def _print_list(r: Evaluator, x: RList, style: Style, prefix: str) -> None:
    if not len(x):
        r.out.line("list()" if x.names is None else "named list()")
    for place, (name, item) in enumerate(x.items()[: style.max], start=1):
        tag = f"[[{place}]]" if name == "" else "$<NA>" if name is None else f"${quote_name(name)}"
        r.out.line(prefix + tag)
        _print_part(r, item, style, prefix + tag)
        r.out.line()
    if len(x) > style.max:
        r.out.line(
            f" [ reached 'max' / getOption(\"max.print\") -- omitted {len(x) - style.max} entries ]"
        )


def is_annotated(x: Value) -> bool:
    """Whether a value has attributes that may be listed after it."""
    return isinstance(x, RObject) and not _NEVER_SHOWN.issuperset(x.attrs or ())


def _print_attributes(r: Evaluator, x: RObject, style: Style, prefix: str) -> None:
    for name, value in (x.attrs or {}).items():
        is_matrix_names = name == "names" and len(dim_of(x) or ()) > 1
        if (
            name in _NEVER_SHOWN
            and (isinstance(x, Vector) or name == "srcref")
            and not is_matrix_names
        ):
            continue
        if (name == "levels" and inherits(x, "factor")) or (
            name == "row.names" and inherits(x, "data.frame")
        ):
            continue
        tag = f'{prefix if prefix.endswith(")") else ""}attr(,"{name}")'
        r.out.line(tag)
        _print_part(r, value, style, tag)


def print_value(r: Evaluator, value: Value, style: Style, prefix: str = "") -> None:
    """Print without dispatch on `value` itself. `prefix` is its path within a list."""
    if isinstance(value, (int, float, str)):
        r.out.write(f"[1]{' ' * style.gap}{scalar_cell(value, style)}\n")
        return
    x: Any = value
    dimensions = len(x.dim or ()) if isinstance(x, Vector) else 0
    if isinstance(x, Expression):
        r.out.lines(deparse(only_names(x), options=SHOWN))
    elif dimensions > 1:
        r.out.lines((matrix_lines if dimensions == 2 else array_lines)(x, style))
    elif isinstance(x, Atomic):
        r.out.lines(vector_lines(x, style))
    elif isinstance(x, RList):
        _print_list(r, x, style, prefix)
    elif isinstance(x, Function):
        r.out.lines(function_lines(r, x))
    elif isinstance(x, Environment):
        r.out.line(environment_text(x))
    elif x is None or isinstance(x, (Symbol, Call)):
        r.out.lines(deparse(x.replace_attrs(None) if isinstance(x, Call) else x, options=SHOWN))
    else:
        r.out.line("<S4 Type Object>")
    if x is not None and x.attrs:
        _print_attributes(r, x, style, prefix)
