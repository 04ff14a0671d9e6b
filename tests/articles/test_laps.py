import sys

import pytest

from derivations.articles.laps import at_racing_pace, fetch_race, read_race, simulate_race
from derivations.articles.tables import DataError

ARTICLE_LAPS = [*range(2, 12), *range(14, 33), *range(35, 47)]
LAPS = """\
Driver,LapNumber,LapTime,PitInTime,PitOutTime,Compound,TyreLife,TrackStatus
ABC,1,93.1,,,SOFT,1,1
ABC,2,90.5,,,SOFT,2,1
ABC,3,95.0,3900.5,,SOFT,3,1
ABC,4,110.0,,3925.0,HARD,1,1
ABC,5,90.25,,,HARD,2,1
ABC,6,,,,HARD,3,1
ABC,7,120.0,,,HARD,4,14
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "laps.csv").write_text(text)
        return read_race(tmp_path / "laps.csv")

    return read


def racing(laps):
    return laps["lap"][at_racing_pace(laps)].tolist()


@pytest.mark.parametrize("name", ["monza-2022-lec.csv", "monza-2022-lec-recent.csv"])
def test_old_and_recent_exports_give_the_articles_laps(data, name):
    assert racing(read_race(data / name).of("LEC")) == ARTICLE_LAPS


def test_the_start_pit_laps_untimed_laps_and_flags_are_left_out(read):
    assert racing(read(LAPS).of("abc")) == [2, 5]


def test_spelling_and_order_do_not_matter(read):
    header, *rows = LAPS.lower().replace("90.5", "1:30.500").replace(",1\n", ",1.0\n").splitlines()
    header = header.replace("laptime", "Lap time (s)").replace("tyrelife", "tyre_life")
    assert read("\n".join([header, *reversed(rows)])).laps.equals(read(LAPS).laps)


def test_a_file_without_drivers_is_one_drivers(read):
    assert racing(read(LAPS.replace("Driver,", "").replace("ABC,", "")).of("LEC")) == [2, 5]


def test_absent_pit_and_flag_columns_are_estimated_and_reported(data):
    race = read_race(data / "monza-2022-all-drivers.csv")
    laps = race.of("LEC")
    assert race.lacks == ("PitInTime", "PitOutTime", "TrackStatus")
    assert laps["lap"][laps["pit_in"]].tolist() == [12, 33, 48]
    assert racing(laps) == [*ARTICLE_LAPS, 47]  # the flag on lap 47 cost no time


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ABC,2,", "ABC,1,", "laps.csv:3: LapNumber is '1', but this driver has that lap already"),
        ("ABC,2,", "ABC,2.5,", "laps.csv:3: LapNumber is '2.5', which is not the number of a lap"),
        ("ABC,2,", ",2,", "laps.csv:3: Driver has no value"),
        ("90.5", "90500", "laps.csv:3: LapTime is '90500', which is no lap in seconds"),
        ("3900.5", "#REF!", "laps.csv:4: PitInTime is '#REF!', which is not a time"),
        ("ABC", "XYZ", "there are no laps of ABC, only of XYZ"),
    ],
)
def test_faults_are_named(read, old, new, message):
    with pytest.raises(DataError, match=message):
        read(LAPS.replace(old, new)).of("ABC")


def test_simulated_laps_have_the_columns_of_real_ones_and_never_change(read):
    race = simulate_race()
    assert race.simulated
    assert race.laps.dtypes.equals(read(LAPS).laps.dtypes)
    assert race.laps.equals(simulate_race().laps)


@pytest.mark.usefixtures("recorded_race")
def test_the_real_fastf1_loader():
    import fastf1

    race = fetch_race(2018, "Azerbaijan")
    assert race.source == "2018 Azerbaijan Grand Prix (FastF1)"
    assert len(race.laps) == 848

    session = fastf1.get_session(2018, "Azerbaijan", "R")
    session.load(telemetry=False, weather=False)
    theirs = session.laps.pick_drivers("HAM").pick_track_status("1").pick_wo_box()
    ours = race.of("HAM")[at_racing_pace]
    assert len(ours) > 20
    assert ours["lap"].tolist() == theirs["LapNumber"].tolist()
    assert ours["time"].tolist() == pytest.approx(theirs["LapTime"].dt.total_seconds().tolist(), abs=1e-9)


@pytest.mark.usefixtures("recorded_race")
def test_a_race_without_laps():
    with pytest.raises(DataError, match=r"no laps for Monza 2018 \(the timing data did not load\)"):
        fetch_race(2018, "Monza")


@pytest.mark.usefixtures("no_network")
def test_no_network():
    with pytest.raises(
        DataError, match=r"no laps for Monza 2022 .* check the year, the name and the network"
    ):
        fetch_race(2022, "Monza")


def test_without_fastf1_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastf1", None)
    with pytest.raises(DataError, match=r'pip install "\.\[f1\]"'):
        fetch_race(2022, "Monza")
