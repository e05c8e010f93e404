"""`composite-widget run`: score a file, write the outputs, and judge the gates."""

import contextlib
import dataclasses
import json
import math
import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

import pandas as pd

from composite_widget.analysis.comparison import require_same_rule
from composite_widget.analysis.gates import gates_for, stopping_rule
from composite_widget.analysis.given_labels import read_labels
from composite_widget.analysis.grouping import column, slices_of
from composite_widget.analysis.recorded_run import LAST
from composite_widget.analysis.summary import require_fixed_size
from composite_widget.api.library import Library
from composite_widget.api.result import Result, output_suffix
from composite_widget.api.run_history import run_metadata, run_name
from composite_widget.api.runner import RunArguments, finished, planned
from composite_widget.cli.advice import FLAGS, explained, flag, with_flags
from composite_widget.cli.app_flag import AppRun, check_app_flags, keeping_on_error
from composite_widget.cli.arguments import HOLDS
from composite_widget.cli.outcome import Baseline, RunOutcome, unfinished_junit
from composite_widget.cli.recording import last_run
from composite_widget.engine.mapping import MappingError
from composite_widget.engine.run import as_composite
from composite_widget.evals.base import Eval
from composite_widget.evals.composite import Composite
from composite_widget.evals.model import Model
from composite_widget.evals.model_options import merged
from composite_widget.evals.panel import as_model_or_panel, single_models, with_each_model
from composite_widget.evals.row_value import col
from composite_widget.evals.validation import number_between
from composite_widget.library.run_folder import RunFolder
from composite_widget.models.connect import named_model
from composite_widget.report.provenance_text import crashed_rows
from composite_widget.runtime.atomic_write import write_text
from composite_widget.scoring.sequential import Gate, StoppingRule
from composite_widget.sources.tables import read_table

_TRACE_WORDS = ("span", "trace", "observations", "batches")
_READING = ("sheet", "header_row", "delimiter", "encoding", "decimal", "quoting", "text_columns")

# Model options whose repeats add up.
_MERGED = {"model_params", "header_env"}


def run(arguments: Namespace) -> int:
    junit = None if arguments.estimate else arguments.junit
    if not junit:
        return _run(arguments)
    # However this run ends, an earlier one's verdict must not stand for it.
    _check_junit_path(arguments)
    write_text(junit, unfinished_junit(arguments.name))
    try:
        return _run(arguments)
    except ValueError as error:
        write_text(junit, unfinished_junit(arguments.name, explained(error)))
        raise


def _run(arguments: Namespace) -> int:
    # A mistake in any argument is found here, before money is spent.
    found = Library(arguments.library).get(arguments.name, arguments.version)
    run_arguments = _run_arguments(arguments, found)
    composite = as_composite(found, run_arguments["params"])
    gates = _gates(arguments, composite)
    stopping = _stopping(arguments, composite, gates)
    _check_out_paths(arguments)
    _check_recording(arguments, composite)
    for name, most in (("max_cost", math.inf), ("max_drop", 1)):
        if (value := getattr(arguments, name)) is not None:
            number_between(value, 0, most, flag(name))
    check_app_flags(arguments)
    frame, baseline = _read(arguments), _baseline(arguments, composite)
    score = partial(_score, arguments, found, run_arguments, gates, stopping, baseline)
    if arguments.app is None:
        return score(frame, dict(arguments.map), None)
    app = AppRun(arguments, frame, composite)

    def try_out(stand_in: pd.DataFrame, mapping: Mapping[str, str]) -> None:
        ready = planned(found, stand_in, mapping, run_arguments)
        if baseline and len(stand_in):
            require_same_rule(baseline.record, ready.snapshot())

    rows = app.rows(try_out)
    with keeping_on_error(rows):
        return score(rows, app.mapping, app.stopped)


