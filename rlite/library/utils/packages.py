"""Installing packages. rlite's own come with it, and no others can be added."""

from __future__ import annotations

import numpy as np

from rlite import __version__
from rlite.library.api import Strings, Value, builtin, warn
from rlite.library.loader import LIBRARY, included_packages
from rlite.runtime.build import matrix


@builtin("install.packages(pkgs, ...)", visible=False)
def install_packages(pkgs: Strings) -> None:
    """Do nothing for a package that rlite includes, and warn of any other."""
    for name in pkgs:
        if name not in included_packages():
            warn(f"package ‘{name}’ is not included in rlite, and cannot be installed")


@builtin("update.packages(...)", visible=False)
def update_packages() -> None:
    """Do nothing: packages are updated with rlite itself."""


@builtin("remove.packages(pkgs, lib)", visible=False, ignore=("lib",))
def remove_packages(pkgs: Strings) -> None:
    """Warn that packages stay: they are part of rlite."""
    warn(f"nothing was removed: rlite's packages are part of it ({', '.join(pkgs)})")


@builtin("chooseCRANmirror(...)", visible=False, aliases=("setRepositories",))
def choose_mirror() -> None:
    """Do nothing: rlite downloads no packages, so it needs no mirror."""


@builtin("installed.packages(...)")
def installed_packages() -> Value:
    """The packages that rlite includes, as a matrix with a row for each."""
    names = included_packages()
    cells = np.array([[name, LIBRARY.as_posix(), __version__] for name in names], dtype=object)
    return matrix(cells, names, ("Package", "LibPath", "Version"))
