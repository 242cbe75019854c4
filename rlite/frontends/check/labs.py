"""Checking whole labs, and reporting on them."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rlite.frontends.check.facts import Facts, read_facts
from rlite.frontends.check.names import Vocabulary, attached_by
from rlite.frontends.check.paths import path_argument, path_problems
from rlite.frontends.scripts import DOCUMENT_SUFFIXES, UnreadableError, is_document
from rlite.interpreter.conditions import muffling
from rlite.interpreter.machine import Machine
from rlite.printing.text import counted
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.session import Session


class Problem(NamedTuple):
    file: str
    line: int
    kind: str  # syntax, package, function, argument, absolute path or missing path
    message: str


def _stored_names(r: Machine, path: Path) -> list[str]:
    try:
        with muffling(r):
            return as_strings(r.call("load", str(path), envir=Environment(None))).tolist()
    except RError:
        return []


def _gather(
    r: Machine, path: Path, folders: list[Path], encoding: str, found: dict[Path, Facts]
) -> None:
    """Read a lab and the files that it sources; what it loads counts as defined."""
    facts = found[path] = read_facts(path, encoding)
    for use in facts.uses:
        if use.name not in ("source", "sys.source", "load", "setwd"):
            continue
        text = path_argument(use, facts)
        target = (
            next((f / text for f in folders if os.path.exists(f / text)), None) if text else None
        )
        if target is None:
            continue
        if use.name == "setwd":
            folders = [target, *folders]
        elif use.name == "load":
            facts.defined.update(_stored_names(r, target))
        elif target.is_file() and not any(map(target.samefile, found)):
            _gather(r, target, folders, encoding, found)


def check_lab(
    r: Machine, path: Path, folders: list[Path], encoding: str = "utf-8"
) -> list[Problem]:
    """The problems of a lab, each only where it first appears. It may start in any `folders`."""
    found: dict[Path, Facts] = {}
    _gather(r, path, folders, encoding, found)
    defined = {name for facts in found.values() for name in facts.defined}
    packages = [
        p for facts in found.values() for use in facts.uses for p in attached_by(use, facts)
    ]
    vocabulary = Vocabulary(r, defined, packages)
    problems: dict[object, Problem] = {}
    for file, facts in found.items():
        findings = [(line, "syntax", problem) for line, problem in facts.syntax_errors]
        findings += path_problems(facts, folders)
        findings += [
            f
            for use in facts.uses
            if not use.is_guarded or use.package
            for f in vocabulary.findings(use, facts)
        ]
        for line, kind, message in sorted(findings, key=lambda finding: finding[0]):
            key = (file, line) if kind == "syntax" else (kind, message)
            problems.setdefault(key, Problem(str(file), line, kind, message))
    return list(problems.values())


def _labs(arguments: Sequence[str]) -> Iterator[tuple[Path, list[Path]]]:
    """Each lab, with the folders that it may be run from."""
    for root in map(Path, arguments):
        if not root.exists():
            raise UnreadableError(f"there is no file or folder '{root}'")
        paths = [root]
        if root.is_dir():
            inside = (
                p for p in sorted(root.rglob("*")) if p.suffix.lower() in (".r", *DOCUMENT_SUFFIXES)
            )
            paths = [
                p
                for p in inside
                if p.is_file()
                and not any(part.startswith(".") for part in p.relative_to(root).parts)
            ]
            if not paths:
                raise UnreadableError(f"there are no .R, .Rmd or .qmd files in '{root}'")
        for path in paths:
            others = [] if is_document(path) else [root if root.is_dir() else Path()]
            yield path, [path.parent, *others]


def verdict(problems: Sequence[Problem]) -> str:
    counts = Counter(problem.kind.replace("syntax", "syntax error") for problem in problems)
    parts = (counted(count, kind) for kind, count in counts.items())
    return f"needs work ({', '.join(parts)})" if problems else "ready"


def check(arguments: Sequence[str], as_json: bool, encoding: str) -> bool:
    """Print the problems and the verdicts; say whether every lab is ready."""
    labs = list(_labs(arguments))
    with Session() as session:
        r = session.machine
        results = {
            str(path): session.perform(partial(_check_readable, r, path, folders, encoding))
            for path, folders in labs
        }
    if as_json:
        entries = [
            {"file": lab, "ready": not problems, "problems": [p._asdict() for p in problems]}
            for lab, problems in results.items()
        ]
        print(json.dumps({"labs": entries}, indent=1))
    else:
        listed = dict.fromkeys(problem for problems in results.values() for problem in problems)
        lines = [f"{p.file}:{p.line}: {p.kind}: {p.message}" for p in listed]
        if lines:
            lines.append("")
        lines += [f"{lab}: {verdict(problems)}" for lab, problems in results.items()]
        if len(results) > 1:
            ready = sum(not problems for problems in results.values())
            lines.append(f"{ready} of {len(results)} labs are ready")
        print(*lines, sep="\n")
    return not any(results.values())


def _check_readable(r: Machine, path: Path, folders: list[Path], encoding: str) -> list[Problem]:
    try:
        return check_lab(r, path, folders, encoding)
    except UnreadableError as error:
        return [Problem(str(path), 1, "missing path", str(error))]
