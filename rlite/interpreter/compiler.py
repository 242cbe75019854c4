"""Writes the Python for R calls: statements for a function of `(r, env)`.

Cold code is compact calls into the runtime, with names and numbers as constants so that like
shapes share their Python code. Hot code has guards for plain scalars in front of the same calls.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from rlite.interpreter.call_forms import compile_call
from rlite.interpreter.closures import reads_promises
from rlite.interpreter.codegen import FunctionWriter
from rlite.interpreter.hotspots import Loop
from rlite.interpreter.operators import named_branch
from rlite.interpreter.replacement import Replacement
from rlite.interpreter.setters import SETTERS
from rlite.interpreter.sites import dot_number
from rlite.runtime.arithmetic import ARITHMETIC, COMPARISON
from rlite.runtime.code import DOTS, MISSING, Call, Definition, Symbol
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.errors import RError
from rlite.runtime.values import MAX_INTEGER, RList, Value

_MAX_INDENT = 60  # Python allows 100 levels
_MAX_LOOPS = 6  # and 20 nested loop or try blocks
_MAX_HOT_LINES = 4000
_MAX_CONSTANTS = 2000  # Python takes quadratic time to compile many more


def _arithmetic_step(expr: Value) -> Call | None:
    """The binary arithmetic that an operand is, within any parentheses."""
    if not isinstance(expr, Call) or inline_form(expr) is None:
        return None
    if expr.head == "(":
        return _arithmetic_step(expr.args[0])
    return expr if expr.head in ARITHMETIC and len(expr.args) == 2 else None


def _literal_number(expr: Value) -> bool:
    return type(expr) in (int, float) and math.isfinite(expr)  # type: ignore[arg-type]


class Compiler(FunctionWriter):
    """Each method writes the statements for one form, and gives the Python name of its value.

    `tail` says that the value may be the unit's own, so that its visibility must be set.
    """

    def __init__(self, hot: bool, is_body: bool, sample: Environment | None = None) -> None:
        """`sample` is an environment that the code has run in; it only orders the tests."""
        super().__init__("r, env")
        self.hot = hot
        self.is_body = is_body
        self.loops = 0
        self.own_names = None if sample is None else set(sample.vars)
        self.settles = is_body and hot and not reads_promises(sample.function.definition)  # type: ignore[union-attr]
        self.line("v = env.vars")
        self.opening = len(self.lines) - 1

    def binding(self, name: str, absent: str = ", UNBOUND") -> str:
        """Code for what a name is bound to here, or if that is likelier, one level further out."""
        if self.own_names is None or name in self.own_names or not self.guarded:
            return f"v.get({self.text(name)}{absent})"
        if "outer" not in self.lines[self.opening]:
            self.lines[self.opening] += "; outer = (env.parent or env).vars"
        return f"(v[{name!r}] if {name!r} in v else outer.get({name!r}{absent}))"

    @property
    def guarded(self) -> bool:
        return (self.hot or self.loops > 0) and len(self.lines) < _MAX_HOT_LINES

    def text(self, name: str) -> str:
        return repr(name) if self.guarded else self.constant(name)

    def visible(self, tail: bool, value: str, shown: bool = True) -> str:
        if tail:
            self.line(f"r.visible = {shown}")
        return value

    def fail(self, message: str, call: Call) -> str:
        self.line(f"raise RError({message!r}, {self.constant(call)})")
        return "None"

    def expression(self, expr: Value, tail: bool = False) -> str:
        if isinstance(expr, Call):
            form = inline_form(expr)
            is_loop = expr.head in ("for", "while", "repeat")
            if self.depth > _MAX_INDENT or (is_loop and self.loops >= _MAX_LOOPS):
                return self.temporary(f"r.eval({self.constant(expr)}, env)")
            return (form or compile_call)(self, expr, tail)
        self.visible(tail, "")
        if isinstance(expr, Symbol):
            return self.variable(expr)
        if isinstance(expr, Promise):
            return self.temporary(f"{self.constant(expr)}.force()")
        return f"({expr!r})" if self.guarded and _literal_number(expr) else self.constant(expr)

    def variable(self, symbol: Symbol, read: str = "env.lookup({1})") -> str:
        if number := dot_number(symbol.name):
            return self.temporary(f"force(dot_element(env, {number}))")
        name = self.text(symbol.name)
        value = self.temporary(self.binding(symbol.name))
        slow = read.format(value, name)
        if self.settles and "missing" not in read:
            slow = f"settled(env, {name}) if type({value}) is Promise else {slow}"
        self.line(f"if type({value}) in INDIRECT: {value} = {slow}")
        return value

    def peeked(self, expr: Value) -> str:
        """A value that may be left in its `Owned` box."""
        if isinstance(expr, Symbol):
            return self.variable(expr, "{0} if type({0}) is Owned else peek(env, {1})")
        if isinstance(expr, Call) and inline_form(expr) is Compiler.member:
            target, name = self.peeked(expr.args[0]), getattr(expr.args[1], "name", expr.args[1])
            return self.temporary(
                f"member(r, {self.constant(expr)}, env, {target}, {self.text(name)})"
            )
        return self.expression(expr)

    def braces(self, call: Call, tail: bool) -> str:
        for place, statement in enumerate(call.args[:-1]):
            if place and len(self.constants) > _MAX_CONSTANTS:
                rest = Call(call.function, call.args[place:])
                return self.temporary(f"r.eval({self.constant(rest)}, env)")
            self.expression(statement)
        return self.expression(call.args[-1] if call.args else None, tail)

    def parentheses(self, call: Call, tail: bool) -> str:
        return self.visible(tail, self.expression(call.args[0]))

    def test(self, call: Call) -> str:
        value = self.expression(call.args[0])
        slow = f"condition(r, {self.constant(call)}, {value})"
        return (
            slow if value[0] == "(" else f"({value} is True or ({value} is not False and {slow}))"
        )

    def if_(self, call: Call, tail: bool) -> str:
        result = self.temporary()
        with self.block(f"if {self.test(call)}"):
            self.line(f"{result} = {self.expression(call.args[1], tail)}")
        with self.block("else"):
            if len(call.args) > 2:
                self.line(f"{result} = {self.expression(call.args[2], tail)}")
            else:
                self.line(f"{result} = {self.visible(tail, 'None', False)}")
        return result

    def loop(self, call: Call, tail: bool) -> str:
        if call.head == "for":
            if not isinstance(call.args[0], Symbol):
                return self.fail("non-symbol loop variable", call)
            item, sequence = self.temporary(), self.expression(call.args[1])
            self.store(call.args[0].name, "None")
            header = f"for {item} in {self.constant(Loop(call))}.items(r, env, {sequence})"
        else:
            header = f"for _ in {self.constant(Loop(call))}.items(r, env)"
        self.loops += 1
        with self.block(header):
            with self.block("try"):
                if call.head == "for":
                    self.store(call.args[0].name, item)
                elif call.head == "while":
                    self.line(f"if not {self.test(call)}: break")
                self.expression(call.args[-1])
            with self.block("except LoopJump as jump"):
                self.line("if jump.env is not env: raise")
                self.line("if jump.is_break: break")
        self.loops -= 1
        return self.visible(tail, "None", False)

    def jump(self, call: Call, tail: bool) -> str:
        is_break = call.head == "break"
        if self.loops:
            self.line("break" if is_break else "continue")
        else:
            self.line(f"raise LoopJump(env, {is_break})")
        return "None"

    def return_(self, call: Call, tail: bool) -> str:
        if len(call.args) > 1:
            return self.fail("multi-argument returns are not permitted", call)
        value = self.expression(call.args[0] if call.args else None, True)
        self.line(f"return {value}" if self.is_body else f"raise Return(env, {value})")
        return "None"

    def function(self, call: Call, tail: bool) -> str:
        formals = dict(call.args[0].items()) if isinstance(call.args[0], RList) else {}
        definition = self.constant(Definition(formals, call.args[1], call.source))
        return self.visible(tail, self.temporary(f"Closure({definition}, env)"))

    def store(self, name: str, value: str) -> None:
        Symbol(name).shadow()
        if self.own_names is not None:
            self.own_names.add(name)
        key = self.text(name)
        if self.guarded:
            self.line(f"if env.locks is None: v[{key}] = {value}")
            self.line(f"else: env.set({key}, {value})")
        else:
            self.line(f"env.set({key}, {value})")

    def assign(self, call: Call, tail: bool) -> str:
        target = Symbol(call.args[0]) if isinstance(call.args[0], str) else call.args[0]
        if not isinstance(target, (Symbol, Call)) or target is MISSING:
            return self.fail("invalid (do_set) left-hand side to assignment", call)
        value = self.expression(call.args[1])
        if isinstance(target, Call):
            self.replace(call, value)
        elif call.head == "<<-":
            self.line(f"assign_outer(r, env, {self.text(target.name)}, {value})")
        else:
            self.store(target.name, value)
        return self.visible(tail, value, False)

    def subscripts(self, call: Call) -> list[str]:
        if call.head == "$":
            return [self.text(getattr(call.args[1], "name", call.args[1]))]
        return [
            self.constant(MISSING) if arg is MISSING
            else self.variable(arg, "missing_or_value(env, {1})") if isinstance(arg, Symbol)
            else self.expression(arg)
            for arg in call.args[1:]
        ]  # fmt: skip

    def replace(self, call: Call, value: str) -> None:
        try:
            plan = Replacement(call)
        except RError as error:
            self.fail(error.message, call)
            return
        keys = [self.subscripts(step.call) if step.op else [] for step in plan.steps]
        packed = "".join(f"({''.join(key + ', ' for key in each)}), " for each in keys)
        run = f"{self.constant(plan)}.run(r, {self.constant(call)}, env, {value}, ({packed}))"
        setter = SETTERS.get((plan.steps[0].op, len(keys[0]))) if len(keys) == 1 else None
        if self.guarded and setter is not None:
            box = f"outer_binding(env, {plan.name!r})" if plan.is_super else f"v.get({plan.name!r})"
            boxes = [box] if plan.is_super else [box, f"newly_owned(v, {plan.name!r})"]
            tries = [f"{setter.__name__}({each}, {', '.join(keys[0])}, {value})" for each in boxes]
            run = f"if env.locks is not None or not ({' or '.join(tries)}): {run}"
        self.line(run)

    def index(self, call: Call, tail: bool) -> str:
        target = self.peeked(call.args[0])
        # A subscript may run code that assigns to the target, which must then be copied.
        pinned = any(
            isinstance(arg, (Call, Symbol)) and arg is not MISSING for arg in call.args[1:]
        )
        if pinned and target[0] == "t":
            self.line(f"if type({target}) is Owned: {target}.pins += 1")
        args = self.subscripts(call)
        if pinned and target[0] == "t":
            self.line(f"if type({target}) is Owned: {target}.pins -= 1")
        start = f"r, {self.constant(call)}, env, {call.head!r}, {target}"
        if len(args) in (1, 2) and call.names is None:
            code = f"index_{'one' if len(args) == 1 else 'two'}({start}, {', '.join(args)})"
        else:
            code = f"index({start}, ({''.join(arg + ', ' for arg in args)}))"
        return self.visible(tail, self.temporary(code))

    def member(self, call: Call, tail: bool) -> str:
        value = self.peeked(call)
        self.line(f"if type({value}) is Owned: {value} = {value}.share()")
        return self.visible(tail, value)

    def scalar_guard(self, call: Call, x: str, y: str) -> tuple[str, str]:
        """A test and the Python expression that it makes right, for two numbers."""
        op = str(call.head)
        tests = [f"type({name}) in NUMBER" for name in (x, y) if name[0] != "("]
        has_float = any(type(arg) is float for arg in call.args)
        result = f"{x} {op} {y}"
        if op in COMPARISON:
            tests += [f"{name} == {name}" for name in (x, y) if name[0] != "("]
        elif op == "/":
            tests.append(y)
        elif op in ("%%", "%/%"):
            tests += [f"0 < {y} < 1e15", f"-1e15 < {x} < 1e15"]
            result = f"{x} {'%' if op == '%%' else '//'} {y}"
        elif op == "^":
            result = f"{x} * 1.0 * {x}"
            if call.args[1] != 2:
                tests += [f"1e-6 < {x} < 1e6", f"-50 < {y} < 50"]  # Python raises on overflow
                result = (
                    f"float({x}) ** {y}"
                    if y[0] == "("
                    else f"float({x}) ** {y} if {y} != 2 else {result}"
                )
        elif op in ("&", "|"):
            tests = [f"type({name}) is bool" for name in (x, y)]
        elif not has_float:
            tests.append(f"(type(n := {result}) is float or -{MAX_INTEGER} <= n <= {MAX_INTEGER})")
            result = "n"
        return " and ".join(tests) or "True", result

    def operator(self, call: Call, tail: bool) -> str:
        this, op = self.constant(call), call.head
        if len(call.args) == 1:
            if op == "-" and _literal_number(call.args[0]):
                return self.expression(-call.args[0], tail)
            x = self.expression(call.args[0])
            code = f"unary(r, {this}, env, {self.text(str(op))}, {x})"
            if self.guarded and op != "+":
                fast = (
                    f"not {x} if type({x}) is bool" if op == "!" else f"-{x} if type({x}) in NUMBER"
                )
                code = f"({fast.replace(' if ', ') if ')} else {code}"
            return self.visible(tail, self.temporary(code))
        return self.visible(tail, self.binary(call, is_operand=False))

    def binary(self, call: Call, is_operand: bool) -> str:
        """With `is_operand`, a long result may be left in a box, for the next step to overwrite."""
        this, op = self.constant(call), str(call.head)
        inner = [_arithmetic_step(arg) if op in ARITHMETIC else None for arg in call.args]
        x, y = [
            self.expression(arg)
            if step is None or self.depth > _MAX_INDENT
            else self.binary(step, True)
            for arg, step in zip(call.args, inner, strict=True)
        ]
        code = f"binary(r, {this}, env, {self.text(op)}, {x}, {y})"
        if op == ":":
            return self.temporary(f"colon(r, {this}, {x}, {y})")
        if is_operand:
            code = f"spared({code}, {x}, {y})"
        if any(inner):
            boxes = " or ".join(
                f"type({t}) is Owned" for t, step in zip((x, y), inner, strict=True) if step
            )
            reuse = f"overwriting(r, {this}, env, {self.text(op)}, {x}, {y})"
            code = f"({reuse if is_operand else f'shared({reuse})'} if {boxes} else {code})"
        if self.guarded:
            test, result = self.scalar_guard(call, x, y)
            code = f"({result}) if {test} else {code}"
        return self.temporary(code)

    def short_circuit(self, call: Call, tail: bool) -> str:
        this, op = self.constant(call), call.head
        decisive = op == "||"

        def operand(place: int) -> str:
            value = self.temporary(self.expression(call.args[place]))
            side = "xy"[place]
            self.line(
                f"if type({value}) is not bool: {value} = "
                f"truth(r, {this}, {value}, {op!r}, {side!r})"
            )
            return value

        left = operand(0)
        with self.block(f"if {left} is not {decisive}"):
            right = operand(1)
            self.line(f"if {left} is not NA or {right} is {decisive}: {left} = {right}")
        return self.visible(tail, left)

    def switch(self, call: Call, tail: bool) -> str:
        selector = self.expression(call.args[0])
        code, labels = (
            f"switch_branch(r, {self.constant(call)}, {selector})",
            (call.names or ())[1:],
        )
        if self.guarded and any(labels) and labels.count(None) < 2:
            table = self.constant({name: named_branch(call, name) for name in labels if name})
            quick = f"{table}.get({selector}, {named_branch(call, None)})"
            code = f"{quick} if type({selector}) is str and {selector} else {code}"
        branch = self.temporary(code)
        result = self.temporary("None")
        self.visible(tail, "", False)
        for place, arg in enumerate(call.args[1:], start=1):
            if arg is not MISSING:
                with self.block(f"if {branch} == {place}"):
                    self.line(f"{result} = {self.expression(arg, tail)}")
        return result


Form = Callable[[Compiler, Call, bool], str]
_MANY = 1 << 30
# The forms that are compiled in line, with the least and most arguments that each takes.
FORMS: dict[str, tuple[Form, int, int]] = {
    "{": (Compiler.braces, 0, _MANY),
    "(": (Compiler.parentheses, 1, 1),
    "if": (Compiler.if_, 2, 3),
    "for": (Compiler.loop, 3, 3),
    "while": (Compiler.loop, 2, 2),
    "repeat": (Compiler.loop, 1, 1),
    "return": (Compiler.return_, 0, _MANY),
    "function": (Compiler.function, 2, 3),
    "switch": (Compiler.switch, 1, _MANY),
    "$": (Compiler.member, 2, 2),
    **dict.fromkeys(("break", "next"), (Compiler.jump, 0, 0)),
    **dict.fromkeys(("<-", "=", "<<-"), (Compiler.assign, 2, 2)),
    **dict.fromkeys(("[", "[["), (Compiler.index, 1, _MANY)),
    **dict.fromkeys(("&&", "||"), (Compiler.short_circuit, 2, 2)),
    **dict.fromkeys((*ARITHMETIC, *COMPARISON, "&", "|", ":"), (Compiler.operator, 2, 2)),
    **dict.fromkeys(("+", "-"), (Compiler.operator, 1, 2)),
    "!": (Compiler.operator, 1, 1),
}


def inline_form(call: Call) -> Form | None:
    head = call.function
    if type(head) is not Symbol or head.shadowed or head.name not in FORMS:
        return None
    if DOTS in call.args[: 1 if head.name == "$" else None]:
        return None
    form, least, most = FORMS[head.name]
    if form is Compiler.member and not isinstance(call.args[-1], (Symbol, str)):
        return None
    return form if least <= len(call.args) <= most else None
