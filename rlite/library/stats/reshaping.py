"""Repeated measurements, between one row for each subject and one for each measurement."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.base.frame_binding import bind_rows
from rlite.library.base.frame_indexing import column_names, take_columns
from rlite.library.base.frame_replacing import set_column
from rlite.library.base.frame_shape import set_row_names
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import boxed, from_array, name_attrs, named_list, strings
from rlite.runtime.coerce import as_integers, as_strings, as_vector
from rlite.runtime.deferred import integer_range
from rlite.runtime.frames import take_column_rows, take_rows
from rlite.runtime.ordering import row_codes
from rlite.runtime.subscripts import positions
from rlite.runtime.values import Character, RList, Vector

Names = list[str]


def _names(data: RList, columns: Value) -> Names:
    """Columns given by name or number, as names."""
    if isinstance(boxed(columns), Character):
        return as_strings(columns).tolist()
    return [column_names(data)[k] for k in positions(columns, len(data)).within(len(data)).at]


def _without(data: RList, names: Names) -> RList:
    return take_columns(data, [k for k, name in enumerate(column_names(data)) if name not in names])


def _column(data: RList, name: str) -> Any:
    if name not in data:
        raise RError("undefined columns selected")
    return data[name]


def _split_names(r: Evaluator, names: Names, sep: str, split: RList | None) -> list[Names]:
    """Each name's stem and time; `include` cuts after the first letter of the match."""
    if split is None:
        split = named_list(
            {"regexp": sep or "[A-Za-z][0-9]", "include": not sep, "fixed": bool(sep)}
        )
    pattern, fixed = split["regexp"], split["fixed"] is True
    if split["include"] is not True:
        pieces = r.call("strsplit", strings(names), pattern, fixed=fixed)
        return [as_strings(parts).tolist() for parts in pieces]
    ends = as_integers(r.call("regexpr", pattern, strings(names), fixed=fixed))
    return [[n[:end], n[end:]] if end > 0 else [n] for n, end in zip(names, ends, strict=True)]


def _guessed(r: Evaluator, names: Names, parts: list[Names]) -> tuple[list[Names], Names, Value]:
    """The sets of columns, their stems and the times, from names such as `x.1`."""
    if any(len(pair) != 2 for pair in parts):
        raise RError("failed to guess time-varying variables from their names")
    stems = list(dict.fromkeys(stem for stem, _ in parts))
    sets = [[n for n, pair in zip(names, parts, strict=True) if pair[0] == stem] for stem in stems]
    times = r.call("type.convert", strings(dict.fromkeys(time for _, time in parts)), as_is=True)
    return (
        sets,
        stems,
        times if isinstance(boxed(times), Character) else r.call("as.numeric", times),
    )


def _varying_sets(data: RList, varying: Value, count: int) -> list[Names]:
    if isinstance(varying, RList):
        return [_names(data, item) for item in varying.data]
    names = _names(data, varying)
    step = (dim_of(varying) or (count,))[0]
    return [names[start::step] for start in range(step)]


def _lengthen(
    r: Evaluator, data: RList, sets: list[Names], stems: Names | None, times: Vector,
    timevar: str, idvar: Names, ids: Value,
) -> RList:  # fmt: skip
    if any(len(names) != len(sets[0]) for names in sets):
        raise RError("'varying' arguments must be the same length")
    if len(times) != len(sets[0]):
        raise RError("'lengths(varying)' must all match 'length(times)'")
    if len(idvar) > 1 or idvar[0] in data:
        ids = r.call("paste", *(_column(data, name) for name in idvar), sep=".")
    fixed = _without(data, [name for names in sets for name in names])
    blocks = []
    for place in range(len(times)):
        time = take_column_rows(times, np.array([place]))
        block = set_column(fixed, timevar, time)
        for stem, names in zip(stems or [names[0] for names in sets], sets, strict=True):
            block = set_column(block, stem, _column(data, names[place]))
        if len(idvar) == 1 and idvar[0] not in data:
            block = set_column(block, idvar[0], ids)
        blocks.append(set_row_names(block, r.call("paste", ids, time, sep=".")))
    return bind_rows(r, Dots(blocks))


