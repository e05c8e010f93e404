"""Each measure against the library that defines it, to 1e-6."""

import gc
import random
import re
import string
import sys
import threading
import unicodedata
from collections import Counter

import jiwer
import numpy as np
import pandas as pd
import pytest
import sacrebleu
from nltk.translate.gleu_score import sentence_gleu
from rapidfuzz import distance, fuzz
from rouge_score.rouge_scorer import RougeScorer

from composite_widget.engine.builtin_checks import score_builtin_checks
from composite_widget.runtime.control import Control
from tests.support.checks import generated_pairs, outcome, run_check, score, task_for


def squad_words(text):
    text = "".join(c for c in text.lower() if c not in string.punctuation)
    return re.sub(r"\b(a|an|the)\b", " ", text).split()


def squad_f1(output, expected):
    made, wanted = squad_words(output), squad_words(expected)
    if not made or not wanted:
        return made == wanted
    return 2 * (Counter(made) & Counter(wanted)).total() / (len(made) + len(wanted))


REFERENCES = {
    "equals": lambda o, e: o == e,
    "fuzzy_match": lambda o, e: fuzz.ratio(o, e) / 100,
    "levenshtein_similarity": distance.Levenshtein.normalized_similarity,
    "jaro_winkler_similarity": distance.JaroWinkler.normalized_similarity,
    "hamming_similarity": distance.Hamming.normalized_similarity,
    "f1_score": squad_f1,
    "squad_score": lambda o, e: (squad_f1(o, e) + (squad_words(o) == squad_words(e))) / 2,
    "bleu_score": lambda o, e: sacrebleu.sentence_bleu(o, [e]).score / 100,
    "chrf_score": lambda o, e: sacrebleu.sentence_chrf(o, [e]).score / 100,
    "translation_edit_rate": lambda o, e: 1 - sacrebleu.sentence_ter(o, [e]).score / 100,
    "gleu_score": lambda o, e: sentence_gleu([e.split()], o.split()),
    "word_error_rate": lambda o, e: 1 - jiwer.wer(e, o),
    "character_error_rate": lambda o, e: 1 - jiwer.cer(e, o),
    "match_error_rate": lambda o, e: 1 - jiwer.mer(e, o),
    "word_info_lost": lambda o, e: 1 - jiwer.wil(e, o),
    "word_info_preserved": lambda o, e: jiwer.wip(e, o),
}
ROUGE_VARIANTS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def assert_agrees(name, reference, outputs, expected, dtype=object, **params):
    columns = (pd.Series(side, dtype=dtype) for side in (outputs, expected))
    cells = run_check(name, *columns, **params)
    wanted = [max(0.0, reference(*pair)) for pair in zip(outputs, expected, strict=True)]
    np.testing.assert_allclose(cells.scores, wanted, rtol=0, atol=1e-6)
    assert all(cells.reasons[cells.scores < 1])
    assert not any(cells.reasons[cells.scores == 1])


def rouge(variant):
    scorer = RougeScorer([variant])
    return lambda output, expected: scorer.score(expected, output)[variant].fmeasure


@pytest.fixture(scope="module")
def real_pairs(shared_data):
    dialogue = pd.read_csv(shared_data / "tables/begin_dev.tsv", sep="\t").dropna()
    answers = pd.read_json(shared_data / "tables/azure_eval_results.jsonl", lines=True).head(12)
    return [*dialogue.response, *answers.answer], [*dialogue.knowledge, *answers.truth]


@pytest.mark.parametrize("name", REFERENCES)
def test_agrees_on_generated_text(name):
    assert_agrees(name, REFERENCES[name], *generated_pairs())


@pytest.mark.parametrize("name", REFERENCES)
def test_agrees_on_real_text(name, real_pairs):
    assert_agrees(name, REFERENCES[name], *real_pairs, dtype="string[pyarrow]")


@pytest.mark.parametrize("name", REFERENCES)
def test_agrees_on_very_long_text(name):
    count = 25 if name == "translation_edit_rate" else 400
    outputs, expected = (" ".join(side) for side in generated_pairs(count, seed=1))
    assert_agrees(name, REFERENCES[name], [outputs], [expected])


