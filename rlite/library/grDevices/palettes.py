"""Series of colours: palettes and ramps."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, Literal

import numpy as np

from rlite.graphics import colour_spaces
from rlite.graphics.colours import DEFAULT_PALETTE, colour_name, table_rows
from rlite.graphics.devices import Devices
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Doubles,
    Environment,
    Evaluator,
    Invisible,
    LazyValue,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    define,
)
from rlite.library.graphics.arguments import Size, colours
from rlite.library.grDevices.colours import channel_table, colour_codes, gray, hcl, hsv_codes
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.build import make_call, strings, to_value
from rlite.runtime.code import Closure, Definition, Symbol
from rlite.runtime.values import Array, Character

# ColorBrewer's "Blues" (Cynthia Brewer, Pennsylvania State University).
BLUES = "#F7FBFF #DEEBF7 #C6DBEF #9ECAE1 #6BAED6 #4292C6 #2171B5 #08519C #08306B"
define(__name__, "blues9", LazyValue(BLUES.split))


def _series(rev: bool, *parts: Character) -> Character:
    return Character(np.concatenate([part.data for part in parts])[:: -1 if rev else 1])


def _steps(first: float, last: float, count: int) -> Array:
    """As R's `seq.int` rounds them, which shows in a code's last digit."""
    steps = first + np.arange(max(count, 0)) * ((last - first) / max(count - 1, 1))
    steps[1:][-1:] = last
    return steps


@builtin("rainbow(n, s = 1, v = 1, start = 0, end = max(1, n - 1) / n, alpha, rev = FALSE)")
def rainbow(
    n: Size,
    s: Value,
    v: Value,
    start: float,
    end: float | Missing,
    alpha: Value | Missing,
    rev: bool,
) -> Character:
    """Hues round the colour circle, from red."""
    end = max(1, n - 1) / max(n, 1) if isinstance(end, Missing) else end
    if n > 0 and (start == end or not (0 <= start <= 1 and 0 <= end <= 1)):
        raise RError("'start' and 'end' must be distinct and in [0, 1].")
    return _series(rev, hsv_codes(_steps(start, end + (start > end), n) % 1, s, v, alpha))


@builtin("heat.colors(n, alpha, rev = FALSE)")
def heat_colors(n: Size, alpha: Value | Missing, rev: bool) -> Character:
    """From red through yellow to nearly white."""
    pale = n // 4
    edge = 1 / (2 * pale or 1)
    hot = hsv_codes(_steps(0, 1 / 6, n - pale), 1, 1, alpha)
    return _series(rev, hot, hsv_codes(1 / 6, _steps(1 - edge, edge, pale), 1, alpha))


@builtin("terrain.colors(n, alpha, rev = FALSE)")
def terrain_colors(n: Size, alpha: Value | Missing, rev: bool) -> Character:
    """From green through yellow and brown to nearly white."""
    low = hsv_codes(_steps(4 / 12, 2 / 12, n // 2), 1, _steps(0.65, 0.9, n // 2), alpha)
    ends = (2 / 12, 0), (1, 0), (0.9, 0.95)
    hue, saturation, value = (_steps(first, last, n - n // 2 + 1)[1:] for first, last in ends)
    return _series(rev, low, hsv_codes(hue, saturation, value, alpha))


@builtin("topo.colors(n, alpha, rev = FALSE)")
def topo_colors(n: Size, alpha: Value | Missing, rev: bool) -> Character:
    """Blues, then greens, then yellows."""
    third = n // 3
    sea = hsv_codes(_steps(43 / 60, 31 / 60, n - 2 * third), 1, 1, alpha)
    land = hsv_codes(_steps(23 / 60, 11 / 60, third), 1, 1, alpha)
    return _series(
        rev, sea, land, hsv_codes(_steps(10 / 60, 6 / 60, third), _steps(1, 0.3, third), 1, alpha)
    )


@builtin("cm.colors(n, alpha, rev = FALSE)")
def cm_colors(n: Size, alpha: Value | Missing, rev: bool) -> Character:
    """From cyan through white to magenta."""
    half = n // 2
    cyan = _steps(0.5, 0 if n % 2 else 0.5 / max(half, 1), n - half)
    magenta = _steps(0, 0.5, half + 1)[1:]
    return _series(rev, hsv_codes(0.5, cyan, 1, alpha), hsv_codes(10 / 12, magenta, 1, alpha))


@builtin(
    "gray.colors(n, start = 0.3, end = 0.9, gamma = 2.2, alpha, rev = FALSE)",
    aliases=("grey.colors",),
)
def gray_colors(
    n: Size, start: float, end: float, gamma: float, alpha: Value | Missing, rev: bool
) -> Character:
    """Greys that look evenly spaced."""
    return _series(rev, gray(_steps(start**gamma, end**gamma, n) ** (1 / gamma), alpha))


def _row_named(name: str, table: str) -> list[str]:
    """A palette is found whatever the case, spaces and punctuation, and by its beginning."""
    rows = {_plain(row[0]): row for row in _rows(table)}
    matches = [key for key in rows if key.startswith(_plain(name))]
    if _plain(name) not in rows and len(matches) != 1:
        problem = "is ambiguous" if matches else "does not correspond to any given palette"
        raise RError(f"'palette' {problem}")
    return rows.get(_plain(name)) or rows[matches[0]]


def _plain(name: str) -> str:
    return re.sub(r"[-_,. ]", "", name.lower())


_rows = cache(table_rows)


def _trajectory(at: Array, *settings: float) -> list[Array]:
    """Hue, chroma and luminance from the first colour (at 1) to the second (at 0)."""
    h1, h2, c1, c2, l1, l2, chroma_power, light_power, most = settings
    share = at**chroma_power
    peak = 1 / (1 + abs(most - c1) / abs(most - c2)) if most != c2 else 0.0
    chroma = np.interp(
        share, *(([0, peak, 1], [c2, most, c1]) if 0 < peak < 1 else ([0, 1], [c2, c1]))
    )
    return [h2 - (h2 - h1) * at, chroma, l2 - (l2 - l1) * at**light_power]


def _first_known(*values: float) -> float:
    return next((value for value in values if not np.isnan(value)), np.nan)


def _hcl_path(n: int, kind: str, settings: list[float]) -> Array:
    """The paths through HCL space of Zeileis and others (2020), J. Stat. Softw. 96(1)."""
    h1, h2, h3, c1, c2, c3, l1, l2, l3, p1, p2, p3, p4, most1, most2 = settings
    if kind == "qualitative":
        hues = _steps(h1, _first_known(h2, h1 + 360 * (n - 1) / n), n)
        return np.array([hues, np.full(n, c1), np.full(n, l1)])
    p2 = _first_known(p2, p1)
    if kind == "sequential":
        ends = h1, _first_known(h2, h1), c1, _first_known(c2, 0), l1, l2
        return np.array(_trajectory(_steps(1, 0, n), *ends, p1, p2, most1))
    if kind == "diverging":
        arms = [(hue, hue, c1, 0.0, l1, l2, p1, p2, most1) for hue in (h1, h2)]
    else:
        c2, p3 = _first_known(c2, 0), _first_known(p3, p1)
        far = _first_known(c3, c1), c2, _first_known(l3, l1), l2, p3, _first_known(p4, p2)
        arms = [
            (h1, _first_known(h2, h1), c1, c2, l1, l2, p1, p2, most1),
            (h3, _first_known(h2, h3), *far, most2),
        ]
    at = _steps(1, -1, n)
    first, second = (_trajectory(np.abs(at), *arm) for arm in arms)
    return np.where(at > 1e-12, first, second)


@builtin('hcl.colors(n, palette = "viridis", alpha = NULL, rev = FALSE, fixup = TRUE)')
def hcl_colors(n: Size, palette: str, alpha: Value, rev: bool, fixup: bool) -> Character:
    """Colours from one of the palettes that `hcl.pals()` lists."""
    _, kind, *settings = _row_named(palette, "hcl_palettes.tsv")
    if n < 1:
        return strings([])
    hue, chroma, luminance = _hcl_path(n, kind, list(map(float, settings)))
    return _series(rev, hcl(hue, chroma, luminance, alpha, fixup))


@builtin("hcl.pals(type = NULL)")
def hcl_pals(type: Literal["qualitative", "sequential", "diverging", "divergingx"] | None) -> Any:
    """The names of the palettes of `hcl.colors`."""
    return [row[0] for row in _rows("hcl_palettes.tsv") if type in (None, row[1])]


@builtin("palette.pals()")
def palette_pals() -> list[str]:
    """The names of the palettes of `palette.colors`."""
    return [row[0] for row in _rows("palettes.tsv")]


@builtin('palette.colors(n = NULL, palette = "Okabe-Ito", alpha, recycle = FALSE, names = FALSE)')
def palette_colors(
    r: Evaluator, n: Size | None, palette: str, alpha: Value | Missing, recycle: bool, names: bool
) -> Character:
    """Colours from a fixed set that are easy to tell apart."""
    _, codes, titles = (field.split() for field in _row_named(palette, "palettes.tsv"))
    if n is not None and n > len(codes) and not recycle:
        r.warn(f"'n' set to {len(codes)}, the maximum available for {palette} palette")
    count = len(codes) if n is None else n if recycle else min(n, len(codes))
    chosen = np.resize(channel_table(r, strings(codes))[:, :3], (count, 3))
    shown = np.resize(titles, count).tolist() if names and titles else None
    return strings(colour_codes(chosen / 255, alpha).data, shown)


@builtin("palette(value)")
def palette(r: Evaluator, value: Strings | Missing) -> Any:
    """Read or set the colours that numbers stand for."""
    devices = r.state(Devices)
    old = [colour_name(colour) for colour in devices.palette]
    if isinstance(value, Missing) or not len(value):
        return old
    if len(value) > 1:
        devices.palette = tuple(colours(Character(value)))
    elif value[0] == "default":
        devices.palette = DEFAULT_PALETTE
    else:
        devices.palette = tuple(colours(_row_named(value[0] or "NA", "palettes.tsv")[1].split()))
    return Invisible(old)


def _function(r: Evaluator, formal: str, body: Value, **variables: Any) -> Closure:
    scope = Environment(r.global_env.parent, {k: to_value(v) for k, v in variables.items()})
    return Closure(Definition({formal: MISSING}, body), scope)


@builtin(".colorRamp(x, knots, colors, space, interpolate)")
def ramp_values(
    r: Evaluator, x: Doubles, knots: Doubles, colors: Value, space: str, interpolate: str
) -> Array:
    """The channels at `x` of a ramp made by `colorRamp`."""
    table = matrix_of(r, colors) / 255
    if space == "Lab":
        table = np.column_stack([colour_spaces.to_lab(table[:, :3]), table[:, 3:]])
    if interpolate == "spline":
        from rlite.estimation.smoothing.interpolation import cubic_spline

        mixed = np.column_stack([cubic_spline(knots, channel, "fmm")(x) for channel in table.T])
    else:
        mixed = np.column_stack(
            [np.interp(x, knots, channel, np.nan, np.nan) for channel in table.T]
        )
    if space == "Lab":
        mixed[:, :3] = colour_spaces.from_lab(mixed[:, :3])
    return np.clip(mixed, 0, 1) * 255


@builtin(
    'colorRamp(colors, bias = 1, space = c("rgb", "Lab"), interpolate = c("linear", "spline"),'
    " alpha = FALSE)"
)
def color_ramp(
    r: Evaluator, colors: Value, bias: float, space: Choice, interpolate: Choice, alpha: bool
) -> Closure:
    """A function from numbers between 0 and 1 to the red, green and blue of blended colours."""
    table = channel_table(r, colors)[:, : 3 + alpha]
    if bias <= 0 or not len(table):
        raise RError("'bias' must be positive" if len(table) else "need at least one colour")
    table = np.repeat(table, 2 if len(table) == 1 else 1, axis=0)
    parts = {"knots": _steps(0, 1, len(table)) ** bias, "colors": table}
    body = make_call(".colorRamp", Symbol("x"), *map(Symbol, parts), space, interpolate)
    return _function(r, "x", body, **parts)


@builtin(".colorRampPalette(n, ramp)")
def ramp_colours(r: Evaluator, n: Size, ramp: Value) -> Character:
    """`n` colours evenly along a ramp made by `colorRamp`."""
    channels = np.trunc(matrix_of(r, r.call(ramp, _steps(0, 1, n)))) / 255
    if not n:
        return strings([])
    return colour_codes(channels[:, :3], channels[:, 3] if channels.shape[1] == 4 else None)


@builtin("colorRampPalette(colors, ...)")
def color_ramp_palette(r: Evaluator, colors: Value, dots: Dots) -> Closure:
    """A function that gives any number of colours blended from these."""
    body = make_call(".colorRampPalette", Symbol("n"), Symbol("ramp"))
    return _function(r, "n", body, ramp=r.call("colorRamp", colors, dots))
