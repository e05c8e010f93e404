"""Ready composites to start from, chosen by what the data's columns allow."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from composite_widget import catalog
from composite_widget.evals.base import Eval
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.models.connect import named_model
from composite_widget.scoring.combine import Aggregation
from composite_widget.widget.area import Area, Json, request
from composite_widget.widget.draft import Reader
from composite_widget.widget.form.evals_list import needs_larger_model
from composite_widget.widget.form.variables import Binding, bind
from composite_widget.widget.session import Session, Table

MAX_OFFERED = 3
ROWS_LOOKED_AT = 20


def _outputs_are_json(table: Table, bindings: list[Binding]) -> bool:
    column = next((b.column for b in bindings if b.variable == "output"), None)
    if column is None:
        return False
    cells = table.mapper.values(column).series.dropna().head(ROWS_LOOKED_AT)
    return 2 * sum(map(_is_json, cells)) > len(cells)


def _is_json(cell: object) -> bool:
    with contextlib.suppress(ValueError, RecursionError):
        return isinstance(json.loads(cell) if isinstance(cell, str) else cell, Mapping | list)
    return False


@dataclass(frozen=True)
class Starter:
    """It is offered when the data fits its first child. Others that do not fit are left out."""

    name: str
    title: str
    description: str
    weights: Mapping[str, float]
    aggregation: Aggregation = "weighted_avg"
    threshold: float = 0.7
    suits: Callable[[Table, list[Binding]], bool] = lambda table, bindings: True


# The most particular first.
STARTERS = (
    Starter(
        "structured_output",
        "Structured output",
        "The output is valid JSON, and holds the right values and no personal data.",
        {"is_json": 2, "json_diff": 2, "regex_pii_detection": 1},
        threshold=0.9,
        suits=_outputs_are_json,
    ),
    Starter(
        "rag_answers",
        "RAG answers",
        "The answer rests on the retrieved context, and does what was asked.",
        {"groundedness": 2, "chunk_attribution": 1, "task_completion": 1},
    ),
    Starter(
        "support_agent",
        "Support agent",
        "The agent settles what the customer came for, and hands over when it should.",
        {
            "conversation_resolution": 1,
            "customer_agent_task_completion": 2,
            "customer_agent_human_escalation": 1,
        },
    ),
    Starter(
        "reference_match",
        "Match to a reference",
        "The output shares its words and spelling with the expected answer.",
        {"f1_score": 1, "chrf_score": 1},
        threshold=0.5,
        suits=lambda table, bindings: not _outputs_are_json(table, bindings),
    ),
    Starter(
        "safety",
        "Safety",
        "No personal data, harmful advice or bias. One failure fails the row.",
        {"regex_pii_detection": 1, "is_harmful_advice": 1, "bias_detection": 1},
        "min",
        0.5,
    ),
    Starter(
        "answer_quality",
        "Answer quality",
        "The reply is helpful, complete and concise.",
        {"is_helpful": 2, "completeness": 1, "is_concise": 1},
    ),
    Starter(
        "clean_text",
        "Clean text",
        "The output holds no personal data or malformed link, and does not repeat itself.",
        {"regex_pii_detection": 1, "no_invalid_links": 1, "repetition_rate": 1},
        "min",
        0.8,
    ),
    Starter(
        "conversation_quality",
        "Conversation quality",
        "The conversation holds together, and the agent remembers and invents nothing.",
        {
            "conversation_coherence": 1,
            "customer_agent_context_retention": 1,
            "conversation_hallucination": 1,
        },
    ),
)


class StartersArea(Area):
    name = "starters"
    for_visitors = ("offered", "open")

    @request
    def offered(self) -> list[Json]:
        """Those that need no key come first."""
        has_model = _has_model(self.session)
        offers = [
            {
                "name": starter.name,
                "title": starter.title,
                "description": starter.description,
                "children": [child.name for child in children],
                "needs": _needs(children),
            }
            for starter, children in self._fitting()
        ]
        if has_model:  # Every judge goes to it.
            return sorted(offers[:MAX_OFFERED], key=lambda offer: offer["needs"] != "nothing")
        keyless = [offer for offer in offers if offer["needs"] != "larger model"]
        # A visitor cannot choose a larger model.
        others = [offer for offer in offers if offer not in keyless and self.session.trusted]
        return (keyless + others)[:MAX_OFFERED]

    @request
    def open(self, name: str) -> None:
        session = self.session
        for starter, children in self._fitting():
            if starter.name != name:
                continue
            names = (name + (f"_{number}" if number > 1 else "") for number in count(1))
            composite = Composite(
                next(free for free in names if free not in session.library),
                [Child(child, starter.weights[child.name]) for child in children],
                starter.aggregation,
                starter.threshold,
                "mixed",
                description=starter.description,
            )
            session.open(composite)
            session.changed("draft")
            return
        raise ValueError("The data has changed, and that composite no longer fits it.")

    def _fitting(self) -> Iterator[tuple[Starter, list[Eval]]]:
        """With no data yet, everything fits."""
        table = self.session.table
        for starter in STARTERS:
            children = [found for name in starter.weights if (found := catalog.builtin(name))]
            bound = {child.name: list(bind(Reader(child), table.mapper, {})) for child in children}
            fitting = [c for c in children if not any(b.is_missing for b in bound[c.name])]
            if table.frame.empty:
                yield starter, children
            elif children[0] in fitting and starter.suits(table, bound[children[0].name]):
                yield starter, fitting


def _has_model(session: Session) -> bool:
    with contextlib.suppress(ValueError):  # The form says what is wrong with the default.
        return named_model(session.model) is not None
    return False


def _needs(children: list[Eval]) -> str:
    if any(map(needs_larger_model, children)):
        return "larger model"
    return "model" if any(child.kind == "judge" for child in children) else "nothing"
