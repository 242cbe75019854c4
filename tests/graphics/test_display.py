"""What plots put on the display list, and in pixels."""

import re
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import BARE, BLUE, RED, WHITE, colour_at, items, texts

from rlite.graphics import ticks
from rlite.graphics.display import Box, Lines, Marks, Shape, Text
from rlite.graphics.raster import pixels
from rlite.graphics.render import on_white, render


def test_points_are_placed_in_the_plot_region_and_clipped_to_it(draw):
    page = draw("plot(c(0, 25), c(0, 25))")
    clip, marks = page.items[:2]
    assert clip == pytest.approx(Box(59.04, 473.76, 73.44, 444.96))
    assert marks.x == pytest.approx(clip.left + np.array([1, 26]) / 27 * clip.width)
    assert marks.y == pytest.approx(clip.bottom + np.array([1, 26]) / 27 * clip.height)


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        ("plot(cars$speed, log(cars$dist))", ["cars$speed", "log(cars$dist)"]),
        ("plot(precip)", ["Index", "precip"]),
        ("plot(dist ~ I(speed^2), cars)", ["I(speed^2)", "dist"]),
        ("hist(precip)", ["Histogram of precip", "precip", "Frequency"]),
        ("boxplot(len ~ supp + dose, ToothGrowth)", ["OJ.0.5", "supp : dose", "len"]),
        ("curve(sin)", ["x", "sin(x)"]),
        ("plot(density(precip))", ["density(x = precip)", "N = 70   Bandwidth = 3.848"]),
        ("plot(as.Date('2020-01-01') + 0:90, 0:90)", ["Jan", "Feb"]),
        ("barplot(VADeaths, legend = TRUE)", ["Rural Male", "50-54"]),
        ("pie(c(left = 1, right = 2))", ["left", "right"]),
        ("pairs(cars)", ["speed", "dist"]),
        ("mosaicplot(Titanic)", ["Titanic", "Class", "Crew"]),
        ("contour(volcano)", ["150"]),
        ("coplot(mpg ~ wt | factor(am), mtcars)", ["Given : factor(am)"]),
    ],
)
def test_default_labels(draw, code, labels):
    assert set(labels) <= set(texts(draw(code)))


def test_crowded_axis_labels_are_thinned(draw):
    shown = texts(draw("plot.new(); axis(1, 0:50 / 50, 1000 + 0:50)"))
    assert shown == [str(number) for number in range(1000, 1051, 5)]


def test_panel_first_is_drawn_under_the_points(draw):
    kinds = [type(item) for item in draw("plot(1, panel.first = abline(h = 1))").items]
    assert kinds.index(Lines) < kinds.index(Marks)


def test_colours_and_symbols_are_recycled_along_points(draw):
    (marks,) = items(draw('plot(1:4, col = c("red", "blue"), pch = 16)'), Marks)
    assert [marks.markers[kind][0].fill for kind in marks.kinds] == [0xFF0000FF, 0x0000FFFF] * 2


def test_formula_subset_also_cuts_the_colours(draw):
    (marks,) = items(draw("plot(mpg ~ wt, mtcars, subset = am == 0, col = am + 1)"), Marks)
    assert len(marks.x) == 19
    assert [marker[0].pen.colour for marker in marks.markers] == [0x000000FF]


def test_superscripts_are_smaller_and_higher(draw):
    base, power = items(draw("plot.new(); text(0.5, 0.5, expression(sigma^2))"), Text)
    assert (base.text, power.text) == ("σ", "2")
    assert power.y > base.y and power.x > base.x and power.font.size < base.font.size


def test_a_fraction_is_stacked_about_its_rule(draw):
    page = draw("plot.new(); text(0.5, 0.5, bquote(frac(.(2 + 1), n)))")
    (top, bottom), (rule,) = items(page, Text), items(page, Lines)
    assert top.text == "3" and top.y > rule.y[0] > bottom.y


