"""Random true identities and their mutants, as trees that print as LaTeX and evaluate with plain NumPy.

Nothing here uses the package, so it is an independent judge of which mutants are false.
"""

import itertools
import operator

import numpy as np

SHAPES = {"x": "N1", "y": "N1", "u": "M1", "v": "M1", "A": "MM", "B": "MM", "X": "NM"}
GIVEN = [
    r"a, b, c \in \mathbb{R}",
    r"x, y \in \mathbb{R}^{N}",
    r"u, v \in \mathbb{R}^{M}",
    r"A, B \in \mathbb{R}^{M \times M}",
    r"X \in \mathbb{R}^{N \times M}",
    r"1 \le k \le N",
]


class Tree(tuple):
    """An operation's name, then its operands."""

    def __new__(cls, *parts):
        return super().__new__(cls, parts)

    def __add__(self, other):
        return Tree("+", self, other)

    def __sub__(self, other):
        return Tree("-", self, other)

    def __mul__(self, other):
        return Tree("*", self, other)

    def __rmul__(self, number):
        return Tree("*", Tree("number", number), self)

    def __truediv__(self, other):
        return Tree("/", self, other)

    def __pow__(self, exponent):
        return Tree("^", self, exponent)

    def __neg__(self):
        return Tree("negative", self)

    def __getitem__(self, index):
        return Tree("entry", self, index) if isinstance(index, str) else super().__getitem__(index)

    @property
    def T(self):
        return Tree("transpose", self)


def unary(name):
    return lambda operand: Tree(name, operand)


a, b, c, x, y, u, v, A, B, X, N = (Tree("name", name) for name in "abcxyuvABXN")
one = Tree("number", 1)
exp, log, sin, cos, tanh, inverse, tr, det, norm = map(
    unary, ["exp", "log", "sin", "cos", "tanh", "inverse", "tr", "det", "norm"]
)


def total(body, index="i", first=1, short=0):
    return Tree("sum", body, index, first, short)


def d(body, variable):
    return Tree("d", body, variable)


# Writing


