"""Between sRGB and other colour spaces. A colour is a row, with channels from 0 to 1."""

from __future__ import annotations

import numpy as np

from rlite.runtime.values import Array

_RGB_FROM_XYZ = np.array(
    [
        [3.240479, -1.537150, -0.498535],
        [-0.969256, 1.875992, 0.041556],
        [0.055648, -0.204043, 1.057311],
    ]
)
_WHITE_U, _WHITE_V = 0.1978398, 0.4683363  # D65
_KAPPA, _EPSILON = 24389 / 27, 216 / 24389  # of CIE's lightness


def _chromaticity(x: float, y: float) -> Array:
    return np.array([x / y, 1.0, (1 - x - y) / y])


_WHITE = _chromaticity(0.3137, 0.3291)
_PRIMARIES = np.array([_chromaticity(*xy) for xy in ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))])
_XYZ_FROM_RGB = _PRIMARIES * np.linalg.solve(_PRIMARIES.T, _WHITE)[:, None]


def _with_gamma(linear: Array, knee: float) -> Array:
    return np.where(linear > knee, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055, 12.92 * linear)


def from_hsv(hue: Array, saturation: Array, value: Array) -> Array:
    fraction, sector = np.modf(hue * 6)
    low = value * (1 - saturation)
    falling, rising = value * (1 - saturation * fraction), value * (1 - saturation * (1 - fraction))
    red = [value, falling, low, low, rising, value]  # round the six sectors of the hue circle
    return np.column_stack([np.choose((sector.astype(int) - lag) % 6, red) for lag in (0, 2, 4)])


def to_hsv(rgb: Array) -> Array:
    value, spread = rgb.max(axis=1), np.ptp(rgb, axis=1)
    rows, top = np.arange(len(rgb)), rgb.argmax(axis=1)
    turn = (rgb[rows, (top + 1) % 3] - rgb[rows, (top + 2) % 3]) / np.where(spread, spread, 1)
    hue = np.where(spread, (2 * top + turn) / 6 % 1, 0)
    return np.column_stack([hue, spread / np.where(value, value, 1), value])


def from_hcl(hue: Array, chroma: Array, luminance: Array) -> Array:
    """Polar CIE-LUV; the result may lie outside the gamut."""
    light = np.where(luminance > 0, luminance, np.nan)
    y = np.where(light > 7.999592, ((light + 16) / 116) ** 3, light / 903.3)
    u = chroma * np.cos(np.radians(hue)) / (13 * light) + _WHITE_U
    v = chroma * np.sin(np.radians(hue)) / (13 * light) + _WHITE_V
    x = 9 * y * u / (4 * v)
    linear = np.column_stack([x, y, -x / 3 - 5 * y + 3 * y / v]) @ _RGB_FROM_XYZ.T
    return np.where(luminance[:, None] <= 0, 0.0, _with_gamma(linear, 0.00304))


def to_lab(rgb: Array) -> Array:
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    ratios = linear @ _XYZ_FROM_RGB / _WHITE
    x, y, z = np.where(ratios <= _EPSILON, (_KAPPA * ratios + 16) / 116, np.cbrt(ratios)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def from_lab(lab: Array) -> Array:
    y = (lab[:, 0] + 16) / 116
    roots = np.column_stack([y + lab[:, 1] / 500, y, y - lab[:, 2] / 200])
    ratios = np.where(roots**3 <= _EPSILON, (116 * roots - 16) / _KAPPA, roots**3)
    linear = ratios * _WHITE @ np.linalg.inv(_XYZ_FROM_RGB)
    return np.clip(np.round(_with_gamma(linear, 0.0031308), 5), 0, 1)
