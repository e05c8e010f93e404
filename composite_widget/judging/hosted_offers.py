"""What rows that no local model can judge would cost at the providers whose keys are set."""

import os
from collections.abc import Sequence

from composite_widget.evals.model import Model
from composite_widget.judging.chat import ChatGrader
from composite_widget.judging.estimate import RunEstimate
from composite_widget.judging.grader import Resources
from composite_widget.judging.request import Request
from composite_widget.models.providers.endpoint import PROVIDERS
from composite_widget.models.providers.suggested import SUGGESTED
from composite_widget.text.phrases import dollars
from composite_widget.text.remedies import Remedy


def hosted_offers(sample: Sequence[Request], rows: int) -> str:
    """A sentence on each such provider's small model, for `rows` like these. Nothing is sent."""
    offers = []
    for name, provider in PROVIDERS.items():
        if not any(os.environ.get(key, "").strip() for key in provider.key_variables):
            continue
        if name not in SUGGESTED:
            offers.append(f"{name}, at a cost that depends on the model")
            continue
        model, total = Model(f"{name}:{SUGGESTED[name][0]}"), RunEstimate()
        grader = ChatGrader(model, Resources())
        for request in sample:
            grader.estimate([request], total)
        cost = total.cost and f"about {dollars(total.cost * rows / len(sample))}"
        offers.append(f"{model.name}, {cost or 'at an unknown cost'}")
    return Remedy.USE_A_SET_KEY(offers="; ".join(offers)) if offers else Remedy.SET_A_KEY()
