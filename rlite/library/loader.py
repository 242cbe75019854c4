"""Packages: each is a folder with an index of its names, and its modules load on first use."""

from __future__ import annotations

import importlib
import os
from functools import cache
from pathlib import Path
from typing import Any

from rlite.interpreter.builtin import DEFINITIONS, LazyValue
from rlite.interpreter.machine import Machine
from rlite.runtime.build import to_value
from rlite.runtime.code import Symbol
from rlite.runtime.environment import Binding, Environment, NamedEnvironment
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import Evaluator

LIBRARY = Path(__file__).parent
INDEX_FILE = "index.tsv"  # written by scripts/index.py: a module, then its names, on each line
STANDARD = ("base", "methods", "datasets", "utils", "grDevices", "graphics", "stats")


class Autoload(Binding):
    """A name whose module has not been imported yet."""

    __slots__ = ("module",)

    def __init__(self, module: str) -> None:
        self.module = module

    def read(self, env: Environment, name: str) -> Any:
        importlib.import_module(self.module)
        value = DEFINITIONS[self.module][name]
        value = env.vars[name] = to_value(value.make()) if type(value) is LazyValue else value
        return value


def folder_of(package: str) -> Path:
    """A dot in a package's name is an underscore in its folder's."""
    return LIBRARY / package.replace(".", "_")


@cache
def included_packages() -> tuple[str, ...]:
    folders = [
        name for name in os.listdir(LIBRARY) if os.path.exists(f"{LIBRARY}/{name}/{INDEX_FILE}")
    ]
    return tuple(sorted(name.replace("_", ".") for name in folders))


@cache
def package_index(package: str) -> dict[str, Autoload]:
    folder = folder_of(package)
    index: dict[str, Autoload] = {}
    for line in (folder / INDEX_FILE).read_text(encoding="utf-8").splitlines():
        module, *names = line.split("\t")
        index |= dict.fromkeys(names, Autoload(f"rlite.library.{folder.name}.{module}"))
    return index


def absence(package: str) -> str:
    return f"there is no package called ‘{package}’: it is not included in rlite"


def load_namespace(r: Machine, package: str) -> Environment:
    """Make a package's functions and S3 methods available, without attaching it."""
    if package not in r.namespaces:
        if package not in STANDARD and package not in included_packages():
            raise RError(absence(package), classes=("packageNotFoundError",))
        namespace = NamedEnvironment(r.global_env, f"namespace:{package}")
        namespace.vars.update(package_index(package))
        namespace.locks = {"", *namespace.vars}
        r.namespaces[package] = namespace
        r.forget_lookups()
    return r.namespaces[package]


def search_path(r: Evaluator) -> list[Environment]:
    path = [r.global_env]
    while (parent := path[-1].parent) is not None and parent is not r.empty_env:
        path.append(parent)
    return path


def attach_environment(r: Machine, env: Environment, position: int = 2) -> None:
    """Put an environment on the search path, where `position` counts from one."""
    path = search_path(r)
    above = path[min(max(position, 2), len(path)) - 2]
    if not getattr(env, "is_standard", False):
        names = set(env.names())
        standard = set().union(*[package_index(package).keys() & names for package in STANDARD])
        for name in names:
            if name in standard or (name in Symbol.table and Symbol(name).builtin is not None):
                Symbol(name).shadow()
    env.parent, above.parent = above.parent, env


def attach_package(r: Machine, package: str, position: int = 2) -> Environment:
    env = NamedEnvironment(None, f"package:{package}")
    namespace = load_namespace(r, package)
    env.vars, env.locks = namespace.vars, namespace.locks
    env.is_standard = package in STANDARD
    attach_environment(r, env, position)
    return env


def attach_standard_packages(r: Machine) -> None:
    base: Any = r.base_env
    namespace = load_namespace(r, "base")
    base.vars, base.locks, base.is_standard = namespace.vars, namespace.locks, True
    autoloads = NamedEnvironment(None, "Autoloads")
    attach_environment(r, autoloads)
    for package in STANDARD[1:]:
        attach_package(r, package)
