"""Compiled expressions and function bodies: cold at first, hot once they have run often."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from rlite.interpreter import access, indexing, operators, setters, sites
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.call_forms import SHORT_CUTS
from rlite.interpreter.closures import call_closure
from rlite.interpreter.codegen import Namespace
from rlite.interpreter.compiler import FORMS, Compiler, inline_form
from rlite.interpreter.dispatch import dispatch_frame
from rlite.interpreter.hotspots import Calls
from rlite.interpreter.replacement import assign_outer
from rlite.interpreter.sites import Site
from rlite.runtime.code import Call, Closure, Definition, Symbol
from rlite.runtime.environment import INDIRECT, UNBOUND, Environment, Owned, Promise, force
from rlite.runtime.errors import LoopJump, RError, Return
from rlite.runtime.values import NA

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

Code = Callable[["Machine", Environment], Any]

HOT_AFTER = 25  # runs

# All that generated code refers to.
_RUNTIME: tuple[Any, ...] = (
    Closure, LoopJump, Owned, Promise, RError, Return, call_closure, dispatch_frame, force,
    access.borrowed, access.missing_or_value, access.peek, access.settled, access.shared,
    indexing.index, indexing.index_one, indexing.index_two, indexing.length_of, indexing.member,
    indexing.slot, operators.binary, operators.colon, operators.condition, operators.overwriting,
    operators.spared, operators.switch_branch, operators.truth, operators.unary, assign_outer,
    setters.newly_owned, setters.outer_binding, *setters.SETTERS.values(), sites.dot_element,
    sites.find_function, sites.missing_or_passed,
)  # fmt: skip
_NAMESPACE = Namespace(
    {item.__name__: item for item in _RUNTIME}
    | {"FUNCTIONS": frozenset((Builtin, Closure))}
    | {"INDIRECT": INDIRECT, "NA": NA, "NUMBER": frozenset((float, int, bool)), "UNBOUND": UNBOUND}
)


class Generation:
    """Code goes stale when R code rebinds a name that is compiled in line, such as `+`."""

    latest: ClassVar[Generation]

    def __init__(self) -> None:
        self.stale = False

    @staticmethod
    def retire() -> None:
        Generation.latest.stale = True
        Generation.latest = Generation()


Generation.latest = Generation()
Symbol.on_shadow.update(
    dict.fromkeys((*FORMS, *SHORT_CUTS, "[<-", "[[<-", "$<-"), Generation.retire)
)


def _build(holder: Call | Definition, sample: Environment | None = None) -> Code:
    """Hot code, if there is a `sample` of where it runs."""
    hot = sample is not None
    is_body = isinstance(holder, Definition)
    expr = holder.body if isinstance(holder, Definition) else holder
    if not hot and isinstance(expr, Call) and not is_body and inline_form(expr) is None:
        return Site(expr).run
    compiler = Compiler(hot, is_body, sample)
    generation = Generation.latest
    rebuild = compiler.constant(lambda r, env: compile_unit(holder)(r, env))
    compiler.line(f"if {compiler.constant(generation)}.stale: return {rebuild}(r, env)")
    check = len(compiler.constants) - 1
    compiler.line(f"return {compiler.expression(expr, tail=True)}")
    compiler.constants[check] = Generation.latest  # compiling an assignment may have retired it
    return compiler.build(_NAMESPACE)


def compile_unit(holder: Call | Definition) -> Code:
    """Compile an expression or a function's body, and keep the code on it."""
    cold, runs = _build(holder), 0

    def warming(r: Machine, env: Environment) -> Any:
        nonlocal runs
        runs += 1
        if runs == HOT_AFTER:
            holder.code = _build(holder, env)
            if isinstance(holder, Definition):
                holder.code = Calls(holder, holder.code).run
        return cold(r, env)

    holder.code = warming
    return warming


def run_form(r: Machine, call: Call, env: Environment) -> Any:
    """Run a form as the language defines it, whatever its name is bound to now."""
    form, least, most = FORMS[str(call.head)]
    if not least <= len(call.args) <= most:
        raise RError(f"{len(call.args)} arguments passed to '{call.head}' which requires {least}")
    compiler = Compiler(hot=False, is_body=False)
    compiler.line(f"return {form(compiler, call, True)}")
    return compiler.build(_NAMESPACE)(r, env)