def _score(
    arguments: Namespace,
    found: Eval,
    run_arguments: RunArguments,
    gates: list[Gate],
    stopping: StoppingRule | None,
    baseline: Baseline | None,
    frame: pd.DataFrame,
    mapping: dict[str, str],
    stopped: str | None,
) -> int:
    """If the app was `stopped`, nothing is scored, and the outputs keep what it had answered."""
    for name in filter(None, (arguments.by, arguments.labels, *arguments.on)):
        column(frame, name)
    _check_slices(arguments, frame, gates)
    if len(frame) and (baseline or arguments.labels):
        with _suggesting_traces(frame):
            unscored = planned(found, frame, mapping, run_arguments).snapshot()
        if baseline:
            baseline.decide(baseline.compared_with(unscored))
        if arguments.labels:
            read_labels(unscored, arguments.labels)

    if arguments.estimate:
        with _suggesting_traces(frame):
            estimate = planned(found, frame, mapping, run_arguments, stopping=stopping).estimate()
        as_json = json.dumps(dataclasses.asdict(estimate), indent=2)
        print(as_json if arguments.json else with_flags(estimate.as_text()))
        return HOLDS
    sys.path.append(str(Path.cwd()))  # A saved check may import the project's own modules.
    # Standard output is for the outcome alone.
    with _suggesting_traces(frame), contextlib.redirect_stdout(sys.stderr):
        ready = planned(found, frame, mapping, run_arguments, stopping=stopping)
        if stopped:
            ready.stop(stopped)
        result = finished(ready, found, run_arguments, FLAGS)
    outcome = _conclude(arguments, result, gates, baseline)
    print(json.dumps(outcome.as_json(), indent=2) if arguments.json else outcome.text())
    return outcome.exit_code


@contextlib.contextmanager
def _suggesting_traces(frame: pd.DataFrame) -> Iterator[None]:
    """Suggest --traces when a variable has no column and the columns are those of an export."""
    try:
        yield
    except MappingError as error:
        names = " ".join(map(str, frame.columns)).lower()
        if error.variable and any(word in names for word in _TRACE_WORDS):
            raise ValueError(f"{explained(error)} For a trace export, add --traces.") from None
        raise


def _conclude(
    arguments: Namespace, result: Result, gates: list[Gate], baseline: Baseline | None
) -> RunOutcome:
    """Judge the gates and write the files."""
    reports = [path for path in arguments.out if output_suffix(path) == ".html"]
    next_baselines = [path for path in arguments.out if _is_same_file(path, arguments.baseline)]
    # Scores are written first, so that nothing after this can lose them.
    for path in arguments.out:
        if path not in reports + next_baselines:
            result.export(path)
    outcome = RunOutcome(result, gates, baseline, arguments.by, arguments.labels, arguments.gate_by)
    if arguments.record is not None and len(result):
        library, metadata = Library(arguments.library), dict(arguments.metadata)
        passed: bool | None = outcome.exit_code == HOLDS
        if passed and not (gates or baseline) and crashed_rows(result.record):
            passed = None  # With no gate, nobody has said how many crashes a baseline may have.
        outcome.recorded = library.record(result, arguments.record, metadata, passed=passed)
    for path in next_baselines:
        if outcome.exit_code == HOLDS and not result.stopped:
            result.export(path)
        else:
            print(
                f"{path} is the baseline, and was kept: only a finished run that holds every "
                "gate replaces it.",
                file=sys.stderr,
            )
    for path in reports:
        outcome.write_report(path, rows=not arguments.no_rows)
    if arguments.junit:
        write_text(arguments.junit, outcome.as_junit())
    return outcome


def _run_arguments(arguments: Namespace, found: Eval) -> RunArguments:
    model, confirmed = _models(arguments)
    return RunArguments(
        model=model,
        confirm=confirmed,
        media=arguments.media,
        cache=not arguments.no_cache,
        max_cost=arguments.max_cost,
        verdict_only=arguments.verdict_only,
        reuse=arguments.reuse,
        params=_parameters(found, arguments),
    )


