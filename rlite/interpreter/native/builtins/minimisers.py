"""`optim` and `nlm`, by the estimation layer's kernels, of a function that is machine code."""

from __future__ import annotations

import math
from typing import Any

from rlite.estimation.arrays import EPSILON
from rlite.estimation.optimize import bounded, limited_memory, nash, newton, simplex
from rlite.estimation.optimize.problem import BAD_START, ITERATIONS, TOLERANCE, Limits
from rlite.estimation.optimize.surface import STEP, Surface, fill_hessian
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.expressions import NOTHING
from rlite.interpreter.native.objectives import Objectives, as_matrix, packed, room
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    NO_NAMES,
    Items,
    Known,
    Record,
    Scalar,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.operations import NA, ONE, ZERO, Argument, count, real
from rlite.interpreter.native.selections import literal_key
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call

_NO_BOUNDS = (-math.inf, math.inf)
_DIGITS = 12  # that `nlm` takes an objective to have


class _Search:
    """The point that a kernel moves, and the surface that it moves on."""

    def __init__(self, w: Statements, start: Any, f: Any, dots: Call, has_names: bool) -> None:
        first = w.data(start, INTEGER, DOUBLE)
        if len(first.axes) > 1:
            raise UnsupportedError
        self.w, self.axes = w, first.axes if has_names else NO_NAMES
        self.is_scalar = isinstance(first, Scalar) and self.axes == NO_NAMES
        items = w.as_items(first)
        self.n = items.size
        w.check("sgt", self.n, "0")
        self.x = self.filled(lambda at: w.require_size(items.at(at), 1e300))
        self.group = Objectives(w, f, dots)
        self.refusal = self.group.refusal()

    def filled(self, at: Any) -> Items:
        number = at if callable(at) else lambda _: literal(at)
        return self.w.lent(Items(self.n, number, DOUBLE, self.axes))

    def rooms(self, how_many: int) -> list[Argument]:
        return [room(self.w, self.n) for _ in range(how_many)]

    def lay_out(self, f: Any, gr: Any, unit: str, bounds: Any, is_finite: bool) -> None:
        w, point, slopes = self.w, self.filled(self.x.at), self.filled(0.0)
        self.value = self.group.number(f, point, self.is_scalar, is_finite)
        fill = self.refusal if gr is None else self.group.filler(gr, point, self.is_scalar, slopes)
        self.ones = w.array(self.filled(1.0))
        self._parts = [
            self.value, fill, self.refusal, count(str(int(gr is not None))), real(unit),
            w.array(point), w.array(slopes), self.ones, w.array(self.filled(STEP)),
        ]  # fmt: skip
        self.surface = self.within(bounds)

    def within(self, bounds: Any) -> Argument:
        return packed(Surface, *self._parts, *[self.w.array(self.filled(x)) for x in bounds])

    def result(self, x: Items) -> Any:
        return self.w.as_scalar(x) if self.is_scalar else x

    def square(self) -> tuple[Items, Argument]:
        """A matrix with a row and a column for each parameter."""
        cells = self.w.lent(self.w.blank(self.w.count_by("mul", self.n, self.n)))
        shaped = cells._replace(axes=self.axes * 2, dims=(self.n, self.n))
        return shaped, as_matrix(self.w, cells, self.n, self.n)


def _list(parts: dict[str, Any]) -> Known:
    return Known(Record(tuple(parts), tuple(parts.values())))


def _control(w: Statements, expr: Any, defaults: dict[str, float]) -> dict[str, str]:
    given = Record((), ()) if expr is MISSING else getattr(w.as_record(w.value(expr)), "value", 0)
    if not isinstance(given, Record) or len(names := given.names or ()) != len(given.fields):
        raise UnsupportedError
    if not defaults.keys() >= set(names):
        raise UnsupportedError
    chosen = defaults | dict(zip(names, given.fields, strict=True))
    return {str(name): w.require_size(w.scalar(x).number, 1e300) for name, x in chosen.items()}


def _by_simplex(search: _Search, limits: Argument) -> list[Any]:
    w = search.w
    w.check("sgt", search.n, "1")  # else there is a warning
    rows = w.count_by("add", search.n, str(1 + simplex.SPARE_ROWS))
    factors = packed(tuple, *[real(literal(each)) for each in simplex.FACTORS])
    work = room(w, rows, search.n), room(w, rows), factors, limits, search.refusal
    found = search.group.run(
        simplex.follow_simplex, "diii", search.surface, w.array(search.x), *work
    )
    return [found[0], found[1], None, found[3], NOTHING]


def _by_metric(search: _Search, limits: Argument) -> list[Any]:
    w = search.w
    work = search.square()[1], packed(tuple, *search.rooms(4)), limits, search.refusal
    found = search.group.run(nash.follow_metric, "diii", search.surface, w.array(search.x), *work)
    return [*found, NOTHING]


def _chosen(w: Statements, place: str, constants: Any) -> Scalar:
    """The one at a zero-based place."""
    found, *others = map(w.constant, constants)
    for at, other in enumerate(others, start=1):
        is_here = w.holds("eq", place, str(at))
        found = found._replace(number=w.select(is_here, "double", other.number, found.number))
    return found


