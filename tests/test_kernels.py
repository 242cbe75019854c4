"""A kernel gives the same bits as Python and as machine code."""

import ctypes
import math
import os
import subprocess
import sys
import threading
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.estimation import distributions, foresight, kernels
from rlite.estimation.abreast import abreast, sum_abreast
from rlite.estimation.kernels import Callback, Kernel
from rlite.estimation.native import compiling, linking, llvm
from rlite.estimation.native.operands import KernelError
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.stream import RandomStream

WEIGHTS = (0.5, -2.0, 3.0)


class Window(NamedTuple):
    values: np.ndarray
    width: int


def arithmetic(a: int, b: int, x: float, y: float) -> tuple[int, int, float, float, float]:
    chosen = a if a < b <= 7 or not a else -b
    return a // b, a % b + abs(chosen), x // y, x % y, min(x, y, 0.5) * max(a, y)


def control_flow(window: Window, table) -> float:
    total = 0
    for i in range(len(window.values) - 1, -1, -window.width):
        if window.values[i] < 0:
            continue
        for weight in WEIGHTS:
            total += weight * window.values[i]
        table[i % table.shape[0], -1] += 1
        if total > 20:
            break
    return total


def fill(stream, sampler, parameters, result) -> None:
    for place in range(len(result)):
        result[place] = sampler(stream, *parameters)


def uses_a_set(x: float) -> float:
    return len({x})


def kernel_of(function):
    return Kernel(function, lambda *args: 0)


ARITHMETIC, CONTROL_FLOW = kernel_of(arithmetic), kernel_of(control_flow)
whole, real = st.integers(-50, 50), st.floats(-1e3, 1e3).filter(lambda x: abs(x) > 1e-3)


@given(whole, whole.filter(bool), real, real)
def test_arithmetic_is_pythons(a, b, x, y):
    assert ARITHMETIC.compiled((a, b, x, y)) == arithmetic(a, b, x, y)


@given(st.lists(real, max_size=12), st.integers(1, 3), st.sampled_from([np.int32, np.float64]))
def test_loops_and_arrays_are_pythons(values, width, dtype):
    window, tables = Window(np.array(values), width), np.zeros((2, 3, 2), dtype)
    assert CONTROL_FLOW.compiled((window, tables[0])) == control_flow(window, tables[1])
    assert (tables[0] == tables[1]).all()


def twice(f, x: float) -> float:
    return f(f(x))


def iterate(f, note, x: float) -> float:
    for turn in range(3):
        x = twice(f, x)
        note(turn, x)
    return x


def test_a_kernel_calls_back_and_stops_at_an_exception():
    notes, compiled = [], kernel_of(iterate).compiled
    note = Callback(lambda *numbers: notes.append(numbers))
    assert compiled((Callback(lambda x: 2 * x), note, 1.0)) == 64
    with pytest.raises(ValueError, match="math"):
        compiled((Callback(math.log), note, 100.0))
    assert [turn for turn, _ in notes] == [0, 1, 2, 0, 1]


def test_what_cannot_be_compiled_is_refused():
    with pytest.raises(KernelError, match="cannot compile"):
        kernel_of(uses_a_set).compiled((1.0,))
    with pytest.raises(KernelError, match="C-contiguous"):
        CONTROL_FLOW.compiled((Window(np.zeros(6)[::2], 1), np.zeros((3, 2))))


@pytest.mark.parametrize(
    ("sampler", "parameters"),
    [(continuous.gamma, (1.5, 2.0)), (counts.binomial, (200.0, 0.3)), (counts.poisson, (25.0,))],
)
def test_machine_code_leaves_the_stream_where_python_does(sampler, parameters):
    streams, results = [RandomStream(seed=5), RandomStream(seed=5)], np.empty((2, 3000))
    fill(streams[0], sampler, parameters, results[0])
    kernel_of(fill).compiled((streams[1], sampler, parameters, results[1]))
    np.testing.assert_allclose(*results, rtol=1e-15)  # numpy's logarithm may differ in a last bit
    assert streams[0].state().tolist() == streams[1].state().tolist()


def test_a_long_vector_gets_the_values_that_its_elements_do():
    x = np.linspace(-9, 9, 20001)
    expected = [distributions.pt.function(each, 3.5) for each in x[::500].tolist()]
    assert distributions.pt(x, 3.5)[::500].tolist() == expected


def multiply(x, by: int) -> None:
    for place in range(len(x)):
        x[place] *= by


def test_other_machine_code_can_call_a_function_of_arrays():
    x, word = np.arange(3.0), ctypes.c_int64
    function = ctypes.CFUNCTYPE(word, word, word, word)(linking.address(multiply, ("floats", int)))
    assert function(x.ctypes.data, len(x), 2) == 0
    assert x.tolist() == [0, 2, 4]


def test_an_overflow_gives_infinity():
    assert distributions.qlnorm(0.9, 800, 1) == math.inf


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """What is compiled while the cache, in `tmp_path`, starts empty."""
    monkeypatch.setenv("RLITE_CACHE", str(tmp_path))
    seen, object_code = [], compiling.object_code
    monkeypatch.setattr(compiling, "object_code", lambda *a: seen.append(a) or object_code(*a))
    return seen


def runs_afresh(*args):
    return kernel_of(arithmetic).compiled(args) == arithmetic(*args)


def test_code_is_compiled_once_for_each_form_of_arguments(compilations):
    assert runs_afresh(7, 2, 1.5, 0.5) and runs_afresh(9, 4, 2.5, 2.0)
    assert len(compilations) == 1
    assert runs_afresh(7, 2, 3, 0.5)
    assert len(compilations) == 2


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-1] + b"?"])
def test_a_damaged_cache_is_renewed(compilations, tmp_path, damage):
    assert runs_afresh(7, 2, 1.5, 0.5)
    (file,) = (tmp_path / "kernels").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert runs_afresh(7, 2, 1.5, 0.5) and runs_afresh(7, 2, 1.5, 0.5)
    assert len(compilations) == 2


