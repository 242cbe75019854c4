"""The files that devices write."""

import io
import re
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from pages import BARE, BLUE, WHITE, pdf_pages
from PIL import Image

from rlite.graphics.devices import Devices, PngFolder
from rlite.graphics.raster import pixels
from rlite.graphics.render import render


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
