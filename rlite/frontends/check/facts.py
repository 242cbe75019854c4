"""What a lab's code says, without running it: the calls it makes and the names it defines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from rlite.frontends.reports.document import (
    INLINE_CODE,
    Chunk,
    DocumentError,
    Prose,
    read_markdown,
)
from rlite.frontends.scripts import is_document, read_script
from rlite.hints.syntax import hint_for
from rlite.runtime.code import Call, Symbol
from rlite.runtime.language import with_first_argument
from rlite.runtime.values import Pairlist, Value
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import Statement, statements

_ASSIGNMENTS = ("<-", "<<-", "=")
_DEFINERS = ("assign", "delayedAssign", "makeActiveBinding", "setGeneric")
_QUOTERS = ("quote", "bquote", "expression", "substitute", "alist", "D", "deriv")
_CATCHERS = ("try", "tryCatch")
_PIPES = ("%>%", "%<>%", "%T>%", "%!>%")
_FORMULA_WORDS = ("Error", "hat", "bar", "frac", "italic", "bold", "plain", "paste")


class Use(NamedTuple):
    """A call that may run."""

    line: int
    name: str
    call: Call
    package: str | None = None  # if written with `::`
    is_guarded: bool = False  # by `try` or `tryCatch`


def _names_defined_by(call: Call) -> Iterator[str]:
    """A loop's variable, what `assign` and its like set, and functions given as named arguments."""
    if call.args and (call.head == "for" or call.head in _DEFINERS):
        first = call.args[0]
        yield first.name if isinstance(first, Symbol) else str(first)
    for name, argument in call.items():
        if name and isinstance(argument, Call) and argument.head == "function":
            yield name


@dataclass
class Facts:
    uses: list[Use] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    values: dict[str, list[Any]] = field(default_factory=dict)  # the code assigned to each name
    syntax_errors: list[tuple[int, str]] = field(default_factory=list)

    def add_code(self, code: str, first_line: int = 1, is_guarded: bool = False) -> None:
        for statement in self._statements(code, first_line):
            pending = [(statement.expr, statement.line, is_guarded)]
            while pending:  # not recursion, as a long sum is a deep tree
                expr, line, guarded = pending.pop()
                if isinstance(expr, Call):
                    line = expr.line or line
                    parts = self._visit(expr, line, guarded)
                    guarded |= expr.head in _CATCHERS
                    pending += [(part, line, guarded) for part in reversed(parts)]

    def _statements(self, code: str, first_line: int) -> Iterator[Statement]:
        """After a syntax error, reading goes on at the next line that starts in the margin."""
        while True:
            try:
                yield from statements(code, first_line=first_line)
                return
            except ParseError as error:
                is_echo = (
                    error.problem in ("unexpected '}'", "unexpected ')'") and self.syntax_errors
                )
                problem = ". ".join(filter(None, (error.problem, hint_for(error))))
                self.syntax_errors += [] if is_echo else [(error.line, problem)]
                rest = code[error.offset :].split("\n")[1:]
                skipped = len(list(takewhile(lambda text: text[:1] in " \t", rest)))
                if error.incomplete or skipped == len(rest):
                    return
                code, first_line = "\n".join(rest[skipped:]), error.line + 1 + skipped

    def _visit(self, call: Call, line: int, guarded: bool) -> list[Any]:
        """Note what a call does, and give the parts of it that may run."""
        head, args = call.head, list(call.args)
        if head == "function":
            formals = args[0].items() if isinstance(args[0], Pairlist) else []
            self.defined.update(name for name, _ in formals)
            return [*(default for _, default in formals), args[1]]
        if head in _ASSIGNMENTS and len(args) == 2:
            return [args[1], *self._assign(args[0], args[1], line, guarded)]
        self.defined.update(_names_defined_by(call))
        if head in ("::", ":::") and len(args) == 2:
            self.uses.append(Use(line, _name(args[1]), Call(call), _name(args[0]), guarded))
            return []
        if isinstance(call.function, Call) and call.function.head in ("::", ":::"):
            package, name = map(_name, call.function.args)
            self.uses.append(Use(line, name, call, package, guarded))
            return args
        if head is None:
            return [call.function, *args]
        self.uses.append(Use(line, head, call, None, guarded))
        if head in _PIPES and len(args) == 2:
            return [args[0], _piped(args[1], line)]
        if head == "~":
            return [part for side in args for part in _formula_calls(side)]
        return [] if head in _QUOTERS else args[:1] if head in ("$", "@") else args

    def _assign(self, target: Any, value: Any, line: int, guarded: bool) -> list[Any]:
        if not isinstance(target, Call):
            self.defined.add(_name(target))
            self.values.setdefault(_name(target), []).append(value)
            return []
        if target.head is None or not target.args:
            return list(target.args)
        names = (*(target.names or [None] * len(target.args)), "value")
        setter = Call(Symbol(f"{target.head}<-"), (*target.args, value), names)
        self.uses.append(Use(line, f"{target.head}<-", setter, None, guarded))
        return list(target.args[:1] if target.head in ("$", "@") else target.args)


def _name(expr: Any) -> str:
    return expr.name if isinstance(expr, Symbol) else str(expr)


def _piped(step: Any, line: int) -> Any:
    """The call that the right side of a pipe stands for."""
    if isinstance(step, Symbol):
        step = Call(step)
    if isinstance(step, Call) and step.head not in ("{", "(") and Symbol(".") not in step.args:
        line = step.line or line
        step = with_first_argument(step, Symbol("."))
        step.line = line
    return step


def _formula_calls(side: Any) -> list[Any]:
    """The calls in a formula other than its operators and its special words."""
    found, pending = list[Any](), [side]
    while pending:
        if isinstance(part := pending.pop(), Call):
            is_special = part.head in _FORMULA_WORDS or not (part.head or "a")[0].isalpha()
            (pending if is_special else found).extend(part.args if is_special else [part])
    return found


def _is_false(option: Value) -> bool:
    return option is False or option is Symbol("F")


def read_facts(path: Path, encoding: str = "utf-8") -> Facts:
    facts, text = Facts(), read_script(path, encoding)
    if not is_document(path):
        facts.add_code(text)
        return facts
    try:
        parts = read_markdown(text, str(path)).parts
    except DocumentError as error:
        facts.syntax_errors.append(((error.place or ("", 1))[1], error.message))
        return facts
    for part in parts:
        if isinstance(part, Prose):
            for code in INLINE_CODE.finditer(part.text):
                facts.add_code(code[1], part.line + part.text.count("\n", 0, code.start()))
        elif (
            isinstance(part, Chunk)
            and part.engine == "r"
            and not _is_false(part.options.get("eval"))
        ):
            facts.add_code(part.code, part.line, not _is_false(part.options.get("error", False)))
    return facts
