import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.runtime.identity import identical
from rlite.syntax.deparse import deparse
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import is_incomplete, parse, parse_one
from rlite.syntax.table import TABLE_FILE, build_table

ATOMS = ["x", "`a b`", "1.5", "2L", "1e-20", "'s\\n'", "TRUE", "NULL", "NA_character_", "é"]
OPERATORS = ["+", "-", "*", "/", "^", ":", "%in%", "%%", "&", "||", "~", "<-"]
FORMS = [
    "({0})", "-{0}", "!{0}", "f({0}, k = {1})", "({0})[{1}, ]", "({0})[[{1}]]", "({0})$a", "({0} == {1})",
    "if ({0}) {1}", "if ({0}) ({1}) else {0}", "function(a, b = {0}) {1}", "{{{0}; {1}}}", "while ({0}) {1}",
    *(f"{{0}} {operator} {{1}}" for operator in OPERATORS),
]  # fmt: skip
CODE = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
)
PIECES = [*ATOMS, *OPERATORS, *"()[]{},;=\n\\_$@'\"`#%?", "[[", "|>", "if", "else", "function", "for", "in", "r'(", "0x", " "]  # fmt: skip


@given(CODE)
def test_code_survives_deparse_and_parse(text):
    code = parse_one(text)
    assert identical(parse_one("\n".join(deparse(code))), code)


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), min_size=20)
)
def test_any_text_parses_or_is_a_syntax_error(texts):
    for text in texts:
        try:
            assert isinstance(parse(text), list)
        except ParseError as error:
            assert error.message.endswith("^")


@pytest.mark.parametrize(
    "text",
    [
        "1 +",
        "f(1,",
        "{ a",
        "x[[1]",
        "'open",
        "`open",
        'r"(open"',
        "if (a)",
        "function(x)",
        "x |>",
        "a$",
    ],
)
def test_unfinished_code_is_incomplete(text):
    assert is_incomplete(text)


@pytest.mark.parametrize(
    "text", ["1", "", "# note", "a b (", "1 + )", "if (a) b\nelse", "x ]", "'\\q'"]
)
def test_finished_or_wrong_code_is_not_incomplete(text):
    assert not is_incomplete(text)


def test_a_syntax_error_shows_line_column_and_caret():
    with pytest.raises(ParseError) as caught:
        parse("x <- 1\ny <- c(1 2)\n", "lab.R")
    assert caught.value.message.splitlines() == [
        "lab.R:2:10: unexpected numeric constant",
        "2: y <- c(1 2)",
        "            ^",
    ]


def test_the_stored_table_is_the_one_that_lark_makes_from_the_grammar():
    assert json.loads(TABLE_FILE.read_bytes()) == build_table(), "run scripts/index.py"
