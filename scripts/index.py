"""Rewrite the generated files: the index by which library modules load, the list of functions in
the docs, the parser's table, and the list of builtins that machine code knows.

python scripts/index.py                              all of them
python scripts/index.py rlite/library/base/sort.py   just the index, for these modules
"""

import importlib
import json
import os
import sys
from pathlib import Path

from rlite.interpreter.builtin import DEFINITIONS, Builtin
from rlite.interpreter.native import calls
from rlite.interpreter.prospects import KNOWN_FILE
from rlite.library.loader import INDEX_FILE, LIBRARY
from rlite.syntax.table import TABLE_FILE, build_table

LISTING = Path(__file__).resolve().parent.parent / "docs" / "functions.md"
NOT_METHODS = """t.test seq.int rep.int sort.int sort.list plot.new plot.window plot.xy plot.design
    max.col all.names all.vars all.equal format.pval format.info boxplot.stats
    influence.measures lag.plot split.screen close.screen""".split()


def module_name(package: Path, path: Path) -> str:
    return ".".join(path.relative_to(package).with_suffix("").parts)


def modules_of(package: Path) -> list[str]:
    paths = (path for path in package.rglob("*.py") if path.stem != "__init__")
    return sorted(module_name(package, path) for path in paths)


def defined_names(package: Path, module: str) -> list[str]:
    full_name = f"rlite.library.{package.name}.{module}"
    importlib.import_module(full_name)
    return sorted(DEFINITIONS.get(full_name, ()))


def read_index(package: Path) -> dict[str, list[str]]:
    path = package / INDEX_FILE
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {module: names for module, *names in (line.split("\t") for line in lines)}


def clashes(index: dict[str, list[str]]) -> list[str]:
    homes: dict[str, list[str]] = {}
    for module, names in index.items():
        for name in names:
            homes.setdefault(name, []).append(module)
    return [f"{name} is defined in {' and '.join(m)}" for name, m in homes.items() if len(m) > 1]


def update(package: Path, modules: list[str]) -> list[str]:
    fresh = {module: defined_names(package, module) for module in modules}
    index = read_index(package) | fresh
    index = {module: index[module] for module in modules_of(package) if index.get(module)}
    text = "".join("\t".join((module, *names)) + "\n" for module, names in index.items())
    draft = package / f"{INDEX_FILE}.{os.getpid()}"
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(package / INDEX_FILE)
    return clashes(index)


def packages() -> list[Path]:
    return sorted(path.parent for path in LIBRARY.glob("*/__init__.py"))


def is_method(name: str, known: set[str]) -> bool:
    """Whether a name is that of a generic function, a dot and a class."""
    prefixes = [name[:place] for place, letter in enumerate(name) if letter == "."]
    return name not in NOT_METHODS and any(is_generic(prefix, known) for prefix in prefixes)


def is_generic(name: str, known: set[str]) -> bool:
    if name not in known:
        return name in ("Ops", "Math", "Summary")
    found = (values[name] for values in DEFINITIONS.values() if name in values)
    return any(isinstance(f, Builtin) and (f.body is None or f.dispatch) for f in found)


def listing() -> str:
    """The text of docs/functions.md: each package's names by topic, without methods and data."""
    lines = [
        "# Functions",
        "",
        "Written by `scripts/index.py`. In the console, `?name` shows help.",
    ]
    indexes = {package: read_index(package) for package in packages()}
    known = {name for index in indexes.values() for names in index.values() for name in names}
    for package, index in sorted(indexes.items(), key=lambda item: item[0].name.lower()):
        lines += ["", f"## {package.name}", ""]
        for module, names in index.items():
            if module == "data":
                lines.append(f'- data: `data(package = "{package.name}")` lists {len(names)} names')
            elif shown := [
                f"`{name}`" for name in names if not is_method(name, known) and name[0] != "."
            ]:
                lines.append(f"- {module.replace('_', ' ')}: {' '.join(shown)}")
    return "\n".join(lines) + "\n"


def known_builtins() -> str:
    """A line for each module with rules for machine code: its name, and then the builtins'."""
    importlib.import_module(f"{calls.__package__}.outermost")
    for path in sorted(KNOWN_FILE.with_suffix("").glob("[!_]*.py")):
        importlib.import_module(f"{calls.__package__}.builtins.{path.stem}")
    modules = {"calls": [*calls.WITHIN_OTHERS]}
    for name, (_, rule) in calls.RULES.items():
        modules.setdefault(rule.__module__.removeprefix(f"{calls.__package__}."), []).append(name)
    return "".join(f"{key} {' '.join(sorted(names))}\n" for key, names in sorted(modules.items()))


def main(arguments: list[str]) -> int:
    paths = [Path(argument).resolve() for argument in arguments]
    problems = []
    for package in packages():
        chosen = [module_name(package, path) for path in paths if package in path.parents]
        if chosen or not paths:
            problems += update(package, chosen or modules_of(package))
    if not paths:
        LISTING.write_text(listing(), encoding="utf-8", newline="\n")
        KNOWN_FILE.write_text(known_builtins(), encoding="utf-8", newline="\n")
        TABLE_FILE.write_bytes(json.dumps(build_table(), separators=(",", ":")).encode() + b"\n")
    sys.stderr.writelines(problem + "\n" for problem in problems)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
