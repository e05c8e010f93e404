"""Retrieved and relevant items: reading them, and telling which are the same."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.segmentation import spaced_out
from composite_widget.scoring.arrays import Flags, Floats
from composite_widget.values.cell_number import NotANumber, as_number
from composite_widget.values.cell_text import as_list, as_text, composed
from composite_widget.values.literals import unpacked
from composite_widget.values.objects import SEQUENCES, fields_of, is_null, to_json

PASSAGE_WORDS = 4  # Anything shorter may be an id, and d1 is not nearly d2.
MOST_PAIRS = 1_000_000
_LONGEST_ID = 64

_TEXT_FIELDS = ("page_content", "content", "text", "document.content", "passage", "chunk")
_ID_FIELDS = (
    *("id", "id_", "_id", "chunk_id", "node_id", "document.id", "doc_id", "docid", "document_id"),
    *("corpus_id", "corpus-id", "doc_uri"),
)
_GRADE_FIELDS = ("relevance", "relevance_score", "grade", "rel", "relevant", "is_relevant")
# Grades where they hold a number. A label may also be a title.
_MAYBE_GRADE_FIELDS = ("score", "label", "rating", "judgment", "judgement", "gain", "is_selected")
_SOURCE_FIELDS = ("source", "url", "uri", "file_name", "filename", "file_path")
_NUMBERED = "[id, number]"
_is_source = re.compile(r"\S*/\S*|.*\.[a-zA-Z]\w{1,4}").fullmatch
_is_one_id = re.compile(r"\w[\w.:/#-]*").fullmatch


class RetrievedItem(Struct, frozen=True, gc=False):
    names: tuple[str, ...]  # Its ids, the most specific first, and then its text.
    grade: float = 1.0
    text: str | None = None  # A bare string may be an id or a text, so it is both.
    has_id: bool = True
    id_field: str | None = None  # Where its first id came from.
    sources: tuple[str, ...] = ()  # Its file or address, by which `expected` may name it.


def read_items(cell: object, variable: str) -> list[RetrievedItem]:
    if type(cell) is list and set(map(type, cell)) == {str}:  # The usual case.
        return [_known_id(item) if len(item) <= _LONGEST_ID else _bare(item) for item in cell]
    value = unpacked(cell)
    graded = variable == "expected"
    if graded and isinstance(value, dict) and not _is_document(value):
        grades = {key: grade for key, grade in value.items() if not is_null(grade)}
        return [_item(pair, graded) for pair in grades.items()]
    is_one_id = isinstance(value, int | float) or (isinstance(value, str) and _is_one_id(value))
    is_one = graded and (is_one_id or isinstance(value, dict))
    return [_item(item, graded) for item in ([value] if is_one else as_list(value))]


def relevant_items(listed: list[RetrievedItem]) -> list[RetrievedItem]:
    """Each item with a grade above 0, once."""
    relevant = {item.names[0]: item for item in listed if item.names and item.grade > 0}
    if not relevant:
        raise ValueError("expected lists no relevant item, so there is nothing to find.")
    return list(relevant.values())


def found_at(results: list[RetrievedItem], relevant: list[RetrievedItem]) -> dict[int, int]:
    """Which relevant item is at each rank, from 1. A repeat takes up its rank and gains nothing."""
    # Chunks of one document share its id, so a relevant item goes by its most specific one.
    named = {name: n for n, item in enumerate(relevant) for name in (item.text, item.names[0])}
    found: dict[int, int] = {}
    if results and results[0].id_field == relevant[0].id_field == _NUMBERED:
        raise ValueError(
            "context and expected both hold [id, number] pairs. The number may be a grade, or a "
            'page or sentence: write ids such as "report#3", or give expected as a dict of grades.'
        )
    taken = set()
    for rank, item in enumerate(results, 1):
        for name in item.names + item.sources:
            if (
                name in named
                and (n := named[name]) not in taken
                and _agree(item, relevant[n], name)
            ):
                found[rank] = n
                taken.add(n)
                break
    if results and not found:
        _refuse_unlike(results, relevant)
    return found


def _agree(result: RetrievedItem, relevant: RetrievedItem, name: str) -> bool:
    """Whether a shared name makes two items the same. Ids from the same field must be equal, so
    that chunk 7 is not taken for a chunk of document 7."""
    is_same_field = result.id_field and result.id_field == relevant.id_field
    return not is_same_field or name in (result.names[0], result.text)


def similar_passages(
    items: list[RetrievedItem], others: list[RetrievedItem], is_like: Callable[[Floats], Flags]
) -> set[int]:
    """The positions of the passages that are like one of the others. A repeat is left out."""
    if not (passages := _passages(items)) or not (candidates := _passages(others)):
        return set()
    from rapidfuzz.distance.Levenshtein import normalized_similarity
    from rapidfuzz.process import cdist

    characters = sum(map(len, passages)) * sum(map(len, candidates))
    if len(passages) * len(candidates) > MOST_PAIRS or characters > check_limits.QUADRATIC**2:
        raise ValueError("There are too many passages to compare each with each. Use their ids.")
    closest = cdist([*passages], [*candidates], scorer=normalized_similarity, dtype=np.float64)
    return set(compress(passages.values(), is_like(closest.max(axis=1))))


def _passages(items: list[RetrievedItem]) -> dict[str, int]:
    """Each passage, and the position at which it first comes."""
    passages: dict[str, int] = {}
    for position, item in enumerate(items):
        text = item.text
        if text and (" " in text or not text.isascii()):
            is_sentence = text.endswith((".", "!", "?", "。"))
            if is_sentence or _has_words(text, PASSAGE_WORDS):
                passages.setdefault(text, position)
    return passages


def _refuse_unlike(results: list[RetrievedItem], relevant: list[RetrievedItem]) -> None:
    """Raise if one side holds ids and the other texts: a 0 would say nothing of the retriever."""
    if _first_kind(results[0]) == _first_kind(relevant[0]):  # The usual case needs no more.
        return
    if any(item.sources for item in results) and _is_source(relevant[0].names[0]):
        return
    held = [_kind(items) for items in (results, relevant)]
    if held[0] != held[1] and all(held):
        raise ValueError(
            f"context holds {held[0]} and expected holds {held[1]}, which can never match. "
            "Give both sides ids, or both sides texts."
        )


def _first_kind(item: RetrievedItem) -> str | None:
    is_an_id = item.has_id and (item.text is None or _is_one_id(item.text))
    return "ids" if is_an_id else _kind([item])


def _kind(items: list[RetrievedItem]) -> str | None:
    """Whether the items are all ids or all texts, in words. None if that is unclear."""
    if all(item.text is None or (item.has_id and _is_one_id(item.text)) for item in items):
        has_ids = any(item.has_id for item in items)
        return "ids" if has_ids else "records with no id or text field"
    is_text = all(
        len(item.names) == 1 and (not item.has_id or _has_words(item.names[0], 2 * PASSAGE_WORDS))
        for item in items
    )
    return "texts" if is_text else None


def _has_words(text: str, count: int) -> bool:
    if text.isascii():
        return text.count(" ") + 1 >= count
    return len(spaced_out(text[: 100 * count]).split()) >= count


def _item(item: Any, graded: bool) -> RetrievedItem:
    if isinstance(item, str):
        return _known_id(item) if len(item) <= _LONGEST_ID else _bare(item)
    if is_null(item):
        return RetrievedItem(())
    if isinstance(item, SEQUENCES) and len(item) == 2 and (graded or not isinstance(item[1], str)):
        # It comes with its grade, or with the retriever's score.
        first = replace(_item(item[0], graded), grade=_grade(item[1]) if graded else 1.0)
        is_numbered = isinstance(item[1], Integral) and not first.id_field
        return replace(first, id_field=_NUMBERED) if is_numbered else first
    fields = fields_of(item)
    if fields is None:
        return RetrievedItem((_name(item),), has_id=not isinstance(item, SEQUENCES))
    fields = {**(fields_of(fields.get("node")) or {}), **fields}  # LlamaIndex's NodeWithScore
    metadata = fields_of(fields.get("metadata")) or {}
    ids = _present(fields, _ID_FIELDS) + _present(metadata, _ID_FIELDS)
    texts = [_name(text) for text in _present(fields, _TEXT_FIELDS)]
    names = (*map(_name, ids), *texts) or (
        to_json({key: fields[key] for key in sorted(fields, key=str) if not is_null(fields[key])}),
    )
    sources = _present({**metadata, **fields}, _SOURCE_FIELDS)
    return RetrievedItem(
        names,
        _stated_grade(fields, metadata) if graded else 1.0,
        next(iter(texts), None),
        has_id=bool(ids),
        id_field=next((key for key in _ID_FIELDS if not is_null(fields.get(key))), None),
        sources=tuple(_name(source) for source in sources if isinstance(source, str)),
    )


def _stated_grade(fields: Mapping[str, Any], metadata: Mapping[str, Any]) -> float:
    if grades := _present({**metadata, **fields}, _GRADE_FIELDS):
        return _grade(grades[0])
    for grade in _present(fields, _MAYBE_GRADE_FIELDS):
        with suppress(NotANumber):
            return as_number(grade)
    return 1.0


def _bare(text: str) -> RetrievedItem:
    name = _name(text)
    return RetrievedItem((name,) if name else (), 1.0, name)


_known_id = lru_cache(maxsize=10_000)(_bare)


def _is_document(fields: Mapping[str, Any]) -> bool:
    """Whether a dict is one document, and not a map from ids to grades."""
    texts = _present(fields, _TEXT_FIELDS)
    return bool(_present(fields, _ID_FIELDS)) or any(isinstance(text, str) for text in texts)


def _present(fields: Mapping[str, Any], keys: tuple[str, ...]) -> list[Any]:
    return [fields[key] for key in keys if key in fields and not is_null(fields[key])]


def _name(value: object) -> str:
    """An id or text with its whitespace collapsed, since loaders and spreadsheets change that."""
    return " ".join(composed(as_text(value, "item")).split())


def _grade(grade: object) -> float:
    try:
        return as_number(grade)
    except NotANumber as held:
        raise ValueError(f"expected gives an item the grade {held}.") from None
