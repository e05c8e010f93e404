"""What a running job shares with whoever is watching it, from any thread."""

from dataclasses import dataclass, field

from composite_widget.models.outbox import Outbox
from composite_widget.results.provenance import Usage


@dataclass(frozen=True)
class Setup:
    """Slow work before scoring, such as a download. `total` is 0 when it is not known."""

    note: str
    done: int
    total: int


@dataclass
class Control:
    usage: Usage = field(default_factory=Usage)
    setup: Setup | None = None
    # Why the run ended early. Work on threads looks at this between rows or batches.
    stopped: str | None = None
    outbox: Outbox = field(default_factory=Outbox)
    # A run that has stopped waits for the calls that it has sent, until this is set.
    abandons_calls: bool = False

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why
        self.outbox.is_closed = True

    def on_setup(self, note: str, done: int, total: int) -> None:
        self.setup = Setup(note, done, total)
