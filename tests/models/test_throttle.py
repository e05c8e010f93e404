"""Limits, outages and time-outs, on a virtual clock."""

import itertools
import random
from types import SimpleNamespace

import pytest

from composite_widget.models.connection import CallFailed, ModelUnusable
from composite_widget.models.providers import sender
from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.stated_limits import Load, StatedLimits
from composite_widget.models.providers.throttle import clock
from tests.support.rate_limits import Bucket, FixedWindow, Limits, mixed_sizes
from tests.support.simulated_endpoint import SimulatedEndpoint

FOR_EVER = 10**6


def too_many(wait=None):
    return Fault(Kind.RATE_LIMIT, status=429, wait=wait)


def allowing(per_second, burst):
    left, then = burst, 0.0

    def fault(row):
        nonlocal left, then
        left, then = min(burst, left + (clock() - then) * per_second), clock()
        if left < 1:
            return too_many()
        left -= 1
        return None

    return fault


@pytest.mark.parametrize(("limit", "latency"), [(1, 0.2), (4, 0.2), (48, 0.2), (200, 1.0)])
@pytest.mark.parametrize("beyond", [{}, {"retry_after": 1}, {"queue": True}], ids=str)
def test_the_limit_is_found(limit, latency, beyond):
    rows = round(6 * limit / latency)
    endpoint = SimulatedEndpoint(latency, limit, client_cpu=0.001, **beyond).run(rows)
    assert not endpoint.failures
    assert endpoint.seconds <= 6 / 0.85
    assert endpoint.turned_away <= 10 + rows / 10


@pytest.mark.parametrize("seed", range(2))
def test_a_busy_client_does_not_take_a_cap_for_a_rate(seed):
    def seconds(**settings):
        noise = {"stall": 0.02, "connect_seconds": 0.6, "seed": seed}
        return SimulatedEndpoint(0.2, 48, retry_after=1, **noise).run(2400, **settings).seconds

    assert seconds() <= seconds(concurrency=48) / 0.85


@pytest.mark.parametrize("queue", [False, True])
def test_uneven_replies_are_not_taken_for_a_limit(queue):
    generator = random.Random(0)
    endpoint = SimulatedEndpoint(lambda row: generator.uniform(0.3, 3.7), 48, queue).run(1440)
    assert endpoint.seconds <= 60 / 0.85


def test_rows_that_get_harder_are_not_taken_for_a_queue():
    endpoint = SimulatedEndpoint(lambda row: 0.2 if row < 200 else 3, 30).run(1700)
    assert endpoint.seconds <= 150 / 0.85


def test_a_long_queue_is_shortened_and_times_nothing_out():
    endpoint = SimulatedEndpoint(2, limit=1, queue=True).run(1200)
    assert len(endpoint.arrivals) == 1200
    assert endpoint.throttle.slots <= 32


def test_a_rate_limit_is_filled():
    endpoint = SimulatedEndpoint(fault=allowing(50, burst=50)).run(1050)
    assert not endpoint.failures
    assert endpoint.seconds <= 20 / 0.85
    assert endpoint.turned_away < 200


def test_a_tight_rate_limit_loses_no_row():
    assert not SimulatedEndpoint(fault=allowing(1, burst=1)).run(100).failures


def test_a_limit_that_drops_suddenly_costs_one_pause():
    def fault(row):
        return clock() > 2 and endpoint.outstanding >= 40 and too_many(1)

    endpoint = SimulatedEndpoint(limit=120, fault=fault)
    assert endpoint.run(3000).seconds <= 1 + (2 + 1900 / 200) / 0.85


def test_stray_refusals_do_not_collapse_the_run():
    generator = random.Random(0)
    endpoint = SimulatedEndpoint(fault=lambda row: generator.random() < 0.2 and too_many(1))
    assert not endpoint.run(1000).failures
    assert endpoint.seconds < 15


def test_retry_after_is_honoured_and_speed_returns():
    endpoint = SimulatedEndpoint(limit=48, fault=lambda row: 2 < clock() < 5 and too_many(3))
    endpoint.run(1500)
    assert not [at for at, _ in endpoint.arrivals if 2.5 < at < 5]
    assert not endpoint.failures
    assert endpoint.seconds < 15


