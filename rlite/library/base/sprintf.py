"""C-style formats: `sprintf`."""

from __future__ import annotations

import math
import re
from functools import lru_cache, partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import Dots, RError, Value, builtin, warn
from rlite.library.base.text_values import by_rows, recycled, texts_or_na
from rlite.printing.text import pad
from rlite.runtime.build import boxed, string_array
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.digits import MANY, padded_block, real_texts, texts_in_blocks
from rlite.runtime.evaluator import current
from rlite.runtime.letters import concatenated, encoded
from rlite.runtime.number_text import converted_text, non_finite_text
from rlite.runtime.repeats import without_repeats
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    Vector,
    is_real_na,
)

MAX_WIDTH = 8192
_CONVERSION = re.compile(r"%%|%[^diosfeEgGxXaAcupn]*[diosfeEgGxXaAcupn]?")
_SPEC = re.compile(
    r"%(?:([1-9]\d?)\$)?([-+ #0']*)(\d*|\*(?:[1-9]\d?\$)?)(?:\.(\d*|\*(?:[1-9]\d?\$)?))?"
    r"([diosfeEgGxXaA])"
)
_SINGLES = frozenset((Integer, Double, Character))
_ADVICE = {
    "logical": "use format %d, %i or %s for logical objects",
    "integer": "use format %d, %i, %o, %x, %X, %f, %e, %g, %a or %s for integer objects",
    "double": "use format %f, %e, %g or %a for numeric objects",
    "character": "use format %s for character objects",
}


class Spec(NamedTuple):
    """One conversion. Its width or precision is "*" if the argument at `star` gives it."""

    flags: str
    width: str
    precision: str | None
    letter: str
    argument: int = 0
    star: int | None = None

    @property
    def template(self) -> str:
        precision = "" if self.precision is None else f".{self.precision or 0}"
        return f"%{self.flags}{self.width}{precision}{self.letter}"

    def padded(self, text: str) -> str:
        return pad(text, int(self.width or 0), "left" if "-" in self.flags else "right")

    def with_star(self, number: int) -> Spec:
        if abs(number) > MAX_WIDTH:
            raise RError("argument for '*' conversion specification must be a number of length 1")
        if self.width != "*":
            return self._replace(precision=str(number) if number >= 0 else None)
        return self._replace(flags=self.flags + "-" * (number < 0), width=str(abs(number) or ""))


@lru_cache(maxsize=512)
def _parse(fmt: str) -> tuple[str | Spec, ...]:
    """The literal text and the conversions of a format, in order."""
    parts: list[str | Spec] = []
    end = 0
    unnumbered = iter(range(len(fmt)))
    for found in _CONVERSION.finditer(fmt):
        parts.append(fmt[end : found.start()])
        end = found.end()
        if found[0] == "%%":
            parts.append("%")
            continue
        if (match := _SPEC.fullmatch(found[0])) is None:
            raise RError(f"unrecognised format specification '{found[0]}'")
        number, flags, *sizes, letter = match.groups()
        star = None
        for place, size in enumerate(sizes):
            if size and size[0] == "*":
                if star is not None:
                    raise RError("at most one asterisk '*' is supported in each conversion")
                star, sizes[place] = int(size[1:-1]) - 1 if size[1:] else next(unnumbered), "*"
            elif size and int(size) > MAX_WIDTH:
                raise RError(f"field width or precision is larger than the maximal {MAX_WIDTH}")
        argument = int(number) - 1 if number else next(unnumbered)
        parts.append(Spec(flags.replace("'", ""), sizes[0], sizes[1], letter, argument, star))
    return tuple(part for part in (*parts, fmt[end:]) if part)


def _hex_float(number: float, spec: Spec) -> str:
    mantissa, _, exponent = abs(number).hex().partition("p")
    if spec.precision is None:
        mantissa = mantissa.rstrip("0").rstrip(".") if number else "0x0"
    else:
        places = int(spec.precision or 0)
        digits = f"{round(float.fromhex(mantissa) * 16**places):0{places + 1}x}"
        mantissa = f"0x{digits[0]}.{digits[1:]}".rstrip(".")
    text = f"{'-' if number < 0 else '+' * ('+' in spec.flags)}{mantissa}p{exponent}"
    return spec.padded(text.upper() if spec.letter == "A" else text)


def _non_finite(number: float, spec: Spec) -> str:
    text = non_finite_text(number)
    if number > 0 and "+" in spec.flags:
        text = "+" + text
    elif " " in spec.flags and not number < 0:
        text = " " + text
    return spec.padded(text)