def test_markup_characters_stay_as_typed(draw):
    page = draw(r'plot.new(); title("$a_1$ 5% \\n <b> (")')
    assert texts(page) == [r"$a_1$ 5% \n <b> ("]
    (shown,) = ElementTree.fromstring(render(page, "svg")).iterfind(".//{*}text")
    assert shown.text == texts(page)[0]
    drawing = zlib.decompress(render(page, "pdf").split(b"stream\n")[1]).decode()
    codes = "".join(re.findall("<([0-9a-f]*)>", drawing))
    assert bytes.fromhex(codes).decode() == texts(page)[0]


@pytest.mark.parametrize("pair", ["żź", "їє", "αω"])
def test_letters_of_other_alphabets_have_their_own_shapes(draw, pair):
    first, second = (pixels(draw(f'plot.new(); text(0.5, 0.5, "{c}", cex = 9)')) for c in pair)
    assert first[..., 3].any() and second[..., 3].any() and (first != second).any()


@pytest.mark.parametrize(
    ("code", "place", "colour"),
    [
        ('rect(0, 0, 0.5, 0.5, col = "red")', (0.25, 0.25), RED),
        ('rect(0, 0, 0.5, 0.5, col = "red")', (0.25, 0.75), WHITE),
        ("rect(0, 0, 1, 1, col = rgb(0, 0, 0, 0.2))", (0.5, 0.5), (204, 204, 204)),
        ('points(0.8, 0.3, pch = 21, bg = "blue", cex = 5)', (0.8, 0.3), BLUE),
        ('points(rep(0.8, 5000), rep(0.3, 5000), pch = 15, col = "red")', (0.8, 0.3), RED),
        ('lines(c(0, 0.4, NA, 0.6, 1), rep(0.5, 5), lwd = 9, col = "red")', (0.2, 0.5), RED),
        ('lines(c(0, 0.4, NA, 0.6, 1), rep(0.5, 5), lwd = 9, col = "red")', (0.5, 0.5), WHITE),
        ('clip(0, 0.5, 0, 1); rect(0, 0, 1, 1, col = "red")', (0.7, 0.5), WHITE),
        ('image(0:2 / 2, 0:1, cbind(1:2), col = c("red", "blue"), add = TRUE)', (0.7, 0.5), BLUE),
        ('rasterImage(cbind(c("red", "blue")), 0, 0, 1, 1, interpolate = FALSE)', (0.5, 0.8), RED),
        (
            "polypath(c(0, 1, 1, 0, NA, 0.3, 0.7, 0.5), c(0, 0, 1, 1, NA, 0.3, 0.3, 0.8),"
            ' rule = "evenodd", col = "red")',
            (0.5, 0.5),
            WHITE,
        ),
    ],
)
def test_pixels(draw, code, place, colour):
    assert colour_at(draw(BARE + code), *place) == pytest.approx(colour, abs=1)


@pytest.mark.parametrize(("limit", "is_pointed"), [(2, False), (10, False), (20, True)])
@pytest.mark.parametrize("function", ["lines", "polygon"])
def test_the_mitre_limit_cuts_off_sharp_corners(draw, function, limit, is_pointed):
    spike = f"{function}(c(0.46, 0.5, 0.54), c(0, 0.5, 0), lwd = 20, ljoin = 1, lmitre = {limit})"
    page = on_white(draw(BARE + spike))
    assert (pixels(page, 72)[220, 252, 0] < 128) == is_pointed
    assert f"stroke-miterlimit:{limit};".encode() in render(page, "svg")


def test_contour_methods_place_labels_differently(draw):
    places = {
        method: [
            (t.x, t.y, t.angle)
            for t in items(draw(f'contour(volcano, method = "{method}", axes = FALSE)'), Text)
        ]
        for method in ("simple", "edge", "flattest")
    }
    assert {angle for *_, angle in places["simple"]} == {0}
    assert len(places["edge"]) > 5 and places["edge"] != places["flattest"]


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        ("hist(precip", "lwd = 3"),
        ("barplot(1:3", "lwd = 3"),
        ("stripchart(precip", "type = 'l'"),
        ("boxplot(precip", "outlty = 1"),
        ("spineplot(factor(am) ~ mpg, mtcars", "border = 2"),
        ("plot(EuStockMarkets", "xlab = 'Day'"),
        ("plot(EuStockMarkets", "las = 1"),
        ("plot(hclust(dist(1:5))", "cex.axis = 2"),
        ("plot(1); text(1, 1, 'a'", "vfont = c('serif', 'bold')"),
    ],
)
def test_an_argument_changes_the_picture(draw, call, argument):
    assert (pixels(draw(f"{call})")) != pixels(draw(f"{call}, {argument})"))).any()


