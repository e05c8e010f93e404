"""The n-gram and edit measures of translation and summarisation."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal

import numpy as np

from composite_widget.catalog.checks.check_parameters import about
from composite_widget.catalog.checks.definition import Family
from composite_widget.catalog.checks.helpers import size_limits
from composite_widget.catalog.checks.helpers.check_scores import Scores, counted, out_of, share
from composite_widget.catalog.checks.helpers.column_types import Expected, Prose
from composite_widget.catalog.checks.helpers.segmentation import lowered, rouge_words, whole
from composite_widget.catalog.checks.helpers.token_arrays import (
    SplitWord,
    TokenArrays,
    ngram_counts,
    pairwise,
    spaced,
)
from composite_widget.catalog.checks.shifts import edits_with_shifts

family = Family("Overlap", "similarity", max_characters=size_limits.PARSED, revision=2)

MAX_LINES = 500
MAX_WORDS = 10_000

Variant = Annotated[
    Literal["rougeL", "rouge1", "rouge2", "rougeLsum"],
    about(
        "Variant",
        "rougeL: the longest common subsequence. rouge1: words. rouge2: pairs of words. "
        "rougeLsum: rougeL line by line.",
    ),
]
SplitUnspaced = Annotated[
    bool,
    about(
        "Split unspaced scripts",
        "Count each Chinese, Japanese or Thai character as a word in every row, not only in "
        "those written without spaces.",
    ),
]


@family.check("translation")
def bleu_score(
    output: Prose, expected: Expected, *, split_unspaced: SplitUnspaced = False
) -> Scores:
    """Sentence BLEU divided by 100, with sacrebleu's defaults: runs of one to four words that the
    expected text shares, with a penalty for brevity. 1 means the same words in the same order."""
    columns = [column.mapped(_unwrapped) for column in spaced(output, expected, split_unspaced)]
    tokens = TokenArrays.of(*columns, split=_bleu_words())
    made, wanted = tokens.sides
    shared, ngrams = tokens.shared_ngrams(4), ngram_counts(made, 4)
    # Each length with no match counts as half the match of the one before.
    smoothed = np.where(shared > 0, shared, 0.5 ** np.cumsum(shared == 0, axis=0))
    logs = np.log(share(smoothed, ngrams, of_nothing=1)).sum(axis=0)
    brevity = np.minimum(1 - share(wanted, made), 0)
    scores = np.exp(brevity + share(logs, np.minimum(made, 4))) * (shared[0] > 0)
    return Scores(scores, out_of("{} of {} words match", shared[0], np.maximum(made, wanted)))


@family.check("translation")
def chrf_score(output: Prose, expected: Expected) -> Scores:
    """Sentence chrF divided by 100, with sacrebleu's defaults: runs of one to six characters that
    the expected text shares. 1 means the same but for whitespace. It suits any script."""
    tokens = TokenArrays.characters(["".join(text.split()) for text in (*output, *expected)])
    made, wanted = tokens.sides
    shared = tokens.shared_ngrams(6)
    lengths = np.minimum(np.minimum(made, wanted), 6)
    precision = share(share(shared, ngram_counts(made, 6)).sum(axis=0), lengths)
    recall = share(share(shared, ngram_counts(wanted, 6)).sum(axis=0), lengths)
    percents = (np.floor(100 * part).astype(np.int64) for part in (precision, recall))
    return Scores(
        share(5 * precision * recall, 4 * precision + recall),
        out_of("precision {}%, recall {}%", *percents),
    )


@family.check("translation", max_characters=size_limits.SEARCHED)
def translation_edit_rate(
    output: Prose, expected: Expected, *, split_unspaced: SplitUnspaced = False
) -> Scores:
    """1 minus TER, floored at 0, with sacrebleu's defaults. TER is the words to insert, delete or
    replace and the phrases to move, over the expected words. 1 means no edit is needed."""
    columns = spaced(output, expected, split_unspaced)

    def score(made: str, wanted: str) -> tuple[float, str]:
        edits = edits_with_shifts(made, wanted)
        reason = f"{counted(edits, 'edit')} for {counted(len(wanted), 'expected word')}"
        return max(0, 1 - edits / max(len(wanted), 1)), reason

    return Scores.each(score, *TokenArrays.of(*columns, split=lowered).as_strings())


@family.check("translation")
def gleu_score(
    output: Prose, expected: Expected, *, split_unspaced: SplitUnspaced = False
) -> Scores:
    """Google's sentence BLEU, as in NLTK: the shared runs of one to four words, as a share of
    those in the longer text. Whitespace separates words. 1 means the same words in order."""
    tokens = TokenArrays.of(*spaced(output, expected, split_unspaced), split=whole)
    shared = tokens.shared_ngrams(4).sum(axis=0)
    ngrams = ngram_counts(np.maximum(*tokens.sides), 4).sum(axis=0)
    return Scores(share(shared, ngrams), out_of("{} of {} n-grams match", shared, ngrams))


@family.check("summarisation", max_characters=size_limits.QUADRATIC)
def rouge_score(output: Prose, expected: Expected, *, variant: Variant = "rougeL") -> Scores:
    """The ROUGE F-measure, as in rouge-score without stemming. 1 means the same words in the same
    order. Letters beyond ASCII, which rouge-score drops, are scored too."""
    from rapidfuzz.distance import LCSseq

    tokens = TokenArrays.of(output, expected, split=rouge_words)
    made, wanted = tokens.sides
    if variant == "rougeL":
        shared = pairwise(LCSseq.similarity, *tokens.as_strings())
    elif variant == "rougeLsum":
        shared = np.array(list(map(_summary_hits, output, expected)))
    else:
        n = int(variant[-1])
        shared = tokens.shared_ngrams(n)[-1]
        made, wanted = (ngram_counts(side, n)[-1] for side in tokens.sides)
    unit = "word pairs" if variant == "rouge2" else "words"
    reasons = out_of(f"{{}} of {{}} {unit} match", shared, np.maximum(made, wanted))
    return Scores(share(2 * shared, made + wanted), reasons)


def _unwrapped(text: str) -> str:
    """The steps of sacrebleu's tokenizer that reach across whitespace."""
    return text.rstrip().replace("<skipped>", "").replace("-\n", "")


