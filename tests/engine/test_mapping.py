import json

import pandas as pd
import pytest

import composite_widget as cw


def columns_read(columns, child="equals", saved=None, **arguments):
    frame = pd.DataFrame([["x"] * len(columns)], columns=columns)
    result = cw.Composite("c", [child], mapping=saved).run(frame, **arguments)
    return list(next(iter(result.record.children.values())).columns.values())


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["Output", "output", "expected"], ["output", "expected"]),
        ([" OUT PUT", "answer", "Expected"], [" OUT PUT", "Expected"]),
        (["Response", "Ground Truth"], ["Response", "Ground Truth"]),
    ],
)
def test_exact_then_loose_then_alias(columns, expected):
    assert columns_read(columns) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["answer", "response", "expected"], "'response' or 'answer'"),
        (["Output", "OUTPUT", "expected"], "'Output' or 'OUTPUT'"),
        (["output", "output", "expected"], "Several columns are named 'output'"),
        (["output", "other"], "equals needs expected.*'other'.*mapping="),
    ],
)
def test_what_cannot_be_mapped_is_named(columns, message):
    with pytest.raises(ValueError, match=message):
        columns_read(columns)


def test_an_alias_does_not_take_a_column_that_another_variable_reads():
    mapping = {"expected": "answer"}
    assert columns_read(["answer", "response"], mapping=mapping) == ["response", "answer"]
    with pytest.raises(ValueError, match="needs output"):
        columns_read(["answer"], mapping=mapping)


def test_the_childs_mapping_beats_the_runs_which_beats_the_saved_one():
    columns, saved, given = ["a", "b", "c", "output"], {"output": "c"}, {"output": "b"}
    own = cw.Child("is_json", mapping={"output": "a"})
    assert columns_read(columns, own, saved, mapping=given) == ["a"]
    assert columns_read(columns, "is_json", saved, mapping=given) == ["b"]
    assert columns_read(columns, "is_json", saved) == ["c"]


def test_a_saved_mapping_gives_way_on_other_data_but_an_explicit_one_does_not():
    assert columns_read(["output"], "is_json", {"output": "gone"}) == ["output"]
    with pytest.raises(ValueError, match="mapped to 'gone'"):
        columns_read(["output"], "is_json", mapping={"output": "gone"})
    with pytest.raises(ValueError, match="mapped to 'gone'"):
        columns_read(["output"], cw.Child("is_json", mapping={"output": "gone"}))


@pytest.mark.parametrize(
    ("saved", "row", "message"),
    [
        ("reply.text", {"reply": {}, "output": "{}"}, "empty in every row"),
        ("reponse.choices.0.message.content", {"response": "{}"}, "Did you mean 'response'"),
        ("reponse.text", {"response": {"text": "x"}, "output": "{}"}, "Did you mean 'response'"),
        ("body.text", {"completion": "{}"}, "mapped to 'body.text'"),
        ("generated", {"answer": "{}"}, "mapped to 'generated'"),
        ("reply_v1", {"reply_v2": "x", "output": "{}"}, "Did you mean 'reply_v2'"),
    ],
)
def test_a_saved_mapping_that_may_be_a_slip_reads_no_other_column(saved, row, message):
    with pytest.raises(ValueError, match=message):
        cw.Composite("c", ["is_json"], mapping={"output": saved}).run([row])


@pytest.mark.parametrize(
    "rival",
    [
        *("generated_answer", "model_response", "pred", "Predictions", "LLM Output", "gpt-4o"),
        *("answer_llama3", "responseA", "output_1", "generated_text", "candidate", "rag-answer"),
        *("predict", "modelanswer", "LLMRESPONSE", "o3-mini", "sonnet", "result", "assistant"),
        *("bot_message", "predicted_label", "model_choice", "generated_code", "model_solution"),
        *("response_no_rag", "response_with_reasoning", "target_model_response", "guess"),
    ],
)
def test_the_gold_answer_is_not_judged_beside_the_models(rival):
    with pytest.raises(ValueError, match=f"output could be '{rival}' or 'answer'"):
        columns_read(["question", "context", "answer", rival], "one_line")
    columns = ["question", "answer", rival]
    assert columns_read(columns, "one_line", mapping={"output": rival}) == [rival]


@pytest.mark.parametrize(
    "beside",
    [
        *("response_time_ms", "ground_truth", "correct_answer", "answer_type", "answer_start"),
        *("model", "output_tokens", "has_answer", "response_format", "answer_relevancy_reason"),
        *("answer_label", "answer_source", "gpt4_verdict", "judge_response", "right_answer"),
        *("candidate_email", "actual_department", "response_model", "llm", "answer_no"),
    ],
)
def test_a_column_about_the_answer_is_no_rival(beside):
    assert columns_read(["question", "answer", beside], "one_line") == ["answer"]


@pytest.mark.parametrize(
    "columns",
    [
        "response response_refusal_label response_harm_label",
        "response predicted_label result",
        "answer ground_truth result",
        "output expected model_output",
        "output answer generated_answer",
        "output raw_model_output",
        "output response",
    ],
)
def test_a_layout_with_one_reading_is_read(columns):
    assert columns_read(columns.split(), "one_line") == columns.split()[:1]


