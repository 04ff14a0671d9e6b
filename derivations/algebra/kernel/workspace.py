"""The state of one attempt at a proof. Nothing outlives it, so no proof depends on an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from derivations.algebra.affine import Affine
from derivations.algebra.claims import Fact
from derivations.errors import OverBudgetError

WORK_LIMIT = 200_000
"""One unit is about one product of two monomials."""

Sources = frozenset[Fact]
NO_SOURCES: Sources = frozenset()


class NoNormalFormError(Exception):
    """The attempt ends without a proof."""


class NoValueError(NoNormalFormError):
    """A term certainly has no value, as 1/0."""


class Constraint(NamedTuple):
    """`value` is at least 0."""

    value: Affine
    sources: Sources = NO_SOURCES


@dataclass
class Workspace:
    work: int = 0
    limit: int = WORK_LIMIT
    unroll: int = 3
    """Sums and products of at most this many terms are written out."""
    abbreviate: bool = False
    """Whether a long factor is kept as one atom instead of being multiplied out."""
    zero_bases: bool = False
    """Whether the base of a symbolic power may be zero, which leaves fewer rules for it."""
    kept_literal: bool = False
    """Whether a sum or product of literal length was too long to be written out."""
    constraints: tuple[Constraint, ...] = ()
    ranged: frozenset[str] = frozenset()
    """The free integers that a `Range` bounds; the others start at 1."""
    distinct: dict[Affine, Fact] = field(default_factory=dict)
    limits: dict[str, tuple[Affine, Affine]] = field(default_factory=dict)
    """The range of each index that the kernel made."""
    anchors: dict[object, int] = field(default_factory=dict)
    stale: bool = False
    """Whether an anchor moved after it was used, so that equal terms may have come out differently."""
    marks: dict[tuple[str, int], list[Any]] = field(default_factory=dict)
    """What the facts say of the entries of each family."""
    learn: Callable[[], None] | None = None
    """Fills `known`. Most proofs never ask for a sign, so this waits for the first that does."""
    known: list[Any] = field(default_factory=list)
    atoms: dict[object, Any] = field(default_factory=dict)
    numbers: dict[object, int] = field(default_factory=dict)
    memo: dict[object, Any] = field(default_factory=dict)
    used: set[Fact] = field(default_factory=set)


_CURRENT: ContextVar[Workspace] = ContextVar("workspace")
current = _CURRENT.get


@contextmanager
def working_in(space: Workspace) -> Iterator[Workspace]:
    token = _CURRENT.set(space)
    try:
        yield space
    finally:
        _CURRENT.reset(token)


@contextmanager
def assuming(values: Iterable[Affine]) -> Iterator[None]:
    """One case of a proof by cases, in which each value is at least 0. What is learnt there stays there."""
    space = current()
    saved = space.constraints, space.memo, space.learn, space.known
    space.constraints += tuple(map(Constraint, values))
    space.memo, space.known = {}, list(space.known)
    try:
        yield
    finally:
        space.constraints, space.memo, space.learn, space.known = saved


@contextmanager
def apart() -> Iterator[set[Fact]]:
    """Collect the facts used here for the caller to pass on, instead of charging them to the proof."""
    space = current()
    outer, space.used = space.used, set()
    try:
        yield space.used
    finally:
        space.used = outer


def spend(work: int) -> None:
    space = current()
    space.work += work
    if space.work > space.limit:
        raise OverBudgetError("the proof needs more work than its limit allows")


def within_allowance(work: int, search: Callable[[], bool]) -> bool:
    """The result of a search, or False if it would take more than this much work."""
    space = current()
    outer, space.limit = space.limit, min(space.limit, space.work + work)
    try:
        return search()
    except OverBudgetError:
        if space.work > outer:
            raise
        return False
    finally:
        space.limit = outer


def number(key: object) -> int:
    """Numbers keys as they come: an order that, unlike `hash`, is the same on every run."""
    numbers = current().numbers
    return numbers.setdefault(key, len(numbers))


def greatest(key: object, value: int) -> int:
    """The greatest value yet asked for under this key."""
    space = current()
    if value > space.anchors.setdefault(key, value):
        space.anchors[key], space.stale = value, True
    return space.anchors[key]


_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def remembered(function: Callable[[*_Arguments], _Result]) -> Callable[[*_Arguments], _Result]:
    """Keeps each result for the attempt, with the facts that it used."""

    @wraps(function)
    def cached(*arguments: *_Arguments) -> _Result:
        space, key = current(), (function, arguments)
        memo, outer = space.memo, space.used
        entry: tuple[_Result, set[Fact]] | None = memo.get(key)
        if entry is None:
            spend(3)
            space.used = set()
            try:
                entry = memo[key] = function(*arguments), space.used
            finally:
                outer |= space.used
                space.used = outer
        elif entry[1]:
            outer |= entry[1]
        return entry[0]

    return cached
