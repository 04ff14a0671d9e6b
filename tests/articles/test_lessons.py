import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from derivations.articles.laps import at_racing_pace, simulate_race
from examples.lessons import building, racing
from examples.lessons.__main__ import main

LESSONS = ["line", "plane", "odds", "racing", "fuel"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    assert main([str(site)]) == 0
    return site


@pytest.fixture
def only(monkeypatch):
    """Leave all other lessons out of the build, to save time."""
    course = building.course

    def only(*names):
        monkeypatch.setattr(building, "course", lambda *laps: [x for x in course(*laps) if x.name in names])

    return only


def racing_text(race, driver, folder):
    values = racing.prepare(race, driver)
    return " ".join(building.fill(building.TEMPLATES / "racing.md", values, folder / "racing.md").split())


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_its_parts_and_fits_a_phone(site, browser_page, name):
    browser_page.set_viewport_size({"width": 375, "height": 700})
    browser_page.goto((site / f"{name}.html").as_uri())
    headings = set(browser_page.locator("main h2").all_inner_texts())
    assert headings >= {"The loss", "The derivation", "The solver", "The numbers", "Find the mistake"}
    widths = browser_page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 2
    assert all(widths)
    assert browser_page.locator("button.proved").count() >= 4
    assert browser_page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_reader_opens_a_lesson_asks_why_and_finds_the_mistake(site, browser_page):
    browser_page.goto((site / "index.html").as_uri())
    browser_page.get_by_role("link", name="A line through the points").click()
    browser_page.locator("button.proved").first.click()
    assert "proved" in browser_page.locator(".card:popover-open").inner_text()
    browser_page.keyboard.press("Escape")

    answer = browser_page.get_by_text("would walk uphill")
    assert not answer.is_visible()
    assert browser_page.locator("button.wrong").count() == 0
    browser_page.locator("h2#find-the-mistake ~ * .formula button").first.click()
    assert "counterexample" in browser_page.locator(".card:popover-open").inner_text()
    browser_page.keyboard.press("Escape")
    browser_page.get_by_text("Answer", exact=True).click()
    assert answer.is_visible()

    browser_page.get_by_role("link", name="Many inputs at once").click()
    assert browser_page.title() == "Many inputs at once"


@pytest.mark.parametrize("name", LESSONS)
def test_no_figure_is_typed_by_hand(name):
    template = (building.TEMPLATES / f"{name}.md").read_text(encoding="utf-8")
    typed = re.sub(r"\[\[.*?\]\](?!\])|\[%.*?%\]", "", template)
    assert not re.findall(r"\d[\d.,]*\d", typed)
    assert not re.findall(r"\d", re.sub(r"\$\$.*?\$\$|\$.*?\$", "", typed, flags=re.DOTALL))


def test_a_wrong_step_outside_an_exercise_fails_the_build(tmp_path, monkeypatch, capsys, only):
    only("line", "plane", "odds")
    templates = shutil.copytree(building.TEMPLATES, tmp_path / "lessons")
    for name, old, new in (
        ("line", r"&= -2 N (\bar{y} - a", r"&= -2 N (\bar{y} + a"),
        ("plane", "Multiply out.", "<!-- derivations: wrong -->\n$$(k + 1)^2 = k^2 + 1$$\n\nMultiply out."),
        ("odds", "1 - c + \\frac", "1 - c - \\frac"),
    ):
        path = templates / f"{name}.md"
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    monkeypatch.setattr(building, "TEMPLATES", templates)
    assert main([str(tmp_path / "site")]) == 1
    output = capsys.readouterr().out
    assert "--> line.md" in output
    assert "--> plane.md" in output
    assert "odds.md: the exercise holds no mistake" in output
    assert not (tmp_path / "site").exists()


def test_simulated_laps_are_labelled_and_their_effects_recovered(site):
    assert "These laps are simulated" in (site / "racing.html").read_text(encoding="utf-8")
    fit = racing.prepare(simulate_race(), "CAR1")["fit"]
    assert fit.coef[["lap", "tyre_age"]].tolist() == pytest.approx([-0.05, 0.08], abs=0.02)


def test_the_articles_laps_give_the_articles_predictions(data, tmp_path, only):
    only("racing")
    assert main([str(tmp_path), "--laps", str(data / "monza-2022-lec.csv")]) == 0
    page = (tmp_path / "racing.html").read_text(encoding="utf-8")
    assert "These laps are simulated" not in page
    assert re.search(r">12</td>.*?pit in.*?109\.02.*?86\.01<", page, re.DOTALL)


@pytest.mark.usefixtures("recorded_race")
def test_a_race_through_fastf1(tmp_path, capsys, only):
    only("racing")
    assert main([str(tmp_path), "--race", "2018", "Azerbaijan", "--driver", "ham"]) == 0
    assert "HAM through 51 laps, from 2018 Azerbaijan Grand Prix" in (tmp_path / "racing.html").read_text(
        "utf-8"
    )
    assert main([str(tmp_path), "--race", "2018", "Azerbaijan", "--driver", "OCO"]) == 2
    assert "OCO has 0 laps at racing pace" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("last_lap", "phrases"),
    [
        (8, ["No method can take fuel from wear", "no stop on a clear track"]),
        (25, ["could not tell the three apart", "hold the weights back"]),
    ],
)
def test_the_lesson_says_what_short_races_cannot_answer(tmp_path, last_lap, phrases):
    race = simulate_race()
    laps = race.of("CAR1").query(f"lap <= {last_lap}")
    text = racing_text(replace(race, laps=laps), "CAR1", tmp_path)
    assert all(phrase in text for phrase in phrases)
    clean = laps[at_racing_pace]
    assert f"each lap is {abs(np.polyfit(clean['lap'], clean['time'], 1)[0]):.3f} s" in text


def test_a_files_name_stays_text(tmp_path):
    text = racing_text(replace(simulate_race(), source="$a = b$ *laps*.csv"), "CAR1", tmp_path)
    assert "&#36;a &#61; b&#36; &#42;laps&#42;" in text
