"""Moving averages, and trend curves with seasons."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.series import trends
from rlite.estimation.series.trends import FORMS, Curve
from rlite.formula import frame as frames
from rlite.formula.terms import delete_response
from rlite.interpreter.matching import match_choice
from rlite.interpreter.parameters import to_int
from rlite.library.api import (
    Between,
    Choice,
    Count,
    Dots,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines, shown
from rlite.library.stats.lm import fit_list
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import attr, dim_of, inherits, is_numeric
from rlite.runtime.build import boxed, doubles, numbered, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, Double, RList

Positive = Annotated[int, Between(1)]


def _series_and_time(r: Evaluator, x: Value, data: Value) -> tuple[Any, RList | None]:
    """The values, and the model frame if a formula also names a time variable."""
    frame = frames.model_frame(r, x, data, None, "na.pass") if inherits(x, "formula") else None
    if frame is not None and len(frame) not in (1, 2):
        raise RError("the formula must be y ~ time, or y ~ 1")
    series = boxed(x) if frame is None else frame.data[0]
    if not is_numeric(series):
        raise RError("the series must be numeric")
    return series, frame if frame is not None and len(frame) == 2 else None


def _frequency(x: Value) -> int:
    tsp = attr(x, "tsp")
    return 1 if tsp is None else round(as_doubles(tsp)[2])


@builtin("moving.average(x, width = frequency(x), data = NULL)")
def moving_average(r: Evaluator, x: Value, width: float | Missing, data: Value) -> Value:
    """Centred means of `width` values in a row, with NA at the ends.

    An even width is centred by giving half weight to each of the two ends of a window one longer.
    """
    series, frame = _series_and_time(r, x, data)
    if frame is not None:
        raise RError("the formula must name one variable, as in y ~ 1")
    if isinstance(width, Missing):
        width = _frequency(series)
        if width < 2:
            raise RError("give a 'width': the series has no seasons to take it from")
    count = (dim_of(series) or (len(series),))[0]
    if not 1 <= width <= count or width % 1:
        raise RError(f"'width' must be a whole number from 1 to {count}, the length of the series")
    columns = as_doubles(series).reshape(-1, count)
    means = np.concatenate([trends.moving_average(column, int(width)) for column in columns])
    return Double(with_na(means), series.attrs)


class Seasons(NamedTuple):
    """How a seasonal figure combines with a trend."""

    kind: str
    figure: Array
    first: int  # the season of the first value

    def _at(self, places: Array) -> Array:
        return self.figure[(self.first + places) % len(self.figure)]

    def added(self, values: Array, places: Array) -> Array:
        return (
            values * self._at(places)
            if self.kind == "multiplicative"
            else values + self._at(places)
        )

    def removed(self, values: Array) -> Array:
        figure = self._at(np.arange(len(values)))
        return values / figure if self.kind == "multiplicative" else values - figure


def _first_season(series: Value, period: int) -> int:
    tsp = attr(series, "tsp")
    return round(as_doubles(tsp)[0] * period) % period if _frequency(series) == period > 1 else 0


def _seasons(series: Value, t: Array, kind: str, period: int) -> Seasons:
    if kind == "none":
        return Seasons(kind, np.zeros(1), 0)
    if period < 2:
        raise RError("seasons need a 'frequency' of 2 or more, or a ts that has one")
    if not (np.diff(t) > 0).all():
        raise RError("seasons need the cases in order of time")
    first = _first_season(series, period)
    places = (first + np.arange(len(t))) % period
    figure = trends.seasonal_figure(as_doubles(series), places, period, kind == "multiplicative")
    return Seasons(kind, figure, first)


def _curve(form: str, t: Array, adjusted: Array, degree: int) -> Curve:
    known = ~np.isnan(adjusted)
    if lacking := trends.obstacle(form, t[known], adjusted[known], degree):
        raise RError(f"the {form} form needs {lacking}")
    return trends.fit_curve(form, t[known], adjusted[known], degree)


def _scores(y: Array, fitted: Array, parameters: int) -> tuple[float, float]:
    """R-squared on the scale of the series itself, so that all forms compare; and adjusted."""
    known = ~np.isnan(y)
    unexplained = ((y - fitted)[known] ** 2).sum() / (known.sum() * y[known].var())
    df = known.sum() - parameters
    return 1 - unexplained, 1 - unexplained * (known.sum() - 1) / df if df > 0 else np.nan


def _compared(y: Array, t: Array, seasons: Seasons, degree: int) -> Array:
    """The two scores of each form; NaN for one that does not suit the data."""
    scores, adjusted = np.full((len(FORMS), 2), np.nan), seasons.removed(y)
    known = t[~np.isnan(y)], adjusted[~np.isnan(y)]
    for row, form in enumerate(FORMS):
        if not trends.obstacle(form, *known, degree):
            curve = trends.fit_curve(form, *known, degree)
            count = len(curve.polynomial.coefficients) + len(seasons.figure) - 1
            scores[row] = _scores(y, seasons.added(curve(t), np.arange(len(y))), count)
    return scores


def _checked_values(series: Value, frame: RList | None) -> tuple[Array, Array]:
    y = as_doubles(series)
    if (dim_of(series) or (len(y),))[0] != len(y):
        raise RError("trend takes one series at a time")
    if frame is not None and not is_numeric(frame.data[1]):
        raise RError("the time variable must be numeric or a date")
    t = np.arange(1.0, len(y) + 1) if frame is None else as_doubles(frame.data[1])
    if np.isinf(y).any() or not np.isfinite(t).all():
        raise RError("the series has infinite values or missing times")
    if np.count_nonzero(~np.isnan(y)) < 3:
        raise RError("a trend needs at least 3 values")
    return y, t


def _candidates(form: Array) -> list[int]:
    """The places among `FORMS` of those that were asked for."""
    wanted = [match_choice(str(name), ("best", *FORMS)) for name in form]
    return list(map(FORMS.index, FORMS if "best" in wanted or not wanted else wanted))


@builtin(
    'trend(x, data = NULL, form = "best", seasonal = c("additive", "multiplicative", "none"),'
    ' degree = 2, criterion = c("adj.r.squared", "r.squared"), frequency)'
)
def trend(
    r: Evaluator,
    call: MatchedCall,
    x: Lazy,
    data: Value,
    form: Strings,
    seasonal: Choice | Missing,
    degree: Annotated[int, Between(1, 12)],
    criterion: Choice,
    frequency: Positive | None,
) -> RList:
    """Fit a trend curve, with a seasonal figure, to a series or to `y ~ time`.

    `form` is one or more of "linear", "polynomial", "exponential", "power", "logarithmic" and
    "hyperbolic"; `criterion` chooses among them, by default among all. A series with no time
    variable has t = 1, 2, ... Seasons are additive by default, if the series has any.
    """
    if data is not None and not inherits(x.force(), "formula"):
        raise RError(
            "'data' goes with a formula; name the other arguments, as in form = \"linear\""
        )
    series, frame = _series_and_time(r, x.force(), data)
    y, t = _checked_values(series, frame)
    period = frequency or _frequency(series)
    if isinstance(seasonal, Missing):
        seasonal = "additive" if period > 1 else "none"
    seasons = _seasons(series, t, seasonal, period)
    rows = _candidates(form)
    scores = _compared(y, t, seasons, degree)
    merits = np.nan_to_num(scores[:, int(criterion == "adj.r.squared")].round(12), nan=-np.inf)
    best = max(rows, key=lambda row: merits[row])
    curve = _curve(FORMS[best], t, seasons.removed(y), degree)
    fitted, coefficients = seasons.added(curve(t), np.arange(len(y))), curve.coefficients
    plain, adjusted = scores.T
    figure = None if seasonal == "none" else doubles(seasons.figure, numbered(period))
    table = {"r.squared": with_na(plain), "adj.r.squared": with_na(adjusted)}
    parts = {
        "form": curve.form,
        "coefficients": doubles(coefficients, list("abcdefghijklm"[: len(coefficients)])),
        "seasonal": seasonal,
        "figure": figure,
        "r.squared": float(plain[best]),
        "adj.r.squared": float(adjusted[best]),
        "forms": make_frame(table, strings(FORMS)),
        "criterion": criterion if len(rows) > 1 else None,
        "trend": Double(curve(t), series.attrs),
        "fitted.values": Double(fitted, series.attrs),
        "residuals": Double(y - fitted, series.attrs),
        "series": series,
        "time": Double(t),
        "name": r.deparse(x.force().args[0]) if inherits(x.force(), "formula") else x.text,
        "terms": None if frame is None else frame.attr("terms"),
        "call": call,
    }
    return fit_list(parts, ("trend",))


def _model(fit: RList) -> tuple[Curve, Seasons]:
    figure = np.zeros(1) if fit["figure"] is None else as_doubles(fit["figure"])
    seasons = Seasons(
        as_strings(fit["seasonal"])[0], figure, _first_season(fit["series"], len(figure))
    )
    adjusted, degree = seasons.removed(as_doubles(fit["series"])), len(fit["coefficients"]) - 1
    return _curve(as_strings(fit["form"])[0], as_doubles(fit["time"]), adjusted, degree), seasons


def _new_times(fit: RList, newdata: Value) -> Array:
    if not isinstance(newdata, RList):
        return as_doubles(newdata)
    if fit["terms"] is not None:
        return as_doubles(frames.prediction_frame(delete_response(fit["terms"]), newdata).data[0])
    if "t" not in newdata:
        raise RError("'newdata' needs a column 't', which counts from 1 at the start of the series")
    return as_doubles(newdata["t"])


@method("predict.trend(object, n.ahead = 1, newdata = NULL, interval, se.fit = FALSE, ...)")
def predict_trend(r: Evaluator, object: RList, n_ahead: Value, newdata: Value) -> Value:
    """Forecasts for the next `n.ahead` times, or the model's values at the times in `newdata`."""
    (curve, seasons), t = _model(object), as_doubles(object["time"])
    step = np.ptp(t) / (len(distinct(t)) - 1)
    if isinstance(n_ahead, RList) or newdata is not None:
        times = _new_times(object, n_ahead if newdata is None else newdata)
        places = np.nan_to_num(np.round((times - t.min()) / step)).astype(np.intp)
        return Double(seasons.added(curve(times), places))
    if not (count := to_int(n_ahead, "n.ahead")) >= 1:
        raise RError("'n.ahead' must be 1 or more")
    ahead = np.arange(check_length(count))
    values = seasons.added(curve(t.max() + step * (ahead + 1)), len(t) + ahead)
    if (tsp := attr(object["series"], "tsp")) is None:
        return Double(values)
    _, end, frequency = as_doubles(tsp)
    return r.call("ts", values, start=end + 1 / frequency, frequency=frequency)


