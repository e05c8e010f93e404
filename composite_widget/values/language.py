"""Whether a text is in English, the only language that the local models are measured on."""

from functools import cache, lru_cache
from typing import Any

from composite_widget.values.sentences import sentence_spans, without_markup

NOT_ENGLISH = "The embedded model is measured only on English; choose a larger model."

# A few words fit many languages, so another one has to be this many times as likely as English.
TEXT_ODDS = 10
SENTENCE_ODDS = 10_000  # For one sentence among English ones: a name or an address must not count.
NOT_A_LANGUAGE = "zxx"
NAME_WORDS = 3
PART_CHARACTERS = 2000
PARTS_READ = 15
# A row is looked at when it is planned, and again when it is asked.
TEXTS_REMEMBERED = 256


@lru_cache(TEXTS_REMEMBERED)
def is_english(text: str) -> bool:
    """False if the text, or any sentence of it, is clearly in another language."""
    text = without_markup(text)
    return is_mostly_english(text) and not any(
        _is_foreign(text[start:end], SENTENCE_ODDS)
        for start, end in sentence_spans(text, 0, len(text))
    )


@lru_cache(TEXTS_REMEMBERED)
def is_mostly_english(text: str) -> bool:
    """For a context, which may well quote another language. A long one is sampled evenly."""
    step = max(PART_CHARACTERS, len(text) // PARTS_READ)
    parts = [text[start : start + PART_CHARACTERS] for start in range(0, len(text), step)]
    foreign = sum(len(part) for part in parts if _is_foreign(part, TEXT_ODDS))
    return 2 * foreign <= sum(map(len, parts))


def may_be_english(text: str) -> bool:
    """For any variable, which may hold only a name, such as "Vienna", that has no language."""
    is_name = text.isascii() and len(text.split(maxsplit=NAME_WORDS)) <= NAME_WORDS
    return is_name or is_mostly_english(text)


def _is_foreign(text: str, odds: float) -> bool:
    ranking = _identifier().rank(text)
    language, chance = ranking[0]
    return bool(language != NOT_A_LANGUAGE and chance > odds * dict(ranking)["en"])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
