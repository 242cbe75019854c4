"""The quadratic model of L-BFGS-B and its minimum within bounds (Byrd, Lu, Nocedal and Zhu, 1995).

Its Hessian is `theta I - W M W'`, where `W` has the latest changes of slope, and `theta` times the
moves that made them. As in Zhu and others' Algorithm 778, the products of these over the free
variables are carried from step to step, and not brought up to date while no variable is free. The
next steps then rest on stale products, and decide which local minimum R's `optim` reaches.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, ratio
from rlite.estimation.optimize.problem import Bounds
from rlite.estimation.optimize.surface import assign, dot

KEPT, ADDED, SHIFTED = range(3)  # what the latest move did to the memory
SOUND, STALE, BROKEN = range(3)  # the state of the products


class Model(NamedTuple):
    moves: Floats  # the latest are the first `count` rows
    changes: Floats
    w: Floats  # transposed
    middle: Floats  # the inverse of M
    system: Floats  # with its right-hand side last
    products: Floats  # of changes and moves, in four blocks as wide as the memory
    free: Floats  # 1 for a variable that no bound holds, else 0
    was_free: Floats
    way: Floats
    image: Floats


def empty_model(memory: int, size: int) -> Model:
    rows, squares = np.empty((4 * memory + 4, size)), np.empty((3, 2 * memory, 2 * memory + 1))
    return Model(
        rows[:memory], rows[memory : 2 * memory], rows[2 * memory : -4], *squares, *rows[-4:]
    )


def clear(model: Model) -> None:
    for j in range(model.products.shape[0]):
        for k in range(model.products.shape[1]):
            model.products[j, k] = 0.0
    for i in range(len(model.free)):
        model.free[i] = 1.0


def remember(model: Model, count: int, old: Bounds, new: Bounds) -> int:
    """Add a move if it showed curvature, and say what changed. Each pair is a point and slopes."""
    moves, changes = model.moves, model.changes
    curvature = descent = 0.0
    for i in range(moves.shape[1]):
        curvature += (new[0][i] - old[0][i]) * (new[1][i] - old[1][i])
        descent -= (new[0][i] - old[0][i]) * old[1][i]
    if not curvature > EPSILON * descent:
        return KEPT
    last = min(count, moves.shape[0] - 1)
    for i in range(moves.shape[1]):
        for k in range(last if last < count else 0):
            moves[k, i], changes[k, i] = moves[k + 1, i], changes[k + 1, i]
        moves[last, i], changes[last, i] = new[0][i] - old[0][i], new[1][i] - old[1][i]
    return SHIFTED if last < count else ADDED


def room(x: Floats, direction: Floats, bounds: Bounds, i: int) -> float:
    """The step along `direction` that takes a variable to a bound."""
    if direction[i] == 0:
        return math.inf
    return ((bounds[0][i] if direction[i] < 0 else bounds[1][i]) - x[i]) / direction[i]


def _row_product(a: Floats, first: int, b: Floats, second: int) -> float:
    total = 0.0
    for i in range(a.shape[1]):
        total += a[first, i] * b[second, i]
    return total


def _two_loops(moves: Floats, changes: Floats, count: int, v: Floats, shares: Floats) -> None:
    """Multiply `v` in place by the inverse of the model's Hessian, after Nocedal (1980)."""
    scale = 1.0
    for turn in range(2 * count):
        k = count - 1 - turn if turn < count else turn - count
        curvature = along = squares = 0.0
        for i in range(len(v)):
            v[i] *= scale if turn == count else 1.0
            curvature += moves[k, i] * changes[k, i]
            along += (moves[k, i] if turn < count else changes[k, i]) * v[i]
            squares += changes[k, i] * changes[k, i]
        scale = ratio(curvature, squares) if turn == 0 else scale
        share = (0.0 if turn < count else shares[k, 0]) - ratio(along, curvature)
        for i in range(len(v)):
            v[i] += share * (changes[k, i] if turn < count else moves[k, i])
        shares[k, 0] = -share


