"""Refusing to score an answer that the data already held, where the app has made a new one."""

from collections.abc import Mapping, Sequence

from composite_widget.engine.mapping import ALIASES, Mapper, MappingError
from composite_widget.engine.task import Task

_ANSWERS = ("output", *ALIASES["output"])
_CONVERSATIONS = ("conversation", *ALIASES["conversation"])


def refuse_earlier_answers(
    leaves: Sequence[Task], mapper: Mapper, given: Mapping[str, str]
) -> None:
    """Raise for a child that reads an earlier answer and not the app's.

    The run's mapping can ask for that. So can a child's own, beside a child that reads the app's.
    """
    blind = [leaf for leaf in leaves if not _reads_the_apps_answer(leaf, mapper)]
    for leaf in blind:
        for variable, values in leaf.inputs.items():
            column = values.column
            if variable not in _ANSWERS + _CONVERSATIONS or not mapper.predates_the_app(column):
                continue
            # The mapper has already refused any other way to an earlier `output`.
            is_own = variable == "output" or variable in leaf.child.mapping
            is_asked_for = bool(given.get(variable)) and mapper.find(given[variable]) == column
            if is_asked_for or (is_own and len(blind) < len(leaves)):
                continue
            problem = (
                f"{leaf.child.name} reads {variable} from {column!r}, which the data had before "
                "the app was run, and does not read the app's answer."
            )
            candidates = ["output", column] if variable in _ANSWERS else [column]
            if is_own:
                raise MappingError(f"{problem} Change that child's mapping.", "", candidates)
            if variable in _CONVERSATIONS:
                problem += f" Have the app return {column!r}, unless the earlier one is meant."
            raise MappingError(problem, variable, candidates)


def _reads_the_apps_answer(leaf: Task, mapper: Mapper) -> bool:
    return any(
        mapper.is_generated(values.column)
        for variable, values in leaf.inputs.items()
        if variable not in ("context", "latency")
    )
