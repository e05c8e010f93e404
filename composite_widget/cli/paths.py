"""Keep what `run` writes from destroying what it reads."""

import os
from argparse import Namespace
from pathlib import Path

from composite_widget.api.result import output_suffix


def is_same_file(first: str, second: str | None) -> bool:
    """However either is spelled: relative, through a link, or in another case."""
    if second is None:
        return False
    one, other = (Path(path).expanduser().resolve() for path in (first, second))
    return one.samefile(other) if one.exists() and other.exists() else one == other


def check_junit_path(arguments: Namespace) -> None:
    others = {
        "the input file": [arguments.file],
        "the baseline": [arguments.baseline],
        "the result to reuse": [arguments.reuse],
        "also given to --out": arguments.out,
    }
    for what, paths in others.items():
        if any(is_same_file(arguments.junit, path) for path in paths):
            raise ValueError(f"{arguments.junit} is {what}. Give --junit another path.")
    _check_writable(arguments.junit)


def check_out_paths(arguments: Namespace) -> None:
    for path in arguments.out:
        suffix = output_suffix(path)
        if is_same_file(path, arguments.file):
            raise ValueError(f"{path} is the input file. Write the output to another path.")
        results = (arguments.baseline, arguments.reuse)
        if suffix != ".parquet" and any(is_same_file(path, result) for result in results):
            raise ValueError(f"{path} is a result that this run reads. Give --out another path.")
        _check_writable(path)


def _check_writable(name: str) -> None:
    path = Path(name).expanduser()
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{name} cannot be written. Choose another path.")
