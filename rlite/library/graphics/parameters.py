"""`par` and `layout`, and conversion between coordinate systems."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rlite.graphics.canvas import DEFAULTS, Canvas, Style
from rlite.graphics.colours import colour_name
from rlite.graphics.devices import Devices
from rlite.graphics.display import POINTS_PER_INCH
from rlite.graphics.regions import Layout
from rlite.graphics.ticks import axis_marks
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Invisible,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.graphics.arguments import coordinates, flag
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.settings import READERS
from rlite.runtime.build import boxed, named_list, r_name, to_value
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.values import Array, Character, RList

_READ_ONLY = ("cin", "cra", "csi", "cxy", "din", "page")
_ALL = ("xlog", "ylog", *sorted({*READERS, *_READ_ONLY, "mfg"} - {"xlog", "ylog"}))
_COLOURS = ("bg", "col", "col.axis", "col.lab", "col.main", "col.sub", "fg")
_POINTS_PER_CM = POINTS_PER_INCH / 2.54


def _derived(r: Evaluator) -> dict[str, Any]:
    """The parameters that follow from others."""
    device = r.state(Devices).current
    canvas, par = device.canvas, device.canvas.par
    whole, inner, cells = canvas.whole, canvas.inner, par["layout"].cells
    outer = np.array([inner.bottom, inner.left, whole.top - inner.top, whole.right - inner.right])
    character = np.array([0.75, 1.0]) * canvas.character_height
    place = np.argwhere(cells == par["figure"])[0] + 1
    in_points = {
        "cin": character,
        "csi": par["cex"] * character[1],
        "din": (whole.width, whole.height),
        "fin": (canvas.figure.width, canvas.figure.height),
        "pin": (canvas.plot.width, canvas.plot.height),
        "mai": canvas.margins,
        "omi": outer,
    }
    return {name: np.divide(size, POINTS_PER_INCH) for name, size in in_points.items()} | {
        "cra": character * device.dpi / POINTS_PER_INCH,
        "cxy": character * [abs(canvas.units_per_point(axis)) for axis in (0, 1)],
        "fig": tuple(canvas.fig),
        "plt": tuple(canvas.plt),
        "omd": tuple(canvas.omd),
        "mar": np.divide(canvas.margins, canvas.line),
        "oma": outer / canvas.line,
        "mfrow": cells.shape,
        "mfcol": cells.shape,
        "mfg": (*place.tolist(), *cells.shape),
        "page": canvas.starts_page,
    }


def _query(r: Evaluator, names: list[Any]) -> RList:
    par = r.state(Devices).current.canvas.par
    known = par if all(name in par for name in names) else _derived(r) | par
    values = []
    for name in names:
        value: Any = known[name] if name in _ALL else None
        if name in _COLOURS:
            value = colour_name(value)
        elif name == "xpd" and value is None:
            value = r.call("as.logical", math.nan)
        elif name == "pch" and value is not None and value >= 32:
            value = chr(value)
        values.append(to_value(value))
    return RList(values, {"names": Character(np.array(names, dtype=object))})


def _layout_changes(layout: Layout) -> Style:
    """Many figures on a page get smaller text."""
    shape = layout.cells.shape
    cex = 0.66 if max(shape) > 2 else 0.83 if shape == (2, 2) else 1.0
    return {"layout": layout, "cex": cex, "mex": 1.0}


def _chosen_figure(canvas: Canvas, value: Value) -> Style:
    cells, place = canvas.par["layout"].cells, coordinates(value).tolist()
    if len(place) not in (2, 4):
        raise RError('parameter "mfg" has the wrong length')
    for name, index, size in zip("ij", place, cells.shape, strict=False):
        if not 1 <= index <= size:
            raise RError(f'parameter "{name}" in "mfg" is out of range')
    return {"figure": int(cells[int(place[0]) - 1, int(place[1]) - 1]) or 1, "new": True}


def _changes(canvas: Canvas, name: str, value: Value) -> Style:
    """A setting, with the others that it brings along."""
    if name == "mfg":
        return _chosen_figure(canvas, value)
    setting = READERS[name](value, name)
    if name in ("mfrow", "mfcol"):
        return _layout_changes(Layout.grid(setting[0], setting[1], name == "mfcol"))
    changes = {name: setting}
    if name in ("fig", "fin"):
        changes["layout"] = Layout.grid(1, 1)
    elif name == "fg":
        changes["col"] = setting
    elif name == "bg":
        changes["new"] = False
    elif name == "tck":
        tcl = canvas.par["tcl"] if math.isfinite(canvas.par["tcl"]) else DEFAULTS["tcl"]
        changes["tcl"] = tcl if math.isnan(setting) else DEFAULTS["tck"]
    elif name == "tcl":
        tck = canvas.par["tck"] if math.isfinite(canvas.par["tck"]) else -0.01
        changes["tck"] = tck if math.isnan(setting) else DEFAULTS["tck"]
    elif name == "usr":
        for axis, key in enumerate(("xaxp", "yaxp")):
            low, high = setting[2 * axis : 2 * axis + 2]
            changes[key] = axis_marks(low, high, canvas.par["lab"][axis], canvas.is_log(axis))
    elif name == "new" and setting and not canvas.has_plot:
        warn("calling par(new=TRUE) with no plot")
        return {}
    return changes


def set_parameter(canvas: Canvas, name: str, value: Value) -> None:
    if name in _READ_ONLY:
        warn(f'graphical parameter "{name}" cannot be set')
    elif name in _ALL:
        canvas.update(_changes(canvas, name, value))
    else:
        warn(f'"{name}" is not a graphical parameter')


@contextmanager
def temporary_parameters(canvas: Canvas, **settings: Any) -> Iterator[None]:
    """Arrange the page for one plot, and then put those settings back."""
    before = canvas.par
    try:
        for keyword, value in settings.items():
            set_parameter(canvas, r_name(keyword), to_value(value))
        yield
    finally:
        kept = {"mar", "mai", "oma", "omi", "omd", "cex", "mex", *map(r_name, settings)}
        kept |= {"layout"} if "mfrow" in settings else set()
        kept -= set() if settings.keys() & {"mfrow", "oma"} else {"oma", "omi", "omd"}
        canvas.update({name: before[name] for name in kept if name in before})


def _names_asked(items: list[tuple[Any, Value]]) -> list[Any]:
    """The parameters that arguments set, or that strings among them ask for."""
    asked: list[Any] = []
    for name, value in items:
        if name:
            asked.append(name)
        elif isinstance(boxed(value), Character):
            asked += as_strings(value).tolist()
            for unknown in set(as_strings(value)) - set(_ALL):
                warn(f'"{unknown}" is not a graphical parameter')
        else:
            asked.append("")
            warn(f"argument {len(asked)} does not name a graphical parameter")
    return asked


@builtin("par(..., no.readonly = FALSE)")
def par(r: Evaluator, dots: Dots, no_readonly: bool) -> Any:
    """Read graphical parameters by name, or set them and get their old values back."""
    canvas, items = r.state(Devices).current.canvas, dots.items()
    if not items:
        return _query(r, [name for name in _ALL if not (no_readonly and name in _READ_ONLY)])
    first = items[0][1]
    if len(items) == 1 and (first is None or isinstance(first, RList)):
        items = list(first.items()) if first else []
    asked = _names_asked(items)
    old = _query(r, asked)
    settings = [(name, value) for name, value in items if name]
    for name, value in settings:
        set_parameter(canvas, name, value)
    if settings:
        return Invisible(old)
    return old.data[0] if len(asked) == 1 and asked[0] else old if asked else named_list({})


def _layout_sizes(value: Value, count: int) -> Array:
    texts = as_strings(value).tolist()[:count]
    amounts = coordinates(to_value([text and text.removesuffix("cm") for text in texts]))
    if not (amounts >= 0).all():
        raise RError("invalid 'widths' or 'heights'")
    scales = [-_POINTS_PER_CM if text.endswith("cm") else 1.0 for text in texts]
    return np.append(amounts * scales, np.ones(count - len(texts)))


@builtin(
    "layout(mat, widths = rep.int(1, ncol(mat)), heights = rep.int(1, nrow(mat)), respect = FALSE)",
    visible=False,
)
def layout(
    r: Evaluator, mat: Value, widths: Value | Missing, heights: Value | Missing, respect: Value
) -> int:
    """Divide the page into figures, numbered as in the matrix."""
    shape = as_vector(mat).dim or ()
    cells = np.nan_to_num(coordinates(mat)).astype(int)
    cells = cells.reshape(shape if len(shape) == 2 else (-1, 1), order="F")
    count = int(cells.max(initial=0))
    if not count or len(set(cells[cells > 0].tolist())) < count:
        raise RError(
            "layout matrix must contain at least one reference\n"
            f"to each of the values {{1 ... {count}}}"
        )
    across = _layout_sizes(None if widths is MISSING else widths, cells.shape[1])
    down = _layout_sizes(None if heights is MISSING else heights, cells.shape[0])
    is_respected = flag(r.call("any", r.call("as.logical", respect)))
    changes = _layout_changes(Layout(cells, across, down, is_respected))
    r.state(Devices).current.canvas.update(changes)
    return count


@builtin("layout.show(n = 1)", visible=False)
def layout_show(r: Evaluator, n: int) -> None:
    """Outline and number the next `n` figures."""
    painter = Painter(r)
    with temporary_parameters(painter.canvas, oma=[2.1] * 4, mar=[0] * 4):
        for figure in range(1, n + 1):
            painter.canvas.new_plot()
            painter.box()
            painter.text(0.5, 0.5, figure)


@builtin("lcm(x)")
def lcm(r: Evaluator, x: Value) -> Value:
    """A width or height in centimetres, for `layout`."""
    return to_value(r.call("paste", x, "cm"))
