import pytest

from rlite.library.loader import included_packages, load_namespace, package_index
from rlite.library.package_data import catalogue
from rlite.library.utils.help_pages import notes, package_of, page

EXAMPLES = {"\n".join(note.example): name for name, note in reversed(notes().items())}


@pytest.mark.parametrize("name", EXAMPLES.values())
def test_the_example_runs_cleanly(r, name):
    succeeded, _, stderr = r.attempt(f'example("{name}")')
    assert succeeded, stderr
    assert "Warning" not in stderr


def test_each_note_explains_an_argument_and_uses_its_function(r):
    machine = r.session.machine
    assert len(notes()) >= 300
    for name, note in notes().items():
        lines = r.session.perform(lambda name=name: page(machine, package_of(machine, name), name))
        assert "Arguments" in lines or name in ("getwd", "installed.packages"), name
        assert name.removesuffix("<-") in "".join(note.example), name


def test_every_function_has_a_page_with_its_usage(r):
    machine = r.session.machine

    def pages(package):
        namespace = load_namespace(machine, package)
        functions = [name for name in package_index(package) if name not in catalogue(package)]
        return [
            page(machine, package, n) for n in functions if hasattr(namespace.get(n), "formals")
        ]

    for package in included_packages():
        for lines in r.session.perform(lambda package=package: pages(package)):
            assert lines.index("Usage") > 3, lines[0]
