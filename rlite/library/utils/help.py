"""`?`, `help`, `??` and `example`. As in R, a script is told only if a page is missing."""

from __future__ import annotations

import re
from pathlib import Path

from rlite.interpreter.machine import Machine
from rlite.library.api import (
    MISSING,
    Caller,
    Environment,
    Lazy,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.loader import included_packages, load_namespace, package_index
from rlite.library.package_data import catalogue
from rlite.library.utils.help_pages import description, notes, package_of, page
from rlite.library.utils.interaction import page_text
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.build import simplest
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.syntax.parser import statements

_OVERVIEW = """\
?mean            the page for a function or data set
??regression     search the pages for a word
example(lm)      run a page's example
help(package = "stats")    all that a package has
args(seq)        just a function's arguments
q()              quit"""


def _topic(code: Value) -> tuple[str | None, str]:
    """The package, if one is named, and the name in code such as `x`, `"x"`, `p::x` or `x()`."""
    if isinstance(code, Call) and code.head in ("::", ":::"):
        return as_strings(code.args[0])[0], as_strings(code.args[1])[0]
    if isinstance(code, Call):
        return _topic(code.function)
    if not isinstance(code, (Symbol, str)):
        raise RError("'topic' should be a name, length-one character vector or reserved word")
    return None, as_strings(code)[0]


def _summaries(r: Machine, package: str) -> dict[str, str]:
    """A line about each name of a package."""
    sets, namespace = catalogue(package), load_namespace(r, package)
    summaries = {name: entry.title for name, entry in sets.items()}
    for name in package_index(package):
        if name not in sets and isinstance(function := namespace.get(name), Function):
            summaries[name] = " ".join(description(r, name, function).split())
    return summaries


def _index_lines(entries: dict[str, str]) -> list[str]:
    return [trim_to_width(f"{name:<24} {text}", 79) for name, text in entries.items()]


def _is_topic(name: str) -> bool:
    """Whether R's standard packages have a page of this name that rlite lacks."""
    return name in Path(__file__).with_name("other_topics.txt").read_text("utf-8").split()


def _show(r: Machine, package: str | None, topic: str) -> None:
    home = package or package_of(r, topic)
    has_page = home in included_packages() and topic in package_index(home)
    if home and has_page and r.interactive:
        page_text(r, topic, page(r, home, topic))
    elif r.interactive or not (
        (has_page and (package or home in r.namespaces)) or _is_topic(topic)
    ):
        r.out.line(f"No documentation for ‘{topic}’ in specified packages and libraries:")
        r.out.line(f"you could try ‘??{topic}’")


@builtin(
    "help(topic, package = NULL, lib.loc = NULL, verbose = FALSE, try.all.packages = FALSE,"
    " help_type = NULL)",
    visible=False,
    ignore=("lib.loc", "verbose", "try.all.packages", "help_type"),
)
def help_page(r: Machine, caller: Caller, topic: Quoted | Missing, package: Quoted) -> None:
    """Show the page for a function or data set, or with only `package` the list of its names."""
    named = None if package is None else _topic(package)[1]
    if topic is not MISSING:
        qualifier, name = _topic(topic)
        if isinstance(topic, Symbol) and (home := caller.where(name)):
            name = held if type(held := simplest(home.get(name))) is str else name
        _show(r, qualifier or named, name)
    elif r.interactive and named is None:
        r.out.line(_OVERVIEW)
    elif r.interactive and named is not None:
        page_text(r, named, _index_lines(dict(sorted(_summaries(r, named).items()))))


@builtin("help.search(pattern, ignore.case = TRUE, package = NULL, ...)", visible=False)
def help_search(r: Machine, pattern: str, ignore_case: bool, package: str | None) -> None:
    """List the functions and data sets whose name or description has a word; also `??word`."""
    if not r.interactive:
        return
    search = re.compile(re.escape(pattern), re.IGNORECASE if ignore_case else 0).search
    found = {
        f"{each}::{name}": text
        for each in ([package] if package else included_packages())
        for name, text in _summaries(r, each).items()
        if search(name) or search(text)
    }
    ranked = sorted(found.items(), key=lambda item: item[0].partition("::")[2] not in notes())
    page_text(r, pattern, _index_lines(dict(ranked)) or [f"No help page mentions ‘{pattern}’."])


@builtin("`?`(e1, e2)", visible=False)
def question(r: Machine, e1: Quoted, e2: Quoted | Missing) -> None:
    """`?name` shows a help page, and `??word` searches the pages."""
    code = e1 if e2 is MISSING else e2
    if isinstance(code, Call) and code.head == "?" and len(code.args) == 1:
        package, word = _topic(code.args[0])
        help_search(r, word, True, package)
    else:
        _show(r, *_topic(code))


@builtin("help.start(...)", visible=False)
def help_start(r: Machine) -> None:
    """Show the ways to get help."""
    help_page(r, r.global_env, MISSING, None)


@builtin("vignette(topic, ...)", visible=False, aliases=("browseVignettes", "demo"))
def vignette(topic: Quoted | Missing) -> None:
    """Warn that rlite's packages have no vignettes or demos; `example` runs short examples."""
    named = "" if topic is MISSING else f" ‘{_topic(topic)[1]}’"
    warn(f"no vignette or demo{named} found: rlite has none; try example()")


@builtin(
    "example(topic, package = NULL, character.only = FALSE, give.lines = FALSE, local = FALSE,"
    " echo = TRUE, ask = FALSE)",
    visible=None,
    ignore=("package", "ask"),
)
def example(
    r: Machine, topic: Lazy, character_only: bool, give_lines: bool, local: bool, echo: bool
) -> list[str] | None:
    """Run the example from a function's help page."""
    name = _topic(topic.force() if character_only else topic.expr)[1]
    lines = notes()[name].example if name in notes() else []
    if not lines and any(name in catalogue(each) for each in r.namespaces):
        lines = [f"str({name})", f"summary({name})"]
    if not lines:
        warn(
            f"‘{name}’ has a help file but no examples"
            if package_of(r, name)
            else f"no help found for ‘{name}’"
        )
    elif not give_lines:
        _run_example(
            r, name, "\n".join(lines), Environment(r.global_env) if local else r.global_env, echo
        )
    r.visible = give_lines
    return lines if give_lines else None


def _run_example(r: Machine, name: str, code: str, env: Environment, echo: bool) -> None:
    for statement in statements(code):
        if echo:
            typed = code[statement.start : statement.end].replace("\n", f"\n{name}+ ")
            r.out.lines(["", f"{name}> {typed}"])
        value = r.eval(statement.expr, env)
        if r.visible and echo:
            r.out.show(value)
