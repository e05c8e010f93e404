"""A served app: telling that this is one, and the space that each of its visitors gets."""

import os
import shutil
import sys
import tempfile
import weakref
from pathlib import Path

from composite_widget.api.library import Library
from composite_widget.library.folder import Folder

# What a visitor may spend on the author's key, in dollars, unless `max_cost` says otherwise.
DEFAULT_VISIT_COST = 0.5


def is_served() -> bool:
    """Whether the person at the page is a visitor to Voila or `marimo run`."""
    # Voila sets this in every kernel that it starts, preheated or not.
    if "VOILA_PREHEAT" in os.environ:
        return True
    return "marimo" in sys.modules and sys.modules["marimo"].app_meta().mode == "run"


class Visit:
    """A private folder with a copy of the author's evals, deleted when the visit ends.

    Marks and cached replies quote rows, so they are kept here too and none are copied in.
    """

    def __init__(self, authors_library: Library) -> None:
        folder = Path(tempfile.mkdtemp(prefix="composite-widget-visit-"))
        self.end = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.cache = folder / "cache"
        self.library = Library(folder / "evals")
        self.authors_names = frozenset(Folder(authors_library.path).copy_to(self.library.path))
