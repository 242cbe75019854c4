"""Random forests, whose numbers cannot be compared with GNU R's."""

import subprocess
import sys

import numpy as np
import pytest

from rlite.estimation.learning import forest, voting
from rlite.estimation.random.stream import RandomStream

SIGNAL = """
    library(randomForest); set.seed(1)
    d <- data.frame(a = runif(200) * 1e-9, noise = runif(200), f = gl(4, 1, 200))
    d$y <- 5e9 * d$a + 3 * (d$f %in% c(1, 3)) + rnorm(200, sd = 0.1)
"""


def test_regression_finds_the_signal_at_any_scale(r):
    r(
        SIGNAL
        + """
        fit <- randomForest(y ~ ., d, ntree = 40, mtry = 2, importance = TRUE)
        stopifnot(
          tail(fit$rsq, 1) > 0.9,
          apply(importance(fit), 2, which.min) == 2,
          all.equal(tail(fit$mse, 1), mean((predict(fit) - d$y)^2)),
          is.na(predict(fit, transform(d[1, ], a = NA))))"""
    )


def test_local_importance_is_each_cases_share(r):
    r(
        SIGNAL
        + """
        fit <- randomForest(y ~ ., d, ntree = 100, localImp = TRUE)
        local <- fit$localImportance
        far <- abs(d$a - mean(d$a)) > 4e-10
        stopifnot(
          identical(dimnames(local), list(c("a", "noise", "f"), rownames(d))),
          abs(rowMeans(local) - fit$importance[, 1]) < 0.1,
          mean(local["a", far]) > 1.5 * mean(local["a", !far]))"""
    )


@pytest.mark.parametrize(("more", "ratio"), [("", 3), (", replace = FALSE", 1.87)])
def test_weights_are_the_chances_of_being_drawn(r, more, ratio):
    drawn = r(f"""
        library(randomForest); set.seed(1); w <- rep(c(1, 3), 75)
        fit <- randomForest(Species ~ ., iris, ntree = 200, weights = w, keep.inbag = TRUE{more})
        cat(sum(fit$inbag[w == 3, ]) / sum(fit$inbag[w == 1, ]))""")
    assert float(drawn) == pytest.approx(ratio, rel=0.05)


def test_the_seed_fixes_the_forest_and_it_survives_saving(r):
    r("""
        library(randomForest)
        grow <- function(seed) { set.seed(seed); randomForest(Species ~ ., iris, ntree = 20) }
        fit <- grow(1); saveRDS(fit, "fit.rds")
        stopifnot(
          identical(fit$votes, grow(1)$votes), !identical(fit$votes, grow(2)$votes),
          identical(predict(readRDS("fit.rds"), iris), predict(fit, iris)),
          tail(fit$err.rate[, "OOB"], 1) < 0.1, sum(fit$confusion[, 1:3]) == 150,
          all.equal(unname(rowSums(predict(fit, iris, type = "prob"))), rep(1, 150)))""")


def test_reports(r):
    shown = r("""
        library(randomForest); set.seed(1)
        fit <- randomForest(iris[1:4], iris$Species, iris[1:4], iris$Species, keep.forest = TRUE, ntree = 10)
        fit; plot(fit); varImpPlot(fit)
        effect <- partialPlot(fit, iris, Petal.Width, "setosa", n.pt = 2)$y
        stopifnot(effect[1] > effect[2])""")
    assert "OOB estimate of  error rate" in shown
    assert "Test set error rate" in shown


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("randomForest(Ozone ~ ., airquality)", "missing values in object"),
        ("randomForest(Species ~ ., iris[1:100, ])", "empty classes"),
        ("randomForest(Species ~ ., iris, classwt = 1:2)", "a positive weight for each class"),
        ("predict(randomForest(iris[1:2], iris$Species, ntree = 2), iris[3:4])", "missing in"),
    ],
)
def test_bad_input_is_refused(r, call, message):
    assert message in r.error(f"library(randomForest); {call}")


