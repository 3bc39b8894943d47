"""A cell as a list of top-level statements. A syntax error spoils only the statement that holds it."""

import ast
import functools
import itertools
import re
import warnings
from collections.abc import Iterator

from msgspec import Struct

from eigengrade.checks.stubs import is_blank
from eigengrade.program import effects

MAX_JOINED_CHUNKS = 40

_TRANSPARENT_MAGIC = re.compile(r"\A\s*%%((time|prun)\b.*|capture( +--\S+)* *$)", re.MULTILINE)
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LOOKS_BOUND = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_MAY_CONTINUE = re.compile("never closed|unterminated triple|EOF|invalid syntax$")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Statement(Struct, frozen=True, eq=False):
    line: int
    source: str
    kind: str  # "import", "definition", "action", or "broken" for a syntax error
    shape: str = ""  # equal for statements that differ only in layout and comments
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # at any time, so inside function bodies too
    reads_now: frozenset[str] = frozenset()
    assigns_into: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()  # dotted names, called only for the effect
    setters: frozenset[str] = frozenset()  # dotted names, called perhaps to change a setting
    imports: frozenset[str] = frozenset()  # dotted names, imported anywhere in it
    origins: frozenset[tuple[str, str]] = frozenset()  # each name that it imports, with what that stands for
    checks: tuple[str, ...] = ()  # questions that it passes to `grader.check`
    is_literal: bool = False  # it names a constant or a lambda
    has_state: bool = False  # using what it makes may change that
    blank: bool = False
    error: str = ""
    place: str = ""  # its cell

    @property
    def alters(self) -> frozenset[str]:
        return self.assigns_into | {call.partition(".")[0] for call in self.calls}

    @property
    def modules(self) -> set[str]:
        return {name.partition(".")[0] for name in self.imports}


@functools.lru_cache(maxsize=512)  # most of a class's cells are the handout's
def parse_cell(source: str) -> tuple[Statement, ...]:
    source = _TRANSPARENT_MAGIC.sub("", source.replace("\r\n", "\n").replace("\r", "\n"))
    with warnings.catch_warnings(action="ignore"):
        try:
            return _parse(source, 1)
        except _UNPARSABLE:
            return tuple(_salvage(source.split("\n")))


def _parse(source: str, first_line: int) -> tuple[Statement, ...]:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        body = source.lstrip("\n")
        first_line += len(source) - len(body)
        source = TransformerManager().transform_cell(body)
        try:
            tree = ast.parse(source)
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + first_line - 1
            raise
    lines, statements = source.split("\n"), []
    for node in tree.body:
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        own = lines[start - 1 : node.end_lineno]
        text = "\n".join(own)
        if node.col_offset or own[-1].encode()[node.end_col_offset :].lstrip().startswith(b";"):
            text = ast.unparse(node)  # it shares a line with another statement
        statements.append(_analyse(node, text, start + first_line - 1))
    return tuple(statements)


def _salvage(lines: list[str]) -> Iterator[Statement]:
    """Cut at unindented lines, and join the fewest pieces that parse."""
    cuts = [0, *(i for i, line in enumerate(lines) if i and _STARTS_STATEMENT.match(line)), len(lines)]
    at = 0
    while at < len(cuts) - 1:
        statements, pieces = _first_statements(lines, cuts[at : at + MAX_JOINED_CHUNKS])
        yield from statements
        at += pieces


def _first_statements(lines: list[str], cuts: list[int]) -> tuple[tuple[Statement, ...], int]:
    errors = []
    for pieces, end in enumerate(cuts[1:], 1):
        try:
            return _parse("\n".join(lines[cuts[0] : end]), cuts[0] + 1), pieces
        except _UNPARSABLE as error:
            errors.append(error)
            if not _MAY_CONTINUE.search(getattr(error, "msg", "")):
                break
    return (_broken(lines, cuts[0], cuts[1], errors[0]),), 1


def _broken(lines: list[str], start: int, end: int, error: Exception) -> Statement:
    source = "\n".join(lines[start:end])
    number = min(max(getattr(error, "lineno", None) or 1, start + 1), end)
    message = f"line {number}: {type(error).__name__}: {getattr(error, 'msg', error)}\n    {lines[number - 1][:200]}"
    names = frozenset(filter(None, itertools.chain.from_iterable(_LOOKS_BOUND.findall(source)[:1])))
    return Statement(start + 1, source, "broken", source, names, error=message)


def _analyse(node: ast.stmt, source: str, line: int) -> Statement:
    nodes = list(ast.walk(node))
    if isinstance(node, ast.Import | ast.ImportFrom):
        kind = "import"
    else:
        kind = "definition" if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) else "action"
    binds, reads, reads_now, assigns_into = map(frozenset, effects.on_names(node, nodes, source))
    return Statement(
        line,
        source,
        kind,
        ast.dump(node),
        binds,
        reads,
        reads_now,
        assigns_into,
        calls=frozenset(effects.calls(nodes)),
        setters=frozenset(effects.setters(nodes)),
        imports=frozenset(effects.imports(nodes)),
        origins=frozenset(effects.origins(nodes)),
        checks=tuple(filter(None, map(_checked_question, nodes))) if kind == "action" else (),
        is_literal=effects.is_literal(node),
        has_state=effects.has_state(node),
        blank=is_blank(node),
    )


def _checked_question(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Attribute(ast.Name(), "check"), [ast.Constant(str(question)), *_]):
            return question
    return None
