import errno
import functools
import http.server
import io
import os
import threading
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.files import rows, streams

DATA = Path(__file__).parent / "data" / "files"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a local web server for the working folder."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_readers_take_urls(r, server):
    r('write.csv(cars, "my cars.csv", row.names = FALSE); writeLines("z <- 7", "s.R")')
    r('saveRDS(iris, "i.rds"); w <- 1; save(w, file = "w.rda"); rm(w)')
    code = f"""
        source("{server}/s.R"); load(url("{server}/w.rda"))
        download.file("{server}/i.rds", "copy.rds", quiet = TRUE)
        cat(nrow(read.csv("{server}/my cars.csv")), z, w, identical(readRDS("copy.rds"), iris),
            nrow(readRDS(gzcon(url("{server}/i.rds")))), readLines(url("{server}/s.R")))"""
    assert r(code) == "50 7 1 TRUE 150 z <- 7"


def test_a_failed_download_keeps_the_old_file(r, server):
    Path("old.txt").write_text("old")
    message = r.error(f'download.file("{server}/absent", "old.txt")')
    assert "cannot open URL" in message and "404" in message
    assert Path("old.txt").read_text() == "old"


@pytest.mark.parametrize(
    "code",
    [
        'write.csv(data.frame(a = I(list(1, 2))), "old")',
        'write.csv(data.frame(a = "€"), "old", fileEncoding = "latin1")',
        'save(absent, file = "old")',
        'saveRDS(1, "old", compress = "none such")',
        'capture.output(stop("no"), file = "old")',
    ],
)
def test_a_failed_write_keeps_the_old_file(r, code):
    Path("old").write_text("old")
    r.error(code)
    assert Path("old").read_text() == "old" and os.listdir() == ["old"]


WRITES = [
    'write.csv(cars, "old")',
    'write.table(cars, "old", append = TRUE, col.names = FALSE)',
    'writeLines(letters, "old")',
    'cat(letters, file = "old")',
    'write(1:9, "old")',
    'writeBin(1:9, "old")',
    'dump("kept", "old")',
    'write.csv(cars, gzfile("old"))',
    'dput(cars, "old")',
    'saveRDS(cars, "old")',
    'save(kept, file = "old")',
    'save.image("old")',
    'capture.output(cars, file = "old")',
]