@pytest.mark.parametrize("wait", [None, 1, 2])
@pytest.mark.parametrize("seconds", [0.5, 3])
def test_an_outage_costs_little_more_than_its_length(wait, seconds):
    def fault(row):
        return 2 < clock() < 2 + seconds and too_many(wait)

    endpoint = SimulatedEndpoint(limit=48, retry_after=wait, fault=fault).run(1920)
    assert endpoint.seconds < 8 / 0.85 + seconds + 2


def test_a_limit_by_the_minute_is_waited_out():
    endpoint = SimulatedEndpoint(fault=lambda row: 1 < clock() < 60 and too_many()).run(1000)
    assert not endpoint.failures


def test_a_fixed_concurrency_and_rate_are_kept():
    assert SimulatedEndpoint().run(100, concurrency=7).peak == 7
    times = [at for at, _ in SimulatedEndpoint().run(100, requests_per_minute=600).arrivals]
    assert min(b - a for a, b in itertools.pairwise(times)) >= 0.09 - 1e-6
    assert 9.8 < times[-1] < 10.3


@pytest.mark.parametrize(
    "kind", [Kind.RATE_LIMIT, Kind.OVERLOADED, Kind.SERVER_ERROR, Kind.DROPPED, Kind.REJECTED]
)
def test_a_fault_of_some_rows_costs_only_those(kind):
    endpoint = SimulatedEndpoint(fault=lambda row: row % 10 == 0 and Fault(kind)).run(100)
    assert sorted(endpoint.failures) == list(range(0, 100, 10))
    assert all(kind.value in str(error) for error in endpoint.failures.values())


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (Fault(Kind.UNREACHABLE), 3),
        (Fault(Kind.BAD_KEY), 1),
        (Fault(Kind.REJECTED), 1),
        (Fault(Kind.SERVER_ERROR), 10),
        (Fault(Kind.OVERLOADED), 30),
        (too_many(), 75),
        (too_many(3600), 1),
    ],
    ids=lambda value: getattr(value, "kind", value),
)
def test_a_fault_of_every_row_stops_the_run(fault, seconds):
    endpoint = SimulatedEndpoint(fault=lambda row: fault).run(200)
    assert isinstance(endpoint.failures[199], ModelUnusable)
    assert endpoint.seconds < seconds


def test_a_restart_is_ridden_out():
    endpoint = SimulatedEndpoint(
        limit=8, fault=lambda row: 1 < clock() < 5 and Fault(Kind.UNREACHABLE)
    )
    assert not endpoint.run(100).failures


def test_a_call_that_hangs_times_out_alone():
    endpoint = SimulatedEndpoint(lambda row: FOR_EVER if row == 5 else 0.2).run(20)
    assert list(endpoint.failures) == [5]
    assert isinstance(endpoint.failures[5], CallFailed)
    assert "timed out" in str(endpoint.failures[5])
    assert endpoint.seconds < 45


def test_a_silent_server_stops_the_run_and_a_slow_model_does_not():
    silent = SimulatedEndpoint(FOR_EVER, answers_probes=False).run(20)
    assert isinstance(silent.failures[0], ModelUnusable)
    assert silent.seconds < 25
    assert not SimulatedEndpoint(200).run(20).failures


STATED, HINTED, SILENT = "openai", "retry-after", "nothing"
RULES = {
    "requests": Bucket(240),
    "tokens": Bucket(90_000, unit="tokens"),
    "window": FixedWindow(100),
    "window of tokens": FixedWindow(120_000, unit="tokens"),
    "by the second": FixedWindow(420, seconds=1),
    "bucket of a second": Bucket(420, seconds=1),
}


def limited(*rules, says, rows=400, miscount=1.0, **settings):
    """The endpoint after a run, and the share of the allowed rate that was used."""
    sizes, draw = mixed_sizes(rows, seed=3), random.Random(3)
    latencies = [draw.uniform(0.4, 1.2) for _ in sizes]
    limits = Limits(*rules, says=says)
    soonest = limits.soonest_end([size * miscount for size in sizes], latencies)
    endpoint = SimulatedEndpoint(
        latencies.__getitem__, limits=limits, sizes=sizes, miscount=miscount
    ).run(rows, **settings)
    assert not endpoint.failures
    return endpoint, soonest / endpoint.seconds


