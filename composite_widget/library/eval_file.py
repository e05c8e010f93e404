"""One version of an eval on disk: `vN.yaml`, and beside it a `.py` file for each check."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

from composite_widget.evals.base import Eval
from composite_widget.evals.child import DEFAULT_THRESHOLD
from composite_widget.evals.composite import Composite
from composite_widget.library import yaml_text
from composite_widget.library.atomic_write import write_text
from composite_widget.library.spec import FORMAT, Spec, check_format, from_spec
from composite_widget.text.errors import message_of


class UnreadableEval(ValueError):
    """A saved file that is corrupt, or refers to something that is gone."""


def write_eval(path: Path, spec: Spec) -> None:
    """The YAML is written last, so a version never exists without its sources."""
    for part in _eval_specs(spec):
        if "source" in part:
            part["file"] = _write_source(path.parent, part["name"], part.pop("source"))
    document = {"format": FORMAT, **spec}
    text = yaml_text.dump(document)
    if yaml_text.load(text.encode()) != document:
        raise ValueError(f"{spec['name']} holds a value that an eval file cannot keep.")
    write_text(path, text)


def read_eval(path: Path, pinned: Callable[[str, int], Eval]) -> Eval:
    """`pinned` gives the saved eval that a child refers to."""

    def expand(spec: Spec) -> Spec | Eval:
        if "saved" in spec:
            if not isinstance(spec.get("version"), int):
                raise ValueError(f"the child {spec['saved']} needs a version")
            return pinned(str(spec["saved"]), spec["version"])
        if "source" in spec:
            raise ValueError("YAML holds no code; put the source in a .py file beside it")
        if "file" in spec:
            spec["source"] = _read_source(path.parent, str(spec.pop("file")))
        return spec

    try:
        found, document = _read_document(path)
        definition = from_spec(document, expand)
        return _from_format_1(definition) if found == 1 else definition
    except (ValueError, OSError) as error:
        raise UnreadableEval(f"{path} cannot be read: " + message_of(error)) from None


def pinned_names(path: Path) -> set[str]:
    """The saved evals that a version refers to. One that cannot be read refers to none."""
    try:
        return {part["saved"] for part in _eval_specs(_read_document(path)[1]) if "saved" in part}
    except (ValueError, OSError, TypeError, KeyError, AttributeError):
        return set()


def _from_format_1(definition: Eval) -> Eval:
    """Format 1 wrote 0.5 on a nested composite whether or not anybody had chosen it."""
    if not isinstance(definition, Composite) or definition.version:  # A pinned one is up to date.
        return definition
    children = [
        child.replace(
            eval=_from_format_1(child.eval),
            threshold=None if child.threshold == DEFAULT_THRESHOLD else child.threshold,
        )
        for child in definition.children
    ]
    return definition.replace(children=children, child_type=definition.child_type)


def _read_document(path: Path) -> tuple[int, Spec]:
    with path.open("rb") as file:
        document = yaml_text.load(file.read(yaml_text.MAX_BYTES + 1))
    found = document.pop("format", None) if isinstance(document, dict) else None
    if not isinstance(found, int):
        raise ValueError(f"an eval file starts with `format: {FORMAT}`")
    check_format(found)
    return found, dict(document)


def _eval_specs(spec: Spec) -> Iterator[Spec]:
    yield spec
    for child in spec.get("children", ()):
        yield from _eval_specs(child["eval"])


def _write_source(folder: Path, name: str, source: str) -> str:
    """Named by its content, so versions with the same code share a file."""
    digest = sha256(source.encode()).hexdigest()
    for length in range(8, len(digest) + 1):
        path = folder / f"{name}_{digest[:length]}.py"
        if not path.exists():
            write_text(path, source)
        if path.read_bytes() == source.encode():
            break
    return path.name


def _read_source(folder: Path, name: str) -> str:
    if Path(name).name != name or not name.endswith(".py"):
        raise ValueError(f"a check's file is a .py file in the same folder, not {name!r}")
    return (folder / name).read_text(encoding="utf-8-sig")
