"""Asks coverage.py what it leaves out of a report. Reads and writes one JSON object.

It gets the project's "directory", the "files" of settings (name: text), the name of the one that
is "chosen" if any, and "paths" from that directory.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any


def load(coverage: Any, question: dict[str, Any]) -> Any:
    """The files may be those of another commit, so coverage.py finds them in a scratch folder."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, text in question["files"].items():
            Path(name).write_text(text.removeprefix("\ufeff"), encoding="utf-8")
        os.environ.pop("COVERAGE_RCFILE", None)
        measure = coverage.Coverage(data_file=None, config_file=question.get("chosen", True))
        os.chdir(question["directory"])
    return measure


def matching(patterns: list[str], paths: list[str]) -> set[str]:
    files = importlib.import_module("coverage.files")
    # Version 7 has another kind of patterns, under another name.
    kind = getattr(files, "GlobMatcher", None) or files.FnmatchMatcher
    matcher = kind(files.prep_patterns(patterns))
    return {path for path in paths if matcher.match(os.path.abspath(path))}


def answer(question: dict[str, Any]) -> dict[str, object]:
    coverage = importlib.import_module("coverage")
    # A plugin, which may change the settings, can be the project's own.
    sys.path.append(question["directory"])
    measure = load(coverage, question)
    excluded = measure.get_exclude_list()
    omit, include = (measure.get_option(f"report:{name}") for name in ("omit", "include"))
    paths = question["paths"]
    omitted = matching(omit, paths) if omit else set()
    if include:
        omitted |= set(paths) - matching(include, paths)
    major, minor = coverage.version_info[:2]
    return {"version": major * 100 + minor, "excluded": excluded, "omitted": dict.fromkeys(omitted)}


def main() -> None:
    with contextlib.redirect_stdout(sys.stderr):
        result = answer(json.load(sys.stdin.buffer))
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
