"""Rewrite the index of names by which library modules load on first use.

python scripts/index.py                              every module
python scripts/index.py rlite/library/base/sort.py   just these
"""

import importlib
import os
import sys
from pathlib import Path

from rlite.interpreter.builtin import DEFINITIONS
from rlite.library.loader import INDEX_FILE, LIBRARY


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


def main(arguments: list[str]) -> int:
    paths = [Path(argument).resolve() for argument in arguments]
    problems = []
    for package in packages():
        chosen = [module_name(package, path) for path in paths if package in path.parents]
        if chosen or not paths:
            problems += update(package, chosen or modules_of(package))
    sys.stderr.writelines(problem + "\n" for problem in problems)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
