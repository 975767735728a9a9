"""Meaningless names for what a case defines. Run as a script, it lists what a module spells."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib
import itertools
import keyword
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

PYTHON_WORDS = {
    *keyword.kwlist,
    *"match case type sitecustomize usercustomize".split(),
    *dir(builtins),
    *(name for kind in (str, bytes, int, list, dict, set) for name in dir(kind)),
}
PYTEST_WORDS = set(
    """
    conftest pytestmark collect_ignore collect_ignore_glob test Test
    setup_module teardown_module setup_function teardown_function setup_class teardown_class
    setup_method teardown_method setUpModule tearDownModule
    capfd capfdbinary caplog capsys capsysbinary doctest_namespace monkeypatch pytestconfig pytester
    record_property recwarn request tmp_path tmp_path_factory tmpdir tmpdir_factory
    """.split()
)
JUDGE_WORDS = set("swap append commit spared HOME PATH PWD RUN SITE".split())
SPECIAL = re.compile(r"_+|__.*__|pytest_.*")
# Only the group is a name. The rest is an escape, a command's option or the prefix of a string.
WORD = re.compile(
    r"""\\. | (?<![^\s"'])-[a-zA-Z]\b | (?<!["'])\b[bfr]{1,2}(?=["'][^\s),:;\]]) | (\w+)""", re.X
)


class Names:
    """What the Python files of a case define, and what they take from elsewhere."""

    def __init__(self) -> None:
        self.defined: set[str] = set()
        self.modules: set[str] = set()
        self.imported: set[str] = set()
        self.hook_parameters: set[str] = set()

    def read_folder(self, root: Path) -> None:
        for path in root.rglob("*.py"):
            self.modules.update(filter(str.isidentifier, path.relative_to(root).parent.parts))
            self.modules.update(filter(str.isidentifier, [path.stem]))
            try:
                tree = ast.parse(path.read_bytes())
            except (OSError, SyntaxError, ValueError):
                continue
            for node in ast.walk(tree):
                self.read_node(node)

    def read_node(self, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef(name=name, args=parameters) if name.startswith("pytest_"):
                self.defined.add(name)
                self.hook_parameters.update(parameter.arg for parameter in parameters.args)
            case ast.Import(names=aliases):
                self.imported.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), names=aliases, level=0):
                self.imported.add(module)
                self.imported.update(f"{module}.{alias.name}" for alias in aliases)
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(attr=name, ctx=ast.Store())
                | ast.arg(arg=name)
                | ast.alias(asname=str(name))
                | ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
            ):
                self.defined.add(name)

    def own(self) -> set[str]:
        return self.defined | self.modules

    def interpreted(self) -> set[str]:
        """Those of its own names that Python, pytest, the judge or an imported library reads."""
        words = PYTHON_WORDS | PYTEST_WORDS | JUDGE_WORDS | self.hook_parameters
        words |= self.modules & sys.stdlib_module_names
        for module in self.imported:
            if module.partition(".")[0] not in self.modules:
                words |= {*module.split("."), *spelled_by(module)}
        return {name for name in self.own() if name in words or SPECIAL.fullmatch(name)}


@functools.cache
def spelled_by(module: str) -> list[str]:
    """Ask a child, since an import may do anything. What is no module spells nothing."""
    command = [sys.executable, "-B", __file__, module]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return done.stdout.split()


def members(module: str) -> Iterator[str]:
    """The public names of a module and of its classes."""
    for name, value in list(vars(importlib.import_module(module)).items()):
        if not name.startswith("_"):
            yield name
            if isinstance(value, type):
                yield from (member for member in dir(value) if not member.startswith("_"))


def meaningless(names: Iterable[str]) -> dict[str, str]:
    """New names that sort like the old, so that files of tests are collected in the same order."""
    table = {}
    # A digit would be found by a script such as `swap app.py 1 2`.
    spellings = itertools.product("bcdfghjklmnpqrstvwxz", repeat=3)
    for name in sorted(names):
        prefix = re.match(r"_+|test_?|Test|", name)
        assert prefix is not None
        suffix = "_spared" * ("spared" in name) + "_test" * name.endswith("_test")
        table[name] = f"{prefix[0]}zq{''.join(next(spellings))}{suffix}"
    return table


def replace(text: str, table: dict[str, str]) -> str:
    """Rename whole words, for a name may also be in a string, a path, a script or a data file."""
    return WORD.sub(lambda word: table.get(word[1], word[0]), text)


def most(names: list[str], works: Callable[[list[str]], bool], taken: list[str]) -> list[str]:
    """Add to `taken` those of `names` with which it still works, finding the others by halves."""
    if not names or works(taken + names):
        return taken + names
    if len(names) == 1:
        return taken
    half = len(names) // 2
    return most(names[half:], works, most(names[:half], works, taken))


if __name__ == "__main__":
    print(*members(sys.argv[1]))
