import sys

import pytest

from rlite.session import Session


@pytest.fixture
def converse():
    """Run code at a console that types the given answers; the result is all that it showed."""
    shown, pending = [], []

    def answer(prompt):
        reply = pending.pop(0) if pending else None
        shown.append(f"{prompt}{reply}\n")
        return reply

    def run(code, *answers):
        shown.clear()
        pending[:] = answers
        session.run(code)
        assert not pending
        return "".join(shown)

    with Session(shown.append, shown.append, answer, interactive=True) as session:
        yield run


def test_readline_trims_the_answer(converse):
    assert converse('readline("Name? ")', " Ann ").endswith('[1] "Ann"\n')


def test_menu_asks_until_it_gets_a_choice(converse):
    shown = converse('menu(c("tea", "milk"))', "7", "milk")
    assert "1: tea\n2: milk" in shown
    assert "Enter an item from the menu" in shown
    assert shown.endswith("[1] 2\n")


def test_browser_can_see_and_change_variables(converse):
    converse("f <- function(x) { browser(); x + 1 }")
    shown = converse("f(1)", "x", "nothing", "x <- 10", "c")
    assert "Browse[1]> x\n[1] 1\n" in shown
    assert "object 'nothing' not found" in shown
    assert shown.endswith("[1] 11\n")


def test_stepping_from_browser_runs_each_statement_once(converse):
    converse("f <- function() { k <- 1; if (TRUE) { browser(); k <- k + 1 }; k * 10 }")
    shown = converse("f()", "n", "n", "k", "n")
    assert "debug: k <- k + 1\n" in shown
    assert "debug: k * 10\nBrowse[1]> k\n[1] 2\n" in shown
    assert shown.endswith("[1] 20\n")


def test_quitting_the_browser_keeps_the_workspace(converse):
    converse("kept <- 1; f <- function() { browser(); kept <<- 2 }")
    converse("f()", "Q")
    assert converse("kept") == "[1] 1\n"


def test_debug_steps_through_loops_and_into_calls(converse):
    converse("g <- function(i) i * 2; f <- function() { s <- 0; for (i in 1:2) s <- s + g(i); s }")
    converse("for (warm in 1:200) f(); debug(f)")
    shown = converse("f()", "n", "n", "n", "s", "c", "i", "c")
    assert shown.count("debug: s <- s + g(i)") == 2
    assert "debugging in: g(i)" in shown
    assert shown.endswith("[1] 2\nBrowse[1]> c\nexiting from: f()\n[1] 6\n")
    assert converse("undebug(f); f()") == "[1] 6\n"


def test_debugonce_stops_once(converse):
    converse("f <- function() return(5); debugonce(f)")
    assert converse("f()", "c").endswith("exiting from: f()\n[1] 5\n")
    assert converse("f()") == "[1] 5\n"


def test_traceback_lists_the_calls_innermost_first(converse):
    converse('inner <- function(x) stop("bad"); outer <- function() inner(1); outer()')
    assert converse("traceback()") == '3: stop("bad")\n2: inner(1)\n1: outer()\n'


def test_help_and_search(converse):
    page = converse("?sd")
    assert all(part in page for part in ("sd(x, na.rm = FALSE)", "Arguments", "Example"))
    assert "50 obs. of  2 variables" in converse("help(cars)")
    assert "stats::sd " in converse('??"standard deviation"')
    assert "No documentation for ‘qqq’" in converse("?qqq")


def test_a_script_is_not_held_up(r):
    assert r("?mean; help(lm); ??mean; View(cars); x <- readline('? '); x") == '? \n[1] ""\n'


def test_recover_looks_into_a_chosen_call(converse):
    code = "f <- function(a) g(a + 1); g <- function(b) recover(); f(41)"
    shown = converse(code, "1", "a", "c", "2", "b", "c", "0")
    assert "2: g(a + 1)" in shown and "[1] 41" in shown and "[1] 42" in shown


def test_rprof_notes_the_running_functions(r):
    r(
        "wait <- function() Sys.sleep(0.1); Rprof(interval = 0.005); (function() wait())(); Rprof(NULL)"
    )
    assert r("cat(rownames(summaryRprof()$by.self))") == '"wait"'


def test_listings_go_to_the_pager_option(r):
    command = f'"{sys.executable}" -c "print(input().upper())"'.replace("\\", "/")
    assert r("page(1:2)") == "1:2\n"
    assert r(f"options(pager = '{command}'); page(quote(abc))").strip() == "ABC"
