"""What pip and uv call to build git tia from its sources, with the libraries of this system."""

from __future__ import annotations

import os
import subprocess
import sys


class UnsupportedOperation(Exception):
    """A frontend knows it by this name."""


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    subprocess.run(["./bootstrap", "--no-packages", "build"], check=True)
    folder = os.path.abspath(wheel_directory)
    command = ["make", "-s", "--no-print-directory", "-C", "_build", "local-wheel"]
    variables = {**os.environ, "PYTHON": sys.executable, "WHEEL_DIR": folder}
    output = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout
    return os.path.basename(os.fsdecode(output.splitlines()[-1]))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("`make dist` makes the tarball, which pip can install")
