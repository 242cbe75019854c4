"""The characters that typesetting puts in place of those that R needs."""

from __future__ import annotations

import re

TYPED_AS = {
    **dict.fromkeys("∼˜～", "~"), **dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‘’′´", "'"), **dict.fromkeys("∗×·", "*"), "ˆ": "^", "←": "<-", "≤": "<=",
    "≥": ">=", "≠": "!=", "…": "...", "÷": "/", "∣": "|", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff",
    "ﬃ": "ffi", "ﬄ": "ffl", **dict.fromkeys("\xa0\u2009\u202f", " "), "\u200b": "", "\xad": "",
}  # fmt: skip

# A typeset string comes before a plain one, as '' alone is an empty string.
_PIECE = re.compile(
    r"(?P<open>''|``|‘‘|’’)(?P<doubled>[^\s'’,;|&=)\]}][^'’\n]*|[ ;])(?P<close>''|’’)"
    r"""|(?P<kept>#.*|"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\]|\\[\s\S])*+'|`[^`\n]+`)"""
    r"""|["“”„](?P<double>[^"“”\n]*)["“”]|['‘’′´](?P<single>[^'‘’′´\n]*)['‘’′´]"""
    rf"|[{''.join(TYPED_AS)}]"
)


def mend(code: str) -> tuple[str, dict[str, str]]:
    """The code in plain characters, and what was replaced by what. Strings keep their text."""
    changes: dict[str, str] = {}

    def plain(match: re.Match[str]) -> str:
        if match["kept"]:
            return match[0]
        if match["doubled"]:
            changes.update(dict.fromkeys((match["open"], match["close"]), '"'))
            return '"' + match["doubled"].replace('"', '\\"') + '"'
        first, last = match[0][0], match[0][-1]
        changes.update({sign: TYPED_AS[sign] for sign in (first, last) if sign in TYPED_AS})
        if len(match[0]) == 1:
            return TYPED_AS[first]
        return TYPED_AS.get(first, first) + match[0][1:-1] + TYPED_AS.get(last, last)

    return _PIECE.sub(plain, code), changes
