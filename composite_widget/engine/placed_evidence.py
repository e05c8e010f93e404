"""A reply's evidence, moved from the text that the judge was shown to the row's own cells."""

from collections.abc import Callable, Iterable
from functools import cache

from composite_widget.scoring.cells import Evidence, Support
from composite_widget.values.text_map import TextMap


def placed(evidence: Iterable[Evidence], map_of: Callable[[str], TextMap]) -> tuple[Evidence, ...]:
    """`map_of` gives a variable's map. A quote that covers several turns or items is split."""
    map_of, entries = cache(map_of), []
    for entry in evidence:
        if (passage := entry.passage) and passage.start is not None and passage.end is not None:
            place = map_of(passage.variable).in_cell(passage.start, passage.end)[0]
            entry = entry._replace(passage=Support(variable=passage.variable, **place._asdict()))
        if entry.variable is None or entry.start is None or entry.end is None:
            entries.append(entry)
            continue
        places = map_of(entry.variable).in_cell(entry.start, entry.end)
        entries += [entry._replace(**place._asdict()) for place in places]
    return tuple(entries)
