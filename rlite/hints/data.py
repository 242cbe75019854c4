"""Hints about the data: absent columns, missing values, numbers that are text, and `newdata`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlite.hints.names import near_column, suggest
from rlite.hints.scene import Rule, Scene, parts_of
from rlite.hints.scope import member, member_names, nearest
from rlite.runtime.attributes import dim_of, is_numeric, label_strings
from rlite.runtime.build import boxed
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import Atomic, Character, length
from rlite.syntax.literals import quote_name

_SAMPLE = 2000  # cells of a column that are looked at
_OWN_ARGUMENTS = (None, "x", "drop", "subset", "select", "test", "yes", "no")
_TAKE_COLUMNS = ("cor", "cov", "colMeans", "colSums", "rowMeans", "rowSums", "prcomp", "scale")
_NEEDS_NUMBERS = (
    r"non-numeric argument|must be (?:a )?numeric|invalid 'type' \(character\)|is not numeric"
    r"|not meaningful for factors|NA/NaN/Inf in 'y'|on a factor|with a factor response"
)


def _is_text(value: Any) -> bool:
    return isinstance(boxed(value), Character)


def _absent_column(scene: Scene) -> str | None:
    """`d$name` is quietly NULL if there is no such column; the error comes later."""
    assigned = {scene.r.deparse(call.args[0]) for call in scene.calls("<-", "=") if call.args}
    for call in scene.calls("$"):
        frame, name = scene.value(call.args[0]), getattr(call.args[-1], "name", "")
        columns = member_names(frame)
        if (
            is_frame(frame)
            and scene.r.deparse(call) not in assigned
            and not any(c.startswith(name) for c in columns)
        ):
            opening = f"`{scene.r.deparse(call.args[0])}` has no column `{name}`."
            listed = f"It has {', '.join(columns[:8])}{', ...' if len(columns) > 8 else '.'}"
            return f"{opening} {suggest(name, nearest(name, columns)) or listed}"
    return None


def _undefined_columns(scene: Scene) -> str | None:
    known = {name for frame in scene.named_frames.values() for name in member_names(frame)}
    for call in scene.calls("[", "[.data.frame"):
        index = call.args[-1]
        if len(call.args) == 2 and isinstance(index, Call) and index.head in ("==", "<", ">", "&"):
            return f"To pick rows, put a comma after the test: [{scene.r.deparse(index)}, ]."
        for part in parts_of(index):
            if isinstance(part, str) and part not in known and (hint := near_column(scene, part)):
                return hint
    return None


def _variables(scene: Scene) -> Iterator[tuple[str, Any]]:
    """The variables and columns that the command mentions, each with code that gives it."""
    for part in scene.parts:
        if isinstance(part, (Symbol, Call)) and (value := scene.value(part)) is not None:
            yield scene.r.deparse(part), value
        for label, frame in scene.named_frames.items() if isinstance(part, Symbol) else ():
            yield f"{label}${part.name}", member(frame, part.name)


def _numbers_as_text(scene: Scene) -> str | None:
    for code, value in _variables(scene):
        if not (_is_text(value) or is_factor(value)):
            continue
        texts = [text for text in label_strings(value)[:_SAMPLE] if text]
        odd = [text for text in texts if parse_number(text) is None]
        if sum(
            parse_number(t.strip("$€£% ").replace(",", "")) is not None for t in texts
        ) * 2 <= len(texts):
            continue
        if is_factor(value):
            return f"`{code}` is a factor. as.numeric(as.character({code})) gives its numbers."
        if not odd:
            return f"`{code}` holds numbers as text. Convert it with as.numeric({code})."
        return (
            f'`{code}` is text, because of entries such as "{odd[0]}". Mend those, or name them in '
            "na.strings when you read the file; as.numeric() then gives numbers."
        )
    return None


def _first_argument(scene: Scene) -> tuple[str, Any]:
    """How the failing call's first argument was written, and its value if that is plain to see."""
    code = scene.call.args[0] if scene.call is not None and scene.call.args else None
    return scene.r.deparse(code), scene.value(code)


def _not_numbers(scene: Scene) -> str | None:
    """A whole data frame, or categories, where a function wants numbers."""
    (code, value), head = _first_argument(scene), getattr(scene.call, "head", None) or ""
    if is_frame(value):
        others = [name for name, column in value.items() if not is_numeric(column)]
        numeric = [name for name, column in value.items() if is_numeric(column)]
        if head.startswith(_TAKE_COLUMNS) and others:
            return (
                f"Column `{others[0]}` of `{code}` is not numeric. Keep those that are: "
                f"{code}[sapply({code}, is.numeric)]."
            )
        if numeric and not head.startswith(_TAKE_COLUMNS):
            column = f"{code}${quote_name(numeric[0])}"
            return f"`{code}` is a whole data frame. Pick a column, such as {column}."
    elif head.startswith(("hist", "barplot")) and (is_factor(value) or _is_text(value)):
        return f"`{code}` holds categories. barplot(table({code})) draws their counts."
    return None


