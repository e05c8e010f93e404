"""Finding `--baseline last`, and saying what `--record` did."""

from composite_widget.analysis.recorded_run import LAST, RecordedRun
from composite_widget.api.library import Library
from composite_widget.results.record import Record
from composite_widget.text.phrases import count


def last_run(library: Library, name: str) -> tuple[Record, str]:
    """The newest whole run that passed its gates, and a note that says which it is."""
    runs = library.runs(name)
    at = runs.last_at
    newer = [why for run_id, why in runs.problems.items() if at is None or run_id > runs.ids[at]]
    unread = f" Left out: {count(len(newer), 'newer run')}. {newer[-1]}" if newer else ""
    if at is None:
        found = runs.sentence if not runs else f"No recorded run of {name} is whole and passed."
        raise ValueError(
            f"There is no {LAST} run in {library.path}. {found}{unread} Run once with --record "
            "NAME and no --baseline, or in Python record a result with passed=True."
        )
    run = runs.entries[at]
    commit = f" at commit {run.commit}" if run.commit else ""
    said = f"The baseline is {run.name}, recorded {run.time:%Y-%m-%d %H:%M} UTC{commit}."
    return runs[at].record, said + unread


def recorded_sentence(run: RecordedRun) -> str:
    if run.can_be_last:
        return f"Recorded as {run.name}, which is now “{LAST}”."
    if run.is_whole and run.passed is None:
        return (
            f"Recorded as {run.name}. The app crashed, so it becomes “{LAST}” only if it holds a "
            "gate, such as --min-pass-rate."
        )
    return (
        f"Recorded as {run.name} ({run.standing}). Only a whole run that passes becomes “{LAST}”."
    )
