import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import composite_widget as cw
from composite_widget.sources.frames import as_frame
from composite_widget.sources.tables import well_formed
from composite_widget.values import limits

ROWS = [
    ["id", "output", "expected", "score"],
    ["1", "Café, “crème”", "None", "0.5"],
    ["2", 'Say "NA"\nthen go', "007", "0.75"],
    ["3", "", "1.10", "1"],
]
CLEAN = {
    "id": [1, 2, 3],
    "output": ["Café, “crème”", 'Say "NA"\nthen go', ""],
    "expected": ["None", "007", "1.10"],
    "score": [0.5, 0.75, 1.0],
}


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def read(content, name="table.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return cw.read_table(content, name=name, **options).to_dict("list")


GERMAN = [[*row[:3], row[3].replace(".", ",")] for row in ROWS]
RECORDS = pd.DataFrame(CLEAN)
AS_SAVED = {
    "plain.csv": saved(ROWS),
    "tabs.tsv": saved(ROWS, delimiter="\t"),
    "tabs.txt": saved(ROWS, delimiter="\t").encode("utf-16"),
    "no_bom.txt": saved(ROWS, delimiter="\t").encode("utf-16-le"),
    "pipes.csv": saved(ROWS, delimiter="|"),
    "all_quoted.csv": saved(ROWS, quoting=csv.QUOTE_ALL).rstrip(),
    "bom.csv": saved(ROWS).encode("utf-8-sig"),
    "german.csv": saved(GERMAN, delimiter=";").encode("cp1252"),
    "excel_hint.csv": "sep=;\n" + saved(GERMAN, delimiter=";"),
    "title.csv": "Results, week 3\n\n" + saved(ROWS),
    "padded_title.csv": saved([["Results", "", "", ""], ["Run by:", "QA", "", ""], *ROWS]),
    "german_title.csv": "Ergebnisse, Woche 3\n" + saved(GERMAN, delimiter=";"),
    "empty_rows.csv": saved([[], ROWS[0], [""] * 4, ROWS[1], [" "], *ROWS[2:], [""] * 4]),
    "spaced_header.csv": saved([[f" {name}\u00a0" for name in ROWS[0]], *ROWS[1:]]),
    "trailing_commas.csv": saved([[*row, ""] for row in ROWS]),
    "totals.csv": saved([*ROWS, ["Total", "", "", "2.25"]]),
    "fenced.csv": f"```csv\n{saved(ROWS)}```\n",
    "zipped.csv.gz": gzip.compress(saved(ROWS).encode()),
    "text_cells.xlsx": workbook(ROWS),
    "title.xlsx": workbook([["Read me"]], [["Results"], [], *([None, *row] for row in ROWS)]),
    "lines.jsonl": RECORDS.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
    "windows.json": RECORDS.to_json(orient="records", force_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS.to_dict("records")}),
    "columns.json": json.dumps(CLEAN),
    **{f"{o}.json": RECORDS.to_json(orient=o) for o in ("columns", "split")},
    "table.json": RECORDS.to_json(orient="table", index=False),
    "table.parquet": RECORDS.to_parquet(),
    "table.parquet.gz": gzip.compress(RECORDS.to_parquet()),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    assert read(AS_SAVED[name], name) == CLEAN


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "output,expected\n1.10,1.10\n2,2\n1.1,1.10\n"),
        (
            "a.jsonl",
            '{"output":"1.10","expected":1.10}\n{"output":"2","expected":2}\n{"output":1.1,"expected":1.10}',
        ),
        ("a.xlsx", workbook([["output", "expected"], ["1.10", "1.10"], ["2", 2], [1.1, "1.10"]])),
    ],
)
def test_answers_that_look_like_numbers_compare_as_typed(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert cw.Library().get("equals").run(name).children["equals"].tolist() == [1, 1, 0]


@pytest.mark.parametrize("padding", [0, 100])
@pytest.mark.parametrize(
    "odd", ["007", "1.10", "+5", "0x1F", "1e5", "NA", "None", "nan", "inf", "1.", "-01", "9" * 17]
)
def test_a_column_stays_text_if_a_number_would_change_one_cell(odd, padding):
    cells = ["3"] * padding + ["2", odd]
    assert read(saved([["code", "n"], *([cell, 1] for cell in cells)]))["code"] == cells


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4.0", "-2.5", "10", "1e-05"], [4, -2.5, 10, 0.00001]),
        (["4.50", " 3.00"], [4.5, 3]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["0,5", "1"], [0.5, 1]),
        (["TRUE", "FALSE"], [True, False]),
    ],
)
def test_a_measure_is_a_number_however_it_is_spelled(cells, numbers):
    assert read(saved([["id", "score"], *enumerate(cells)]))["score"] == numbers


