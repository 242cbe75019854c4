from pathlib import Path

import pytest

GOLDEN = Path(__file__).parent / "golden"


@pytest.mark.parametrize(
    "script", sorted(GOLDEN.rglob("*.R")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_prints_what_gnu_r_prints(r, script, names_restored):
    expected = script.with_suffix(".out").read_text(encoding="utf-8", errors="surrogateescape")
    assert r(script.read_text(encoding="utf-8")) == expected
