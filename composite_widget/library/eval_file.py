"""One version of an eval on disk: `vN.yaml`, and beside it a `.py` file for each check."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from composite_widget.evals.base import Eval
from composite_widget.evals.child import DEFAULT_THRESHOLD
from composite_widget.evals.composite import Composite
from composite_widget.library.spec import FORMAT, Spec, check_format, from_spec
from composite_widget.runtime.atomic_write import write_text
from composite_widget.text.errors import message_of

MAX_BYTES = 5_000_000
MAX_NESTING = 64


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # A block would turn these line breaks into plain ones, so they are escaped instead.
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError(f"a key is repeated in the block at line {node.start_mark.line + 1}")
        return mapping


def _as_typed(loader: _Loader, node: yaml.ScalarNode) -> str:
    return str(node.value)


def _boolean(loader: _Loader, node: yaml.ScalarNode) -> bool | str:
    """A typed `yes` or `no` is a label here, not a boolean."""
    return {"true": True, "false": False}.get(str(node.value).lower(), str(node.value))


_Loader.add_constructor("tag:yaml.org,2002:bool", _boolean)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _as_typed)


def dump_yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def load_yaml(data: bytes) -> Any:
    """Refuses what could take unbounded time or memory: aliases, deep nesting, a huge file."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"an eval file holds at most {MAX_BYTES:,} bytes")
    try:
        _refuse_unbounded(data)
        return yaml.load(data, _Loader)
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise ValueError(f"it is not valid YAML: {problem}") from None


def _refuse_unbounded(data: bytes) -> None:
    depth = 0
    for event in yaml.parse(data, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise ValueError("a YAML alias (*name) is not allowed; write the value out")
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} deep")


class UnreadableEval(ValueError):
    """A saved file that is corrupt, or refers to something that is gone."""


def write_eval(path: Path, spec: Spec) -> None:
    """Write one version. The YAML goes last, so a version never exists without its sources."""
    for part in _eval_specs(spec):
        if "source" in part:
            part["file"] = _write_source(path.parent, part["name"], part.pop("source"))
    document = {"format": FORMAT, **spec}
    text = dump_yaml(document)
    if load_yaml(text.encode()) != document:
        raise ValueError(f"{spec['name']} holds a value that an eval file cannot keep.")
    write_text(path, text)


def read_eval(path: Path, pinned: Callable[[str, int], Eval]) -> Eval:
    """The eval in a file. `pinned(name, version)` looks up a child that was saved on its own."""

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
        document = load_yaml(file.read(MAX_BYTES + 1))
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
    """Write a check's source and return the file's name. Equal sources share one file."""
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
