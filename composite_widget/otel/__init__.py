"""Score live OpenTelemetry traces. Needs the `otel` extra."""

try:
    import opentelemetry.sdk.trace  # noqa: F401
except ImportError as error:
    raise ImportError(
        "Scoring live traces needs OpenTelemetry: pip install opentelemetry-sdk"
    ) from error

from composite_widget.otel.backlog import Counts
from composite_widget.otel.processor import EvalSpanProcessor

__all__ = ["Counts", "EvalSpanProcessor"]