def _within_bounds(search: _Search, limits: Argument) -> list[Any]:
    w, n, kept = search.w, search.n, bounded.MEMORY
    rows = [room(w, str(each), n) for each in (kept, kept, 2 * kept)]
    squares = [room(w, str(2 * kept), str(2 * kept + 1)) for _ in range(3)]
    model = packed(limited_memory.Model, *rows, *squares, *search.rooms(4))
    work = *search.rooms(2), packed(tuple, *search.rooms(3)), limits, real(ZERO), search.refusal
    ending, value, evaluations, _ = search.group.run(
        bounded.follow_bounded, "idii", search.surface, model, w.array(search.x), *work
    )
    w.check("slt", ending, str(len(bounded.ENDINGS)))
    code, message = (_chosen(w, ending, each) for each in zip(*bounded.ENDINGS, strict=True))
    return [value, evaluations, evaluations, w.whole(code.number), message]


_METHODS = {"Nelder-Mead": _by_simplex, "BFGS": _by_metric, "L-BFGS-B": _within_bounds}


def _bound(w: Statements, expr: Any, size: str, none: float) -> Any:
    if expr is MISSING:
        return none
    read = w.recycled(w.numbers(expr), size)
    return lambda at: w.require_number(read(at))


@writes(
    "optim",
    'par, fn, gr = NULL, ..., method = "Nelder-Mead", lower, upper, control, hessian = FALSE',
)
def _optim(
    w: Statements, name: str, par: Any, fn: Any, gr: Any, dots: Call, *options: Any
) -> Known:
    method, *ends, control, wants_hessian = options
    search = _Search(w, par, fn, dots, has_names=True)
    with w.shared.without_effects():
        method = literal_key(w, w.value(method))
        is_bounded, most = (
            method == "L-BFGS-B",
            simplex.EVALUATIONS if method == "Nelder-Mead" else ITERATIONS,
        )
        if (
            method not in _METHODS
            or type(wants_hessian) is not bool
            or (ends != [MISSING] * 2 and not is_bounded)
        ):
            raise UnsupportedError
        tolerance = {"factr": bounded.FACTOR} if is_bounded else {"reltol": TOLERANCE}
        settings = _control(w, control, {"fnscale": 1.0, "maxit": most, **tolerance})
        bounds = [_bound(w, x, search.n, none) for x, none in zip(ends, _NO_BOUNDS, strict=True)]
        search.lay_out(fn, gr, settings["fnscale"], bounds, is_finite=False)
    relative = (
        w.real("fmul", settings["factr"], literal(EPSILON)) if is_bounded else settings["reltol"]
    )
    w.check("sge", limit := w.whole(settings["maxit"]), str(bounded.MEMORY))
    limits = packed(Limits, count(limit), real(relative), real(literal(-math.inf)), count("0"))
    value, evaluations, gradients, code, message = _METHODS[method](search, limits)
    w.check("ne", code, str(BAD_START))
    counts = w.integer(evaluations), w.integer(gradients) if gradients else Scalar(NA, INTEGER)
    parts = {
        "par": search.result(search.x),
        "value": Scalar(w.real("fmul", value, settings["fnscale"]), DOUBLE),
        "counts": w.lent(w.items(call_of(Known("c"), *counts, names=("function", "gradient")))),
        "convergence": w.integer(code),
        "message": message,
    }
    if wants_hessian:
        parts["hessian"], cells = search.square()
        args = search.within(_NO_BOUNDS), w.array(search.x), *search.rooms(2), cells
        search.group.run(fill_hessian, "", *args)
    return _list(parts)


@writes(
    "nlm",
    "f, p, ..., hessian = FALSE, gradtol = 1e-6, steptol = 1e-6, iterlim = 100, stepmax, typsize,"
    " fscale, print.level, ndigit, check.analyticals",
)
def _nlm(w: Statements, name: str, f: Any, p: Any, dots: Call, *options: Any) -> Known:
    wants_hessian, flat, still, limit, *others = options
    if type(wants_hessian) is not bool or any(each is not MISSING for each in others):
        raise UnsupportedError
    search = _Search(w, p, f, dots, has_names=False)
    group, x, refusal = search.group, w.array(search.x), search.refusal
    search.lay_out(f, None, ONE, _NO_BOUNDS, is_finite=True)
    with w.shared.without_effects():
        flat, still = (real(w.require_number(w.scalar(each).number)) for each in (flat, still))
        reach = real(w.routine(newton.usual_reach, "double", x, search.ones))
        settings = real(ONE), real(literal(newton.noise_of(_DIGITS))), flat, reach, still
        tuning = packed(newton.Tuning, search.ones, *settings, count(w.count_of(limit)))
    slopes, squares = search.filled(0.0), [search.square()[1] for _ in range(2)]
    rows = x, w.array(slopes), *search.rooms(3), search.ones
    walk = packed(newton.Walk, *rows, *squares, count("0"), refusal, refusal)
    args = search.surface, walk, real(group.called(search.value)), tuning, count("0"), refusal
    value, iterations, code = group.run(newton.follow_newton, "dii", *args)
    parts = {
        "minimum": Scalar(value, DOUBLE),
        "estimate": search.result(search.x),
        "gradient": search.result(slopes),
    }
    if wants_hessian:
        parts["hessian"], cells = search.square()
        share = real(literal(newton.hessian_share(_DIGITS)))
        work = search.ones, share, *search.rooms(1), cells
        group.run(newton.fill_forward_hessian, "", search.surface, x, real(value), *work)
    return _list({**parts, "code": w.integer(code), "iterations": w.integer(iterations)})
