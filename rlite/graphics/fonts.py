"""Finding a font file for each character, on this machine or among matplotlib's."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from rlite.graphics.engines import compiled_module, font_path

# Files are known by their names, in lower case and without spaces, hyphens or underscores.
_FAMILIES = {
    "sans": ("arial", "liberationsans", "nimbussans"),
    "serif": ("timesnewroman", "times", "liberationserif", "nimbusroman", "stixgeneral"),
    "mono": ("couriernew", "cour", "liberationmono", "dejavusansmono"),
}
_FALLBACKS = ("dejavusans", "stixgeneral")
_FACES = (
    ("", "regular"),
    ("bold", "bd", "bol"),
    ("italic", "i", "oblique"),
    ("bolditalic", "bi", "boldoblique", "bolita"),
)
_SEPARATORS = str.maketrans("", "", " -_")
_FOLDERS = {
    "win32": ("%WINDIR%/Fonts", "%LOCALAPPDATA%/Microsoft/Windows/Fonts"),
    "darwin": ("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
}
_UNIX_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


@cache
def _files() -> dict[str, str]:
    files: dict[str, str] = {}
    for top in (font_path("ttf"), *_FOLDERS.get(sys.platform, _UNIX_FOLDERS)):
        for folder, _, names in os.walk(os.path.expandvars(os.path.expanduser(top))):
            for name in names:
                stem, _, suffix = name.lower().translate(_SEPARATORS).rpartition(".")
                if suffix in ("ttf", "otf", "ttc") and "lastresort" not in stem:
                    files.setdefault(stem, os.path.join(folder, name))
    return files


@lru_cache(maxsize=32)
def _opened(path: str) -> Any:
    """None for a file that is damaged or has no outlines."""
    try:
        font = compiled_module("ft2font").FT2Font(path)
    except (OSError, RuntimeError):
        return None
    return font if font.scalable else None


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(font.get_charmap() if (font := _opened(path)) else ())


def _preferred(family: str, face: int) -> Iterator[Any]:
    stems, endings = (*_FAMILIES[family], *_FALLBACKS), _FACES[(face - 1) % 4]
    paths = (_files().get(stem + ending) for stem in stems for ending in endings)
    return filter(None, map(_opened, filter(None, paths)))


@cache
def _plainest_first() -> list[str]:
    marks = ("italic", "oblique", "bold", "light", "thin", "black", "serif")
    names = sorted(_files(), key=lambda name: ([mark in name for mark in marks], name))
    return [_files()[name] for name in names]


def font_with(character: str, family: str, face: int) -> Any:
    """The best FreeType font that has a character, or else the best of all."""
    code = ord(character)
    for font in _preferred(family, face):
        if font.get_char_index(code):
            return font
    others = (_opened(path) for path in _plainest_first() if code in _characters(path))
    return next(others, None) or next(_preferred(family, face))


def glyph_name(character: str) -> str:
    """Adobe's name for a character, such as "eacute", which DejaVu's glyphs bear too."""
    font = _opened(font_path("ttf", "DejaVuSans.ttf"))
    return str(font.get_glyph_name(font.get_char_index(ord(character))))