def _double_field(spec: Spec, template: str, number: float) -> str:
    if not math.isfinite(number):
        return _non_finite(number, spec)
    return _hex_float(number, spec) if spec.letter in "aA" else template % number


def _each_double(spec: Spec, data: Array) -> list[str]:
    numbers, template = data.tolist(), spec.template
    if spec.letter not in "aA" and math.isfinite(sum(numbers)):
        return [template % number for number in numbers]
    return [_double_field(spec, template, number) for number in numbers]


def double_fields(data: Array, spec: Spec) -> list[str]:
    """Doubles in one of the formats f, e, g and a."""
    decimals = 6 if spec.precision is None else int(spec.precision or 0)
    if len(data) < MANY or spec.letter not in ("f", "e") or spec.flags:
        return _each_double(spec, data)
    width, write_odd = int(spec.width or 0), partial(_each_double, spec)
    is_scientific = spec.letter == "e"
    return without_repeats(
        lambda x: real_texts(x, is_scientific, decimals, width, write_odd), data
    ).tolist()


def _each_integer(spec: Spec, data: Array) -> list[str]:
    numbers, template = data.tolist(), spec.template
    if spec.letter in "oxX":
        texts = [(template % (number & 0xFFFFFFFF)).replace("0o", "0") for number in numbers]
    else:
        texts = [template % number for number in numbers]
    if NA_INTEGER not in numbers:
        return texts
    pairs = zip(numbers, texts, strict=True)
    return [spec.padded("NA") if number == NA_INTEGER else text for number, text in pairs]


def integer_fields(data: Array, spec: Spec) -> list[str]:
    """Integers in one of the formats d, i, o and x."""
    is_plain = spec.letter in "di" and spec.precision is None and spec.flags in ("", "0")
    if len(data) < MANY or not is_plain:
        return _each_integer(spec, data)
    make_block = partial(padded_block, width=int(spec.width or 0), fill=spec.flags or " ")
    write_odd = partial(_each_integer, spec)
    return without_repeats(lambda x: texts_in_blocks(x, make_block, write_odd), data).tolist()


def _string_fields(x: Value, spec: Spec) -> list[str]:
    """As in C, the width and the precision count bytes."""
    texts = [x] if type(x) is str else texts_or_na(to_strings(x))
    if spec.precision is not None:
        texts = [encoded(t)[: int(spec.precision or 0)].decode("utf-8", "ignore") for t in texts]
    if not spec.width:
        return texts
    justify, width = str.ljust if "-" in spec.flags else str.rjust, int(spec.width)
    if "".join(texts).isascii():
        return list(map(justify, texts, repeat(width)))
    return [justify(text, width + len(text) - len(encoded(text))) for text in texts]


def _is_whole(x: Double) -> bool:
    data = x.data[~is_real_na(x.data)]
    return bool(np.all((data == np.trunc(data)) & (np.abs(data) <= MAX_INTEGER)))


def _fields(x: Any, spec: Spec) -> list[str]:
    """Each element of an argument, converted."""
    letter = spec.letter
    if letter == "s":
        return _string_fields(x, spec)
    if type(x) is Double and letter not in "dioxX":
        return double_fields(x.data, spec)
    x = boxed(x)
    if isinstance(x, RList) and letter not in "dioxX":
        x = Double(as_doubles(x))
    if not isinstance(x, (Logical, Integer, Double, Character)):
        raise RError("unsupported type")
    if not isinstance(x, Character):
        if letter not in "dioxX":
            return double_fields(as_doubles(x), spec)
        if not isinstance(x, Double) or _is_whole(x):
            return integer_fields(as_integers(x), spec)
    raise RError(f"invalid format '{spec.template}'; {_ADVICE[x.kind]}")


def _column(part: str | Spec, args: list[Any], count: int) -> str | list[str]:
    if isinstance(part, str):
        return part
    if max(part.argument, part.star or 0) >= len(args):
        raise RError("too few arguments")
    x = args[part.argument]
    if part.star is None:
        fields = _fields(x, part)
        return fields if len(fields) == count else list(recycled(fields, count))
    sizes = list(recycled(as_integers(args[part.star]).tolist(), count))
    by_size = {size: _fields(x, part.with_star(size)) for size in set(sizes)}
    return [by_size[size][row % len(by_size[size])] for row, size in enumerate(sizes)]