def test_a_missing_measure_is_null_and_a_missing_answer_is_empty():
    table = cw.read_table(b"id,output,score\n1,,NA\n2,NA,\n3,,0.5\n")
    assert table["output"].tolist() == ["", "NA", ""]
    assert table["score"].isna().tolist() == [True, True, False]


def test_a_column_that_matches_the_answers_keeps_its_spelling():
    table = read("output,label,flag\ntrue,true,true\nno,false,false\n", text_columns=["flag"])
    assert table["label"] == table["flag"] == ["true", "false"]


def test_whole_numbers_in_json_stay_exact():
    assert read('{"id": 9007199254740993}\n{"id": null}', "a.jsonl")["id"][0] == 9007199254740993


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", 'output\nHi; there\n\n""\nA | b\n', {"output": ["Hi; there", "", "A | b"]}),
        ("a.csv", "My results\n\noutput\nHi\n", {"output": ["Hi"]}),
        ("a.csv", ",output\n0,Hi\n", {"Unnamed: 0": [0], "output": ["Hi"]}),
        ("a.csv", "a,a\nx,y\n", {"a": ["x"], "a.1": ["y"]}),
        ("a.csv", 'a, b\nx, "y, z"\nv, w\n', {"a": ["x", "v"], "b": ["y, z", "w"]}),
        ("a.csv", 'a,b\n"Hi" she said,5" nail\n', {"a": ['"Hi" she said'], "b": ['5" nail']}),
        ("a.tsv", 'a\tb\n"open\tx\ny\tz\n', {"a": ['"open', "y"], "b": ["x", "z"]}),
        ("a.csv", "a,b\nx\n", {"a": ["x"], "b": [""]}),
        ("a.csv", "a,b\n", {"a": [], "b": []}),
        ("a.csv", "q,a\ninput,output\nx,y\n", {"q": ["input", "x"], "a": ["output", "y"]}),
        ("a.jsonl", '{"output": "x", "docs": [{"k": 1}]}', {"output": ["x"], "docs": [[{"k": 1}]]}),
        ("a.jsonl", '{"tags": ["a", "b"]}', {"tags": [["a", "b"]]}),
    ],
)
def test_unusual_layouts(name, content, columns):
    assert read(content, name) == columns


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It’s naïve, señor: £5"),
        ("cp1251", "Где мой заказ? Он опаздывает"),
        ("cp932", "注文はどこですか。遅れています"),
        ("utf-8", "é"),
    ],
)
def test_an_encoding_shows_even_at_the_end_of_a_long_file(encoding, text):
    content = saved([["id", "output"], *[[1, "plain"]] * 50_000, [2, text]]).encode(encoding)
    assert read(content)["output"][-1] == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "a.csv. It is empty"),
        ("a.csv", "input,output\nx,y\nx,y,z\n", "Line 3 has 3 cells"),
        ("a.csv", "output\nHello, you\nBye, you\n", "Line 2 has 2 cells"),
        ("a.csv", "review\nGood, fast\nBad, slow\n", "Line 2 has 2 cells"),
        ("a.csv", 'a,b\nx,"open\ny,z\n', "Line 2 opens a quote"),
        ("a.csv", "a,b\né,x\n".encode() * 50_000 + b"\xe9,x\n", "encoding"),
        ("a.jsonl", '{"a": 1}\n{"a": }\n', "Line 2"),
        ("a.json", "[1, 2]", "Row 1 is the number 1"),
        ("a.json", '{"train": [{"a": 1}], "test": [{"a": 2}]}', "several tables"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.yaml", "a: &a [x]\nb: [*a, *a]", "not a table"),
        ("a.xlsx", workbook(ROWS)[:500], "damaged"),
        ("a.parquet", RECORDS.to_parquet()[:-20], "damaged"),
        ("a.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-6], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, name)


def test_a_missing_file_is_named():
    with pytest.raises(ValueError, match=r"no file 'nowhere\.csv'"):
        cw.read_table("nowhere.csv")


def test_options_overrule_what_is_found():
    assert read("x:y\na:b\n1:2\n", header_row=2, delimiter=":") == {"a": [1], "b": [2]}
    assert read(workbook(ROWS, [["a"], [1]]), sheet=1) == {"a": [1]}
    assert read("a\nø\n".encode("cp865"), encoding="cp865") == {"a": ["ø"]}


def test_what_expands_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/worksheets/sheet1.xml", "0" * 5_000_000)
    for content in (gzip.compress(b"0" * 5_000_000), archive.getvalue()):
        with pytest.raises(ValueError, match="compression bomb"):
            read(content)


def test_one_text_repeated_past_the_limit_in_parquet_is_refused(monkeypatch):
    frame = pd.DataFrame({"output": ["x" * 1000] * 2000, "context": [["y" * 1000]] * 2000})
    monkeypatch.setattr(limits, "MAX_BYTES", 3_000_000)
    with pytest.raises(ValueError, match="limit"):
        read(frame.to_parquet())
    monkeypatch.setattr(limits, "MAX_BYTES", 4_030_000)
    pd.testing.assert_frame_equal(cw.read_table(frame.to_parquet()), frame)


def test_a_stray_cell_in_a_sheets_far_corner_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "output", "stray"
    book.save("far.xlsx")
    with pytest.raises(ValueError, match="1,048,576 rows by 16,384 columns"):
        cw.read_table("far.xlsx")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.text('ab1.0 ,;\t|"\n\ré', max_size=8)] * 2), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([1, 20, 1_000_000]),
)
def test_any_text_survives_csv(answers, delimiter, piece_bytes):
    rows = [[number, *pair] for number, pair in enumerate(answers)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(well_formed, "_PIECE_BYTES", piece_bytes)
        table = read(saved([["id", "output", "expected"], *rows], delimiter=delimiter))
    assert list(map(list, zip(*table.values(), strict=True))) == rows


@pytest.mark.parametrize(
    "make", [pl.DataFrame, pl.LazyFrame, pa.table, dict, lambda _: RECORDS.to_dict("records")]
)
def test_other_libraries_tables_become_frames(make):
    assert as_frame(make(CLEAN)).to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (5, "number 5"),
        (["a"], "Row 1"),
        ({"a": "x"}, "single row"),
        ({"a": [1], "b": []}, "length"),
    ],
)
def test_what_is_not_a_table_is_named(data, cause):
    with pytest.raises(ValueError, match=cause):
        as_frame(data)


def test_real_files_read_as_their_owners_meant(shared_data):
    shapes = {
        "ragas_testset.csv": (10, 4),
        "sec_qna_bom.csv": (195, 5),
        "nlu_semicolon.csv": (19, 6),
        "russian_questions.xlsx": (10, 10),
        "excel_gbk.csv": (2, 5),
        "promptfoo_output.csv": (5, 3),
        "sharegpt_toolcalls.json": (300, 2),
        "azure_eval_results.jsonl": (200, 8),
        "begin_dev.tsv": (430, 6),
    }
    tables = {name: cw.read_table(shared_data / "tables" / name) for name in shapes}
    assert {name: table.shape for name, table in tables.items()} == shapes
    assert list(tables["excel_gbk.csv"])[-2:] == ["繁体", "符号"]
    assert tables["sec_qna_bom.csv"].columns[0] == "Question"
