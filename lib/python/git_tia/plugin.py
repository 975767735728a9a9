"""The plugin that entry.py has pytest load. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import sys

import pytest

# The installed copy is read-only, so its bytecode is kept with the repository's state.
_settings = sys.pycache_prefix, sys.dont_write_bytecode
sys.pycache_prefix, sys.dont_write_bytecode = os.environ["GIT_TIA_BYTECODE"], False
try:
    from git_tia import launch
finally:
    sys.pycache_prefix, sys.dont_write_bytecode = _settings

pytest_addhooks = launch.start()


def pytest_addoption(parser: pytest.Parser) -> None:
    """addopts may hold the options of pytest_tia, which is not loaded beside this."""
    parser.addoption("--tia", "--no-tia", action="store_true", help="nothing, under git tia")
