"""Colours by name, by hex code and by place in the palette."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from rlite.graphics.display import Colour
from rlite.runtime.errors import RError
from rlite.runtime.values import Array

BLACK, WHITE, TRANSPARENT = 0x000000FF, 0xFFFFFFFF, 0xFFFFFF00
_CODES = r"(?:#[0-9A-Fa-f]{6} )++|(?:#[0-9A-Fa-f]{8} )++"
DEFAULT_PALETTE = (
    BLACK, 0xDF536BFF, 0x61D04FFF, 0x2297E6FF, 0x28E2E5FF, 0xCD0BBCFF, 0xF5C710FF, 0x9E9E9EFF,
)  # fmt: skip


def table_rows(name: str) -> list[list[str]]:
    text = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines()]


@cache
def named_colours() -> dict[str, Colour]:
    return {name: int(code[1:] + "FF", 16) for name, code in table_rows("colours.tsv")}


@cache
def _names_by_colour() -> dict[Colour, str]:
    return {colour: name for name, colour in reversed(named_colours().items())}


@lru_cache(maxsize=4096)
def parse_colour(text: str | None) -> Colour:
    """The colour that a name or a code such as "#FF000080" means."""
    if text is None or text in ("NA", "transparent"):
        return TRANSPARENT
    if not text.startswith("#"):
        colour = named_colours().get(text.replace(" ", "").lower())
        if colour is None:
            raise RError(f"invalid color name '{text}'")
        return colour
    digits = text[1:]
    if len(digits) not in (3, 4, 6, 8):
        raise RError("invalid RGB specification")
    if wrong := re.search("[^0-9A-Fa-f]", digits):
        raise RError(f"invalid hex digit {wrong.group()} in RGB specification")
    if len(digits) < 6:
        digits = "".join(digit * 2 for digit in digits)
    return int(digits.ljust(8, "F"), 16)


def parse_codes(texts: list[str | None]) -> list[Colour] | None:
    """`parse_colour` of each, if all are codes of six digits or all of eight; else None."""
    if not all(texts) or not re.fullmatch(_CODES, joined := " ".join(filter(None, texts)) + " "):
        return None
    data = bytes.fromhex(joined.replace("#", "").replace(" ", "FF" if joined[7] == " " else ""))
    return np.frombuffer(data, ">u4").tolist() if len(data) == 4 * len(texts) else None


def colour_name(colour: Colour) -> str:
    """The first name that a colour has, or else its code."""
    if not colour & 0xFF:
        return "transparent"
    if colour & 0xFF != 0xFF:
        return f"#{colour:08X}"
    return _names_by_colour().get(colour) or f"#{colour >> 8:06X}"


@lru_cache(maxsize=1024)
def channels(colour: Colour) -> tuple[float, float, float, float]:
    """Red, green, blue and opacity, from 0 to 1."""
    red, green, blue, alpha = colour.to_bytes(4, "big")
    return red / 255, green / 255, blue / 255, alpha / 255


def rgba_bytes(colours: Array) -> Array:
    """An array of colours with one more dimension, for the four channels."""
    return np.ascontiguousarray(colours, dtype=">u4").view(np.uint8).reshape(*colours.shape, 4)


def is_visible(colour: Colour) -> bool:
    return colour & 0xFF != 0
