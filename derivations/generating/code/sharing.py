"""Computing each repeated part of some Python statements once, under a name that says what it is."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from derivations.generating.code.naming import identifier

_JOINERS = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "", ast.MatMult: "", ast.Div: "over", ast.Pow: "to"}
_NOUNS = {ast.Add: "total", ast.Sub: "difference", ast.Div: "ratio", ast.Pow: "power"}
_LONGEST_NAME = 22


def share(text: str, scope: Collection[str], arrays: Collection[str], known: Mapping[str, str]) -> list[str]:
    """The statements in `text`, each after the assignments of the shared parts that it is first to use.

    `scope` holds the names in use and `arrays` those with axes. Code that is a key of `known` gets that name.
    """
    tree = ast.parse(text)
    sharer = _Sharer(tree, set(scope), set(arrays), known)
    for statement in tree.body:
        assert isinstance(statement, ast.Assign | ast.Return)
        assert statement.value
        head = "return" if isinstance(statement, ast.Return) else f"{ast.unparse(statement.targets[0])} ="
        value = _text(sharer.visit(statement.value))
        sharer.lines.append(f"{head} {value}")
    return sharer.lines


class _Sharer(ast.NodeTransformer):
    def __init__(self, tree: ast.AST, scope: set[str], arrays: set[str], known: Mapping[str, str]) -> None:
        self.scope, self.arrays, self.symbols = scope, arrays, frozenset(scope)
        self.numbers: dict[tuple[object, ...], int] = {}
        self.kinds: dict[ast.AST, int] = {}
        self.known = {self._kind(ast.parse(code, mode="eval").body): name for code, name in known.items()}
        self.uses: Counter[int] = Counter()
        self._count(tree)
        self.names: dict[int, str] = {}
        self.lines: list[str] = []

    def _kind(self, node: ast.AST) -> int:
        """One number for all nodes that are written alike."""
        if node not in self.kinds:
            own = (getattr(node, field, None) for field in ("id", "attr", "arg"))
            value = node.value if isinstance(node, ast.Constant) else None
            key = (type(node), value, *own, *map(self._kind, ast.iter_child_nodes(node)))
            self.kinds[node] = self.numbers.setdefault(key, len(self.numbers))
        return self.kinds[node]

    def _count(self, node: ast.AST) -> None:
        self.uses[self._kind(node)] += 1
        if self.uses[self._kind(node)] == 1 or not isinstance(node, ast.BinOp | ast.Call):
            for child in ast.iter_child_nodes(node):
                self._count(child)
        else:
            # A customary name inside a shared part gives that part a better one, such as residual_squared.
            self.uses.update(self.known.keys() & map(self._kind, ast.walk(node)))

    def visit(self, node: ast.AST) -> ast.AST:
        kind = self._kind(node)
        if kind not in self.names:
            symbols = sorted(self.symbols.intersection(_names(node)))
            node = self.generic_visit(node)
            if not isinstance(node, ast.BinOp | ast.Call) or not self._is_worth_a_name(node, kind):
                return node
            name = (
                identifier(self.known[kind], self.scope) if kind in self.known else self._name(node, symbols)
            )
            self.names[kind] = name
            self.scope.add(name)
            self.arrays.add(name)
            self.lines.append(f"{name} = {_text(node)}")
        return ast.Name(self.names[kind])

    def _is_worth_a_name(self, node: ast.BinOp | ast.Call, kind: int) -> bool:
        if self.uses[kind] == 1 or not self.arrays.intersection(_names(node)):
            return False
        # A short product of plain names reads better as it is.
        operations = [part for part in ast.walk(node) if isinstance(part, ast.BinOp | ast.Call)]
        kinds = {type(getattr(operation, "op", None)) for operation in operations}
        return len(operations) > 3 or not kinds <= {ast.Mult, ast.Div, ast.Pow}

    def _name(self, node: ast.BinOp | ast.Call, symbols: list[str]) -> str:
        """The expression in words if that is short; else its kind, and the note's symbols in it."""
        spelled = "_".join(_words(node))
        kind = next(_words(node)) if isinstance(node, ast.Call) else _NOUNS.get(type(node.op), "product")
        choices = [spelled] if len(spelled) <= _LONGEST_NAME and spelled[0].isalpha() else []
        choices += [] if isinstance(node, ast.Call) else [kind]
        choices += ["_".join([noun, *symbols[:4]]) for noun in (kind, "factor", "term", "part")]
        return identifier(next((name for name in choices if name not in self.scope), choices[0]), self.scope)


def _text(tree: ast.AST) -> str:
    """`a * b @ c` means `(a * b) @ c`, but few readers know it."""
    for node in reversed(list(ast.walk(tree))):
        match node:
            case ast.BinOp(ast.BinOp(op=ast.Mult() | ast.Div() | ast.Pow()) as left, ast.MatMult()):
                node.left = ast.Name(f"({ast.unparse(left)})")
    text = ast.unparse(tree)
    return text[1:-1] if isinstance(tree, ast.Tuple) else text


def _names(node: ast.AST) -> list[str]:
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]


def _words(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name):
            yield name
        case ast.Constant(value):
            yield "one" if value == 1 else re.sub(r"\W", "", str(value))
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            yield from (*_words(left), "squared")
        case ast.BinOp(left, operator, right):
            yield from filter(None, (*_words(left), _JOINERS[type(operator)], *_words(right)))
        case ast.Call(ast.Attribute(_, function), [*_, argument]) if function in ("logaddexp", "expit"):
            yield from ("softplus" if function == "logaddexp" else "sigmoid", *_words(argument))
        case ast.Call(ast.Attribute(_, function), [argument, *_]):
            yield from (function, *_words(argument))
        case ast.List():
            yield "table"
        case ast.UnaryOp(_, inner):
            yield from ("neg", *_words(inner))
        case ast.Attribute(inner) | ast.Subscript(inner):
            yield from ["pi"] if ast.unparse(node) == "np.pi" else _words(inner)
