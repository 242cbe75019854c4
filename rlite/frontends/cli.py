"""The `rlite` command. Whatever a run does not need is not imported."""

from __future__ import annotations

import argparse
import io
import os
import sys
from functools import partial
from typing import TYPE_CHECKING

from rlite import __version__
from rlite.frontends import process
from rlite.frontends.scripts import UnreadableError, is_document, read_script

if TYPE_CHECKING:
    from rlite.session import Session

TOOLS = {
    "check": "list what would stop labs from running, without running them",
    "verify": "rerun a handout and compare the numbers that it shows",
    "render": "make one HTML page of a .Rmd, .qmd or .R file",
    "kernel": "register rlite with Jupyter",
}


def _argument_parser() -> argparse.ArgumentParser:
    tools = "".join(f"\n  rlite {name:8}{summary}" for name, summary in TOOLS.items())
    parser = argparse.ArgumentParser(
        prog="rlite",
        description="Run R code. With no FILE, -e or piped input, open the console.",
        epilog=f"tools, each with its own --help:{tools}",
        # To ask the terminal for its width, argparse would import much at every start.
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=80),
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a .R, .Rmd or .qmd file; - is standard input")
    add("args", nargs=argparse.REMAINDER, metavar="ARGS", help="for commandArgs()")
    add("-e", action="append", dest="code", metavar="CODE", help="run CODE")
    add("--echo", action="store_true", help="show each command before its output")
    add("--encoding", default="utf-8", help="of the script (default: UTF-8)")
    add("--keep-going", action="store_true", help="go on after an error")
    add("--plots", metavar="DIR", help="save plots there as PNG files, not in Rplots.pdf")
    add("--transcript", action="store_true", help="FILE is a handout: run just its commands")
    add("--version", action="version", version=f"rlite {__version__}")
    return parser


def _run_text(session: Session, text: str, script: str | None, options: argparse.Namespace) -> bool:
    if options.plots is not None:
        from rlite.graphics.devices import Devices, PngFolder

        session.machine.state(Devices).screen = PngFolder(options.plots)
    if options.transcript:
        from rlite.frontends.transcript import run_transcript

        return run_transcript(session, text, script or "<text>", options.echo)
    if script is not None and is_document(script):
        from rlite.frontends.reports.chunks import run_chunks

        return run_chunks(session, text, script, options.echo, options.keep_going)
    return session.run(text, script, echo=options.echo, keep_going=options.keep_going)


def _run(options: argparse.Namespace) -> int:
    script = None if options.code else options.file
    extra = [options.file] * bool(options.code and options.file) + options.args
    text = "\n".join(options.code) if options.code else read_script(script, options.encoding)
    with process.lasting_objects(), process.fewer_imports():
        from rlite.session import Session

        session = Session()
    given = [f"--file={script}"] * (script is not None) + ["--args"] * bool(extra) + extra
    session.machine.arguments = ["rlite", *given]
    if pager := os.environ.get("PAGER"):
        session.machine.options["pager"] = pager
    try:
        succeeded = _run_text(session, text, script, options)
    finally:
        closed = session.close()
    return session.exit_status or int(not (succeeded and closed))


def _dispatch(arguments: list[str]) -> int:
    if arguments and arguments[0] in TOOLS:
        from rlite.frontends.tools import run_tool

        return run_tool(arguments[0], TOOLS[arguments[0]], arguments[1:])
    options = _argument_parser().parse_args(arguments)
    if not options.code and options.file is None and not options.transcript and sys.stdin.isatty():
        from rlite.frontends.console import run_console

        return run_console()
    return _run(options)


def _exit_status(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except UnreadableError as error:
        sys.stderr.write(f"Error: {error}\n")
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def main(argv: list[str] | None = None) -> int:
    """Without `argv` the process is rlite's own, and is about to end when this returns."""
    if argv is not None:
        return _exit_status(argv)
    process.tune()
    return process.run_to_exit(partial(_exit_status, sys.argv[1:]))