def test_hatching_stays_inside_its_polygon(draw):
    page = draw(BARE + "polygon(c(0, 1, 0), c(0, 0, 1), density = 10)")
    (lines,) = items(page, Lines)
    assert np.isfinite(lines.x).sum() > 100 and np.nanmax(lines.x + lines.y) <= page.width + 1e-9
    assert not items(page, Shape)[0].fill & 0xFF


def test_a_resized_page_equals_one_drawn_at_that_size(r, draw, devices):
    code = "par(mfrow = c(1, 2)); x <- c(1, 5, 2); x[1] <- 2; plot(x); x[2] <- 0; hist(precip)"
    draw(code)
    resized = r.session.perform(lambda: devices.current.page_at((10, 4)))
    assert (pixels(resized) == pixels(draw("dev.new(width = 10, height = 4);" + code))).all()


def test_a_screen_hears_of_changes_and_of_ended_pages(r, devices):
    for code in ("plot(1)", "1 + 1", "points(1)", "plot(2)"):
        r(code)
        devices.flush()
    assert (devices.screen.changes, len(devices.screen.ended)) == (3, 1)
    assert not Path("Rplots.pdf").exists()


def test_each_section_of_the_gallery_fills_one_page(r, devices):
    source = (Path(__file__).parents[2] / "scripts" / "gallery.R").read_text(encoding="utf-8")
    sections = re.split(r"^## \w+$", source, flags=re.MULTILINE)[1:]
    r("\ngraphics.off()\n".join([*sections, ""]))
    assert len(devices.screen.ended) == len(sections) > 10
    for page in devices.screen.ended:
        assert (pixels(page, 20)[..., 3] > 0).mean() > 0.02


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("abline(h = 1)", "plot.new has not been called yet"),
        ("plot(1:2, 1:3)", "'x' and 'y' lengths differ"),
        ("barplot(c(1, Inf))", "need finite 'ylim' values"),
        ("stripchart(c(1, Inf))", "need finite 'xlim' values"),
        ("stripchart(gl(2, 2))", "invalid first argument"),
        ("pie(0)", "positive, finite sum"),
        ("plot(NA, NA)", "need finite 'xlim' values"),
        ('plot(1, col = "reddish")', "invalid color name 'reddish'"),
        ("par(mfrow = c(20, 20)); plot(1)", "figure margins too large"),
        ('pdf("no/such/folder.pdf")', "cannot open"),
        ('png("%s.png")', "invalid 'filename'"),
        ("png(width = 1e9)", "a side must be"),
        ("curve(sin, n = 1e10)", "invalid 'n'"),
        ("stem(1:9, 1e9)", "'scale' is too large"),
    ],
)
def test_errors(r, code, message):
    assert message in r.error(code)


numbers = st.floats(-1e12, 1e12).map(lambda x: float(f"{x:.6g}")).filter(lambda x: abs(x) > 1e-12)


@given(numbers, numbers, st.integers(1, 20))
def test_pretty_covers_the_range_in_round_steps(a, b, n):
    low, high = sorted((a, b))
    values = ticks.pretty(low, high, n)
    step = np.diff(values).mean() if len(values) > 1 else 1
    assert values[0] <= low + 1e-9 * step and values[-1] >= high - 1e-9 * step
    assert f"{step:.3e}"[:5] in ("1.000", "2.000", "5.000")


@given(numbers, numbers)
def test_axis_ticks_lie_on_the_axis(a, b):
    ends = ticks.extended_limits(a, b, "r")
    places = ticks.tick_places(ticks.axis_marks(*ends, 5, False), ends, False)
    slack = 1e-9 * abs(ends[1] - ends[0])
    assert (
        len(places) >= 2 and min(ends) - slack <= places.min() <= places.max() <= max(ends) + slack
    )
