"""Hints about the data: absent columns, missing values, numbers that are text, and `newdata`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlite.hints.names import near_column, suggest
from rlite.hints.scene import Rule, Scene, parts_of
from rlite.hints.scope import member, member_names, nearest
from rlite.runtime.attributes import label_strings
from rlite.runtime.build import boxed
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import Call, Character, Symbol

_SAMPLE = 2000
_OWN_ARGUMENTS = (None, "x", "drop", "subset", "select", "test", "yes", "no")
_NEEDS_NUMBERS = (
    r"non-numeric argument|must be (?:a )?numeric|invalid 'type' \(character\)|is not numeric"
    r"|not meaningful for factors|NA/NaN/Inf in 'y'|on a factor|with a factor response"
)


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
        if not (isinstance(boxed(value), Character) or is_factor(value)):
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
    (r"^missing value where TRUE/FALSE needed", _missing_in_condition),
    (r"^the condition has length > 1", _long_condition),
    (r"", _one_equals_sign),
)
