"""Small edits to Python source, each of which may be a bug."""

from __future__ import annotations

import ast
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

IN_FUNCTION = "body"
AT_IMPORT = ("value", "delete", "swap", "decorator", "base")
KINDS = (IN_FUNCTION, *AT_IMPORT)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Mutant:
    kind: str
    line: int
    span: slice
    text: bytes

    def applied(self, source: bytes) -> bytes | None:
        """The edited source, unless that does not compile or says the same."""
        edited = source[: self.span.start] + self.text + source[self.span.stop :]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                compile(edited, "mutant", "exec", dont_inherit=True)
            except SyntaxError:
                return None
            return None if ast.dump(ast.parse(edited)) == ast.dump(ast.parse(source)) else edited


def replacement(node: ast.AST) -> str | None:
    match node:
        case ast.Constant(value=bool(value)):
            return repr(not value)
        case ast.Constant(value=int(value)):
            return repr(value + 1)
        case ast.Constant(value=str(value)):
            return repr(value + "~")
        case ast.Compare() | ast.BoolOp():
            return f"(not ({ast.unparse(node)}))"
    return None


def is_inert(node: ast.AST) -> bool:
    """Whether it is a docstring, `...` or `pass`."""
    is_literal = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_literal or isinstance(node, ast.Pass)


class Module:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.line_starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]

    def span(self, node: ast.expr | ast.stmt) -> slice:
        """The bytes of a node, with its decorators."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        first = getattr(node, "decorator_list", None) or [node]
        start = self.line_starts[first[0].lineno - 1] + node.col_offset
        return slice(start, self.line_starts[node.end_lineno - 1] + node.end_col_offset)

    def mutants(self) -> Iterator[Mutant]:
        return self.within(ast.parse(self.source), in_function=False)

    def within(self, node: ast.AST, in_function: bool) -> Iterator[Mutant]:
        if is_inert(node) or isinstance(node, ast.JoinedStr):
            return
        if isinstance(node, ast.expr) and (text := replacement(node)):
            kind = IN_FUNCTION if in_function else "value"
            yield Mutant(kind, node.lineno, self.span(node), text.encode())
        body = node.body if isinstance(node, FUNCTIONS) else []
        if not in_function and not body:
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list):
                    statements = [statement for statement in block if not is_inert(statement)]
                    yield from self.of_statements(statements)
                    yield from self.of_bases(statements)
        for child in ast.iter_child_nodes(node):
            yield from self.within(child, in_function or child in body)

    def of_statements(self, block: list[ast.stmt]) -> Iterator[Mutant]:
        for statement in block:
            yield Mutant("delete", statement.lineno, self.span(statement), b"pass")
            for decorator in getattr(statement, "decorator_list", ()):
                lines = self.line_starts[decorator.lineno - 1 : decorator.end_lineno + 1]
                yield Mutant("decorator", decorator.lineno, slice(lines[0], lines[-1]), b"")
        for first, second in itertools.pairwise(block):
            a, b = self.span(first), self.span(second)
            text = self.source[b] + self.source[a.stop : b.start] + self.source[a]
            yield Mutant("swap", first.lineno, slice(a.start, b.stop), text)

    def of_bases(self, block: list[ast.stmt]) -> Iterator[Mutant]:
        """A base becomes `object`, the class before, or a base of that: all are in scope."""
        others = ["object"]
        for statement in block:
            if isinstance(statement, ast.ClassDef):
                bases = [ast.unparse(base) for base in statement.bases]
                for base, other in itertools.product(statement.bases, others):
                    if other not in bases:
                        yield Mutant("base", base.lineno, self.span(base), other.encode())
                others = ["object", statement.name, *bases]
