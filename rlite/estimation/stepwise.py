"""Stepwise choice of terms by F to enter and F to remove (Efroymson, 1960)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.correlation_regression import SINGULAR, Moments
from rlite.estimation.distributions import pf

_NO_COLUMNS = np.empty(0, dtype=np.intp)


class Term(NamedTuple):
    columns: Indices
    requires: frozenset[int]  # the terms that must be in the model with it, as a and b for a:b


class Step(NamedTuple):
    enters: bool
    term: int
    f: float
    df: tuple[int, int]
    r_squared: float  # after the step

    @property
    def log_p(self) -> float:
        return float(pf(self.f, *map(float, self.df), lower=False, logged=True))


def _strongest_first(steps: list[Step]) -> list[Step]:
    """F values compare only on equal degrees of freedom; otherwise their p-values do."""
    if len({step.df for step in steps}) > 1:
        return sorted(steps, key=lambda step: (step.log_p, -step.f))
    return sorted(steps, key=lambda step: -step.f)


class Search:
    """A model that changes one term at a time; `chosen` lists its terms in order of entry."""

    def __init__(
        self, data: Moments, terms: Sequence[Term], penalty: float, tolerance: float
    ) -> None:
        self.data, self.terms = data, terms
        self.matrix = data.damped(penalty)
        self.tolerance = max(tolerance, SINGULAR)
        self.chosen: list[int] = []

    def _columns(self, chosen: Sequence[int]) -> Indices:
        return np.concatenate([_NO_COLUMNS, *(self.terms[term].columns for term in chosen)])

    def _blocks(self, chosen: Sequence[int]) -> Iterator[tuple[int, slice]]:
        start = 0
        for term in chosen:
            end = start + len(self.terms[term].columns)
            yield term, slice(start, end)
            start = end

    def _is_tolerable(self, chosen: Sequence[int]) -> bool:
        """A term's tolerance is 1 less its largest squared canonical correlation with the rest."""
        columns = self._columns(chosen)
        matrix = self.matrix[np.ix_(columns, columns)]
        try:
            root = np.linalg.inv(np.linalg.cholesky(matrix))
        except np.linalg.LinAlgError:
            return False
        inverse = root.T @ root
        inflations = [
            inverse[at, at].item()
            if at.stop - at.start == 1
            else np.linalg.eigvals(inverse[at, at] @ matrix[at, at]).real.max()
            for _, at in self._blocks(chosen)
        ]
        return bool(max(inflations) * self.tolerance <= 1 + 1e-12 and inverse.max() < 1 / SINGULAR)

    def _may_enter(self, term: int) -> bool:
        return term not in self.chosen and self.terms[term].requires.issubset(self.chosen)

    def admit_all(self) -> None:
        """Enter every term in turn that the tolerance allows."""
        everything = list(range(len(self.terms)))
        if everything and self._is_tolerable(everything):
            self.chosen = everything
        for term in everything:
            if self._may_enter(term) and self._is_tolerable([*self.chosen, term]):
                self.chosen.append(term)

    def _entries(self) -> Iterator[Step]:
        columns = self._columns(self.chosen)
        root = np.linalg.cholesky(self.matrix[np.ix_(columns, columns)])
        explained = np.linalg.solve(root, self.matrix[columns])
        with_response = self.matrix[-1] - explained[:, -1] @ explained
        spread = self.matrix.diagonal() - (explained**2).sum(axis=0)
        unexplained = float(with_response[-1])
        for term in filter(self._may_enter, range(len(self.terms))):
            own = self.terms[term].columns
            df = self.data.residual_df(len(columns) + len(own))
            if df < 1 or unexplained < SINGULAR or not len(own) or spread[own].min() < SINGULAR:
                continue
            if len(own) == 1:
                gain = float(with_response[own[0]] ** 2 / spread[own[0]])
            else:
                block = self.matrix[np.ix_(own, own)] - explained[:, own].T @ explained[:, own]
                gain = _quadratic(block, with_response[own])
            left = max(unexplained - gain, 0)
            yield Step(True, term, _f_ratio(gain, len(own), left, df), (len(own), df), 1 - left)

    def _removals(self) -> Iterator[Step]:
        columns = self._columns(self.chosen)
        inverse = np.linalg.inv(self.matrix[np.ix_(columns, columns)])
        beta = inverse @ self.matrix[columns, -1]
        unexplained = max(1 - float(beta @ self.matrix[columns, -1]), 0)
        df = self.data.residual_df(len(columns))
        needed = {other for term in self.chosen for other in self.terms[term].requires}
        for term, at in self._blocks(self.chosen):
            if term not in needed:
                loss, width = _quadratic(inverse[at, at], beta[at]), at.stop - at.start
                f = _f_ratio(loss, width, unexplained, df)
                yield Step(False, term, f, (width, df), max(1 - unexplained - loss, 0))

    def steps(self, f_enter: float | None, f_remove: float | None) -> Iterator[Step]:
        """Take steps until none is left; a limit of None turns that direction off."""
        seen = {frozenset(self.chosen)}
        while step := self._next_step(f_enter, f_remove):
            after = frozenset(self.chosen) ^ {step.term}
            if after in seen:  # terms of unequal degrees of freedom could go round for ever
                return
            seen.add(after)
            (self.chosen.append if step.enters else self.chosen.remove)(step.term)
            yield step

    def _next_step(self, f_enter: float | None, f_remove: float | None) -> Step | None:
        if f_remove is not None and (weak := [s for s in self._removals() if s.f < f_remove]):
            return _strongest_first(weak)[-1]
        if f_enter is None:
            return None
        strong = _strongest_first([step for step in self._entries() if step.f >= f_enter])
        return next((s for s in strong if self._is_tolerable([*self.chosen, s.term])), None)


def _quadratic(matrix: Floats, vector: Floats) -> float:
    """v' M⁻¹ v."""
    if len(vector) == 1:
        return float(vector[0] ** 2 / matrix[0, 0])
    return float(vector @ np.linalg.lstsq(matrix, vector, rcond=SINGULAR)[0])


def _f_ratio(change: float, width: int, unexplained: float, df: int) -> float:
    if unexplained < SINGULAR / 100:  # a perfect fit: a term either matters or does not
        return np.inf if change > SINGULAR else 0.0
    return change / width / (unexplained / df)
