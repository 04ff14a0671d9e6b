from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.articles.figures import REPRODUCED, Figure, compare


@pytest.mark.parametrize(
    ("printed", "value", "uncertainty", "expected"),
    [
        ("-39.27", -39.2667, 0, "rounded"),
        ("24.09", 24.0976, 0, "truncated"),
        ("-0.032", -0.03265, 0, "truncated"),
        ("-0.032", -0.0314, 0, "mismatch"),
        ("85.10", 85.11, 0, "mismatch"),
        ("-0.003", 0.003, 0, "mismatch"),
        ("55", 55.4, 0, "mismatch"),
        ("1", 1 + 2e-16, 0, "rounded"),
        ("147.4394527007682", 147.43945272, 5e-7, "close"),
        ("147.4394527007682", 147.4394533, 5e-7, "mismatch"),
    ],
)
def test_compare(printed, value, uncertainty, expected):
    assert compare(printed, value, uncertainty) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(-1000, 1000, places=7), st.integers(1, 5), st.integers(-2, 2))
def test_only_the_rounded_and_the_cut_figure_agree(value, places, offset):
    unit = Decimal(10) ** -places
    rounded, cut = (value.quantize(unit, way) for way in (ROUND_HALF_UP, ROUND_DOWN))
    printed = rounded + offset * unit if offset else rounded
    assert (compare(f"{printed:f}", float(value)) in REPRODUCED) == (printed in (rounded, cut))


def test_an_erratum_excuses_its_known_value_only():
    assert Figure("range", "586.86", 586.8212, correction="586.82").agreement == "erratum"
    assert Figure("range", "586.86", 590.0, correction="586.82").agreement == "mismatch"
    assert Figure("range", "586.86", None).agreement == "skipped"
