"""`rlite render`: a document and its results as one HTML page."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby
from pathlib import Path
from string import Template
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import SLexer

from rlite.files.streams import write_file
from rlite.frontends.reports.chunks import Options, parts_in_turn, prepare
from rlite.frontends.reports.document import (
    INLINE_CODE,
    Chunk,
    Document,
    read_commented_script,
    read_markdown,
)
from rlite.frontends.reports.knitting import ChunkRunner, Piece, inline_text
from rlite.frontends.reports.markup import Markup, data_url, embedded, with_pictures
from rlite.frontends.scripts import is_document
from rlite.graphics.render import on_white, render
from rlite.library.knitr.options import Knitting
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import Jump, RError
from rlite.session import Session

_TEMPLATE = Path(__file__).with_name("page.html")
_PRINTED = ("output", "message", "warning", "error")
_SHARPNESS = 2  # pixels of a plot for each one of the page


def _arranged(pieces: list[Piece], options: Options) -> list[Piece]:
    """The pieces that the options show, in the order that they ask for."""
    hides_results = options["results"] in ("hide", False)
    plots = [piece for piece in pieces if piece.kind == "plot"]
    kept = {"none": [], "first": plots[:1], "last": plots[-1:]}.get(options["fig.keep"], plots)
    dropped = set(plots) - set(() if options["fig.show"] == "hide" else kept)
    shown = [p for p in pieces if p not in dropped and not (hides_results and p.kind == "output")]
    held = {  # what is held goes to the end, output ahead of plots
        "output": 1 if options["results"] == "hold" else 0,
        "plot": 2 if options["fig.show"] == "hold" else 0,
    }
    return sorted(shown, key=lambda piece: held.get(piece.kind, 0)) if options["include"] else []


def _commented(text: str, comment: Any) -> str:
    prefix = f"{comment} " if isinstance(comment, str) and comment else ""
    return "".join(
        f"{prefix}{line.rpartition(chr(13))[2]}\n" for line in text.rstrip("\n").split("\n")
    )


def _merged(pieces: list[Piece], options: Options) -> Iterator[Piece]:
    """Each run of text of one kind as one piece."""
    for kind, run in groupby(pieces, lambda piece: piece.kind):
        if kind in ("plot", "image", "table"):
            yield from run
        elif (text := "".join(piece.text for piece in run)).strip():
            yield Piece(kind, _commented(text, options["comment"]) if kind in _PRINTED else text)


class _Report:
    def __init__(self, session: Session) -> None:
        self.session, self.markup = session, Markup()

    def with_results(self, text: str, origin: str, line: int) -> str:
        """Prose with the results of its inline code."""

        def result(match: re.Match[str]) -> str:
            try:
                shown, as_is = self.session.perform(lambda: inline_text(self.session, match[1]))
            except RError as error:
                error.place = origin, line + text.count("\n", 0, match.start())
                raise
            # Text that could pass for markup is kept away from the Markdown parser.
            is_safe = as_is or not re.search(r"[<>&*_`\[\]$\\|#~]", shown)
            return shown if is_safe else self.markup.inline(html.escape(shown))

        return INLINE_CODE.sub(result, text)

    def _figure(self, piece: Piece, options: Options, caption: str | None) -> str:
        if piece.page is None:
            source, size = embedded(piece.text, Path.cwd()), ""
        else:
            dpi = min(max(float(as_doubles(options["dpi"])[0]), 10), 300)
            source = data_url(render(on_white(piece.page), "png", dpi * _SHARPNESS), "image/png")
            size = f"width:{piece.page.width / 72 * dpi:.0f}px"
        if options.get("out.width") is not None:
            width = str(as_strings(options["out.width"])[0])
            size = f"width:{width}{'px' * width.isdigit()}"
        label = as_strings(options.get("fig.alt") or caption or "Plot")[0]
        attributes = {"src": source, "alt": label, "style": size}
        image = " ".join(
            f'{name}="{html.escape(str(value))}"' for name, value in attributes.items()
        )
        below = f"<figcaption>{self.markup.line(caption)}</figcaption>" if caption else ""
        side = html.escape(str(options["fig.align"]))
        if options["fig.show"] == "hold" and side == "default" and not caption:
            side = "beside"
        return f'<figure class="{side}"><img {image}>{below}</figure>'

    def chunk_markdown(self, chunk: Chunk, options: Options, origin: str) -> Iterator[str]:
        pieces = self.session.perform(ChunkRunner(self.session, chunk, options, origin).run)
        captions = cycle(as_strings(options.get("fig.cap")).tolist() or [None])
        merged = _merged(_arranged(pieces, options), options)
        joined = ("source", *_PRINTED) if options["collapse"] else ()
        for _, run in groupby(merged, lambda piece: piece.kind in joined or piece):
            piece, *more = run
            if piece.kind == "markdown":
                yield f"\n{piece.text}\n"
                continue
            if piece.kind in ("plot", "image"):
                fragment = self.session.perform(
                    partial(self._figure, piece, options, next(captions))
                )
            elif piece.kind == "table":
                fragment = self.markup.table(piece.text)
            else:
                is_r = chunk.engine == "r" and options["highlight"] is True
                code = "\n".join(_code_html(each, is_r) for each in (piece, *more))
                fragment = f'<pre class="{piece.kind}"><code>{code}</code></pre>'
            yield self.markup.block(fragment, chunk.indent)

    def heading(self, document: Document) -> str:
        lines = []
        for key, tag in (
            ("title", "h1"),
            ("subtitle", "p"),
            ("author", "p"),
            ("date", "p"),
            ("abstract", "p"),
        ):
            items = document.header.get(key) or []
            names = [i.get("name", "") if isinstance(i, dict) else i for i in _listed(items)]
            text = self.with_results(", ".join(map(str, names)), document.origin, 1)
            if text:
                lines.append(f'<{tag} class="{key}">{self.markup.line(text)}</{tag}>')
        return "\n".join(lines)

    def page(self, document: Document) -> str:
        texts: list[str] = []
        for part, options, origin in parts_in_turn(self.session, document):
            if isinstance(part, Chunk):
                texts += self.chunk_markdown(part, options, origin)
            else:
                texts.append(self.with_results(part.text, origin, part.line) + "\n")
        is_numbered = _is_on(document.header, "number_sections", "number-sections")
        body, headings = self.markup.render("".join(texts), is_numbered)
        heading = self.heading(document)
        first_line = heading.partition("\n")[0]
        title = re.sub("<[^>]*>", "", first_line) if "title" in document.header else ""
        return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
            title=title or html.escape(Path(document.origin).stem),
            colours=_colours(),
            heading=heading,
            contents=_contents(headings) if _is_on(document.header, "toc") else "",
            body=body,
        )


def _listed(items: Any) -> list[Any]:
    return items if isinstance(items, list) else [items]


def _colours() -> str:
    return "\n".join(HtmlFormatter(style="friendly").get_token_style_defs(".source"))


def _code_html(piece: Piece, highlighted: bool) -> str:
    if piece.kind == "source" and highlighted:
        return str(highlight(piece.text, SLexer(), HtmlFormatter(nowrap=True))).rstrip("\n")
    return html.escape(piece.text.strip("\n"))


def _is_on(settings: Any, *keys: str) -> bool:
    """Whether the header turns a setting on, for any format of output."""
    return isinstance(settings, dict) and any(
        (key in keys and value is True) or _is_on(value, *keys) for key, value in settings.items()
    )


def _contents(headings: list[tuple[int, str, str]]) -> str:
    links = (
        f'<li class="level{level}"><a href="#{html.escape(anchor)}">{title}</a></li>'
        for level, anchor, title in headings
        if level <= 3
    )
    return f"<nav><ul>{''.join(links)}</ul></nav>"


def render_document(session: Session, text: str, origin: str, target: Path) -> bool:
    """Write the page, unless a chunk fails; say whether it was written."""
    r = session.machine
    target, folder = target.absolute(), Path(origin).absolute().parent
    r.state(Knitting).is_rendering = True
    r.state(Knitting).source = str(Path(origin).absolute())
    try:
        document = (read_markdown if is_document(origin) else read_commented_script)(text, origin)
        session.perform(lambda: prepare(r, document))
        page = with_pictures(_Report(session).page(document), folder)
        session.perform(lambda: write_file(str(target), page.encode(errors="replace")))
    except RError as error:
        session.report_error(error)
        return False
    except Jump:
        r.out.error("Error: the document's code ended the session\n")
        return False
    return True
