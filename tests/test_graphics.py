"""What plots put on the display list, in files and in pixels."""

import io
import re
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rlite.graphics import ticks
from rlite.graphics.devices import Devices, Output, PngFolder
from rlite.graphics.display import Box, Labels, Lines, Marks, Polygons, Shape, Text
from rlite.graphics.notation import Notation
from rlite.graphics.raster import pixels
from rlite.graphics.render import on_white, render

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
# A page whose user coordinates are fractions of it.
BARE = 'par(mar = rep(0, 4), xaxs = "i", yaxs = "i"); plot.new();'


class Screen(Output):
    def __init__(self):
        self.ended, self.changes = [], 0

    def page_changed(self, page):
        self.changes += 1

    def page_ended(self, page):
        self.ended.append(page)


@pytest.fixture
def devices(r):
    devices = r.session.machine.state(Devices)
    devices.screen = Screen()
    return devices


@pytest.fixture
def draw(r, devices):
    def page_of(code):
        r(code)
        return devices.current.canvas.page

    return page_of


def items(page, kind):
    return [item for item in page.items if isinstance(item, kind)]


def texts(page):
    return [item.text for item in items(page, Text)]


def colour_at(page, x, y):
    image = pixels(on_white(page))
    return tuple(image[int((1 - y) * len(image)), int(x * image.shape[1]), :3])


def pdf_pages(path):
    return len(re.findall(rb"/Type /Page\b", Path(path).read_bytes()))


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


@pytest.mark.parametrize("pch", [0, 1, 3, 16, 65])
def test_stamped_symbols_stand_where_drawn_ones_do(draw, pch):
    place = "c(0.3137, 0.6519, rep(NA, n))"
    drawn, stamped = (
        pixels(draw(f"{BARE} n <- {n}; points({place}, {place}, pch = {pch})"))[..., 3].astype(int)
        for n in (0, 1000)
    )
    assert drawn.sum() > 2000 and np.abs(drawn - stamped).max() < 64


@pytest.mark.parametrize("background", ["white", "transparent"])
def test_a_png_reads_back_as_its_pixels(draw, background):
    page = draw(f'par(bg = "{background}"); hist(precip, col = "#FF000080")')
    image = Image.open(io.BytesIO(render(page, "png", 50)))
    assert (np.asarray(image.convert("RGBA")) == pixels(page, 50)).all()
    assert image.info["dpi"] == pytest.approx((50, 50), abs=0.1)


def test_antialiasing_can_be_turned_off(r):
    r('png("a.png", antialias = "none"); plot(cars); dev.off()')
    assert {colour for _, colour in Image.open("a.png").getcolors()} == {(0, 0, 0), WHITE}


MIXED = """par(mfrow = c(2, 2)); plot(cars, pch = c(1, 19, 65), col = 1:2, main = "Łódź")
image(volcano, xlim = c(1, 0)); hist(precip, density = 9); plot.new(); rasterImage(diag(2), 0, 0, 1, 1, 9, FALSE)"""


@pytest.mark.parametrize(
    ("device", "command"),
    [
        ("pdf", "pdftoppm -png -singlefile -r 144 plot seen"),
        ("svg", "rsvg-convert -w 1008 -o seen.png plot"),
        (
            "postscript",
            "gs -q -dEPSCrop -dGraphicsAlphaBits=4 -sDEVICE=png16m -r144 -o seen.png plot",
        ),
    ],
)
def test_a_viewer_shows_vector_files_as_the_png_device_draws(r, device, command):
    if shutil.which(command.split()[0]) is None:
        pytest.skip(f"{command.split()[0]} is not installed")
    code = MIXED.replace("FALSE", "TRUE") if device == "svg" else MIXED  # it smooths all pictures
    r("setEPS()")
    r(f'{device}("plot"); {code}; png("drawn.png", 1008, 1008, res = 144); {code}; graphics.off()')
    subprocess.run(command.split(), check=True)
    seen, drawn = (
        np.asarray(Image.open(name).convert("RGB").reduce(12), int)
        for name in ("seen.png", "drawn.png")
    )
    assert (np.abs(seen - drawn).max(axis=2) > 50).mean() < 0.01