def _widen(
    data: RList, sets: list[Names] | None, stems: Names | None, timevar: str, idvar: Names, sep: str
) -> tuple[RList, Vector, list[Names]]:
    subjects, first = row_codes([boxed(_column(data, name)) for name in idvar])
    moments, starts = row_codes([boxed(_column(data, timevar))])
    times = take_column_rows(data[timevar], starts)
    texts = ["NA" if text is None else text for text in to_strings(times)]
    stems = stems or [name for name in column_names(data) if name not in (timevar, *idvar)]
    sets = sets or [[f"{stem}{sep}{text}" for text in texts] for stem in stems]
    fixed = _without(data, [timevar, *stems])
    changing = [
        n
        for n, c in fixed.items()
        if len(row_codes([from_array(subjects), boxed(c)])[1]) > len(first)
    ]
    if changing:
        warn(f"some constant variables ({','.join(changing)}) are really varying")
    wide = take_rows(fixed, first)
    for place, text in enumerate(texts):
        rows = np.flatnonzero(moments == place)[::-1]
        at = np.full(len(first), -1)
        at[subjects[rows]] = rows
        if np.count_nonzero(at >= 0) < len(rows):
            warn(f"multiple rows match for {timevar}={text}: first taken")
        for stem, names in zip(stems, sets, strict=True):
            wide = set_column(wide, names[place], take_column_rows(_column(data, stem), at, True))
    return wide, times, sets


@builtin(
    'reshape(data, varying = NULL, v.names = NULL, timevar = "time", idvar = "id",'
    " ids = 1L:NROW(data), times = seq_along(varying[[1L]]), drop = NULL, direction,"
    ' new.row.names = NULL, sep = ".", split)'
)
def reshape(
    r: Evaluator,
    data: RList,
    varying: Value,
    v_names: Value,
    timevar: Value | Missing,
    idvar: Value | Missing,
    ids: Value,
    times: Value | Missing,
    drop: Value,
    direction: Literal["wide", "long"] | None,
    new_row_names: Value,
    sep: str,
    split: RList | None,
) -> Value:
    """Turn repeated measurements from a column for each time to a row for each, or back."""
    kinds = {"wide": ["reshapeLong"], "long": ["reshapeWide"], None: ["reshapeWide", "reshapeLong"]}
    undo = next(filter(None, map(data.attr, kinds[direction])), None)
    if undo is not None and (varying, v_names, timevar, idvar) == (None, None, MISSING, MISSING):
        direction = "long" if "times" in undo else "wide"
        recorded = Dots(undo.data, tuple(undo.names))
        return r.call("reshape", data, recorded, direction=direction, new_row_names=new_row_names)
    moment = "time" if timevar is MISSING else as_strings(timevar)[0]
    subject = ["id"] if idvar is MISSING else as_strings(idvar).tolist()
    if direction is None:
        raise RError('argument "direction" is missing, with no default')
    stems = None if v_names is None else _names(data, v_names)
    sets = None if varying is None else _varying_sets(data, varying, len(stems or "x"))
    data = data if drop is None else _without(data, _names(data, drop))
    record: dict[str, Any] = {"v.names": v_names, "timevar": moment, "idvar": subject}
    if direction == "wide":
        result, times, sets = _widen(data, sets, stems, moment, subject, sep)
        record |= {"times": times, "varying": np.array(sets, dtype=object)}
    else:
        if sets is None:
            raise RError("no 'reshapeWide' attribute, must specify 'varying'")
        is_flat = not isinstance(varying, RList) and not dim_of(varying)
        if stems is None and is_flat:
            sets, stems, guessed_times = _guessed(r, sets[0], _split_names(r, sets[0], sep, split))
            times = guessed_times if times is MISSING else times
        times = integer_range(range(1, len(sets[0]) + 1)) if times is MISSING else times
        result = _lengthen(r, data, sets, stems, as_vector(times), moment, subject, ids)
        listed = RList(list(map(strings, sets)), name_attrs(stems if is_flat else None))
        if is_flat:
            listed = listed.with_attrs({"v.names": strings(stems or []), "times": times})
        record = {"varying": listed, "v.names": stems, "idvar": subject, "timevar": moment}
    if new_row_names is not None:
        result = set_row_names(result, new_row_names)
    return result.with_attrs({f"reshape{direction.title()}": named_list(record)})