def _free_target(
    model: Model, count: int, x: Floats, slopes: Floats, bounds: Bounds, target: Floats
) -> bool:
    """Fill in the model's minimum; False if a bound may stand in the way.

    The Cauchy step is no longer than this one, so if neither end meets a bound, none counts.
    """
    for i in range(len(x)):
        target[i] = -slopes[i]
    _two_loops(model.moves, model.changes, count, target, model.system)
    reach = ratio(dot(target, slopes), dot(slopes, slopes))
    for i in range(len(x)):
        target[i], steepest = x[i] + target[i], x[i] + slopes[i] * reach
        if not (bounds[0][i] < target[i] < bounds[1][i] and bounds[0][i] < steepest < bounds[1][i]):
            return False
    return True


def _compact_form(moves: Floats, changes: Floats, count: int, w: Floats, middle: Floats) -> float:
    """Fill in `w` and `middle`, and give `theta`."""
    last = count - 1
    theta = ratio(
        _row_product(changes, last, changes, last), _row_product(moves, last, changes, last)
    )
    for j in range(count):
        for i in range(moves.shape[1]):
            w[j, i], w[count + j, i] = changes[j, i], theta * moves[j, i]
        for k in range(count):
            product = _row_product(moves, j, changes, k) if j >= k else 0.0
            middle[j, k] = -product if j == k else 0.0
            middle[count + j, k] = middle[k, count + j] = product if j > k else 0.0
            middle[count + j, count + k] = theta * _row_product(moves, j, moves, k)
    return theta


def _update_products(model: Model, count: int, news: int) -> None:
    """Work out the products of a new move, and correct the others for variables freed or held."""
    moves, changes, products, memory = (
        model.moves,
        model.changes,
        model.products,
        model.moves.shape[0],
    )
    for j in range(2 * memory - 1 if news == SHIFTED else 0):
        for k in range(2 * memory - 1):
            if j != memory - 1 and k != memory - 1:
                products[j, k] = products[j + 1, k + 1]
    old = count if news == KEPT else count - 1
    is_changed = False
    for i in range(len(model.free)):
        is_changed = is_changed or model.free[i] != model.was_free[i]
    for j in range(count):
        for k in range(0 if is_changed or j >= old else old, count):
            is_new, of_changes, of_moves, mixed = j >= old or k >= old, 0.0, 0.0, 0.0
            for i in range(len(model.free)):
                free = model.free[i] if is_new else model.free[i] - model.was_free[i]
                held = 1 - free if is_new else -free
                of_changes += free * changes[j, i] * changes[k, i]
                of_moves += held * moves[j, i] * moves[k, i]
                mixed += (held if j > k else -free) * moves[j, i] * changes[k, i]
            if is_new:
                products[j, k] = products[memory + j, memory + k] = products[memory + j, k] = 0.0
            products[j, k] += of_changes
            products[memory + j, memory + k] += of_moves
            products[memory + j, k] += mixed


def _correction(model: Model, count: int) -> bool:
    """Make `image` W C W' `way`, where C inverts `system`; False if its pivots have wrong signs."""
    w, system, size = model.w, model.system, 2 * count
    for j in range(size):
        system[j, size] = 0.0
        for i in range(len(model.way)):
            system[j, size] += w[j, i] * model.way[i]
    for k in range(size):
        lead = system[k, k]
        if not (lead < 0 if k < count else lead > 0):
            return False
        for column in range(k, size + 1):
            system[k, column] /= lead
        for j in range(size):
            factor = system[j, k]
            for column in range(k + 1, size + 1 if j != k else 0):
                system[j, column] -= factor * system[k, column]
    for i in range(len(model.way)):
        model.image[i] = 0.0
        for j in range(size):
            model.image[i] += w[j, i] * system[j, size]
    return True


def _whole_correction(model: Model, count: int) -> bool:
    for j in range(2 * count):
        for k in range(2 * count):
            model.system[j, k] = model.middle[j, k]
    return _correction(model, count)


