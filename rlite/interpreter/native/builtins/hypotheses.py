"""The tests that simulations repeat most, for samples with no NA. Only their parts can be had."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from rlite.estimation.hypothesis import normal_theory
from rlite.interpreter.native import calls
from rlite.interpreter.native.calls import Lambda, writes
from rlite.interpreter.native.containers import Outcome, literal_key
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    Items,
    Known,
    Scalar,
    UnsupportedError,
    bare,
)
from rlite.interpreter.native.operations import real
from rlite.interpreter.native.scopes import LIBRARY
from rlite.interpreter.native.statements import Statements
from rlite.runtime.values import MISSING
from rlite.syntax.parser import parse_one

_SIDES = ("two.sided", "less", "greater")
_UNHELD = dict.fromkeys(("alternative", "method", "data.name"))
_parsed = cache(parse_one)


class _Test:
    """The named operands of one test, and R code in terms of them."""

    def __init__(self, w: Statements, alternative: Any, conf_level: Any, **numbers: Any) -> None:
        self.w, self.known = w, dict[str, Any]()
        with w.shared.without_effects():
            given = literal_key(w, w.value(alternative))
            for name, expr in (numbers | {"level": conf_level}).items():
                self.known[name] = w.narrowed(w.scalar(expr), DOUBLE)
                w.require_size(self.known[name].number, 1e300)
        if len(sides := [side for side in _SIDES if given and side.startswith(str(given))]) != 1:
            raise UnsupportedError
        self.side = sides[0]
        self.let(alpha="stopifnot(level > 0, level < 1); 1 - level")

    def value(self, code: str) -> Any:
        function = Lambda(dict.fromkeys(self.known, MISSING), _parsed(f"{{ {code} }}"))
        return calls.inlined(self.w, Known(function, scope=LIBRARY), self.known)

    def let(self, **codes: str) -> None:
        for name, code in codes.items():
            self.known[name] = calls.settled(self.w, self.value(code))

    def describe(self, name: str) -> None:
        """Add a sample's size, mean and sum of squares, as `nx`, `mx` and `sx` for `x`."""
        self.let(**{f"n{name}": f"length({name}) + 0", f"m{name}": f"mean({name})"})
        self.let(**{f"s{name}": f"stopifnot(n{name} > 1); sum(({name} - m{name})^2)"})
        self.w.require_size(self.known[f"s{name}"].number, 1e300)

    def named(self, codes: dict[str, str]) -> Callable[[], Any]:
        def write() -> Any:
            x = self.value(f"c({', '.join(codes.values())})")
            return x._replace(axes=(tuple(codes),))

        return write

    def p_value(self, below: str, above: str, smaller: str | None = None) -> Callable[[], Any]:
        both = f"min(2 * {smaller or f'min({below}, {above})'}, 1)"
        return partial(self.value, dict(zip(_SIDES, (both, below, above), strict=True))[self.side])

    def t_parts(self) -> dict[str, Any]:
        return {
            "statistic": self.named({"t": "t"}),
            "parameter": self.named({"df": "df"}),
            "p.value": self.p_value("pt(t, df)", "pt(-t, df)", "pt(-abs(t), df)"),
        }

    def interval(self, lower: str, upper: str, limits: tuple[str, str]) -> Callable[[], Any]:
        """`lower` and `upper` are the limits that each leave out a chance of `tail`."""
        ends = {"less": (limits[0], upper), "greater": (lower, limits[1])}
        share = 2 if self.side == "two.sided" else 1
        code = "tail <- alpha / {}; c({}, {})".format(share, *ends.get(self.side, (lower, upper)))
        return lambda: Known(Outcome({}, elements=self.w.lent(self.value(code))))


def _sample(w: Statements, expr: Any) -> Items:
    return w.lent(w.copied(bare(w.as_items(w.data(expr, INTEGER, DOUBLE)))))


def _result(parts: dict[str, Any]) -> Known:
    return Known(Outcome(parts | _UNHELD, ("htest",)))


def _two_sample_error(test: _Test, is_pooled: bool) -> None:
    if is_pooled:
        test.let(df="nx + ny - 2", error="sqrt((sx + sy) / df * (1 / nx + 1 / ny))")
        return
    test.let(vx="sx / (nx - 1) / nx", vy="sy / (ny - 1) / ny", error="sqrt(vx + vy)")
    numbers = [real(test.known[name].number) for name in ("vx", "nx", "vy", "ny")]
    test.known["df"] = Scalar(test.w.routine(normal_theory.welch_df, "double", *numbers), DOUBLE)


