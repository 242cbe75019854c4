"""Support vector machines in LIBSVM's layout (Chang and Lin 2011), fitted by scikit-learn."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.learning.scikit import compiled_part

TYPES = (
    "C-classification",
    "nu-classification",
    "one-classification",
    "eps-regression",
    "nu-regression",
)
KERNELS = ("linear", "polynomial", "radial", "sigmoid")
ONE_CLASS = 2  # the types before it classify, and those after it regress
_BLOCK_CELLS = 1 << 17
_CACHE_MEGABYTES = 200


class Settings(NamedTuple):
    type: int
    kernel: int = 2
    cost: float = 1.0
    degree: float = 3
    gamma: float = 1.0
    coef0: float = 0.0
    nu: float = 0.5
    epsilon: float = 0.1
    tolerance: float = 1e-3
    shrinking: bool = True
    weights: dict[int, float] | None = None  # of the classes


class Machine(NamedTuple):
    vectors: Floats
    rows: Indices  # of the vectors among the cases
    coefficients: Floats  # (vectors, classes - 1)
    rho: Floats  # for each pair of classes
    counts: Indices  # of vectors in each class
    labels: Indices  # the classes, in order of appearance


def _check(x: Floats, y: Floats, s: Settings) -> None:
    uses_nu = "nu" in TYPES[s.type] or s.type == ONE_CLASS
    faults = {
        "there are no cases or no predictors to fit": not x.size,
        "NA/NaN/Inf in foreign function call (arg 1)": not np.isfinite(x).all(),
        "NA/NaN/Inf in foreign function call (arg 4)": not np.isfinite(y).all(),
        "gamma < 0!": not 0 <= s.gamma < np.inf,
        "degree of polynomial kernel < 0!": not 0 <= s.degree < 2**31,
        "eps <= 0!": not s.tolerance > 0,
        "C <= 0!": not s.cost > 0,
        "nu <= 0 or nu > 1!": uses_nu and not 0 < s.nu <= 1,
        "p < 0!": not s.epsilon >= 0,
        "coef0 must be finite": not np.isfinite(s.coef0),
    }
    for message, is_found in faults.items():
        if is_found:
            raise EstimationError(message)


def _solved(x: Floats, target: Floats, labels: list[int], s: Settings) -> list[Floats]:
    libsvm = compiled_part("svm._libsvm")
    libsvm.set_verbosity_wrap(0)
    weights = np.array([(s.weights or {}).get(label, 1.0) for label in labels], float)
    try:
        solution = libsvm.fit(
            np.ascontiguousarray(x, float), np.ascontiguousarray(target, float), s.type,
            ("linear", "poly", "rbf", "sigmoid")[s.kernel], degree=int(s.degree), gamma=s.gamma,
            coef0=s.coef0, tol=s.tolerance, C=s.cost, nu=s.nu, epsilon=s.epsilon,
            class_weight=weights, shrinking=s.shrinking, cache_size=_CACHE_MEGABYTES,
        )  # fmt: skip
    except ValueError as error:
        raise EstimationError(str(error)) from error
    return list(solution[:5])


def train(x: Floats, y: Floats, settings: Settings) -> Machine:
    labels = list(dict.fromkeys(y.astype(int).tolist())) if settings.type < ONE_CLASS else []
    if len(labels) == 1:
        raise EstimationError("Model is empty!")
    target = (y[:, None] == labels).argmax(axis=1) if labels else y
    _check(x, y, settings)
    index, vectors, counts, coefficients, intercepts = _solved(x, target, labels, settings)
    if not len(index):
        raise EstimationError("Model is empty!")
    if not np.isfinite(coefficients).all() or not np.isfinite(intercepts).all():
        raise EstimationError("the fit is not finite: the data may need scaling")
    counts = counts if labels else np.zeros(2, dtype=int)
    return Machine(vectors, index, coefficients.T, -intercepts, counts, np.array(labels, int))


def _kernel_values(x: Floats, vectors: Floats, s: Settings) -> Floats:
    if s.kernel == KERNELS.index("radial"):  # one product gives minus gamma times the squares
        own, others = (np.einsum("ij,ij->i", rows, rows) for rows in (x, vectors))
        left = np.column_stack((x, own, np.ones(len(x))))
        right = -s.gamma * np.vstack((-2 * vectors.T, np.ones(len(others)), others))
        return np.asarray(np.exp(powers := left @ right, out=powers))
    products = x @ vectors.T
    if s.kernel == KERNELS.index("linear"):
        return np.asarray(products)
    shifted = s.gamma * products + s.coef0
    return np.asarray(
        np.tanh(shifted) if KERNELS[s.kernel] == "sigmoid" else shifted ** int(s.degree)
    )


def class_pairs(count: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(count), 2))


def decision_values(machine: Machine, x: Floats, settings: Settings) -> Floats:
    """A column for each pair of classes, positive for the first of them; else one column."""
    weights = machine.coefficients
    if settings.type < ONE_CLASS:
        owner = np.repeat(np.arange(len(machine.counts)), machine.counts)
        weights = np.column_stack([
            (owner == i) * weights[:, j - 1] + (owner == j) * weights[:, i]
            for i, j in class_pairs(len(machine.counts))
        ])  # fmt: skip
    blocks = np.array_split(x, len(x) // max(_BLOCK_CELLS // len(weights), 256) + 1)
    values = [_kernel_values(block, machine.vectors, settings) @ weights for block in blocks]
    return np.asarray(np.concatenate(values) - machine.rho)


def predictions(machine: Machine, decisions: Floats, settings: Settings) -> Floats:
    if settings.type >= ONE_CLASS:
        return np.sign(decisions[:, 0]) if settings.type == ONE_CLASS else decisions[:, 0]
    votes = np.zeros((len(decisions), len(machine.labels)))
    for (i, j), column in zip(class_pairs(len(machine.labels)), decisions.T, strict=True):
        votes[:, i] += column > 0
        votes[:, j] += column <= 0
    return machine.labels[votes.argmax(axis=1)]


def folds(count: int, parts: int, uniform: Callable[[], float]) -> list[tuple[Indices, Indices]]:
    """The training and test rows of each part of a random split."""
    order = list(range(count))
    for i in range(count):
        j = i + int(uniform() * (count - i))
        order[i], order[j] = order[j], order[i]
    edges = itertools.pairwise(part * count // parts for part in range(parts + 1))
    return [(np.array(order[:a] + order[b:], int), np.array(order[a:b], int)) for a, b in edges]


def _sigmoid_fit(decisions: Floats, is_first: Floats) -> Floats:
    """Platt's A and B in `P(first) = 1 / (1 + exp(A f + B))`, after Lin and others (2007)."""
    ones, others = np.count_nonzero(is_first), np.count_nonzero(~is_first)
    target = np.where(is_first, (ones + 1) / (ones + 2), 1 / (others + 2))
    design = np.column_stack((decisions, np.ones(len(decisions))))

    def loss(point: Floats) -> float:
        return float(np.sum(target * (design @ point) + np.logaddexp(0, -design @ point)))

    point = np.array([0, np.log((others + 1) / (ones + 1))])
    for _ in range(100):
        p = 1 / (1 + np.exp(design @ point))
        if np.abs(gradient := (target - p) @ design).max() < 1e-5:
            break
        step = -np.linalg.solve(design.T * (p * (1 - p)) @ design + 1e-12 * np.eye(2), gradient)
        size = 1.0
        while (
            size > 1e-10
            and loss(point + size * step) >= loss(point) + 1e-4 * size * gradient @ step
        ):
            size /= 2
        point = point + size * step
    return point


