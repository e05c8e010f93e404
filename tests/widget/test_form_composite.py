import json
import random

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import ESCALATION, TASK, child_ids, new_composite, try_row, undo

ROWS = pd.DataFrame({"output": ['{"a": 1}', "two\nlines"], "rating": [1, 5], "ok": [True, False]})


def faults(ask):
    return ask.state("shell")["faults"]


def test_the_form_builds_what_python_would():
    builder = cw.Builder(ROWS)
    assert builder.composite is None
    ask = new_composite(builder, TASK, ESCALATION, child_type="pass_fail")
    ask("shell.describe", name="support")
    ask("composite.edit", child=child_ids(ask)[0], weight=2)
    assert builder.composite == cw.Composite("support", [cw.Child(TASK, weight=2), ESCALATION])
    assert isinstance(builder.composite, cw.Composite)
    shares = [child["share"] for child in ask.state("composite")["children"]]
    assert shares == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("seed", range(12))
def test_an_assigned_composite_reads_back_and_copies_as_python(seed):
    pick = random.Random(seed)
    children = [
        cw.Child("contains", pick.uniform(0.1, 10), params={"text": "it's"}, name="Has it"),
        cw.Child("tone", required=True, params={"choices": {"joy": 0.25}}, model="ollama:x"),
        cw.Child(cw.Column("rating", scale=(1, 5), higher_is_better=False), threshold=0),
        cw.Child(cw.Composite("inner", ["is_json"]), mapping={"output": "reply.text"}),
    ]
    composite = cw.Composite(
        "outer",
        pick.sample(children, pick.randint(1, 4)),
        pick.choice(["weighted_avg", "avg", "min", "max", "pass_rate", None]),
        pick.random(),
        description="Why",
        tags=["mine"],
        mapping={"output": "answer"},
    )
    builder = cw.Builder(ROWS)
    builder.composite = composite
    assert builder.composite == composite
    namespace = {}
    exec(Client(builder)("shell.code"), namespace)
    assert namespace["composite"] == composite


@pytest.mark.parametrize("weight", [11, -1, "", "NaN"])
def test_a_bad_weight_is_a_fault_at_its_field_and_loses_nothing(weight):
    builder = cw.Builder(ROWS)
    ask = new_composite(builder, "is_json", "one_line")
    first, second = child_ids(ask)
    ask("composite.edit", child=second, weight=3)
    ask("composite.edit", child=first, weight=weight)
    assert list(faults(ask)) == [f"{first}.weight"]
    with pytest.raises(ValueError, match="from 0 to 10"):
        builder.composite  # noqa: B018
    ask("composite.configure", aggregation="min")
    assert not faults(ask)
    ask("composite.configure", aggregation="weighted_avg")
    ask("composite.edit", child=first, weight=0)
    assert [child.weight for child in builder.composite.children] == [0, 3]


def test_no_children_and_all_weights_zero_cannot_be_saved():
    ask = new_composite(cw.Builder(ROWS))
    ask("shell.describe", name="empty")
    with pytest.raises(RequestFailed, match="at least one child"):
        ask("shell.save")
    ask("composite.add", origin="builtin", name="is_json")
    ask("composite.edit", child=child_ids(ask)[0], weight=0)
    with pytest.raises(RequestFailed, match="All weights are 0"):
        ask("shell.save")
    assert "empty" not in cw.Library()


def test_a_name_is_checked_while_typing_but_does_not_stop_a_test():
    cw.Library().save(cw.Composite("mine", ["one_line"]))
    ask = new_composite(cw.Builder(ROWS), "is_json")
    assert not faults(ask)
    for name, message in [("Bad Name", "lowercase"), ("mine", "taken"), ("regex", "taken")]:
        ask("shell.describe", name=name)
        assert message in faults(ask)["name"]
        with pytest.raises(RequestFailed, match=message):
            ask("shell.save")
    assert try_row(ask)["overall"]["verdict"] == "passed"
    assert cw.Library().versions("mine") == [1]


def test_saving_an_opened_eval_makes_its_next_version():
    cw.Library().save(cw.Composite("mine", ["one_line"]))
    for version, opened in enumerate([None, "mine"], 2):
        builder = cw.Builder(ROWS, opened)
        ask = Client(builder)
        if version == 2:
            ask("evals.open", origin="saved", name="mine")
        ask("composite.configure", threshold=version / 10)
        ask("shell.save")
        assert ask.state("shell")["saved"]["version"] == version
        assert cw.Library().get("mine") == builder.composite