@cache
def _bleu_words() -> SplitWord:
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    tokenize = Tokenizer13a()  # type: ignore[no-untyped-call]
    return lambda word: [word] if word.isalnum() else tokenize(word).split()


def _summary_hits(output: str, expected: str) -> int:
    """The expected words that lie on a longest common subsequence with any line of the output."""
    made = _lines(output)
    matched: Counter[str] = Counter()
    for line in _lines(expected):
        places: dict[str, int] = defaultdict(int)
        for position, word in enumerate(line):
            places[word] |= 1 << position
        positions = {position for other in made for position in _common(line, places, other)}
        matched.update(line[position] for position in positions)
    return (matched & Counter(word for line in made for word in line)).total()


def _lines(text: str) -> list[list[str]]:
    lines = [words for line in text.split("\n") if (words := rouge_words(line))]
    if len(lines) > MAX_LINES or sum(map(len, lines)) > MAX_WORDS:
        raise ValueError(
            f"rougeLsum reads at most {MAX_LINES} lines and {MAX_WORDS:,} words. Use rougeL."
        )
    return lines


def _common(line: list[str], places: dict[str, int], other: list[str]) -> Iterator[int]:
    """Positions in `line` of one longest common subsequence, by Hyyrö's bit-parallel table: bit i
    of a column is 0 where the subsequence grows at word i of the line."""
    everywhere = (1 << len(line)) - 1
    columns = [everywhere]
    for word in other:
        matches = columns[-1] & places.get(word, 0)
        columns.append(((columns[-1] + matches) | (columns[-1] - matches)) & everywhere)

    def length(i: int, j: int) -> int:
        return i - (columns[j] & ((1 << i) - 1)).bit_count()

    i, j = len(line), len(other)
    left = length(i, j)
    while left:
        if line[i - 1] == other[j - 1]:
            i, j, left = i - 1, j - 1, left - 1
            yield i
        elif columns[j] >> (i - 1) & 1:
            i -= 1
        else:
            j -= 1
