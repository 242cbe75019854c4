from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.files import converter, even_table, table
from rlite.files.rows import RowFormat, row_blocks
from rlite.library.base import scan
from rlite.runtime.build import doubles, integers, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import NA_INTEGER, NA_REAL

CLEAN = "name,age,score\nAna,21,3.5\nBo,NA,12.25\nCy,23,-1\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(r, content, arguments=""):
    Path("a.csv").write_bytes(content.encode(errors="surrogateescape"))
    return r.attempt(f'dput(read.csv("a.csv"{arguments}))')


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("\ufeff" + CLEAN, ""),
        (CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (SEMICOLONS, 'sep = ";", dec = ","'),
        (CLEAN.replace(",", "\t"), 'sep = "\\t"'),
        ("sep=;\n" + SEMICOLONS, 'sep = ";", skip = 1, dec = ","'),
        ("Marks of 2024\n\n" + CLEAN, "skip = 2"),
        ("Marks,,\n,,\n" + CLEAN, "skip = 2"),
        ("Marks, first term;;\n" + SEMICOLONS + ";;\n", 'sep = ";", skip = 1, that 1 row'),
        (CLEAN + ",,\n  \n", "2 rows of bare separators"),
        (CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1), "ends of the rows"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(r, content, note):
    expected = read(r, CLEAN)[1]
    succeeded, result, messages = read(r, content)
    assert succeeded and result == expected
    assert note in messages and messages.count("\n") == bool(note)


@pytest.mark.parametrize(
    ("content", "arguments", "names"),
    [
        (SEMICOLONS.replace(",", "."), ', sep = ","', '"name.age.score"'),
        ("note\nyes; no\nmaybe\nnever\n", "", '"note"'),
        ("a,b;c\n1,x;y\n2,z;w\n", "", '"a" "b.c"'),
        ('"x"\n"r1",1.5\n"r2",2\n', "", '"x"'),
        ("Marks,,\n" + CLEAN, ", skip = 0", '"Marks" "X" "X.1"'),
    ],
)
def test_what_r_reads_properly_or_is_told_stays_so(r, content, arguments, names):
    Path("a.csv").write_text(content)
    assert r(f'cat(dQuote(names(read.csv("a.csv"{arguments})), FALSE))') == names


def test_one_column_of_decimal_commas(r):
    assert "c(1.5, 1.25, 3)" in read(r, "x\n1,5\n1,25\n3\n")[1]


@pytest.mark.parametrize(
    ("content", "succeeds", "cause"),
    [
        (CLEAN + "Di,24,1,5\n", False, "line 5 has 4 fields, not 3"),
        (CLEAN + CLEAN[15:] + '"a\nb",1,2\nDi,24,1,5\n', False, "line 10 has 4 fields, not 3"),
        (CLEAN + "Di,24\n", True, "line 5 has 2 fields, not 3"),
        (CLEAN + CLEAN[15:] + 'Di,24,5"\n', False, "opens on line 8 is never closed"),
        ("a;b\tc\nx;y\tz\n", False, "line 1 could be split at"),
        ("a\tb\nx\t1,234\n", True, "decimals or thousands"),
        (CLEAN + "Di,24,n/a\n", True, "'score' is text because of \"n/a\" in row 4"),
        (CLEAN.replace("\n", ",\n"), True, "a separator that ends each line"),
        (CLEAN + "Di ,24,1\n", True, "keeps its blanks"),
        (CLEAN + "Zo\udceb,24,1\n", True, "fileEncoding"),
    ],
)
def test_a_doubtful_file_gets_its_cause(r, content, succeeds, cause):
    succeeded, _, messages = read(r, content)
    assert succeeded == succeeds and cause in messages


def read_in_stretches(patch, size):
    """Have even a short table read as a long one is."""
    for module in (table, scan):
        patch.setattr(module, "LONG_TEXT", 0)
    patch.setattr(converter, "LONG", 20 if size else 100)
    patch.setattr(even_table, "STRETCH", size)
    patch.setattr(even_table, "_STRETCH_OF_COLUMN", 20)


FIELDS = ["1", "-2", "+3", "4 ", "1.0", "2.5e3", "NA", "", "T", "x", "0x1F", "3000000000", "Inf",
          '"a,b"', '"7"', '"say ""hi"""', 'a"b"', "é", "NaN", "1e", "2024-01-31", '"a\nb"', '"a"b', "1e+05",
          " 5", " NA", "-nan(ind)", "\ty ", '" z"']  # fmt: skip
READINGS = [
    "read.csv(text = lines)",
    "read.csv(text = lines, strip.white = TRUE)",
    'scan(text = lines, what = list("", ""), sep = ",", quiet = TRUE)',
    'scan(text = lines, what = list(0, NULL), sep = ",", skip = 1, quiet = TRUE)',
]


@given(
    st.lists(st.lists(st.sampled_from(FIELDS), min_size=2, max_size=2), max_size=4),
    st.sampled_from(READINGS),
)
def test_every_way_of_reading_agrees(shared_r, rows, reading):
    lines = ["a,b", *["1,2"] * 201, *map(",".join, rows)]
    shared_r.session.machine.global_env.set("lines", strings(lines))
    code = f"d <- try({reading}, silent = TRUE); dput(if (is.list(d)) lapply(d, tail, 6))"
    general = shared_r(code.replace("lines", "lines, allowEscapes = TRUE"))
    assert shared_r(code) == general
    for stretch in (10**6, 0):
        with pytest.MonkeyPatch.context() as patch:
            read_in_stretches(patch, stretch)
            assert shared_r(code) == general


@given(st.lists(st.text(',"\n;# xé\\', max_size=5).map("a{}".format), min_size=1, max_size=6))
def test_written_text_reads_back(shared_r, texts):
    shared_r.session.machine.global_env.set("x", strings(texts))
    code = """
        d <- data.frame(n = seq_along(x), x)
        cat(identical(read.csv(text = capture.output(write.csv(d, row.names = FALSE))), d))"""
    assert shared_r(code) == "TRUE"


def test_blocks_of_numbers_are_written_as_single_ones_are(shared_r):
    random = np.random.default_rng(1)
    spread = random.normal(size=4000) * 10.0 ** random.integers(-5, 18, 4000)
    edges = [0, -0.0, NA_REAL, np.inf, 1e5, 1.2e6, 0.01, 0.1 + 0.2, 99999.99999999999, 1e15 - 1]
    powers = 10.0 ** np.arange(-3, 17)
    rounded = np.round(spread, 2), np.round(spread, -5), np.nextafter(powers, 0), powers
    whole = integers([0, NA_INTEGER, 100000, -(2**31) + 1, *random.integers(-(10**5), 10**5, 300)])
    for column in (doubles(np.concatenate([spread, edges, *rounded])), whole):
        written, expected = shared_r.session.perform(
            lambda column=column: (
                "".join(row_blocks([column], RowFormat(",", "\n", "NA", "."))),
                [as_strings(each)[0] for each in column.elements()],
            )
        )
        assert written.split() == [text or "NA" for text in expected]
        assert as_strings(column).tolist() == expected


@pytest.mark.parametrize(
    ("reader", "content", "advice"),
    [
        ("read.csv2", CLEAN, 'need sep = ","'),
        ("read.csv2", "Marks;;\n" + SEMICOLONS, "need skip = 1"),
        ("read.csv2", SEMICOLONS + ";;\n", "bare separators"),
        ("read.csv2", CLEAN.replace(",", ";"), "'score' is text because of \"3.5\""),
        ("read.table", CLEAN, 'need sep = ","'),
        ("read.table", CLEAN.replace(",", "\t").replace("Bo", "Bo Li"), 'need sep = "\\t"'),
        ("read.csv", 'pay\n"$1,200.50"\n"$900"\n', 'because of "$1,200.50" in row 1'),
        ("read.csv", "n,group\n1, a\n2, b\n", "strip.white"),
        ("read.csv", CLEAN + "Total,44,14.75\n", '"Total", is read as data'),
    ],
)
def test_a_likely_misreading_is_named(r, reader, content, advice):
    Path("a.txt").write_text(content)
    assert advice in r.attempt(f'd <- {reader}("a.txt", header = TRUE)')[2]


@pytest.mark.parametrize("reader", ["read.table", "read.csv", "read.csv2"])
@pytest.mark.parametrize("data", ["iris", "mtcars", "airquality", "data.frame(Sys.Date())"])
def test_a_file_that_r_wrote_gets_no_advice(r, reader, data):
    writer = reader.replace("read", "write")
    assert r.attempt(f'{writer}({data}, "a.txt"); d <- {reader}("a.txt")') == (True, "", "")


def test_a_header_read_as_data_is_named(r):
    assert "header = TRUE" in r.attempt('d <- read.table(text = c("age", 21:29))')[2]


def test_a_date_with_its_year_last_is_not_misread_silently(r):
    assert 'format = "%d/%m/%Y"' in r.attempt('d <- as.Date("31/01/2024")')[2]
    assert r.attempt('d <- as.Date("2024/01/31")')[2] == ""


PIECES = [*FIELDS, *",,,;;\t \n\n\n\r\"'#\\|", "1,5", "sep=;\n", "\ufeff", "\udce9", "\0", "a,b\n"]
ARGUMENTS = ["header = TRUE", "header = FALSE", 'sep = ";"', 'dec = ","', "skip = 1", "nrows = 2",
             "fill = TRUE", "flush = TRUE", 'quote = ""', "strip.white = TRUE", "row.names = 1",
             "blank.lines.skip = FALSE", "stringsAsFactors = TRUE", "allowEscapes = TRUE",
             'colClasses = c("numeric", "NULL")', 'col.names = c("a", "b")', 'na.strings = ""',
             "skipNul = TRUE", 'fileEncoding = "latin1"', "check.names = FALSE"]  # fmt: skip


@pytest.mark.parametrize("stretch", [None, 10**6, 0])
def test_any_text_gives_a_table_or_an_r_error(r, monkeypatch, stretch):
    if stretch is not None:
        read_in_stretches(monkeypatch, stretch)
    random, tables = Random(1), 0
    for _ in range(600):
        text = random.choice(["", CLEAN]) + "".join(random.choices(PIECES, k=random.randrange(25)))
        Path("a.txt").write_bytes(text.encode(errors="surrogateescape"))
        reader = random.choice(["read.csv", "read.csv", "read.csv2", "read.table", "read.delim"])
        code = ", ".join([f'{reader}("a.txt"', *random.sample(ARGUMENTS, random.randrange(4))])
        succeeded, is_even, messages = r.attempt(f"d <- {code}); cat(all(lengths(d) == nrow(d)))")
        assert "cannot handle" not in messages, (text, code)
        assert is_even == "TRUE" * succeeded, (text, code)
        tables += succeeded
    assert tables > 150


def test_an_even_table_is_read_at_once_as_it_is_by_lines(r, monkeypatch):
    random, evens = Random(2), []
    fields = [
        *FIELDS,
        '""',
        '"a b"',
        '"two\nlines"',
        " x ",
        "  ",
        ' "y " ',
        '"it\'s"',
        "'q r'",
        '"#"',
        "#",
        '"a\\"',
    ]

    def even_columns(*arguments, find=table.even_columns):
        evens.append(find(*arguments))
        return evens[-1]

    monkeypatch.setattr(table, "even_columns", even_columns)
    read_in_stretches(monkeypatch, 0)
    for _ in range(400):
        reader, sep = random.choice(
            [("csv", ","), ("table", " "), ("table", " \t"), ("delim", "\t")]
        )
        width = random.randrange(1, 4)
        rows = [random.choices(fields, k=width * (random.random() < 0.9)) for _ in range(3)]
        text = "\n".join(map(sep.join, [["a"] * width] * 5 + rows)) + random.choice(["", "\n"])
        Path("a.txt").write_text(text, encoding="utf-8")
        code = (
            f'dput(read.{reader}("a.txt", {random.choice(["", "strip.white = TRUE", *ARGUMENTS])}))'
        )
        monkeypatch.setattr(table, "LONG_TEXT", 10**6)
        expected = r.attempt(code)
        monkeypatch.setattr(table, "LONG_TEXT", 0)
        assert r.attempt(code) == expected, (text, code)
    assert sum(map(bool, evens)) > 150


@pytest.mark.parametrize("arguments", ["", ", nrows = 20001", ', na.strings = c("", "r7", "-9")'])
def test_a_long_table_is_read_in_stretches_as_it_is_by_lines(r, arguments):
    code = f"""
        set.seed(1); n <- 3e4; holed <- function(x) replace(x, sample(n, 50), NA)
        d <- data.frame(
          id = holed(paste0("r", 1:n)), k = holed(sample(-9:9, n, TRUE)), x = holed(rnorm(n) * 10^(-7:7)),
          late = c(2:n, "n/a"), blank = " ", wide = c(2:n, 0.5), ok = holed(runif(n) < 0.5),
          g = holed(sample(c('say "hi"', "a, b", "é", "two\\nlines", ""), n, TRUE))
        )
        write.csv(d, "a.csv", row.names = FALSE)
        read <- function(...) suppressMessages(read.csv("a.csv"{arguments}, ...))
        some <- function(d) list(d[c(9, 2, 20000), ], d[n:1, ][-1, ], table(d$g), match(d$id, c(NA, "r9")))
        cat(identical(some(read()), some(read(allowEscapes = TRUE))))"""
    assert r(code) == "TRUE"


@pytest.mark.parametrize("rows", [1, 7, 2000])
@pytest.mark.parametrize("kind", ["csv", "csv2", "table"])
def test_a_written_table_reads_back_the_same(r, rows, kind):
    code = f"""
        set.seed({rows}); gaps <- function(x) replace(x, seq_along(x) %% 5 == 2, NA)
        words <- c("a b", "x,y", "p;q", 'say "no"', "é", "two\\nlines", "#1", "it's")
        d <- data.frame(
            whole = gaps(sample(2e9, {rows}) - 1000000000L), flag = gaps(runif({rows}) > 0.5),
            real = gaps(rnorm({rows}) * 10^sample(-20:9, {rows}, TRUE)),
            text = gaps(sample(words, {rows}, TRUE)), row.names = paste0("r", 1:{rows}))
        write.{kind}(d, "a.txt"); back <- read.{kind}("a.txt", row.names = 1)
        cat(identical(back[-3], d[-3]), max(abs(back$real / d$real - 1), na.rm = TRUE) < 1e-14)"""
    assert r.attempt(code) == (True, "TRUE TRUE", "")