@writes(
    "t.test",
    'x, y = NULL, alternative = "two.sided", mu = 0, paired = FALSE, var.equal = FALSE,'
    " conf.level = 0.95",
)
def _t_test(w: Statements, name: str, x: Any, y: Any, *options: Any) -> Known:
    alternative, mu, paired, is_pooled, level = options
    if type(paired) is not bool or type(is_pooled) is not bool or (paired and y is None):
        raise UnsupportedError
    samples = {"x": _sample(w, x)} | ({} if y is None else {"y": _sample(w, y)})
    test = _Test(w, alternative, level, mu=mu)
    test.known |= samples
    if paired:
        test.let(x="stopifnot(length(x) == length(y)); (x + 0) - y")
    test.describe("x")
    if paired or y is None:
        test.let(df="nx - 1", error="sqrt(sx / df / nx)", centre="mx", size="abs(mx)")
        quantity = "mean difference" if paired else "mean"
        estimates = {"mean difference" if paired else "mean of x": "mx"}
    else:
        test.describe("y")
        _two_sample_error(test, is_pooled)
        test.let(centre="mx - my", size="max(abs(mx), abs(my))")
        quantity, estimates = "difference in means", {"mean of x": "mx", "mean of y": "my"}
    test.let(t="stopifnot(error > 1e-14 * size); (centre - mu) / error")
    bounds = [f"mu + (t + qt(tail, df, lower.tail = {low})) * error" for low in ("TRUE", "FALSE")]
    return _result({
        **test.t_parts(),
        "conf.int": test.interval(bounds[0], bounds[1], ("-Inf", "Inf")),
        "estimate": test.named(estimates),
        "null.value": test.named({quantity: "mu"}),
        "stderr": partial(test.value, "error"),
    })  # fmt: skip


@writes("var.test", 'x, y, ratio = 1, alternative = "two.sided", conf.level = 0.95')
def _variance_test(w: Statements, name: str, x: Any, y: Any, *options: Any) -> Known:
    samples = {"x": _sample(w, x), "y": _sample(w, y)}
    test = _Test(w, *options[1:], null=options[0])
    test.known |= samples
    test.describe("x")
    test.describe("y")
    test.let(ratio="stopifnot(null > 0, sy > 0); sx / (nx - 1) / (sy / (ny - 1))")
    test.let(f="ratio / null", top="length(x) - 1L", bottom="length(y) - 1L")
    bounds = [f"ratio / qf(tail, top, bottom, lower.tail = {low})" for low in ("FALSE", "TRUE")]
    return _result({
        "statistic": test.named({"F": "f"}),
        "parameter": test.named({"num df": "top", "denom df": "bottom"}),
        "p.value": test.p_value("pf(f, top, bottom)", "pf(f, top, bottom, lower.tail = FALSE)"),
        "conf.int": test.interval(bounds[0], bounds[1], ("0", "Inf")),
        "estimate": test.named({"ratio of variances": "ratio"}),
        "null.value": test.named({"ratio of variances": "null"}),
    })  # fmt: skip


@writes("cor.test", 'x, y, alternative = "two.sided", method = "pearson", exact, conf.level = 0.95')
def _correlation_test(w: Statements, name: str, x: Any, y: Any, *options: Any) -> Known:
    alternative, method, exact, level = options
    if method != "pearson" or exact is not MISSING:
        raise UnsupportedError
    samples = {"x": _sample(w, x), "y": _sample(w, y)}
    test = _Test(w, alternative, level)
    test.known |= samples
    test.let(df="length(x) - 2L", r="stopifnot(df > 1); cor(x, y)")
    # Nearer to one, the last bit of `r` would show in the statistic.
    test.let(t="stopifnot(abs(r) < 0.9999); sqrt(df) * r / sqrt(1 - r * r)")
    bounds = [
        f"tanh((log1p(r) - log1p(-r)) / 2 {sign} qnorm(tail) / sqrt(df - 1))" for sign in "+-"
    ]
    return _result({
        **test.t_parts(),
        "estimate": test.named({"cor": "r"}),
        "null.value": test.named({"correlation": "0"}),
        "conf.int": test.interval(bounds[0], bounds[1], ("-1", "1")),
    })  # fmt: skip
