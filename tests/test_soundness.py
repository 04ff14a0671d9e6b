"""No false step is confirmed and no true one is flagged, from LaTeX to verdict.

`SOUNDNESS_SEEDS=50 pytest tests/test_soundness.py` runs it for longer.
"""

import os
from collections import Counter
from random import Random

import pytest

import derivations
from derivations.results import FLAGGED, Kind
from tests.identities import FAMILIES, GIVEN, holds, latex, one_of_each_kind

SEEDS = range(int(os.environ.get("SOUNDNESS_SEEDS", "2")))


def trials(family, seed):
    """Identities and their mutants, each with the kind of mutation and NumPy's opinion of it."""
    random = Random(seed)
    for left, right in FAMILIES[family](random):
        for kind, side in [("none", right), *one_of_each_kind(random, right)]:
            if (truth := holds(left, side)) is not None:
                yield kind, latex(left), latex(side), truth


@pytest.mark.parametrize("family", FAMILIES)
def test_verdicts_agree_with_an_independent_evaluation(family, monkeypatch):
    # The search for a fix would take most of the time.
    monkeypatch.setattr("derivations.judging.blaming.likely_fix", lambda *_, **__: None)
    counts, decided = Counter(), Counter()
    for seed in SEEDS:
        for kind, left, right, truth in trials(family, seed):
            step = derivations.check(left, right, given=GIVEN)
            where = f"{left} = {right}: {step.message}"
            assert truth or kind != "none", f"the generator is at fault: {where}"
            assert step.kind is not Kind.INTERNAL_ERROR, where
            assert step.verdict not in FLAGGED if truth else not step, where
            counts[truth] += 1
            decided[truth] += bool(step) or step.verdict in FLAGGED
    # A checker that says `unchecked` to everything is sound too.
    for truth in True, False:
        assert decided[truth] >= 0.95 * counts[truth] > 15


def test_every_kind_of_mutation_makes_false_steps():
    kinds = {kind for family in FAMILIES for kind, _, _, truth in trials(family, 0) if not truth}
    assert kinds == {"sign", "factor", "index", "limit", "transpose", "order"}
