"""Whatever a file holds and however it was saved, the command judges what it can."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

NOTES = Path(__file__).parents[1] / "notes"
RIGHT = "$$(u+v)^2 = u^2 + 2uv + v^2$$\n\n"
WRONG = "$$(u-v)^2 = u^2 + 2uv + v^2$$\n\n"
TOWER = "x^{" * 6 + "x" + "}" * 6
LONG_SUM = "+".join("abcdfghkmp")
RUNAWAYS = {
    "recursive macro": (r"\def\a{\a\a} \a = 1", "unreadable"),
    "brackets": ("(" * 20_000 + "x" + ")" * 20_000 + " = x", "unreadable"),
    "digits": ("1" * 5000 + " = 2", "unreadable"),
    "tower of numbers": ("9^{9^{9^{9^{9^9}}}} = 2", "over-budget"),
    "tower off by one": ("10^{10^{10}} + 1 = 10^{10^{10}}", "over-budget"),
    "tower of letters": (f"{TOWER} + {TOWER} = 2 {TOWER} = 3 {TOWER}", "false-step"),
    "sum": (r"\sum_{i=1}^{10^{15}} \frac{1}{i^2 + 1} = 2", "over-budget"),
    "power": (f"({LONG_SUM})^{{400}} = ({LONG_SUM})^{{399}}", "false-step"),
    "terms": ("+".join("x" * 3000) + " = 3000x", "holds"),
    "terms with a slip": ("+".join("x" * 3000) + " = 3001x", "false-step"),
    "chain": (" = ".join(f"(x+{k})-{k}" for k in range(300)), "holds"),
    "matrix": (r"A \in \mathbb{R}^{100000 \times 100000}, \quad A^T A = A A^T", "over-budget"),
    "derivative": (r"\frac{d^{1000}}{dx^{1000}} e^{x^2} = e^{x^2}", "unsupported"),
}


@pytest.fixture
def check(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="note.md"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return command("check", name, *options)

    return run


@pytest.fixture
def judged(check):
    def run(content, *options, **named):
        status, out, _ = check(content, "--output-format", "json", *options, **named)
        (file,) = json.loads(out)["files"]
        return status, [(item["line"], item["kind"]) for item in file["steps"] + file["notes"]]

    return run


@pytest.mark.parametrize(("latex", "kind"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_formula_ends_and_the_other_steps_are_judged(judged, latex, kind):
    _, steps = judged(f"{RIGHT}$${latex}$$\n\n{WRONG}")
    assert (steps[0], *steps[-2:]) == ((1, "holds"), (3, kind), (5, "false-step"))


GRADIENT = "$$\\nabla_x (x^T A x) = 2Ax$$\n"
COMMUTED = "$$PQ = QP$$\n"


@pytest.mark.parametrize(
    ("text", "status", "kinds"),
    [
        (GRADIENT, 1, ["missing-condition"]),
        (f"<!-- derivations: assume A is symmetric -->\n{GRADIENT}", 0, ["holds"]),
        (COMMUTED, 1, ["undefined"]),
        (f"<!-- derivations: let P, Q \\in \\mathbb{{R}} -->\n{COMMUTED}", 0, ["holds"]),
        (f"<!-- derivations: let P, Q \\in \\mathbb{{R}}^{{n \\times n}} -->\n{COMMUTED}", 1, ["false-step"]),
        (f"<!-- derivations: skip -->\n{WRONG}{RIGHT}", 0, ["skipped", "holds"]),
        (f"<!-- derivations: skip-begin -->\n{WRONG * 2}<!-- derivations: skip-end -->", 0, ["skipped"] * 2),
        (f"<!-- derivations: wrong -->\n{WRONG}", 0, ["wrong-on-purpose"]),
        (f"<!-- derivations: wrong -->\n{RIGHT}", 0, ["holds", "unused-comment"]),
        (f"<!-- derivations: assume z > 0 -->\n{RIGHT}", 0, ["holds", "unused-comment"]),
        (f"<!-- derivations: skpi -->\n{WRONG}", 1, ["false-step", "bad-comment"]),
    ],
)
def test_comments_tell_the_checker_under_strict_too(judged, text, status, kinds):
    found, items = judged(text, "--strict")
    assert (found, [kind for _, kind in items]) == (status, kinds)


@pytest.mark.parametrize(
    ("latex", "advice"),
    [
        (r"\int_0^1 x \, dx = \frac12", "no comment would let it be checked; `derivations: skip`"),
        (r"(u+v)^2 = \mystery{u}", "a file of macros"),
        (r"u^2 + v^2 = 1 + z^3", "`derivations: assume"),
    ],
)
def test_an_unchecked_step_says_which_comment_would_help(check, latex, advice):
    status, out, _ = check(f"$${latex}$$", "--strict")
    (line,) = (line for line in out.splitlines() if "= help: " in line)
    assert status == 1
    assert advice in line


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("prose", "times", "encoding"),
    [
        *(
            ("これを展開すると、次の式が得られる。", "×", name)
            for name in ("utf-8-sig", "utf-16", "cp932", "euc-jp")
        ),
        ("把括号展开，我们可以得到下面的等式。", "×", "gbk"),
        ("Après développement, on a déjà\N{NO-BREAK SPACE}:", "\N{NO-BREAK SPACE}×", "cp1252"),
    ],
)
def test_encodings_and_line_ends_give_the_same_verdicts(judged, prose, times, encoding, line_end):
    text = f"{prose}\n\n$$2 {times} (u + v) = 2u + 2v$$\n\n{WRONG}".replace("\n", line_end)
    assert judged(text.encode(encoding)) == (1, [(3, "holds"), (5, "false-step")])


def test_full_width_and_unicode_mathematics(judged):
    text = "$$（α＋ｂ）² ＝ α² ＋ ２αｂ ＋ ｂ²$$\n\n$$(α − b)² = α² − b²$$"
    assert judged(text) == (1, [(1, "holds"), (3, "false-step")])


def test_an_input_from_outside_the_project_is_not_read(judged, tmp_path):
    (tmp_path / "book" / ".git").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text(WRONG)
    found = judged(f"{RIGHT}\\input{{../outside}}", name="book/main.tex")
    assert found == (0, [(1, "holds"), (3, "missing-file")])


@pytest.mark.parametrize("output_format", ["full", "concise", "github", "json"])
def test_control_characters_never_reach_the_terminal(check, output_format):
    text = f"\x1b[2J\x9b {WRONG}$$u = \\text{{\x1b[2J\n::warning::}} \\oops$$\n<!-- derivations: \x1b[2J -->"
    status, out, err = check(text, "--all", "--output-format", output_format, name="\x1b[2J.md")
    assert status == 1
    assert all(line.isprintable() for line in (out + err).split("\n"))
    assert not [line for line in out.split("\n") if line.lstrip().startswith("::warning::")]


def test_output_does_not_depend_on_the_hash_seed():
    notes = sorted(NOTES.iterdir())[::12]
    arguments = [sys.executable, "-m", "derivations", "check", "--output-format", "json", *notes]
    first, second = (
        subprocess.run(
            [*arguments, "-j", n], capture_output=True, env=os.environ | {"PYTHONHASHSEED": n}
        ).stdout
        for n in "12"
    )
    assert b'"counterexample": {' in first
    assert first == second
