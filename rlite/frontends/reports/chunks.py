"""Working out the options of chunks, and running a document's code as a script."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rlite.frontends.reports.document import (
    Chunk,
    Document,
    DocumentError,
    Prose,
    chunk_settings,
    read_markdown,
    setting_value,
)
from rlite.frontends.scripts import UnreadableError, read_script
from rlite.interpreter.machine import Machine
from rlite.library.knitr.options import Knitting
from rlite.runtime.build import named_list, simplest
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.values import Value
from rlite.session import Session
from rlite.syntax.parser import statements

Options = dict[str, Any]
_DEEPEST_CHILD = 20


def _evaluated(r: Machine, expressions: dict[str, Value]) -> Options:
    return {name: simplest(r.eval(expr, r.global_env)) for name, expr in expressions.items()}


def prepare(r: Machine, document: Document) -> None:
    """Go to the document's folder, and take the defaults and `params` of its header."""
    os.chdir(Path(document.origin).parent)
    header = document.header
    defaults = r.state(Knitting).options["opts_chunk"]
    outputs = [f for key in ("output", "format") for f in _section(header, key).values()]
    for settings in (*outputs, _section(header, "execute")):
        named = (
            {k.replace("_", "."): v for k, v in settings.items()}
            if isinstance(settings, dict)
            else {}
        )
        defaults |= {k: v for k, v in chunk_settings(named).items() if k in defaults}
    defaults |= chunk_settings(_section(_section(header, "knitr"), "opts_chunk"))
    if params := _section(header, "params"):
        values = {
            str(name): setting_value(item.get("value") if isinstance(item, dict) else item)
            for name, item in params.items()
        }
        r.global_env.set("params", named_list(_evaluated(r, values)))


def _section(settings: dict[str, Any], name: str) -> dict[str, Any]:
    return section if isinstance(section := settings.get(name), dict) else {}


def options_of(r: Machine, chunk: Chunk, origin: str) -> Options:
    """The options in force for a chunk that is about to run."""
    state = r.state(Knitting).options
    try:
        options = {**state["opts_chunk"], **_evaluated(r, chunk.options), "label": chunk.label}
    except RError as error:
        raise DocumentError(
            f"in the chunk's options: {error.message}", origin, chunk.line - 1
        ) from None
    state["opts_current"].clear()
    state["opts_current"].update(options)
    if isinstance(folder := state["opts_knit"].get("root.dir"), str):
        r.call("setwd", folder)
    return options


def is_chosen(choice: Value, number: int) -> bool:
    """Whether `echo` or `eval` holds for a statement; numbers pick some, or leave some out."""
    if isinstance(choice, (bool, str)) or choice is None:
        return bool(choice)
    numbers = as_doubles(choice).tolist()
    return -number not in numbers if min(numbers, default=0) < 0 else number in numbers


def _child(path: Path, origin: str, line: int, depth: int) -> Document:
    if depth >= _DEEPEST_CHILD:
        raise DocumentError(f"child documents are nested more than {depth} deep", origin, line)
    try:
        return read_markdown(read_script(path), str(path))
    except UnreadableError as error:
        raise DocumentError(str(error), origin, line) from None


def parts_in_turn(
    session: Session, document: Document, depth: int = 0
) -> Iterator[tuple[Prose | Chunk, Options, str]]:
    """Each part with its options and its file. Child documents and borrowed code are filled in."""
    origin = document.origin
    labelled = {chunk.label: chunk for chunk in reversed(document.chunks) if chunk.label}
    for part in document.parts:
        if isinstance(part, Prose):
            yield part, {}, origin
            continue
        options = session.perform(partial(options_of, session.machine, part, origin))
        if options.get("child") is not None:
            for name in as_strings(options["child"]) if options["eval"] else ():
                child = _child(Path(name), origin, part.line - 1, depth)
                yield from parts_in_turn(session, child, depth + 1)
            continue
        if not part.code.strip():
            sources = as_strings(options.get("ref.label", part.label)).tolist()
            part = part._replace(code="\n".join(labelled[s].code for s in sources if s in labelled))
        yield part, options, origin


def run_chunks(session: Session, text: str, origin: str, echo: bool, keep_going: bool) -> bool:
    """Run a document's code as a script would run; say whether all went well."""
    succeeded = True
    try:
        document = read_markdown(text, origin)
        session.perform(lambda: prepare(session.machine, document))
        for part, options, file in parts_in_turn(session, document):
            if not isinstance(part, Chunk) or part.engine != "r" or not options["eval"]:
                continue
            is_tolerant = options["error"] is True
            code = chosen_code(part.code, options["eval"])
            flags = {"echo": echo, "keep_going": keep_going or is_tolerant}
            succeeded &= session.run(code, file, first_line=part.line, **flags) or is_tolerant
            if session.exit_status is not None or not (succeeded or keep_going):
                break
    except RError as error:
        session.report_error(error)
        return False
    return succeeded


def chosen_code(code: str, choice: Value) -> str:
    """The code, with the statements that `eval` leaves out turned into comments."""
    if choice is True:
        return code
    for number, statement in reversed(list(enumerate(statements(code), start=1))):
        if not is_chosen(choice, number):
            text = "## " + code[statement.start : statement.end].replace("\n", "\n## ")
            code = code[: statement.start] + text + code[statement.end :]
    return code
