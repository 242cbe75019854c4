"""Splitting a document into its header, its prose and its chunks of code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from rlite.runtime.build import named_list, to_value
from rlite.runtime.errors import RError
from rlite.runtime.values import RList, Value
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import parse_one

INLINE_CODE = re.compile(r"(?<!`)`(?:r|\{r\})[ \n]([^`]+)`")
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_CHUNK_START = re.compile(r"([ \t>]*)(`{3,})\s*\{(\w+)[ ,]?(.*)\}\s*")
_FENCE = re.compile(r"[ \t>]*(`{3,})\s*")
_LABEL = re.compile(r"[ ,]*([^,=]*?)\s*(?:,|$)")


class Prose(NamedTuple):
    line: int
    text: str


class Chunk(NamedTuple):
    line: int  # of the code's first line
    code: str
    engine: str = "r"
    label: str = ""
    options: dict[str, Value] = {}  # noqa: RUF012 - as R expressions; never changed
    indent: str = ""


class Document(NamedTuple):
    origin: str
    header: dict[str, Any]
    parts: list[Prose | Chunk]

    @property
    def chunks(self) -> list[Chunk]:
        return [part for part in self.parts if isinstance(part, Chunk) and part.engine == "r"]


class DocumentError(RError):
    def __init__(self, problem: str, origin: str, line: int) -> None:
        super().__init__(problem, None)
        self.place = origin, line


def _yaml(text: str, origin: str, line: int) -> dict[str, Any]:
    import yaml

    class Loader(yaml.SafeLoader):
        """Reads `!r` and `!expr` as R code, and leaves dates as they are written."""

    for tag in ("!r", "!expr"):
        Loader.add_constructor(tag, lambda loader, node: parse_one(node.value))
    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)
    try:
        settings = yaml.load(text, Loader)
    except (yaml.YAMLError, ParseError, ValueError) as error:
        line += getattr(getattr(error, "problem_mark", None), "line", 0)
        problem = getattr(error, "problem", error)
        raise DocumentError(f"these settings are not valid YAML: {problem}", origin, line) from None
    return settings if isinstance(settings, dict) else {}


def setting_value(item: Any) -> Value:
    """The R value, or R code, for something in YAML."""
    if isinstance(item, dict):
        return named_list({str(key): setting_value(each) for key, each in item.items()})
    try:
        return to_value(item)
    except (TypeError, ValueError):
        return RList([*map(setting_value, item)]) if isinstance(item, list) else str(item)


def chunk_settings(settings: dict[str, Any]) -> dict[str, Value]:
    """Options in Quarto's spelling, in knitr's."""
    options = {str(key).replace("-", "."): setting_value(item) for key, item in settings.items()}
    if (output := options.pop("output", True)) == "asis":
        options["results"] = "asis"
    elif output is False:
        options |= {"results": "hide", "fig.show": "hide", "warning": False, "message": False}
    return options


def _r_options(text: str, origin: str, line: int) -> dict[str, Value]:
    try:
        call = parse_one(f"alist({text.strip(' ,')})")
    except (ParseError, ValueError):
        raise DocumentError(f"these chunk options are not valid R: {text}", origin, line) from None
    return {name: value for name, value in call.items() if name}


def _chunk(engine: str, heading: str, lines: list[str], origin: str, line: int) -> Chunk:
    """`line` is that of the heading."""
    label = _LABEL.match(heading)
    options = _r_options(heading[label.end() :] if label else heading, origin, line)
    settings = [text[2:] for text in takewhile(lambda text: text.startswith("#|"), lines)]
    if settings and re.match(r"\s*[\w.]+\s*=", settings[0]):
        options |= _r_options(" ".join(settings), origin, line + 1)
    elif settings:
        options |= chunk_settings(_yaml("\n".join(settings), origin, line + 1))
    name = options.pop("label", label[1].strip("'\"") if label else "")
    code = "\n".join(lines[len(settings) :])
    return Chunk(line + 1 + len(settings), code, engine.lower(), str(name), options)


def _markdown_parts(lines: list[str], origin: str) -> Iterator[Prose | Chunk]:
    position = start = 0
    while position < len(lines):
        if (opening := _CHUNK_START.fullmatch(lines[position])) is None:
            position += 1
            continue
        indent, fence, engine, heading = opening.groups()
        yield Prose(start + 1, "\n".join(lines[start:position]))
        end = position + 1
        while end < len(lines) and not _ends_chunk(lines[end], fence):
            end += 1
        body = [text.removeprefix(indent) for text in lines[position + 1 : end]]
        yield _chunk(engine, heading, body, origin, position + 1)._replace(indent=indent)
        is_closed = end < len(lines) and not _CHUNK_START.fullmatch(lines[end])
        position = start = end + 1 if is_closed else end
    yield Prose(start + 1, "\n".join(lines[start:]))


def _ends_chunk(line: str, fence: str) -> bool:
    closing, opening = _FENCE.fullmatch(line), _CHUNK_START.fullmatch(line)
    return (closing is not None and closing[1] == fence) or (
        opening is not None and opening[2] == fence
    )


def _with_header(text: str, origin: str) -> tuple[dict[str, Any], str]:
    """The header's settings, and the text with blank lines in the header's place."""
    header = _HEADER.match(text)
    if header is None:
        return {}, text
    settings = _yaml(header[1], origin, text.count("\n", 0, header.start(1)) + 1)
    return settings, "\n" * header[0].count("\n") + text[header.end() :]


def read_markdown(text: str, origin: str) -> Document:
    header, body = _with_header(text, origin)
    return Document(origin, header, list(_markdown_parts(body.split("\n"), origin)))


def read_commented_script(text: str, origin: str) -> Document:
    """A script as a document: `#'` starts a line of prose, and `#+` the options of a chunk."""
    header: dict[str, Any] = {}
    parts: list[Prose | Chunk] = []
    numbered = enumerate(text.split("\n"), start=1)
    for is_prose, run in groupby(numbered, lambda pair: pair[1].startswith("#'")):
        numbers, lines = map(list, zip(*run, strict=True))
        if is_prose:
            prose = "\n".join(line[2:].removeprefix(" ") for line in lines)
            if numbers[0] == 1:
                header, prose = _with_header(prose, origin)
            parts.append(Prose(numbers[0], prose))
            continue
        starts = [place for place, line in enumerate(lines) if line.startswith("#+")]
        for start, end in zip([-1, *starts], [*starts, len(lines)], strict=True):
            heading = lines[start][2:] if start >= 0 else ""
            parts.append(_chunk("r", heading, lines[start + 1 : end], origin, numbers[0] + start))
    return Document(origin, header, parts)
