"""Putting together the lists that multivariate and machine-learning fits return."""

from __future__ import annotations

from rlite.library.api import Value
from rlite.runtime.build import argument_labels
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import Call, RList, Symbol


def called(call: Call, name: str) -> Call:
    """A method's call under the name of its generic."""
    return Call(Symbol(name), call.args, call.names)


def with_parts(x: RList, parts: dict[str, Value]) -> RList:
    """A list with these elements set; NULL removes one."""
    known = dict(x.items())
    if len(known) < len(x) or "" in known or None in known or x.attr("dim") is not None:
        for name, part in parts.items():
            x = assign_dollar(x, name, part)
        return x
    merged = {k: v for k, v in (known | parts).items() if v is not None or k not in parts}
    return RList(
        list(merged.values()), {**(x.attrs or {}), "names": argument_labels(tuple(merged))}
    )


def numbered(count: int, prefix: str = "") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]
