"""Properties of the optimisers, smoothers and time series methods, on seeded random data."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rlite.estimation.kernels import CallingKernel
from rlite.estimation.optimize.bounded import bounded_bfgs
from rlite.estimation.optimize.newton import Tuning, projected_minimum
from rlite.estimation.optimize.problem import Stopping
from rlite.estimation.optimize.quadrature import OK, integrate
from rlite.estimation.optimize.surface import surface_of
from rlite.estimation.series import arima, arima_likelihood, state_space, structural
from rlite.estimation.series.autoregression import autocovariances, psi_weights
from rlite.estimation.smoothing.interpolation import cubic_spline, hyman_spline
from rlite.estimation.smoothing.local_lines import LocalLines, neighbour_radius
from rlite.estimation.smoothing.loess import LocalModel, fit_loess, grow_tree
from rlite.estimation.smoothing.lowess import lowess
from rlite.estimation.smoothing.resistant import running_median
from rlite.estimation.smoothing.smoothing_spline import SplineProblem


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def test_bounded_minimisers_agree_on_a_convex_quadratic(rng):
    root, target = rng.normal(size=(8, 5)), rng.normal(size=8) * 3
    bounds, start = (np.full(5, -0.5), np.full(5, 0.7)), np.zeros(5)

    def squares(x):
        return float(((root @ x - target) ** 2).sum())

    def slopes(x):
        return 2 * (root @ x - target) @ root

    limited = bounded_bfgs(squares, slopes, start, bounds, Stopping(relative=1e-15))
    tuning = Tuning(np.ones(5), shortest_step=1e-12)
    projected, _ = projected_minimum(
        surface_of(squares, None, 5, bounds=bounds), None, start, tuning
    )
    assert limited.x == pytest.approx(projected.x, abs=1e-5)
    assert np.clip(limited.x - slopes(limited.x), *bounds) == pytest.approx(limited.x, abs=1e-5)


MINIMISERS = """f <- function(x) sum(100 * (x[-1] - x[-3]^2)^2 + (1 - x[-3])^2); s <- c(-1, 1, 0.3)
    invisible(dput(list(
        lapply(c("Nelder-Mead", "BFGS", "CG"), function(m) optim(s, f, method = m, hessian = TRUE)),
        optim(s, f, method = "L-BFGS-B", upper = 0.7), nlm(f, s), nlminb(s, f, upper = 0.7),
        optimize(function(v) cos(v), c(0, 6)), uniroot(function(v) cos(v), c(0, 3))
    ), control = "digits17"))"""


def test_minimisers_take_the_same_steps_in_machine_code(r, monkeypatch):
    monkeypatch.setattr(CallingKernel, "__call__", lambda self, *args: self._interpreted(args))
    expected = r(MINIMISERS)
    monkeypatch.setattr(CallingKernel, "__call__", lambda self, *args: self.compiled(args))
    assert r(MINIMISERS) == expected
    assert "boom" in r.error("optim(1:2, function(p) if (p[1] < 0.5) stop('boom') else sum(p^2))")


def test_an_integral_is_within_its_error_bound(rng):
    shape = rng.uniform(0.2, 6)
    found = integrate(lambda x: x ** (shape - 1) * np.exp(-x), 0, math.inf, 1e-6, 0)
    assert found.outcome == OK
    assert abs(found.value - math.gamma(shape)) <= found.error


def test_a_spline_reproduces_a_cubic(rng):
    x, at, cubic = np.sort(rng.uniform(size=9)), rng.uniform(-1, 2, 20), rng.normal(size=4)
    spline = cubic_spline(x, np.polyval(cubic, x), "fmm")
    assert spline(at) == pytest.approx(np.polyval(cubic, at), abs=1e-6)


def test_a_hyman_spline_is_monotone(rng):
    spline = hyman_spline(np.arange(10.0), np.cumsum(rng.exponential(size=10) ** 3))
    assert (np.diff(spline(np.linspace(0, 9, 500))) >= -1e-12).all()


def test_lowess_sums_its_windows_alike_by_loop_and_by_matrix(rng, monkeypatch):
    x, y = np.sort(rng.normal(size=40).round(1)), rng.standard_t(2, 40)
    by_matrix = lowess(x, y, 0.3, 2, 0.05)
    monkeypatch.setattr("rlite.estimation.smoothing.local_lines._KEPT_CELLS", 0)
    np.testing.assert_allclose(lowess(x, y, 0.3, 2, 0.05), by_matrix, atol=1e-9)


def test_lowess_ignores_an_outlier_on_a_line(rng):
    x = np.sort(rng.uniform(size=60))
    y = 2 * x + rng.normal(size=60) / 1000
    y[30] += 50
    assert lowess(x, y, 2 / 3, 6, 0.01) == pytest.approx(2 * x, abs=0.01)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_loess_reproduces_a_plane(rng, d):
    x = rng.uniform(size=(80, d))
    y = 1 + x @ rng.normal(size=d)
    model = LocalModel(x, rng.uniform(1, 2, 80), 0.5, 2, np.arange(d), np.arange(d))
    assert fit_loess(model, y, grow_tree(model, 0.2), 1, "none", True).fitted == pytest.approx(y)


def test_a_spline_leverage_is_the_pull_of_its_own_response(rng):
    x, weights, place = np.linspace(0, 1, 15), rng.uniform(0.5, 2, 15), rng.integers(15)
    fit = SplineProblem(x, np.eye(15)[place], weights, x).fit(1e-3)
    assert fit.fitted()[place] == pytest.approx(fit.leverages()[place])
    assert fit.df == pytest.approx(fit.leverages().sum())


def test_autocovariances_by_fourier_transform_are_the_direct_ones(rng):
    x = rng.normal(size=(400, 2))
    assert autocovariances(x, 300)[:50] == pytest.approx(autocovariances(x, 49))


def test_the_arma_filter_gives_the_gaussian_likelihood(rng):
    phi, theta, y = rng.uniform(-0.45, 0.45, 2), rng.normal(size=3), rng.normal(size=30)
    psi = psi_weights(phi, theta, 400)
    gamma, lags = np.correlate(psi, psi, "full")[399:], np.arange(30)
    covariance = gamma[abs(lags - lags[:, None])]
    run = state_space.kalman_filter(y, phi, theta, np.empty(0), 0.0)
    assert run.squares == pytest.approx(y @ np.linalg.solve(covariance, y))
    assert run.log_variances == pytest.approx(np.linalg.slogdet(covariance)[1])


def test_the_arima_filter_equals_the_general_one_across_gaps(rng):
    polynomials = rng.uniform(-0.45, 0.45, 2), rng.uniform(-0.3, 0.3, 1), np.array([1.0, 0, 1, -1])
    y = np.cumsum(rng.normal(size=120))
    y[rng.integers(1, 120, 4)] = np.nan
    start = state_space.kalman_filter(np.empty(0), *polynomials, 1e6)
    matrices = state_space.system_matrices(*polynomials)
    system = structural.System(*matrices, 0.0, start.state, start.posterior, start.prior)
    general = structural.run_filter(y, system, 1)
    expected = general.errors / np.sqrt(general.variances)
    found = state_space.kalman_filter(y, *polynomials, 1e6).residuals
    assert found == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_a_saved_nonlinear_fit_still_predicts(r):
    r("fit <- nls(rate ~ Vm * conc / (K + conc), Puromycin, list(Vm = 200, K = 0.05))")
    r("saveRDS(fit, 'fit.rds'); new <- data.frame(conc = 1)")
    assert r("predict(readRDS('fit.rds'), new)") == r("predict(fit, new)")


def test_arima_objectives_are_the_same_as_machine_code(rng):
    orders = arima_likelihood.Orders(3, 1, 1, 1, 4, *rng.integers(2, size=2).tolist())
    model = arima.Model(rng.normal(size=40), rng.normal(size=(40, 2)), orders, 1e6)
    par = rng.normal(size=8) / 4
    for kernel, choice in (
        (arima_likelihood.exact_sums, True),
        (arima_likelihood.conditional_variance, 12),
    ):
        args = par, choice, model.series, model.space
        assert kernel.compiled(args) == kernel.function(*args)


def test_one_forecast_suits_the_compiled_filter(rng):
    system = structural.structural_system(2, 1, rng.uniform(size=3), 0.0, 1.0)
    by_column = replace(system, disturbance=np.asfortranarray(system.disturbance))
    assert structural.run_filter(np.full(1, np.nan), by_column, 0).priors.flags.c_contiguous


def test_nodes_stand_in_for_the_points_of_a_long_window(rng):
    x, y = np.sort(rng.standard_t(3, 40_000).round(3)), rng.normal(size=40_000)
    at, weights = x[::400].copy(), rng.uniform(size=len(x))
    lines = LocalLines(x, at, neighbour_radius(x, at, 20_000))
    assert lines.condensed
    condensed, lines.condensed = lines.fit(y, weights), None
    assert condensed == pytest.approx(lines.fit(y, weights), abs=1e-11)


@pytest.mark.parametrize("width", [5, 7, 31, 101, 199, 201])
def test_running_medians_of_long_series_are_those_of_each_window(width):
    x, half = np.random.default_rng(width).integers(0, 500, 70_001) / 7, width // 2
    places = np.r_[half : half + 99, 32_700:32_900, len(x) - half - 99 : len(x) - half]
    expected = [np.median(x[at - half : at + half + 1]) for at in places]
    assert running_median(x, width)[places].tolist() == expected