@pytest.mark.parametrize(
    "columns",
    [
        "input output prediction",
        "question output model_output",
        "input output generated_output",
        "instruction output response",
    ],
)
def test_the_gold_output_of_training_data_is_not_judged(columns):
    *_, rival = columns = columns.split()
    with pytest.raises(ValueError, match=f"output could be .*'{rival}'"):
        columns_read(columns, "one_line")


def test_the_ideal_context_is_not_taken_for_the_retrieved_one():
    hit_rate = cw.Library().get("hit_rate")
    row = {"context": ["a"], "retrieval_context": ["b"], "expected": ["a"]}
    with pytest.raises(ValueError, match="'context' or 'retrieval_context'"):
        hit_rate.run([row])
    assert hit_rate.run([row], {"context": "retrieval_context"}).score[0] == 0
    assert hit_rate.run([row | {"retrieval_context": None}]).score[0] == 1


def test_a_verdict_is_no_rival():
    assert cw.Library().get("one_line").run([{"answer": "a", "result": "PASS"}]).passed[0]
    row = {"response": "a", "ground_truth": "a", "correct": True, "answer_correct": 1}
    assert cw.Library().get("equals").run([row]).score[0] == 1


def test_a_measure_of_the_answer_is_no_rival_but_a_numeric_prediction_is():
    one_line = cw.Library().get("one_line")
    assert one_line.run([{"answer": "4", "answer_helpfulness": 0.5, "gpt_tone": 4}]).passed[0]
    with pytest.raises(ValueError, match="'pred' or 'answer'"):
        one_line.run([{"answer": 4, "pred": 5}])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["output", "target", "correct_answer"], "'target' or 'correct_answer'"),
        (["output", "reference", "ideal"], "'reference' or 'ideal'"),
    ],
)
def test_the_reference_has_rivals_too(columns, message):
    with pytest.raises(ValueError, match=message):
        columns_read(columns)
    assert columns_read(["output", "reference", "reference_contexts"]) == ["output", "reference"]


def test_a_column_mapped_to_expected_is_never_also_taken_as_the_output():
    mapping = {"expected": "output"}
    assert columns_read(["output", "prediction"], mapping=mapping) == ["prediction", "output"]
    with pytest.raises(ValueError, match="needs output"):
        columns_read(["answer"], "one_line", mapping={"expected": "answer"})


@cw.check
def answers(input: str, output: str) -> bool:
    return input in output


def test_an_alpaca_instruction_is_not_passed_over():
    rows = [{"instruction": "Say hi.", "input": "", "output": "Bye."}]
    with pytest.raises(ValueError, match="input could be 'instruction' or 'input'"):
        answers.run(rows)
    assert answers.run(rows, {"input": "instruction"}).passed.tolist() == [False]
    with pytest.raises(ValueError, match="output could be 'model_response' or 'output'"):
        columns_read(["instruction", "output", "model_response"], "one_line")


def test_an_empty_column_does_not_hide_a_full_one():
    with pytest.raises(ValueError, match="'input' or 'question'"):
        answers.run([{"input": "", "question": "Why?", "output": "No."}])


def test_a_checks_default_stays_unless_mapped_or_a_usual_variable():
    @cw.check
    def short(output, length=5, expected=None) -> bool:
        return len(output) <= length, str(expected)

    rows = [{"output": "too long", "Length": 100, "length": 100, "truth": "t"}]
    result = short.run(rows)
    assert (result.passed[0], result.reasons["short"][0]) == (False, "t")
    assert short.run(rows, {"length": "Length"}).passed[0]


@pytest.mark.parametrize("saved_as", [dict, json.dumps])
def test_a_providers_envelope_is_not_taken_for_its_reply(saved_as):
    body = {"object": "chat.completion", "choices": [{"message": {"content": "not json"}}]}
    rows = [{"custom_id": "1", "response": saved_as({"status_code": 200, "body": body})}]
    is_json, path = cw.Library().get("is_json"), "response.body.choices.0.message.content"
    with pytest.raises(ValueError, match=path):
        is_json.run(rows)
    assert is_json.run(rows, {"output": path}).passed.tolist() == [False]


def test_a_misspelled_variable_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'output'"):
        columns_read(["output", "b"], "is_json", mapping={"ouptut": "b"})


def test_a_nested_composite_takes_the_mapping_of_its_child_entry():
    child = cw.Child(cw.Composite("inner", ["is_json"]), mapping={"output": "b"})
    assert columns_read(["output", "b"], child) == ["b"]


def test_a_dotted_path_reaches_into_cells():
    rows = [{"a.b": cell} for cell in ({"c": ["x", "{}"]}, '{"c": ["y"]}', {"d": 1}, None)]
    is_json = cw.Library().get("is_json")
    assert is_json.run(rows, {"output": "a.b.c.-1"}).passed.tolist() == [True, False, pd.NA, pd.NA]
    with pytest.raises(ValueError, match="does not have"):
        is_json.run(rows, {"output": "a.b.typo"})
