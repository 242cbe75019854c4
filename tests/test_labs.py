"""The example labs print what GNU R printed for them, and draw their plots."""

from pathlib import Path

import pytest

LABS = Path(__file__).parents[1] / "examples" / "labs"


@pytest.mark.parametrize("lab", sorted(LABS.glob("*.R")), ids=lambda path: path.stem)
def test_a_lab_prints_what_gnu_r_prints(r, lab, tmp_path):
    assert r(lab.read_text(encoding="utf-8")) == lab.with_suffix(".out").read_text(encoding="utf-8")
    r("invisible(dev.off())")
    assert (tmp_path / "Rplots.pdf").read_bytes().startswith(b"%PDF")