def test_a_forest_tree_as_a_table_predicts_as_the_forest_does(r):
    r("""
        library(randomForest); set.seed(1)
        d <- transform(mtcars[c("mpg", "wt", "cyl", "gear")], gear = factor(gear))
        fit <- randomForest(mpg ~ ., d, ntree = 3, mtry = 3, nodesize = 1)
        tree <- getTree(fit, 2)
        follow <- function(case, node = 1) {
          if (tree[node, "status"] == -1) return(tree[node, "prediction"])
          value <- case[[tree[node, "split var"]]]; point <- tree[node, "split point"]
          left <- if (is.factor(value)) point %/% 2^(as.integer(value) - 1) %% 2 else value <= point
          follow(case, tree[node, 2 - left])
        }
        d$wt <- d$wt + 1e-4; d$cyl <- d$cyl + 1e-4
        stopifnot(
          sapply(1:32, function(i) follow(d[i, -1])) ==
            predict(fit, d, predict.all = TRUE)$individual[, 2],
          treesize(fit)[2] == sum(tree[, "status"] == -1),
          varUsed(fit, by.tree = TRUE)[, 2] == tabulate(tree[, "split var"], 3)
        )
    """)


def test_tuning_a_forest_tries_both_sides_of_the_default(r):
    r("""
        library(randomForest); set.seed(1)
        tried <- tuneRF(iris[1:4], iris$Species, ntreeTry = 10, plot = FALSE)
        stopifnot(tried[, "mtry"] == c(1, 2, 4), tried[, "OOBError"] < 0.2)
    """)


def test_a_heavier_class_is_predicted_more_often(r):
    r("""
        library(randomForest); set.seed(1)
        d <- data.frame(x = rnorm(200), y = gl(2, 100))
        fit <- randomForest(y ~ x, d, ntree = 20, nodesize = 30, classwt = c(9, 1))
        stopifnot(mean(fit$predicted == 1, na.rm = TRUE) > 0.8)
    """)


@pytest.mark.parametrize("classes", [0, 3])
def test_importance_is_the_loss_from_shuffling_a_whole_column(classes):
    generator = np.random.default_rng(1)
    x = generator.normal(size=(60, 3))
    y = np.digitize(x[:, 0] + x[:, 1], (-1, 1)) * 1.0 if classes else x[:, 0] * x[:, 1]
    in_bag = forest.draw_bags(RandomStream(seed=1), (3, 60), [(np.arange(60), 60)], True)
    trees = forest.grow(x, y, None, in_bag, forest.Settings(classes, 2, 1), 1).trees
    found = voting.permutation_losses(trees, in_bag, x, y, classes, RandomStream(seed=2))[1, :, -1]
    owners, rows, donors = voting.shuffled_rows(in_bag, RandomStream(seed=2))
    held, donors = rows[owners == 1], donors[owners == 1]
    assert sorted(donors) == held.tolist() != donors.tolist()

    def loss(cases):
        gaps = voting.descend(trees, cases)[1][1] - y[held]
        return np.mean(gaps != 0 if classes else gaps**2)

    for column in range(3):
        changed = x[held]
        changed[:, column] = x[donors, column]
        assert found[column] == pytest.approx(loss(changed) - loss(x[held]))


@pytest.mark.parametrize(
    ("classes", "node_size", "leaves"), [(0, 5, None), (3, 9, None), (0, 1, 6)]
)
def test_a_tree_is_the_one_that_scikit_learn_fits_to_its_bag(classes, node_size, leaves):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    generator = np.random.default_rng(2)
    x = generator.normal(size=(200, 1)).astype(np.float32).astype(float)
    y = np.sin(3 * x[:, 0]) + generator.normal(size=200) / 3
    y = np.digitize(y, (-0.5, 0.5)) * 1.0 if classes else y
    in_bag = forest.draw_bags(RandomStream(seed=1), (1, 200), [(np.arange(200), 200)], True)
    grown = forest.grow(x, y, None, in_bag, forest.Settings(classes, 1, node_size, leaves), 1)
    rows = np.repeat(np.arange(200), in_bag[0])
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    fit = kind(min_samples_split=node_size + 1, max_leaf_nodes=leaves).fit(x[rows], y[rows])
    assert voting.descend(grown.trees, x)[1][0] == pytest.approx(fit.predict(x))
    assert grown.purity == pytest.approx(200 * fit.tree_.compute_feature_importances(False))


