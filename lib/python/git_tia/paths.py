"""Tells the standard library's files from those of installed packages."""

from __future__ import annotations

import os
import sys

STDLIB = os.path.dirname(os.__file__) + "/"


def _is_in_packages(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split("/"))


def is_standard(filename: str) -> bool:
    """Installed packages can lie below the standard library."""
    return filename.startswith(STDLIB) and not _is_in_packages(filename[len(STDLIB) :])


def installed_folders(root: str) -> list[str]:
    """Those of the environment. Any other directory of such a name in the project is data."""
    folders = {sys.prefix, sys.base_prefix}
    folders.update(each for each in sys.path if _is_in_packages(each))
    folders |= set(map(os.path.realpath, folders))
    return sorted(each for each in folders if not (root + "/").startswith(each.rstrip("/") + "/"))
