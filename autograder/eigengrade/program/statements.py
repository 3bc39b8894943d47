"""A cell as a list of top-level statements. A syntax error spoils only the statement that holds it."""

import ast
import functools
import itertools
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from eigengrade.checks.stubs import is_blank

ANY_NAME = "*"  # bound by `from helpers import *` and `%run`, whose names cannot be known from here
MAX_JOINED_CHUNKS = 40

_TRANSPARENT_MAGIC = re.compile(r"\A\s*%%((time|prun)\b.*|capture( +--\S+)* *$)", re.MULTILINE)
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LOOKS_BOUND = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_MAGIC_BINDS = re.compile(r"(?<=def )\w+|\w+(?= *=[^=])")
_MAY_CONTINUE = re.compile("never closed|unterminated triple|EOF|invalid syntax$")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    source: str
    kind: str  # "import", "definition", "action", or "broken" for a syntax error
    shape: str = ""  # equal for statements that differ only in layout and comments
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # at any time, so inside function bodies too
    reads_now: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()  # dotted names, imported anywhere in it
    checks: tuple[str, ...] = ()  # questions that it passes to `grader.check`
    blank: bool = False
    error: str = ""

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
    binds, reads, reads_now = _names(node, source)
    modules = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    modules |= {f"{n.module or ''}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names}
    if any(isinstance(n, ast.alias) and n.name == "*" for n in nodes):
        binds.add(ANY_NAME)
    if "get_ipython" in reads:  # a magic's code is a string, so take every word in it for a name
        words = set(re.findall(r"[^\W\d]\w*", source))
        modules.add("IPython")
        reads, reads_now = reads | words, reads_now | words
        binds |= {ANY_NAME} if words & {"run", "pylab"} else set(_MAGIC_BINDS.findall(source.replace("\\n", " ")))
    if isinstance(node, ast.Import | ast.ImportFrom):
        kind = "import"
    else:
        kind = "definition" if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) else "action"
    checks = tuple(filter(None, map(_checked_question, nodes))) if kind == "action" else ()
    names = (frozenset(binds), frozenset(reads), frozenset(reads_now))
    return Statement(line, source, kind, ast.dump(node), *names, frozenset(modules), checks, is_blank(node))


def _names(node: ast.stmt, source: str) -> tuple[set[str], set[str], set[str]]:
    """The global names that a statement binds, reads at any time, and reads when it runs."""
    try:
        top = symtable.symtable(source, "", "exec")
    except SyntaxError:  # such as a top-level await; compiling it in the sandbox has the last word
        mentioned = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
        return mentioned | {getattr(node, "name", "")}, set(mentioned), set(mentioned)
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads_now = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    if isinstance(node, ast.AugAssign):
        reads_now |= binds
    reads, scopes = set(reads_now), list(top.get_children())
    for scope in scopes:
        scopes += scope.get_children()
        used = [s for s in scope.get_symbols() if s.is_global()]
        reads |= {s.get_name() for s in used if s.is_referenced()}
        binds |= {s.get_name() for s in used if s.is_assigned()}
        if scope.get_name() in ("listcomp", "setcomp", "dictcomp", "genexpr") and scope in top.get_children():
            reads_now |= {s.get_name() for s in used}
    return binds, reads, reads_now


def _checked_question(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Attribute(ast.Name(), "check"), [ast.Constant(str(question)), *_]):
            return question
    return None