def _equation(form: str, coefficients: list[float], digits: int) -> str:
    first, *others = coefficients
    start, slope = shown(first, digits), shown(others[0], digits)
    if form in ("exponential", "power"):
        return f"{start} * exp({slope} * t)" if form == "exponential" else f"{start} * t^{slope}"
    factors = [{"logarithmic": "* log(t)", "hyperbolic": "/ t"}.get(form, "* t")]
    factors += [f"* t^{power}" for power in range(2, len(coefficients))]
    terms = [
        f"{'-' if b < 0 else '+'} {shown(abs(b), digits)} {f}"
        for b, f in zip(others, factors, strict=True)
    ]
    return " ".join([start, *terms])


@method(f"print.trend(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_trend(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show the trend's equation, the seasonal figure, and how well each form fits."""
    form, out = as_strings(x["form"])[0], r.out
    out.line(f"\nCall:\n{call_lines(x['call'])}\n")
    time = "1, 2, ..." if x["terms"] is None else r.deparse(x["terms"].args[-1])
    equation = _equation(form, as_doubles(x["coefficients"]).tolist(), digits)
    out.line(f"{form.capitalize()} trend: {equation},  t = {time}")
    if x["figure"] is not None:
        out.line(f"\n{as_strings(x['seasonal'])[0].capitalize()} seasonal figure:")
        out.show(x["figure"], digits=digits)
    table = r.call("round", x["forms"], digits)
    marks = strings(["<-" if name == form else "" for name in FORMS])
    out.line()
    out.show(
        make_frame(
            [*zip(("R-squared", "Adjusted"), table.data, strict=True), ("", marks)], strings(FORMS)
        )
    )
    if x["criterion"] is not None:
        is_adjusted = as_strings(x["criterion"])[0] == "adj.r.squared"
        out.line(f"\nThe form was chosen by {'adjusted ' if is_adjusted else ''}R-squared.")
    return x


@method("plot.trend(x, n.ahead = 0, ...)", visible=False)
def plot_trend(r: Evaluator, x: RList, n_ahead: Count, dots: Dots) -> None:
    """Draw the series, its trend and the model, with forecasts for `n.ahead` further times."""
    is_series = attr(x["series"], "tsp") is not None
    times = as_doubles(r.call("time", x["series"]) if is_series else x["time"])
    order = np.argsort(times, kind="stable")
    y, curve, model = (as_doubles(x[name])[order] for name in ("series", "trend", "fitted.values"))
    times = times[order]
    forecasts = as_doubles(predict_trend(r, x, n_ahead, None)) if n_ahead else np.empty(0)
    later = times[-1] + np.ptp(times) / (len(distinct(times)) - 1) * np.arange(n_ahead + 1)
    everything = np.concatenate((y, curve, model, forecasts))
    settings = with_defaults(
        dots, type="o", pch=20, xlim=[times[0], later[-1]], xlab="Time", ylab=x["name"],
        ylim=[np.nanmin(everything), np.nanmax(everything)],
    )  # fmt: skip
    r.call("plot", times, y, settings)
    r.call("lines", times, curve, col="blue", lwd=2)
    keys = [("series", "black"), (f"{as_strings(x['form'])[0]} trend", "blue")]
    if x["figure"] is not None:
        r.call("lines", times, model, col="red")
        keys.append(("trend and season", "red"))
    if n_ahead:
        r.call("lines", later, np.append(model[-1], forecasts), col="darkgreen", type="o", pch=20)
        keys.append(("forecast", "darkgreen"))
    names, colours = zip(*keys, strict=True)
    r.call(
        "legend",
        "topleft" if curve[-1] > curve[0] else "topright",
        legend=names,
        col=colours,
        lty=1,
        bty="n",
    )
