"""The command keeps OpenBLAS on one thread, but for large work."""

import os
import subprocess
import sys

import pytest

PROBE = """
from rlite.estimation import blas
blas.start_on_one_thread()
blas._free_cores = lambda: 2
import numpy, threadpoolctl
def threads():
    found = threadpoolctl.threadpool_info()
    return max([each["num_threads"] for each in found if each["internal_api"] == "openblas"] or [0])
print(threads(), blas.for_work(1e3, threads)(), blas.for_work(1e9, threads)(), threads())
"""


def thread_counts(probe=PROBE, **chosen):
    others = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    printed = subprocess.check_output([sys.executable, "-c", probe], env=others | chosen)
    if not all(counts := list(map(int, printed.split()))):
        pytest.skip("numpy does not use OpenBLAS here")
    return counts


def test_only_large_work_gets_the_free_cores():
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    before, small, large, after = thread_counts()
    assert before == small == after == 1
    assert large == 2 or cores == 1


def test_a_busy_machine_keeps_large_work_on_one():
    assert thread_counts(PROBE.replace("lambda: 2", "lambda: 1")) == [1, 1, 1, 1]


def test_work_that_waited_for_a_core_keeps_the_next_on_one():
    waiting = "import time; blas.for_work(1e9, time.sleep)(0.05)\nprint("
    assert thread_counts(PROBE.replace("print(", waiting)) == [1, 1, 1, 1]


def test_a_users_own_choice_stands():
    assert thread_counts(OPENBLAS_NUM_THREADS="1") == [1, 1, 1, 1]
