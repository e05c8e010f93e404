"""What cached tokens cost, and from what size a prefix is expected to be cached."""

import pytest

import composite_widget as cw
from composite_widget.models.pricing import Tokens, listing_of
from tests.support.judging import rows

MILLION = 10**6


@pytest.mark.parametrize(
    ("name", "read", "write"),
    [
        ("anthropic:claude-haiku-4-5", 0.2, 2.5),
        ("anthropic:claude-unlisted", 0.2, 2.5),
        ("openai:gpt-4o-mini", 1, 2),
        ("openai:unlisted", 2, 2),
    ],
)
def test_a_given_price_keeps_the_models_cache_rates(name, read, write):
    listing = listing_of(cw.Model(name, price=(2, 10)))
    assert listing.cost(Tokens(MILLION, cache_read=MILLION)) == pytest.approx(read)
    assert listing.cost(Tokens(MILLION, cache_write=MILLION)) == pytest.approx(write)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("anthropic:claude-haiku-4-5", 4096),
        ("gemini:gemini-3.5-flash", 4096),
        ("gemini:gemini-2.5-flash", 2048),
        ("anthropic:claude-sonnet-4-5", 1024),
    ],
)
def test_a_prefix_under_the_models_minimum_is_not_expected_to_be_cached(name, least):
    judges = cw.Composite(
        "two", [cw.Judge(q, f"Is {{{{output}}}} {q}?") for q in ("kind", "clear")]
    )
    for tokens, is_cached in [(least - 400, False), (least, True)]:
        estimate = judges.estimate(rows(1, "abc " * tokens), model=name)
        assert bool(estimate.cached_input_tokens) is is_cached


def test_cache_rates_can_be_given():
    listing = listing_of(cw.Model("azure:judge", price=(2, 10, 0.5, 3)))
    assert listing.cost(Tokens(3 * MILLION, 0, MILLION, MILLION)) == pytest.approx(2 + 0.5 + 3)
    with pytest.raises(ValueError, match="cache read"):
        cw.Model("azure:judge", price=(2,))
