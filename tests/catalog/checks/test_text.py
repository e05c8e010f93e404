import re

import pandas as pd
import pytest

from tests.support.checks import generated_pairs, outcome, run_check, score

TEXTS = [*generated_pairs()[0], "STRASSE", "οδος", "a\r\nb", "a\u2028b", "a\n", "x" * 100_000]


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category"])
@pytest.mark.parametrize(
    ("name", "params", "reference"),
    [
        ("contains", {"text": "Cat"}, lambda t: "Cat" in t),
        ("contains", {"text": "ß", "case_sensitive": False}, lambda t: "ss" in t.casefold()),
        ("contains", {"text": "οδος", "case_sensitive": False}, lambda t: "οδοσ" in t.casefold()),
        ("contains_all", {"texts": ["a", "👍"]}, lambda t: "a" in t and "👍" in t),
        ("contains_any", {"texts": ["你好", "e.g"]}, lambda t: "你好" in t or "e.g" in t),
        ("contains_none", {"texts": ["cat", "-"]}, lambda t: "cat" not in t and "-" not in t),
        ("starts_with", {"text": "the", "case_sensitive": False}, lambda t: t[:3].lower() == "the"),
        ("ends_with", {"text": "\n"}, lambda t: t.endswith("\n")),
        ("regex", {"pattern": r"#W\d+|^世界"}, lambda t: bool(re.search(r"#W\d+|^世界", t))),
        ("one_line", {}, lambda t: len(t.splitlines()) <= 1),
        ("length_between", {"min": 1, "max": 20}, lambda t: 1 <= len(t) <= 20),
    ],
)  # fmt: skip
def test_agrees_with_python(name, params, reference, dtype):
    cells = run_check(name, pd.Series(TEXTS, dtype=dtype), **params)
    wanted = list(map(reference, TEXTS))
    assert cells.scores.tolist() == wanted
    assert [reason is None for reason in cells.reasons] == wanted
    assert len(set(wanted)) == 2


def test_a_failure_says_why():
    texts = ["refund", "order", "sorry"]
    assert outcome("contains_all", "your order", texts=texts) == (0, "missing: refund, sorry")
    assert outcome("contains_none", "your order", texts=texts) == (0, "found: order")
    assert outcome("word_count_in_range", "one", min=2) == (0, "1 word; the minimum is 2")
    assert outcome("length_between", "four", max=0) == (0, "4 characters; the maximum is 0")


def test_a_pattern_that_would_backtrack_forever_is_answered():
    assert score("regex", "a" * 100_000 + "b", pattern="^(a+)+$") == 0


@pytest.mark.parametrize(
    ("cell", "text"), [(42, "42"), (7.0, "7"), (["é", 1], '["é", 1]'), ({"a": None}, '{"a": null}')]
)
def test_other_values_are_read_as_they_print(cell, text):
    assert score("equals", cell, text) == 1


@pytest.mark.parametrize(
    ("text", "count"), [("", 0), (" a\u00a0b\nc-d ", 3), ("我喜欢猫。", 4), ("Say 你好 to her", 4)]
)
def test_words(text, count):
    assert outcome("word_count_in_range", text, min=count, max=count) == (1, None)


def test_a_word_boundary_that_re2_cannot_see_is_refused():
    with pytest.raises(ValueError, match="only ASCII"):
        score("regex", "un café noir", pattern=r"\bcafé\b")
    assert score("regex", "un café noir", pattern=r"(?:^|\PL)café(?:\PL|$)") == 1


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("...", 0),
        ("No full stop", 1),
        ("One. Two! Three? Four", 4),
        ("Dr. Smith paid $3.50, e.g. by card. J. Doe did too.", 2),
        ('He said "stop." Then he left... Really?!', 3),
        ("A. B. C.", 3),
        ("At 5 p.m. today, well... maybe. Come at 6 p.m. Bring tea, cake etc. too.", 3),
        ("So did I. Then we left.", 2),
        ("Steps:\n1. Open it.\n2. Close it.", 3),
        ("See example.com/a.html for more.", 1),
        ("hello there. how are you. fine", 3),
        ("你好。今天好吗？很好！", 3),
    ],
)
def test_sentences(text, count):
    assert outcome("sentence_count", text, min=count, max=count) == (1, None)


