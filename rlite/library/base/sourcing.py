"""`source`: running the code in a file."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rlite.files import streams
from rlite.files.connection import reading
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.printing.display import auto_print
from rlite.runtime.build import named_list
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_condition, as_items
from rlite.runtime.values import Expression, RList
from rlite.syntax.deparse import Options, deparse
from rlite.syntax.parser import Statement, statements

_AS_TYPED = Options(keep_integer=False, keep_na=False)


def _deparsed_echo(expr: Value, prompts: tuple[str, str], width: int) -> str:
    # R breaks the lines where they would break inside `expression(...)`.
    text = f"\n{prompts[1]}".join(deparse(Expression([expr]), width, _AS_TYPED))
    return prompts[0] + text.removeprefix("expression(").removesuffix(")")


def _source_echoes(
    code: str, found: Sequence[Statement], prompts: tuple[str, str]
) -> Iterator[str]:
    """For each statement, the lines not shown yet up to its last, with their prompts."""
    shown = 0
    for statement in found:
        end = (code + "\n").find("\n", statement.end) + 1
        text = code[shown:end].lstrip("\n")
        first = text.count("\n", 0, max(statement.start - (min(end, len(code)) - len(text)), 0))
        lines = text.removesuffix("\n").split("\n") if text else []
        yield "\n".join(prompts[number > first] + line for number, line in enumerate(lines))
        shown = end


def _shortened(text: str, limit: float) -> str:
    if len(text) <= limit:
        return text
    kept = text[: int(limit)]
    return kept + (' ..." ... ' if kept.count('"') % 2 else " .... ") + "[TRUNCATED] "


def _run(
    r: Evaluator, steps: Iterable[tuple[Value, str]], env: Environment, prints: bool
) -> RList | None:
    """Show the text of each step and evaluate its expression; give the last one's outcome."""
    outcome = None
    for expr, text in steps:
        if text:
            r.out.line(text)
        value = r.eval(expr, env)
        outcome = named_list({"value": value, "visible": r.visible})
        if prints and r.visible:
            auto_print(r, value)
    return outcome


def _working_in(file: Value, chdir: bool) -> Any:
    if chdir and isinstance(file, str) and not streams.is_url(file):
        return contextlib.chdir(os.path.dirname(streams.local_path(file)) or ".")
    return contextlib.nullcontext()


def _environment(r: Evaluator, local: Value, caller: Environment) -> Environment:
    if isinstance(local, Environment):
        return local
    return caller if as_condition(local) else r.global_env


@builtin(
    "source(file, local = FALSE, echo = FALSE, print.eval = echo, exprs, spaced, verbose = FALSE,"
    ' prompt.echo = getOption("prompt"), max.deparse.length = 150, width.cutoff = 60L,'
    ' deparseCtrl = "showAttributes", chdir = FALSE, catch.aborts = FALSE,'
    ' encoding = getOption("encoding"), continue.echo = getOption("continue"), skip.echo = 0,'
    ' keep.source = getOption("keep.source"))',
    visible=False,
)
def source(
    r: Evaluator,
    caller: Caller,
    file: Value | Missing,
    local: Value,
    echo: bool,
    print_eval: bool,
    exprs: Value | Missing,
    spaced: bool | None,
    verbose: bool,
    prompt_echo: str,
    max_deparse_length: float,
    width_cutoff: int,
    chdir: bool,
    encoding: str,
    continue_echo: str,
    keep_source: bool,
) -> Value:
    """Run the code in a file, URL or connection. Values are printed only with `echo`."""
    prompts, texts = (prompt_echo, continue_echo), None
    if verbose:
        raise RError("'verbose = TRUE' is not supported")
    if exprs is not MISSING:
        expressions = [exprs] if isinstance(exprs, (Call, Symbol)) else as_items(exprs)
    elif file is MISSING:
        raise RError('argument "file" is missing, with no default')
    else:
        with reading(r, file, encoding) as script:
            code = script.read_text()
        found = list(statements(code, script.description, keep_source))
        expressions = [statement.expr for statement in found]
        texts = _source_echoes(code, found, prompts) if keep_source else None
    gap = "\n" * (exprs is MISSING if spaced is None else spaced)
    texts = texts or (_deparsed_echo(expr, prompts, width_cutoff) for expr in expressions)
    echoes = (text and gap + _shortened(text, max_deparse_length) for text in texts)
    steps = zip(expressions, echoes if echo else [""] * len(expressions), strict=True)
    with _working_in(file, chdir):
        return _run(r, steps, _environment(r, local, caller), print_eval)


@builtin(
    "sys.source(file, envir = baseenv(), chdir = FALSE, keep.source = FALSE,"
    " keep.parse.data = FALSE, toplevel.env)",
    visible=False,
    ignore=("keep.parse.data", "toplevel.env"),
)
def sys_source(r: Evaluator, file: str, envir: Environment, chdir: bool, keep_source: bool) -> None:
    """Run the code in a file, in an environment."""
    r.call("source", file, local=envir, chdir=chdir, keep_source=keep_source)


@builtin(
    "withAutoprint(exprs, evaluated = FALSE, local = TRUE, print. = TRUE, echo = TRUE,"
    " max.deparse.length = Inf, ...)",
    visible=False,
)
def with_autoprint(
    r: Evaluator,
    caller: Caller,
    exprs: Lazy,
    evaluated: bool,
    local: Value,
    print_: bool,
    echo: bool,
    max_deparse_length: float,
    dots: Dots,
) -> Value:
    """Run each expression in braces as if it were typed at the prompt."""
    code = exprs.force() if evaluated else exprs.expr
    parts = RList(list(code.args)) if isinstance(code, Call) and code.head == "{" else code
    options = {"echo": echo, "print_eval": print_, "max_deparse_length": max_deparse_length}
    return r.call("source", dots, exprs=parts, local=_environment(r, local, caller), **options)
