"""The geometry of `persp`. Points are rows (x, y, z, 1), multiplied on the right."""

from __future__ import annotations

import math
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from rlite.graphics.contours import Surface
from rlite.runtime.values import Array


def _rotation(first: int, second: int, degrees: float) -> Array:
    matrix, angle = np.eye(4), math.radians(degrees)
    matrix[first, first] = matrix[second, second] = math.cos(angle)
    matrix[first, second], matrix[second, first] = math.sin(angle), -math.sin(angle)
    return matrix


def _translation(by: Array) -> Array:
    matrix = np.eye(4)
    matrix[3, :3] = by
    return matrix


class View(NamedTuple):
    """`limits` has a row for each axis; `scales` bring their half-lengths to the box's."""

    limits: Array
    scales: Array
    matrix: Array

    @staticmethod
    def of(limits: Array, scales: Array, theta: float, phi: float, r: float, d: float) -> View:
        lens = np.eye(4)
        lens[2, 3] = -1 / d
        matrix = _translation(-limits.mean(axis=1)) @ np.diag([*scales, 1])
        for step in (_rotation(1, 2, -90), _rotation(2, 0, -theta), _rotation(1, 2, phi)):
            matrix = matrix @ step
        return View(limits, scales, matrix @ _translation(np.array([0, 0, -r - d])) @ lens)

    def depth(self, points: Array) -> Array:
        return points @ self.matrix[:3, 3] + self.matrix[3, 3]

    def seen(self, points: Array) -> Array:
        """Where points fall on the plot, as complex numbers."""
        return (points @ self.matrix[:3, :2] + self.matrix[3, :2]) @ [1, 1j] / self.depth(points)

    def corners(self) -> Array:
        return np.array(list(product(*self.limits)))

    def _faces_eye(self, axis: int, end: int) -> bool:
        eye = np.linalg.solve(self.matrix[:3, [0, 1, 3]].T, -self.matrix[3, [0, 1, 3]])
        return bool((eye[axis] - self.limits[axis, end]) * (2 * end - 1) > 0)

    def edges(self) -> tuple[Array, Array]:
        """The box's edges that the surface may hide, then those in front: rows of two ends."""
        corners, ends = self.corners(), list(product((0, 1), repeat=3))
        behind: list[Array] = []
        front: list[Array] = []
        for a, b in combinations(range(8), 2):
            faces = [(axis, ends[a][axis]) for axis in range(3) if ends[a][axis] == ends[b][axis]]
            if len(faces) == 2:
                is_near = all(self._faces_eye(*face) for face in faces)
                (front if is_near else behind).append(corners[[a, b]])
        return self.seen(np.reshape(behind, (-1, 2, 3))), self.seen(np.reshape(front, (-1, 2, 3)))

    def axis_edge(self, axis: int) -> tuple[Array, Array]:
        """The low end of the edge that carries an axis, and the way that its ticks point."""
        floor = self.corners()[::2]
        seen = self.seen(floor)
        start = floor[np.argmin(seen.real) if axis == 2 else np.argmin(seen.imag)].copy()
        outward = 2 * (start - self.limits.mean(axis=1))
        start[axis], outward[axis] = self.limits[axis, 0], 0
        return start, 0.03 * outward


def facets(surface: Surface, view: View) -> tuple[Array, Array]:
    """Each facet's four corners, with x varying fastest, and their order from back to front."""
    grid = np.stack([*np.meshgrid(surface.x, surface.y), surface.z.T], axis=-1)
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    corners = corners.reshape(-1, 4, 3)
    footprints = np.nan_to_num(corners).mean(axis=1) * [1, 1, 0]
    order = np.argsort(-view.depth(footprints), kind="stable")
    return corners, order[np.isfinite(corners).all(axis=(1, 2))[order]]


def brightness(corners: Array, view: View, ltheta: float, lphi: float, shade: float) -> Array:
    """From 0 to 1, as each facet turns toward the light."""
    light = (np.array([0, -1, 0, 1]) @ _rotation(1, 2, -lphi) @ _rotation(0, 1, ltheta))[:3]
    scaled = corners * view.scales
    normals = np.cross(scaled[:, 1] - scaled[:, 3], scaled[:, 2] - scaled[:, 0])
    return (0.5 * (normals @ light / np.linalg.norm(normals, axis=1) + 1)) ** shade
