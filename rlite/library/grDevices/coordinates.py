"""The many ways of giving points to a plotting function."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.library.api import Doubles, Evaluator, RError, Value, builtin, warn
from rlite.library.graphics.arguments import coordinates
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Atomic, Complex, Double, RList


class Points(NamedTuple):
    x: Array
    y: Array
    xlab: Any = None
    ylab: Any = None


def matrix_of(r: Evaluator, x: Value) -> Array:
    """A matrix, data frame or vector as a two-dimensional array of doubles."""
    x = r.call("data.matrix", x) if is_frame(x) else x
    data, dim = coordinates(x), dim_of(x)
    return data.reshape(dim[0] if dim else len(data), -1 if len(data) else 0, order="F")


def _from_columns(r: Evaluator, x: Value, text: Any) -> Points:
    table, names = matrix_of(r, x), r.call("colnames", x)
    if table.shape[1] < 2:
        return Points(np.arange(1.0, table.size + 1), table.ravel(), "Index", text)
    titles = [f"{text or ''}[,{j}]" for j in (1, 2)] if names is None else as_strings(names)
    return Points(table[:, 0], table[:, 1], titles[0], titles[1])


def _from_one(r: Evaluator, x: Any, text: Any) -> Points:
    """Both coordinates from a single argument that was written as `text`."""
    if isinstance(x, Call):
        if not inherits(x, "formula") or len(x.args) != 2:
            raise RError("invalid first argument")
        up, across = (coordinates(r.eval(side, x.attr(".Environment"))) for side in x.args)
        return Points(across, up, r.deparse(x.args[1]), r.deparse(x.args[0]))
    if isinstance(x, Function):
        raise RError(f"cannot coerce type '{x.kind}' to vector of type 'double'")
    if inherits(x, "ts"):
        return Points(as_doubles(r.call("time", x)), matrix_of(r, x)[:, 0], "Time", text)
    if isinstance(x, Complex):
        return Points(x.data.real, x.data.imag, f"Re({text or ''})", f"Im({text or ''})")
    if len(dim_of(x) or ()) == 2 or is_frame(x):
        return _from_columns(r, x, text)
    if isinstance(x, RList) and not inherits(x, "POSIXlt"):
        if "x" not in x or "y" not in x:
            raise RError("'x' is a list, but does not have components 'x' and 'y'")
        return Points(
            coordinates(x["x"]), coordinates(x["y"]), f"{text or ''}$x", f"{text or ''}$y"
        )
    values = coordinates(x)
    return Points(np.arange(1.0, len(values) + 1), values, "Index", text)


def _positive(values: Array, name: str) -> Array:
    if count := int(np.count_nonzero(values <= 0)):
        warn(f"{count} {name} value{'s' * (count > 1)} <= 0 omitted from logarithmic plot")
    return np.where(values <= 0, NA_REAL, values) if count else values


def read_points(
    r: Evaluator,
    x: Value,
    y: Value,
    labels: tuple[Any, Any] = (None, None),
    log: str = "",
    recycle: bool = False,
) -> Points:
    """`xy.coords`; `labels` say how `x` and `y` were written."""
    if y is None:
        points = _from_one(r, x, labels[0])
    elif isinstance(x, Function) or isinstance(y, Function):
        raise RError("cannot coerce type 'closure' to vector of type 'double'")
    else:
        points = Points(coordinates(x), coordinates(y), *labels)
    if len(points.x) != len(points.y):
        if not recycle:
            raise RError("'x' and 'y' lengths differ")
        count = max(len(points.x), len(points.y)) if len(points.x) and len(points.y) else 0
        points = points._replace(x=np.resize(points.x, count), y=np.resize(points.y, count))
    for name in sorted(set(log) & set("xy")) if log else ():
        points = points._replace(**{name: _positive(getattr(points, name), name)})
    return points


@builtin(
    "xy.coords(x, y = NULL, xlab = NULL, ylab = NULL, log = NULL, recycle = FALSE, setLab = TRUE)"
)
def xy_coords(
    r: Evaluator,
    x: Value,
    y: Value,
    xlab: Value,
    ylab: Value,
    log: str | None,
    recycle: bool,
    setlab: bool,
) -> dict[str, Any]:
    """The coordinates and axis labels that a vector, matrix, list or formula stands for."""
    points = read_points(r, x, y, (xlab, ylab), log or "", recycle)
    return (points if setlab else points._replace(xlab=xlab, ylab=ylab))._asdict()


@builtin(
    "xyz.coords(x, y = NULL, z = NULL, xlab = NULL, ylab = NULL, zlab = NULL, log = NULL,"
    " recycle = FALSE, setLab = TRUE)"
)
def xyz_coords(
    r: Evaluator,
    x: Value,
    y: Value,
    z: Value,
    xlab: Value,
    ylab: Value,
    zlab: Value,
    log: str | None,
    recycle: bool,
) -> dict[str, Any]:
    """Three coordinates, from vectors, a formula, or the columns of a matrix, frame or list."""
    titles: Any = (xlab, ylab, zlab)
    if y is not None:
        columns = [coordinates(each) for each in (x, y, z)]
    elif inherits(x, "formula"):
        variables = r.call("model.frame", x, na_action=None)
        if len(variables) != 3:
            raise RError("the formula must have the form z ~ x + y")
        titles, given = zip(*[variables.items()[place] for place in (1, 2, 0)], strict=True)
        columns = [coordinates(each) for each in given]
    elif isinstance(x, RList) and not is_frame(x):
        columns = [coordinates(x[name]) for name in "xyz"]
    elif (table := matrix_of(r, x)).shape[1] >= 3:
        columns, names = list(table.T[:3]), r.call("colnames", x)
        titles = [f"[,{j}]" for j in (1, 2, 3)] if names is None else as_strings(names)[:3]
    else:
        raise RError("at least 2 columns needed")
    if len(set(map(len, columns))) > 1 and not recycle:
        raise RError("'x', 'y' and 'z' lengths differ")
    values = [np.resize(column, max(map(len, columns))) for column in columns]
    values = [
        _positive(v, n) if n in (log or "") else v for v, n in zip(values, "xyz", strict=True)
    ]
    return dict(zip(("x", "y", "z", "xlab", "ylab", "zlab"), (*values, *titles), strict=True))


@builtin("extendrange(x, r = range(x, na.rm = TRUE), f = 0.05)", ignore=("x",))  # read by `r`
def extendrange(r: Atomic, f: Doubles) -> Double:
    """A range, widened at each end by a fraction of its length."""
    if len(r) != 2:
        raise RError("'r' must be a \"range\", hence of length 2")
    ends = as_doubles(r)
    return Double(ends + np.resize(f, 2) * [-1, 1] * (ends[1] - ends[0]), r.attrs)


@builtin("trans3d(x, y, z, pmat, continuous = FALSE, verbose = TRUE)", ignore=("verbose",))
def trans3d(x: Doubles, y: Doubles, z: Doubles, pmat: Doubles) -> dict[str, Array]:
    """Where points in space fall on a plot, by the matrix that `persp` returned."""
    count = max(len(x), len(y), len(z))
    points = np.column_stack([np.resize(each, count) for each in (x, y, z, np.ones(1))])
    seen = points @ pmat.reshape(4, 4, order="F")
    return {"x": seen[:, 0] / seen[:, 3], "y": seen[:, 1] / seen[:, 3]}


def _hull_chain(points: list[tuple[float, float, int]]) -> list[int]:
    """Half of Andrew's monotone chain, turning clockwise."""
    chain: list[tuple[float, float, int]] = []
    for x, y, place in points:
        while len(chain) > 1:
            (x0, y0, _), (x1, y1, _) = chain[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append((x, y, place))
    return [place for _, _, place in chain[:-1]]


@builtin("chull(x, y = NULL)")
def chull(r: Evaluator, x: Value, y: Value) -> Array:
    """The numbers of the points on the convex hull, clockwise."""
    across, up, _, _ = read_points(r, x, y, recycle=True)
    if not np.isfinite(across + up).all():
        raise RError("finite coordinates are needed")
    distinct, places = np.unique(across + 1j * up, return_index=True)
    points = list(zip(distinct.real.tolist(), distinct.imag.tolist(), places.tolist(), strict=True))
    hull = np.array(_hull_chain(points) + _hull_chain(points[::-1]) or places, dtype=int)
    if len(hull) < 2:
        return hull + 1
    # R starts just past the direction of the positive x axis, as seen from the middle.
    angles = np.arctan2(up[hull] - up[hull].mean(), across[hull].mean() - across[hull])
    return hull[np.argsort(angles, kind="stable")] + 1


@builtin("n2mfrow(nr.plots, asp = 1)")
def n2mfrow(nr_plots: int, asp: float) -> list[int]:
    """Rows and columns that suit a number of plots."""
    if asp == 1 and nr_plots <= 12:
        columns = 1 if nr_plots <= 3 else 2 if nr_plots <= 6 else 3
        return [-(-nr_plots // columns), columns]
    rows = int(np.ceil(np.sqrt(nr_plots / asp)))
    return [rows, -(-nr_plots // rows)]


@builtin("xyTable(x, y = NULL, digits = 6)")
def xy_table(r: Evaluator, x: Value, y: Value, digits: Value) -> dict[str, Array]:
    """The distinct points, to `digits` significant digits, and how often each occurs."""
    across, up = (coordinates(r.call("signif", each, digits)) for each in read_points(r, x, y)[:2])
    places, counts = np.unique(across + 1j * up, return_counts=True)
    return {"x": places.real, "y": places.imag, "number": counts}


@builtin("cm(x)")
def cm(r: Evaluator, x: Value) -> Any:
    """Inches in centimetres."""
    return r.call("*", x, 2.54)