def test_a_postscript_file_keeps_every_page(r):
    r('postscript("all.ps"); plot(1); plot(2); dev.off()')
    assert Path("all.ps").read_text().count("showpage") == 2


def test_postscript_turns_the_plot_and_centres_it_on_the_paper(r):
    r('postscript("a.ps", width = 5, height = 4, paper = "letter"); plot(1); dev.off()')
    assert "%%BoundingBox: 162 216 450 576" in Path("a.ps").read_text()
    if shutil.which("gs") is None:
        pytest.skip("gs is not installed")
    r(f'postscript("a.ps", 5, 4); {BARE} rect(0, 0, 0.1, 0.1, col = 1, border = NA); dev.off()')
    subprocess.run("gs -q -sDEVICE=pnggray -r72 -o seen.png a.ps".split(), check=True)
    rows, columns = np.nonzero(np.asarray(Image.open("seen.png")) < 128)
    assert (columns.max(), rows.max()) == pytest.approx((450, 792 - 216), abs=1.5)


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


def test_png_folder_gets_a_file_for_each_page(r, devices):
    devices.screen = PngFolder("100%/plots", dpi=20)
    r("par(mfrow = c(1, 2)); for (i in 1:3) plot(i); graphics.off()")
    files = sorted(Path("100%/plots").iterdir())
    assert [file.name for file in files] == ["plot-001.png", "plot-002.png"]
    assert Image.open(files[0]).getpixel((0, 0)) == WHITE


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "bmp"])
def test_bitmap_size_and_background(r, kind):
    r(f'{kind}("a%d", 5, 4, units = "in", res = 30, bg = "blue"); plot(1); plot(2); dev.off()')
    image = Image.open("a2")
    assert (image.format.lower(), image.size) == (kind, (150, 120))
    assert image.getpixel((1, 1)) == pytest.approx(BLUE, abs=6)


def test_pdf_index_points_at_each_object(draw):
    file = render(draw('image(volcano); points(0.5, 0.5); title("Łódź")'), "pdf")
    offsets = re.findall(rb"(\d{10}) 00000 n", file)
    assert len(offsets) > 4 and file[int(file.split()[-2]) :].startswith(b"xref")
    for number, offset in enumerate(offsets, start=1):
        assert file[int(offset) :].startswith(b"%d 0 obj" % number)
    drawing = zlib.decompress(file.split(b">>\nstream\n")[-1]).decode()
    assert f"/ActualText <feff{'Łódź'.encode('utf-16-be').hex()}>" in drawing


def test_each_section_of_the_gallery_fills_one_page(r, devices):
    source = (Path(__file__).parents[1] / "scripts" / "gallery.R").read_text(encoding="utf-8")
    sections = re.split(r"^## \w+$", source, flags=re.MULTILINE)[1:]
    r("\ngraphics.off()\n".join([*sections, ""]))
    assert len(devices.screen.ended) == len(sections) > 10
    for page in devices.screen.ended:
        assert (pixels(page, 20)[..., 3] > 0).mean() > 0.02


def test_pages_survive_an_error(r):
    r.error('plot(1); plot(2); stop("late")')
    r.session.perform(r.session.machine.state(Devices).close)
    assert pdf_pages("Rplots.pdf") == 2


def test_an_old_file_stays_until_the_new_one_is_ready(r):
    Path("a.pdf").write_text("old")
    r('pdf("a.pdf"); plot(1); plot(2)')
    assert Path("a.pdf").read_text() == "old"
    r("dev.off()")
    assert pdf_pages("a.pdf") == 2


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


