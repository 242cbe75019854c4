"""Strings as code points and bytes. In rlite all text is Unicode, so it carries no mark."""

from __future__ import annotations

import codecs
import unicodedata
from contextlib import suppress
from encodings.aliases import aliases
from typing import Annotated, Any

import numpy as np

from rlite.library.api import Between, RError, Strings, Value, builtin, warn
from rlite.library.base.text_values import (
    changed,
    character_of,
    is_valid,
    map_texts,
    raw_vector,
    recycled,
)
from rlite.runtime.build import boxed, string_array, strings
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.letters import NUL, JoinedText, Translation, decoded, encoded
from rlite.runtime.values import NA_INT, NA_STRING, Array, Character, Integer, Raw, RList

_FEW_LETTERS = 40  # each of which costs a pass
_LOOKALIKES = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--", "−": "-", "ß": "ss", "æ": "ae"}
    | {"Æ": "AE", "ø": "o", "Ø": "O", "œ": "oe", "Œ": "OE", "ł": "l", "Ł": "L", "€": "EUR"}
)


def _read_as(text: str, codec: str) -> str:
    """Text whose bytes are in another encoding. What is valid already is left as it is."""
    return text if is_valid(text) else encoded(text).decode(codec, "surrogateescape")


def _characters(x: Value) -> Character:
    vector = boxed(x)
    if not isinstance(vector, Character):
        raise RError("a character vector argument expected")
    return vector


def _one_string(x: Value) -> str | None:
    if type(x) is str:
        return x
    vector = boxed(x)
    problem = "argument should be a character vector of length 1"
    if not isinstance(vector, Character) or not len(vector):
        raise RError(problem)
    if len(vector) > 1:
        warn(f"{problem}\nall but the first element will be ignored")
    return vector.data[0]


@builtin("utf8ToInt(x)")
def utf8_to_int(x: Value) -> Any:
    """The Unicode numbers of a string's characters."""
    text = _one_string(x)
    if text is None or not is_valid(text):
        return NA_INT
    if len(text) == 1:
        return ord(text)
    return Integer(np.frombuffer(text.encode("utf-32-le"), "<i4").astype(np.int32))


@builtin("intToUtf8(x, multiple = FALSE, allow_surrogate_pairs = FALSE)")
def int_to_utf8(x: Any, multiple: bool) -> Value:
    """The string of the characters with these Unicode numbers, or one string for each."""
    if type(x) in (int, float) and 1 <= x < 0xD800:
        return chr(int(x))
    codes = as_integers(x)
    if not multiple and 0 < len(codes) == np.count_nonzero(codes):
        with suppress(UnicodeError):
            return codes.astype("<i4", copy=False).tobytes().decode("utf-32-le")
    letters: list[Any] = [
        "" if not code else chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else None
        for code in codes.tolist()
    ]
    if multiple:
        return strings(letters)
    return NA_STRING if None in letters else "".join(letters)


@builtin("charToRaw(x)")
def char_to_raw(x: Value) -> Raw:
    """The bytes of a string."""
    text = _one_string(x)
    return raw_vector(encoded("NA" if text is None else text))


@builtin("rawToChar(x, multiple = FALSE)")
def raw_to_char(x: Value, multiple: bool) -> Value:
    """The string that bytes spell, or one string for each byte."""
    if not isinstance(x, Raw):
        raise RError("argument 'x' must be a raw vector")
    if multiple:
        return strings([decoded(bytes([byte])).strip("\0") for byte in x.data.tolist()])
    text = decoded(x.data.tobytes()).rstrip("\0")
    if "\0" in text:
        raise RError("embedded nul in string: '{}'".format(text.replace("\0", "\\0")))
    return text


@builtin("rawShift(x, n)")
def raw_shift(x: Value, n: Annotated[int, Between(-8, 8)]) -> Raw:
    """Bytes with their bits moved `n` places up, or down if that is negative."""
    if not isinstance(x, Raw):
        raise RError("argument 'x' must be a raw vector")
    return Raw(((x.data.astype(np.int32) << (8 + n)) >> 8).astype(np.uint8), x.attrs)


def _all_valid(text: JoinedText) -> Array | None:
    return np.ones(text.count, bool) if is_valid(text.text) else None


