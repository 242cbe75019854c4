"""The algebra of model formulas: from an expression to its variables and terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import or_

from rlite.runtime.code import Call, Symbol
from rlite.runtime.errors import RError
from rlite.runtime.values import Value
from rlite.syntax.deparse import PLAIN, deparse
from rlite.syntax.literals import is_valid_name

DOT = Symbol(".")
MOST_TERMS = 100_000
_TOO_LARGE = f"the formula is too large: it multiplies out to more than {MOST_TERMS} terms"
# For each operator, those that bind less tightly and so need parentheses beneath it.
_LOOSER = {
    "-": ("+", "-"),
    "*": ("+", "-"),
    "/": ("+", "-"),
    "%in%": ("+", "-", "*", "/"),
    ":": ("+", "-", "*", "/"),
    "^": ("+", "-", "*", "/", ":"),
}
_OPERATORS = frozenset(("+", "(", *_LOOSER))


@lru_cache(maxsize=1024, typed=True)  # models that are updated or compared share variables
def label_of(expr: Value) -> str:
    """A variable as term labels spell it: with backticks where its name needs them."""
    if isinstance(expr, Symbol) and is_valid_name(expr.name):
        return expr.name
    return " ".join(deparse(expr, 500, PLAIN))


def is_call_to(expr: Value, *heads: str) -> bool:
    return isinstance(expr, Call) and expr.head in heads


def joined(operator: str, operands: Iterable[Value]) -> Value:
    """`a + b + c` for the operator `+`."""
    return reduce(lambda left, right: Call(Symbol(operator), (left, right)), operands)


def replace_dot(expr: Value, replacement: Value) -> Value:
    """`expr` with every `.` replaced, in parentheses where an operator calls for them."""
    if expr is DOT:
        return replacement
    if not isinstance(expr, Call):
        return expr
    needs_parentheses = is_call_to(replacement, *_LOOSER.get(expr.head or "", ()))
    operand = Call(Symbol("("), (replacement,)) if needs_parentheses else replacement
    args = [operand if arg is DOT else replace_dot(arg, replacement) for arg in expr.args]
    return Call(expr.function, args, expr.names)


def _merged(groups: Iterable[Iterable[int]]) -> list[int]:
    """The distinct terms, in the order in which they first appear."""
    terms: dict[int, None] = {}
    for group in groups:
        terms |= dict.fromkeys(group)
        if len(terms) > MOST_TERMS:
            raise RError(_TOO_LARGE)
    return list(terms)


def _products(left: list[int], right: list[int]) -> list[int]:
    if len(left) * len(right) > 50 * MOST_TERMS:
        raise RError(_TOO_LARGE)
    return _merged([a | b for b in right] for a in left)


class Expansion:
    """Multiplies out a formula. A term is a set of variables, held as the bits of an int."""

    def __init__(self, dot_names: Sequence[str] | None, dot_is_name: bool) -> None:
        self.dot_names = dot_names
        self.dot_is_name = dot_is_name
        self.variables: list[Value] = []
        self.places: dict[str, int] = {}  # by label
        self.intercept = True
        self.has_dot = False

    def variable(self, expr: Value) -> int:
        place = self.places.setdefault(label_of(expr), len(self.variables))
        if place == len(self.variables):
            self.variables.append(expr)
        return 1 << place

    def terms(self, expr: Value, adding: bool = True) -> list[int]:
        if expr is None:
            return []
        if expr is DOT and (self.dot_names is not None or not self.dot_is_name):
            return self._dot()
        if isinstance(expr, Call) and expr.head in _OPERATORS:
            return self._operation(expr, adding)
        if is_call_to(expr, "~") and isinstance(expr, Call):
            raise RError("invalid model formula")
        if isinstance(expr, (Symbol, Call)):
            return [self.variable(expr)]
        if isinstance(expr, str) or expr not in (0, 1):
            raise RError("invalid model formula in ExtractVars")
        self.intercept = adding == bool(expr)
        return []

    def _dot(self) -> list[int]:
        if self.dot_names is None:
            raise RError("'.' in formula and no 'data' argument")
        self.has_dot = True
        seen: set[str] = set()
        for name in self.dot_names:
            if name in seen:
                raise RError(f"duplicated name '{name}' in data frame using '.'")
            seen.add(name)
        return [self.variable(Symbol(name)) for name in self.dot_names]

    def _power(self, base: Value, exponent: Value, adding: bool) -> list[int]:
        if not isinstance(exponent, (int, float)) or not 2 <= exponent < 2**31:
            raise RError("invalid power in formula")
        terms = factors = self.terms(base, adding)
        for _ in range(min(int(exponent), len(factors)) - 1):
            terms = _products(factors, terms)
        return terms

    def _operation(self, call: Call, adding: bool) -> list[int]:
        operator = call.head
        if len(call.args) == 1:
            terms = self.terms(call.args[0], adding != (operator == "-"))
            return [] if operator == "-" else terms
        if len(call.args) != 2:
            raise RError("invalid model formula in ExtractVars")
        if operator == "^":
            return self._power(call.args[0], call.args[1], adding)
        left = self.terms(call.args[0], adding)
        right = self.terms(call.args[1], adding != (operator == "-"))
        if operator == "+":
            return _merged((left, right))
        if operator == "-":
            removed = set(right)
            return [term for term in left if term not in removed]
        if operator == ":":
            return _products(left, right)
        if operator == "%in%":
            return _products(left, [reduce(or_, right, 0)])
        if not left:
            return []
        if operator == "*":
            return _merged((left, right, _products(left, right)))
        return _merged((left, _products([reduce(or_, left)], right)))


def members(term: int) -> list[int]:
    """The places of a term's variables."""
    places = []
    while term:
        lowest = term & -term
        places.append(lowest.bit_length() - 1)
        term ^= lowest
    return places


def codings(terms: list[int]) -> list[list[tuple[int, int]]]:
    """For each variable of each term: its place, and 1 for contrasts or 2 for all its dummies.

    Contrasts suffice where an earlier term spans the term without that variable.
    """
    earlier, containing = {0}, defaultdict[int, list[int]](list)
    result = []
    for term in terms:
        coded, places = [], members(term)
        for place in places:
            margin = term ^ (1 << place)
            spanned = margin in earlier or any(
                margin & other == margin
                for other in min((containing[each] for each in places if each != place), key=len)
            )
            coded.append((place, 1 if spanned else 2))
        result.append(coded)
        earlier.add(term)
        for place in places:
            containing[place].append(term)
    return result
