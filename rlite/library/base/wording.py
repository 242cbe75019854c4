"""Text for people and programs to read: quoting, wrapping, abbreviating and making names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from string import ascii_lowercase
from typing import Any, Literal

from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    option,
    warn,
)
from rlite.library.base.text_values import character_of, integer_or_na, texts_or_na
from rlite.printing.text import display_width, pad, widest
from rlite.printing.wrapping import wrap
from rlite.runtime.build import boxed, shape_of, string_array, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_unique
from rlite.runtime.letters import Translation
from rlite.runtime.values import NA_INTEGER, Character, RList, Vector
from rlite.syntax.literals import RESERVED, quote_string

_QUOTES = {True: "‘’“”", "UTF-8": "‘’“”", "TeX": ("`", "'", "``", "''")}


def _quoted(x: Any, q: Value, place: int) -> Character:
    style = option("useFancyQuotes", True) if isinstance(q, Missing) else q
    marks = as_strings(style) if isinstance(style, Character) and len(style) == 4 else None
    left, right = (_QUOTES.get(style, "''\"\"") if marks is None else marks)[place : place + 2]
    return strings([f"{left}{text}{right}" for text in texts_or_na(x)])


@builtin('sQuote(x, q = getOption("useFancyQuotes"))')
def single_quote(x: Strings, q: Value | Missing) -> Character:
    """Strings between single quotation marks; `q = FALSE` gives plain ones."""
    return _quoted(x, q, 0)


@builtin('dQuote(x, q = getOption("useFancyQuotes"))')
def double_quote(x: Strings, q: Value | Missing) -> Character:
    """Strings between double quotation marks; `q = FALSE` gives plain ones."""
    return _quoted(x, q, 2)


@builtin('shQuote(string, type = c("sh", "csh", "cmd", "cmd2"))')
def shell_quote(string: Strings, type: Choice) -> Character:
    """Strings quoted so that a shell reads each as one word."""
    texts = texts_or_na(string)
    if type == "cmd2":
        return strings([re.sub(r'([()%!^"<>&|])', r"^\1", text) for text in texts])
    if type == "cmd":
        escaped = [re.sub(r'(\\*)("|\Z)', _escape_for_cmd, text) for text in texts]
    elif type == "sh" and any("'" in text for text in texts):
        escaped = [re.sub(r'(["$`\\])', r"\\\1", text) for text in texts]
    else:
        return strings(["'" + text.replace("'", "'\\''") + "'" for text in texts])
    return strings([f'"{text}"' for text in escaped])


def _escape_for_cmd(match: re.Match[str]) -> str:
    return match[1] * 2 + (match[2] and '\\"')


@builtin(
    'encodeString(x, width = 0L, quote = "", na.encode = TRUE,'
    ' justify = c("left", "right", "centre", "none"))'
)
def encode_string(x: Value, width: Value, quote: str, na_encode: bool, justify: Choice) -> Value:
    """Strings with their escapes written out, as `print` shows them."""
    na = ("NA" if quote else "<NA>") if na_encode else None
    texts = [na if t is None else quote_string(t, quote[:1]) for t in character_of(x).data.tolist()]
    size = integer_or_na(width)
    if size == NA_INTEGER:
        size = widest(filter(None, texts))
    if justify != "none":
        texts = [None if text is None else pad(text, size, justify) for text in texts]
    return Character(string_array(texts), shape_of(x) if isinstance(x, Vector) else None)


def line_width(width: float | Missing) -> float:
    """The width given, or by default nine tenths of the console's."""
    return width if isinstance(width, float) else 0.9 * float(option("width", 80))


@builtin(
    'strwrap(x, width = 0.9 * getOption("width"), indent = 0, exdent = 0, prefix = "",'
    " simplify = TRUE, initial = prefix)"
)
def strwrap(
    x: Strings, width: float | Missing, indent: Count, exdent: Count, prefix: str, simplify: bool,
    initial: str | Missing,
) -> Value:  # fmt: skip
    """Break paragraphs into lines narrower than `width`."""
    first = initial if isinstance(initial, str) else prefix
    wrapped, room = [], line_width(width) - display_width(prefix)
    for text in texts_or_na(x):
        taken = display_width(first) - display_width(prefix)
        lines = wrap(text, room, indent, exdent, taken) if text else []
        marked = [(prefix if place else first) + line for place, line in enumerate(lines)]
        wrapped.append(marked or [""])
        first = prefix if lines else first
    if simplify:
        return strings([line for lines in wrapped for line in lines])
    return RList([strings(lines) for lines in wrapped])


@builtin(
    'formatDL(x, y, style = c("table", "list"), width = 0.9 * getOption("width"), indent = NULL)'
)
def format_dl(
    x: Vector, y: Strings | None, style: Choice, width: float | Missing, indent: float | None
) -> Character:
    """Items with their descriptions, as a table of two columns or a list."""
    terms = as_strings(x)
    if y is not None:
        descriptions = y
    elif x.dim and x.dim[1:] == (2,):
        terms, descriptions = terms[: x.dim[0]], terms[x.dim[0] :]
    elif (names := x.names) is not None:
        terms, descriptions = names, terms
    else:
        raise RError("'y' is missing, and 'x' has no names")
    if len(terms) != len(descriptions):
        raise RError("'x' and 'y' must have the same length")
    room = line_width(width)
    margin = int(max(room / (3 if style == "table" else 9), 3) if indent is None else indent)
    entries = []
    for term, text in zip(texts_or_na(terms), texts_or_na(descriptions), strict=True):
        if style == "list":
            entries.append("\n".join(wrap(f"{term}: {text}", room, 0, margin)))
            continue
        start = "\n" + " " * margin
        head = term + start if display_width(term) > margin - 3 else pad(term, margin, "left")
        entries.append(head + start.join(wrap(text, room - margin)))
    return strings(entries)


