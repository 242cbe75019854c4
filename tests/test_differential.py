"""The generator and the comparison of scripts/differential.py."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

from rlite.syntax.parser import parse_one

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "differential.py"))


def test_every_pattern_makes_code_that_parses():
    grammar = SCRIPT["Grammar"].read(SCRIPT["PATTERNS"].read_text(encoding="utf-8"))
    cases = list(islice(grammar.cases(seed=1), len(grammar.patterns)))
    assert len({case.pattern for case in cases}) > 300
    for case in cases:
        assert parse_one("{" + case.code + "}").args


@pytest.mark.parametrize(
    ("expected", "found", "kind"),
    [
        ("[1] 1\n@type double", "[1] 1\n@type double", None),
        ("[1] 1\n@type double", "[1] 2\n@type double", "wrong output"),
        ("[1] 1\n@type double", "[1] 1\n@type integer", "wrong type"),
        ("[1] 1 0\n@type double", "[1] 1 2.2e-16\n@type double", "round-off"),
        ("\n@error no", "\n@error other words", None),
        ("\n@error no", "[1] 1\n@type double", "missing error"),
        ("\n@error no", "\n@error rlite cannot handle these arguments", "internal error"),
        ("[1] 1\n@type double", "\n@error no", "needless error"),
        ("[1] 1\n@type double", None, "crash"),
    ],
)
def test_differences_are_told_apart(expected, found, kind):
    assert SCRIPT["difference"](expected, found) == kind
