"""A served app: telling that this is one, and the space that each of its visitors gets."""

import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path

from composite_widget.api.library import Library
from composite_widget.engine.mapping import ALIASES
from composite_widget.evals.base import Eval
from composite_widget.evals.check import Check
from composite_widget.evals.composite import Composite
from composite_widget.library.folder import Folder
from composite_widget.widget.state.allowance import Spending

# What a visitor may spend on the author's key, in dollars, unless `max_cost` says otherwise.
DEFAULT_VISIT_COST = 0.5
MAX_VISIT_APP_CALLS = 200


class _Page:
    """What the builders of one page share."""

    def __init__(self) -> None:
        self.spending = Spending()


# marimo serves each visit from a thread of one process, and Voila from a kernel of its own.
_pages = threading.local()


def is_served() -> bool:
    """Whether the person at the page is a visitor to Voila or `marimo run`."""
    # A kernel that Voila starts ahead of a visit lacks the first of these.
    return (
        os.environ.get("SERVER_SOFTWARE", "").startswith("voila")
        or "VOILA_PREHEAT" in os.environ
        or _visit_id() is not None
    )


def _visit_id() -> str | None:
    if "marimo" in sys.modules and sys.modules["marimo"].app_meta().mode == "run":
        return "marimo"
    return os.environ.get("VOILA_KERNEL_ID")


def _this_page() -> _Page:
    visit = _visit_id()
    by_visit: dict[str, _Page] = vars(_pages)
    return _Page() if visit is None else by_visit.setdefault(visit, _Page())


def spending_so_far() -> Spending:
    """The spending of all this page's builders, so that running a cell again resets nothing."""
    return _this_page().spending


class Visit:
    """A private folder with a copy of the author's evals, deleted when the visit ends.

    Marks and cached replies quote rows, so they are kept here too and none are copied in.
    """

    def __init__(self, authors_library: Library) -> None:
        folder = Path(tempfile.mkdtemp(prefix="composite-widget-visit-"))
        self.end = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        if _visit_id() == "marimo":
            # The process and its widgets outlive the visit, but the thread's page does not.
            weakref.finalize(_this_page(), self.end)
        self.cache = folder / "cache"
        self.library = Library(folder / "evals")
        self.authors_names = frozenset(Folder(authors_library.path).copy_to(self.library.path))
        # The parameters of the author's checks. One may be a path or an address that its code uses.
        self.fixed_arguments: set[str] = set()
        self.fix_arguments_of(self.library.list())

    def fix_arguments_of(self, evals: Iterable[Eval]) -> None:
        for source in evals:
            if isinstance(source, Composite):
                self.fix_arguments_of(child.eval for child in source.children)
            elif isinstance(source, Check):
                self.fixed_arguments |= source.defaults.keys() - ALIASES.keys()
