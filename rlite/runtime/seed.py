"""A session's random stream, and the variable `.Random.seed` that shows and sets its state."""

from __future__ import annotations

import numpy as np

from rlite.estimation.random.engines import ENGINES
from rlite.estimation.random.stream import RandomStream
from rlite.runtime.build import boxed
from rlite.runtime.environment import Binding, Environment
from rlite.runtime.errors import RError, not_supported
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.values import Integer, Value, type_of

SEED = ".Random.seed"
# In the order of their codes. A seed starts with kind + 100 * normal kind + 10000 * sample kind.
KINDS = (
    "Wichmann-Hill", "Marsaglia-Multicarry", "Super-Duper", "Mersenne-Twister", "Knuth-TAOCP",
    "user-supplied", "Knuth-TAOCP-2002", "L'Ecuyer-CMRG",
)  # fmt: skip
NORMAL_KINDS = (
    "Buggy Kinderman-Ramage", "Ahrens-Dieter", "Box-Muller", "user-supplied", "Inversion",
    "Kinderman-Ramage",
)  # fmt: skip
SAMPLE_KINDS = ("Rounding", "Rejection")


class LiveSeed(Binding):
    """Stands for `.Random.seed`, so that the vector is made only when something reads it."""

    __slots__ = ("stream",)

    def __init__(self) -> None:
        self.stream = RandomStream()

    def read(self, env: Environment, name: str) -> Integer:
        stream = self.stream
        code = KINDS.index(stream.kind) + (200 if stream.box_muller else 400)
        code += 0 if stream.rounding else 10000
        return Integer(np.concatenate(([code], stream.state()), dtype=np.int32))


def check_kinds(kind: str | None, normal_kind: str | None) -> None:
    if kind is not None and kind not in ENGINES:
        raise not_supported(f"the generator '{kind}'")
    if normal_kind not in (None, "Inversion", "Box-Muller"):
        raise not_supported(f"normal.kind = '{normal_kind}'")


def restore(r: Evaluator, stream: RandomStream, value: Value) -> None:
    """Put a stream in the state that a value of `.Random.seed` records."""
    seed = boxed(value)
    if not isinstance(seed, Integer) or not len(seed):
        r.warn(f"'{SEED}' is not an integer vector but of type '{type_of(value)}', so ignored")
        return stream.seed(None)
    code = seed.data.item(0)
    kind, normal_kind = code % 100, code // 100 % 100
    if not 0 <= code < 11000 or kind >= len(KINDS) or normal_kind >= len(NORMAL_KINDS):
        r.warn(f"'{SEED}[1]' is not a valid RNG kind so ignored")
        return stream.seed(None)
    check_kinds(KINDS[kind], NORMAL_KINDS[normal_kind])
    words = ENGINES[KINDS[kind]].words
    if 1 < len(seed) <= words:
        raise RError(f"'{SEED}' has wrong length")
    if stream.kind != KINDS[kind] or len(seed) == 1:
        stream.use_engine(KINDS[kind], None)
    if len(seed) > 1:
        stream.restore(seed.data[1 : words + 1].copy())
    stream.box_muller, stream.rounding = NORMAL_KINDS[normal_kind] == "Box-Muller", code < 10000


def draws_made(r: Evaluator) -> tuple[int, int] | None:
    """Something that changes with each random number used."""
    seed = r.global_env.vars.get(SEED)
    return seed.stream.progress if type(seed) is LiveSeed else None


def random_stream(r: Evaluator) -> RandomStream:
    """The session's stream, after any assignment to `.Random.seed` or removal of it."""
    variables = r.global_env.vars
    if type(live := variables.get(SEED)) is LiveSeed:
        return live.stream
    live = r.state(LiveSeed)
    if SEED in variables:
        restore(r, live.stream, r.global_env.get(SEED))
    else:
        live.stream.seed(None)
    variables[SEED] = live
    return live.stream


def current_seed(r: Evaluator) -> Integer:
    """The value of `.Random.seed`, which is made if the session has none yet."""
    random_stream(r)
    return r.global_env.get(SEED)
