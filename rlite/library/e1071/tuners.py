"""`tune` for particular models, whose settings to try are given as arguments."""

from __future__ import annotations

from typing import Any

from rlite.library.api import Dots, Evaluator, MatchedCall, Promise, Value, builtin
from rlite.library.e1071.tuning import with_call
from rlite.runtime.build import named_list
from rlite.runtime.code import Call, Symbol
from rlite.runtime.language import called
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import RList

# For each model: the function that fits it, and the settings that may have several values.
_MODELS = {
    "svm": ("e1071::svm", "degree gamma coef0 cost nu class.weights epsilon"),
    "knn": ("e1071::knn.wrapper", "k l"),
    "nnet": ("nnet::nnet", "size decay"),
    "randomForest": ("randomForest::randomForest", "nodesize mtry ntree"),
    "rpart": (
        "e1071::rpart.wrapper",
        "minsplit minbucket cp maxcompete maxsurrogate usesurrogate xval maxdepth",
    ),
}


def _tuned(r: Evaluator, call: Call, model: str, x: Value, dots: Dots, **more: Any) -> Value:
    function, names = _MODELS[model][0], _MODELS[model][1].split()
    ranges = {name: dots.get(name) for name in names if dots.get(name) is not None}
    fit = Promise.of(r.find_function(function), Symbol(function.partition("::")[2]))
    result = r.call("e1071::tune", fit, x, dots.without(*names), ranges=ranges, **more)
    best = with_call(result["best.model"], called(call, f"best.{model}"))
    return result if model == "knn" else with_parts(result, {"best.model": best})


@builtin("tune.svm(x, y = NULL, data = NULL, ...)")
def tune_svm(r: Evaluator, call: MatchedCall, x: Value, y: Value, data: Value, dots: Dots) -> Value:
    """`tune` for `svm`, over the values given for its cost and its kernel's parameters."""
    return _tuned(r, call, "svm", x, dots, train_y=y, data=data)


def _declare_best(model: str) -> None:
    @builtin(f"best.{model}(x, tunecontrol = tune.control(), ...)")
    def best(r: Evaluator, call: MatchedCall, x: Value, tunecontrol: Value, dots: Dots) -> Value:
        """The best model that the `tune` function of the same name finds."""
        result = r.call(f"e1071::tune.{model}", x, dots, tunecontrol=tunecontrol)
        return with_call(result["best.model"], call)


for _model in ("svm", "nnet", "randomForest", "rpart"):
    _declare_best(_model)


@builtin("tune.randomForest(x, y = NULL, data = NULL, ...)")
def tune_forest(
    r: Evaluator, call: MatchedCall, x: Value, y: Value, data: Value, dots: Dots
) -> Value:
    """`tune` for `randomForest`, over the values given for `nodesize`, `mtry` and `ntree`."""
    return _tuned(r, call, "randomForest", x, dots, train_y=y, data=data)


@builtin("predict.tuned(object, newdata)")
def predict_tuned(r: Evaluator, object: RList, newdata: Value) -> Value:
    """The classes or the numbers that a tree or a network predicts."""
    has_classes = object["lev"] is not None or object.attr("ylevels") is not None
    return r.call("predict", object, newdata, **({"type": "class"} if has_classes else {}))


@builtin(
    "tune.nnet(x, y = NULL, data = NULL, trace = FALSE, tunecontrol = tune.control(nrepeat = 5),"
    " ...)"
)
def tune_network(
    r: Evaluator, call: MatchedCall, x: Value, y: Value, data: Value, trace: bool,
    tunecontrol: Value, dots: Dots,
) -> Value:  # fmt: skip
    """`tune` for `nnet`, over the values given for `size` and `decay`."""
    more = {"tunecontrol": tunecontrol, "predict_func": r.find_function("e1071::predict.tuned")}
    return _tuned(r, call, "nnet", x, dots, train_y=y, data=data, trace=trace, **more)


@builtin("rpart.wrapper(formula, data, ...)")
def rpart_wrapper(r: Evaluator, formula: Value, data: Value, dots: Dots) -> Value:
    """`rpart`, as `tune.rpart` calls it."""
    return r.call("rpart::rpart", formula, dots, data=data)


@builtin("tune.rpart(formula, data, na.action = na.omit, predict.func = NULL, ...)")
def tune_tree(
    r: Evaluator, call: MatchedCall, formula: Value, data: Value, na_action: Value,
    predict_func: Value, dots: Dots,
) -> Value:  # fmt: skip
    """`tune` for `rpart`, over the values given for the settings of `rpart.control`."""
    predict = predict_func or r.find_function("e1071::predict.tuned")
    more = {"data": data, "na_action": na_action, "predict_func": predict}
    return _tuned(r, call, "rpart", formula, dots, **more)


@builtin("knn.wrapper(x, y, k = 1, l = 0, ...)")
def knn_wrapper(x: Value, y: Value, k: Value, l_: Value, dots: Dots) -> Value:
    """The arguments of `knn`, kept as a model that `tune` can fit."""
    others = {name or "": value for name, value in dots.items()}
    return named_list({"train": x, "cl": y, "k": k, "l": l_, **others})


@builtin("predict.knn.wrapper(object, newdata)")
def predict_knn(r: Evaluator, object: RList, newdata: Value) -> Value:
    """Classify new rows with the arguments that `knn.wrapper` kept."""
    given = Dots(object.data, tuple(name for name, _ in object.items()))
    return r.call("class::knn", given.without("call"), test=newdata)


@builtin("tune.knn(x, y, k = NULL, l = NULL, ...)")
def tune_knn(
    r: Evaluator, call: MatchedCall, x: Value, y: Value, k: Value, l_: Value, dots: Dots
) -> Value:
    """`tune` for `knn`, over the values given for `k` and `l`."""
    given = Dots([k, l_, *dots], ("k", "l", *(name for name, _ in dots.items())))
    predict = r.find_function("e1071::predict.knn.wrapper")
    return _tuned(r, call, "knn", x, given, train_y=y, predict_func=predict)
