"""Try a claim with ever more means, so that a proof costs little and rests on no more than it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE
from derivations.algebra.claims import Claim, Condition, Equation, Fact, Property
from derivations.algebra.kernel import premises
from derivations.algebra.kernel.deciding import Means, vanishes
from derivations.algebra.kernel.determinants import identities
from derivations.algebra.kernel.domain import TAKEN, Families, Ground, Need, Scope
from derivations.algebra.kernel.integers import admissible, holds, reach
from derivations.algebra.kernel.matrices import InverseEntry
from derivations.algebra.kernel.polynomials import Poly, atoms_within
from derivations.algebra.kernel.problem import Problem
from derivations.algebra.kernel.relations import Relation
from derivations.algebra.kernel.searching import SHORTEN
from derivations.algebra.kernel.solving import follows
from derivations.algebra.kernel.sums import LONGEST_WRITTEN_OUT
from derivations.algebra.kernel.workspace import (
    NoNormalFormError,
    Sources,
    Workspace,
    current,
    working_in,
)
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, subterms
from derivations.errors import OverBudgetError

_PLAIN_WORK = 12_000
_PLAIN_MEANS = Means(moves=(SHORTEN,), work=3_000)
_SYMMETRIC = (Property.SYMMETRIC, Property.POSITIVE_DEFINITE)
_INVERTIBLE = (Property.INVERTIBLE, Property.POSITIVE_DEFINITE)
_Zero = tuple[Term, Scope, Fact]


def attempt(claim: Claim, quick: bool) -> tuple[Fact, ...] | None:
    """What a proof rests on, if one is found."""
    tried = partial(_tried, Problem(claim))
    space = Workspace(limit=_PLAIN_WORK)
    try:
        if (found := tried(space, thorough=False)) is not None or quick:
            return found
    except OverBudgetError:
        if quick:
            raise
        # Most long steps are long for the definitions in them, which they merely carry along.
        space = Workspace(_PLAIN_WORK, limit=4 * _PLAIN_WORK, abbreviate=True)
        with suppress(OverBudgetError):
            if (found := tried(space, thorough=True)) is not None:
                return found
    space = Workspace(min(space.work, space.limit))
    if (found := tried(space, thorough=True)) is not None or not space.kept_literal:
        return found
    return tried(Workspace(space.work, unroll=LONGEST_WRITTEN_OUT), thorough=True)


def taken_as_defined(claim: Claim) -> tuple[Condition, ...]:
    """The conditions under which both sides have a value, as a proof would list them."""
    problem = Problem(claim)
    with working_in(Workspace()), suppress(NoNormalFormError, OverBudgetError):
        return tuple(dict.fromkeys(problem.taken([problem.difference])))
    return ()


def _tried(problem: Problem, space: Workspace, thorough: bool) -> tuple[Fact, ...] | None:
    """A plain attempt uses signs, ranges and A A⁻¹ = I. A thorough one also uses equations, and searches."""
    with working_in(space), suppress(NoNormalFormError):
        zeros, filled = _prepare(problem, thorough), []
        if _holds(problem, zeros, thorough) or (
            thorough and (filled := _fill_ranges(problem)) and _holds(problem, zeros, thorough)
        ):
            used = [fact for fact in (*problem.facts, *filled) if fact in space.used]
            posed = [zero for fact, zero in problem.equations.items() if fact in space.used]
            return tuple(dict.fromkeys([*used, *problem.taken([problem.difference, *posed], _grounds())]))
    return None


def _prepare(problem: Problem, thorough: bool) -> list[_Zero]:
    """Enter the facts in the workspace, and return the terms that they make zero."""
    space = current()
    premises.bound_integers(problem.facts, problem.free_integers)
    for size in problem.sizes:
        space.anchors.setdefault(size.coefficients, size.constant)
    for need, fact in problem.stated:
        if need.property in (Property.NATURAL, Property.BINARY):
            premises.mark(need._replace(property=Property.NATURAL), fact)
    doubtful = _doubtful(problem, thorough)
    space.zero_bases = (
        thorough and any(need.ground is Ground.ASSUMED for need in doubtful) and _may_pin(problem)
    )
    divisors = frozenset(
        f for need in doubtful if need.ground is Ground.GENERIC for f in free_families(need.subject)
    )
    space.learn = lambda: premises.learn_signs(problem.premises(*_grounds(), posed=thorough))
    return list(_zeros(problem, divisors)) if thorough else []


def _grounds() -> list[Ground]:
    return [ground for ground in TAKEN if ground is not Ground.ASSUMED or not current().zero_bases]


def _doubtful(problem: Problem, thorough: bool) -> list[Need]:
    """The bases and divisors that the rules take not to be zero, though nothing says so.

    What holds wherever such a term is not zero holds where it is too, by continuity,
    unless an equation pins it down or a sign function jumps there.
    """
    space, terms = current(), [problem.difference, *(problem.equations.values() if thorough else ())]
    taken = [need for term in terms for need in problem.needs(term, Ground.ASSUMED, Ground.GENERIC)]
    jumps = taken and any(isinstance(part, t.Apply) and part.function == "sign" for part in subterms(*terms))
    if taken and (thorough or jumps):
        space.learn = partial(premises.learn_signs, problem.premises(Ground.FORCED, posed=thorough))
        taken = [need for need in taken if not premises.is_known(need)]
        space.known, space.atoms = [], {}
    space.memo.clear()
    if taken and jumps:
        raise NoNormalFormError("a sign may jump where a base is zero")
    return taken


def _may_pin(problem: Problem) -> bool:
    conditions = (need for need, _ in problem.stated if need.property not in _SYMMETRIC)
    return bool(problem.equations) or any(map(premises.as_zero, conditions))


def _zeros(problem: Problem, doubtful: Families) -> Iterator[_Zero]:
    """The terms that the facts make zero, but for those that marks on their families take care of."""
    for need, condition in problem.stated:
        usable = need.property in _SYMMETRIC or doubtful.isdisjoint(free_families(need.subject))
        if usable and not premises.mark(need, condition) and (zero := premises.as_zero(need)):
            yield zero, need.scope, condition
    for fact, zero in problem.equations.items():
        match fact:
            case Equation(t.Transpose(a), b) | Equation(a, t.Transpose(b)) if a == b:
                if not premises.mark(Need(Property.SYMMETRIC, a), fact):
                    yield zero, (), fact
            case _ if doubtful.isdisjoint(free_families(zero)):
                yield zero, (), fact


def _holds(problem: Problem, zeros: Sequence[_Zero], thorough: bool) -> bool:
    space = current()
    goals, hypotheses = _lowered(problem, zeros)
    if space.stale:
        space.memo.clear()
        goals, hypotheses = _lowered(problem, zeros)
    if not thorough or not goals:
        return all(vanishes(goal, _PLAIN_MEANS) for goal in goals)
    hypotheses += [entry for zero in identities(problem) for entry in premises.entries(zero)]
    inverses = _inverses(problem)
    return all(follows(goal, hypotheses, inverses) for goal in goals)


def _lowered(problem: Problem, zeros: Sequence[_Zero]) -> tuple[list[Poly], list[Relation]]:
    entries = list(premises.entries(problem.difference))
    current().used.update(*(entry.sources for entry in entries))
    goals = [entry.poly for entry in entries if entry.poly]
    return goals, [relation for zero in zeros for relation in premises.relations(*zero)] if goals else []


def _inverses(problem: Problem) -> dict[InverseEntry, Sources]:
    """An entry of each inverse that exists whatever the indices are."""
    found = {}
    for need, sources in problem.premises(*TAKEN, posed=True):
        rows, columns = need.subject.shape
        if need.property in _INVERTIBLE and rows == columns != ONE:
            for entry, indices, used in premises.entries(t.Inverse(need.subject), need.scope, sources):
                for atom in atoms_within(entry) if admissible(indices[: len(need.scope)], {}) else ():
                    matrix = reach(chain(atom.bound, *(a.free for a in atom.arguments))).difference(
                        atom.bound
                    )
                    if isinstance(atom, InverseEntry) and current().limits.keys().isdisjoint(matrix):
                        found[atom.bound, atom.argument] = atom, used
    return dict(found.values())


def _fill_ranges(problem: Problem) -> list[Condition]:
    """Take each range between free limits not to be empty, where that is still open."""
    filled = []
    for need in problem.needs(problem.difference, Ground.FILLED):
        condition = need.condition()
        if isinstance(need.subject, t.Count) and not condition.every:
            gap = need.subject.value
            if not holds(gap) and not holds(gap.times(-1).plus(-1)):
                filled.append(condition)
                premises.constrain([gap], condition)
    return filled
