"""Long vectors of strings are worked on all at once, and must give what short ones do."""

import re
import time
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rlite.estimation.hashing import key_codes
from rlite.library.base.regex_syntax import Pattern
from rlite.runtime.build import strings
from rlite.runtime.collation import collation_key
from rlite.runtime.items import first_by_item, item_codes
from rlite.runtime.letters import joined
from rlite.runtime.number_reading import decimals
from rlite.runtime.ordering import against_text, order
from rlite.runtime.repeats import distinct_rows
from rlite.runtime.text_search import equal_to, text_places
from rlite.runtime.texts import Texts

SETUP = r"""
set.seed(1)
made <- function(n, letters) vapply(1:n, function(i) paste(sample(letters, sample(0:12, 1), TRUE), collapse = ""), "")
plain <- c(made(1200, c("a", "b", "A", "1", "2", " ", "-", ".", "\n", "]")), NA, "")
texts <- list(plain, c(plain, made(50, c("a", "é", "ß", "Σ", " ", "\xff"))), c(plain, "a\1b"), rep(plain[1190:1202], 80))
texts <- c(texts, list(toupper(plain), paste0(texts[[4]], "a")))  # which start out in other forms
starts_and_lengths <- function(m) paste(m, attr(m, "match.length"))
agrees <- function(f) all(vapply(texts, function(x) {
  short <- lapply(split(x, ceiling(seq_along(x) / 90)), f)
  identical(f(x), do.call(c, unname(short)))
}, NA))
"""
ATOMS = ["a", "b", "1", " ", "-", ".", r"\.", "[ab]", "[^a]", "[^]a]", "[^-a]", r"\d", r"\s", r"\S", r"\W", r"\w",
         "[[:alpha:]]", "[^[:punct:]]", "[[:space:]]", "[[:cntrl:]]", "(a)", "(a|b1)", "([ab]+)", "(1?)", "é",
         r"(\w)", r"(\w*)", "(.(b*))"]  # fmt: skip
PIECE = st.tuples(st.sampled_from(ATOMS), st.sampled_from(["", "", "*", "+", "?", "{2}"])).map(
    "".join
)
BRANCH = st.tuples(
    st.sampled_from(["", "", "^", r"\b"]),
    st.lists(PIECE, max_size=3).map("".join),
    st.sampled_from(["", "", "$", ".*", r"\b"]),
).map("".join)


@pytest.fixture(scope="module")
def agrees(shared_r):
    shared_r(SETUP)
    return lambda code: shared_r(f"agrees(function(x) {code})") == "[1] TRUE\n"


@given(
    st.lists(BRANCH, min_size=1, max_size=2).map("|".join),
    st.sampled_from(["", "perl = TRUE", "ignore.case = TRUE"]),
    st.sampled_from(["", "_", r"<\1>", r"\2\U\1"]),
)
@example(r"\b.*", "", "_")
@example(r"\b(\w)(\w*)\b", "perl = TRUE", r"\2\U\1")
@example(r"^(.)(.*)$", "", r"<\1>")
def test_patterns(agrees, pattern, options, replacement):
    pattern, options = f'r"---({pattern})---"', options and f", {options}"
    assert agrees(f"grepl({pattern}, x{options})")
    assert agrees(f'sub({pattern}, r"({replacement})", x{options})')
    assert agrees(f'gsub({pattern}, r"({replacement})", x{options})')
    assert agrees(f"strsplit(x, {pattern})")
    assert agrees(f"lapply(gregexpr({pattern}, x{options}), starts_and_lengths)")
    assert agrees(f"starts_and_lengths(regexpr({pattern}, x{options}))")
    assert agrees(f"regmatches(x, gregexpr({pattern}, x{options}))")


@given(st.lists(BRANCH, min_size=1, max_size=2).map("|".join), st.text("ab1 -.\n", max_size=30))
@example(".*a.*b.*1", "b1ab\nab1")
@example("a(.*?)b.*1", "aab\nab1a")
@example("ab[ab]*1|b", "abab ab1")
def test_the_guard_for_long_strings_changes_no_match(source, text):
    for perl in (False, True):
        plain, guarded = (Pattern(source, perl, is_guarded=each).compiled for each in (False, True))
        for start in range(len(text) + 1):
            found = [
                match and match.regs
                for match in (plain.search(text, start), guarded.search(text, start))
            ]
            assert found[0] == found[1]
        assert bool(Pattern(source, perl, is_guarded=True).search(text)) == bool(plain.search(text))