def test_no_device_imports_matplotlib(tmp_path):
    code = "for (open in c(pdf, png, svg, postscript)) { open(); plot(1:3, main = 'Łódź'); hist(precip) }"
    script = (
        "import sys; from rlite.session import Session\n"
        f"with Session() as s: assert s.run({code!r})\n"
        "assert not {'matplotlib', 'PIL', 'numpy.ma'} & set(sys.modules)\n"
        "import matplotlib.ft2font, matplotlib.figure\n"
        "matplotlib.figure.Figure().savefig('own.png'); matplotlib.ft2font.FT2Font"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert pdf_pages(tmp_path / "Rplots.pdf") == 2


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


@pytest.mark.parametrize(
    ("settings", "sheet"),
    [
        ("", "0 0 504 504"),
        (", paper = 'a4'", "-45.5 -168.5 549.5 672.5"),
        (", paper = 'USr', width = 0, height = 20, onefile = FALSE", "-18 -18 774 594"),
        (", paper = 'letter', pagecentre = FALSE", "0 0 612 792"),
    ],
)
def test_a_plot_sits_on_its_paper(r, tmp_path, settings, sheet):
    path = tmp_path / "sheet.pdf"
    r(f"pdf('{path.as_posix()}'{settings}); plot(1); dev.off()")
    assert f"/MediaBox [{sheet}]".encode() in path.read_bytes()


@pytest.mark.parametrize("count", [5, 2000])
def test_few_and_many_coordinates_are_written_alike(count):
    x, y = np.random.default_rng(1).normal(size=(2, count)) * [[300], [3e4]]
    x[[2, -1]] = np.nan
    steps = [f"{a:.2f} {b:.2f} {'ml'[k not in (0, 3)]}\n" for k, (a, b) in enumerate(np.c_[x, y])]
    wanted = "".join([*steps[:2], "h\n", *steps[3:-1], "h\n"])
    assert Notation("%.2f %.2f m\n", "%.2f %.2f l\n", "h\n").rings(x, y) == wanted


@pytest.mark.parametrize("where", ["", ", pos = 2", ", adj = c(0, 1), srt = 30"])
def test_many_labels_stand_where_single_ones_do(draw, where):
    start = f'{BARE} at <- 1:120 / 121; names <- paste0(c("AV", "To", "g-"), 1:120);'
    together = draw(f"{start} text(at, at, names{where})")
    singly = draw(f"{start} for (i in 1:120) text(at[i], at[i], names[i]{where})")
    (labels,) = items(together, Labels)
    assert labels.texts == texts(singly)
    assert np.transpose(labels[:2]) == pytest.approx(np.array([t[:2] for t in items(singly, Text)]))
    assert render(together, "pdf") == render(singly, "pdf")
    drawn, wanted = (int(pixels(page)[..., 3].sum()) for page in (together, singly))
    assert drawn == pytest.approx(wanted, rel=0.03)


@pytest.mark.parametrize("pch", [1, 17, 19, 22])
def test_varied_symbols_look_as_single_ones_do(draw, pch):
    start = f"{BARE} at <- c(NA, 1:150 / 151); tint <- rainbow(151);"
    call = f"points(at[i], at[i], pch = {pch}, col = tint[i], bg = 3, cex = i / 50)"
    together = on_white(draw(f"{start} i <- 1:151; {call}"))
    singly = on_white(draw(f"{start} for (i in 1:151) {call}"))
    assert len(items(together, Polygons)[0].x) == 150
    assert np.abs(pixels(together).astype(int) - pixels(singly)).max() < 8


@pytest.mark.parametrize(
    "call",
    [
        "segments(at[i], 0.1, at[i], at[i], col = i %% 3, lwd = 3, lty = 2)",
        "rect(at[i], 0.1, at[i] + 0.03, at[i], col = i %% 3, border = i %% 2 + 3)",
        "symbols(at[i], at[i], squares = at[i] / 30, inches = FALSE, bg = i, add = TRUE)",
    ],
)
def test_many_shapes_look_as_single_ones_do(draw, call):
    together = draw(f"{BARE} at <- 1:20 / 21; i <- 1:20; {call}")
    singly = draw(f"{BARE} for (i in 1:20) {call}")
    assert items(together, Polygons) and not items(singly, Polygons)
    assert (pixels(on_white(together)) == pixels(on_white(singly))).all()


def test_each_stack_of_bars_takes_the_colours_afresh(draw):
    (bars,) = items(draw('barplot(matrix(1, 3, 4), col = c("red", "blue"))'), Polygons)
    assert [bar.fill >> 8 for bar in bars.each()] == [0xFF0000, 0x0000FF, 0xFF0000] * 4


def test_a_later_point_of_a_loop_covers_the_earlier_ones(draw):
    inks = 'c("red", rep("blue", 998), "red")'
    page = draw(f"{BARE} for (ink in {inks}) points(0.5, 0.5, pch = 15, cex = 3, col = ink)")
    assert colour_at(page, 0.5, 0.5) == RED
