import random
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import composite_widget as cw
from composite_widget.values.cell_number import (
    SPELLINGS,
    NotANumber,
    as_number,
    decimal_mark,
    readings,
)

SPELLED = {
    **{"4.50": 4.5, "4,5": 4.5, "0,125": 0.125, " 7 ": 7, "–7": -7, "+.5": 0.5, "1e-3": 0.001},
    **{"1,234.5": 1234.5, "1.234,5": 1234.5, "1\u202f234,5": 1234.5, "1'234.5": 1234.5},
    **{"1,234,567": 1234567, "1.234.567": 1234567, "12,34,567": 1234567, "1.253": 1.253},
}


@pytest.mark.parametrize(
    ("cell", "number"), [*SPELLED.items(), ("TRUE", 1), (np.False_, 0), (Decimal("2.5"), 2.5)]
)
def test_a_cell_with_one_reading(cell, number):
    assert as_number(cell) == number


@pytest.mark.parametrize(
    "cell", ["", "1_0", "nan", "inf", "1e999", "1,2,3", "1.2.3", "5%", [1], None, 10**400]
)
def test_what_is_not_a_number(cell):
    with pytest.raises(NotANumber):
        as_number(cell)


def test_two_readings_are_named_unless_the_column_settles_them():
    with pytest.raises(NotANumber, match=r"may be 1200 or 1\.2"):
        as_number("1,200")
    assert as_number("1,200", decimal_mark(["1,200", "4,5", "n/a"])) == 1.2
    assert as_number("1,200", decimal_mark(["1,200", "0.5"])) == 1200
    assert decimal_mark(["1,200", "950"]) is decimal_mark(["4,5", "4.5"]) is None


def test_any_float_is_read_back_from_how_python_prints_it():
    rng = random.Random(0)
    numbers = [
        round(rng.uniform(-9, 9), rng.randint(0, 9)) * 10 ** rng.randint(-9, 20) for _ in range(999)
    ]
    assert [as_number(repr(number)) for number in numbers] == numbers


@pytest.mark.parametrize("mark", SPELLINGS)
def test_arrow_reads_the_spellings_as_python_does(mark):
    found = pc.match_substring_regex(pa.array(list(SPELLED)), f"^ *(?:{SPELLINGS[mark]}) *$")
    assert found.to_pylist() == [mark in readings(text) for text in SPELLED]


@pytest.mark.parametrize(
    "ratings",
    [[1, 1, 1, 5, 5], [1, 1, 1, 1, 2], [0, 0, 1, 10], [-1, 0, 1, 1], [0.5, 1, 1, 4.5], [*"1115"]],
)
def test_ratings_with_no_scale_are_refused(ratings):
    with pytest.raises(ValueError, match="scale="):
        cw.Column("stars").run({"stars": ratings})


def test_a_stray_value_among_shares_spoils_its_own_cell():
    result = cw.Column("a").run({"a": ["0,25", "1,000", "7"]})
    assert result.score.tolist() == pytest.approx([0.25, 1, np.nan], nan_ok=True)


def test_mean_ratings_are_refused_though_some_look_like_shares():
    with pytest.raises(ValueError, match="scale="):
        cw.Column("a").run({"a": [0, 0, 0.7, 3.2, 1, 8.1]})


def test_a_rounding_error_is_within_the_scale():
    assert cw.Column("a").run({"a": [0, 1, 1.0000001]}).score.tolist() == [0, 1, 1]
