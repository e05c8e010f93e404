import base64
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_runs import run_all

GROUPS = {"kind": "comparison", "against": "groups", "column": "model", "a": 1, "b": 0}


def cases():
    tasks, model = np.tile(np.arange(40), 2), np.repeat(["new", "old"], 40)
    passed = ((tasks >= 20) | ((model == "new") & (tasks >= 10))).astype(float)
    return pd.DataFrame({"task": tasks, "model": model, "a": passed, "b": 0.6})


def opened(frame=None, **options):
    composite = cw.Composite("quality", [cw.Column("a"), cw.Column("b")])
    ask = Client(cw.Builder(cases() if frame is None else frame, composite, **options))
    run_all(ask)
    return ask


def download(ask, suffix, **options):
    prepared, content = ask("export.prepare", suffix=suffix, **options), b""
    while len(content) < prepared["size"]:
        piece = ask("export.piece", download=prepared["download"], offset=len(content))
        assert len(piece) < 1_000_000
        content += base64.b64decode(piece)
    return content


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", pd.read_csv),
        ("xlsx", lambda file: cw.read_table(file.read(), name="result.xlsx")),
        ("jsonl", lambda file: pd.read_json(file, lines=True)),
        ("parquet", pd.read_parquet),
    ],
)
def test_a_table_is_downloaded_or_written_under_the_live_weights(suffix, read):
    ask = opened()
    ask("composite.edit", child=ask.state("composite")["children"][0]["id"], weight=3)
    written = ask("export.write", path=f"out/result.{suffix}", suffix=suffix)
    for content in (download(ask, suffix), Path(written["path"]).read_bytes()):
        scores = read(io.BytesIO(content))["score"]
        assert scores.tolist() == pytest.approx((3 * cases()["a"] + 0.6) / 4)


def test_a_large_download_comes_in_pieces_and_whole():
    frame = cases().assign(note=[f"{n} " + "é" * 15_000 for n in range(80)])
    content = download(opened(frame), "csv")
    assert len(content) > 2_000_000
    assert pd.read_csv(io.BytesIO(content))["note"].tolist() == frame["note"].tolist()


def test_a_piece_of_a_replaced_download_is_refused():
    ask = opened()
    first = ask("export.prepare", suffix="csv")
    ask("export.prepare", suffix="jsonl")
    with pytest.raises(RequestFailed, match="Download again"):
        ask("export.piece", download=first["download"], offset=0)


def test_a_report_holds_what_was_asked_for():
    ask = opened()
    labels = [{"kind": kind, "labels": "a"} for kind in ("agreement", "corrected")]
    whole = download(ask, "html", specs=[{"kind": "summary", "by": "model"}, GROUPS, *labels])
    bare = download(ask, "html", rows=False)
    for text in (b"By model", b"from old to new", b"Agreement with labels", b"Corrected by 80"):
        assert text in whole
        assert text not in bare


def test_a_comparison_that_fails_is_left_out_of_the_report_and_named():
    ask = opened()
    specs = [GROUPS | {"on": ["b"]}, {"kind": "summary", "by": "model"}]
    (why,) = ask("export.write", path="report", suffix="html", specs=specs)["leftOut"]
    assert why.startswith("The report has no comparison.")
    assert "By model" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("rows", ["all", "sample"])
def test_the_report_numbers_rows_as_the_table_does(rows):
    ask = opened(cases().head(9))
    run_all(ask, rows=rows, size=4)
    in_report = re.findall(r'<th scope="row"[^>]*>(\d+)<', download(ask, "html").decode())
    assert sorted(map(int, in_report)) == [line["number"] for line in ask("rows.page")["rows"]]


def test_export_replaces_a_file_only_when_told_to():
    ask = opened()
    Path("mine.csv").write_text("precious")
    assert ask("export.write", path="mine", suffix="csv")["exists"]
    assert Path("mine.csv").read_text() == "precious"
    assert not ask("export.write", path="mine", suffix="csv", overwrite=True)["exists"]
    assert len(pd.read_csv("mine.csv")) == 80
    for path, advice in ((" ", "a name"), (".", "a folder"), ("mine.csv/x", "cannot be written")):
        with pytest.raises(RequestFailed, match=advice):
            ask("export.write", path=path, suffix="csv")


def test_a_visitor_downloads_and_marks_but_reaches_no_file_and_no_one_elses_marks(tmp_path):
    author = opened()
    author("labels.mark", row=author("labels.of_row", number=1)["id"], passed=True)
    author.builder.result.save("private.parquet")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    one, two = opened(trusted=False), opened(trusted=False)
    one("labels.mark", row=one("labels.of_row", number=2)["id"], passed=False)
    assert (one.builder.labels.to_dict(), two.builder.labels.to_dict()) == ({1: 0}, {})
    assert one("labels.others") == two("labels.others") == []
    assert len(pd.read_csv(io.BytesIO(download(one, "csv")))) == 80

    saved = {"kind": "comparison", "against": "saved", "path": "private.parquet"}
    for method, params in (
        ("export.write", {"path": "mine", "suffix": "csv"}),
        ("cache.size", {}),
        ("cache.clear", {}),
        ("views.words", {"spec": saved}),
        ("views.plot", {"spec": saved, "theme": "light", "width": 600}),
        ("views.pair", {"spec": saved, "number": 1}),
    ):
        with pytest.raises(RequestFailed, match="author"):
            one(method, **params)
    assert "author" in one("export.prepare", suffix="html", specs=[saved])["leftOut"][0]
    with pytest.raises(RequestFailed, match="suffix"):
        one("export.prepare", suffix="csv/../../mine.csv")
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
