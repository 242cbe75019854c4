"""Between colour spaces. A colour is a row; its RGB channels go from 0 to 1."""

from __future__ import annotations

from typing import NamedTuple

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
_WHITES = {
    "A": (0.44757, 0.40745), "B": (0.34842, 0.35161), "C": (0.31006, 0.31616), "E": (1 / 3, 1 / 3),
    "D50": (0.34574, 0.35867), "D55": (0.33250, 0.34761), "D65": (0.3137, 0.3291),
}  # fmt: skip
_CONES = np.array([[0.40024, 0.7076, -0.08081], [-0.2263, 1.16532, 0.0457], [0, 0, 0.91822]]).T


def _chromaticity(x: float, y: float) -> Array:
    return np.array([x / y, 1.0, (1 - x - y) / y])


def _white_point(name: str) -> Array:
    return _chromaticity(*_WHITES[name])


class RgbSpace(NamedTuple):
    primaries: tuple[tuple[float, float], ...]
    white: str
    gamma: float | None  # None for the curve of sRGB

    def basis(self) -> Array:
        """XYZ of full red, green and blue."""
        rows = np.array([_chromaticity(*xy) for xy in self.primaries])
        return rows * np.linalg.solve(rows.T, _white_point(self.white))[:, None]

    def linear(self, rgb: Array) -> Array:
        if self.gamma:
            return np.sign(rgb) * np.abs(rgb) ** self.gamma
        return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)

    def encoded(self, linear: Array) -> Array:
        if self.gamma:
            return np.sign(linear) * np.abs(linear) ** (1 / self.gamma)
        return _with_gamma(linear, 0.0031308)


RGB_SPACES = {
    "sRGB": RgbSpace(((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)), "D65", None),
    "Apple RGB": RgbSpace(((0.625, 0.34), (0.28, 0.595), (0.155, 0.07)), "D65", 1.8),
    "CIE RGB": RgbSpace(((0.735, 0.265), (0.274, 0.717), (0.167, 0.009)), "E", 2.2),
}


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


def _compressed(ratios: Array) -> Array:
    return np.where(ratios <= _EPSILON, (_KAPPA * ratios + 16) / 116, np.cbrt(ratios))


def _expanded(roots: Array) -> Array:
    return np.where(roots**3 <= _EPSILON, (116 * roots - 16) / _KAPPA, roots**3)


def _uv(xyz: Array) -> Array:
    total = (xyz @ [1, 15, 3])[..., None]
    return xyz[..., :2] * [4, 9] / np.where(total, total, 1)


def from_xyz(xyz: Array, space: str, white: str = "D65") -> Array:
    """RGB is rounded to five decimals, and may lie outside the gamut."""
    if rgb := RGB_SPACES.get(space):
        return np.round(rgb.encoded(xyz @ np.linalg.inv(rgb.basis())), 5)
    if space == "XYZ":
        return xyz
    x, y, z = _compressed(xyz / _white_point(white)).T
    light = 116 * y - 16
    if space == "Lab":
        return np.column_stack([light, 500 * (x - y), 200 * (y - z)])
    return np.column_stack([light, 13 * light[:, None] * (_uv(xyz) - _uv(_white_point(white)))])


def to_xyz(colours: Array, space: str, white: str = "D65") -> Array:
    if rgb := RGB_SPACES.get(space):
        return rgb.linear(colours) @ rgb.basis()
    if space == "XYZ":
        return colours
    root = (colours[:, 0] + 16) / 116
    if space == "Lab":
        roots = np.column_stack([root + colours[:, 1] / 500, root, root - colours[:, 2] / 200])
        return _expanded(roots) * _white_point(white)
    light = np.where(colours[:, :1], colours[:, :1], np.inf)
    u, v = (colours[:, 1:] / (13 * light) + _uv(_white_point(white))).T
    return np.column_stack([9 * u, 4 * v, 12 - 3 * u - 20 * v]) * (_expanded(root) / v / 4)[:, None]


def adapted(xyz: Array, source: str, target: str) -> Array:
    """Von Kries's adaptation from one white to another: each kind of cone is scaled alone."""
    gains = (_white_point(target) @ _CONES) / (_white_point(source) @ _CONES)
    return xyz @ _CONES * gains @ np.linalg.inv(_CONES)


def to_lab(rgb: Array) -> Array:
    return from_xyz(to_xyz(rgb, "sRGB"), "Lab")


def from_lab(lab: Array) -> Array:
    return np.clip(from_xyz(to_xyz(lab, "Lab"), "sRGB"), 0, 1)
