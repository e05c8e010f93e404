"""How well verdicts and scores agree with a person's labels."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from composite_widget.analysis.cases import Cluster, Clusters, clusters_of, codes_of
from composite_widget.analysis.given_labels import GivenLabels, are_verdicts, read_labels
from composite_widget.analysis.intervals import Estimate, Sample
from composite_widget.analysis.summary import outcomes
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Floats
from composite_widget.scoring.combine import TOLERANCE, Outcome

Counts = TypeVar("Counts", float, Floats)


def chance_disagreement(passed: Counts, labelled_pass: float, rows: float) -> Counts:
    """On how many rows two independent judges with these pass counts would differ."""
    return (passed * (rows - labelled_pass) + (rows - passed) * labelled_pass) / rows


def kappa(verdicts: Flags, labels: Flags) -> float | None:
    """Cohen's kappa. None when the labels are all alike, as then there is nothing to tell apart."""
    if labels.all() or not labels.any():
        return None
    by_chance = chance_disagreement(float(verdicts.sum()), float(labels.sum()), len(labels))
    return 1 - int(np.count_nonzero(verdicts != labels)) / by_chance


def correlation(first: Floats, second: Floats) -> float | None:
    """Pearson's correlation. None with fewer than three rows, or when either side is constant."""
    if len(first) < 3 or min(np.ptp(first), np.ptp(second)) <= TOLERANCE:
        return None
    return float(np.corrcoef(first, second)[0, 1])


def rank_correlation(scores: Floats, ratings: Floats) -> float | None:
    """Spearman's correlation. Scores that differ only by rounding error are ties."""
    ranks = np.array([pd.Series(values).rank() for values in (scores.round(9), ratings)])
    return correlation(ranks[0], ranks[1])


@dataclass(frozen=True)
class VerdictAgreement:
    """The confusion matrix. A false pass is a row that the eval passed and the person failed."""

    true_passes: int
    false_passes: int
    false_fails: int
    true_fails: int
    undecided: int
    accuracy: Estimate
    kappa: float | None  # On the rows that have a verdict.
    not_applicable: int = 0  # Labelled rows that are in no other figure.

    @classmethod
    def of(cls, outcome: Outcome, labels: Floats, clusters: Clusters | None) -> "VerdictAgreement":
        rows = np.flatnonzero(~np.isnan(labels))
        passed, failed, good = outcome.passed[rows], outcome.failed[rows], labels[rows] == 1
        applies = outcome.applies[rows]
        decided, right = passed | failed, np.where(good, passed, failed)
        cells = (passed & good, passed & ~good, failed & good, failed & ~good, applies & ~decided)
        true_passes, false_passes, false_fails, true_fails, undecided = (
            int(c.sum()) for c in cells
        )
        sample = Sample(len(rows), clusters=codes_of(clusters)).among(applies)
        return cls(
            *(true_passes, false_passes, false_fails, true_fails, undecided),
            accuracy=sample.mean(right, right | ~decided).at(0),
            kappa=kappa(passed[decided], good[decided]),
            not_applicable=int((~applies).sum()),
        )


@dataclass(frozen=True)
class RatingAgreement:
    rows: int
    unscored: int
    spearman: float | None  # On the rows that have a score.
    not_applicable: int = 0

    @classmethod
    def of(cls, outcome: Outcome, labels: Floats) -> "RatingAgreement":
        labelled = ~np.isnan(labels)
        both = labelled & ~np.isnan(outcome.score)
        rows = int(both.sum())
        spearman = rank_correlation(outcome.score[both], labels[both])
        left_out = int((labelled & ~outcome.applies).sum())
        return cls(rows, int(labelled.sum()) - rows - left_out, spearman, left_out)


class Agreement:
    """Pass or fail labels fill `verdicts`, and ratings fill `ratings`, the composite first."""

    def __init__(
        self,
        record: Record,
        labels: GivenLabels = None,
        *,
        pass_mark: float | None = None,
        cluster: Cluster = None,
    ) -> None:
        self.record = record
        self.labels = read_labels(record, labels, pass_mark).values
        rows, clusters = np.flatnonzero(~np.isnan(self.labels)), clusters_of(record, cluster)
        self.labelled = len(rows)
        self.clusters = clusters and clusters.of_rows(rows)  # Of the labelled rows.
        self.verdicts: dict[str, VerdictAgreement] = {}
        self.ratings: dict[str, RatingAgreement] = {}
        evals = outcomes(record).items()
        if are_verdicts(self.labels):
            self.verdicts = {
                name: VerdictAgreement.of(o, self.labels, self.clusters) for name, o in evals
            }
        else:
            self.ratings = {name: RatingAgreement.of(o, self.labels) for name, o in evals}

    @property
    def coefficients(self) -> dict[str, float | None]:
        """Each eval's kappa or rank correlation."""
        kappas = {name: agreement.kappa for name, agreement in self.verdicts.items()}
        return kappas or {name: agreement.spearman for name, agreement in self.ratings.items()}

    @property
    def value(self) -> float | None:
        """The composite's kappa or rank correlation; None side by side, or where undefined."""
        return next(iter(self.coefficients.values())) if self.record.outcome else None

    def to_frame(self) -> pd.DataFrame:
        rows = [
            vars(agreement) | {"accuracy": agreement.accuracy.value}
            for agreement in self.verdicts.values()
        ] or [vars(agreement) for agreement in self.ratings.values()]
        frame = pd.DataFrame(rows, index=pd.Index(list(self.coefficients), name="eval"))
        fractions = frame.columns.intersection(["accuracy", "kappa", "spearman"])
        return frame.astype(dict.fromkeys(fractions, "Float64"))
