"""Retrieved and relevant items: reading them, and telling which are the same."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from composite_widget.catalog.checks import limits
from composite_widget.catalog.checks.words import spaced_out
from composite_widget.values.cells import SEQUENCES, fields_of, is_null, to_json
from composite_widget.values.literals import unpacked
from composite_widget.values.numbers import NotANumber, as_number
from composite_widget.values.text import as_list, as_text, composed

PASSAGE_WORDS = 4  # Anything shorter may be an id, and d1 is not nearly d2.
MOST_PAIRS = 1_000_000
_LONGEST_ID = 64

_TEXT_FIELDS = ("page_content", "content", "text", "document.content", "passage", "chunk")
_ID_FIELDS = (
    *("id", "id_", "_id", "chunk_id", "node_id", "document.id", "doc_id", "docid", "document_id"),
    *("corpus_id", "corpus-id", "doc_uri"),
)
_GRADE_FIELDS = ("relevance", "relevance_score", "grade", "rel", "relevant", "is_relevant", "score")
_is_one_id = re.compile(r"\w[\w.:/#-]*").fullmatch


class Item(Struct, frozen=True, gc=False):
    names: tuple[str, ...]  # Its ids, the most specific first, and then its text.
    grade: float = 1.0
    text: str | None = None  # A bare string may be an id or a text, so it is both.
    has_id: bool = True


def read_items(cell: object, variable: str) -> list[Item]:
    value = unpacked(cell)
    graded = variable == "expected"
    if graded and isinstance(value, dict) and not _is_document(value):
        grades = {key: grade for key, grade in value.items() if not is_null(grade)}
        return [_item(pair, graded) for pair in grades.items()]
    is_one_id = isinstance(value, int | float) or (isinstance(value, str) and _is_one_id(value))
    is_one = graded and (is_one_id or isinstance(value, dict))
    return [_item(item, graded) for item in ([value] if is_one else as_list(value))]


def relevant_items(listed: list[Item]) -> list[Item]:
    """Each item with a grade above 0, once."""
    relevant = {item.names[0]: item for item in listed if item.names and item.grade > 0}
    if not relevant:
        raise ValueError("expected lists no relevant item, so there is nothing to find.")
    return list(relevant.values())


def found_at(results: list[Item], relevant: list[Item]) -> dict[int, int]:
    """Which relevant item is at each rank, from 1. A repeat takes up its rank and gains nothing."""
    # Chunks of one document share its id, so a relevant item goes by its most specific one.
    named = {name: n for n, item in enumerate(relevant) for name in (item.text, item.names[0])}
    found: dict[int, int] = {}
    unfound = set(range(len(relevant)))
    for rank, item in enumerate(results, 1):
        for name in item.names:
            if name in named and named[name] in unfound:
                found[rank] = named[name]
                unfound.remove(named[name])
                break
    if results and not found:
        _refuse_unlike(results, relevant)
    return found


def similar_passages(items: list[Item], others: list[Item], min_similarity: float) -> set[int]:
    """The positions of the passages that are like one of the others. A repeat is left out."""
    if not (passages := _passages(items)) or not (candidates := _passages(others)):
        return set()
    from rapidfuzz.distance.Levenshtein import normalized_similarity
    from rapidfuzz.process import cdist

    characters = sum(map(len, passages)) * sum(map(len, candidates))
    if len(passages) * len(candidates) > MOST_PAIRS or characters > limits.QUADRATIC**2:
        raise ValueError("There are too many passages to compare each with each. Use their ids.")
    closest = cdist([*passages], [*candidates], scorer=normalized_similarity, dtype=np.float64)
    is_like = closest.max(axis=1) > min_similarity
    return {position for position, like in zip(passages.values(), is_like, strict=True) if like}


def _passages(items: list[Item]) -> dict[str, int]:
    """Each passage, and the position at which it first comes."""
    passages: dict[str, int] = {}
    for position, item in enumerate(items):
        if item.text and _has_words(item.text, PASSAGE_WORDS):
            passages.setdefault(item.text, position)
    return passages


def _refuse_unlike(results: list[Item], relevant: list[Item]) -> None:
    """Ids never equal passages, so a 0 would say nothing about the retriever."""
    if _kind(results[:1]) == _kind(relevant[:1]):  # The usual case, settled without the rest.
        return
    held = [_kind(items) for items in (results, relevant)]
    if held[0] != held[1] and all(held):
        raise ValueError(
            f"context holds {held[0]} and expected holds {held[1]}, which can never match. "
            "Give both sides ids, or both sides texts."
        )


def _kind(items: list[Item]) -> str | None:
    """What all the items are, if that is plain."""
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


def _item(item: Any, graded: bool) -> Item:
    if isinstance(item, str):
        return _known_id(item) if len(item) <= _LONGEST_ID else _bare(item)
    if is_null(item):
        return Item(())
    if isinstance(item, SEQUENCES) and len(item) == 2 and (graded or not isinstance(item[1], str)):
        # It comes with its grade, or with the retriever's score.
        return replace(_item(item[0], graded), grade=_grade(item[1]) if graded else 1.0)
    fields = fields_of(item)
    if fields is None:
        return Item((_name(item),))
    fields = {**(fields_of(fields.get("node")) or {}), **fields}  # LlamaIndex's NodeWithScore
    ids = _present(fields, _ID_FIELDS) + _present(fields_of(fields.get("metadata")), _ID_FIELDS)
    texts = [_name(text) for text in _present(fields, _TEXT_FIELDS)]
    grades = _present(fields, _GRADE_FIELDS) if graded else []
    names = (*map(_name, ids), *texts) or (
        to_json({key: fields[key] for key in sorted(fields, key=str) if not is_null(fields[key])}),
    )
    return Item(names, _grade(grades[0]) if grades else 1.0, next(iter(texts), None), bool(ids))


def _bare(text: str) -> Item:
    name = _name(text)
    return Item((name,) if name else (), 1.0, name)


_known_id = lru_cache(maxsize=10_000)(_bare)


def _is_document(fields: Mapping[str, Any]) -> bool:
    """Rather than a dict of grades."""
    texts = _present(fields, _TEXT_FIELDS)
    return bool(_present(fields, _ID_FIELDS)) or any(isinstance(text, str) for text in texts)


def _present(fields: Mapping[str, Any] | None, keys: tuple[str, ...]) -> list[Any]:
    return [fields[key] for key in keys if fields and not is_null(fields.get(key))]


def _name(value: object) -> str:
    """Whitespace is tidied, since loaders and spreadsheets change it."""
    return " ".join(composed(as_text(value, "item")).split())


def _grade(grade: object) -> float:
    try:
        return as_number(grade)
    except NotANumber as held:
        raise ValueError(f"expected gives an item the grade {held}.") from None