def _free_correction(model: Model, count: int, theta: float) -> bool:
    system, products, memory = model.system, model.products, model.moves.shape[0]
    for j in range(count):
        for k in range(count):
            system[j, k] = model.middle[j, k] - ratio(products[j, k], theta)
            system[count + j, k] = system[k, count + j] = products[memory + j, k]
            system[count + j, count + k] = theta * products[memory + j, memory + k]
    return _correction(model, count)


def _cauchy_point(
    model: Model, count: int, theta: float, x: Floats, slopes: Floats, bounds: Bounds, point: Floats
) -> bool:
    """Fill in the first minimum along the projected gradient, and the variables free there."""
    way, free, elapsed = model.way, model.free, 0.0
    assign(point, x)
    for i in range(len(x)):
        way[i] = -slopes[i]
        is_inside = slopes[i] != 0 or bounds[0][i] < x[i] < bounds[1][i]
        free[i] = float(room(x, way, bounds, i) > 0 and is_inside)
        way[i] *= free[i]
    while dot(way, way) > 0:
        first = 0
        for i in range(len(x)):
            first = i if room(x, way, bounds, i) < room(x, way, bounds, first) else first
        if not _whole_correction(model, count):
            return False
        slope, curvature, reached = dot(slopes, way), 0.0, room(x, way, bounds, first)
        for i in range(len(x)):
            pull = theta * way[i] - model.image[i]
            slope, curvature = slope + (point[i] - x[i]) * pull, curvature + way[i] * pull
        step = max(ratio(-slope, curvature), 0.0)
        is_last = not step >= reached - elapsed or reached == math.inf
        for i in range(len(x)):
            point[i] += (step if is_last else reached - elapsed) * way[i]
        if is_last:
            break
        point[first] = bounds[0][first] if way[first] < 0 else bounds[1][first]
        elapsed, way[first], free[first] = reached, 0.0, 0.0
    return True


def fill_target(
    model: Model, count: int, news: int, state: int, x: Floats, slopes: Floats, bounds: Bounds,
    target: Floats,
) -> int:  # fmt: skip
    """The model's minimum over the free variables, pulled back inside the bounds; and its state."""
    way, image = model.way, model.image
    assign(model.was_free, model.free)
    if count == 0:  # the Hessian is the identity, so each variable goes its own way
        for i in range(len(x)):
            target[i] = min(max(x[i] - slopes[i], bounds[0][i]), bounds[1][i])
        return SOUND
    if state == SOUND and _free_target(model, count, x, slopes, bounds, target):
        is_bounded = False
        for i in range(len(x)):
            model.free[i] = 1.0
            is_bounded = is_bounded or math.isfinite(bounds[0][i]) or math.isfinite(bounds[1][i])
        if is_bounded:
            _update_products(model, count, news)
        return SOUND
    theta = _compact_form(model.moves, model.changes, count, model.w, model.middle)
    if not _cauchy_point(model, count, theta, x, slopes, bounds, target):
        return BROKEN
    if dot(model.free, model.free) == 0:
        return STALE
    _update_products(model, count, news)
    for i in range(len(x)):
        way[i] = target[i] - x[i]
    if not _whole_correction(model, count):
        return BROKEN
    for i in range(len(x)):
        way[i] = -(slopes[i] + (theta * way[i] - image[i])) if model.free[i] else 0.0
    if not _free_correction(model, count, theta):
        return BROKEN
    first, step = -1, 1.0
    for i in range(len(x)):
        way[i] = ratio(way[i] + ratio(image[i], theta), theta) if model.free[i] else 0.0
        if room(target, way, bounds, i) < step:
            first, step = i, room(target, way, bounds, i)
    for i in range(len(x)):
        target[i] += step * way[i]
    if first >= 0:
        target[first] = bounds[0][first] if way[first] < 0 else bounds[1][first]
    return state
