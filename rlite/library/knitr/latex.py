"""A table of text as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import cycle

from rlite.library.api import Dots, Value
from rlite.runtime.coerce import as_condition, as_strings

_SIGNS = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_PLAIN = dict.fromkeys(("toprule", "midrule", "bottomrule", "linesep"), (r"\hline",)) | {
    "vline": ("|",)
}
_BOOK = {name: (f"\\{name}",) for name in ("toprule", "midrule", "bottomrule")} | {
    "linesep": ("", "", "", "", r"\addlinespace"),
    "vline": ("",),
}


def escape_latex(text: str) -> str:
    return re.sub(r"[\\~^#$%&_{}]", lambda sign: _SIGNS.get(sign[0], "\\" + sign[0]), text)


def _texts(value: Value) -> list[str]:
    return [text or "" for text in as_strings(value)] or [""]


def _body(
    header: list[str] | None, rows: list[list[str]], rules: dict[str, list[str]]
) -> Iterator[str]:
    yield rules["toprule"][0]
    if header is not None:
        yield from (" & ".join(header) + r"\\", rules["midrule"][0])
    for cells, rule in zip(rows[:-1], cycle(rules["linesep"])):
        yield from (" & ".join(cells) + r"\\", rule)
    yield from [" & ".join(cells) + r"\\" for cells in rows[-1:]] + rules["bottomrule"][:1]


def latex_table(
    header: list[str] | None,
    rows: list[list[str]],
    sides: list[str],
    caption: str | None,
    dots: Dots,
) -> str:
    """`dots` holds `kable`'s options for this format."""

    def bracketed(name: str, usual: str = "") -> str:
        text = "".join(_texts(dots.get(name, usual)))
        return f"[{text.strip('[]')}]" if text else ""

    usual = _BOOK if as_condition(dots.get("booktabs", False)) else _PLAIN
    rules = {
        name: _texts(dots.get(name)) if name in dots else list(own) for name, own in usual.items()
    }
    is_long, has_caption = as_condition(dots.get("longtable", False)), caption is not None
    kind, columns = "longtable" if is_long else "tabular", rules["vline"][0].join(sides)
    title = [rf"\caption{bracketed('caption.short')}{{{caption}}}"] * has_caption
    lines = [
        rf"\begin{{{kind}}}{bracketed('valign', 't' * has_caption)}{{{columns}}}",
        *[line + r"\\" for line in title if is_long],
        *filter(None, _body(header, rows, rules)),
        rf"\end{{{kind}}}",
    ]
    around = as_strings(dots.get("table.envir", "table" if has_caption else None))
    if is_long or not len(around):
        return "\n".join(["", *lines])
    centred = [r"\centering"] * (has_caption and as_condition(dots.get("centering", True)))
    opening = [rf"\begin{{{around[0]}}}{bracketed('position')}", "", *title, *centred]
    return "\n".join([*opening, *lines, rf"\end{{{around[0]}}}"])