def latex(tree):
    def held(part):
        loose = part[0] in ("+", "-", "negative", "sum", "product", "d")
        return rf"\left( {latex(part)} \right)" if loose else latex(part)

    def base(part):
        return latex(part) if part[0] in ("name", "entry", "norm") else rf"\left( {latex(part)} \right)"

    match tree:
        case ("number" | "name", text):
            return str(text)
        case ("entry", array, index):
            return f"{latex(array)}_{{{index}}}"
        case ("+" | "-" as sign, left, right):
            return f"{held(left) if left[0] not in '+-' else latex(left)} {sign} {held(right)}"
        case ("*", left, right):
            # Side by side, 2 and 3 would be 23, and 2 and a fraction a mixed number.
            before, after = held(left), held(right)
            run_on = after[0].isdigit() or (before[-1].isdigit() and after.startswith(r"\frac"))
            return rf"{before} \left( {after} \right)" if run_on else f"{before} {after}"
        case ("/", top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case ("^", part, exponent):
            return f"{base(part)}^{{{exponent}}}"
        case ("negative", part):
            return f"-{held(part)}"
        case ("transpose" | "inverse" as name, part):
            return base(part) + (r"^\top" if name == "transpose" else "^{-1}")
        case ("norm", part):
            return rf"\left\| {latex(part)} \right\|_2"
        case ("sum" | "product" as name, body, index, first, short):
            sign = r"\sum" if name == "sum" else r"\prod"
            return rf"{sign}_{{{index}={first}}}^{{{'N-1' if short else 'N'}}} \left( {latex(body)} \right)"
        case ("d", body, variable):
            name = latex(variable)
            sign = rf"\nabla_{{{name}}}" if name in SHAPES else rf"\frac{{\partial}}{{\partial {name}}}"
            return rf"{sign} \left( {latex(body)} \right)"
    name, part = tree
    return (r"\operatorname{tr}" if name == "tr" else "\\" + name) + rf"\left( {latex(part)} \right)"


# Evaluating: every value is a two-dimensional array.


class EmptyRangeError(Exception):
    pass


def value(tree, at):
    """Raises ValueError where shapes do not fit."""
    match tree:
        case ("number", number):
            return np.array([[float(number)]])
        case ("name", name):
            return np.atleast_2d(at[name])
        case ("entry", array, index):
            return value(array, at)[[at[index] - 1]]
        case ("^", part, exponent):
            return np.linalg.matrix_power(value(part, at), exponent)
        case ("sum" | "product" as name, body, index, first, short):
            values = [value(body, at | {index: i}) for i in range(first, at["N"] - short + 1)]
            if not values:
                raise EmptyRangeError
            return np.sum(values, axis=0) if name == "sum" else np.prod(values, axis=0)
        case ("d", body, variable):
            return slope(body, variable, at)
    name, *operands = tree
    return OPERATIONS[name](*(value(operand, at) for operand in operands))


def slope(body, variable, at):
    """By a complex step, which has no cancellation."""
    name = variable[1][1] if variable[0] == "entry" else variable[1]
    start = np.atleast_2d(at[name])
    places = [(at[variable[2]] - 1, 0)] if variable[0] == "entry" else list(np.ndindex(start.shape))
    slopes = []
    for place in places:
        moved = start.astype(complex)
        moved[place] += 1e-30j
        slopes.append(value(body, at | {name: moved}).imag * 1e30)
    return slopes[0] if len(slopes) == 1 else np.array([s.item() for s in slopes]).reshape(start.shape)


def alike(operation):
    def checked(left, right):
        if left.shape != right.shape:
            raise ValueError("shapes differ")
        return operation(left, right)

    return checked


def trace(matrix):
    return np.trace(alike(lambda first, _: first)(matrix, matrix.T)).reshape(1, 1)


OPERATIONS = {
    "+": alike(operator.add),
    "-": alike(operator.sub),
    "*": lambda left, right: left * right if 1 in (left.size, right.size) else left @ right,
    "/": lambda top, bottom: top / bottom.item(),
    "negative": operator.neg,
    "transpose": np.transpose,
    "inverse": np.linalg.inv,
    "tr": trace,
    "det": lambda matrix: np.linalg.det(matrix).reshape(1, 1),
    "norm": lambda vector: np.sqrt(np.sum(vector * vector)).reshape(1, 1),
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tanh")},
}


def holds(left, right):
    """True or False, or None if floating point or the layout of a derivative leaves it open."""
    random, gaps = np.random.default_rng(0), []
    for rows, columns in (4, 3), (5, 2), (3, 2), (2, 2), (1, 1):
        sizes = {"N": rows, "M": columns, "1": 1}
        for k in sorted({1, rows}):
            at = {name: random.uniform(-1, 1, [sizes[s] for s in shape]) for name, shape in SHAPES.items()}
            at |= {name: random.uniform(-1, 1) for name in "abc"} | {"N": rows, "k": k, "1": 1}
            try:
                with np.errstate(all="ignore"):
                    first, second = value(left, at), value(right, at)
            except (EmptyRangeError, np.linalg.LinAlgError):
                continue
            except ValueError:
                return False
            if left[0] == "d" and first.size > 1 and gap(first, second.T) < 1e-9 < gap(first, second):
                return None
            gaps.append(gap(first, second))
    largest = np.nanmax([0, *gaps])
    return None if np.isnan(gaps).all() or 1e-9 < largest < 1e-4 else largest <= 1e-9


def gap(first, second):
    if first.shape != second.shape:
        return np.inf
    return np.max(np.abs(first - second)) / (1 + np.max(np.abs(first)))


# Generating


def scalar(random, atoms, depth=2):
    if not depth or random.random() < 0.2:
        return random.choice(atoms)
    f, g = (scalar(random, atoms, depth - 1) for _ in range(2))
    choices = [f + g, f - g, f * g, f * g, random.randint(2, 5) * f, f**2, f / (one + g**2)]
    return random.choice([*choices, random.choice([exp, sin, cos, tanh])(f), log(one + f**2)])


def matrix(random):
    p, q = random.choice([A, B, A.T]), random.choice([A, B, B.T])
    return random.choice([p, p, p * q, p + q, a * p, X.T * X, p - u * v.T])


def vector(random):
    return random.choice([u, v, u - v, matrix(random) * v, X.T * y])


def by_hand(tree, variable):
    """The derivative of a scalar, by the rules of a calculus course; None stands for zero."""
    if tree == variable or tree[0] in ("number", "name", "entry"):
        return one if tree == variable else None
    name, f, *rest = tree
    slopes = [by_hand(part, variable) if isinstance(part, Tree) else None for part in (f, *rest)]
    g = rest[0] if rest else None
    outer = {
        "+": lambda: [one, one],
        "-": lambda: [one, -one],
        "*": lambda: [g, f],
        "/": lambda: [one / g, -(f / g**2)],
        "^": lambda: [2 * f, None],
        "exp": lambda: [tree],
        "log": lambda: [one / f],
        "sin": lambda: [cos(f)],
        "cos": lambda: [-sin(f)],
        "tanh": lambda: [one - tree**2],
    }[name]()
    terms = [p if q == one else q if p == one else p * q for p, q in zip(outer, slopes, strict=True) if q]
    return (terms[0] if len(terms) == 1 else terms[0] + terms[1]) if terms else None


def scalar_identities(random):
    f, g, h = (scalar(random, [a, b, c], random.randint(0, 2)) for _ in range(3))
    return [
        ((f + g) ** 2, f**2 + 2 * f * g + g**2),
        ((f - g) * (f + g), f**2 - g**2),
        ((f - g) ** 3, f**3 - 3 * f**2 * g + 3 * f * g**2 - g**3),
        (f / (one + g**2) + h, (f + h + h * g**2) / (one + g**2)),
        (exp(f - g), exp(f) / exp(g)),
        (log(exp(f) / (one + exp(f))), -log(one + exp(-f))),
        (sin(f + g), sin(f) * cos(g) + cos(f) * sin(g)),
        (tanh(f), (exp(2 * f) - one) / (exp(2 * f) + one)),
    ]


def sum_identities(random):
    f, g = (scalar(random, [x["i"], y["i"], x["i"], a], random.randint(0, 2)) for _ in range(2))
    other, last, first = (renamed(g, "i", index) for index in ("j", "N", "1"))
    mean = total(other, "j") / N
    return [
        (total(f * (g - b)), total(f * g) - b * total(f)),
        (total((f + b) ** 2), total(f**2) + 2 * b * total(f) + N * b**2),
        (total(f) * total(g), total(total(f * other, "j"))),
        (total(total(f - other, "j")), N * total(f) - N * total(g)),
        (total((g - mean) ** 2), total(g**2) - N * mean**2),
        (total(f * (g - mean)), total(f * g) - total(f) * mean),
        (total(g), total(g, short=1) + last),
        (total(g), first + total(g, first=2)),
        (log(Tree("product", exp(f) / (one + g**2), "i", 1, 0)), total(f - log(one + g**2))),
        (x.T * (a * y - x), total(a * x["i"] * y["i"] - x["i"] ** 2)),
    ]


def matrix_identities(random):
    P, Q, p, q = matrix(random), matrix(random), vector(random), vector(random)
    return [
        ((P * Q).T, Q.T * P.T),
        ((P + Q) * (P - Q), P * P - P * Q + Q * P - Q * Q),
        (p.T * P * q, q.T * P.T * p),
        (tr(P * Q * A), tr(A * P * Q)),
        (tr(P * p * q.T), q.T * P * p),
        (inverse(P * Q), inverse(Q) * inverse(P)),
        (inverse(P) - inverse(Q), inverse(P) * (Q - P) * inverse(Q)),
        (det(P * Q.T), det(P) * det(Q)),
        (norm(y - X * p) ** 2, y.T * y - 2 * y.T * X * p + p.T * X.T * X * p),
        (X * inverse(X.T * X) * X.T * X * p, X * p),
    ]


def derivative_identities(random):
    f, g = a * scalar(random, [a, a, b], 3), x["i"] * scalar(random, [x["i"], y["i"], a])
    h = (x["i"] - a) * scalar(random, [x["i"], y["i"], a])
    P, Q = (random.choice([B, B.T, B * B, X.T * X, B + v * v.T]) for _ in range(2))
    K = A + a * B
    return [
        (d(f, a), by_hand(f, a)),
        (d(total(h), a), total(by_hand(h, a))),
        (d(total(g), x["k"]), renamed(by_hand(g, x["i"]), "i", "k")),
        (d(u.T * P * u + v.T * Q * u, u), (P + P.T) * u + Q.T * v),
        (d(norm(X * P * u - y) ** 2, u), 2 * P.T * X.T * (X * P * u - y)),
        (d(log(one + exp(v.T * P * u)), u), P.T * v / (one + exp(-(v.T * P * u)))),
        (d(tr(P * A * Q), A), P.T * Q.T),
        (d(tr(A.T * P * A), A), (P + P.T) * A),
        (d(u.T * inverse(A) * v, A), -(inverse(A).T * u * v.T * inverse(A).T)),
        (d(inverse(K), a), -(inverse(K) * B * inverse(K))),
        (d(det(K), a), det(K) * tr(inverse(K) * B)),
    ]


FAMILIES = {
    "scalars": scalar_identities,
    "sums": sum_identities,
    "matrices": matrix_identities,
    "derivatives": derivative_identities,
}


def renamed(tree, old, new):
    return Tree(*(renamed(p, old, new) if isinstance(p, Tree) else new if p == old else p for p in tree))


def edits(tree, indices):
    """Each slip at the root, with its kind."""
    match tree:
        case ("+" | "-" as sign, left, right):
            yield "sign", Tree("+" if sign == "-" else "-", left, right)
        case ("negative" | "transpose" as name, part):
            yield "sign" if name == "negative" else "transpose", part
        case ("number", number):
            yield "factor", Tree("number", number + 1)
        case ("^", part, _):
            yield "factor", part
        case ("*", left, right):
            yield from [("order", right * left), ("factor", 2 * tree)]
        case ("name", name) if name in "ABX":
            yield "transpose", tree.T
        case ("entry", array, index):
            yield from (("index", array[other]) for other in indices if other != index)
        case ("sum" | "product" as name, body, index, first, short):
            yield "limit", Tree(name, body, index, 3 - first, short)
            yield "limit", Tree(name, body, index, first, 1 - short)


def mutants(tree, indices=("k",)):
    yield from edits(tree, indices)
    inner = (*indices, tree[2]) if tree[0] in ("sum", "product") else indices
    for position, part in enumerate(tree):
        if isinstance(part, Tree) and tree[0] != "entry":
            for kind, changed in mutants(part, inner):
                yield kind, Tree(*tree[:position], changed, *tree[position + 1 :])


def one_of_each_kind(random, tree):
    ordered = sorted(mutants(tree), key=operator.itemgetter(0))
    return [random.choice(list(group)) for _, group in itertools.groupby(ordered, operator.itemgetter(0))]