def _columns(fmt: str, args: list[Any], count: int) -> list[str | list[str]]:
    return [_column(part, args, count) for part in _parse(fmt) or ("",)]


@lru_cache(maxsize=512)
def _used_arguments(fmt: str) -> frozenset[int]:
    specs = [part for part in _parse(fmt) if not isinstance(part, str)]
    return frozenset(at for spec in specs for at in (spec.argument, spec.star) if at is not None)


def _warn_of_unused(formats: list[str], count: int) -> None:
    unused = count - len(frozenset().union(*map(_used_arguments, set(formats))))
    if unused > 0:
        what = "one argument" if unused == 1 else f"{unused} arguments"
        warn(f"{what} not used by format" + (f" '{formats[0]}'" if len(formats) == 1 else ""))


def _rows_of(x: Any, rows: list[int]) -> Any:
    if not isinstance(x, Vector):
        return x
    at = np.array(rows) % len(x)
    attrs = x.attrs and {k: v for k, v in x.attrs.items() if k not in ("names", "dim", "dimnames")}
    return x.like([x.data[i] for i in at] if isinstance(x.data, list) else x.data[at], attrs)


@lru_cache(maxsize=512)
def _python_template(fmt: str) -> tuple[str, str] | None:
    """A format for Python's `%`, and its letters; None if Python would read it otherwise."""
    parts = _parse(fmt)
    specs = [part for part in parts if isinstance(part, Spec)]
    if any(
        s.argument != n or s.star is not None or s.letter in "oxXaA" for n, s in enumerate(specs)
    ):
        return None
    pieces = (p.replace("%", "%%") if isinstance(p, str) else p.template for p in parts)
    return "".join(pieces), "".join(spec.letter for spec in specs)


def _format_scalars(fmt: str, args: list[Any]) -> str | None:
    """The quick way, for loops; None unless Python writes each argument just as R does."""
    template, letters = _python_template(fmt) or ("", "")
    if not template or len(letters) != len(args):
        return None
    values = list(args)
    for place, letter in enumerate(letters):
        if (kind := type(x := args[place])) is int:
            continue
        if kind in _SINGLES and len(x.data) == 1 and "class" not in (x.attrs or ()):
            kind = type(x := x.element(0))  # such as a named estimate
            values[place] = x
        if kind is not float:
            if kind is not int and not (kind is str and letter == "s" and x.isascii()):
                return None
        elif letter == "s":
            values[place] = converted_text(x)
        elif x - x or (letter in "di" and (x % 1 or abs(x) > MAX_INTEGER)):
            return None
    return template % tuple(values)


def _as_one_vector(x: Value) -> Value:
    is_in_fields = isinstance(x, RList) and "POSIXlt" in x.classes
    return current().call("as.character", x) if is_in_fields else x


@builtin("sprintf(fmt, ...)")
def sprintf(fmt: Value, dots: Dots) -> Value:
    """Put values into a C-style template, such as "%5.2f" or "%d items", element by element."""
    if type(fmt) is str and (text := _format_scalars(fmt, dots.values)) is not None:
        return text
    templates = fmt if type(fmt) is str else boxed(fmt)
    if not isinstance(templates, (str, Character)):
        raise RError("'fmt' is not a character vector")
    formats = [templates] if isinstance(templates, str) else texts_or_na(templates.data)
    args = [*map(_as_one_vector, dots.values)]
    lengths = [len(formats), *[len(x) if isinstance(x, Vector) else x is not None for x in args]]
    count = max(lengths) if all(lengths) else 0
    if not count:
        return Character(string_array([]))
    if any(count % each for each in lengths):
        raise RError("arguments cannot be recycled to the same length")
    if len(formats) == 1:
        texts = by_rows(partial(_columns, formats[0]), args, count)
    else:
        texts = Character(np.empty(count, dtype=object))
        groups: dict[str, list[int]] = {}
        for row, each in enumerate(recycled(formats, count)):
            groups.setdefault(each, []).append(row)
        for each, rows in groups.items():
            columns = _columns(each, [_rows_of(x, rows) for x in args], len(rows))
            texts.data[rows] = concatenated(columns, len(rows))
    if len(_used_arguments(formats[0])) < len(args):
        _warn_of_unused(formats, len(args))
    return texts


@builtin("gettextf(fmt, ..., domain = NULL, trim = TRUE)", ignore=("domain", "trim"))
def gettextf(fmt: Value, dots: Dots) -> Value:
    """`sprintf` for messages; rlite has no translations."""
    return sprintf(fmt, dots)
