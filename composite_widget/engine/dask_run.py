"""Run a composite on each partition of a Dask frame, when that frame is computed."""

import re
import uuid
import warnings
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import pandas as pd
from dask.dataframe.dask_expr import _collection

from composite_widget.engine.batch_use import refuse_batches
from composite_widget.engine.dask_limits import SharedLimits
from composite_widget.engine.judges import model_for
from composite_widget.engine.mapping import Mapper
from composite_widget.engine.options import RunOptions
from composite_widget.engine.plan import plan
from composite_widget.engine.run import Run
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.evals.panel import with_each_model
from composite_widget.models.connect import named_model
from composite_widget.models.providers.endpoint import for_another_process
from composite_widget.models.providers.sender import SHARED_GATE
from composite_widget.results.table import to_frame
from composite_widget.runtime.blocking import run_blocking
from composite_widget.values.cell_match import Census
from composite_widget.values.objects import without_padding
from composite_widget.values.series import object_series

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def run_on_dask(composite: Composite, frame: Any, options: RunOptions) -> Any:
    """A lazy frame shaped like `to_frame()`. What is wrong for every row is raised now."""
    if frame.ndim != 2:
        raise ValueError("Pass a Dask DataFrame. A Series becomes one with .to_frame('output').")
    model = named_model(options.model)
    frame = _with_cells_kept(frame)
    if any(type(step).__name__.startswith("ReadParquet") for step in frame.expr.walk()):
        frame = frame.map_partitions(_unpadded, meta=frame._meta)
    empty = frame._meta
    for task in plan(composite, Mapper(empty), 0, options.mapping, model):
        for leaf in task.leaves():
            if isinstance(leaf.child.eval, Judge):
                allowed = model_for(leaf.child.eval, leaf.model, options)
                refuse_batches([allowed], "On Dask each partition would wait for a job of its own")
    unscored = Run(composite, empty, options)
    shape = to_frame(unscored.snapshot())
    options = replace(
        options,
        model=model and _for_a_worker(model),
        confirm=list(map(_for_a_worker, options.confirm)),
        max_cost=options.max_cost and options.max_cost / frame.npartitions,
        is_partition=True,
    )
    try:
        job = cloudpickle.dumps((_with_addresses(composite), options))
    except Exception as error:
        raise ValueError(
            f"{composite.name} cannot be sent to Dask's workers: {error}. If a check uses a "
            "connection, lock or open file, have it make that inside the function."
        ) from error
    counts = [_census_of_partitions(frame, list(unscored.census))] if unscored.census else []
    return frame.map_partitions(_ScorePartition(job, shape.shape[1]), *counts, meta=shape)


def _census_of_partitions(frame: Any, columns: list[str]) -> Any:
    """One small partition that every other is given, since no partition alone can say whether a
    condition's column is a flag."""
    read = [c for c in frame.columns if any(f"{name}.".startswith(f"{c}.") for name in columns)]
    meta = _census(frame._meta, columns).iloc[:0]
    counted = frame[read].map_partitions(_census, columns, meta=meta, clear_divisions=True)
    return counted.repartition(npartitions=1)


def _census(partition: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    mapper = Mapper(partition, is_partition=True)
    return pd.DataFrame([Census.of(mapper.values(name)) for name in columns], index=columns)


@dataclass(frozen=True)
class _ScorePartition:
    job: bytes = field(repr=False)  # The composite and the options, as they were at `run`.
    columns: int  # How many Dask was told to expect.
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    __name__ = "composite_widget"  # What Dask's dashboard calls the tasks.

    def __dask_tokenize__(self) -> str:
        return self.name

    def __call__(self, partition: pd.DataFrame, counts: pd.DataFrame | None = None) -> pd.DataFrame:
        composite, options = cloudpickle.loads(self.job)
        totals = () if counts is None else counts.groupby(level=0).sum().itertuples()
        options = replace(options, census={name: Census(*sums) for name, *sums in totals})
        with closing(SharedLimits()) as limits:
            before = SHARED_GATE.set(limits.gate)
            try:
                record = run_blocking(Run(composite, partition, options).execute())
            finally:
                SHARED_GATE.reset(before)
        if record.stopped:
            warnings.warn(f"A partition has unknown scores. {record.stopped}", stacklevel=1)
        scored = to_frame(record)
        if scored.shape[1] != self.columns:
            raise ValueError(
                "A check returned cw.NOT_APPLICABLE from a function that it calls. Dask needs its "
                "columns ahead of the run, so write cw.NOT_APPLICABLE in the check's own body."
            )
        return scored


def _with_cells_kept(frame: Any) -> Any:
    """Dask prints lists and dicts as text as it loads them. This leaves them as they were."""
    new_collection: Any = _collection.new_collection  # type: ignore[attr-defined]
    expression = frame.expr
    for step in frame.expr.walk():
        if type(step).__name__ == "ArrowStringConversion":
            source, sample = step.frame, step.frame._meta
        elif type(step).__name__ == "FromPandas" and step.pyarrow_strings_enabled:
            source = step.substitute_parameters({"pyarrow_strings_enabled": False})
            sample = step.frame._data
        else:
            continue
        if sample.ndim == 2 and (kept := _columns_of_objects(sample)):
            # The other columns keep the types that the user's own steps were written for.
            others = {name: kind for name, kind in step._meta.dtypes.items() if name not in kept}
            expression = expression.substitute(step, new_collection(source).astype(others).expr)
    return new_collection(expression)


def _columns_of_objects(frame: pd.DataFrame) -> set[Any]:
    """Those that may hold more than text that Arrow can store."""
    return {
        name
        for name, cells in frame.items()
        if cells.dtype == object and (cells.empty or not all(map(_is_whole_text, cells.dropna())))
    }


def _is_whole_text(cell: object) -> bool:
    return isinstance(cell, str) and (cell.isascii() or not _HALF_A_CHARACTER.search(cell))


def _unpadded(partition: pd.DataFrame) -> pd.DataFrame:
    """Parquet gave each dict the keys of all the others."""
    partition = partition.copy(deep=False)
    for name, cells in partition.items():
        if cells.dtype == object:
            plain = (without_padding(c) if pd.api.types.is_list_like(c) else c for c in cells)
            partition[name] = object_series(plain).set_axis(partition.index)
    return partition


def _for_a_worker(model: Model) -> Model:
    return with_each_model(model, for_another_process)


def _with_addresses(composite: Composite) -> Composite:
    children = [
        child.replace(
            eval=_with_addresses(child.eval) if isinstance(child.eval, Composite) else child.eval,
            model=child.model and _for_a_worker(child.model),
        )
        for child in composite.children
    ]
    return composite.replace(children=children)
