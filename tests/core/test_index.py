"""The generated index of names is fresh, and every builtin's declaration holds together."""

import runpy
from pathlib import Path

import pytest

from rlite.interpreter.builtin import DEFINITIONS, Builtin
from rlite.interpreter.entries import body_entry

INDEX = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "index.py"))
PACKAGES = pytest.mark.parametrize("package", INDEX["packages"](), ids=lambda path: path.name)


def defined(package):
    names = {
        module: INDEX["defined_names"](package, module) for module in INDEX["modules_of"](package)
    }
    return {module: found for module, found in names.items() if found}


@PACKAGES
def test_the_index_is_fresh(package):
    assert INDEX["read_index"](package) == defined(package), "run scripts/index.py"
    assert INDEX["clashes"](defined(package)) == []


@PACKAGES
def test_each_builtin_has_help_and_parameters_that_fit_its_formals(r, package):
    for module in defined(package):
        for name, value in DEFINITIONS[f"rlite.library.{package.name}.{module}"].items():
            if isinstance(value, Builtin) and value.body is not None:
                assert value.body.__doc__, name
                args = (None,) * (value.kind == "builtin" and value.signature == "(x)")
                r.session.perform(
                    lambda value=value, args=args: body_entry(value, args, None, False)
                )


def test_the_list_of_functions_is_fresh():
    for package in INDEX["packages"]():
        defined(package)
    assert INDEX["LISTING"].read_text(encoding="utf-8") == INDEX["listing"](), (
        "run scripts/index.py"
    )


def test_the_list_of_builtins_that_machine_code_knows_is_fresh():
    listed = INDEX["KNOWN_FILE"].read_text(encoding="utf-8")
    assert listed == INDEX["known_builtins"](), "run scripts/index.py"