def test_a_cache_that_cannot_be_written_is_done_without(compilations, tmp_path):
    (tmp_path / "kernels").write_text("a file, not a folder")
    assert runs_afresh(7, 2, 1.5, 0.5)


def test_another_process_uses_the_cache_until_the_source_changes(tmp_path):
    script = tmp_path / "scale.py"
    source = """
import sys, numpy
from rlite.estimation.kernels import Kernel
def scaled(x) -> float:
    return x[0] * %s
print(Kernel(scaled, len).compiled((numpy.ones(1),)), "rlite.estimation.native.boxing" in sys.modules)
"""

    def run():
        env = os.environ | {"RLITE_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, script], env=env, text=True).strip()

    script.write_text(source % "2")
    assert [run(), run()] == ["2.0 True", "2.0 False"]
    script.write_text(source % "30")
    assert run() == "30.0 True"


def first_sign(values) -> tuple[int, bool]:
    return len(values), values[0] > 0


def test_a_truth_value_comes_back_as_a_bool():
    count, is_positive = Kernel(first_sign, len).compiled((np.ones(2),))
    assert (count, type(count)) == (2, int)
    assert is_positive is True


def test_work_that_is_known_to_follow_brings_compiling_forward():
    once, often = (Kernel(first_sign, lambda values: 100) for _ in range(2))
    calls = [(np.ones(2),)]
    assert once.each(calls) == often.each(calls, rounds=10**6) == [(2, True)]
    assert often.entries
    assert not once.entries


def test_a_long_loop_brings_compiling_forward(monkeypatch):
    clock = iter(np.arange(1e9, 1e9 + 1, 0.002))
    for name in ("_began", "_expires", "_ends"):
        monkeypatch.setattr(foresight, name, 0.0)
    monkeypatch.setattr(foresight, "perf_counter", clock.__next__)
    usage = foresight.Usage()
    foresight.foresee(ahead=10.0, stretch=0.002)
    assert usage.expected() == 0
    usage.spent += 0.001  # half of the time since
    assert usage.expected() == pytest.approx(5, rel=0.01)
    next(clock)  # the loop has gone silent, so it is taken to have ended
    assert usage.expected() == usage.spent


def test_a_forecast_from_before_a_change_of_pace_is_dropped(monkeypatch):
    clock = iter(np.arange(1e9, 1e9 + 1, 0.002))
    for name in ("_began", "_expires", "_ends", "_outdated"):
        monkeypatch.setattr(foresight, name, 0.0)
    monkeypatch.setattr(foresight, "perf_counter", clock.__next__)
    usage = foresight.Usage()
    foresight.foresee(ahead=10.0, stretch=0.1)
    foresight.change_pace()
    foresight.foresee(ahead=10.0, stretch=0.1)  # this stretch began before the change
    usage.expected()
    usage.spent += 0.001
    assert usage.expected() == usage.spent


def total(values) -> float:
    result = 0.0
    for value in values:
        result += value
    return result


def test_busy_code_is_optimised_meanwhile(compilations):
    summed, values = Kernel(total, lambda values: 50_000), np.ones(200_000)
    assert {summed(values) for _ in range(300)} == {200_000}
    for thread in threading.enumerate():
        if thread.name == "rlite-optimiser":
            thread.join()
    assert [effort for _, effort in compilations] == [compiling.HASTY, compiling.THOROUGH]
    assert summed(values) == 200_000
    assert summed.final is not None


def test_short_calls_go_on_while_another_core_compiles(compilations, monkeypatch):
    waiting, summed = [], Kernel(total, lambda values: 100)
    monkeypatch.setattr(kernels, "CORES", 2)
    monkeypatch.setattr(kernels, "in_background", lambda *work: waiting.append(work))
    while not waiting:
        assert summed(np.ones(100)) == 100
    assert not compilations
    while not summed.entries:  # the other core never starts, so patience runs out
        assert summed(np.ones(100)) == 100
    work, *args = waiting[0]
    work(*args)
    assert len(compilations) == len(summed.entries) == 1


def rescale(table, weights, step: float) -> float:
    for i in abreast(len(weights)):
        table[1, i] -= step * weights[i] / 3
    return sum_abreast(table[1, i] * table[0, i] + 1 for i in range(len(weights)))


@pytest.mark.parametrize("effort", [compiling.HASTY, compiling.THOROUGH])
def test_turns_taken_abreast_give_pythons_bits(effort):
    rescaled, generator = kernel_of(rescale), np.random.default_rng(1)
    rescaled.effort = effort
    for count in range(30):
        ours, weights = generator.normal(size=(3, count)), generator.normal(size=count)
        theirs = ours.copy()
        assert rescaled.compiled((ours, weights, 0.7)) == rescale(theirs, weights, 0.7)
        assert (ours == theirs).all()


def test_faulty_assembly_is_refused():
    with pytest.raises(llvm.LLVMError):
        linking.machine_code("define i64 @entry() { ret double 0.0 }")


def test_two_threads_that_compile_one_routine_get_the_same_code(monkeypatch):
    both_started, compile_plain, found = threading.Barrier(2), linking._plain, []

    def together(*args):
        both_started.wait(10)
        return compile_plain(*args)

    def link():
        found.append(linking.address(counts.poisson, (RandomStream, float), compiling.HASTY))

    monkeypatch.setattr(linking, "_ENGINES", {})
    monkeypatch.setattr(linking, "_plain", together)
    threads = [threading.Thread(target=link) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found[0] == found[1]