@pytest.mark.parametrize("says", [STATED, HINTED, SILENT])
@pytest.mark.parametrize("rule", RULES)
def test_each_kind_of_limit_is_filled(rule, says):
    assert limited(RULES[rule], says=says)[1] >= 0.9


@pytest.mark.parametrize("says", ["openai", "anthropic"])
def test_stated_buckets_are_kept_to_in_order_with_no_refusal(says):
    endpoint, used = limited(RULES["requests"], RULES["tokens"], says=says)
    assert used > 0.97
    # The first second's calls go before any response has stated the limits.
    later = [row for at, row in endpoint.arrivals if at > 2]
    assert len(later) == len(set(later)) > 200
    settled = [row for at, row in endpoint.arrivals if at > 10]
    assert settled == sorted(settled)


def test_a_spent_window_is_not_taken_for_a_cap_on_a_slow_model():
    draw, limits = random.Random(0), Limits(FixedWindow(500), says=STATED)
    latencies = [draw.uniform(2, 38) for _ in range(2000)]
    endpoint = SimulatedEndpoint(latencies.__getitem__, limits=limits, round_trip=0.1).run(2000)
    assert endpoint.seconds < limits.soonest_end([1] * 2000, latencies) / 0.9


@pytest.mark.parametrize("miscount", [0.3, 1.4])
def test_tokens_need_not_be_counted_as_the_endpoint_does(miscount):
    assert limited(RULES["tokens"], says=STATED, miscount=miscount, rows=800)[1] >= 0.9


@pytest.mark.parametrize("says", [HINTED, SILENT])
def test_long_rows_are_not_starved(says):
    endpoint, _ = limited(RULES["tokens"], says=says)
    first, last = {}, {}
    for at, row in endpoint.arrivals:
        first.setdefault(row, at)
        last[row] = at
    # Once the first burst is through, no row waits much longer than the largest takes to refill.
    assert max(last[row] - first[row] for row in range(300, 400)) < 45


def test_a_rate_that_is_set_to_the_limit_fills_it():
    endpoint, used = limited(RULES["by the second"], says=HINTED, requests_per_minute=420)
    assert (endpoint.turned_away, used > 0.95) == (0, True)


@pytest.mark.parametrize("says", [STATED, HINTED, SILENT])
def test_a_row_larger_than_the_whole_limit_costs_only_itself(says):
    sizes = [50_000 if row == 30 else 500 for row in range(200)]
    limits = Limits(FixedWindow(20_000, unit="tokens"), says=says)
    assert list(SimulatedEndpoint(limits=limits, sizes=sizes).run(200).failures) == [30]


def test_a_slow_model_at_its_limit_is_not_given_up():
    assert not SimulatedEndpoint(100, limit=2).run(12).failures


def test_slow_refusals_do_not_hide_the_limit():
    endpoint = SimulatedEndpoint(limit=48, retry_after=1, refusal_seconds=0.15).run(2400)
    assert endpoint.seconds < 10 / 0.9
    assert endpoint.turned_away < 240


def test_windows_sockets_are_shared_among_models(monkeypatch):
    monkeypatch.setattr(sender, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(sender, "_SENDERS", set())
    assert SimulatedEndpoint(5).run(600, concurrency=600).peak == 256
    sender._SENDERS.add("another model's")
    assert SimulatedEndpoint(5).run(600).peak == 128


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"x-ratelimit-limit": "20", "x-ratelimit-remaining": "0"}, 3.6),
        ({"x-ratelimit-limit-tokens": "600", "x-ratelimit-remaining-tokens": "100"}, 20.6),
        ({"x-ratelimit-limit-tokens": "-1", "x-ratelimit-remaining-tokens": "-1"}, 0),
        ({"x-ratelimit-limit-tokens": "nan", "x-ratelimit-remaining-tokens": "few"}, 0),
        ({"x-ratelimit-limit-tokens": "0", "x-ratelimit-remaining-tokens": "0"}, 0),
        ({"x-ratelimit-limit": "5", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}, 0),
        (
            {
                "anthropic-ratelimit-input-tokens-limit": "600",
                "anthropic-ratelimit-input-tokens-remaining": "100",
            },
            10.6,
        ),
    ],
)
def test_what_headers_say(headers, wait):
    allowance = StatedLimits()
    allowance.hear(headers, 0, Load())
    assert allowance.seconds_until_room(Load(1, 200, 300), 0) == pytest.approx(wait)
