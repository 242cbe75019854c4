"""Calling a function on each element, as a loop that machine code may take over."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rlite.interpreter.hotspots import Loop
from rlite.interpreter.operators import loop_items
from rlite.runtime.build import from_array, make_call
from rlite.runtime.code import MISSING, Call, Closure, Symbol
from rlite.runtime.environment import Dots, Environment
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, Array, Character, RList, Value, Vector

FUNCTION = Symbol("*function*")
KEEP = Symbol("*keep*")  # machine code's function that adds its argument to the list `RESULTS`
RESULTS = "*results*"
_ROUND, _TOTAL = Symbol("*round*"), Symbol("*total*")
_FEW = 16


def _source(place: int) -> Symbol:
    return Symbol(f"*{place}*")


class _BuiltinLoops(dict[Any, dict[Any, Loop]]):
    """What a closure keeps in its definition."""


class _Rounds:
    """Hands out the rounds that machine code leaves. `body` makes the R code for one round."""

    def __init__(self, function: Any, sources: Sequence[Vector], extra: Sequence[Any] = ()) -> None:
        self.function, self.values = function, [*sources, *extra]
        self.results: list[Value] = []
        self.env = Environment(None)

    def stretches(
        self, count: int, body: Callable[..., Value], *shape: Any
    ) -> Iterable[tuple[int, int]]:
        if count < _FEW:
            return [(0, count)]
        if type(self.function) is Closure:
            loops = self.function.definition.loops
        else:
            loops = current().state(_BuiltinLoops).setdefault(self.function, {})
        if (loop := loops.get((body, shape))) is None:
            loop = Loop(make_call("for", _ROUND, None, body(*shape)), "MapProgram")
            loops[body, shape] = loop
        variables = self.env.vars
        variables |= {_source(place).name: value for place, value in enumerate(self.values)}
        variables |= {FUNCTION.name: self.function, RESULTS: RList(self.results)}
        r: Any = current()
        return (
            [(0, count)] if loop.is_hopeless else loop.stretches(r, self.env, range(1, count + 1))
        )


def _kept_call(count: int, names: tuple[str | None, ...], margin: int | None) -> Value:
    subscripts = (_ROUND,) if margin is None else (_ROUND, MISSING)[:: -1 if margin else 1]
    op = "[[" if margin is None else "["
    args = [
        make_call(op, _source(place), *subscripts) if place < count else _source(place)
        for place in range(len(names))
    ]
    return Call(KEEP, (Call(FUNCTION, args, names),))


def _names(first: Sequence[str | None], dots: Dots) -> tuple[str | None, ...]:
    return (*first, *(dots.names or [None] * len(dots)))


def mapped(
    function: Value,
    run: Callable[..., Value],
    sources: Sequence[Vector],
    dots: Dots,
    names: ArgNames = None,
) -> list[Value]:
    """The results of `run`, which calls `function` with `dots`, on the vectors' elements."""
    if len(sources) == 1 and len(sources[0]) < _FEW:
        return [run(item) for item in sources[0].elements()]
    rounds = _Rounds(function, sources, dots.values)
    every = _names(names or [None] * len(sources), dots)
    for stretch in rounds.stretches(len(sources[0]), _kept_call, len(sources), every, None):
        columns = [loop_items(x, *stretch) for x in sources]
        # Not `map`: Python 3.12 allows little recursion through its C functions.
        if len(columns) == 1:
            rounds.results += [run(item) for item in columns[0]]
        else:
            rounds.results += [run(*items) for items in zip(*columns, strict=True)]
    return rounds.results


def mapped_over_margin(
    function: Value,
    run: Callable[[Value], Value],
    x: Vector,
    dots: Dots,
    margin: int,
    parts: Callable[[int, int], Iterable[Value]],
) -> list[Value]:
    """The same for a matrix's rows (0) or columns (1), of which `parts` gives a range."""
    rounds = _Rounds(function, [x], dots.values)
    for stretch in rounds.stretches(
        (x.dim or ())[margin], _kept_call, 1, _names([None], dots), margin
    ):
        rounds.results += [run(part) for part in parts(*stretch)]
    return rounds.results


def _kept_call_on_run(names: tuple[str | None, ...]) -> Value:
    places = make_call(":", *[make_call("[[", _source(place), _ROUND) for place in (1, 2)])
    extra = map(_source, range(3, len(names) + 2))
    return Call(KEEP, (Call(FUNCTION, (make_call("[", _source(0), places), *extra), names),))


def mapped_over_runs(
    function: Value,
    run: Callable[[Value], Value],
    x: Vector,
    dots: Dots,
    sizes: Array,
    parts: Callable[[int, int], Iterable[Value]],
) -> list[Value]:
    """The same for the runs, none of them empty, that follow each other in a plain vector."""
    if len(sizes) < _FEW or isinstance(x, Character):
        return [run(part) for part in parts(0, len(sizes))]
    ends = sizes.cumsum()
    rounds = _Rounds(function, [x, from_array(ends - sizes + 1), from_array(ends)], dots.values)
    for stretch in rounds.stretches(len(sizes), _kept_call_on_run, _names([None], dots)):
        rounds.results += [run(part) for part in parts(*stretch)]
    return rounds.results


def _folding_step(is_reversed: bool, keeps: bool) -> Value:
    operands = (_TOTAL, make_call("[[", _source(0), _ROUND))[:: -1 if is_reversed else 1]
    step = make_call("<-", _TOTAL, Call(FUNCTION, operands))
    return make_call("{", Call(KEEP, (_TOTAL,)), step) if keeps else step


def folded(
    function: Value,
    run: Callable[[Value, Value], Value],
    total: Value,
    x: Vector,
    is_reversed: bool,
    keeps: bool,
) -> list[Value]:
    """The last of the totals that `run` makes with each element in turn, or all of them."""
    rounds = _Rounds(function, [x])
    variables = rounds.env.vars
    variables[_TOTAL.name] = total
    for stretch in rounds.stretches(len(x), _folding_step, is_reversed, keeps):
        total = variables[_TOTAL.name]
        for item in loop_items(x, *stretch):
            if keeps:
                rounds.results.append(total)
            total = run(item, total) if is_reversed else run(total, item)
        variables[_TOTAL.name] = total
    return [*rounds.results, variables[_TOTAL.name]]
