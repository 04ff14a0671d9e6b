import csv
import io
import shutil
import sys
from functools import cache

import pytest
from rich.cells import cell_len

from derivations.articles import ARTICLES, f1, reproduce
from derivations.articles.figures import REPRODUCED, Agreement
from derivations.articles.laps import read_race
from derivations.articles.outcome import Comparison
from derivations.results import Verdict

reproduced = cache(reproduce)
WANTED = {
    "reproduced": {Agreement.ROUNDED, Agreement.CLOSE},
    "truncated": {Agreement.TRUNCATED},
    "inconsistent": {Agreement.ERRATUM},
    "needs unpublished data": {Agreement.SKIPPED},
}


@pytest.fixture
def copy(data, tmp_path):
    """The data in a folder of our own, with some text of one file replaced."""

    def copy(name="", old="", new=""):
        for path in data.glob("*.csv"):
            shutil.copyfile(path, tmp_path / path.name)
        if name:
            text = (data / name).read_text()
            assert old in text
            (tmp_path / name).write_text(text.replace(old, new))
        return tmp_path

    return copy


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("name", ARTICLES)
def test_every_formula_is_proved_and_every_solver_agrees_with_numpy(name):
    result = reproduced(name)
    assert [formula.name for formula in result.algebra.formulas if formula.step.verdict != "proved"] == []
    assert len(result.algebra.formulas) >= 3
    for comparison in result.comparisons:
        assert comparison.solver == pytest.approx(comparison.numpy, rel=1e-9)


def test_the_seven_slips_are_refuted_and_their_corrections_proved():
    slips = [slip for name in ARTICLES for slip in reproduced(name).algebra.slips]
    verdicts = [(slip.printed.step.verdict, slip.correction.step.verdict) for slip in slips]
    assert verdicts == [(Verdict.WRONG, Verdict.PROVED)] * 7


