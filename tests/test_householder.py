"""The blocked ways through a QR decomposition agree with the plain ones."""

import runpy

import numpy as np
import pytest

from rlite.estimation import bare_lapack
from rlite.estimation.blocks import Dense, upper_inverse
from rlite.estimation.experiments import is_experiment, refitted
from rlite.estimation.householder import column_norms, decompose, decompose_in_order, rebuilt
from rlite.estimation.least_squares import least_squares


@pytest.mark.parametrize("shape", [(300, 70), (70, 70), (70, 90)])
def test_reflecting_a_matrix_is_reflecting_each_column(shape):
    random = np.random.default_rng(1)
    x, y = random.normal(size=shape), random.normal(size=(shape[0], 80))
    x[:, 5], x[:, 40] = 0, x[:, 1] - x[:, 2]
    qr = decompose(x)
    for reflect in (qr.qy, qr.qty):
        assert np.allclose(reflect(y), np.array([reflect(column) for column in y.T]).T)


def test_inverse_of_a_large_triangle():
    triangle = np.linalg.qr(np.random.default_rng(2).normal(size=(400, 201)), mode="r")
    assert np.allclose(upper_inverse(triangle) @ triangle, np.eye(201))


@pytest.mark.parametrize("size", [1e-200, 1.0, 1e200])
def test_norms_of_long_columns_neither_overflow_nor_vanish(size):
    with np.errstate(over="ignore"):
        assert column_norms(np.full((900, 2), size)) / size == pytest.approx([30, 30])


def test_public_functions_can_stand_in_for_the_bare_routines(monkeypatch):
    monkeypatch.delattr(np.linalg, "_umath_linalg")
    checked, bare = runpy.run_path(bare_lapack.__file__), vars(bare_lapack)
    assert checked["inverse_of"] is not bare["inverse_of"]
    x = np.random.default_rng(3).normal(size=(9, 4))
    for name in ("inverse_of", "upper_cholesky"):
        assert np.allclose(checked[name](x.T @ x), bare[name](x.T @ x))
        with np.errstate(invalid="ignore"):
            assert np.isnan([each[name](np.ones((2, 2))) for each in (checked, bare)]).all()
    first, second = x.copy(), x.copy()
    checked["reduce_in_place"](first)
    bare["reduce_in_place"](second)
    assert np.allclose(first, second)
    assert np.allclose(np.triu(first).T @ np.triu(first), x.T @ x)


@pytest.mark.parametrize("seed", range(3))
def test_reflections_rebuilt_from_the_triangle_are_those_made_one_by_one(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 3, 30_000)[:, None] == np.arange(3)
    x = np.column_stack((groups, rng.normal(5, 2, (len(groups), 3))))
    factor = np.linalg.qr(x, "r") * rng.choice((-1, 1), (6, 1))
    quick, plain = rebuilt(Dense(x), None, factor), decompose_in_order(x, np.arange(6), 6)
    np.testing.assert_allclose(quick.qr, plain.qr, rtol=1e-11, atol=1e-13)
    np.testing.assert_allclose(quick.qraux, plain.qraux, rtol=1e-13)


@pytest.mark.parametrize("seed", range(8))
def test_an_experiment_is_refitted_to_the_same_solution(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(-1, 2, (24, 5)).astype(float)
    x, y = Dense(np.c_[codes, codes[:, 0]]), random.normal(50, 9, (24, 1)).round(1)
    assert is_experiment(x, y)
    assert not is_experiment(x, y + 1e9)
    solution, residuals = least_squares(x, y)
    again, own = refitted(x, y, solution, residuals)
    assert again is not solution
    np.testing.assert_allclose(own, residuals, atol=1e-12)
    np.testing.assert_allclose(again.effects, solution.effects, atol=1e-12)
    np.testing.assert_allclose(again.coefficients, solution.coefficients, atol=1e-12)