@pytest.mark.parametrize("pattern", [r"\b(\w)(\w*)\b", "([ab])(1)", "[ -]+", "a|b1", "(a+)(b+)"])
def test_one_long_string_gives_what_its_parts_do(agrees, shared_r, pattern):
    code = rf"""
        lines <- paste0("A", rep(plain[1:1200], 30), "A."); p <- r"({pattern})"
        f <- function(x) gsub(p, r"(\2<\U\1)", x, perl = TRUE)
        g <- function(x) unlist(lapply(x, function(text) strsplit(text, "[ .]")[[1]]))
        book <- paste(lines, collapse = "")
        cat(f(book) == paste(vapply(lines, f, ""), collapse = ""), identical(g(book), g(lines)))"""
    assert shared_r(code) == "TRUE TRUE"


@pytest.mark.parametrize(
    "pattern",
    [" +$", ".*z", r"^\\s+|\\s+$", "( *)z", " .*z", " (.*?) z", "a.* .* .*z", "x| \\\\s+z"],
)
def test_a_failing_search_of_a_long_string_is_quick(r, pattern):
    code = f'x <- paste0("a", strrep(" ", 3e5), "b"); p <- "{pattern}"'
    started = time.process_time()
    assert (
        r(f"{code}; c(grepl(p, x), gsub(p, '', x) != x, gregexpr(p, x)[[1]] > 0)")
        == "[1] FALSE FALSE FALSE\n"
    )
    assert time.process_time() - started < 5


@pytest.mark.parametrize(
    "code",
    [
        "substr(x, 2, 3)", "substr(x, 3, 50)", "substr(x, nchar(x) - 2, nchar(x) + 1)", "substr(x, c(0, NA), c(-1, 2))",
        "toupper(x)", "tolower(x)", 'chartr("a-b", "xé", x)', "nchar(x)", "nzchar(x, keepNA = TRUE)",
        'startsWith(x, "a")', 'endsWith(x, "a1")', 'startsWith(x, "é")', 'endsWith(x, "")',
        'strsplit(x, "")', 'strsplit(x, ".", fixed = TRUE)', 'gsub("a.", "\\\\", x, fixed = TRUE)', 'sub("a", "b", x)',
        'as.vector(regexpr("[0-9]+", x))', 'regmatches(x, regexpr("[a-z]*1", x))', 'gsub("[^a]", "", x, useBytes = TRUE)',
        'paste(x, nchar(x), nchar(x) / 3, c("u", "v"), character(), TRUE)', "paste0(factor(x), NA)",
        'sprintf("%-4s|%03d|%5d|%.1f", x, nchar(x) - 2L, nchar(x) * 1000L, nchar(x) / 3)',
        'strtoi(gsub("[^0-9]", "", x), 3)', 'strtoi(paste0("1", gsub("[^0-9]", "", substr(x, 1, 8))), 10)',
        r'gsub("\\b(\\w)", "\\U\\1", x, perl = TRUE)', r'gsub("([Ab]+)$", "\\L\\1", x, perl = TRUE)',
        'lapply(regexec("(a)(1)?(b+)", paste(x)), starts_and_lengths)', '{ x[is.na(x)] <- ""; regmatches(x, regexec("(a)(1)?(b+)", x)) }',
        'sapply(gregexpr("a", x), function(at) sum(at > 0))', 'sapply(strsplit(paste(x, "a"), " "), function(v) v[2])',
        'sapply(strsplit(paste(x, "a"), " "), function(v) v[length(v)])', 'sapply(strsplit(paste(x, "a"), " "), tail, 1)',
        'sapply(strsplit(paste(x, "a"), " "), function(v) paste(v, collapse = "+"))',
        'nchar(gsub("^$", "none", x), keepNA = FALSE)', 'strsplit(sub("^", "a ", x), " ")', 'toupper(x)[nchar(x) > 3]',
        'capture.output(write.table(data.frame(toupper(gsub("\\n", "\\"", x)), x == "a"), na = "?", row.names = FALSE, col.names = FALSE))',
        'trimws(x)', 'trimws(x, "left")', 'trimws(x, "right")', 'nchar(x, "bytes")', 'x == "A"', 'x != ""',
        'substr(x, 1, 1) == "a"', 'match(x, plain)', 'match(toupper(x), c("A", NA, ""))', 'x %in% paste0(plain, "a")',
        'gsub("a", "\\1", x)', 'iconv(x, "UTF-8", "ASCII")', 'iconv(x, "UTF-8", "ASCII", sub = "")',
        'suppressWarnings(as.numeric(gsub("[^-0-9. ]", "", x)))',
    ],
)  # fmt: skip
def test_functions(agrees, code):
    assert agrees(code)