@pytest.mark.parametrize("name", ARTICLES)
def test_each_row_of_the_published_numbers_has_a_figure_of_its_own(data, name):
    with (data / "published-numbers.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["article"] == name]
    left = list(reproduced(name, data).figures)
    for row in (row for row in rows if row["printed value"] != "(claim)"):
        values = [float(value) for value in row["recomputed value"].split()] or [None]
        for printed, value in zip(row["printed value"].split(), values, strict=True):
            close = value if value is None else pytest.approx(value, rel=1e-11, abs=1e-13)
            found = [
                f
                for f in left
                if (f.printed, f.value) == (printed, close) and f.agreement in WANTED[row["verdict"]]
            ]
            assert found, row
            left.remove(found[0])
    assert left == []


def test_the_two_published_claims_are_errata(data, command):
    status, output, _ = command("reproduce", "f1", "multiple", "--data", data)
    assert status == 0
    assert "two labels are swapped" in output
    assert "lap 1.211, tyre age 1.443, compound 1.281" in words(output)
    assert "It shows y against x₁" in words(output)


def test_with_all_data_only_the_unpublished_figures_are_skipped(data, command):
    status, output, _ = command("reproduce", "--data", data)
    assert status == 0
    assert "skipped for want of data: 3 of fuel (rows never published)." in words(output)


def test_simulated_rows_never_count_as_a_reproduced_figure(command):
    agreeing = {
        name: [f.name for f in reproduced(name).figures if f.agreement in REPRODUCED] for name in ARTICLES
    }
    assert (agreeing["simple"], agreeing["logistic"], agreeing["f1"]) == (["b = ȳ − ax̄"], [], [])
    assert len(agreeing["multiple"]) == len(reproduced("multiple").figures)
    status, output, errors = command("reproduce")
    assert (status, errors) == (0, "")
    summary = output[output.index("Summary") :]
    assert all(article.title in summary for article in ARTICLES.values())
    assert summary.count("simulated") == 4
    assert "30 of f1 (--fetch, or --data DIR with monza-2022*.csv)" in words(summary)


@pytest.mark.parametrize(
    ("article", "name", "old", "new"),
    [
        ("simple", "simple-regression.csv", "77.697523", "77.697623"),
        ("multiple", "multiple-regression.csv", "31.67242837", "31.67242937"),
        ("f1", "monza-2022-lec.csv", "85.802", "85.803"),
        ("f1", "monza-2022-lec.csv", "109.019", "109.020"),
        ("f1", "monza-2022-lec-recent.csv", "85.802", "85.803"),
        ("f1", "monza-2022-lec-recent.csv", "88.085", "88.086"),
        ("f1", "monza-2022-all-drivers.csv", "LEC,4,85.802", "LEC,4,85.803"),
    ],
)
def test_one_altered_value_exits_1(copy, command, article, name, old, new):
    status, output, _ = command("reproduce", article, "--data", copy(name, old, new))
    assert status == 1
    assert "✗ differs" in output


@pytest.mark.parametrize("name", ["monza-2022-lec.csv", "monza-2022-lec-recent.csv"])
def test_either_export_alone_gives_the_figures_and_notices_a_change(data, tmp_path, name):
    text = (data / name).read_text()
    (tmp_path / name.upper()).write_text(text)
    assert reproduce("f1", tmp_path).figures == reproduced("f1", data).figures
    (tmp_path / name.upper()).write_text(text.replace("85.802", "85.902"))
    assert not reproduce("f1", tmp_path)


def test_fetched_laps_are_used(data, monkeypatch):
    monkeypatch.setattr(f1, "fetch_race", lambda year, event: read_race(data / "monza-2022-lec-recent.csv"))
    assert reproduce("f1", fetch=True).figures == reproduced("f1", data).figures


@pytest.mark.parametrize("fastf1", ["no_network", "recorded_race"])
def test_a_fetch_that_fails_is_one_line(request, command, fastf1):
    request.getfixturevalue(fastf1)
    status, output, errors = command("reproduce", "f1", "--fetch")
    assert (status, output) == (2, "")
    assert errors.startswith("error: FastF1 has no laps for Monza 2022")
    assert errors.count("\n") == 1


@pytest.mark.parametrize(
    ("article", "name", "old", "new", "message"),
    [
        (
            "simple",
            "simple-regression.csv",
            "5,77.697523\n",
            "",
            "the article has 50 rows, but this file has 49",
        ),
        ("simple", "simple-regression.csv", "77.697523", "", "simple-regression.csv:7: y has no value"),
        ("f1", "monza-2022-lec.csv", "LEC,4,", "VER,4,", "lap 4 of LEC is missing"),
        ("f1", "monza-2022-lec.csv", "MEDIUM", "HARD", "lap 13 of LEC has a Compound other than"),
        ("f1", "monza-2022-lec.csv", ",1\n", ",4\n", "LEC has too few laps at racing pace (0)"),
    ],
)
def test_unusable_data_exit_2_with_the_cause(copy, command, article, name, old, new, message):
    status, output, errors = command("reproduce", article, "--data", copy(name, old, new))
    assert (status, output) == (2, "")
    assert message in errors


def test_laps_without_pit_times_are_not_guessed_at(data, tmp_path, command):
    shutil.copy(data / "monza-2022-all-drivers.csv", tmp_path)
    assert "cannot be picked without PitInTime" in command("reproduce", "--data", tmp_path)[2]


def test_bad_arguments(tmp_path, command):
    assert "choose from simple, multiple" in command("reproduce", "ridge")[2]
    assert "holds none of simple-regression.csv" in command("reproduce", "--data", tmp_path)[2]
    assert "must be a folder" in command("reproduce", "--data", tmp_path / "absent")[2]


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_the_report_fits_the_terminal_and_cuts_nothing_off(data, command, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    output = command("reproduce", "simple", "--data", data)[1]
    assert max(map(cell_len, output.splitlines())) <= columns
    assert all(figure.printed in output for figure in reproduced("simple", data).figures)


def test_a_file_gets_utf_8_whatever_the_locale(command, monkeypatch):
    monkeypatch.setattr(sys, "stdout", file := io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    command("reproduce", "multiple")
    assert "w = (XᵀX)⁻¹Xᵀy" in file.buffer.getvalue().decode()


def test_a_solver_that_is_off_is_a_mismatch():
    assert Comparison.of("fit", "ab", (1.0, 2.0), (1.0, 2.0 + 1e-12))
    assert not Comparison.of("fit", "ab", (1.0, 2.0), (1.0, 2.0 + 1e-6))
    assert not Comparison.of("fit", "ab", (1.0, float("nan")), (1.0, 2.0))