def _models(arguments: Namespace) -> tuple[Model | None, list[Model]]:
    """The --model and the --confirm models. An address or a key is given to just one of them."""
    model = named_model(arguments.model)
    agreed = (single_models(as_model_or_panel(text)) for text in arguments.confirm)
    confirmed = {single.name: single for singles in agreed for single in singles}
    own: dict[str, dict[str, Any]] = {
        name: {} for name in (*confirmed, *(single.name for single in single_models(model)))
    }
    limits = ("concurrency", "requests_per_minute", "timeout")
    details = {name: value for name in limits if (value := getattr(arguments, name)) is not None}
    for name, price in arguments.price:
        if name is not None and name not in own:
            raise ValueError(f"--price names {name}, which is in neither --model nor --confirm.")
        (details if name is None else own[name])["price"] = price
    for option in ("base_url", "api_key_env", "model_params", "header_env"):
        for text in getattr(arguments, option):
            name, equals, value = text.partition("=")
            given, value = (own[name], value) if equals and name in own else (details, text)
            given[option] = [*given.get(option, ()), value] if option in _MERGED else value
    for name in _meant_by(details.keys(), limits, model, list(confirmed)):
        both = {
            key: details[key] + own[name][key]
            for key in _MERGED & details.keys() & own[name].keys()
        }
        own[name] |= details | both
    for given in own.values():
        given["params"] = reduce(
            merged, map(_model_params, given.pop("model_params", ())), dict[str, Any]()
        )
        given["headers"] = dict(map(_header, given.pop("header_env", ())))
    if arguments.batch:
        for name in _batched(list(own)):
            own[name]["batch"] = True
    return (
        model and with_each_model(model, lambda single: single.replace(**own[single.name])),
        [each.replace(**own[name]) for name, each in confirmed.items()],
    )


def _batched(names: list[str]) -> list[str]:
    """The models that --batch is for: all that have batch jobs, or else all, to be refused."""
    if not names:
        raise ValueError("--batch needs --model or --confirm.")
    return [name for name in names if Model(name).has_batches] or names


