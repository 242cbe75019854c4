"""Title case, and the extensions of file names."""

from __future__ import annotations

import re

from rlite.library.api import Strings, Value, builtin
from rlite.library.base.text_values import changed, map_texts
from rlite.runtime.build import strings

_SMALL_WORDS = re.compile(
    r"a|an|and|are|as|at|be|but|by|en|for|if|in|is|nor|not|of|on|or|per|so|the|to|v\.?|via|vs\.?"
    r"|from|into|than|that|with",
    re.IGNORECASE,
)
_LEFT_ALONE = re.compile(
    r"all|above|after|along|also|among|any|both|can|few|it|less|log|many|may|more|over|some"
    r"|their|then|this|under|until|using|von|when|where|which|will|without|yet|you|your"
)
_WORD = re.compile(r"[^ \t\n\-/()\"]+")
_EXTENSION = re.compile(r"\.([^\W_]+)$")


def _title_case(text: str) -> str:
    def capitalised(match: re.Match[str]) -> str:
        word, before = match[0], text[: match.start()]
        opens = not before or re.search(r'(?:[:-] +|")$', before) is not None
        if word[1:] != word[1:].lower() or _LEFT_ALONE.fullmatch(word):
            return word
        if _SMALL_WORDS.fullmatch(word) and not opens:
            return word.lower()
        return word[0].upper() + word[1:] if len(word) > 1 or opens else word

    return _WORD.sub(capitalised, text)


@builtin("toTitleCase(text)")
def to_title_case(text: Value) -> Value:
    """English text with a capital for each word but the small ones."""
    return changed(text, _title_case)


@builtin("file_ext(x)")
def file_ext(x: Strings) -> Value:
    """The extension of each file name, without its dot."""
    return strings(map_texts(lambda name: "".join(_EXTENSION.findall(name)), x))


@builtin("file_path_sans_ext(x, compression = FALSE)")
def without_extension(x: Value, compression: bool) -> Value:
    """File names without their extension; `compression` first removes .gz, .bz2 or .xz."""

    def stem(name: str) -> str:
        name = re.sub(r"\.(gz|bz2|xz)$", "", name) if compression else name
        return re.sub(r"(?<=[^.])\.[^\W_]+$", "", name)

    return changed(x, stem)
