"""Many things drawn at once look as they do when drawn one by one."""

import numpy as np
import pytest
from pages import BARE, RED, colour_at, items, texts

from rlite.graphics.display import Box, Labels, Page, Polygons, Text, joined
from rlite.graphics.notation import Notation
from rlite.graphics.raster import pixels
from rlite.graphics.render import on_white, render


@pytest.mark.parametrize("pch", [0, 1, 3, 16, 65])
def test_stamped_symbols_stand_where_drawn_ones_do(draw, pch):
    place = "c(0.3137, 0.6519, rep(NA, n))"
    drawn, stamped = (
        pixels(draw(f"{BARE} n <- {n}; points({place}, {place}, pch = {pch})"))[..., 3].astype(int)
        for n in (0, 1000)
    )
    assert drawn.sum() > 2000 and np.abs(drawn - stamped).max() < 64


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


@pytest.mark.parametrize(
    "call", ["segments(at, 0.1, at^2, at, col = i %% 3 + 1, lwd = 2)", "text(at, at * 7 %% 1, i)"]
)
def test_what_a_loop_adds_looks_the_same_once_it_is_joined(draw, call):
    page = on_white(draw(f"{BARE} for (i in 1:120) {{ at <- i / 121; {call} }}"))
    assert len(list(joined(page.items, 1))) < 5
    clip = next(item for item in page.items if type(item) is Box)
    apart = [each for item in page.items for each in (item, clip)]
    singly = pixels(Page(page.width, page.height, page.background, apart))
    assert np.abs(pixels(page).astype(int) - singly).mean() < 0.2
