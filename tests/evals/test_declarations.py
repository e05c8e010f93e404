"""What follows from a definition's declaration: its checks, its files, its code and its diffs."""

import enum
import inspect
import math
import pickle
from collections.abc import Sequence

import numpy as np
import pytest
from attrs import field, frozen

import composite_widget as cw
from composite_widget.api.python_code import as_python
from composite_widget.evals.base import NEVER_STORED, Definition, arguments_of, must_be
from composite_widget.evals.model import StoredModel, as_model
from composite_widget.evals.validation import FieldError, between
from composite_widget.judging.chat import criterion_of
from composite_widget.library import spec
from composite_widget.widget.editors.facts import differences
from composite_widget.widget.state.composite_draft import ChildDraft
from composite_widget.widget.state.judge_form import JudgeForm

definition = frozen(slots=False, eq=False, repr=False)


@definition
class Reference(Definition):
    column: str


@definition
class Survey(cw.Judge):
    """A new kind of eval."""

    topics: Sequence[str] | Reference = field(default=(), kw_only=True, converter=lambda v: v)
    depth: int = field(default=1, kw_only=True, metadata=must_be(between(1, 3, int)))
    hints: dict = field(factory=dict, kw_only=True)
    token: str = field(default="", kw_only=True, metadata=NEVER_STORED, repr=False, eq=False)


@definition
class Panel(cw.Model):
    """A new kind of model, made of others."""

    members: Sequence[cw.Model] = field(
        default=(), kw_only=True, converter=lambda members: tuple(map(as_model, members))
    )


@definition
class LaterChild(cw.Child):
    stage: str | None = "always"


@cw.check
def is_long(output: str, least=3) -> bool:
    return len(output) >= least


@pytest.fixture
def extended(monkeypatch):
    for kind in (Reference, Survey, Panel, LaterChild):
        name = "child" if kind is LaterChild else kind.__name__.lower()
        monkeypatch.setitem(spec.KINDS, name, kind)
        monkeypatch.setattr(cw, kind.__name__, kind, raising=False)
    survey = Survey("s", "{{output}}", topics=Reference("rubric"), depth=2, token="hidden")
    panel = Panel(
        "local", members=[cw.Model("openai:a"), Panel("local", members=[cw.Model("local")])]
    )
    children = [
        LaterChild(survey, model=panel, stage=None),
        LaterChild(is_long, params={"least": Reference("n")}, stage="expected"),
    ]
    return cw.Composite("extended", children)


def test_new_fields_and_kinds_are_saved_and_loaded(extended):
    loaded = cw.Library().save(extended)
    assert loaded == extended
    assert type(loaded.children[0].eval) is Survey
    hosted, inner = loaded.children[0].model.members
    assert {type(hosted), type(inner.members[0])} == {StoredModel}
    text = cw.Library().show("extended")
    assert "hidden" not in text
    assert "hints" not in text


def test_new_fields_and_kinds_are_copied_as_python(extended):
    namespace, code = {}, as_python(extended)
    exec(code, namespace)
    assert namespace["composite"] == extended
    assert "hidden" not in code


def test_an_address_inside_a_new_kind_stays_out_of_files_and_code(extended):
    panel = Panel("local", members=[cw.Model("openai:a", "http://secret.example")])
    changed = extended.replace(children=[extended.children[0].replace(model=panel)])
    assert "secret" not in as_python(changed) + str(spec.to_spec(changed))
    assert "base_url=os.environ" in as_python(changed)


def test_new_fields_show_in_diffs(extended):
    first, second = extended.children
    deeper = first.replace(eval=first.eval.replace(depth=3, token="other"))
    changed = extended.replace(children=[deeper, second.replace(stage="input")])
    assert [d["title"] for d in differences(extended, changed)] == ["s / Depth", "is_long / Stage"]


def test_a_new_field_is_checked_from_its_declaration():
    with pytest.raises(FieldError, match="depth must be a whole number from 1 to 3, not 4"):
        Survey("s", "{{output}}", depth=4)


def test_forms_keep_the_arguments_that_they_have_no_control_for():
    judge = cw.Library().get("toxicity").replace(name="mine", send_questions=False)
    assert JudgeForm.of(judge).build("mine", judge.description, judge.tags).eval == judge
    draft = ChildDraft.of(LaterChild("is_json", stage="expected"))
    assert ChildDraft.restored(draft.dump()).carried == {"stage": "expected"}


def test_equal_judges_send_the_same_prompt():
    with_questions = [e for e in cw.Library().list() if e.kind == "judge" and e.questions]
    assert with_questions
    for builtin in with_questions:
        rebuilt = cw.Judge(**arguments_of(builtin))
        for twin in (rebuilt, builtin.replace(), spec.from_spec(spec.to_spec(builtin))):
            assert twin == builtin
            assert criterion_of(twin) == criterion_of(builtin)
        own = builtin.replace(name="own")
        assert "Consider, yes or no" in criterion_of(own)
        assert "Consider, yes or no" not in criterion_of(builtin)
        assert own.replace(name=builtin.name) != builtin


VALID = [
    cw.Judge("j", "{{output}}"),
    cw.Judge("j", "{{output}}", "choices", {"a": 1, "b": 0}),
    cw.Column("x"),
    cw.Child("is_json"),
    cw.Composite("c", ["is_json"]),
    cw.Model("openai:m"),
    is_long,
]
ODD = [None, True, -1, 2.5, math.nan, math.inf, 10**400, "\ud83d", b"x", [1], {"a"}, {1: 1}, len]


@pytest.mark.parametrize("valid", VALID, ids=lambda valid: type(valid).__name__)
def test_any_argument_is_taken_or_is_a_field_error(valid):
    for name in arguments_of(valid):
        refused = 0
        for value in ODD:
            try:
                valid.replace(**{name: value})
            except FieldError as error:
                assert error.field, (name, value)  # noqa: PT017
                refused += 1
        assert refused >= len(ODD) // 2, name


def test_numpy_numbers_become_plain_ones():
    model = cw.Model("openai:m", concurrency=np.float64(4), price=[np.int64(1), np.float32(0.5)])
    assert repr((model.concurrency, model.price)) == "(4, (1.0, 0.5))"


def test_a_member_of_a_text_enum_counts_as_its_text():
    member = enum.Enum("Names", {"LOCAL": "local"}, type=str).LOCAL
    child = cw.Child("toxicity", name=member, model=member)
    assert (child.name, child.model.name) == ("local", "local")


def test_each_definition_has_one_class():
    composite = cw.Composite("c", ["toxicity", is_long, cw.Column("x")])
    for copy in (cw.Library().save(composite), pickle.loads(pickle.dumps(composite))):
        assert type(copy) is cw.Composite
        assert {type(child) for child in copy.children} == {cw.Child}
        assert [type(child.eval) for child in copy.children] == [cw.Judge, cw.Check, cw.Column]


@pytest.mark.parametrize(
    ("kind", "positional"),
    [
        (cw.Judge, "name instructions output choices"),
        (cw.Column, "name scale higher_is_better"),
        (cw.Child, "eval weight threshold required name params mapping model"),
        (cw.Composite, "name children aggregation threshold child_type"),
        (cw.Model, "name base_url concurrency requests_per_minute"),
    ],
)
def test_positional_arguments_keep_their_order(kind, positional):
    parameters = inspect.signature(kind).parameters.values()
    assert [p.name for p in parameters if p.kind is not p.KEYWORD_ONLY] == positional.split()
