"""The kernel against the numeric search, with which it shares no rule.

`PROVING_SEEDS=2000 pytest tests/algebra/test_proving_at_random.py` runs it for longer.
"""

import os
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random

import pytest

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Condition, Equation, Property, Range
from derivations.algebra.kernel import exponentials, indicators, matrices, quotients, special, sums, variables
from derivations.algebra.kernel.domain import Ground, needs
from derivations.algebra.kernel.integers import limits
from derivations.algebra.kernel.lowering import normal_form
from derivations.algebra.kernel.premises import bound_integers, learn_signs
from derivations.algebra.kernel.workspace import NoNormalFormError, Workspace, working_in
from derivations.algebra.printing import plain
from derivations.algebra.proving import prove
from derivations.algebra.walking import free_integers, rebuild, subterms
from derivations.errors import OverBudgetError
from derivations.judging.refuting import many_plans, search
from tests.algebra.steps import TRUE, at
from tests.judging.symbols import A, B, M, N, X, a, b, claim, v, w, x, y

SEEDS = range(int(os.environ.get("PROVING_SEEDS", "100")))


def index(random, names):
    name = Affine.of(random.choice([*names, *names, "N", "k"]))
    return random.choice(
        [name, name, name, name.plus(1), name.plus(-1), N.minus(name).plus(1), Affine(1), Affine(2)]
    )


def scalar(random, depth, names=()):
    def inner(*more):
        return scalar(random, depth - 1, (*names, *more))

    def ranged(kind):
        name = random.choice("ijk")
        lower = random.choice([ONE, ONE, ONE, Affine(0), Affine(2), index(random, names)])
        return kind(
            name, lower, random.choice([N, N, N.plus(-1), N.plus(1), index(random, names)]), inner(name)
        )

    def entry():
        return at(random.choice("xy"), index(random, names))

    leaves = [
        entry,
        entry,
        entry,
        lambda: random.choice([a, b]),
        lambda: t.as_term(random.choice([1, 2, -1])),
    ]
    leaves += [
        lambda: t.Count(index(random, names)),
        lambda: t.Delta(index(random, names), index(random, names)),
    ]
    nodes = [
        lambda: inner() + inner(),
        lambda: inner() - inner(),
        lambda: inner() * inner(),
        lambda: ranged(t.Sum),
    ] * 3
    nodes += [
        lambda: inner() / inner(),
        lambda: inner() ** t.as_term(random.choice([2, -1, Fraction(1, 2), Fraction(-3, 2)])),
        lambda: t.call(random.choice(["exp", "log", "sqrt", "abs", "sin", "cos", "sigmoid"]), inner()),
        lambda: t.call("max", inner(), inner()),
        lambda: inner() ** random.choice([b, t.Count(index(random, names))]),
        lambda: t.call("sign", inner()),
        lambda: t.Entry(
            t.Block(((inner(),), (array(random, depth - 1, N, ONE, names),))), index(random, names)
        ),
        lambda: ranged(t.Product),
        lambda: t.Derivative(inner(), random.choice([a, entry()])),
        lambda: t.Let(a, inner(), inner()),
        lambda: random.choice([t.Trace, t.Determinant, t.Norm])(array(random, depth - 1, M, M, names)),
        lambda: array(random, depth - 1, ONE, N, names) * array(random, depth - 1, N, ONE, names),
    ]
    return random.choice(nodes if depth > 0 else leaves)()


def array(random, depth, rows, columns, names=()):
    def inner(height=rows, width=columns):
        return array(random, depth - 1, height, width, names)

    shape, middle = t.Shape(rows, columns), random.choice([M, N, ONE])
    if shape == t.SCALAR:
        return scalar(random, depth, names)
    if depth <= 0:
        known = [A, B, X, x, y, w, v, t.Identity(M), t.Identity(N)]
        fitting = [term for base in known for term in (base, t.Transpose(base)) if term.shape == shape]
        return random.choice(fitting or [t.Filled(a, *shape)])
    nodes = [lambda: inner() - inner(), lambda: inner(width=middle) * inner(height=middle)] * 2
    nodes += [lambda: t.Transpose(inner(columns, rows)), lambda: t.call("exp", inner()), lambda: inner() ** 2]
    nodes += [lambda: t.Stack("i", rows, array(random, depth - 1, ONE, columns, (*names, "i")))]
    nodes += [
        lambda: t.Derivative(
            scalar(random, depth, names),
            t.Variable("A" if rows == columns == M else "X", (), shape)
            if ONE not in shape
            else t.Variable("x", (), (rows,)),
        )
    ] * (columns == ONE or shape in (A.shape, X.shape))
    if rows == columns:
        nodes += [lambda: t.Inverse(inner()), lambda: t.Diagonal(inner(width=ONE))] * 2
    return random.choice(nodes)()


def read_back(poly):
    """A normal form as a term."""
    products = (
        t.Multiply((t.as_term(c), *(atom_of(atom) ** t.as_term(e) for atom, e in m))) for m, c in poly
    )
    return t.Add((t.zero(), *products))