@pytest.mark.parametrize("code", WRITES)
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_write_that_stops_half_way_loses_nothing(r, monkeypatch, code, failure):
    halves = []

    class Failing(io.FileIO):
        def write(self, data):
            halves.append(super().write(data[: len(data) // 2]))
            raise failure

    Path("old").write_text("old")
    r("kept <- 42; cars")
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(streams, "open", lambda path, mode, *_: Failing(path, mode), raising=False)
        assert not r.attempt(code)[0]
    assert any(halves)
    assert isinstance(failure, KeyboardInterrupt) or "No space left" in "".join(r.stderr)
    assert Path("old").read_text() == "old" and os.listdir() == ["old"]
    assert r("cat(kept)") == "42"


@pytest.mark.parametrize("size", [0, 5, 2**20, 2**21 + 1])
def test_gzip_in_stretches_is_one_valid_member(size):
    data = (bytes(range(251)) * (size // 251 + 1))[:size]
    assert zlib.decompress(streams.compress(data, "gzip"), wbits=31) == data


def test_an_interrupt_between_blocks_of_rows_keeps_the_old_file(r, monkeypatch):
    blocks = []

    def lines(*arguments, write=rows._lines):
        if blocks:
            raise KeyboardInterrupt
        blocks.append(write(*arguments))
        return blocks[0]

    Path("old").write_text("old")
    monkeypatch.setattr(rows, "_lines", lines)
    with suppress(KeyboardInterrupt):
        assert not r.attempt('write.csv(data.frame(a = 1:1e5, b = 1), "old")')[0]
    assert blocks and Path("old").read_text() == "old" and os.listdir() == ["old"]


VALUES = st.recursive(
    st.sampled_from(
        ["NULL", "TRUE", "NA", "-2L", "NA_integer_", "1 / 3", "-Inf", "NaN", "NA_real_", "1i", '""', '"é\\n"',
         '"\\xff"', "NA_character_", "as.raw(7)", "character()", "1:3", 'factor(c("a", NA))', "quote(f(x, y = 1))",
         'matrix(1:4, 2, dimnames = list(NULL, c("a", "b")))', "head(iris)", 'as.POSIXlt("2020-01-01")',
         'c(rep(c("a", "", NA, "é", "a\\1b"), 300), strrep("z", 265))']
    ),
    lambda parts: st.lists(parts, max_size=3).map(lambda items: f"list({', '.join(items)})"),
    max_leaves=6,
)  # fmt: skip


@given(VALUES, st.sampled_from(["", "ascii = TRUE", "xdr = FALSE", "version = 2"]))
def test_what_is_serialized_comes_back_the_same(shared_r, value, how):
    code = f"x <- {value}; cat(identical(unserialize(serialize(x, NULL, {how})), x))"
    assert shared_r(code) == "TRUE"


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_rewriting_keeps_links_and_permissions(r):
    Path("real").write_text("old")
    os.chmod("real", 0o600)
    os.symlink("real", "link")
    r('writeLines("new", "link")')
    assert Path("link").is_symlink() and Path("real").read_text() == "new\n"
    assert os.stat("real").st_mode & 0o777 == 0o600


def test_unzip_stays_inside_its_folder(r):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("../up.csv", "a\n1\n")
        archive.writestr("in/b.csv", "b\n2\n")
    assert r('cat(unzip("a.zip", exdir = "out"))') == "out/up.csv out/in/b.csv"
    assert r('zip("b", "out"); cat(read.csv(unz("b.zip", "out/in/b.csv"))$b)') == "2"


def test_reads_what_gnu_r_stored(r):
    code = f"""
        source("{DATA.as_posix()}/objects.R"); expected <- objects
        load("{DATA.as_posix()}/stored.RData")
        cat(identical(objects, expected), latin, add3(1),
            identical(readRDS("{DATA.as_posix()}/text.rds"), expected[-c(1, 7)]),
            all.equal(predict(fit, mtcars, type = "response"), fitted(fit)))"""
    assert r(code) == "TRUE café 7 TRUE TRUE"


def test_fits_and_functions_survive_saving(r):
    code = """
        fit <- glm(am ~ wt, binomial, mtcars); line <- approxfun(1:2, 3:4); average <- mean
        steps <- ecdf(1:4); before <- predict(fit, mtcars, type = "response")
        save.image(); rm(list = ls()); load(".RData")
        cat(identical(predict(fit, mtcars, type = "response"), before), line(1.5), average(1:3), steps(3))"""
    assert r(code) == "TRUE 3.5 2 0.75"


@pytest.mark.parametrize(
    "fit", ["nls(mpg ~ a + b / wt, mtcars, list(a = 1, b = 9))", "MASS::rlm(mpg ~ wt, mtcars)"]
)
def test_a_reloaded_fit_predicts(r, fit):
    code = f"""
        fit <- {fit}; saveRDS(fit, "a.rds"); new <- data.frame(wt = 2:3)
        cat(identical(predict(readRDS("a.rds"), new), predict(fit, new)))"""
    assert r.attempt(code) == (True, "TRUE", "")


@pytest.mark.parametrize("compress", ["TRUE", "FALSE"])
def test_many_strings_survive_saving(r, compress):
    code = f"""
        odd <- c(NA, "", "é", "\\xe9", "nine char", strrep("\\t", 1:300), strrep("x", 2e5))
        x <- list(c(odd, 1:30000, odd), rep(c("a", NA), 500), "end")
        saveRDS(x, "a.rds", compress = {compress}); cat(identical(readRDS("a.rds"), x))"""
    assert r(code) == "TRUE"


@pytest.mark.parametrize("family", ['quasi("log", "mu")', "MASS::negative.binomial(pi)"])
def test_unusual_families_survive_saving(r, family):
    code = f"""
        fit <- glm(carb ~ wt, {family}, mtcars); saveRDS(fit, "a.rds")
        cat(all.equal(residuals(readRDS("a.rds"), "pearson"), residuals(fit, "pearson"), tol = 1e-13))"""
    assert r.attempt(code) == (True, "TRUE", "")


@pytest.mark.parametrize("compress", ["TRUE", "FALSE"])
def test_a_damaged_file_is_an_r_error(r, compress):
    r(f'saveRDS(list(iris, quote(f(x))), "a.rds", compress = {compress})')
    data = Path("a.rds").read_bytes()
    for size in range(3, len(data) - 9, len(data) // 25):
        Path("a.rds").write_bytes(data[:size])
        assert "error reading from connection" in r.error('readRDS("a.rds")')


def test_reads_workbooks_as_readxl_does(r, monkeypatch):
    monkeypatch.chdir(DATA)
    expected = Path("read_excel.out").read_text(encoding="utf-8")
    assert r(Path("read_excel.R").read_text(encoding="utf-8")) == expected
    assert "cannot be read as an Excel workbook" in r.error('read_excel("objects.R")')
    assert "readxl::read_excel" in r.error('read.csv("marks.xlsx")')


def test_the_temporary_folder_goes_with_the_session(r):
    folder = Path(r("cat(tempdir())"))
    assert folder.is_dir()
    r.session.close()
    assert not folder.exists()


@pytest.mark.parametrize(("save", "files"), [("default", []), ("yes", [".RData"])])
def test_quit_saves_only_when_told(r, save, files):
    assert r(f"x <- 1; quit('{save}', status = 3); cat('never')") == ""
    assert r.session.exit_status == 3 and os.listdir() == files