def _is_vowel(letter: str) -> bool:
    return letter in "aeiouàáâãäåèéêëìíîïòóôõöøùúûü"


# What to drop, in order: a test of the letter, and whether it must end its word.
_DROPS: tuple[tuple[Callable[[str], bool], bool], ...] = (
    (_is_vowel, True),
    (_is_vowel, False),
    (ascii_lowercase.__contains__, True),
    (ascii_lowercase.__contains__, False),
    (lambda letter: not letter.isspace(), False),
)


def abbreviated(text: str, size: int, use_classes: bool = True) -> str:
    """Drop vowels, then small letters, then the rest, from the right; a word keeps its first."""
    letters = list(text.strip())
    if len(letters) < size:
        return "".join(letters)
    count = len(letters) - sum(map(str.isspace, letters))
    for is_droppable, at_end in _DROPS if use_classes else _DROPS[-1:]:
        for place in range(len(letters) - 1, 0, -1):
            is_last = place + 1 >= len(letters) or letters[place + 1].isspace()
            can_go = (is_last or not at_end) and not letters[place - 1].isspace()
            if count > size and can_go and is_droppable(letters[place]):
                del letters[place]
                count -= 1
    for place in range(len(letters) - 1, 0, -1):
        if len(letters) > size and letters[place].isspace():
            del letters[place]
    return "".join(letters)


def _repeated(short: dict[str, str]) -> list[str]:
    counts = Counter(short.values())
    return [text for text, each in short.items() if counts[each] > 1]


@builtin(
    "abbreviate(names.arg, minlength = 4L, use.classes = TRUE, dot = FALSE, strict = FALSE,"
    ' method = c("left.kept", "both.sides"), named = TRUE)'
)
def abbreviate(
    names_arg: Strings, minlength: int, use_classes: bool, dot: bool, strict: bool,
    method: Literal["left.kept", "both.sides"], named: bool,
) -> Character:  # fmt: skip
    """Shorten strings to `minlength` characters, or to as few more as keeps them distinct."""
    texts = [text and text.strip() for text in names_arg.tolist()]
    if minlength <= 0:
        return strings([""] * len(texts), texts if named else None)
    if not all(map(str.isascii, filter(None, texts))):
        warn("abbreviate used with non-ASCII chars")
    short = {text: text for text in texts if text is not None}
    clashing, size = list(short), minlength
    while clashing:
        short |= {text: abbreviated(text, size, use_classes) for text in clashing}
        if method == "both.sides":
            firsts = {each: text for text, each in reversed(short.items())}
            later = [text for text in clashing if firsts[short[text]] != text]
            short |= {text: abbreviated(text[::-1], size, use_classes)[::-1] for text in later}
        clashing, size = [] if strict else _repeated(short), size + 1
    results = [t and short[t] + "." * (dot and short[t] != t) for t in texts]
    return strings(results, texts if named else None)


_DOTS = Translation(lambda letter: letter if letter.isalnum() or letter == "_" else ".")


def valid_name(text: str | None, allow_underscore: bool = True) -> str:
    """`make.names` of one string."""
    text = "NA" if text is None else text
    if text[:1].isalpha() and text.replace(".", "").isalnum() and text not in RESERVED:
        return text
    name = text.translate(_DOTS) if allow_underscore else text.translate(_DOTS).replace("_", ".")
    name = name if text[:1].isalpha() or re.match(r"[^\W\d_]|\.(?!\d)", text) else "X" + name
    return name + "." if name in RESERVED else name


def valid_names(texts: list[Any], unique: bool = True, allow_underscore: bool = True) -> list[str]:
    """`make.names`; a name that was valid already is the last to be renumbered."""
    known = {text: valid_name(text, allow_underscore) for text in set(texts)}
    names = list(map(known.__getitem__, texts))
    if unique and len(set(names)) < len(names):
        places = sorted(range(len(names)), key=lambda place: names[place] != texts[place])
        for place, name in zip(places, make_unique([names[at] for at in places]), strict=True):
            names[place] = name
    return names


@builtin("make.names(names, unique = FALSE, allow_ = TRUE)")
def make_names(names: Strings, unique: bool, allow_: bool) -> Character:
    """Strings changed into names that need no backticks."""
    return strings(valid_names(names.tolist(), unique, allow_))


@builtin('make.unique(names, sep = ".")')
def make_unique_names(names: Value, sep: str) -> Character:
    """Strings made distinct by numbering the repeats."""
    vector = boxed(names)
    if not isinstance(vector, Character):
        raise RError("'names' must be a character vector")
    given = texts_or_na(vector.data)
    pairs = zip(vector.data.tolist(), given, make_unique(given, sep), strict=True)
    return strings([old if new == spelt else new for old, spelt, new in pairs])


@builtin("gettext(..., domain = NULL, trim = TRUE)", ignore=("domain", "trim"))
def gettext(dots: Dots) -> list[str | None]:
    """The arguments as strings; rlite has no translations."""
    return [text for x in dots for text in to_strings(x).tolist()]


@builtin("ngettext(n, msg1, msg2, domain = NULL)", ignore=("domain",))
def ngettext(n: int, msg1: str, msg2: str) -> str:
    """The singular message if `n` is 1, else the plural one."""
    return msg1 if n == 1 else msg2
