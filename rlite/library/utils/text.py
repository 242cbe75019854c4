"""Helpers for text: wild cards, web addresses and lists of items."""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import Literal

from rlite.library.api import Count, DataFrame, Evaluator, Missing, RError, Strings, Value, builtin
from rlite.library.base.regex_syntax import known_pattern
from rlite.library.base.text_values import (
    as_bytes,
    changed,
    character_of,
    from_bytes,
    map_texts,
    texts_or_na,
)
from rlite.library.base.wording import line_width
from rlite.library.utils.roman import roman_numeral
from rlite.printing.text import pad_all
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import class_of
from rlite.runtime.build import boxed, logicals, strings
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Character


@builtin("glob2rx(pattern, trim.head = FALSE, trim.tail = TRUE)")
def glob_to_regex(pattern: Value, trim_head: bool, trim_tail: bool) -> Value:
    """The regular expression for a wild card such as "*.csv"."""

    def translate(glob: str) -> str:
        escaped = re.sub(r"(?<!\\)([(\[{])", r"\\\1", glob.replace(".", r"\."))
        text = "^" + escaped.replace("*", ".*").replace("?", ".") + "$"
        text = text.removesuffix(".*$") if trim_tail else text
        return text.removeprefix("^.*") if trim_head else text

    return changed(pattern, translate)


@builtin("strcapture(pattern, x, proto, perl = FALSE, useBytes = FALSE)")
def strcapture(
    r: Evaluator, pattern: str, x: Value, proto: DataFrame, perl: bool, usebytes: bool
) -> Value:
    """A data frame of what each group of a pattern matched, with the column types of `proto`."""
    if usebytes:
        pattern, x = str(as_bytes(pattern)), as_bytes(x)
    compiled = known_pattern(pattern, perl).compiled
    if compiled.groups != len(proto):
        raise RError("The number of captures in 'pattern' != 'length(proto)'")
    matches = map_texts(compiled.search, character_of(x).data)

    def column(group: int, model: Value) -> Value:
        texts = strings([match and match[group] for match in matches])
        return r.call(f"as.{class_of(model)[0]}", from_bytes(texts) if usebytes else texts)

    return make_frame(
        (name, column(group, model)) for group, (name, model) in enumerate(proto.items(), start=1)
    )


def _labelled_items(labels: list[str], items: list[str], offset: int, width: float) -> Character:
    heads = [" " * offset + label + " " for label in pad_all(labels)]
    return strings(
        head + ("\n" + " " * len(head)).join(wrap(item, width - len(head)))
        for head, item in zip(heads, items, strict=True)
    )


@builtin('formatUL(x, label = "*", offset = 0, width = 0.9 * getOption("width"))')
def format_bullets(x: Strings, label: str, offset: Count, width: float | Missing) -> Character:
    """Strings as the items of a bulleted list."""
    return _labelled_items([label] * len(x), texts_or_na(x), offset, line_width(width))


@builtin('formatOL(x, type = "arabic", offset = 0, start = 1, width = 0.9 * getOption("width"))')
def format_numbered(
    x: Strings,
    type: Literal["arabic", "1", "a", "A", "i", "I"],
    offset: Count,
    start: Count,
    width: float | Missing,
) -> Character:
    """Strings as the items of a list that is numbered with digits, letters or Roman numerals."""
    numbers = range(start, start + len(x))
    if type in ("a", "A") and numbers.stop > len(ascii_lowercase) + 1:
        raise RError("too many list items (at most up to 26)")
    spell = {"a": lambda n: ascii_lowercase[n - 1], "i": roman_numeral}.get(type.lower(), str)
    labels = [f"{spell(n).upper() if type.isupper() else spell(n).lower()}." for n in numbers]
    return _labelled_items(labels, texts_or_na(x), offset, line_width(width))


@builtin('localeToCharset(locale = Sys.getlocale("LC_CTYPE"))')
def locale_to_charset(locale: str) -> Value:
    """The encoding that a locale's name gives; for English in UTF-8, also Latin-1."""
    language, _, encoding = locale.partition(".")
    if locale in ("C", "POSIX"):
        return "ASCII"
    name = re.sub(r"^(UTF|EUC)-?", r"\1-", encoding.partition("@")[0].upper())
    names = [name] * bool(name) + ["ISO8859-1"] * (language[:2] == "en" and name in ("", "UTF-8"))
    return strings(list(names) or [None])


@builtin("charClass(x, class)")
def char_class(x: Value, class_: str) -> Value:
    """Whether each character of a string, or each code point, is of a class such as "alpha"."""
    matches = known_pattern(f"[[:{class_}:]]").compiled.match
    letters = as_strings(x)[0] if isinstance(boxed(x), Character) else map(chr, as_integers(x))
    return logicals([matches(letter) is not None for letter in letters])
