"""Properties of clustering and nearest neighbours on generated input."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist

from rlite.estimation.learning import neighbours
from rlite.estimation.learning.neighbours import neighbour_totals
from rlite.estimation.multivariate import distances, hierarchy, kmeans, medoids

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from(["single", "complete", "average", "ward.D2"]))
def test_tree_heights_are_those_of_scipy(seed, method):
    x = np.random.default_rng(seed).normal(size=(12, 3))
    np.testing.assert_allclose(distances.pairwise(x), pdist(x))
    tree = hierarchy.agglomerate(pdist(x), np.ones(12), method)
    np.testing.assert_allclose(tree.height, linkage(x, method.removesuffix(".D2"))[:, 2])


@given(seeds, st.sampled_from(["Hartigan-Wong", "Lloyd", "MacQueen"]))
def test_each_point_ends_nearest_its_own_centre(seed, algorithm):
    x = np.random.default_rng(seed).normal(size=(30, 2))
    (fit,) = kmeans.k_means(x, x[None, :3], algorithm, 100)
    assert cdist(x, fit.centres).argmin(axis=1).tolist() == list(fit.cluster)


@given(seeds, st.integers(1, 10))
def test_neighbours_are_the_nearest(seed, k):
    train, test = np.random.default_rng(seed).normal(size=(2, 10, 2))
    nearest = cdist(test, train).argsort(axis=1).argsort(axis=1) < k
    np.testing.assert_array_equal(neighbour_totals(train, np.eye(10), test, k, False), nearest)


@given(seeds, st.integers(1, 6), st.booleans(), st.sampled_from([1, 8]))
def test_the_matrix_product_finds_the_neighbours_that_the_loop_does(seed, k, leaves_out, digits):
    train, test = np.random.default_rng(seed).normal(1e4, size=(2, 20, 2)).round(digits)
    arguments = train, np.eye(20), None if leaves_out else test, k
    with mock.patch.object(neighbours, "_FEW_CELLS", 0):
        found = neighbour_totals(*arguments)
    np.testing.assert_array_equal(found, neighbour_totals(*arguments))


def test_distances_in_blocks_are_those_of_scipy():
    x = np.random.default_rng(1).normal(size=(600, 3))
    np.testing.assert_allclose(distances.pairwise(x), pdist(x))
    np.testing.assert_allclose(distances.pairwise(x, "manhattan"), pdist(x, "cityblock"))
    expected = pdist(x / np.ptp(x, axis=0), "cityblock") / 3
    np.testing.assert_allclose(medoids.gower(x, "III", np.ones(3)), expected)


def test_starts_that_share_the_cores_end_as_they_do_alone():
    x = np.random.default_rng(1).normal(size=(1500, 2))
    starts = x[:12].reshape(4, 3, 2)
    for start, fit in zip(starts, kmeans.k_means(x, starts, "Hartigan-Wong", 20), strict=True):
        (alone,) = kmeans.k_means(x, start[None], "Hartigan-Wong", 20)
        np.testing.assert_array_equal(fit.cluster, alone.cluster)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("shape", [(2, 70), (40, 9), (256, 70)])
def test_distances_in_blocks_have_the_bits_of_the_loop(metric, shape):
    x = np.random.default_rng(1).normal(size=shape)
    looped, blocked = np.empty((2, len(x) * (len(x) - 1) // 2))
    distances._FILL.compiled((x, 0, len(x), distances.METRICS.index(metric), 2.0, looped))
    distances.fill_by_blocks(x, 0, len(x), getattr(distances, f"_{metric}"), blocked)
    assert looped.tolist() == blocked.tolist()
