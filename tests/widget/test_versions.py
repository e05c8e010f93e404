import random

import pytest

import composite_widget as cw
from composite_widget.widget.editors.facts import differences
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import child_ids, drafts_set_aside, new_composite

FIRST = cw.Judge("warm", "Is {{output}} warm and brief?")
SECOND = FIRST.replace(instructions="Is {{output}} friendly and brief?", output="score")


@pytest.fixture
def ask():
    for version in (FIRST, SECOND):
        cw.Library().save(version)
    ask = Client(cw.Builder())
    ask("evals.open", origin="saved", name="warm")
    return ask


def marked(found):
    marks = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}
    return {
        each["title"]: "".join(marks[p["change"]].format(p["text"]) for p in each["pieces"])
        for each in found
    }


def test_the_history_says_what_changed_and_a_comparison_shows_it(ask):
    assert [
        (v["version"], v["summary"]) for v in ask("versions.history", name="warm")["versions"]
    ] == [
        (2, "Changed: Output type, Instructions"),
        (1, "First version"),
    ]
    assert marked(ask("versions.compare", name="warm", before=1, after=2)) == {
        "Output type": "[-Pass / Fail][+Score]",
        "Instructions": "Is {{output}} [-warm][+friendly] and brief?",
    }


def test_a_composites_differences_name_the_child(ask):
    library = cw.Library()
    before = cw.Composite("all", [library.get("warm", 1), "is_json"], child_type="mixed")
    children = [cw.Child(library.get("warm"), weight=2.5), "equals"]
    assert marked(differences(before, before.replace(children=children, threshold=0.8))) == {
        "Pass threshold": "[-0.5][+0.8]",
        "Children": "warm\n[-is_json\n][+equals\n]",
        "warm / Eval": "warm [-v1][+v2]",
        "warm / Weight": "[-1][+2.5]",
        "warm / Output type": "[-Pass / Fail][+Score]",
        "warm / Instructions": "Is {{output}} [-warm][+friendly] and brief?",
    }


@pytest.mark.parametrize("words", [5, 200, 5000])
def test_the_pieces_rebuild_both_texts(words):
    rng = random.Random(words)
    for _ in range(5):
        old, new = (
            "{{output}}" + "".join(rng.choices(["a ", "bb ", "é\n", "  "], k=words)) for _ in "ab"
        )
        (found,) = differences(cw.Judge("j", old), cw.Judge("j", new))
        for text, left_out in ((old, "added"), (new, "removed")):
            kept = (piece["text"] for piece in found["pieces"] if piece["change"] != left_out)
            assert "".join(kept).rstrip("\n") == text.rstrip("\n")


def test_restoring_makes_a_new_version_and_sets_unsaved_edits_aside(ask):
    ask("single.edit", path=["instructions"], value="Half-typed {{output}}")
    assert ask("versions.restore", name="warm", version=1) == 3
    assert ask("versions.restore", name="warm", version=1) is None
    assert cw.Library().get("warm", 3) == ask.builder.composite == FIRST
    assert cw.Library().get("warm", 2) == SECOND
    ask("drafts.bring_back", draft=drafts_set_aside(ask)[0])
    assert ask.builder.composite.instructions == "Half-typed {{output}}"


def test_a_corrupt_version_is_listed_and_an_earlier_one_can_be_restored(ask):
    (cw.Library().path / "warm/v2.yaml").write_text("format: 1\nkind: [")
    newest = ask("versions.history", name="warm")["versions"][0]
    assert not newest["readable"]
    assert "cannot be read" in newest["summary"]
    assert ask("versions.restore", name="warm", version=1) == 3


def test_an_unreadable_version_names_no_control_that_cannot_mend_it(ask):
    library = cw.Library()
    library.save(cw.Composite("pair", ["is_json", "one_line"], child_type="pass_fail"))
    file = library.path / "pair/v1.yaml"
    file.write_text(file.read_text().replace("child_type: pass_fail", "child_type: score"))
    summary = ask("versions.history", name="pair")["versions"][0]["summary"]
    assert "child_type='mixed'" in summary
    assert "Allow any type" not in summary


@pytest.mark.parametrize("name", ["", "Bad Name", "warm", "toxicity", "../out"])
@pytest.mark.parametrize("method", ["versions.copy", "versions.rename"])
def test_a_bad_new_name_changes_nothing(ask, method, name):
    with pytest.raises(RequestFailed, match="name"):
        ask(method, name="warm", new_name=name)
    assert [found.name for found in cw.Library().list() if not found.builtin] == ["warm"]


def test_renaming_keeps_unsaved_edits_and_the_old_name_can_be_recovered(ask):
    ask("shell.describe", description="Not saved yet")
    ask("versions.rename", name="warm", new_name="kind")
    assert "warm" not in cw.Library()
    ask("shell.save")
    assert cw.Library().get("kind", 1) == SECOND.replace(name="kind")
    assert cw.Library().get("kind", 2).description == "Not saved yet"
    ask("evals.undelete", name="warm")
    assert cw.Library().versions("warm") == [1, 2]


def test_deleting_and_renaming_are_refused_while_a_composite_depends_on_it(ask):
    cw.Library().save(cw.Composite("quality", ["warm"]))
    assert ask("versions.history", name="warm")["dependents"] == ["quality"]
    with pytest.raises(RequestFailed, match="quality depends on it"):
        ask("versions.delete", name="warm")
    with pytest.raises(RequestFailed, match="quality depends on it"):
        ask("versions.rename", name="warm", new_name="kind")
    assert "kind" not in cw.Library()
    ask("versions.delete", name="quality")
    ask("versions.delete", name="warm")
    assert ask.state("shell")["screen"] == "list"
    assert cw.Library().deleted() == ["quality", "warm"]


def test_saving_over_a_newer_version_asks_first(ask):
    ask("shell.describe", description="Mine.")
    cw.Library().save(FIRST.replace(description="From another cell."))
    for over in (None, 2):
        with pytest.raises(RequestFailed, match="warm v3, which this form did not start from"):
            ask("shell.save", over=over)
    assert cw.Library().versions("warm") == [1, 2, 3]
    ask("shell.save", over=ask.state("shell")["savesOver"])
    assert cw.Library().get("warm", 4).description == "Mine."


def test_an_eval_given_in_code_is_offered_the_next_version(ask):
    ask = Client(cw.Builder(None, FIRST.replace(description="Changed in code.")))
    assert ask.state("shell")["faults"] == {}
    with pytest.raises(RequestFailed, match="warm v2"):
        ask("shell.save")
    ask("shell.save", over=2)
    assert ask.state("shell")["saved"]["version"] == 3


def test_a_draft_follows_a_renamed_child_and_says_when_one_has_gone(ask):
    def card():
        (shown,) = ask.state("composite")["children"]
        return shown["name"], shown["evalName"], shown["version"], shown["detached"]

    ask = new_composite(ask.builder)
    ask("composite.add", origin="saved", name="warm")
    ask("composite.edit", child=child_ids(ask)[0], weight=3)
    ask("evals.open", origin="saved", name="warm")
    ask("versions.rename", name="warm", new_name="kind")
    assert card() == ("kind", "kind", 1, False)
    ask("versions.delete", name="kind")
    assert card() == ("kind", "kind", None, True)
    ask("evals.undelete", name="kind")
    assert card() == ("kind", "kind", 1, False)
