"""What `gate` returns."""

from collections.abc import Sequence

from composite_widget.api.result import Result
from composite_widget.report.gate_view import GateView
from composite_widget.scoring.sequential import Gate


class GateResult(GateView):
    """`passed` is the verdict on all the rows, and `result` holds the rows that it rests on."""

    def __init__(self, result: Result, gates: Sequence[Gate]) -> None:
        super().__init__(result.record, gates)
        self.result = result
