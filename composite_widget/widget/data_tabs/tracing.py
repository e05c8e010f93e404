"""The Tracing tab: spans from a file as rows, and the span tree of the row in view."""

from collections import defaultdict
from itertools import islice
from typing import Self, TypedDict

from composite_widget.sources.traces import Level, Span, read_spans, rows_from_spans, span_tree
from composite_widget.widget.data_tabs.file_tab import ChosenFile, FileTab
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.state.session import Session

MAX_SPANS_SHOWN = 300


class TracingState(TypedDict):
    level: Level
    loaded: bool


class SpanBar(TypedDict):
    """A span in the tree. `offset` and `share` place its bar, as shares of the trace's time."""

    span_id: str
    name: str
    kind: str
    depth: int
    latency_ms: float | None
    error: str | None
    offset: float
    share: float
    row: int | None  # Its row, when each span has one.


class SpanBars(TypedDict):
    spans: list[SpanBar]
    total: int


class TracingArea(FileTab):
    name = "tracing"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._level: Level = "trace"
        self._loaded: ChosenFile | None = None
        self._traces: dict[str, list[Span]] = {}

    def state(self) -> TracingState:
        return {"level": self._level, "loaded": self._loaded is not None}

    def take_over(self, earlier: Self) -> None:
        self._level, self._loaded, self._traces = earlier._level, earlier._loaded, earlier._traces
        if table := earlier.session.tables.get("tracing"):
            self.session.set_data("tracing", table.frame, table.label)

    @request(visitors=True, slow=True)
    def load(self, name: str, upload: str | None = None, size: int = 0) -> None:
        file = self._choose(name, upload, size)
        traces = defaultdict(list)
        for span in read_spans(file.content, name=file.name):
            traces[span.trace_id].append(span)
        self._show(file, dict(traces), self._level, replaces=None)

    @request(visitors=True, slow=True)
    def set_level(self, level: Level) -> None:
        if self._loaded is None:
            self._level = level
        else:
            self._show(self._loaded, self._traces, level, replaces=self._loaded)

    def _show(
        self,
        file: ChosenFile,
        traces: dict[str, list[Span]],
        level: Level,
        replaces: ChosenFile | None,
    ) -> None:
        frame = rows_from_spans((span for spans in traces.values() for span in spans), level)
        with self.session.lock:
            # Another file may have been chosen meanwhile.
            if file is (self._loaded if replaces else self._chosen):
                self._loaded, self._traces, self._level = file, traces, level
                self.session.set_data("tracing", frame, file.label)

    @request(visitors=True)
    def tree(self) -> SpanBars:
        """The spans of the row in view. A long trace is cut to a window around the current span."""
        session = self.session
        if session.source != "tracing" or session.frame.empty:
            return {"spans": [], "total": 0}
        row = session.frame.iloc[session.row]
        trace_ids = row["trace_ids"] if self._level == "session" else [row["trace_id"]]
        is_span = self._level == "span"
        nodes = [node for trace_id in trace_ids for node in self._nodes(trace_id)]
        at = [node["span_id"] for node in nodes].index(row["span_id"]) if is_span else 0
        first = max(0, min(at - MAX_SPANS_SHOWN // 2, len(nodes) - MAX_SPANS_SHOWN))
        # A trace's spans are consecutive rows, in the order of its tree.
        shown: list[SpanBar] = [
            node | {"row": session.row - at + position if is_span else None}
            for position, node in islice(enumerate(nodes), first, first + MAX_SPANS_SHOWN)
        ]
        return {"spans": shown, "total": len(nodes)}

    def _nodes(self, trace_id: str) -> list[SpanBar]:
        nodes = span_tree(self._traces[trace_id])
        times = [(node["start_ms"] or 0, node["latency_ms"] or 0) for node in nodes]
        whole = max(map(sum, times)) or 1
        return [
            {
                "span_id": node["span_id"],
                "name": node["name"],
                "kind": node["kind"],
                "depth": node["depth"],
                "latency_ms": node["latency_ms"],
                "error": node["error"],
                "offset": start / whole,
                "share": taken / whole,
                "row": None,
            }
            for node, (start, taken) in zip(nodes, times, strict=True)
        ]
