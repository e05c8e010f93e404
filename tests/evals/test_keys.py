import attrs
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.evals.keys import ModelKey, definition_key, draft_key

FRAME = pd.DataFrame({"id": [1, 2, 3], "output": ["a", "b", "c"], "stars": [1, 0, 1]})
ASKED = "Is {{output}} kind?"
KIND = cw.Judge("kind", ASKED)


def with_a_new_field(kind):
    """The class as a later release might have it."""

    @attrs.frozen(slots=False, eq=False, repr=False)
    class Later(kind):
        novelty: int = attrs.field(default=0, kw_only=True)
        extras: dict = attrs.field(factory=dict, kw_only=True)

    return Later


def short(output: str) -> bool:
    return len(output) < 5


SHORT = cw.check(short, version=1)


def measure(widened=None, **new):
    """A composite with each kind of definition, of which one has gained a field."""

    def make(kind, *arguments, **others):
        if kind is widened:
            return with_a_new_field(kind)(*arguments, **others, **new)
        return kind(*arguments, **others)

    fields = ("name", "output", "arguments", "source", "function_name", "function", "revision")
    children = [
        make(cw.Child, make(cw.Judge, "kind", ASKED)),
        make(type(SHORT), **{name: getattr(SHORT, name) for name in fields}),
        make(cw.Column, "stars"),
        make(cw.Composite, "inner", ["one_line"]),
    ]
    return make(cw.Composite, "all", children)


@pytest.fixture
def model(server):
    return cw.Model("openai:judge", base_url=server.base_url)


@pytest.mark.parametrize(
    ("kind", "reused"),
    [(cw.Judge, 6), (cw.Child, 6), (type(SHORT), 6), (cw.Column, 9), (cw.Composite, 9)],
)
def test_a_new_field_counts_only_once_it_is_set(model, kind, reused):
    before = cw.Result.load(measure().run(FRAME, model=model).save("before.parquet"))
    unset, changed = (
        measure(kind, **new).run(FRAME, model=model, reuse=before) for new in ({}, {"novelty": 1})
    )
    assert (unset.usage.reused, changed.usage.reused) == (9, reused)
    assert cw.compare(before, unset).gate()
    with pytest.raises(ValueError, match="different composites"):
        cw.compare(before, changed)


def test_a_new_field_of_the_outer_composite_is_named_as_the_difference():
    later = with_a_new_field(cw.Composite)("c", ["one_line"], novelty=1)
    with pytest.raises(ValueError, match="novelty differs"):
        cw.compare(cw.Composite("c", ["one_line"]).run(FRAME), later.run(FRAME))


def test_a_model_is_the_same_unless_it_may_answer_differently():
    later, earlier = with_a_new_field(cw.Model), ModelKey(cw.Model("openai:a"))
    assert ModelKey(later("openai:a", concurrency=2, timeout=5, price=(1, 2))).is_same(earlier)
    assert not ModelKey(later("openai:a", novelty=1)).is_same(earlier)
    assert not ModelKey(later("openai:a", base_url="http://localhost/v1")).is_same(earlier)


def test_digests_do_not_drift():
    """A check that is stored without its code keeps its digest, as does a composite around it."""
    inner = cw.Composite("inner", [KIND, cw.Column("stars"), "one_line"])
    assert definition_key(cw.Child(inner)) == "5cfd201b1aeb8541fbd940285d9bfd64"


def test_only_what_changes_scores_changes_a_drafts_key():
    def key(judge=KIND, threshold=0.5, model=None, **place):
        return draft_key(cw.Composite("c", [cw.Child(judge, **place)], threshold=threshold), model)

    assert key(KIND.replace(description="New."), 0.9, weight=3, required=True) == key()
    assert key(KIND.replace(instructions="Is {{output}} warm?")) != key()
    assert key(mapping={"output": "reply"}) != key()
    assert key(model=cw.Model("local")) != key()


def test_parameters_that_cannot_be_pickled_are_told_apart():
    check = cw.check(lambda output, test=None: test(output), name="tested", version=1)
    always, never = (
        cw.Composite("c", [cw.Child(check, params={"test": test})])
        for test in (lambda text: True, lambda text: False)
    )
    assert draft_key(always, None) != draft_key(never, None)
    first = always.run(FRAME)
    assert never.run(FRAME, reuse=first).score.sum() == 0
    assert always.run(FRAME, reuse=first).usage.reused == 3
