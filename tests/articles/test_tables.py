import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.articles.tables import DataError, parse_table, read_table

CLEAN = "x,y\n1,2.5\n2,-1234.25\n"


def numbers(text):
    table = parse_table(text, "data.csv", ("x", "y"))
    return table.numbers("x").tolist(), table.numbers("y").tolist()


def seconds(*cells):
    return parse_table("\n".join(["t;n", *(f"{cell};1" for cell in cells)]), "laps.csv", ("t", "n")).seconds(
        "t"
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "X ;Y\n1;2,5\n2;-1.234,25\n",
        "x;y\n1;2,5\n2;−1\N{NO-BREAK SPACE}234,25\n",
        'x, y\n1, "2.5"\n2, "-1,234.25"\n',
        'x,y\n1,"2,5"\n2,"-1234,25"\n',
        "Measured in May; x, then y\n\nx,y,\n,,\n1.0,25e-1,\n  \n２,-1234.25,\n,,\n",
        "sep=;\nnote;y;x\nfirst;2.5;1\n;-1234.25;2",
    ],
)
def test_other_ways_to_save_a_table_give_the_same_numbers(text):
    assert numbers(text) == ([1, 2], [2.5, -1234.25])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis", "euc_jp", "gbk"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "data.csv"
    path.write_bytes(f"燃料と走行距離の測定結果\r\n{CLEAN}".encode(encoding))
    assert read_table(path, ("x", "y")).numbers("y").tolist() == [2.5, -1234.25]


@pytest.mark.parametrize(
    "cell", ["86.535", "86,535", "86.535 s", "1:26.535", "01:26,535", "0:01:26.535", "0 days 00:01:26.535000"]
)
def test_time_spellings(cell):
    first, missing = seconds(cell, "NaT")
    assert first == 86.535
    assert math.isnan(missing)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 3_599_999))
def test_a_clock_time_is_the_very_float_of_its_seconds(milliseconds):
    minutes, rest = divmod(milliseconds, 60_000)
    assert seconds(f"{minutes}:{rest // 1000:02}.{rest % 1000:03}")[0] == milliseconds / 1000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data.csv: the file is empty"),
        ("x,y\n", "no rows below the header"),
        ("1,2\n3,4\n", "found no CSV header with the columns x, y"),
        ("title\nx,z\n1,2\n", "data.csv:2: the header has no column y"),
        ("x,y,Y\n1,2,3\n", "more than one column is named y"),
        ("x,y\n1,2,5\n", "data.csv:2: the header has 2 fields, but this row has 3"),
        ("x,y,\n1,2,5\n", "data.csv:2: the header has 2 fields, but this row has 3"),
        ("x,y\n1,2\n\n3\n", "data.csv:4: the header has 2 fields, but this row has 1"),
        ("x,y\n1,2\nTotal,2\n", "data.csv:3: x is 'Total', which is not a number"),
        ("x,y\n1,inf\n", "y is 'inf', which is not a number"),
        ("x,y\n1,1e999\n", "y is '1e999', which is not a number"),
        ("x,y\n1,1_0\n", "y is '1_0', which is not a number"),
        ("x;y\n1;1,234\n", "y is '1,234', whose comma may mark decimals or thousands"),
        ("x;y\n1;1.5\n2;2,5\n3;3.5\n", "data.csv:3: y is '2,5', but other rows mark decimals with '.'"),
        pytest.param('x,y\n1,"' + "2\n" * 100_000, "is a quotation mark left open", id="open quote"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(DataError, match=message):
        numbers(text)


def test_an_impossible_clock_time_is_refused():
    with pytest.raises(DataError, match=r"laps\.csv:2: t is '1:86\.5', which is not a time"):
        seconds("1:86.5")
