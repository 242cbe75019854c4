"""Random forests, whose numbers cannot be compared with GNU R's."""

import numpy as np
import pytest

from rlite.estimation.learning import forest
from rlite.estimation.random.sampling import sample_positions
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
        fit <- randomForest(iris[1:4], iris$Species, iris[1:4], iris$Species, ntree = 10)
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
    bag = generator.integers(60, size=60)
    (grown,) = forest.grow(x, y, None, [bag], forest.Settings(classes, 2, 1), 1)
    found = forest.permutation_losses([grown], x, y, classes, RandomStream(seed=2))[0, :, -1]
    held = grown.in_bag == 0
    shuffle = sample_positions(RandomStream(seed=2), int(held.sum()))

    def loss(cases):
        gaps = forest.descend([grown.tree], cases)[1][0] - y[held]
        return np.mean(gaps != 0 if classes else gaps**2)

    for column in range(3):
        changed = x[held]
        changed[:, column] = changed[shuffle, column]
        assert found[column] == pytest.approx(loss(changed) - loss(x[held]))