def _group_count(scene: Scene) -> str | None:
    groups = [scene.r.deparse(call.args[-1]) for call in scene.calls("~")]
    for code, value in _variables(scene):
        if isinstance(boxed(value), Atomic) and any(
            code == group or code.endswith(f"${group}") for group in groups
        ):
            count = len(set(label_strings(value).tolist()) - {None})
            return f"`{code}` has {count} groups. Pick two with subset =, or compare all by aov()."
    return None


def _unequal_lengths(scene: Scene) -> str | None:
    codes = scene.call.args[:2] if scene.call is not None else ()
    sizes = [length(scene.value(code)) for code in codes]
    if len(set(sizes)) < 2 or 0 in sizes:
        return None
    first, second = map(scene.r.deparse, codes)
    return f"`{first}` has {sizes[0]} values, and `{second}` has {sizes[1]}."


def _unfit_shapes(scene: Scene) -> str | None:
    for call in scene.calls("%*%"):
        shapes = [dim_of(scene.value(code)) or () for code in call.args]
        if [len(shape) for shape in shapes] == [2, 2] and shapes[0][1] != shapes[1][0]:
            return (
                "The left is {} by {}, and the right {} by {}: %*% needs as many columns on the "
                "left as rows on the right."
            ).format(*shapes[0], *shapes[1])
    return None


def _not_model_data(scene: Scene) -> str | None:
    if scene.call is None or len(scene.call.args) < 2:
        return None
    data = dict(scene.call.items()).get("data", scene.call.args[1])
    if isinstance(data, Symbol) and isinstance(scene.value(data), Function):
        found = nearest(data.name, scene.frames)
        return f"`{data.name}` is a function here, not your data. " + (
            suggest(data.name, found) or "Read or make the data frame first."
        )
    if not scene.calls("~") and not isinstance(_first_argument(scene)[1], Call):
        return "A model is written as a formula, response ~ predictor, with ~ and not a comma."
    return None


def _newdata_names(scene: Scene, code: Any) -> list[str] | None:
    if isinstance(code, Call) and code.head in ("data.frame", "list"):
        return [name or getattr(arg, "name", "") for name, arg in code.items()]
    return member_names(scene.value(code)) or None


def _mismatched_newdata(scene: Scene) -> str | None:
    for call in scene.calls("predict"):
        terms = member(scene.value(call.args[0]), "terms") if len(call.args) > 1 else None
        if not isinstance(terms, Call):
            continue
        given = _newdata_names(scene, dict(call.items()).get("newdata", call.args[1]))
        parts = list(parts_of(terms.args[-1]))
        if column := next((p for p in parts if isinstance(p, Call) and p.head == "$"), None):
            frame, name = map(scene.r.deparse, column.args)
            return (
                f"The model uses {frame}${name}, which `newdata` cannot replace. Fit it with "
                f"plain column names and data = {frame}."
            )
        absent = [p.name for p in parts if isinstance(p, Symbol) and p.name not in (given or ())]
        if given is not None and absent:
            has = ", ".join(filter(None, given)) or "no named column"
            return (
                f"`newdata` needs a column `{absent[0]}`, as in the model's formula; it has {has}."
            )
    return None


def _missing_in_condition(scene: Scene) -> str:
    if any(
        getattr(arg, "kind", "") == "logical" for c in scene.calls("==", "!=") for arg in c.args
    ):
        return "A comparison with NA is always NA. To test for a missing value, use is.na(x)."
    return "The condition was NA. Test for missing values first with is.na(), or use isTRUE(...)."


def _long_condition(scene: Scene) -> str:
    return "`if` takes one TRUE or FALSE. For a vector use ifelse(), or any() or all()."


def _one_equals_sign(scene: Scene) -> str | None:
    for call in scene.calls("[", "subset", "which", "ifelse"):
        for name, value in call.items():
            if name not in _OWN_ARGUMENTS and any(
                name in member_names(frame) for frame in scene.frames.values()
            ):
                return (
                    f"To compare, write {name} == {scene.r.deparse(value)}, with two equals signs."
                )
    return None


FIRST_RULES: tuple[Rule, ...] = (
    (r"^object '.+' not found|^'newdata' had|^variable lengths differ", _mismatched_newdata),
)
RULES: tuple[Rule, ...] = (
    (r"", _absent_column),
    (r"^undefined columns selected", _undefined_columns),
    (_NEEDS_NUMBERS, _numbers_as_text),
    (r"must be (?:a )?numeric|is not numeric|^'height' must be a vector", _not_numbers),
    (r"^grouping factor must have exactly 2 levels", _group_count),
    (r"lengths differ|^incompatible dimensions|must have the same length", _unequal_lengths),
    (r"^non-conformable arguments", _unfit_shapes),
    (r"^'data' must be a data\.frame", _not_model_data),
    (r"^missing value where TRUE/FALSE needed", _missing_in_condition),
    (r"^the condition has length > 1", _long_condition),
    (r"", _one_equals_sign),
)