def test_a_stop_ends_a_long_search_for_moves():
    rng, control = random.Random(0), Control()
    texts = ([" ".join(rng.choices(string.ascii_lowercase, k=2000))] for _ in range(2))
    task = task_for("translation_edit_rate", *texts)
    threading.Timer(1, control.stop, ["interrupted"]).start()
    score_builtin_checks([task], control)
    assert len(task.cells.pending_rows()) == 1  # Left to reach its limit, it would be an error.


def test_ter_refuses_a_table_that_would_fill_the_memory():
    if sys.platform != "linux":
        pytest.skip("Memory is limited only on Linux.")
    assert "too large" in outcome("translation_edit_rate", "a " * 10_000, "b " * 10_000)[1]
    assert score("translation_edit_rate", "a " * 10_000, "a " * 10_000) == 1


@pytest.mark.parametrize("name", ["bleu_score", "chrf_score", "translation_edit_rate"])
def test_sacrebleu_logs_nothing_and_keeps_no_text(name, caplog):
    text = " ".join(["tokenized", "already", "."])
    holders = sys.getrefcount(text)
    with caplog.at_level("DEBUG", "sacrebleu"):
        assert run_check(name, [text] * 200, ["already ."] * 200).scores.min() > 0
    gc.collect()
    assert not caplog.records
    assert sys.getrefcount(text) == holders


@pytest.mark.parametrize("name", ["bleu_score", "translation_edit_rate", "gleu_score"])
def test_half_an_emoji_is_no_word(name):
    assert "half of a surrogate pair" in outcome(name, "a \ud83d", "a")[1]


@pytest.mark.parametrize("variant", ROUGE_VARIANTS)
def test_rouge_agrees_on_generated_text(variant):
    outputs, expected = generated_pairs(other_scripts=False)
    long = [[" ".join(side[:50])] for side in (outputs, expected)]
    pairs = outputs + long[0], expected + long[1]
    assert_agrees("rouge_score", rouge(variant), *pairs, variant=variant)


@pytest.mark.parametrize("variant", ROUGE_VARIANTS)
def test_rouge_agrees_on_real_text(variant, real_pairs):
    def is_ascii(text):
        return all(c.isascii() for c in text if c.isalpha())

    pairs = [pair for pair in zip(*real_pairs, strict=True) if is_ascii("".join(pair))]
    assert len(pairs) > 380
    assert_agrees("rouge_score", rouge(variant), *zip(*pairs, strict=True), variant=variant)


@pytest.mark.parametrize(
    ("output", "expected", "wanted"),
    [
        ("我喜欢猫。", "我喜欢狗。", 0.75),
        ("Tôi bán cá", "Tôi bàn cà", 1 / 3),
        ("schön", "schon", 0),
        ("Привет, мир", "привет всем", 0.5),
        ("नमस्ते दुनिया", "नमस्ते दोस्त", 0.5),
        ("GPT4很好", "gpt4不好", 2 / 3),
    ],
)
def test_rouge_scores_the_scripts_that_its_reference_drops(output, expected, wanted):
    assert score("rouge_score", output, expected) == pytest.approx(wanted)


def test_chinese_can_be_split_as_sacrebleu_splits_it():
    output, expected = "我今天很喜欢这只猫", "我今天不喜欢这只猫"
    wanted = sacrebleu.sentence_bleu(output, [expected], tokenize="zh").score / 100
    assert score("bleu_score", output, expected) == pytest.approx(wanted)
    for name in ("translation_edit_rate", "word_error_rate", "f1_score"):
        assert score(name, output, expected) == pytest.approx(8 / 9)
    assert score("f1_score", "北京。", "北京") == 1


def test_chinese_that_is_already_split_into_words_stays_so():
    output, expected = "我们 喜欢 小猫", "我们 喜欢 小狗"
    assert score("word_error_rate", output, expected) == pytest.approx(2 / 3)
    assert score("translation_edit_rate", output, expected, split_unspaced=True) == 1 - 1 / 6


def test_words_end_at_exactly_the_whitespace_that_python_knows():
    marks = map(chr, range(0x10000))
    marks = [mark for mark in marks if unicodedata.category(mark) in ("Cc", "Cf", "Zs", "Zl", "Zp")]
    cells = run_check("gleu_score", [f"a{mark}b" for mark in marks], ["a b"] * len(marks))
    assert cells.scores.tolist() == [mark.isspace() for mark in marks]


def test_rouge_lsum_refuses_more_lines_than_it_can_compare_quickly():
    assert "500 lines" in outcome("rouge_score", "a\n" * 501, "a", variant="rougeLsum")[1]
