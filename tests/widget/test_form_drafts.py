import json
import threading
from pathlib import Path

import numpy as np
import pytest

import composite_widget as cw
from composite_widget.widget.shell import drafts
from composite_widget.widget.shell.draft_file import NotebookCell
from tests.support.scripted_server import ScriptedServer
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import (
    child_ids,
    drafts_set_aside,
    new_composite,
    simulate,
    undo,
    upload,
    wait_for_threads,
)

ROWS = [{"output": "{}"}]


@pytest.fixture
def run_cell(monkeypatch):
    made = []

    def run_cell(*arguments, data=ROWS, notebook="a.ipynb", cell="1", **keywords):
        Path(notebook).touch()
        monkeypatch.setattr(drafts, "this_place", lambda: NotebookCell(notebook, cell))
        made.append(cw.Builder(data, *arguments, **keywords))
        return made[-1]

    yield run_cell
    for builder in made:
        builder.close()


def test_a_draft_comes_back_with_its_faults(run_cell):
    ask = new_composite(run_cell(), "is_json", "contains")
    ask("shell.describe", name="Not yet valid")
    ask("composite.edit", child=child_ids(ask)[0], weight=11)
    again = Client(run_cell())
    assert again.state("shell")["name"] == "Not yet valid"
    assert [c["weight"] for c in again.state("composite")["children"]] == [11, 1]
    assert again.state("drafts")["restored"]


def test_cells_and_copied_notebooks_do_not_share_a_draft_but_a_renamed_one_keeps_it(run_cell):
    first = run_cell()
    new_composite(first, "is_json")
    first.close()
    assert run_cell(cell="2").composite is None
    assert run_cell(notebook="copy.ipynb").composite is None
    Path("a.ipynb").unlink()
    assert run_cell(notebook="renamed.ipynb").composite.names == ["is_json"]


def test_a_composite_given_in_code_wins_and_the_draft_is_offered(run_cell):
    given = cw.Composite("given", ["one_line"])
    Client(run_cell(given))("composite.configure", threshold=0.9)
    run_cell(given)
    builder = run_cell(given)
    assert builder.composite == given
    ask = Client(builder)
    ask("drafts.bring_back", draft=drafts_set_aside(ask)[0])
    assert builder.composite.threshold == 0.9


def test_a_draft_that_was_pasted_into_its_cell_is_not_offered(run_cell):
    first = run_cell()
    new_composite(first, "is_json")
    assert Client(run_cell(first.composite)).state("drafts")["setAside"] == []


def test_opening_another_eval_sets_unsaved_work_aside(run_cell):
    builder = run_cell()
    ask = new_composite(builder, "is_json")
    builder.composite = cw.Composite("other", ["one_line"])
    ask("drafts.bring_back", draft=drafts_set_aside(ask)[0])
    assert builder.composite.names == ["is_json"]
    assert ask.state("drafts")["setAside"] == []


def test_no_draft_is_pushed_out_by_later_ones(run_cell):
    builder = run_cell()
    for number in range(12):
        ask = new_composite(builder, "is_json")
        ask("shell.describe", name=f"draft_{number}")
    assert len(drafts_set_aside(ask)) == 11
    assert len(drafts_set_aside(Client(run_cell()))) == 11


@pytest.mark.parametrize("saved", [True, False])
def test_a_saved_or_discarded_draft_is_not_kept(run_cell, saved):
    new_composite(run_cell(), "is_json")("shell.describe", name="mine")
    ask = Client(run_cell())
    if saved:
        ask("shell.save")
    else:
        ask("drafts.discard", draft=ask.state("drafts")["restored"])
    assert Client(run_cell()).state("shell")["screen"] == "list"


def test_a_draft_takes_the_notebooks_current_eval_and_only_the_kernel_keeps_an_address(run_cell):
    ask = new_composite(run_cell(evals=[cw.Judge("warm", "Is {{output}} warm?")]))
    ask("composite.add", origin="notebook", name="warm")
    (child,) = child_ids(ask)
    ask("model.choose", name="openai:x", endpoint="http://127.0.0.1:9/hidden", child=child)
    changed = cw.Judge("warm", "Is {{output}} very warm?")
    builder = run_cell(evals=[changed])
    assert builder.composite.children[0].eval == changed
    assert builder.composite.children[0].model.base_url == "http://127.0.0.1:9/hidden"
    assert Client(builder).state("model")["unconfirmed"] == []
    (file,) = Path("cache/drafts").iterdir()
    assert "hidden" not in file.read_text()
    builder.close()
    drafts.DraftsArea._writers.clear()
    assert Client(run_cell(evals=[changed])).state("model")["unconfirmed"] == [
        {"name": "openai:x", "ownEndpoint": True}
    ]