def test_a_composite_from_code_is_being_edited_only_if_the_library_holds_the_same():
    composite = cw.Composite("mine", ["one_line"])
    Client(cw.Builder(ROWS, composite))("shell.save")
    assert Client(cw.Builder(ROWS, composite.replace(threshold=1))).state("shell")["opened"] is None
    builder = cw.Builder(ROWS, composite)
    builder.composite = composite.replace(threshold=1)
    ask = Client(builder)
    assert ask.state("shell")["unsaved"]
    ask("shell.save")
    assert cw.Library().versions("mine") == [1, 2]


def test_a_name_typed_on_single_follows_to_composite():
    ask = Client(cw.Builder(ROWS))
    ask("shell.create")
    ask("shell.describe", name="early")
    ask("shell.show", screen="editor", mode="composite")
    assert [(d["mode"], d["name"]) for d in ask.state("drafts")["inForm"]] == [
        ("composite", "early")
    ]


def test_the_child_type_filters_the_drawer_and_locks():
    ask = new_composite(cw.Builder(ROWS), "is_json", child_type="code")
    assert {entry["kind"] for entry in ask("evals.candidates")["evals"]} == {"check"}
    with pytest.raises(RequestFailed, match="does not fit"):
        ask("composite.add", origin="builtin", name=TASK)
    with pytest.raises(RequestFailed, match="Remove the children"):
        ask("composite.set_child_type", child_type="score")
    ask("composite.remove", child=child_ids(ask)[0])
    ask("composite.set_child_type", child_type="score")
    assert {entry["output"] for entry in ask("evals.candidates")["evals"]} == {"score"}


def test_a_required_parameter_opens_the_card_and_a_duplicate_is_independent():
    builder = cw.Builder(ROWS)
    ask = new_composite(builder, "contains")
    (card,) = ask.state("composite")["children"]
    assert "text" in card["settings"]["schema"]["properties"]
    assert list(faults(ask)) == [f"{card['id']}.params.text"]
    ask("composite.set_param", child=card["id"], path=["text"], value="a")
    ask("composite.duplicate", child=card["id"])
    ask("composite.set_param", child=child_ids(ask)[1], path=["text"], value="b")
    children = {child.name: child.params for child in builder.composite.children}
    assert children == {"contains": {"text": "a"}, "contains_2": {"text": "b"}}


def test_every_builtin_can_be_added_and_opened():
    ask = new_composite(cw.Builder(ROWS))
    for source in cw.Library().list():
        ask("composite.add", origin="builtin", name=source.name)
        (child,) = child_ids(ask)
        ask("composite.expand", child=child)
        assert all(name.startswith(f"{child}.params") for name in faults(ask)), source.name
        assert ask.state("composite")["children"][0]["settings"]["variables"], source.name
        ask("composite.remove", child=child)


def test_columns_are_offered_with_a_scale_that_can_be_changed():
    builder = cw.Builder(ROWS)
    ask = new_composite(builder)
    offered = [e["name"] for e in ask("evals.candidates")["evals"] if e["origin"] == "column"]
    assert offered == ["rating", "ok"]
    ask("composite.add", origin="column", name="rating")
    (child,) = child_ids(ask)
    assert list(faults(ask)) == [f"{child}.scale"]
    ask("composite.accept_scale", child=child)
    assert builder.composite.children[0].eval == cw.Column("rating", scale=(1, 5))
    ask("composite.set_param", child=child, path=["highest"], value=1)
    assert list(faults(ask)) == [f"{child}.params.highest"]
    ask("composite.set_param", child=child, path=["highest"], value=10)
    assert builder.composite.children[0].eval.scale == (1, 10)


def test_a_newer_child_is_shown_and_taken_only_on_request():
    library = cw.Library()
    library.save(cw.Judge("warm", "Is {{output}} warm?"))
    library.save(cw.Composite("mine", [cw.Child("warm", weight=4)]))
    library.save(cw.Judge("warm", "Is {{output}} very warm?"))
    builder = cw.Builder(ROWS, "mine")
    ask = Client(builder)
    (card,) = ask.state("composite")["children"]
    assert (card["version"], card["newer"]) == (1, 2)
    ask("composite.update", child=card["id"])
    (child,) = builder.composite.children
    assert (child.eval.version, child.weight) == (2, 4)
    assert ask.state("composite")["children"][0]["newer"] is None
    undo(ask, "children")
    assert builder.composite.children[0].eval.version == 1
    assert ask.state("composite")["children"][0]["newer"] == 2


def test_a_new_eval_from_the_drawer_joins_the_draft():
    builder = cw.Builder(ROWS)
    ask = new_composite(builder, "is_json", child_type="pass_fail")
    ask("shell.create_child")
    builder._session.single.judge.instructions = "Is {{output}} warm?"
    ask("shell.describe", name="warm")
    ask("shell.save")
    assert builder.composite.names == ["is_json", "warm"]
    assert builder.composite.children[1].eval == cw.Library().get("warm")


