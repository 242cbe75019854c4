"""Clusters. A worker has its own workspace and random stream, and takes its turn in the session."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Between,
    Count,
    Dots,
    Environment,
    Evaluator,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    method,
)  # fmt: skip
from rlite.library.parallel.streams import KIND, drawing_from, next_stream
from rlite.runtime.attributes import names_of
from rlite.runtime.build import class_attr, integers, name_attrs
from rlite.runtime.code import Closure, Function
from rlite.runtime.coerce import as_items
from rlite.runtime.seed import current_seed
from rlite.runtime.values import Array, RList, length

_CLASSES = ("SOCKcluster", "cluster")


class Workspace(Environment):
    """A worker's variables. A forked worker sees the session's too; any other only the packages."""

    __slots__ = ("is_stopped", "seed")

    def __init__(self, r: Evaluator, is_forked: bool) -> None:
        super().__init__(r.global_env if is_forked else r.global_env.parent)
        self.seed: Value = None
        self.is_stopped = False

    def received(self, r: Evaluator, value: Any) -> Any:
        """A function of the session's workspace looks for its variables in the worker's."""
        if isinstance(value, Dots):
            return Dots([self.received(r, each) for each in value], value.names)
        if isinstance(value, Closure) and value.env is r.global_env:
            return Closure(value.definition, self, value.attrs)
        return value

    def run(self, r: Evaluator, job: Callable[[], Value]) -> Value:
        """What a worker prints is not shown."""
        if self.parent is not r.global_env:
            self.parent = r.global_env.parent  # packages may have been attached since
        r.out.sinks.append(silence := lambda text: None)
        try:
            with drawing_from(r, self.seed):
                result = job()
                self.seed = current_seed(r)
                return result
        finally:
            r.out.sinks.remove(silence)

    def call(self, r: Evaluator, function: Value, *args: Any) -> Value:
        sent = [self.received(r, each) for each in (function, *args)]
        return self.run(r, partial(r.call, *sent))


def _workers(cl: Value) -> list[Workspace]:
    workers = cl.data if isinstance(cl, RList) else []
    if not workers or not all(isinstance(each, Workspace) for each in workers):
        raise RError("not a valid cluster")
    if any(each.is_stopped for each in workers):
        raise RError("invalid connection: the cluster has been stopped")
    return workers


@builtin('makeCluster(spec = 2L, type = "PSOCK", ...)', aliases=("makePSOCKcluster",))
def make_cluster(r: Evaluator, spec: Annotated[int, Between(1, 1024)], type: str) -> RList:
    """A cluster of workers. They take turns, so results are R's but come no sooner."""
    workers = [Workspace(r, type == "FORK") for _ in range(spec)]
    return RList(workers, {"class": class_attr(_CLASSES)})


@builtin("makeForkCluster(nnodes = 2L, ...)")
def make_fork_cluster(r: Evaluator, nnodes: Annotated[int, Between(1, 1024)]) -> RList:
    """A cluster whose workers see the variables of the session."""
    return make_cluster(r, nnodes, "FORK")


@builtin("stopCluster(cl)", visible=False)
def stop_cluster(cl: Value) -> None:
    """End a cluster's workers."""
    for worker in _workers(cl):
        worker.vars.clear()
        worker.is_stopped = True


@method("print.SOCKcluster(x, ...)", visible=False)
def print_cluster(r: Evaluator, x: RList) -> Value:
    """Say how many workers a cluster has."""
    r.out.line(f"socket cluster with {len(x)} nodes on host ‘localhost’")
    return x


@builtin("clusterExport(cl, varlist, envir = .GlobalEnv)", visible=False)
def cluster_export(r: Evaluator, cl: Value, varlist: Strings, envir: Environment) -> None:
    """Copy variables to each worker."""
    for worker in _workers(cl):
        for name in varlist:
            worker.set(name, worker.received(r, envir.lookup(name)))


