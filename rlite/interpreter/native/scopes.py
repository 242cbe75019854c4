"""The environments of R code, as they are known while its machine code is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from typing import Any

from rlite.interpreter.native.operands import Known, Record
from rlite.interpreter.native.places import Place
from rlite.interpreter.strictness import ASSIGNMENTS, member_key, syntax_of
from rlite.runtime.code import Call, Symbol
from rlite.runtime.values import Value


def field_name(owner: str, key: Any) -> str:
    """The variable that stands for an element of a list. No name in R code has this form."""
    return f"{owner}\0{key}"


def _variable_of(expr: Any) -> str | None:
    if (key := member_key(expr)) is not None:
        return (owner := _variable_of(expr.args[0])) and field_name(owner, key)
    return expr.name if type(expr) is Symbol else None


class Assigned:
    """The variables that some code assigns: whole, by subscript, and as lists by element."""

    def __init__(self, expr: Value) -> None:
        self.wholes: list[str] = []
        self.parts: list[str] = []
        self.lists: set[str] = set()
        self.stacks: set[str] = set()  # as by `x <- rbind(x, row)`, which may start from NULL
        self._search(expr)

    def _search(self, expr: Any) -> None:
        if not isinstance(expr, Call) or expr.head in ("function", "local", "replicate"):
            return
        if expr.head in (*ASSIGNMENTS, "for") and len(expr.args) > 1:
            self._note(*expr.args[:2])
        for arg in expr.args:
            self._search(arg)

    def _note(self, target: Any, value: Any) -> None:
        if type(target) is Symbol:
            self.wholes.append(target.name)
            if getattr(value, "head", None) in ("rbind", "cbind") and target in value.args:
                self.stacks.add(target.name)
        elif isinstance(target, Call) and target.args:
            inner = target.args[0]
            if syntax_of(target) not in ("$", "[", "[["):
                return self._note(inner, None)
            if syntax_of(target) != "$" and (name := _variable_of(inner)):
                self.parts.append(name)
            if name := _variable_of(target):
                self.wholes.append(name)
            while isinstance(inner, Call) and inner.args:
                inner = inner.args[0]
            self.lists.add(getattr(inner, "name", ""))

    @property
    def names(self) -> list[str]:
        return [*self.wholes, *self.parts]

    def __contains__(self, name: object) -> bool:
        return name in self.wholes or name in self.parts


class Scope:
    """The environment of one call while its code is written, or the outermost one.

    What it does not bind is looked for in `parent`, or else from the closure at `owner`.
    """

    def __init__(
        self, key: Any, body: Value, parent: Scope | None = None, owner: Place | None = None
    ) -> None:
        self.key, self.parent, self.owner = key, parent, owner
        self.assigned = Assigned(body)
        self.function: Known | None = None  # of which this is a call
        self.variables: dict[str, Any] = {}  # stores, operands, `Known`, and for `...` a call
        self.formals: Container[str] = ()
        self.has_steady_arguments = False
        self.is_fragile = False  # whether it has ended, with arguments that may yet change
        self.left_out: dict[str, bool] = {}  # for each formal that has not been assigned to
        self.results: list[tuple[str, Any]] = []  # each with the label that the code has gone to
        self.loops: list[tuple[str, str]] = []  # the labels for `next` and `break`
        self.branches = 0  # the `if`s around the statement
        self.opening = 0  # the line at which its variables are cleared
        # A variable may start afresh, in another form, in the block that first assigned it. It
        # is then `fleeting`: what form it has after that block is not known.
        self.blocks: list[set[str]] = [set()]
        self.peelable: dict[int, Call] = {}  # the loop that each of them is in the middle of
        self.fleeting: set[str] = set()
        self.versions: Counter[str] = Counter()

    def renew(self, name: str) -> bool:
        """Let a variable start afresh, if it may."""
        if may := len(self.blocks) == 1 or name in self.blocks[-1]:
            self.versions[name] += 1
            self.fleeting.add(name)
        return may


def made_within(x: Any) -> list[Scope]:
    """The scopes that a value keeps alive: those around its functions."""
    if not isinstance(x, Known):
        return []
    if isinstance(x.value, Record):
        return [scope for field in x.value.fields for scope in made_within(field)]
    scopes, scope = list[Scope](), x.scope
    while scope is not None:
        scopes, scope = [*scopes, scope], scope.parent
    return scopes


LIBRARY = Scope(None, None)  # around the code that stands in for a builtin