def test_the_list_puts_usable_evals_first_and_survives_a_corrupt_file():
    library = cw.Library()
    library.save(cw.Composite("good", ["is_json"]))
    library.save(cw.Composite("bad", ["is_json"]))
    (library.path / "bad" / "v1.yaml").write_text("{{{")
    handed_in = cw.Judge("from_cell", "Is {{output}} kind?")
    listing = Client(cw.Builder(ROWS, evals=[handed_in]))("evals.listing")
    assert list(listing["problems"]) == ["bad"]
    assert {entry["name"] for entry in listing["evals"][:2]} == {"from_cell", "good"}
    lacking = [bool(entry["missing"]) for entry in listing["evals"]]
    assert lacking == sorted(lacking)
    assert any(lacking)


def test_synced_state_is_small_and_holds_no_row_text_or_address():
    rows = pd.DataFrame({"output": ["private words"] * 100_000})
    model = cw.Model("openai:judge", base_url="http://127.0.0.1:9/hidden-path")
    children = [cw.Child("contains", params={"text": "x"}), cw.Child("one_line", model=model)]
    builder = cw.Builder(rows, cw.Composite("mine", children), model=model)
    ask = Client(builder)
    ask("composite.expand", child=child_ids(ask)[1])
    try_row(ask)
    ask("shell.show_source", source="custom")
    ask("data_pane.type_value", column="output", text="private words")
    state = json.dumps(builder.get_state())
    assert len(state) < 100_000
    assert "private words" not in state
    assert "hidden-path" not in state + ask("shell.code")


def test_bad_arguments_and_unknown_requests_are_refused():
    with pytest.raises(ValueError, match=r"@cw\.check"):
        cw.Builder(ROWS, evals=[len])
    with pytest.raises(ValueError, match="data comes first"):
        cw.Builder(cw.Composite("mine", ["is_json"]))
    with pytest.raises(RequestFailed, match="Unknown request"):
        Client(cw.Builder())("shell.state")


def test_a_removed_child_comes_back_in_its_place_with_its_settings():
    ask = new_composite(cw.Builder(ROWS), "is_json", "one_line", "is_url")
    ask("composite.edit", child=child_ids(ask)[1], weight=4)
    before, second = ask.builder.composite, child_ids(ask)[1]
    ask("composite.remove", child=second)
    ask("composite.remove", child=second)
    assert ask.builder.composite.names == ["is_json", "is_url"]
    undo(ask, "children")
    assert ask.builder.composite == before


def test_a_nested_childs_threshold_may_be_empty():
    inner = cw.Composite("inner", ["is_json", "one_line"], threshold=0.9)
    ask = Client(cw.Builder([{"output": "text"}], cw.Composite("outer", [inner])))
    (child,) = child_ids(ask)
    for typed, kept, verdict in [(0.5, 0.5, "passed"), ("", None, "failed")]:
        ask("composite.edit", child=child, threshold=typed)
        assert ask.builder.composite.children[0].threshold == kept
        assert try_row(ask)["children"][0]["verdict"] == verdict


def test_a_range_typed_as_a_number_is_a_fault():
    ask = new_composite(cw.Builder(ROWS), "word_count_in_range")
    (child,) = child_ids(ask)
    for name in cw.Library().get("word_count_in_range").params_schema()["properties"]:
        ask("composite.set_param", child=child, path=[name], value="1-5")
        assert list(faults(ask)) == [f"{child}.params.{name}"]
        ask("composite.set_param", child=child, path=[name], value=3)


def test_copied_code_has_a_single_builtins_parameters():
    ask = Client(cw.Builder([{"text": "refund"}], "contains"))
    ask("single.set_param", path=["text"], value="refund")
    ask("data_pane.map", variable="output", column="text")
    namespace = {"df": [{"text": "refund"}, {"text": "no"}]}
    exec(ask("shell.code").replace("# result", "result"), namespace)
    assert namespace["result"].score.tolist() == [1, 0]


def test_copied_code_names_a_variable_for_each_address(monkeypatch):
    warm = cw.Judge("warm", "Is {{output}} warm?")
    models = [cw.Model("openai:x", f"http://127.0.0.1:{n}", api_key_env=f"K{n}") for n in (1, 2)]
    children = [cw.Child(warm, name=model.api_key_env, model=model) for model in models]
    composite = cw.Composite("mine", children)
    code = Client(cw.Builder(ROWS, composite))("shell.code")
    assert "127.0.0.1" not in code
    for name, model in zip(("JUDGE_BASE_URL", "JUDGE_BASE_URL_2"), models, strict=True):
        assert f"# Set {name} to" in code
        monkeypatch.setenv(name, model.base_url)
    namespace = {}
    exec(code, namespace)
    assert namespace["composite"] == composite