def calibrate(
    x: Floats, y: Floats, labels: Indices, settings: Settings, uniform: Callable[[], float]
) -> Floats:
    """The sigmoid of each pair of classes, from five-fold cross-validated decision values."""
    sigmoids = []
    for i, j in class_pairs(len(labels)):
        rows = np.concatenate([np.flatnonzero(y == labels[side]) for side in (i, j)])
        decisions = np.zeros(len(rows))
        for kept, held in folds(len(rows), 5, uniform):
            is_first = y[rows[kept]] == labels[i]
            if is_first.all() or not is_first.any():
                decisions[held] = 1 if is_first.all() else -1
                continue
            ordered = rows[kept][np.argsort(~is_first, kind="stable")]
            machine = train(x[ordered], y[ordered], settings)
            decisions[held] = decision_values(machine, x[rows[held]], settings)[:, 0]
        sigmoids.append(_sigmoid_fit(decisions, y[rows] == labels[i]))
    return np.array(sigmoids)


def probabilities(decisions: Floats, sigmoids: Floats, count: int) -> Floats:
    """Class probabilities from the pairwise ones, by Wu, Lin and Weng's (2004) second method."""
    pairwise = np.clip(
        1 / (1 + np.exp(decisions * sigmoids[:, 0] + sigmoids[:, 1])), 1e-7, 1 - 1e-7
    )
    if count == 2:
        return np.column_stack((pairwise, 1 - pairwise))
    wins, (first, second) = np.zeros((len(decisions), count, count)), np.triu_indices(count, 1)
    wins[:, first, second], wins[:, second, first] = pairwise, 1 - pairwise
    q = np.eye(count) * np.sum(wins**2, axis=1)[:, None] - wins * wins.transpose(0, 2, 1)
    p = np.full((len(decisions), count), 1 / count)
    for _ in range(max(100, count)):
        qp = np.einsum("nij,nj->ni", q, p)
        is_open = np.abs(qp - np.sum(p * qp, axis=1, keepdims=True)).max(axis=1) >= 0.005 / count
        if not is_open.any():
            break
        for t in range(count):
            qp = np.einsum("nij,nj->ni", q, p)
            p[:, t] += is_open * (np.sum(p * qp, axis=1) - qp[:, t]) / q[:, t, t]
            p /= p.sum(axis=1, keepdims=True)
    return p
