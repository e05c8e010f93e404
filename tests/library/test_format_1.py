"""Files that release 0.1.0 wrote, kept as they were in `format_1/`."""

import shutil
from pathlib import Path

import pytest

import composite_widget as cw
from tests.support.scripted_server import ScriptedServer

STORED_TOKEN = "token-stored-by-format-1"


@pytest.fixture(autouse=True)
def stored(monkeypatch):
    shutil.copytree(Path(__file__).with_name("format_1"), Path.cwd(), dirs_exist_ok=True)
    monkeypatch.setenv("SHOP_TOKEN", "another")


@pytest.fixture
def model():
    with ScriptedServer() as server:
        yield cw.Model("openai:judge", base_url=server.base_url)


def test_a_nested_composite_gets_its_own_verdict_back():
    whole = cw.Library().get("whole")
    assert [child.threshold for child in whole.children] == [None, 0.5, 0.5, 0.5]
    assert (whole.version, whole.children[0].eval.version) == (1, 1)
    assert cw.Library().save(whole).version == 1


def test_a_result_keeps_its_verdicts_rows_and_labels():
    result = cw.Result.load("whole.parquet")
    assert result.children["strict"].tolist() == pytest.approx([2 / 3] * 3)
    for opened in (result, cw.Result.load(result.save("again.parquet"))):
        assert opened.passed.to_dict() == {10: True, 20: True, 30: True}
        assert opened.labels.to_dict() == {10: 0, 30: 1}
        assert opened.to_frame()["id"].tolist() == ["a", "b", "c"]


def test_a_default_that_was_computed_is_not_written_again():
    assert STORED_TOKEN in Path("evals/strict/v1.yaml").read_text()
    cw.Library("new").save(cw.Library().get("strict"))
    assert STORED_TOKEN not in Path("new/strict/v1.yaml").read_text()
    again = cw.Result.load("whole.parquet").save("again.parquet")
    assert STORED_TOKEN.encode() not in again.read_bytes()


def test_a_result_is_still_a_baseline(model):
    before = cw.Result.load("flat.parquet")
    after = cw.Library().get("flat").run(before.record.frame, model=model)
    assert len(cw.compare(before, after, on="id").flipped) == 0


def test_no_score_is_reused_that_a_fix_has_changed(model):
    before = cw.Result.load("whole.parquet")
    after = cw.Library().get("whole").run(before.record.frame, model=model, reuse=before)
    assert before.children["numeric_similarity"][10] == 1
    assert not after.children["numeric_similarity"][10] > 0.01
    # The judge was shown a placeholder for the second row's image, and all of the other rows.
    assert after.children["kind"].isna().tolist() == [False, True, False]
    assert after.usage.calls == 0