def test_a_damaged_draft_file_is_reported_and_the_builder_opens(run_cell):
    first = run_cell()
    new_composite(first, "is_json")
    first.close()
    (file,) = Path("cache/drafts").iterdir()
    file.write_text("{")
    assert "could not be read" in Client(run_cell()).state("drafts")["problem"]


def test_a_draft_file_from_an_earlier_release_opens(run_cell):
    first = run_cell()
    new_composite(first, "is_json")("composite.configure", threshold=0.9)
    first.close()
    drafts.DraftsArea._writers.clear()
    (file,) = Path("cache/drafts").iterdir()
    kept = json.loads(file.read_text())
    (draft,) = kept["in_form"]
    for newer in ("id", "unsaved", "untouched", "loaded_as", "question"):
        del draft[newer]
    del draft["own"]["children"][0]["scale_is_guess"]
    file.write_text(json.dumps(kept))
    assert run_cell().composite == first.composite


def test_a_replaced_builder_says_so_and_takes_no_edits(run_cell):
    old = new_composite(run_cell(), "is_json")
    new = Client(run_cell())
    assert old.state("shell")["replaced"]
    assert not new.state("shell")["replaced"]
    with pytest.raises(RequestFailed, match="replaced"):
        old("shell.describe", name="lost")
    assert old.state("shell")["name"] == ""


def test_a_rerun_keeps_what_only_the_kernel_may_hold(run_cell):
    ask = new_composite(run_cell(), "is_json")
    ask("model.choose", name="openai:x", endpoint="http://127.0.0.1:9/v1", key_variable="MY_VAR")
    ask("shell.show_source", source="custom")
    ask("data_pane.type_value", column="output", text="typed-by-hand")
    setup = ask("simulation.form")["setup"] | {"prompt": "my-prompt", "scenarios": []}
    ask("simulation.keep", setup=setup)

    again = Client(run_cell())
    session = again.builder._session
    assert session.model == cw.Model("openai:x", "http://127.0.0.1:9/v1", api_key_env="MY_VAR")
    assert session.frame.to_dict("records") == [{"output": "typed-by-hand"}]
    assert again("simulation.form")["setup"] == setup
    assert again.state("drafts")["restored"]
    assert again.state("drafts")["sameKernel"]
    (file,) = Path("cache/drafts").iterdir()
    stored = file.read_text() + str(again.builder.get_state(drop_defaults=False) | {"_esm": ""})
    for private in ("typed-by-hand", "my-prompt", "127.0.0.1", "MY_VAR"):
        assert private not in stored


def test_a_model_that_the_code_now_names_comes_before_the_picked_one(run_cell):
    Client(run_cell(model="openai:a"))("model.choose", name="openai:picked")
    assert Client(run_cell(model="openai:a")).state("model")["chosen"]["name"] == "openai:picked"
    assert Client(run_cell(model="openai:b")).state("model")["chosen"]["name"] == "openai:b"


def test_a_rerun_keeps_uploaded_and_simulated_rows(run_cell):
    with ScriptedServer() as server:
        model = cw.Model("openai:x", base_url=server.base_url)
        ask = Client(run_cell(data=None, model=model))
        upload(ask, "dataset", "mine.csv", b"output,n\nuploaded,1\n")
        simulate(ask, prompt="Help.")
    again = Client(run_cell(data=None, model=model))
    assert (again.state("shell")["source"], again.state("shell")["rows"]) == ("simulation", 5)
    again("shell.show_source", source="dataset")
    assert again.builder._session.frame["output"].tolist() == ["uploaded"]
    assert run_cell(model=model)._session.frame.to_dict("records") == ROWS


def test_a_rerun_keeps_a_loaded_file_until_the_cell_passes_other_data(run_cell):
    rows = [{"output": "passed in", "context": np.array(["a", "b"])}]
    upload(Client(run_cell(data=rows)), "dataset", "mine.csv", b"output,n\nuploaded,1\n")
    run_cell(data=rows)
    again = Client(run_cell(data=rows))
    assert again.state("shell")["label"] == "mine.csv"
    again("dataset.go_back")
    assert again.builder._session.frame["output"].tolist() == ["passed in"]
    upload(again, "dataset", "mine.csv", b"output,n\nuploaded,1\n")
    assert run_cell()._session.frame.to_dict("records") == ROWS


