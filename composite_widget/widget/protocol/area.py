"""One part of the widget: a slice of synced state, and the requests that it answers."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

from composite_widget.widget.state.session import Session, Topic

Json = dict[str, Any]
Handler = TypeVar("Handler", bound=Callable[..., Any])


def request(handler: Handler) -> Handler:
    """Let the front end call this method as `area.method`. It runs holding the session's lock."""
    handler.__dict__["in_background"] = False
    return handler


def slow_request(handler: Handler) -> Handler:
    """Like `request`, but on a thread of its own and without the lock."""
    handler.__dict__["in_background"] = True
    return handler


class Area:
    """`state()` is synced, and so may be saved in the notebook: it holds no row text or secret."""

    name: ClassVar[str]
    watches: ClassVar[tuple[Topic, ...]] = ()
    # The requests that a served app's visitor may send. Any other is the owner's alone.
    for_visitors: ClassVar[tuple[str, ...]] = ()

    def __init__(self, session: Session) -> None:
        self.session = session

    def state(self) -> Json:
        return {}

    def on_change(self, topics: frozenset[Topic]) -> None:
        """Called when a watched topic changes, before the state is published."""

    def on_save(self, name: str) -> None:
        """Called when the draft in view has been saved, before its `opened` changes."""

    def on_rename(self, old: str, new: str) -> None:
        """Called when a saved eval has been renamed, before any draft changes."""

    def take_over(self, earlier: Self) -> None:
        """Called when the cell runs again, to keep what the replaced builder held in memory."""

    def publish(self) -> None:
        """Send `state()` now, from any thread. Requests and watched topics do it themselves."""
        self.session.publish(self.name)

    def close(self) -> None:
        """Stop any background work."""
