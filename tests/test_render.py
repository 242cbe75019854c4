import re
import shutil
from pathlib import Path

import pytest

from rlite.frontends.cli import main

REPORT = Path(__file__).parent / "data" / "files" / "report.Rmd"


@pytest.fixture
def body(tmp_path, monkeypatch):
    """The main part of the page for a document with this text."""
    monkeypatch.chdir(tmp_path)

    def render(text, name="lab.Rmd"):
        Path(name).write_text(text, encoding="utf-8")
        assert main(["render", name]) == 0
        return Path("lab.html").read_text(encoding="utf-8").partition("<main>")[2]

    return render


def kinds(page):
    return re.findall(r'<(?:pre class="|)(source|output|message|warning|error|figure|table)', page)


def test_a_whole_report(body):
    page = body(REPORT.read_text(encoding="utf-8"))
    for piece in ("<mfrac>", "costs $5 or $10", "slope is 3.93", "<mn>65</mn>", "Pr(&gt;|t|)",
                  "## Warning in log(-1): NaNs produced", "<strong>bold</strong>"):  # fmt: skip
        assert piece in page
    assert "<script" not in page and "<b>" not in page
    assert re.findall(r'src="(\w+):', page) == ["data"]
    assert "<title>Stopping distances &amp; speed</title>" in Path("lab.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "source output source figure source message source output"),
        ("echo=FALSE, message=FALSE", "output figure output"),
        ("eval=FALSE", "source"),
        ("include=FALSE", ""),
        ("results='hide', fig.show='hide', message=FALSE", "source"),
        ("results='hold', fig.show='hold', message=FALSE", "source output figure"),
        ("collapse=TRUE", "source figure source"),
        ("a-label, echo=1, eval=-(2:4)", "source output"),
    ],
)
def test_chunk_options(body, options, expected):
    chunk = f"```{{r {options}}}\n1\nplot(1)\nabline(h = 1)\nmessage('m')\n2\n```\n"
    assert kinds(body(chunk)) == expected.split()


def test_quarto_and_commented_scripts(body):
    page = body(
        "---\nexecute:\n  echo: false\n---\n```{r}\n#| fig-cap: Cap\nplot(1)\n```\n", "lab.qmd"
    )
    assert kinds(page) == ["figure"] and "Cap</figcaption>" in page
    page = body("#' # Head\nx <- 2\n#+ echo=FALSE\nx\n#' Twice is `r 2 * x`.\n", "lab.R")
    assert kinds(page) == ["source", "output"] and "Head</h1>" in page and "Twice is 4." in page


def test_children_and_pictures_go_inside(body):
    Path("child.Rmd").write_text(
        "```{r, include=FALSE}\npng('p.png'); plot(1); dev.off()\n```\nChild"
    )
    page = body("```{r, child='child.Rmd'}\n```\n\n![A plot](p.png){width=50%}\n")
    assert "Child" in page and 'src="data:image/png' in page


def test_a_failure_names_its_line_and_keeps_the_old_page(body, capsys):
    old = body("Old")
    Path("lab.Rmd").write_text("Text\n\n```{r}\n1\nstop('no')\n```\n")
    assert main(["render", "lab.Rmd"]) == 1
    assert "lab.Rmd:5" in capsys.readouterr().err and old in Path("lab.html").read_text("utf-8")


def test_a_document_runs_as_a_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(REPORT, "lab.Rmd")
    assert main(["--plots", "plots", "lab.Rmd"]) == 0
    assert "-17.579095" in capsys.readouterr().out and Path("plots/plot-001.png").exists()


def test_pandoc_prose(body):
    page = body(
        "---\nnumber-sections: true\n---\n# One\n## Two {.tabset}\n# Extra {-}\n\n"
        "(c) H~0~ --- x^2^ for `y ~ x^2 -- z^2`\n(d) next\n\n"
        "Name    Mark\n-----  -----\nAnn       12\n\n```\n# code {.kept}\n```\n"
    )
    for piece in (">1 One<", ">1.1 Two<", ">Extra<", "(c) H<sub>0</sub> — x<sup>2</sup>",
                  "<code>y ~ x^2 -- z^2</code><br />", '<td style="text-align:right">12</td>',
                  "# code {.kept}"):  # fmt: skip
        assert piece in page


def test_a_loop_keeps_its_text_and_plots_in_order(body):
    page = body("```{r}\nfor (i in 1:2) { print(i); plot(i); abline(h = i) }\n```\n")
    assert kinds(page) == ["source", "output", "figure", "output", "figure"]