@builtin("validUTF8(x)", aliases=("validEnc",))
def valid_utf8(x: Value) -> Any:
    """Whether each string is made of valid characters."""
    return map_texts(is_valid, _characters(x), True, bool, _all_valid)


@builtin("Encoding(x)")
def encoding(x: Value) -> Character:
    """The word "UTF-8" for each valid string that is not ASCII, else "unknown"."""

    def mark(text: str) -> str:
        return "unknown" if text.isascii() or not is_valid(text) else "UTF-8"

    return strings(map_texts(mark, _characters(x), "unknown"))


@builtin("`Encoding<-`(x, value)")
def set_encoding(x: Value, value: Strings) -> Character:
    """Say how the bytes of strings are to be read; only "latin1" changes anything."""
    vector = _characters(x)
    if not len(value):
        raise RError("'value' must be of positive length")
    pairs = zip(vector.data.tolist(), recycled(value.tolist(), len(vector)), strict=True)
    texts = [t and _read_as(t, "latin-1") if mark == "latin1" else t for t, mark in pairs]
    return Character(string_array(texts), vector.attrs)


@builtin("enc2utf8(x)", aliases=("enc2native",))
def enc2utf8(x: Value) -> Character:
    """Strings in UTF-8, which they always are."""
    return _characters(x)


def _codec(name: str) -> str:
    return codecs.lookup(name.partition("//")[0] or "utf-8").name


def _transliterated(letter: str) -> str:
    plain = unicodedata.normalize("NFKD", letter.translate(_LOOKALIKES))
    return plain.encode("ascii", "ignore").decode() or "?"


def _stand_in(letter: str, to: str, sub: str | None) -> str | None:
    """What takes the place of a character that cannot be converted."""
    if "//TRANSLIT" in to.upper() and is_valid(letter):
        return _transliterated(letter)
    if "//IGNORE" in to.upper():
        return ""
    if sub == "byte":
        return "".join(f"<{byte:02x}>" for byte in encoded(letter))
    if sub == "Unicode":
        return f"<U+{ord(letter):04X}>"
    if sub == "c99":
        return f"\\u{ord(letter):04x}" if ord(letter) < 2**16 else f"\\U{ord(letter):08x}"
    return None if sub is None else sub * len(encoded(letter))


@builtin('iconv(x, from = "", to = "", sub = NA, mark = TRUE, toRaw = FALSE)', ignore=("mark",))
def iconv(x: Value, from_: str, to: str, sub: Value, toraw: bool) -> Value:
    """Convert strings between encodings; NA where that fails, unless `sub` stands in."""
    try:
        source, target = _codec(from_), _codec(to)
        "".encode(source), "".encode(target)  # refuses a codec that is not for text
    except LookupError:
        raise RError(f"unsupported conversion from '{from_}' to '{to}'") from None
    substitute = as_strings(sub)[0]

    def written(letter: str) -> str:
        kept = letter if letter.encode(target, "ignore") else _stand_in(letter, to, substitute)
        return NUL if kept is None else kept

    table = Translation(written)

    def convert(text: str) -> str | None:
        try:
            text = _read_as(text, source).translate(table)
        except UnicodeError:
            return None
        return None if NUL in text else text

    def convert_all(text: JoinedText) -> str | None:
        letters = np.bincount(text.codes).nonzero()[0].tolist()
        changes = {chr(code): table[code] for code in letters if code and table[code] != chr(code)}
        if len(changes) > _FEW_LETTERS or changes.keys() & set("".join(changes.values())):
            return None
        whole = text.text
        for old, new in changes.items():
            whole = whole.replace(old, new)
        return whole if is_valid(text.text) else None

    converted = character_of(changed(x, convert, convert_all))
    if toraw:
        return RList([None if t is None else raw_vector(t.encode(target)) for t in converted.data])
    return converted


@builtin("iconvlist()")
def iconvlist() -> Character:
    """The names of encodings that `iconv` knows."""
    names = {name.upper().replace("_", "-") for name in aliases.values() if "codec" not in name}
    return strings(sorted(names - {"MBCS", "ROT-13", "TACTIS"}))