EMBEDDING = """
import pickle, sys
from rlite.session import Session

Session().run('''
    randomForest::randomForest(Species ~ ., iris, ntree = 2)$ntree
    e1071::svm(Species ~ ., iris)$tot.nSV''')
put_off = ("sklearn", "scipy.sparse", "scipy.special", "scipy.linalg", "scipy.stats")
assert not [name for name in sys.modules if name.startswith(put_off)]

import scipy.sparse, scipy.special, sklearn.ensemble, sklearn.svm

x, y = scipy.sparse.csr_matrix([[0.0, 1], [1, 0], [2, 1], [3, 0]]), [0, 0, 1, 1]
fit = sklearn.ensemble.RandomForestClassifier(3, criterion="entropy", bootstrap=False).fit(x, y)
assert pickle.loads(pickle.dumps(fit)).predict(x).tolist() == y
assert fit.decision_path(x)[0].shape[0] == 4
assert sklearn.svm.SVC().fit(x.toarray(), y).predict(x.toarray()).tolist() == y
assert isinstance(fit[0].tree_, sklearn.tree._tree.Tree)
assert scipy.special._ufuncs.gamma(4) == 6
"""


def test_fits_import_little_and_leave_scikit_learn_whole_for_the_host():
    subprocess.run([sys.executable, "-W", "error", "-c", EMBEDDING], check=True)


def test_proximity_counts_the_held_out_pairs_that_share_a_leaf():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 2)).astype(np.float32).astype(float)
    in_bag = rng.poisson(1, (20, 30))
    trees = forest.grow(x, x[:, 0], None, in_bag, forest.Settings(0, 1, 5), 1).trees
    leaves, is_held = voting.descend(trees, x)[0], in_bag == 0
    pairs = (leaves[:, None] == leaves[..., None]) & is_held[:, None] & is_held[..., None]
    expected = pairs.sum(axis=0) * (1 - np.eye(30))
    assert np.array_equal(voting.shared_leaves(trees, x, ~is_held), expected)


def test_imputation_fills_only_the_gaps_and_beats_the_median(r):
    r("""
        library(randomForest); set.seed(1); pdf(NULL)
        gaps <- iris; lost <- c(1:3, 101:103); gaps$Petal.Length[lost] <- NA
        filled <- rfImpute(Species ~ ., gaps, iter = 2, ntree = 50)
        miss <- function(d) mean(abs(d$Petal.Length - iris$Petal.Length)[lost])
        stopifnot(all.equal(filled[-lost, names(iris)], iris[-lost, ]),
          miss(filled) < miss(na.roughfix(gaps)) / 3)
        fit <- randomForest(Species ~ ., iris, ntree = 50, proximity = TRUE)
        stopifnot(identical(dim(MDSplot(fit, iris$Species)$points), c(150L, 2L)),
          mean(margin(fit) > 0) > 0.9)
    """)


@pytest.mark.parametrize("classes", [0, 3])
def test_totals_are_those_of_the_single_trees(classes):
    rng = np.random.default_rng(2)
    x, new = rng.normal(size=(60, 2)).astype(np.float32).astype(float), rng.normal(size=(1500, 2))
    y, new[7, 1] = np.digitize(x[:, 0], (-0.5, 0.5)) * 1.0 if classes else x[:, 0], np.nan
    trees = forest.grow(
        x, y, None, rng.poisson(1, (9, 60)), forest.Settings(classes, 1, 1), 1
    ).trees
    tally, values = voting.Tally(trees, new, None, np.ones(classes)), voting.descend(trees, new)[1]
    each = values[..., None] == np.arange(classes) if classes else np.nan_to_num(values)[..., None]
    assert np.allclose(tally.totals, each.sum(axis=0))
    assert tally.times.tolist() == (values == values).sum(axis=0).tolist()
