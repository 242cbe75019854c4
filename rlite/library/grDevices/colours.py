"""Making colours, and taking them apart."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.graphics import colour_spaces
from rlite.graphics.colours import named_colours
from rlite.library.api import MISSING, Doubles, Evaluator, Missing, RError, Strings, Value, builtin
from rlite.library.graphics.arguments import colours, coordinates
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import names_of
from rlite.runtime.build import matrix, name_attrs, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.values import Array, Atomic, Character, length

_CHANNELS = ("red", "green", "blue", "alpha")
_LEVELS = 256


def _recycled(*columns: Array) -> list[Array]:
    count = max(map(len, columns)) if all(map(len, columns)) else 0
    return [recycle(column, count) for column in columns]


def _checked(levels: Array, what: str) -> Array:
    if levels.size and not (
        levels.item(levels.argmin()) >= 0 and levels.item(levels.argmax()) <= 1
    ):
        wrong = levels[~((levels >= 0) & (levels <= 1))]
        text = "NA" if np.isnan(wrong[0]) else f"{wrong[0]:g}"
        raise RError(f"{what} {text}, not in [0,1]")
    return levels


def colour_codes(rgb: Array, alpha: Any = None) -> Character:
    """Codes such as "#FF0000" for rows of channels from 0 to 1, with opacity if there is any."""
    _checked(rgb, "color intensity")
    if alpha is not None and alpha is not MISSING:
        columns = [*rgb.T, _checked(coordinates(alpha), "alpha level")]
        rgb = np.array(_recycled(*columns)).T
    levels = (rgb * 255 + 0.5).astype(np.uint8, order="C")
    digits = levels.tobytes().hex(" ", levels.shape[1]).upper()
    return strings(f"#{digits}".replace(" ", " #").split() if digits else [])


def channel_table(r: Evaluator, col: Value) -> Array:
    """A row of red, green, blue and opacity, from 0 to 255, for each colour."""
    packed = colours(r.call("as.character", col) if is_factor(col) else col)[: length(col)]
    return np.array(packed, dtype=">u4").view(np.uint8).reshape(-1, 4).astype(np.int32)


@builtin("rgb(red, green, blue, alpha, names = NULL, maxColorValue = 1)")
def rgb(
    r: Evaluator,
    red: Value,
    green: Value | Missing,
    blue: Value | Missing,
    alpha: Value | Missing,
    names: Strings | None,
    maxcolorvalue: float,
) -> Character:
    """Colours from their amounts of red, green and blue, and their opacity."""
    if green is MISSING and blue is MISSING:
        table = matrix_of(r, red)[:, :3]
        if table.shape[1] < 3:
            raise RError("at least 3 columns needed")
    else:
        table = np.array(_recycled(*map(coordinates, (red, green, blue)))).T
    whole: Any = np.trunc if maxcolorvalue == 255 else np.asarray
    opacity = (
        None if alpha is MISSING or alpha is None else whole(coordinates(alpha)) / maxcolorvalue
    )
    return colour_codes(whole(table) / maxcolorvalue, opacity).replace_attrs(name_attrs(names))


def hsv_codes(hue: Any, saturation: Any, value: Any, alpha: Value = None) -> Character:
    columns = _recycled(*map(coordinates, (hue, saturation, value)))
    if not all(((column >= 0) & (column <= 1)).all() for column in columns):
        raise RError("invalid hsv color")
    return colour_codes(colour_spaces.from_hsv(*columns), alpha)


@builtin("hsv(h = 1, s = 1, v = 1, alpha)")
def hsv(h: Value, s: Value, v: Value, alpha: Value | Missing) -> Character:
    """Colours by hue, saturation and value, each from 0 to 1."""
    return hsv_codes(h, s, v, alpha)


@builtin("hcl(h = 0, c = 35, l = 85, alpha, fixup = TRUE)")
def hcl(h: Doubles, c: Doubles, l_: Doubles, alpha: Value | Missing, fixup: bool) -> Character:
    """Colours by hue (an angle), chroma and luminance, which follow how the eye sees."""
    hue, chroma, luminance = _recycled(np.nan_to_num(h), np.nan_to_num(c), l_)
    if ((luminance < 0) | (luminance > 100 + 1e-9) | (chroma < 0)).any():
        raise RError("invalid hcl color")
    channels = colour_spaces.from_hcl(hue, chroma, luminance)
    codes = colour_codes(np.clip(np.nan_to_num(channels), 0, 1), alpha)
    is_outside = (np.abs(np.trunc(channels * 255 + 0.5) - 127.5) > 128).any(axis=1)
    codes.data[np.resize(np.isnan(luminance) | (is_outside & (not fixup)), len(codes))] = None
    return codes


@builtin("gray(level, alpha)", aliases=("grey",))
def gray(level: Doubles, alpha: Value | Missing) -> Character:
    """Greys, from black at 0 to white at 1."""
    if not ((level >= 0) & (level <= 1)).all():
        raise RError("invalid gray level, must be in [0,1].")
    if len(level) > _LEVELS and alpha is MISSING:
        greys = gray(np.arange(_LEVELS) / 255, alpha)
        return Character(greys.data[(level * 255 + 0.5).astype(np.intp)])
    return colour_codes(np.column_stack([level] * 3), alpha)


@builtin("col2rgb(col, alpha = FALSE)")
def col2rgb(r: Evaluator, col: Value, alpha: bool) -> Atomic:
    """The red, green and blue of each colour, from 0 to 255, as a column."""
    if "0" in as_strings(col):
        raise RError("numerical color values must be positive")
    return matrix(channel_table(r, col).T[: 3 + alpha], _CHANNELS[: 3 + alpha], names_of(col))


@builtin("rgb2hsv(r, g = NULL, b = NULL, maxColorValue = 255)")
def rgb2hsv(session: Evaluator, r: Value, g: Value, b: Value, maxcolorvalue: float) -> Atomic:
    """Hue, saturation and value, for columns of red, green and blue."""
    table = r if g is None and b is None else session.call("rbind", r, g, b)
    channels = matrix_of(session, table).T / maxcolorvalue
    if channels.shape[1] != 3 or not ((channels >= 0) & (channels <= 1)).all():
        raise RError("rgb values must be in [0, maxColorValue]")
    names = session.call("colnames", table)
    return matrix(colour_spaces.to_hsv(channels).T, list("hsv"), names and as_strings(names))


@builtin(
    "adjustcolor(col, alpha.f = 1, red.f = 1, green.f = 1, blue.f = 1, offset = c(0, 0, 0, 0),"
    " transform = diag(c(red.f, green.f, blue.f, alpha.f)))",
    ignore=("alpha.f", "red.f", "green.f", "blue.f"),  # they act through `transform`
)
def adjustcolor(r: Evaluator, col: Value, offset: Doubles, transform: Doubles) -> Character:
    """Scale the channels of colours: most often `alpha.f`, to let what is behind show through."""
    if len(transform) != 16:
        raise RError("the factors must be single numbers, and 'transform' a 4 by 4 matrix")
    channels = np.clip(channel_table(r, col) / 255 @ transform.reshape(4, 4) + offset, 0, 1)
    return colour_codes(channels[:, :3], channels[:, 3])


@builtin("colors(distinct = FALSE)", aliases=("colours",))
def colors(distinct: bool) -> list[str]:
    """The names of colours that R knows."""
    table = named_colours()
    first_names = {colour: name for name, colour in reversed(table.items())}
    return [name for name, colour in table.items() if not distinct or first_names[colour] == name]
