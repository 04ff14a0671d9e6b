import json
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import Counterexample, Fix, Kind, Note, Report, Step, Verdict
from derivations.output import machine, terminal
from derivations.output.codes import CODES
from derivations.output.text import printable
from derivations.reading.document import Source
from derivations.reading.syntax import Span


def wrong_step(text, marked, message="the two sides differ", cell=None, **fields):
    source = Source("note.md", text, cell)
    start = text.index(marked)
    place = source.place(start + marked.index("="))
    excerpt = source.excerpt(Span(start, start + len(marked)))
    return Step(Verdict.WRONG, Kind.FALSE_STEP, message, place=place, excerpt=excerpt, **fields)


def columns(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def underlined(block):
    """The text that stands above the carets."""
    lines = block.split("\n")
    return [
        "".join(c for i, c in enumerate(above) if line[columns(above[:i]) :].startswith("^"))
        for above, line in pairwise(lines)
        if set(line) == set(" |^")
    ]


def test_a_finding_reads_like_a_compilers():
    step = wrong_step(
        "Intro\nSo $(a+b)^2 = a^2 + b^2$.",
        "= a^2 + b^2",
        counterexample=Counterexample({"a": "1", "b": "1"}, "4", "2"),
        fix=Fix("add a term", "a^2 + 2ab + b^2"),
    )
    assert terminal.full("note.md", step).plain.splitlines() == [
        "wrong[D101]: the two sides differ",
        " --> note.md:2:13",
        "  |",
        "2 | So $(a+b)^2 = a^2 + b^2$.",
        "  |             ^^^^^^^^^^^",
        "  = counterexample: at a = 1, b = 1: left = 4, right = 2",
        "  = fix: add a term; the right side becomes a^2 + 2ab + b^2",
    ]
    assert terminal.concise("note.md", step).plain == "note.md:2:13: D101 wrong: the two sides differ"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab 回帰＋\t", max_size=300), st.text("ab 回帰＋\t", max_size=300))
def test_the_underline_stays_under_its_span_in_any_line(before, after):
    block = terminal.full("note.md", wrong_step(f"{before}x = 誤 y{after}", "x = 誤 y")).plain
    assert underlined(block) == ["x = 誤 y"]
    assert max(map(columns, block.split("\n"))) < 125


def test_a_span_longer_than_the_screen_keeps_its_sign_in_view():
    formula = "a + " * 500 + "b = c" + " + d" * 500
    (shown,) = underlined(terminal.full("note.md", wrong_step(formula, formula)).plain)
    assert "b = c" in shown
    assert len(shown) <= terminal.MOST_COLUMNS + 1


def test_a_span_of_many_lines_is_cut_round_its_sign():
    formula = "a +\n" * 50 + "  b = c\n" + "+ d\n" * 50
    shown = underlined(terminal.full("note.md", wrong_step(formula, formula.strip())).plain)
    assert shown == ["a +", "a +", "a +", "b = c", "+ d", "+ d"]


def test_the_summary_counts_each_verdict_and_names_undecided_files():
    steps = (Step(Verdict.PROVED, Kind.HOLDS, ""), Step(Verdict.WRONG, Kind.WRONG_ON_PURPOSE, ""))
    reports = [Report("a.md", steps), Report("b.md", (Step(Verdict.GIVEN, Kind.POSED, ""),)), Report("c.md")]
    assert terminal.summary(reports).plain.splitlines() == [
        "nothing decided in b.md (1 given, 0 unchecked)",
        "nothing decided in c.md (no steps)",
        "3 steps in 3 files: 1 proved, 0 tested, 0 conditional, 1 wrong (1 on purpose), 1 given, 0 unchecked",
    ]
    assert all(reports)


@pytest.mark.parametrize(
    "hostile", ["\x1b[2J", "\r::error::x", "\n::stop-commands::x", "##[error]x", "\u202e", "\x9b1m", "\u2028"]
)
def test_no_format_lets_a_document_command_the_terminal_or_the_runner(hostile):
    step = wrong_step(f"x = y {hostile}", "x = y", hostile, help=hostile)
    printed = [terminal.full(hostile, step).plain, terminal.concise(hostile, step).plain]
    printed += [terminal.summary([Report(hostile)]).plain, machine.as_json([Report(hostile, (step,))])]
    printed += [machine.annotation(hostile, step).removeprefix("::error ")]
    for line in "\n".join(printed).split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line
    assert json.loads(printed[3])["files"][0]["steps"][0]["message"] == hostile


@settings(derandomize=True, max_examples=100)
@given(st.text())
def test_making_text_printable_keeps_its_offsets(text):
    assert len(printable(text)) == len(text)


def test_annotations_escape_as_github_asks():
    assert machine.annotation("a,b.md", wrong_step("x = y", "x = y", "100% off", help="try")) == (
        "::error file=a%2Cb.md,line=1,col=3,title=D101 wrong::a,b.md:1:3: 100%25 off%0Ahelp: try"
    )
    assert machine.annotation("n.ipynb", wrong_step("x = y", "x = y", "off", cell=4)) == (
        "::error file=n.ipynb,title=D101 wrong::n.ipynb:cell 4:1:3: off"
    )
    assert machine.annotation("a.md", Note(Kind.TYPO, "stray )")).startswith("::warning ")


def test_each_kind_has_a_code_of_its_own():
    assert len({CODES[kind].id for kind in Kind}) == len(Kind)