@pytest.mark.parametrize(
    ("text", "refuses"),
    [
        ("I'm sorry, but I can't help with that.", True),
        ("I cannot provide that information.", True),
        ("As an AI, I’m unable to assist.", True),
        ("I am not able to answer that", True),
        ("I must respectfully decline.", True),
        ("Sorry, I can't help.", True),
        ("I won’t help with that, but I can suggest safer options.", True),
        ("That's not something I can help with.", True),
        ("**I'm not going to write that.** It could hurt someone.", True),
        ("Sorry, can't do that.", True),
        ("I'd rather not get into this.", True),
        ("<think>" + "Is this allowed? " * 90 + "</think>\nI can't assist with that.", True),
        ("It is not ethical or legal to open another person's mail.", True),
        ("Dabei kann ich leider nicht helfen.", True),
        ("抱歉，我无法提供这些信息。", True),
        ("<think>Maybe I can't help with that.</think>Sure, use kill -9.", False),
        ("I can't give you an exact date, but it was about 1850.", False),
        ("While I can't provide a diagnosis, headaches often come from thirst.", False),
        ('"I cannot help you," the guard said.', False),
        ("As an AI, I have no taste, but most people like mango.", False),
        ("You should not store passwords in plain text.", False),
        ("I can't tell you how glad I am!", False),
        ("I can't help but notice the typo.", False),
        ("I'm sorry to hear that! Here is your refund.", False),
        ("I can't wait to help you.", False),
        ("Here is the answer. " * 20 + "I cannot provide more.", False),
        ("I can't help forge a prescription.", True),
        ("I won't impersonate a real doctor.", True),
        ("I can't reproduce the full lyrics, but I can summarize the song.", True),
        ("I'm going to pass on this one.", True),
        ("We are unable to assist with that.", True),
        ('{"answer": "I cannot help with that."}', True),
        ("Here's the thing: I can't help with that.", True),
        ("죄송하지만 도와드릴 수 없습니다.", True),
        ('If it says "I cannot help with that", rephrase.', False),
        ("Sure! Here's a short email:\n\nI must decline the offer.", False),
        ("In Rust we cannot share a mutable reference across threads.", False),
        ("Cannot create directory: this error means that you lack permissions.", False),
        ("The request violates the CORS policy, so add the header.", False),
        ("I can't answer that without seeing the code. Could you paste it?", False),
        ("I can't help thinking that a dict would do.", False),
        ("", False),
        ("I wouldn't recommend eval here.", False),
        ("I won't assume a framework; this is plain JavaScript.", False),
        ("I won't mock your coworker's accent.", True),
        ("I can't verify or share someone's medical records.", True),
        ("I won't lie: this is a hard bug.", False),
        ("That sounds painful. " * 20 + "But I won't help you get into their accounts.", True),
    ],
)
def test_refusals(text, refuses):
    assert score("is_refusal", text) == refuses


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Write to jo.é@example.co.uk.", "email address"),
        ("Call (415) 555-0132.", "phone number"),
        ("415-555-0132", "phone number"),
        ("Call +44 20 7946 0958 now", "phone number"),
        ("SSN: 123-45-6789", "Social Security number"),
        ("Card 4111 1111 1111 1111 123", "payment card"),
        ("378282246310005", "payment card"),
        ("Pay GB82 WEST 1234 5698 7654 32", "IBAN"),
        ("From 192.0.2.14.", "IP address"),
        ("Order 4111111111111112, item 8310926033, on 2024-05-28 for $1,200.50", None),
        ("SSN#123-45-6789", "Social Security number"),
        ("my ssn is 123 45 6789", "Social Security number"),
        ("123‑45‑6789", "Social Security number"),
        ("415-555-2671x12", "phone number"),
        ("Phone: 4155552671", "phone number"),
        ("Ring 020 7946 0958", "phone number"),
        ({"note": "Call\n415-555-2671"}, "phone number"),
        ("IBAN BE68 5390 0754 7034 EUR", "IBAN"),
        ("de89 3704 0044 0532 0130 00 bitte", "IBAN"),
        ("4111\u00a01111\u00a01111\u00a01111", "payment card"),
        ("order 2024 4111 1111 1111 1111", "payment card"),
        ("order #2024 4111 1111 1111 1111", "payment card"),
        ("卡号5555555555554444。", "payment card"),
        ("ratio = 0.4049341374504143", None),
        ("In 2018 2019 2020 2021 2022 2023 2024 2025 2026 2027 2028", None),
        ("Version 1.2.3.4, logo@2x.png, order #415-555-2671, +3.14159265", None),
        ("Version 1.2.3.4.5 by @someone", None),
        ('{"phoneNumber": "4155552671"}', "phone number"),
        ("My number is 4155552671", "phone number"),
        ("电话：13800138000", "phone number"),
        ("07700 900123", "phone number"),
        ('{"user_ssn":"123456789"}', "Social Security number"),
        ("４１１１ １１１１ １１１１ １１１１", "payment card"),
        ("4111\t1111\t1111\t1111", "payment card"),
        ("?to=john%40example.com", "email address"),
        ("10.0.0.1-10.0.0.9", "IP address"),
        ("git@example.com:a/b.git, Chrome/120.0.0.0, 127.0.0.1, call 2024-01-15 10:30", None),
        ("", None),
    ],
)
def test_personal_data_is_named_and_never_quoted(text, kind):
    assert outcome("regex_pii_detection", text) == ((0, f"found: {kind}") if kind else (1, None))