def test_a_rerun_during_a_simulation_keeps_the_finished_conversations(run_cell):
    waiting, release = threading.Event(), threading.Event()

    def agent(messages):
        if len(messages) > 5:
            waiting.set()
            release.wait(60)
        return "Gladly."

    scenarios = [{"name": f"of_{n}", "persona": "", "goal": "Ask.", "max_turns": n} for n in (1, 9)]
    with ScriptedServer() as server:
        options = {"model": cw.Model("openai:x", base_url=server.base_url), "agent": agent}
        ask = Client(run_cell(**options))
        ask("shell.show_source", source="simulation")
        ask("simulation.start", setup=ask("simulation.form")["setup"] | {"scenarios": scenarios})
        assert waiting.wait(60)
        again = Client(run_cell(**options))
        wait_for_threads("composite-widget simulation")
        release.set()
    assert again.builder._session.frame["scenario"].tolist() == ["of_1"]
    assert again.state("simulation")["phase"] == "idle"
    assert again("simulation.outcome")["cancelled"] == {"kept": 1, "of": 2}


def test_after_a_restart_the_notice_claims_only_the_form(run_cell):
    first = run_cell()
    new_composite(first, "is_json")
    first.close()
    drafts.DraftsArea._writers.clear()
    state = Client(run_cell()).state("drafts")
    assert state["restored"]
    assert not state["sameKernel"]


def test_a_pending_new_eval_still_joins_its_composite(run_cell):
    cw.Library().save(cw.Composite("mine", ["is_json"]))
    ask = Client(run_cell())
    ask("evals.open", origin="saved", name="mine")
    ask("shell.create_child")
    again = Client(run_cell())
    assert again.state("shell")["addingChild"]
    again("single.choose_editor", editor="check")
    again("shell.describe", name="short")
    again("shell.save")
    assert again.builder.composite.names == ["is_json", "short"]
    assert again.state("shell")["opened"]["name"] == "mine"


def test_a_check_that_needs_its_notebook_still_runs_after_a_rerun(run_cell):
    limit = 5

    @cw.check
    def short(output: str) -> bool:
        return len(output) < limit

    first = run_cell()
    first.composite = cw.Composite("mine", [short])
    Client(first)("composite.configure", threshold=0.9)
    assert run_cell().composite.run(ROWS).score.tolist() == [1]


def test_discarding_twice_takes_one_draft_and_can_be_undone(run_cell):
    builder = run_cell()
    for name in ("one", "two", "three"):
        ask = new_composite(builder, "is_json")
        ask("shell.describe", name=name)
    two, one = drafts_set_aside(ask)
    ask("drafts.discard", draft=two)
    ask("drafts.discard", draft=two)
    assert drafts_set_aside(ask) == [one]
    ask("drafts.discard", draft=ask.state("drafts")["inForm"][0]["id"])
    assert builder.composite is None
    undo(ask, "drafts")
    assert builder.composite.name == "three"
    undo(ask, "drafts")
    assert drafts_set_aside(ask) == [two, one]
    assert ask.state("drafts")["undo"] == {}


def test_a_checks_options_outlast_an_edit_a_rerun_and_copying(run_cell):
    source = "def short(output: str) -> bool:\n    return len(output) < 5\n"
    cw.Library().save(cw.Check.from_source(source, version="3", timeout=2, concurrency=4))
    ask = Client(run_cell())
    ask("evals.open", origin="saved", name="short")
    ask("single.write", source=source.replace("5", "9"))
    again = Client(run_cell())
    namespace = {}
    exec(again("shell.code"), namespace)
    for check in (again.builder.composite, namespace["my_check"]):
        assert (check.revision, check.timeout, check.concurrency) == ("3", 2, 4)
        assert "< 9" in check.source


def test_two_children_whose_evals_share_a_name_stay_apart(run_cell):
    judges = [cw.Judge("warm", f"Is {{{{output}}}} {how}?") for how in ("warm", "very warm")]
    first = run_cell()
    first.composite = cw.Composite("mine", [judges[0], cw.Child(judges[1], name="stricter")])
    Client(first)("composite.configure", threshold=0.9)
    assert [child.eval for child in run_cell().composite.children] == judges
