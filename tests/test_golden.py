from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

GOLDEN = Path(__file__).parent / "golden"


def blas_routines():
    return {each.get("architecture") for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize(
    "script", sorted(GOLDEN.rglob("*.R")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_prints_what_gnu_r_prints(r, script, names_restored):
    if script.stem == "last-bits" and blas_routines() != {"Haswell"}:
        pytest.skip("its round-off was recorded with OpenBLAS's routines for Haswell")
    expected = script.with_suffix(".out").read_text(encoding="utf-8", errors="surrogateescape")
    assert r(script.read_text(encoding="utf-8")) == expected
