"""Python's values as R's and back, for the Python API. Data is always copied."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlite.runtime.build import (
    boxed,
    class_attr,
    doubles,
    from_array,
    name_attrs,
    shape_attrs,
    simplest,
    strings,
    to_value,
)
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import factor_codes, is_factor, levels_of, make_factor
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_REAL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    Raw,
    RList,
    RObject,
    Value,
    Vector,
    is_real_na,
)

Invoker = Callable[[Function, tuple[Any, ...], dict[str, Any]], Any]


class RFunction:
    """An R function that Python can call; in a keyword, `_` stands for `.`."""

    def __init__(self, function: Function, invoke: Invoker) -> None:
        self.function, self._invoke = function, invoke

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self._invoke(self.function, args, named)


def _is_pandas(item: Any, name: str) -> bool:
    return any(c.__name__ == name and c.__module__.startswith("pandas") for c in type(item).__mro__)


def _moments(array: Array) -> Atomic:
    is_date = np.datetime_data(array.dtype)[0] in ("Y", "M", "W", "D")
    since = array.astype("datetime64[D]" if is_date else "datetime64[us]") - np.datetime64(0, "D")
    numbers = doubles(
        np.where(np.isnat(array), NA_REAL, since / np.timedelta64(1, "D" if is_date else "s"))
    )
    if is_date:
        return numbers.with_attrs({"class": class_attr("Date")})
    return numbers.with_attrs({"class": class_attr(("POSIXct", "POSIXt")), "tzone": "UTC"})


def _in_utc(moment: Any) -> Any:
    if getattr(moment, "tzinfo", None) is None:
        return moment
    return moment.astimezone(datetime.UTC).replace(tzinfo=None)


def _numbers(items: list[Any], present: list[Any], gaps: Array) -> Value:
    """The narrowest kind of vector that holds the items; a NaN among them makes it double."""
    has_floats = any(type(item) is float or abs(item or 0) > MAX_INTEGER for item in items)
    dtype: type | None = None if present else bool
    if any(type(item) is complex for item in present):
        dtype = complex
    elif has_floats:
        dtype = float
    values = from_array(np.array(present, dtype))
    data = np.full(len(items), values.na, values.dtype)
    data[~gaps] = values.data
    return values.like(data)


def _dates(present: list[Any], gaps: Array) -> Value:
    unit = "us" if any(isinstance(item, datetime.datetime) for item in present) else "D"
    moments = np.full(len(gaps), "NaT", f"datetime64[{unit}]")
    moments[~gaps] = [*map(_in_utc, present)]
    return _moments(moments)


def _from_items(items: list[Any]) -> Value:
    """A vector if the items are scalars of one kind, with None or NaN for NA; else a list."""
    kinds = set(map(type, items))
    if kinds == {float}:
        numbers = np.array(items)
        return doubles(np.where(np.isnan(numbers), NA_REAL, numbers))
    if str in kinds and kinds <= {str, type(None)}:
        return strings(items)
    if kinds == {int} and min(items) >= -MAX_INTEGER and max(items) <= MAX_INTEGER:
        return from_array(np.array(items, np.int32))
    items = [item.item() if isinstance(item, (np.number, np.bool_)) else item for item in items]
    gaps = np.array(
        [item is None or (type(item) is float and item != item) for item in items], bool
    )
    present = [item for item, is_gap in zip(items, gaps, strict=True) if not is_gap]
    if present and all(isinstance(item, str) for item in present):
        return strings([None if gap else str(item) for item, gap in zip(items, gaps, strict=True)])
    if present and all(isinstance(item, datetime.date) for item in present):
        return _dates(present, gaps)
    if all(isinstance(item, (int, float, complex)) for item in present):
        return _numbers(items, present, gaps)
    return RList([*map(to_r, items)])


def _from_array(array: Array) -> Value:
    flat = array.ravel(order="F")
    if hasattr(flat, "mask") or flat.dtype.kind in "OUT":
        vector: Any = _from_items(flat.tolist())
    elif flat.dtype.kind == "M":
        vector = _moments(flat)
    elif flat.dtype.kind in "iu":
        is_wide = len(flat) and max(int(flat.max()), -int(flat.min())) > MAX_INTEGER
        vector = from_array(flat.astype(np.float64 if is_wide else np.int32))
    elif flat.dtype.kind in "bfc":
        vector = from_array(flat.copy())
    else:
        raise TypeError(f"an array of {array.dtype} has no R equivalent")
    return vector.with_attrs(shape_attrs(array.shape)) if array.ndim > 1 else vector


def _from_series(series: Any) -> Value:
    if series.dtype.name == "category":
        levels = as_strings(_from_array(series.cat.categories.to_numpy()))
        return make_factor(series.cat.codes.to_numpy(np.intp), levels, bool(series.cat.ordered))
    if not isinstance(series.dtype, np.dtype) or series.dtype == object:
        return _from_items(series.to_numpy(object, na_value=None).tolist())
    values = series.to_numpy()
    # pandas has only NaN for a missing number.
    is_float = values.dtype.kind == "f"
    return _from_array(
        np.where(np.isnan(values), NA_REAL, values.astype(float)) if is_float else values
    )


def _from_frame(frame: Any) -> Value:
    columns = [(str(name), _from_series(series)) for name, series in frame.items()]
    has_labels = frame.index.inferred_type == "string" and frame.index.is_unique
    return make_frame(columns, strings(frame.index.tolist()) if has_labels else len(frame))


def _from_mapping(items: Mapping[Any, Any]) -> Value:
    pairs = [(str(name), to_r(item)) for name, item in items.items()]
    is_sized = all(
        hasattr(i, "__len__") and not isinstance(i, (str, bytes)) for i in items.values()
    )
    columns = [boxed(item) for _, item in pairs]
    are_columns = is_sized and all(isinstance(c, Atomic) and not c.dim for c in columns)
    if are_columns and len({len(column) for column in columns}) == 1:
        return make_frame(pairs)
    return RList([item for _, item in pairs], name_attrs([name for name, _ in pairs]))


def to_r(item: Any) -> Value:
    """The R value for a Python one; docs/python.md lists the rules."""
    if item is None or isinstance(item, RObject) or type(item) in (bool, int, float, complex, str):
        return to_value(item)
    if isinstance(item, RFunction):
        return item.function
    if isinstance(item, (bytes, bytearray)):
        return Raw(np.frombuffer(item, np.uint8).copy())
    if isinstance(item, (np.ndarray, np.generic)):
        return simplest(_from_array(np.atleast_1d(item)))
    if isinstance(item, (str, int, float, datetime.date)):
        return simplest(_from_items([item]))
    if isinstance(item, (list, tuple, range)):
        return simplest(_from_items(list(item)))
    if isinstance(item, Mapping):
        return _from_mapping(item)
    if _is_pandas(item, "DataFrame"):
        return _from_frame(item)
    if _is_pandas(item, "Series") or _is_pandas(item, "Index"):
        return _from_series(item.to_series() if _is_pandas(item, "Index") else item)
    raise TypeError(f"a {type(item).__name__} has no R equivalent")


def _array(x: Atomic) -> Array:
    """The elements: NA is NaN among numbers, NaT among times, and None elsewhere."""
    if isinstance(x, Integer) and is_factor(x):
        return np.append(levels_of(x), np.array([None]))[factor_codes(x)]
    if "Date" in x.classes or "POSIXct" in x.classes:
        numbers, is_date = as_doubles(x), "Date" in x.classes
        ticks = np.floor(numbers) if is_date else np.round(numbers * 1e6)
        ticks = np.where(np.isfinite(ticks), ticks, np.iinfo(np.int64).min).astype(np.int64)
        return ticks.view("datetime64[D]" if is_date else "datetime64[us]")
    if isinstance(x, Logical):
        return np.where(x.na_mask(), np.array(None), x.data == 1) if x.has_na() else x.data == 1
    if isinstance(x, Double) or (isinstance(x, Integer) and x.has_na()):
        return np.where(x.na_mask(), np.nan, as_doubles(x))
    return x.data.astype(np.int64) if isinstance(x, Integer) else x.data.copy()


def _column(x: Any, invoke: Invoker) -> Any:
    if not isinstance(x, Atomic):
        return to_python(x, invoke)
    array = _array(x)
    if x.dim and len(x.dim) > 1:
        return array.reshape(x.dim, order="F")
    return array.tolist() if isinstance(x, Character) or is_factor(x) else array


def _keys(x: Vector) -> list[str] | None:
    names = None if x.names is None else x.names.tolist()
    return names if names and all(names) and len(set(names)) == len(names) else None


def to_python(value: Value, invoke: Invoker) -> Any:
    """The natural Python value for an R one; `invoke` runs the functions among them."""
    x = boxed(value)
    if isinstance(x, Function):
        return RFunction(x, invoke)
    if isinstance(x, RList):
        convert = _column if is_frame(x) else to_python
        items, keys = [convert(boxed(item), invoke) for item in x.data], _keys(x)
        return items if keys is None else dict(zip(keys, items, strict=True))
    if not isinstance(x, Atomic):
        return x
    if isinstance(x, Raw):
        return x.data.tobytes()
    if len(x) == 1 and not x.dim:
        is_na = is_real_na(x.data)[0] if isinstance(x, Double) else x.has_na()
        return None if is_na else _array(x).tolist()[0]
    if (keys := _keys(x)) is not None:
        return dict(zip(keys, _array(x).tolist(), strict=True))
    return _column(x, invoke)
