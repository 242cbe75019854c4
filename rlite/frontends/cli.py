"""The `rlite` command."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from pathlib import Path

from rlite import __version__


def _argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rlite",
        description="Run R code. With no FILE, -e or piped input, open the console.",
        allow_abbrev=False,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="an R script; - is standard input")
    parser.add_argument("args", nargs=argparse.REMAINDER, metavar="ARGS", help="for commandArgs()")
    parser.add_argument("-e", action="append", dest="code", metavar="CODE", help="run CODE")
    parser.add_argument("--echo", action="store_true", help="show each command before its output")
    parser.add_argument("--encoding", default="utf-8", help="of the script (default: UTF-8)")
    parser.add_argument("--keep-going", action="store_true", help="go on after an error")
    parser.add_argument("--version", action="version", version=f"rlite {__version__}")
    return parser


def _script_text(path: str | None, encoding: str) -> str:
    data = sys.stdin.buffer.read() if path in (None, "-") else Path(str(path)).read_bytes()
    stream = io.TextIOWrapper(io.BytesIO(data), encoding, errors="surrogateescape")
    return stream.read().removeprefix("\ufeff")


def _run(options: argparse.Namespace) -> int:
    from rlite.session import Session

    script = None if options.code else options.file
    extra = [options.file] * bool(options.code and options.file) + options.args
    try:
        code = "\n".join(options.code) if options.code else _script_text(script, options.encoding)
    except OSError as error:
        sys.stderr.write(f"Error: cannot open file '{script}': {error.strerror}\n")
        return 1
    except (LookupError, UnicodeError):
        sys.stderr.write(f"Error: cannot read the script in encoding '{options.encoding}'\n")
        return 1
    session = Session()
    given = [f"--file={script}"] * (script is not None) + ["--args"] * bool(extra) + extra
    session.machine.arguments = ["rlite", *given]
    gc.freeze()
    try:
        succeeded = session.run(code, script, echo=options.echo, keep_going=options.keep_going)
    finally:
        closed = session.close()
    return session.exit_status or int(not (succeeded and closed))


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    options = _argument_parser().parse_args(argv)
    gc.set_threshold(20_000, 20, 50)  # R code makes many short-lived objects and few cycles
    try:
        if not options.code and options.file is None and sys.stdin.isatty():
            from rlite.frontends.console import run_console

            return run_console()
        status = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
