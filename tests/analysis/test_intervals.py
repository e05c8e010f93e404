import numpy as np
import pytest
from scipy import stats

from benchmarks.analysis_accuracy import LEAST_COVERAGE, SCENARIOS, coverages
from composite_widget.analysis.intervals import Sample


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(("rows", "runs"), [(30, 1000), (2000, 600)])
def test_every_interval_covers_the_truth(scenario, rows, runs):
    assert min(coverages(scenario, rows, runs)) >= LEAST_COVERAGE


@pytest.mark.parametrize(("count", "rows"), [(0, 1), (1, 1), (0, 30), (1, 30), (30, 30), (7, 2000)])
def test_a_pass_rate_has_the_exact_binomial_interval(count, rows):
    exact = stats.binomtest(count, rows).proportion_ci()
    found = Sample(rows).mean(np.arange(rows) < count).at(0)
    assert (found.value, found.low, found.high) == pytest.approx((count / rows, *exact))


def test_a_mean_of_many_rows_is_hardly_wider_than_students():
    values = np.random.default_rng(0).beta(3, 2, 2000)
    found = Sample(2000).mean(values).at(0)
    assert (found.low, found.high) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval()), abs=5e-4
    )


def test_copies_within_a_cluster_add_no_certainty():
    values = np.random.default_rng(0).random(20)
    once = Sample(20).mean(values).at(0)
    copied = Sample(200, clusters=np.repeat(np.arange(20), 10)).mean(np.repeat(values, 10)).at(0)
    assert vars(copied) == pytest.approx(vars(once))


def test_each_group_gets_the_interval_that_it_would_alone():
    random = np.random.default_rng(0)
    values, groups, clusters = random.random(90), np.arange(90) % 3, random.integers(0, 12, 90)
    together = Sample(90, groups, clusters).mean(values)
    for group in range(3):
        rows = groups == group
        alone = Sample(30, clusters=clusters[rows]).mean(values[rows]).at(0)
        assert vars(together.at(group)) == pytest.approx(vars(alone))


@pytest.mark.parametrize("rows", [1, 2, 30, 1_000_000])
@pytest.mark.parametrize("value", [0, 1e-12, 1e-6, 0.3, 1 - 1e-6, 1 - 1e-16, 1])
def test_constant_scores_have_a_real_interval(rows, value):
    found = Sample(rows).mean(np.full(rows, float(value))).at(0)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.high > found.low
