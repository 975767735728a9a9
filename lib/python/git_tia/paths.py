"""Tells the standard library's files from those of installed packages, and of pytest."""

from __future__ import annotations

import os
import sys

STDLIB = os.path.dirname(os.__file__) + "/"

_PYTESTS = ("_pytest", "coverage", "execnet", "git_tia", "pluggy", "pytest", "pytest_cov", "xdist")


def is_pytests(module: str) -> bool:
    """Whether a module serves the run itself. Every test depends on such a one as a whole."""
    return module.partition(".")[0] in _PYTESTS


def is_in_packages(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split("/"))


def is_standard(filename: str) -> bool:
    """Installed packages can lie below the standard library."""
    return filename.startswith(STDLIB) and not is_in_packages(filename[len(STDLIB) :])


def installed_folders(root: str) -> list[str]:
    """Those of the environment. Any other directory of such a name in the project is data."""
    folders = {sys.prefix, sys.base_prefix}
    folders.update(each for each in sys.path if is_in_packages(each))
    folders |= set(map(os.path.realpath, folders))
    return sorted(each for each in folders if not (root + "/").startswith(each.rstrip("/") + "/"))