@pytest.mark.parametrize(
    "code", ['paste(x, k, c("u", "v"))', 'sprintf("%s:%3d", x, k)', "paste0(k %% 3L, NA)"]
)
def test_many_rows_are_joined_as_a_few_are(agrees, shared_r, code):
    code = f"""
        f <- function(x, k) {code}; k <- 1:6000; block <- (k - 1) %/% 90
        agree <- function(x) identical(f(x, k), unlist(Map(f, split(x, block), split(k, block)), use.names = FALSE))
        cat(all(vapply(lapply(texts, rep_len, 6000), agree, NA)))"""
    assert shared_r(code) == "TRUE"


@pytest.mark.parametrize("most", [40, 9000, 10**9])
@pytest.mark.parametrize("start", ["", "é", "sixsix", "a long start that no few words can hold"])
def test_long_strings_are_numbered_and_found_as_by_a_dict(most, start):
    random = np.random.default_rng(most)
    x, table = (
        np.array([None, "", *(f"{start}{k:02}" for k in random.integers(0, most, 40_000))], object)
        for _ in range(2)
    )
    table[5::7] = x[5::7]
    codes, firsts = item_codes(x.tolist())
    assert (Texts(x).codes() == codes).all() and (Texts(x).firsts() == firsts).all()
    places, forms = first_by_item(table.tolist()), Texts(table)
    for part in [x, x[:9], *np.split(x[:20], 20), x]:
        assert text_places(Texts(part), forms).tolist() == [places.get(text, -1) for text in part]


def test_keys_that_first_appear_late_are_numbered_in_order():
    keys = np.random.default_rng(1).integers(0, 30, 50_000) * 10**12
    keys[[40_000, 9000, 45_000]] = 7, 8, 7
    for found, wanted in zip(key_codes(keys), item_codes(keys.tolist()), strict=True):
        assert (found == wanted).all()


@pytest.mark.parametrize(
    "code",
    ["rev(x)", "x[k]", "x[k][k[k < 3e4]][1:9]", "c(x, NA_character_, 'z', x)", "x == x[k]", "x != rev(x)", "is.na(x[k])",
     "match(x[k], x)", "unique(c(x, x))", "sort(x[k])", "factor(x)", "paste(x[k], x)", "substr(x[k], 1, 3) == substr(x, 1, 3)",
     "{ y <- x[k]; rep(x, 2); y }", "merge(data.frame(x), data.frame(x = x[1:9], k = 1:9))"],
)  # fmt: skip
@pytest.mark.parametrize("start", ["a", "é"])
def test_strings_that_are_not_yet_made_act_as_others_do(shared_r, code, start):
    code = f"""
        set.seed(1); k <- sample(3e4); f <- function(x) {code}
        unmade <- function() sub("{start}7$", NA, paste0("{start}", 1:3e4))
        joined <- function() toupper(unmade())
        made <- joined(); made[1] <- made[1]
        cat(identical(f(joined()), f(made)))"""
    assert shared_r(code) == "TRUE"


def test_a_vector_that_changes_in_place_is_read_anew(r):
    code = """
        x <- paste0("a", 1:5000)
        for (i in 1:3) { x[i] <- "bb"; cat(sum(x == "bb"), sum(nchar(x)), length(unique(x)), "") }"""
    assert r(code) == "1 23893 5000 2 23893 4999 3 23893 4998 "


@given(st.lists(st.from_regex(r"-?[0-9]{0,12}\.?[0-9]{0,12}[-.e ]?", fullmatch=True), min_size=1))
def test_decimals_are_read_as_python_reads_them(texts):
    text = joined(["a start of 24 letters or so", *texts])
    values, is_odd, has_point = decimals(text, *text.bounds)
    for place, each in enumerate(texts, start=1):
        if not is_odd[place]:
            assert (repr(values.item(place)), has_point[place]) == (repr(float(each)), "." in each)
        else:
            assert len(each) > 15 or not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", each)


