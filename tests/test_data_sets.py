import pytest

from rlite.library.loader import LIBRARY, folder_of, included_packages
from rlite.library.package_data import catalogue
from rlite.runtime.frames import is_frame, row_count

PACKAGES = [package for package in included_packages() if catalogue(package)]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_set_is_credited_and_loads(shared_r, package):
    entries = catalogue(package).values()
    stored = {path.name.lower() for path in (folder_of(package) / "sets").glob("*.bin")}
    assert len(stored) == len(entries)
    for entry in entries:
        assert entry.title and entry.source
        value = shared_r.session.perform(entry.load)
        assert row_count(value)
        if is_frame(value):
            assert {row_count(column) for column in value.data} == {row_count(value)}


def test_the_data_stay_small():
    assert sum(path.stat().st_size for path in LIBRARY.glob("*/sets/*")) < 11e6
