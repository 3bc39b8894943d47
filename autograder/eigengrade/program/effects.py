"""What one statement does to the notebook's names, read from its syntax."""

import ast
import re
import symtable
from collections.abc import Iterator, Set

ANY_NAME = "*"  # bound by `from helpers import *` and `%run`, whose names cannot be known from here
REFLECTION = {"eval", "exec", "globals", "locals", "vars", "setattr", "delattr", "__import__", "__builtins__"}

_BINDING_MAGICS = {"run", "pylab", "store", "load_ext", "reset", "run_cell"}
_RUNNING_MAGICS = {"time", "timeit", "prun", "capture"}
_SETTER = re.compile(r"(^|[._])(set|reset|seed|config|register|enable|disable|use|(simple)?filter|enter__)")
_MAGIC_BINDS = re.compile(r"(?<=def )\w+|\w+(?= *=[^=])")
_LITERAL = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple, ast.unaryop, ast.operator, ast.expr_context)
_CONTAINERS = (ast.List, ast.Dict, ast.Set)
_INLINED = (ast.ListComp, ast.SetComp, ast.DictComp)


def on_names(node: ast.stmt, nodes: list[ast.AST], source: str) -> tuple[set[str], set[str], set[str], set[str]]:
    """The global names that it binds, reads at any time, reads when it runs, and assigns into."""
    binds, reads, reads_now = _scoped(
        node, _with_generators(source) if any(isinstance(n, _INLINED) for n in nodes) else source
    )
    assigns_into = set(_assigned_into(nodes)) | ({ANY_NAME} if reads & REFLECTION else set())
    if any(isinstance(n, ast.alias) and n.name == "*" for n in nodes):
        binds.add(ANY_NAME)
    if "get_ipython" in reads:  # a magic's code is a string, so take every word in it for a name
        text = source.replace("\\n", " ")
        words = set(re.findall(r"[^\W\d]\w*", text))
        reads, reads_now = reads | words, reads_now | words
        binds |= {ANY_NAME} if words & _BINDING_MAGICS else set(_MAGIC_BINDS.findall(text))
        assigns_into |= {ANY_NAME} if words & _RUNNING_MAGICS else set()
    return binds, reads, reads_now, assigns_into


def calls(nodes: list[ast.AST]) -> Iterator[str]:
    """The dotted names that it calls without using the result."""
    return (_dotted(node.value) for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))


def setters(nodes: list[ast.AST]) -> Iterator[str]:
    """The dotted names that it calls and that sound like a change of settings, which often returns the old ones."""
    return filter(_SETTER.search, (_dotted(node) for node in nodes if isinstance(node, ast.Call)))


def runs_unread_code(reads: Set[str]) -> bool:
    magics = _BINDING_MAGICS | _RUNNING_MAGICS if "get_ipython" in reads else set()
    return bool(reads & {"eval", "exec", "__import__", *magics})


def imports(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Name) and node.id == "get_ipython":
            yield "IPython"


def origins(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((a.asname, a.name) if a.asname else (top := a.name.partition(".")[0], top) for a in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((alias.asname or alias.name, f"{node.module or ''}.{alias.name}") for alias in node.names)


def is_literal(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            return isinstance(value, ast.Lambda) or _made_of(value, (*_LITERAL, *_CONTAINERS))
    return False


def has_state(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(args=args, decorator_list=[]) | ast.Assign(value=ast.Lambda(args)):
            return not all(_made_of(value, _LITERAL) for value in (*args.defaults, *args.kw_defaults) if value)
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return not _made_of(value, _LITERAL)
    return not isinstance(node, ast.Import | ast.ImportFrom)


def _made_of(value: ast.expr, kinds: tuple[type, ...]) -> bool:
    return all(isinstance(part, kinds) for part in ast.walk(value))


def _assigned_into(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield (root := _dotted(node).partition(".")[0])
            if isinstance(node, ast.Attribute) and root != "self":
                yield ANY_NAME  # the name may be an alias of any module, class or function


def _dotted(node: ast.expr) -> str:
    """The names and attributes on the way to it: `a.b(x)[0].c` gives `a.b.c`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name):
            return f"{_dotted(owner)}.{name}"
        case ast.Call(inner) | ast.Subscript(inner):
            return _dotted(inner)
    return ""


def _with_generators(source: str) -> str:
    """The symbol table takes a comprehension's variables for those of the scope around it."""

    class Generators(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            node = self.generic_visit(node)
            if isinstance(node, ast.DictComp):
                return ast.GeneratorExp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
            return ast.GeneratorExp(node.elt, node.generators) if isinstance(node, ast.ListComp | ast.SetComp) else node

    return ast.unparse(Generators().visit(ast.parse(source)))


def _scoped(node: ast.stmt, source: str) -> tuple[set[str], set[str], set[str]]:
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
        binds |= {s.get_name() for s in used if s.is_assigned() or s.is_imported()}
        if scope.get_name() == "genexpr" and scope in top.get_children():
            reads_now |= {s.get_name() for s in used}
    return binds, reads, reads_now