def atom_of(atom):
    arguments = [read_back(argument) for argument in atom.arguments]
    simple = {
        exponentials.Exp: "exp",
        exponentials.Abs: "abs",
        exponentials.Sign: "sign",
    }
    match atom:
        case variables.Element():
            return t.Variable(atom.label, atom.indices)
        case variables.Integer():
            return t.Count(atom.indices[0])
        case variables.CircleConstant():
            return t.Pi()
        case indicators.IsZero():
            return t.Delta(atom.condition, Affine())
        case indicators.AtLeastZero():
            return t.call("max", t.call("sign", t.Count(atom.condition.plus(1))), t.zero())
        case quotients.Bracket():
            return arguments[0]
        case exponentials.Raised():
            return arguments[0] ** arguments[1]
        case exponentials.Log():
            return t.call("log", t.call("abs", *arguments))
        case exponentials.Alternating():
            return t.call("sign", arguments[0]) ** arguments[1]
        case sums.Total() | exponentials.Prod():
            (term,) = arguments
            for name in atom.bound:
                term = (t.Sum if isinstance(atom, sums.Total) else t.Product)(name, *limits(name), term)
            return term
        case matrices.Det() | matrices.InverseEntry():
            square = t.tabulated(arguments[0], [(name, limits(name)[1]) for name in atom.bound])
            return t.Entry(t.Inverse(square), *atom.indices) if atom.indices else t.Determinant(square)
    return t.call(atom.label if isinstance(atom, special.Circular) else simple[type(atom)], *arguments)


def refuted(step):
    return search(step, many_plans, all_facts=True).refutation


def test_a_normal_form_has_the_value_of_its_term():
    compared = 0
    for seed in SEEDS:
        random = Random(seed)
        term, facts = scalar(random, 3), (Range("k", ONE, N),) * (seed % 2)
        with working_in(Workspace(limit=30_000)) as space, suppress(NoNormalFormError, OverBudgetError):
            bound_integers(facts, free_integers(term))
            space.learn = partial(
                learn_signs, [(n, frozenset()) for n in needs(term, frozenset()) if n.ground is Ground.FORCED]
            )
            form = read_back(normal_form(term, ONE, ONE, {}))
            assert not refuted(claim(term, form, *facts)), (seed, plain(term), plain(form))
            compared += 1
    assert compared > 0.7 * len(SEEDS)


def mutated(random, terms):
    """With one subterm, and the indices or limits written in it, changed."""
    old = random.choice(list(subterms(*terms)))
    shift = random.choice([-1, 1])
    changes = [
        lambda: -old,
        lambda: t.Transpose(old),
        lambda: t.call("abs", old),
        lambda: t.Multiply(old.factors[::-1]) if isinstance(old, t.Multiply) else old**2,
        lambda: rebuild(old, lambda child: child, lambda value: value.plus(random.choice([0, shift]))),
        lambda: random.choice([part for part in subterms(*terms) if part.shape == old.shape]),
    ]
    new = random.choice(changes)()

    def replaced(part):
        if isinstance(part, t.Derivative | t.Let) and part.variable == old:
            return part
        return new if part == old else rebuild(part, replaced)

    return [replaced(term) for term in terms]


def near_a_true_claim(random):
    """Changing both sides and the facts alike keeps many claims nearly true."""
    step = claim(*random.choice([row for rows in TRUE.values() for row in rows]))
    kept = [fact for fact in step.facts if random.random() < 0.9]
    equations = [step.equation, *(fact for fact in kept if isinstance(fact, Equation))]
    sides = mutated(random, [side for equation in equations for side in (equation.left, equation.right)])
    equation, *posed = map(Equation, sides[::2], sides[1::2])
    return Claim(equation, (*posed, *(fact for fact in kept if not isinstance(fact, Equation))))


def near_a_random_term(random):
    left = random.choice(
        [scalar(random, 2), scalar(random, 3), array(random, 2, M, M), array(random, 2, N, ONE)]
    )
    parts = [part for part in subterms(left) if not free_integers(part) - {"N", "M", "k"}]
    facts = [Condition(random.choice(list(Property)), random.choice([A, x, a])), Range("k", ONE, N)]
    subject = random.choice(parts)
    facts.append(Equation(subject, *mutated(random, [subject])))
    return Claim(Equation(left, *mutated(random, [left])), tuple(random.sample(facts, 2)))


@pytest.mark.parametrize("near", [near_a_true_claim, near_a_random_term])
def test_no_mutant_is_both_proved_and_refuted(near):
    outcomes = set()
    for seed in SEEDS:
        with suppress(t.ShapeError, OverBudgetError):
            step = near(Random(seed))
            proof = prove(step)
            outcomes.add(proof is None)
            # Only the facts that the proof names are kept, so one that it hides is found out too.
            ranges = [fact for fact in step.facts if isinstance(fact, Range)]
            assert not (proof and refuted(Claim(step.equation, (*proof.facts, *ranges)))), seed
    assert outcomes == {True, False}
