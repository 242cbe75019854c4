"""Pixels as a PNG file. Importing Pillow would take longer than drawing most plots."""

from __future__ import annotations

import struct
import zlib

import numpy as np

from rlite.runtime.values import Array

_INCHES_PER_METRE = 1 / 0.0254
_RGB, _RGBA = 2, 6


def _chunk(kind: bytes, content: bytes) -> bytes:
    checksum = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([len(content).to_bytes(4), kind, content, checksum.to_bytes(4)])


def png_file(pixels: Array, dpi: float, is_opaque: bool = False) -> bytes:
    """`pixels` are rows of RGBA bytes, top first."""
    height, width, depth = *pixels.shape[:2], 3 if is_opaque else 4
    rows = np.zeros((height, 1 + width * depth), np.uint8)  # each starts with 0, for no filter
    for channel in range(depth):
        rows[:, 1 + channel :: depth] = pixels[..., channel]
    header = struct.pack(">IIBBxxx", width, height, 8, _RGB if is_opaque else _RGBA)
    density = min(round(dpi * _INCHES_PER_METRE), 2**31 - 1)
    packer = zlib.compressobj(3, memLevel=4)  # a small table suits long runs of one colour
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            _chunk(b"IHDR", header),
            _chunk(b"pHYs", struct.pack(">IIB", density, density, 1)),
            _chunk(b"IDAT", packer.compress(rows.data) + packer.flush()),
            _chunk(b"IEND", b""),
        ]
    )
