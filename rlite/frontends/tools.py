"""The command lines of `rlite check`, `verify`, `render` and `kernel`."""

from __future__ import annotations

import importlib.util
import sys
from argparse import ArgumentParser
from pathlib import Path

from rlite.frontends.process import lasting_objects
from rlite.frontends.scripts import read_script


def _add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the files (default: UTF-8)")


def _check(parser: ArgumentParser, arguments: list[str]) -> bool:
    from rlite.frontends.check.labs import check

    parser.add_argument("paths", nargs="+", metavar="PATH", help="a lab, or a folder of labs")
    parser.add_argument("--json", action="store_true", help="write the report as JSON")
    _add_encoding(parser)
    options = parser.parse_intermixed_args(arguments)
    return check(options.paths, options.json, options.encoding)


def _verify(parser: ArgumentParser, arguments: list[str]) -> bool:
    from rlite.frontends.verify import verify

    parser.add_argument("file", metavar="FILE", help="commands with their output")
    _add_encoding(parser)
    options = parser.parse_args(arguments)
    return verify(read_script(options.file, options.encoding), options.file)


def _render(parser: ArgumentParser, arguments: list[str]) -> bool:
    with lasting_objects():
        from rlite.frontends.reports.render import render_document
        from rlite.session import Session

    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--output", type=Path, help="default: FILE, ending in .html")
    _add_encoding(parser)
    options = parser.parse_args(arguments)
    text = read_script(options.file, options.encoding)
    target = options.output or options.file.with_suffix(".html")
    if target.exists() and target.samefile(options.file):
        parser.error("the page would replace the document: name another with --output")
    with Session() as session:
        succeeded = render_document(session, text, str(options.file), target)
    print(f"Wrote {target}" if succeeded else f"{target} was not written", file=sys.stderr)
    return succeeded


def _kernel(parser: ArgumentParser, arguments: list[str]) -> bool:
    parser.add_argument("action", choices=["install"])
    parser.add_argument("--prefix", metavar="DIR", help="install there, not for the current user")
    parser.add_argument(
        "--sys-prefix", action="store_const", const=sys.prefix, dest="prefix",
        help="install in this Python environment",
    )  # fmt: skip
    options = parser.parse_args(arguments)
    if importlib.util.find_spec("ipykernel") is None:
        print("Error: the kernel needs ipykernel: run `pip install ipykernel`", file=sys.stderr)
        return False
    from rlite.frontends.kernel.installing import install

    try:
        print(f"Installed the kernel 'R (rlite)' in {install(options.prefix)}")
    except OSError as error:
        print(f"Error: cannot install the kernel: {error}", file=sys.stderr)
        return False
    return True


def run_tool(name: str, summary: str, arguments: list[str]) -> int:
    tool = {"check": _check, "verify": _verify, "render": _render, "kernel": _kernel}[name]
    parser = ArgumentParser(prog=f"rlite {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    return int(not tool(parser, arguments))