@builtin("clusterSetRNGStream(cl, iseed = NULL)", visible=False)
def set_streams(r: Evaluator, cl: Value, iseed: Value) -> None:
    """Give each worker its own repeatable stream of random numbers."""
    with drawing_from(r, current_seed(r)):
        r.call("set.seed", iseed, KIND)
        seed = current_seed(r)
    for worker in _workers(cl):
        worker.seed, seed = seed, next_stream(seed.data)


@builtin("clusterEvalQ(cl, expr)")
def cluster_eval(r: Evaluator, cl: Value, expr: Quoted) -> RList:
    """The value of an expression in each worker."""
    return RList([worker.run(r, partial(r.eval, expr, worker)) for worker in _workers(cl)])


@builtin("clusterCall(cl, fun, ...)")
def cluster_call(r: Evaluator, cl: Value, fun: Function, dots: Dots) -> RList:
    """The result of one call in each worker."""
    return RList([worker.call(r, fun, dots) for worker in _workers(cl)])


def _dealt(r: Evaluator, cl: Value, fun: Value, jobs: Sequence[Sequence[Any]]) -> list[Any]:
    """The jobs go round the workers in order."""
    workers = _workers(cl)
    return [workers[k % len(workers)].call(r, fun, *args) for k, args in enumerate(jobs)]


@builtin("clusterApply(cl, x, fun, ...)", aliases=("clusterApplyLB",))
def cluster_apply(r: Evaluator, cl: Value, x: Value, fun: Function, dots: Dots) -> RList:
    """Apply a function to each element, handing the elements round the workers."""
    return RList(_dealt(r, cl, fun, [(item, dots) for item in as_items(r.call("as.list", x))]))


def _shares(count: int, parts: int) -> list[Array]:
    """Equal stretches from the first position to the last, a little widened at the ends."""
    positions = np.arange(1, count + 1)
    if parts == 1 or count == 1:
        return [positions]
    margin = min((count - 1) / 1000, 0.4 * count / parts)
    edges = np.linspace(1 - margin, count + margin, parts + 1)
    return np.split(positions, np.searchsorted(positions, edges[1:-1], "right"))


@builtin("splitIndices(nx, ncl)")
def split_indices(nx: Count, ncl: Annotated[int, Between(1, 10**6)]) -> RList:
    """The numbers from 1 to `nx`, in `ncl` stretches of about equal length."""
    return RList(list(map(integers, _shares(nx, ncl))))


@builtin("clusterSplit(cl, seq)")
def cluster_split(r: Evaluator, cl: Value, seq: Value) -> RList:
    """A vector in one stretch for each worker."""
    return RList([r.call("[", seq, share) for share in _shares(length(seq), len(_workers(cl)))])


@builtin("parLapply(cl, X, fun, ...)", aliases=("parLapplyLB",))
def par_lapply(r: Evaluator, cl: Value, x: Value, fun: Function, dots: Dots) -> RList:
    """As `lapply`, with one stretch of the elements for each worker."""
    items = r.call("as.list", x)
    jobs = [(part, fun, dots) for part in cluster_split(r, cl, items)]
    results = [item for part in _dealt(r, cl, "lapply", jobs) for item in part]
    return RList(results, name_attrs(names_of(items)))


@builtin("parSapply(cl, X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE)", aliases=("parSapplyLB",))
def par_sapply(
    r: Evaluator, cl: Value, x: Value, fun: Function, dots: Dots, simplify: Value, use_names: bool
) -> Value:
    """As `sapply`, with one stretch of the elements for each worker."""
    results = par_lapply(r, cl, x, fun, dots)
    if use_names and results.names is None and r.call("is.character", x):
        results = r.call("names<-", results, x)
    return r.call("sapply", results, "identity", simplify=simplify)


@builtin("parApply(cl, X, MARGIN, FUN, ...)")
def par_apply(r: Evaluator, cl: Value, x: Value, margin: Value, fun: Function, dots: Dots) -> Value:
    """As `apply`, with one stretch of the slices for each worker."""
    slices = r.call("c", r.call("apply", x, margin, "identity", simplify=False))
    results = iter(par_lapply(r, cl, slices, fun, dots))

    def next_result(part: Value) -> Value:
        return next(results)

    return r.call("apply", x, margin, Builtin("result(part)", next_result))
