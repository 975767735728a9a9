"""What differs if pytest runs in a container, which may have the repository at another path."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from git_tia.paths import STDLIB


def _inode(path: str | Path) -> str | None:
    """As lib/inputs/container.c writes it."""
    try:
        info = os.stat(path)
    except OSError:
        return None
    return f"{info.st_dev}:{info.st_ino}"


def enter(job: dict[str, Any], description: dict[str, Any]) -> None:
    """Give the job this process's root, and the description the paths that git tia sees."""
    if _inode("/proc/self/ns/mnt") == job["namespace"]:
        return
    here, root = Path.cwd(), job["root"]
    mounts = [str(each) for each in (here, *here.parents) if _inode(each) == job["root_inode"]]
    mount = job["root"] = mounts[0] if mounts else root

    def on_host(path: str) -> str:
        return root + path[len(mount) :] if f"{path}/".startswith(f"{mount}/") else path

    start = description["start"]
    places = (description["executable"], STDLIB, *description["path"])
    start["inodes"] = {on_host(each): _inode(each) for each in places}
    start["directory"] = on_host(start["directory"])
    description["mount"] = mount if mounts else None
    description["path"] = list(map(on_host, description["path"]))
    for name in "executable", "prefix":
        description[name] = on_host(description[name])
