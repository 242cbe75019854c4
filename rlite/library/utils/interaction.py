"""Functions that talk to the person at the console."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Dots,
    Evaluator,
    Lazy,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.base.text_values import texts_or_na
from rlite.printing.text import pad_all
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.values import NA

_WIDEST = 10000


class Pages(NamedTuple):
    """Rows to look through; `lines` gives those from one position up to another."""

    title: str
    rows: int
    lines: Callable[[int, int], list[str]]
    has_header: bool = False  # whether `lines` starts with one more, which names the columns


class FrontEnd:
    """What a front end may do better; it puts its own in the session's `states`."""

    def page(self, pages: Pages) -> None:
        r, lines = current(), pages.lines(0, pages.rows)
        if isinstance(pager := r.options.get("pager"), str):
            r.call("system", pager, input=strings(lines))
        else:
            r.out.lines(lines)

    def history(self) -> list[str]:
        return []


def page_text(r: Evaluator, title: str, lines: list[str]) -> None:
    r.state(FrontEnd).page(Pages(title, len(lines), lambda start, stop: lines[start:stop]))


@builtin('readline(prompt = "")')
def readline(r: Evaluator, prompt: str) -> str:
    """Ask for a line of text. A script gets an empty string."""
    if not r.interactive:
        r.out.line(prompt)
        return ""
    return (r.out.read_line(prompt) or "").strip(" \t")


@builtin("menu(choices, graphics = FALSE, title = NULL)", ignore=("graphics",))
def menu(r: Evaluator, choices: Strings, title: str | None) -> int:
    """Ask the user to pick one of the choices; give its number, or 0 for none."""
    if not r.interactive:
        raise RError("menu() cannot be used non-interactively")
    texts = texts_or_na(choices)
    numbers = [str(number) for number in range(1, len(texts) + 1)]
    items = [f"{label}: {text}" for label, text in zip(pad_all(numbers), texts, strict=True)]
    r.out.lines([*([f"{title} "] if title else []), "", *items, ""])
    while (answer := r.out.read_line("Selection: ")) is not None and answer.strip() != "0":
        for options in (numbers, texts):
            if answer.strip() in options:
                return options.index(answer.strip()) + 1
        r.out.line("Enter an item from the menu, or 0 to exit")
    return 0


@builtin(
    "select.list(choices, preselect = NULL, multiple = FALSE, title = NULL, graphics = FALSE)",
    ignore=("graphics", "preselect"),
)
def select_list(r: Evaluator, choices: Strings, title: str | None) -> Value:
    """Ask the user to pick one of the choices; give it, or an empty string for none."""
    number = menu(r, choices, title)
    return strings(choices[number - 1 : number]) if number else ""


@builtin("askYesNo(msg, default = TRUE)")
def ask_yes_no(r: Evaluator, msg: str, default: Value) -> Value:
    """Ask a question; give TRUE for yes, FALSE for no and NA for cancel."""
    answers: dict[str, Value] = {"Yes": True, "No": False, "Cancel": NA}
    shown = "/".join(word if value is default else word.lower() for word, value in answers.items())
    if not (answer := readline(r, f"{msg} ({shown}) ")):
        return default
    for word, value in answers.items():
        if word.startswith(answer.capitalize()):
            return value
    raise RError(f"Unrecognized response ‘{answer}’")


@builtin("View(x, title)", visible=False)
def view(r: Evaluator, x: Lazy, title: str | None) -> None:
    """Page through a table in the console. In a script it does nothing."""
    label, value = title or x.text, x.force()
    if not r.interactive:
        return
    table = r.call("as.data.frame", value)

    def lines(start: int, stop: int) -> list[str]:
        rows = r.call("[", table, np.arange(start + 1, stop + 1), MISSING, drop=False)
        with r.out.captured() as pieces:
            r.call("print.data.frame", rows, width=_WIDEST, max=2**31 - 1)
        return "".join(pieces).splitlines()

    r.state(FrontEnd).page(Pages(label, row_count(table), lines, has_header=True))


@builtin('page(x, method = c("dput", "print"), ...)', visible=False)
def page(r: Evaluator, x: Lazy, method: Choice, dots: Dots) -> None:
    """Page through a value, written as code or as it prints."""
    value = x.force()
    with r.out.captured() as pieces:
        r.call(method, value, dots)
    page_text(r, x.text, "".join(pieces).splitlines())


@builtin("file.edit(...)", visible=False)
def file_edit(r: Evaluator) -> None:
    """Say that files are changed with another program: rlite has no editor."""
    r.message("rlite has no editor; open the file in your own.")


@builtin(
    "browseURL(url, browser = NULL, encodeIfNeeded = FALSE)",
    visible=False,
    ignore=("browser", "encodeIfNeeded"),
)
def browse_url(r: Evaluator, url: str) -> None:
    """Open a web page from the console. A script only names it."""
    import webbrowser

    if not (r.interactive and webbrowser.open(url)):
        r.message(f"Open {url} in a web browser.")


@builtin("edit(name = NULL, ...)", aliases=("fix", "data.entry"), visible=False)
def edit(r: Evaluator, name: Lazy) -> Value:
    """Show a table or function in the console, and return it unchanged: rlite has no editor."""
    if is_frame(value := name.force()) or dim_of(value):
        view(r, name, None)
    elif r.interactive:
        r.out.show(value)
    r.message(f"rlite has no editor, so `{name.text}` is unchanged.")
    return value


@builtin('savehistory(file = ".Rhistory")', visible=False)
def save_history(r: Evaluator, file: str) -> None:
    """Write the console's commands to a file."""
    if not r.interactive:
        raise RError("no history available to save")
    r.call("writeLines", strings(r.state(FrontEnd).history()), file)


@builtin("history(max.show = 25, reverse = FALSE, pattern, ...)", visible=False)
def history(
    r: Evaluator, max_show: Annotated[float, Between(0)], reverse: bool, pattern: str | None
) -> None:
    """Show the latest commands, or those that match a pattern."""
    commands = r.state(FrontEnd).history()
    if pattern is not None:
        commands = as_strings(r.call("grep", pattern, strings(commands), value=True)).tolist()
    latest = commands[int(max(len(commands) - max_show, 0)) :]
    page_text(r, "History", "\n".join(latest[::-1] if reverse else latest).splitlines())
