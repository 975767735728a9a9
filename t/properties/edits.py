"""
usage: edits.py PROGRAM COUNT SEED

Makes random edits to pieces of the standard library, until COUNT of them have compiled and changed
CPython's tree. For each, PROGRAM has to print other fingerprints than for the original.
"""

import ast
import difflib
import random
import re
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

TOKEN = re.compile(r"\w+|[ ]+|\W")
INSERTS = [
    *",()[]*-~.:;=@\\#'\" \nfbr_0",
    "not ",
    "async ",
    "await ",
    "yield ",
    "    ",
    "\\\n",
    "**",
]
MAX_LINES = 40
EDITS_PER_PIECE = 40


class AsItRuns(ast.NodeTransformer):
    """Takes out what git-tia-evidence(7) says is no change, and spells equal things alike."""

    in_function = False

    def visit_scope(self, node):
        outer, self.in_function = self.in_function, not isinstance(node, ast.ClassDef)
        self.generic_visit(node)
        self.in_function = outer
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = visit_scope

    def visit_If(self, node):
        if ast.unparse(node.test).endswith("TYPE_CHECKING"):
            node.body = []
        return self.generic_visit(node)

    def visit_AnnAssign(self, node):
        if self.in_function:
            return ast.Assign([node.target], node.value)
        return self.generic_visit(node)

    def visit_Constant(self, node):
        return ast.Constant(node.value)

    def visit_Delete(self, node):
        if len(node.targets) == 1 and isinstance(node.targets[0], ast.Tuple):
            node.targets = node.targets[0].elts
        return self.generic_visit(node)

    def visit_Pass(self, node):
        return None

    def visit_Import(self, node):
        return [ast.Import([name]) for name in node.names]

    def visit_ImportFrom(self, node):
        return [ast.ImportFrom(node.module, [name], node.level) for name in node.names]


def tree_of(text):
    try:
        compile(text, "piece", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    return ast.dump(AsItRuns().visit(ast.parse(text)))


def pieces_of(path, chance):
    """Runs of statements, from any block."""
    text = path.read_text(encoding="utf-8", errors="replace")
    if tree_of(text) is None:
        return
    lines = text.split("\n")
    bodies = [getattr(node, "body", None) for node in ast.walk(ast.parse(text))]
    bodies = [body for body in bodies if body and isinstance(body, list)]
    for body in (
        chance.choices(bodies, [len(body) ** 1.5 for body in bodies], k=20) if bodies else ()
    ):
        start = chance.randrange(len(body))
        run = body[start : start + chance.randint(1, 3)]
        first = min(node.lineno for node in [run[0], *getattr(run[0], "decorator_list", ())])
        if run[-1].end_lineno - first < MAX_LINES:
            piece = textwrap.dedent("\n".join(lines[first - 1 : run[-1].end_lineno])) + "\n"
            header = chance.choice(["", "", "class C:\n", "def f():\n", "if x:\n"])
            yield header + textwrap.indent(piece, "    " if header else "")


def edit(text, chance):
    by_line = chance.random() < 0.3
    # Blocks of lines move as a whole, where each starts at one depth.
    line_start = chance.choice([r"(?m)^", r"(?m)^(?=\S)", r"(?m)^(?= {,4}\S)"])
    parts = re.split(line_start, text) if by_line else TOKEN.findall(text)
    at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
    match chance.randrange(6):
        case 0:
            del parts[at]
        case 1:
            parts[at], parts[other] = parts[other], parts[at]
        case 2:
            parts.insert(at, parts[other])
        case 3:
            parts.insert(at, parts.pop(other))
        case 4 if by_line:
            parts[at] = chance.choice(["    " + parts[at], parts[at].removeprefix("    ")])
        case 4:
            parts.insert(min(at + chance.randint(1, 6), len(parts)), ")")
            parts.insert(at, "(")
        case _:
            parts.insert(at, chance.choice(INSERTS))
    return "".join(parts)


def changes(chance):
    library = Path(ast.__file__).parent
    paths = sorted(path for path in library.rglob("*.py") if "-packages" not in str(path))
    while True:
        for piece in pieces_of(chance.choice(paths), chance):
            tree = tree_of(piece)
            for _ in range(EDITS_PER_PIECE if tree else 0):
                edited = edit(piece, chance)
                if tree_of(edited) not in (None, tree):
                    yield piece, edited


def main():
    program, count, seed = sys.argv[1:]
    warnings.simplefilter("ignore")
    pairs = [pair for _, pair in zip(range(int(count)), changes(random.Random(seed)), strict=False)]
    sources = "".join(f"{text}\0" for pair in pairs for text in pair)
    prints = subprocess.check_output([program], input=sources.encode()).splitlines()
    unseen = [
        pair
        for pair, before, after in zip(pairs, prints[::2], prints[1::2], strict=True)
        if before == after
    ]
    for pair in unseen[:20]:
        print(*difflib.unified_diff(*(text.splitlines() for text in pair), lineterm=""), sep="\n")
    print(f"{len(unseen)} of {len(pairs)} edits left the fingerprints as they were")
    sys.exit(bool(unseen))


main()
