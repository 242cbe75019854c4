"""Markdown as HTML that needs no other file: formulas become MathML, and pictures go inside."""

from __future__ import annotations

import base64
import html
import mimetypes
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from rlite.frontends.reports.pandoc import in_commonmark

_CODE = r"(?P<code>(?P<ticks>`+)[\s\S]*?(?P=ticks))"
_MATH = re.compile(
    rf"{_CODE}|(?<!\\)(?:\$\$(?P<block>[\s\S]+?)\$\$|\\\[(?P<display>[\s\S]+?)\\\]|\\\((?P<inline>.+?)\\\))"
)
_IMAGE_TAG = re.compile(r"""(<img\b[^>]*?\bsrc=)(["'])(.*?)\2""")


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def embedded(source: str, folder: Path) -> str:
    """A picture's address, or its content if it is a file here."""
    kind = mimetypes.guess_type(source)[0] or ""
    path = folder / unquote(source)
    is_local = kind.startswith("image/") and not source.startswith("data:") and path.is_file()
    return data_url(path.read_bytes(), kind) if is_local else source


def formula(tex: str, is_block: bool) -> str:
    """MathML, which browsers draw by themselves; the TeX as text if it is not understood."""
    from xml.etree import ElementTree

    from latex2mathml.converter import convert_to_element  # slow to load

    tex = re.sub(r"\\(begin|end)\{(?:aligned|align|eqnarray)\*?\}", r"\\\1{align*}", tex)
    tex = re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{.*?\}", "", tex)
    try:
        root = convert_to_element(tex, display="block" if is_block else "inline")
    except Exception:  # the converter has no common base for its errors
        return f'<code class="tex">{html.escape(tex)}</code>'
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
    return ElementTree.tostring(root, encoding="unicode")


def _set_dashes(state: StateCore) -> None:
    """markdown-it's own rule for dashes would also turn the label "(c)" into a copyright sign."""
    for block in state.tokens:
        for token in block.children or ():
            if token.type == "text" and "://" not in token.content:
                token.content = token.content.replace("---", "—").replace("--", "–")


class Markup:
    """Renders one document. Ready-made HTML waits outside the Markdown, behind a token."""

    def __init__(self) -> None:
        self.fragments: list[str] = []
        self.parser = MarkdownIt("commonmark", {"typographer": True})
        self.parser.enable(["table", "strikethrough", "smartquotes"])
        self.parser.use(footnote_plugin).use(anchors_plugin, max_level=6)
        self.parser.use(sub_plugin).use(superscript_plugin)
        self.parser.core.ruler.push("dashes", _set_dashes)
        self.parser.use(attrs_plugin, after=("image",))
        self.parser.use(
            dollarmath_plugin, allow_space=False, allow_digits=False, renderer=self._math
        )
        self.parser.use(amsmath_plugin, renderer=lambda tex: formula(tex, True))

    def _math(self, tex: str, options: dict[str, Any]) -> str:
        return formula(self.restored(tex, as_text=True), options["display_mode"])

    def inline(self, fragment: str) -> str:
        """A token that stands for HTML within a line."""
        self.fragments.append(fragment)
        return f"\ue000{len(self.fragments) - 1}\ue001"

    def block(self, fragment: str, indent: str = "") -> str:
        return f"\n{indent}<!--{self.inline(fragment)}-->\n{indent}\n"

    def restored(self, text: str, as_text: bool = False) -> str:
        def fragment(match: re.Match[str]) -> str:
            stored = self.fragments[int(match[1] or match[2])]
            return html.unescape(stored) if as_text else stored

        return re.sub("<!--\ue000(\\d+)\ue001-->|\ue000(\\d+)\ue001", fragment, text)

    def _with_formulas(self, match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        tex = match["block"] or match["display"] or match["inline"]
        return self.inline(self._math(tex, {"display_mode": not match["inline"]}))

    def render(self, text: str, is_numbered: bool) -> tuple[str, list[tuple[int, str, str]]]:
        """The HTML, and the level, anchor and title of each heading."""
        text = in_commonmark(_MATH.sub(self._with_formulas, text), is_numbered)
        state: dict[str, Any] = {}
        tokens = self.parser.parse(text, state)
        body = self.parser.renderer.render(tokens, self.parser.options, state)
        return self.restored(body), self._headings(tokens)

    def _headings(self, tokens: Sequence[Token]) -> list[tuple[int, str, str]]:
        return [
            (int(token.tag[1]), str(token.attrGet("id")), self.line(tokens[place + 1].content))
            for place, token in enumerate(tokens)
            if token.type == "heading_open"
        ]

    def line(self, text: str) -> str:
        return self.restored(self.parser.renderInline(text))

    def table(self, text: str) -> str:
        """What `kable` wrote. Its cells are data, so only their formulas are markup."""
        tables, caption = [], ""
        for part in text.split("\n\n"):
            if part.startswith("Table: "):
                caption = f"<caption>{self.line(part.removeprefix('Table: '))}</caption>"
                continue
            header, rule, *rows = (line[1:-1].split("|") for line in part.split("\n"))
            sides = [
                "center" if r[0] == r[-1] else "left" if r[0] == ":" else "right" for r in rule
            ]
            titles = self._row(header, sides, "th")
            head = f"<thead>{titles}</thead>" if any(map(str.strip, header)) else ""
            body = "\n".join(self._row(cells, sides, "td") for cells in rows)
            tables.append(f"<table>{caption}{head}<tbody>\n{body}\n</tbody></table>")
        return "\n".join(tables)

    def _row(self, cells: list[str], sides: list[str], tag: str) -> str:
        texts = (cell.strip().replace("&#124;", "|") for cell in cells)
        shown = (
            formula(t[1:-1], False) if re.fullmatch(r"\$[^$]+\$", t) else html.escape(t)
            for t in texts
        )
        parts = (
            f'<{tag} class="{s}">{text}</{tag}>' for text, s in zip(shown, sides, strict=False)
        )
        return f"<tr>{''.join(parts)}</tr>"


def with_pictures(body: str, folder: Path) -> str:
    """The HTML with the content of local pictures in place of their paths."""

    def tag(match: re.Match[str]) -> str:
        return f'{match[1]}"{html.escape(embedded(html.unescape(match[3]), folder))}"'

    return _IMAGE_TAG.sub(tag, body)