def _model_params(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(params := json.loads(text), dict):
            return params
    raise ValueError(
        """--model-params takes a JSON object, such as '{"reasoning_effort": "low"}', after """
        "any MODEL= that is in --model or --confirm."
    )


def _header(text: str) -> tuple[str, str]:
    """A header's value comes from the environment, since others can read a command line."""
    header, _, variable = text.partition(":")
    if not (value := os.environ.get(variable.strip(), "")):
        # What was typed may be the value itself, so it is not repeated.
        raise ValueError(
            "--header-env takes HEADER:NAME, where NAME is an environment variable that is set."
        )
    return header.strip(), value


def _meant_by(
    given: Collection[str], limits: Collection[str], model: Model | None, confirmed: list[str]
) -> list[str]:
    """The models that options with no `MODEL=` are for. Only limits can be for several."""
    singles = single_models(model)
    hosted = [single for single in singles if not single.is_embedded]
    names = list(dict.fromkeys(s.name for s in hosted or singles)) if model else confirmed
    for option in given:
        if len(names) != 1 and not (model and option in limits):
            needs = (
                "does not say which model it is for"
                if model
                else "needs --model, or just one --confirm"
            )
            raise ValueError(
                f"{flag(option)} {needs}. For one of several, write --base-url MODEL=URL, "
                "--api-key-env MODEL=NAME or --price MODEL=INPUT,OUTPUT, and so on."
            )
    return names


def _parameters(found: Eval, arguments: Namespace) -> dict[str, Any]:
    typed = {name: _parameter(found, name, text) for name, text in arguments.param}
    for name in typed.keys() & dict(arguments.param_column):
        raise ValueError(f"{name} is given by both --param and --param-column. Keep one.")
    return typed | {name: col(column) for name, column in arguments.param_column}


def _parameter(found: Eval, name: str, text: str) -> Any:
    """A --param's value: as typed if the parameter takes text, and otherwise read as JSON."""
    if found.params_schema()["properties"].get(name, {}).get("type") == "string":
        return text
    try:
        return json.loads(text)
    except ValueError:
        return text


def _gates(arguments: Namespace, composite: Composite) -> list[Gate]:
    per_child = dict(arguments.min_pass_rate)
    return gates_for(composite, per_child.pop(None, None), per_child)


def _check_slices(arguments: Namespace, frame: pd.DataFrame, gates: list[Gate]) -> None:
    if arguments.gate_by is None:
        return
    if not gates and arguments.baseline is None:
        raise ValueError("--gate-by needs --min-pass-rate or --baseline, to hold each slice to.")
    slices_of(frame, arguments.gate_by)


def _stopping(arguments: Namespace, composite: Composite, gates: list[Gate]) -> StoppingRule | None:
    if not arguments.stop_early:
        if arguments.seed is not None:
            raise ValueError("--seed needs --stop-early.")
        return None
    if arguments.baseline:
        raise ValueError(
            "--stop-early cannot go with --baseline, which answers for every row of the baseline. "
            "Leave out one of the two."
        )
    if arguments.gate_by is not None:
        raise ValueError(
            "--stop-early cannot go with --gate-by: a sample that settles the overall rate may "
            "hold few rows of a slice, or none. Leave out one of the two."
        )
    if not gates:
        raise ValueError("--stop-early needs --min-pass-rate, to know when to stop.")
    if any(_is_same_file(path, arguments.reuse) for path in arguments.out):
        raise ValueError(
            f"With --stop-early, a sample would replace {arguments.reuse}, the result to reuse. "
            "Give --out another path."
        )
    return stopping_rule(composite, gates, arguments.seed or 0, verdict_only=arguments.verdict_only)


def _read(arguments: Namespace) -> pd.DataFrame:
    if arguments.traces or arguments.level:
        from composite_widget.sources.traces import read_traces

        return read_traces(arguments.file, level=arguments.level or "trace")
    given = {
        name: value for name in _READING if (value := getattr(arguments, name)) not in (None, [])
    }
    return read_table(arguments.file, **given)


def _baseline(arguments: Namespace, composite: Composite) -> Baseline | None:
    if arguments.baseline is None:
        if (
            arguments.on
            or arguments.trials
            or arguments.allow_missing
            or arguments.max_drop is not None
        ):
            raise ValueError("--on, --trials, --max-drop and --allow-missing need --baseline.")
        if arguments.only_detectable:
            raise ValueError("--only-detectable needs --baseline.")
        return None
    source = ""
    if arguments.baseline == LAST:
        before, source = last_run(Library(arguments.library), composite.name)
    else:
        before = Result.load(arguments.baseline).record
    require_fixed_size(before, "A baseline")
    return Baseline(
        before,
        arguments.on or None,
        arguments.trials or bool(arguments.on and (arguments.app_trials or 1) > 1),
        arguments.max_drop or 0.0,
        arguments.allow_missing,
        source=source,
        by=arguments.gate_by,
        only_detectable=arguments.only_detectable,
    )


def _is_same_file(first: str, second: str | None) -> bool:
    """Whether two paths name one file, even through a link or in another case."""
    if second is None:
        return False
    one, other = (Path(path).expanduser().resolve() for path in (first, second))
    return one.samefile(other) if one.exists() and other.exists() else one == other


def _check_junit_path(arguments: Namespace) -> None:
    others = {
        "the input file": [arguments.file],
        "the baseline": [arguments.baseline],
        "the result to reuse": [arguments.reuse],
        "also given to --out": arguments.out,
    }
    for what, paths in others.items():
        if any(_is_same_file(arguments.junit, path) for path in paths):
            raise ValueError(f"{arguments.junit} is {what}. Give --junit another path.")
    _check_writable(arguments.junit)


def _check_out_paths(arguments: Namespace) -> None:
    """Refuse an output that would overwrite something that this run reads."""
    for path in arguments.out:
        suffix = output_suffix(path)
        if _is_same_file(path, arguments.file):
            raise ValueError(f"{path} is the input file. Write the output to another path.")
        results = (arguments.baseline, arguments.reuse)
        if suffix != ".parquet" and any(_is_same_file(path, result) for result in results):
            raise ValueError(f"{path} is a result that this run reads. Give --out another path.")
        _check_writable(path)


def _check_recording(arguments: Namespace, composite: Composite) -> None:
    if arguments.record is None:
        if arguments.metadata:
            raise ValueError("--metadata needs --record.")
        return
    run_name(arguments.record)
    run_metadata(dict(arguments.metadata))
    _check_writable(str(RunFolder(Library(arguments.library).path, composite.name).path / "run"))


def _check_writable(name: str) -> None:
    path = Path(name).expanduser()
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{name} cannot be written. Choose another path.")
