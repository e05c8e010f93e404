"""Limits, outages and time-outs, on a virtual clock."""

import itertools
import random

import pytest

from composite_widget.models.connection import CallFailed, ModelUnusable
from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.throttle import clock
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
