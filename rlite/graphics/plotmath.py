"""Mathematical notation for R expressions in labels, as `?plotmath` lists it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.display import Font
from rlite.graphics.metrics import text_extent
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.values import Array, Atomic, RObject


def _table(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma"
    " tau upsilon phi chi psi omega"
)
_NAMES = {
    spelt: unicodedata.lookup(f"GREEK {case} LETTER {name.replace('lambda', 'lamda')}")
    for name in _GREEK.split()
    for spelt, case in ((name, "SMALL"), (name.capitalize(), "CAPITAL"))
} | _table(
    "theta1 ϑ vartheta ϑ phi1 ϕ varphi ϕ sigma1 ς varsigma ς omega1 ϖ Upsilon1 ϒ infinity ∞"
    " partialdiff ∂ nabla ∇ degree ° minute ′ second ″ aleph ℵ ... ⋯ cdots ⋯ ldots …"
)
_BINARY = _table("+ + - - %+-% ± %/% ÷ %*% × %.% ⋅ %union% ∪ %intersection% ∩")
_RELATIONS = _table(
    "== = != ≠ < < <= ≤ > > >= ≥ %~~% ≈ %=~% ≅ %==% ≡ %prop% ∝ %~% ∼ %subset% ⊂ %subseteq% ⊆"
    " %notsubset% ⊄ %supset% ⊃ %supseteq% ⊇ %in% ∈ %notin% ∉ %<->% ↔ %->% → %<-% ← %up% ↑"
    " %down% ↓ %<=>% ⇔ %=>% ⇒ %<=% ⇐ %dblup% ⇑ %dbldown% ⇓"
)
_INFIX = {**_BINARY, **_RELATIONS, "/": "/", ":": ":", "*": "", "~": " ", "!": "¬"}
_LARGE = _table("sum ∑ prod ∏ integral ∫ union ∪ intersect ∩")
_FENCES = _table("lceil ⌈ rceil ⌉ lfloor ⌊ rfloor ⌋ langle ⟨ rangle ⟩") | {".": "", "||": "|"}
_FACES = {"plain": 1, "bold": 2, "italic": 3, "math": 3, "bolditalic": 4}
_STYLES = {"displaystyle": 0, "textstyle": 1, "scriptstyle": 2, "scriptscriptstyle": 3}
_SCALES = (1.0, 1.0, 0.7, 0.5)
_FROM_SYMBOL_FONT = str.maketrans(
    'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"$',
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ∀∃",
)
_WAVE = np.linspace(0, 1, 13)
_RING = np.exp(2j * np.pi * _WAVE)
# The stroke of each accent: across from 0 to 1, and up in ems.
_ACCENTS = {
    "hat": np.array([0, 0.5 + 0.14j, 1]),
    "tilde": _WAVE + 0.05j * (1 + np.sin(2 * np.pi * _WAVE)),
    "bar": np.array([0.03j, 1 + 0.03j]),
    "ring": 0.5 + 0.22 * _RING.real + 0.08j * (1 + _RING.imag),
    "dot": 0.5 + 0.06 * _RING.real + 0.025j * (2 + _RING.imag),
}


class Block(NamedTuple):
    """Something set, in points from the left end of its baseline."""

    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    words: tuple[tuple[complex, str, Font], ...] = ()
    strokes: tuple[Array, ...] = ()

    def moved(self, by: complex) -> Block:
        return Block(
            self.width + by.real,
            self.ascent + by.imag,
            self.descent - by.imag,
            tuple((at + by, text, font) for at, text, font in self.words),
            tuple(stroke + by for stroke in self.strokes),
        )


def _overlaid(*blocks: Block) -> Block:
    widths, ascents, descents, words, strokes = zip(Block(), *blocks, strict=True)
    return Block(max(widths), max(ascents), max(descents), sum(words, ()), sum(strokes, ()))


def _row(*blocks: Block) -> Block:
    starts = np.cumsum([0.0, *(block.width for block in blocks)]).tolist()
    return _overlaid(*(block.moved(x) for block, x in zip(blocks, starts, strict=False)))


def _column(*parts: tuple[Block, float]) -> Block:
    """Blocks centred on each other, each raised by its number."""
    width = max(block.width for block, _ in parts)
    return _overlaid(*(b.moved(complex((width - b.width) / 2, lift)) for b, lift in parts))


def _stroke(points: Any) -> Block:
    line = np.asarray(points, dtype=complex)
    return Block(line.real.max(), line.imag.max(), -line.imag.min(), (), (line,))


class _Setter(NamedTuple):
    base: Font
    level: int = 0  # display, text, script, script of a script

    @property
    def em(self) -> float:
        return self.base.size * _SCALES[self.level]

    @property
    def script(self) -> _Setter:
        return self._replace(level=2 if self.level < 2 else 3)

    def word(self, text: str, scale: float = 1.0, face: int | None = None) -> Block:
        font = self.base._replace(size=self.em * scale, face=face or self.base.face)
        return Block(*text_extent(text, font), ((0j, text, font),) if text.strip() else ())

    def set(self, expr: Any) -> Block:
        if isinstance(expr, Symbol):
            return (
                self.word(_NAMES[expr.name], face=1)
                if expr.name in _NAMES
                else self.word(expr.name)
            )
        if isinstance(expr, str):
            return self.word(expr.replace("\n", " "))
        if isinstance(expr, Call):
            return self.call(expr)
        if (
            expr is None
            or not isinstance(expr, RObject)
            or (isinstance(expr, Atomic) and len(expr))
        ):
            text = "NULL" if expr is None else as_strings(current().call("format", expr))[0]
            return self.word(text or "NA", face=1)
        return self.word(current().deparse(expr))

    def call(self, call: Call) -> Block:
        name, args = call.head or "", call.args
        if name in _INFIX and len(args) in (1, 2):
            return self.infix(name, args)
        if name in _FORMS:
            fewest, form = _FORMS[name]
            if len(args) < fewest:
                raise RError("invalid mathematical annotation")
            return form(self, name, args)
        return _row(self.set(call.function), self.word("("), self.listed("", args), self.word(")"))

    def infix(self, name: str, args: Sequence[Any]) -> Block:
        room = 5 / 18 if name in _RELATIONS else 4 / 18 if name in _BINARY else 0
        gap = Block(room * self.em * (self.level < 2))
        sign, operands = self.word(_INFIX[name], face=1), [self.set(arg) for arg in args]
        if len(args) == 1:
            return _row(sign, operands[0])
        return _row(operands[0], gap, sign, gap, operands[1])

    def joined(self, name: str, args: Sequence[Any]) -> Block:
        return _row(*map(self.set, args))

    def listed(self, name: str, args: Sequence[Any]) -> Block:
        return _row(*[part for arg in args for part in (self.word(", "), self.set(arg))][1:])

    def restyled(self, name: str, args: Sequence[Any]) -> Block:
        if name == "symbol" and isinstance(args[0], (str, Symbol)):
            return self.word(as_strings(args[0])[0].translate(_FROM_SYMBOL_FONT), face=1)
        font = self.base._replace(face=_FACES.get(name, self.base.face))
        return _Setter(font, _STYLES.get(name, self.level)).set(args[0])

    def phantom(self, name: str, args: Sequence[Any]) -> Block:
        block = self.set(args[0])
        return Block(block.width if name == "phantom" else 0, block.ascent, block.descent)

    def scripts(self, name: str, args: Sequence[Any]) -> Block:
        body, lower, upper = args[0], None, None
        if name == "[":
            lower = self.script.set(args[1])
        else:
            upper = self.script.set(args[1])
            if isinstance(body, Call) and body.head == "[" and len(body.args) > 1:
                body, lower = body.args[0], self.script.set(body.args[1])
        block, parts, em = self.set(body), [], self.em
        if upper is not None:
            lift = max(0.45 * em, block.ascent - 0.25 * em, upper.descent + 0.13 * em)
            parts.append(upper.moved(1j * lift))
        if lower is not None:
            drop = max(0.24 * em, lower.ascent - 0.42 * em) + 0.05 * em * (upper is not None)
            parts.append(lower.moved(-1j * drop))
        return _row(block, _overlaid(*parts))

    def fraction(self, name: str, args: Sequence[Any]) -> Block:
        inner = self._replace(level=min(self.level + 1, 3))
        top, bottom, em = inner.set(args[0]), inner.set(args[1]), self.em
        axis, gap = 0.27 * em, (0.2 if self.level == 0 else 0.1) * em
        lift, drop = axis + gap + top.descent, bottom.ascent + gap - axis
        if self.level == 0:
            lift, drop = max(lift, 0.75 * em), max(drop, 0.7 * em)
        stack = _column((top, lift), (bottom, -drop))
        rule = _stroke(np.array([0, stack.width]) + 1j * axis)
        return stack if name == "atop" else _overlaid(stack, rule)

    def root(self, name: str, args: Sequence[Any]) -> Block:
        body, em = self.set(args[0]), self.em
        top, foot, lead = body.ascent + 0.2 * em, -body.descent, 0.55 * em
        waist = foot + 0.45 * (top - foot)
        across = [0, 0.3 * lead, 0.6 * lead, lead, lead + body.width + 0.2 * em]
        sign = _stroke(np.add(across, 1j * np.array([waist - 0.1 * em, waist, foot, top, top])))
        block = _overlaid(sign, body.moved(lead + 0.1 * em))
        if len(args) < 2:
            return block
        order = self.script.set(args[1]).moved(1j * (waist + 0.15 * em))
        return _overlaid(order, block.moved(max(order.width - 0.4 * lead, 0)))

    def accent(self, name: str, args: Sequence[Any]) -> Block:
        body, em = self.set(args[0]), self.em
        if name == "underline":
            return _overlaid(
                body, _stroke(np.array([0, body.width]) - 1j * (body.descent + 0.1 * em))
            )
        shape = _ACCENTS[name.removeprefix("wide")]
        span = body.width if name.startswith(("wide", "bar")) else 0.36 * em
        mark = _stroke(shape.real * span + (body.width - span) / 2 + 1j * em * shape.imag)
        return _overlaid(body, mark.moved(1j * (body.ascent + 0.1 * em)))

    def fenced(self, name: str, args: Sequence[Any]) -> Block:
        ends: Any = {"(": "()", "abs": "||"}.get(name) or (args[0], args[2])
        body = self.set(args[name.endswith("group")])
        signs = [_FENCES.get(text, text) for text in (as_strings(end)[0] for end in ends)]
        if name != "bgroup":
            return _row(self.word(signs[0], face=1), body, self.word(signs[1], face=1))
        scale = max((body.ascent + body.descent) / (0.85 * self.em), 1)
        left, right = (self.word(sign, scale, 1) for sign in signs)
        lift = 1j * ((body.ascent - body.descent) / 2 - 0.26 * self.em * scale)
        return _row(left.moved(lift), body, right.moved(lift))

    def operator(self, name: str, args: Sequence[Any]) -> Block:
        """A sum, an integral or a limit: the operand, then what goes below and above the sign."""
        sign, gap = self.word(name), 0.15 * self.em
        if name in _LARGE:
            sign = self.word(_LARGE[name], 1.4 if self.level == 0 else 1, 1)
            sign = sign.moved(1j * (0.27 * self.em - (sign.ascent - sign.descent) / 2))
        parts = [(sign, 0.0)]
        for place, limit in enumerate(map(self.script.set, args[1:3])):
            below, above = -sign.descent - gap - limit.ascent, sign.ascent + gap + limit.descent
            parts.append((limit, above if place else below))
        return _row(_column(*parts), Block(gap), self.set(args[0]))


Form = Callable[[_Setter, str, Sequence[Any]], Block]
_FORMS: dict[str, tuple[int, Form]] = {
    name: (fewest_arguments, form)
    for names, fewest_arguments, form in (
        ("paste {", 0, _Setter.joined),
        ("list", 0, _Setter.listed),
        (" ".join([*_FACES, *_STYLES, "symbol"]), 1, _Setter.restyled),
        ("phantom vphantom", 1, _Setter.phantom),
        ("[ ^", 2, _Setter.scripts),
        ("frac over atop", 2, _Setter.fraction),
        ("sqrt root", 1, _Setter.root),
        (" ".join([*_ACCENTS, "widehat", "widetilde", "underline"]), 1, _Setter.accent),
        ("( abs", 1, _Setter.fenced),
        ("group bgroup", 3, _Setter.fenced),
        (" ".join([*_LARGE, "lim liminf limsup inf sup min max"]), 1, _Setter.operator),
    )
    for name in names.split()
}


def typeset(expr: Any, font: Font) -> Block:
    """A formula starts in the plain face, whatever the label's."""
    return _Setter(font._replace(face=1)).set(expr)