def test_many_numbers_are_written_as_a_few_are(r):
    code = """
        x <- c(NA, NaN, -Inf, 1e5, 0, rnorm(2e4) * 10^(-9:10)); k <- c(NA, -5:2e4)
        few <- function(v) unlist(lapply(split(v, seq_along(v) %/% 200), as.character), use.names = FALSE)
        for (v in list(x, k, rep(x[1:9], 3000))) cat(identical(as.character(v), few(v)), "")"""
    assert r(code) == "TRUE TRUE TRUE "


@given(st.integers(0, 1000), st.integers(1, 40))
def test_distinct_rows_are_found_exactly(seed, most):
    random = np.random.default_rng(seed)
    left, right = random.integers(0, most, 20_000), random.integers(0, most, 20_000) / 3
    places, numbers = distinct_rows(left, right)
    assert len(places) == len(set(zip(left, right, strict=True)))
    assert (left[places][numbers] == left).all() and (right[places][numbers] == right).all()


@pytest.mark.parametrize("template", ["%Y-%m", "%a %I %p", "%d %H:%M", "%U %j", "%H %Z", "%T"])
@pytest.mark.parametrize("zone", ["UTC", "Australia/Lord_Howe"])
def test_many_times_are_written_as_a_few_are(shared_r, template, zone):
    code = f"""
        set.seed(1)
        x <- .POSIXct(c(NA, Inf, -0.5, rep(1617400000 + runif(300, 0, 2e5), 20)), "{zone}")
        f <- function(v) format(v, "{template}")
        cat(identical(f(x), unlist(lapply(split(x, seq_along(x) %/% 900), f), use.names = FALSE)))"""
    assert shared_r(code) == "TRUE"


@pytest.mark.parametrize("count", [3, 300, 50_000])
def test_strings_equal_one_by_their_text_not_their_address(count):
    words = np.array([None, *(f"w{number}" for number in range(count))], object)
    texts = np.random.default_rng(count).choice(words, 70_000)
    texts[1] = "".join(["w", "1"])
    forms = Texts(texts)
    for _ in range(12):  # later searches use what earlier ones learnt
        assert equal_to(forms, "w1").tolist() == [text == "w1" for text in texts]


@given(st.text("aAbB _1é", max_size=3))
def test_strings_compare_with_one_as_they_sort(shared_r, text):
    texts = np.array(
        ["".join(each) for n in range(4) for each in product("aAb _1", repeat=n)], object
    )
    signs = shared_r.session.perform(lambda: against_text(texts, text))
    keys, key = map(collation_key, texts), collation_key(text)
    assert signs.tolist() == [(each > key) - (each < key) for each in keys]


@pytest.mark.parametrize("start", ["", "a long start that all share", "é"])
def test_many_strings_sort_as_their_keys_do(shared_r, start):
    random = np.random.default_rng(1)
    texts = [
        start + "".join(random.choice(list("aAbB _1z"), random.integers(16))) for _ in range(6000)
    ]
    ranks = shared_r.session.perform(lambda: order([strings(texts)]))
    assert ranks.tolist() == sorted(range(len(texts)), key=lambda k: collation_key(texts[k]))


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_a_long_posixlt_is_as_its_pieces_are(shared_r, zone):
    code = f"""
        set.seed(1); x <- .POSIXct(c(NA, Inf, round(runif(2e4, 0, 1e9))), "{zone}")
        later <- function(lt) {{ lt$hour <- lt$hour + 1L; as.POSIXct(lt) }}
        moved <- function(lt) as.POSIXct(`attr<-`(lt, "tzone", "Asia/Tokyo"))
        for (f in list(function(lt) lt$yday, as.POSIXct, function(lt) lt$mon + lt$sec, later, moved)) {{
          pieces <- lapply(split(x, seq_along(x) %/% 900), function(v) as.numeric(f(as.POSIXlt(v))))
          cat(identical(as.numeric(f(as.POSIXlt(x))), unlist(pieces, use.names = FALSE)), "")
        }}"""
    assert shared_r(code) == "TRUE " * 5
