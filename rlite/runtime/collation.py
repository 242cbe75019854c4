"""The order of strings: as in the en_US locale, or by their character codes."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.sorting import SHORT, ascii_order
from rlite.runtime.evaluator import current
from rlite.runtime.letters import NUL, Translation
from rlite.runtime.texts import Texts
from rlite.runtime.values import Array

# The en_US order of what comes before digits and letters, mapped onto codes below "0".
_SYMBOLS = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_PRIMARY = {ord(symbol): place + 1 for place, symbol in enumerate(_SYMBOLS)}
_UNDECOMPOSED = str.maketrans(
    {"ł": "l\u0335", "đ": "d\u0335", "ø": "o\u0338", "æ": "a\u036fe", "œ": "o\u036fe",
     "и": "и0", "й": "и1", "і": "и/", "ї": "и/\u0308", "є": "е~", "ґ": "г\u036f"}
)  # fmt: skip
_ANCHORS = {
    "Pd": "-", "Po": ".", "Pi": '"', "Pf": '"', "Sc": "$", "Sm": "~", "So": "~",
    "±": "+", "×": "+", "÷": "+", "°": "^", "§": "}", "¿": "?", "¡": "!",
}  # fmt: skip
_BYTES = bytes(range(256))
_BY_LETTER = (
    _BYTES.lower().translate(bytes(_PRIMARY.get(code, code) for code in _BYTES)),
    _BYTES.swapcase(),
)
_WIDE = 48  # longer strings are not sorted as rows of bytes


def _primary_weights(character: str) -> str:
    """A letter counts without its accent, and a symbol goes after the ASCII one of its kind."""
    parts = [each for each in _decomposed(character) if not unicodedata.combining(each)]
    return "".join(
        each
        if each.isascii()
        else (_ANCHORS.get(each) or _ANCHORS.get(unicodedata.category(each), "")) + each
        for each in parts
    ).translate(_PRIMARY)


def _decomposed(text: str) -> str:
    return unicodedata.normalize(
        "NFD", text.replace("ß", "s\u036fs").casefold().translate(_UNDECOMPOSED)
    )


_WEIGHTS = Translation(_primary_weights)


@lru_cache(maxsize=1 << 16)
def collation_key(text: str) -> tuple[str, str, str]:
    """Sorts as en_US does: by letters, then by accents, then lower case first."""
    accented = "" if text.isascii() else _decomposed(text)
    has_accent = any(map(unicodedata.combining, accented))
    return text.translate(_WEIGHTS), accented if has_accent else "", text.swapcase()


class Collation:
    """How a session sorts text: as in English, or in the C locale by character codes."""

    is_by_code_point = False


def text_key() -> Callable[[str], Any] | None:
    """The key by which the running session sorts strings; None for their codes."""
    return None if current().state(Collation).is_by_code_point else collation_key


def _letters(texts: Texts) -> Array | None:
    """A row of bytes for each string; None unless they are short and in ASCII."""
    parts = []
    for _, text in texts.blocks():
        if text is None or text.codes.itemsize > 1 or (width := int(text.sizes.max())) > _WIDE:
            return None
        parts.append(text.rows(text.nuls[:-1] + 1, width or 1, text.sizes))
    letters, start = np.zeros((texts.count, max(len(part.T) for part in parts)), np.uint8), 0
    for part in parts:
        letters[start : (start := start + len(part)), : len(part.T)] = part
    return letters


def text_order(texts: Texts, places: Array | None, by_code_point: bool) -> Any:
    """The order of distinct strings: all, or those at some `places`. NA is taken for ""."""
    if texts.count > SHORT and (letters := _letters(texts)) is not None:
        letters = letters if places is None else letters.take(places, axis=0)
        return ascii_order(letters, (_BYTES,) if by_code_point else _BY_LETTER)
    strings = [text or "" for text in (texts.strings if places is None else texts.at(places)).flat]
    keys = strings
    if not by_code_point:
        keys = [text.translate(_WEIGHTS) for text in keys]
        if len(counts := Counter(keys)) < len(keys):  # only ties need the rest of their keys
            pairs = zip(keys, strings, strict=True)
            keys = [key if counts[key] == 1 else NUL.join(collation_key(t)) for key, t in pairs]
    return sorted(range(len(keys)), key=keys.__getitem__)


def rough_signs(texts: Array, text: str) -> Array:
    """-1 or 1 as each string sorts before or after one, or 0 where that takes a closer look."""
    if text_key() is not None and text.isascii():
        with suppress(UnicodeEncodeError):
            kind = f"S{len(text) + 1}"
            starts = np.frombuffer(texts.astype(kind).tobytes().translate(_BY_LETTER[0]), kind)
            wanted = text.encode().translate(_BY_LETTER[0])
            return (starts > wanted).view(np.int8) - (starts < wanted).view(np.int8)
    return np.zeros(len(texts), np.int8)
