"""Keeps a benchmark's git commands to the repositories that it names."""

import os


def forget_git_variables() -> None:
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
