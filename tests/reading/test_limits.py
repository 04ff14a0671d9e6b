import random

import pytest

from derivations.reading.files import read_text
from derivations.reading.formulas import read_latex
from derivations.reading.syntax import Name, Unreadable
from derivations.reading.vocabulary import FONTS, SYMBOLS, WRAPPERS

DEEP = 2000
RUNAWAYS = {
    "recursion": r"\def\a{\a\a} \a",
    "laughter": r"\def\a#1{#1#1#1#1}" + r"\a{" * 20 + "x" + "}" * 20,
    "brackets": "(" * 20_000 + "x" + ")" * 20_000,
    "unclosed": "(" * DEEP + "x",
    "braces": "{" * DEEP + "x" + "}" * DEEP,
    "tower": "x^{" * DEEP + "x" + "}" * DEEP,
    "scripts": "x^" * DEEP + "2",
    "accents": r"\hat" * DEEP + " x",
    "primes": "x" + "'" * DEEP,
    "signs": "-" * DEEP + "x",
    "bars": "|-" * DEEP + "x",
    "digits": "1" * 5000,
    "length": "x+" * 60_000 + "x",
}


@pytest.mark.parametrize("latex", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_side_is_unreadable_and_the_rest_is_read(latex):
    runaway, other = read_text(f"$${latex} = 1$$\n\n$$a = b$$").formulas
    (chain,) = runaway.chains
    assert isinstance(chain.sides[0], Unreadable)
    assert len(chain.signs) == 1
    assert other.chains[0].sides == (Name("a"), Name("b"))


def test_ordinary_nesting_is_within_the_limit():
    latex = r"\frac{1}{1 + \left(" * 20 + "x" + r"\right)}" * 20
    assert not isinstance(read_latex(latex).chains[0].sides[0], Unreadable)


COMMON = [
    *"{}{}()[]|^_&=,+- xtC01.$\n%²é\0と`>",
    *(r"\\", r"\left", r"\right.", r"\frac", r"\quad", r"\text{if}", r"\def", r"\a", "#1", r"\pdv", "\n\n"),
    *(rf"\{edge}{{{name}}}" for edge in ("begin", "end") for name in ("cases", "align", "array")),
    *("```", "<!-- derivations: ", "-->", "% derivations: ", "let ", "skip"),
]
RARE = [f"{command} " for command in (*SYMBOLS, *FONTS, *WRAPPERS)]


def noise(generator):
    count = generator.randint(1, 14)
    return "".join(generator.choice(COMMON if generator.random() < 0.8 else RARE) for _ in range(count))


def test_noise_gives_well_formed_chains():
    generator = random.Random(1)
    for _ in range(1000):
        text = noise(generator)
        for formula in (read_latex(text), *read_text(text).formulas, *read_text(text, "tex").formulas):
            for chain in formula.chains:
                assert len(chain.sides) == len(chain.signs) + 1, text
                assert formula.span.start <= chain.span.start <= chain.span.end <= formula.span.end, text


def test_no_noise_hides_an_aligned_sign():
    generator = random.Random(2)
    pieces = [*"()[]|&,+- x1.?", r"\\", r"\quad", r"\text{if}", r"\foo ", r"\left(", r"\right."]
    for _ in range(1000):
        start = "".join(generator.choices(pieces, k=8)) + r" a \\ &"
        chains = read_latex(f"{start}= b {''.join(generator.choices(pieces, k=8))}").chains
        assert [sign.span.start for chain in chains for sign in chain.signs] == [len(start)], start
