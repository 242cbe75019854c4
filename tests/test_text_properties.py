import datetime
from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rlite.calendar.fields import broken_down, fields_at
from rlite.calendar.reading import read_clock, read_instants
from rlite.calendar.writing import written, written_once
from rlite.calendar.zones import find_zone
from rlite.library.base.formatting import format_numbers
from rlite.library.base.sprintf import Spec, double_fields
from rlite.library.base.wording import valid_names
from rlite.printing.cells import number_cells
from rlite.printing.wrapping import wrap
from rlite.syntax.literals import is_valid_name

ZONES = st.sampled_from(["UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"])
INSTANTS = st.lists(st.integers(-(10**9), 4 * 10**9), min_size=1, max_size=5)


@given(INSTANTS, ZONES)
def test_times_are_written_as_python_writes_them(instants, name):
    layout = "%Y-%m-%d %H:%M:%S %j %U %W %G %V %u %Z"
    ours = written(broken_down(np.array(instants, float), find_zone(name)), layout)
    times = (datetime.datetime.fromtimestamp(each, ZoneInfo(name)) for each in instants)
    assert ours.tolist() == [each.strftime(layout) for each in times]


@given(INSTANTS, ZONES)
def test_a_clock_gives_its_instant_back(instants, name):
    zone = find_zone(name)
    fields = broken_down(np.array(instants, float), zone)
    assert fields.instants(zone).tolist() == instants
    texts = written(fields, "%d %b %Y %I:%M:%S %p").tolist()
    again = broken_down(read_instants(texts, "%d %b %Y %I:%M:%S %p", zone), zone)
    assert again.clock.tolist() == fields.clock.tolist()


@given(st.lists(st.floats(), min_size=1, max_size=8), st.integers(1, 11))
def test_a_long_vector_gets_the_layout_of_its_numbers(numbers, digits):
    with np.errstate(all="ignore"):
        texts = format_numbers(numbers * 500, digits, trim=True)
    assert texts[: len(numbers)] == number_cells(np.array(numbers), digits)


@given(st.integers(0, 10**6), st.integers(0, 15), st.integers(0, 20), st.sampled_from("ef"))
def test_numbers_in_blocks_are_written_as_c_writes_them(seed, decimals, width, letter):
    random = np.random.default_rng(seed)
    spread = random.normal(size=400) * 10.0 ** random.integers(-25, 17, 400)
    ties = (random.integers(-2000, 2000, 200) + 0.5) / 10**decimals
    powers = 10.0 ** np.arange(-25, 17)
    data = np.concatenate([spread, ties, powers, np.nextafter(powers, 0), [0.0, -0.0]])
    spec = Spec("", str(width or ""), str(decimals), letter)
    assert double_fields(data, spec) == [spec.template % number for number in data]


@given(
    st.integers(-400_000, 600_000), st.sampled_from(["%F", "%a %e %B %Y", "%-d/%m/%Y %j %U %I%p"])
)
def test_one_date_is_written_and_read_as_many_are(day, template):
    zone = find_zone("UTC")
    (text,) = written(broken_down(np.array([day * 86400.0]), zone), template)
    assert written_once(day * 86400.0, zone, template) == text
    is_plain = template == "%F" and day >= -354_285
    assert read_clock(text, [template]) == (day * 86400 if is_plain else None)


@given(st.floats(-5e10, 5e10), ZONES)
def test_one_time_is_broken_down_as_many_are(instant, name):
    zone = find_zone(name)
    many = broken_down(np.array([instant] * 200 + [np.nan]), zone)
    assert list(fields_at(instant, zone)) == [part[0] for part in many]


@given(
    st.lists(
        st.from_regex(
            r"[0-9]{4}-([01]?[0-9]|Feb)-[0-3]?[0-9] [0-2]?[0-9]:[0-6]5(\.[0-9]{0,3})?( PM| -0[0-9]30)?",
            fullmatch=True,
        )
        | st.sampled_from([None, "", "Inf", "-15"]),
        min_size=1,
        max_size=50,
    ),
    st.sampled_from(["%Y-%m-%d %H:%M", "%Y-%d-%m", "%y%j", "%Y-%m-%d %I:%OS", "%s", "%V"])
    | st.sampled_from(["%Y-%b-%d %I:%M %p", "%Y-%m-%d %H:%OS %z", "%Y-%W-%u"]),
)
def test_aligned_times_are_read_as_others_are(texts, template):
    zone = find_zone("Europe/Paris")
    aligned = read_instants(texts * 101, template, zone)[: len(texts)]
    np.testing.assert_array_equal(aligned, read_instants(texts, template, zone))


@given(st.text("ab. \n", max_size=80), st.integers(1, 30))
def test_wrapping_keeps_the_words_and_the_width(text, width):
    lines = wrap(text, width)
    assert " ".join(lines).split() == text.split()
    assert all(len(line) < width or " " not in line for line in lines)


@given(st.lists(st.text("aé1._ -if", max_size=3), max_size=8))
def test_made_names_are_valid_and_distinct(texts):
    names = valid_names(texts)
    assert len(set(names)) == len(texts)
    assert all(map(is_valid_name, names))


@given(st.integers(-(10**6), 10**6), st.floats(-1e9, 1e9), st.text("ab%", max_size=4))
def test_sprintf_treats_one_value_as_it_does_many(shared_r, whole, real, text):
    values = f'{whole}L, {real!r}, "{text}", {whole}'
    code = f'f <- "%+07d|%-9.2f|%4s|%i%%"; sprintf(f, {values}) == sprintf(c(f, f), {values})'
    assert shared_r(code) == "[1] TRUE TRUE\n"
