"""Get a model from the Hugging Face hub, once. A language model is kept as a GGUF file."""

import hashlib
import io
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import filelock
import huggingface_hub as hub
import platformdirs
from huggingface_hub import constants
from tqdm import tqdm

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.local import convert
from composite_widget.models.local.source import FileSource, HubSource, Source
from composite_widget.runtime.control import OnSetup
from composite_widget.text.phrases import file_size

_TOKENIZER = "tokenizer.json"
_DESCRIPTIONS = ("config.json", _TOKENIZER, "tokenizer_config.json", "chat_template.jinja")
# Fastest on a CPU first.
_PRECISIONS = ("q4_0", "q4_k_m", "q4_k", "q5_k", "q6_k", "q8_0")
_PART = re.compile(r"-\d{5}-of-(\d{5})")
# Four bits and their scales against sixteen, with room for the wider output layer.
_CONVERTED_SHARE = 0.4


def models_folder() -> Path:
    return platformdirs.user_cache_path("composite-widget") / "models"


def gguf_path(source: Source, on_setup: OnSetup) -> Path:
    if isinstance(source, FileSource):
        if not source.path.is_file():
            raise ModelUnusable(
                f"There is no model file {source.path}. "
                "Write local:/path/to/model.gguf, or local:OWNER/REPOSITORY for the hub."
            )
        return source.path
    folder = _folder(source)
    if found := _finished(folder):
        return found
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / "lock")
        while True:
            try:
                with lock.acquire(timeout=0.5):
                    return _finished(folder) or _fetch(source, folder, on_setup)
            except filelock.Timeout:
                on_setup(f"Waiting for another process to fetch {source.name}", 0, 1)
    except OSError as error:
        raise ModelUnusable(f"Cannot keep {source.name} in {folder}: {error.strerror}.") from error


def _finished(folder: Path) -> Path | None:
    """`ready` names the model's file, and is written last."""
    marker = folder / "ready"
    path = folder / marker.read_text("utf-8") if marker.exists() else folder
    return path if path.is_file() else None


def pinned_files(source: HubSource, names: Sequence[str], on_setup: OnSetup) -> list[Path]:
    """Files of one commit, in the hub's own cache. Those already there take no request."""
    if not is_cached(source, names):
        return _download(source, names, on_setup)
    return [_snapshot(source)[name] for name in names]


def is_cached(source: HubSource, names: Sequence[str]) -> bool:
    return _snapshot(source).keys() >= set(names)


def tokenizer_path(source: Source) -> Path | None:
    """The tokenizer alone, if the model has one apart from its weights. None if it cannot be had,
    or if the model is here already and can count without the network."""
    if isinstance(source, FileSource) or source.file:
        return None
    if _finished(_folder(source)) and not is_cached(source, [_TOKENIZER]):
        return None
    try:
        return pinned_files(source, [_TOKENIZER], lambda *progress: None)[0]
    except ModelUnusable:  # If the hub is out of reach, fetching the weights will say so.
        return None


def bytes_to_fetch(source: Source) -> int:
    """What `gguf_path` would download. It asks the hub only if the size is not known."""
    if isinstance(source, FileSource) or _finished(_folder(source)):
        return 0
    if source.size:
        return 0 if _is_whole(_model_files(list(_snapshot(source)), source)) else source.size
    try:
        names = _model_files(_list_files(source), source)
        return _missing_bytes(source, names, _folder(source) if choose_gguf(names, "") else None)
    except ModelUnusable:  # Then nothing can be downloaded.
        return 0


def _folder(source: HubSource) -> Path:
    digest = hashlib.sha256(source.identity.encode()).hexdigest()[:12]
    return models_folder() / f"{source.repository.replace('/', '--')}-{digest}"


def _snapshot(source: HubSource) -> dict[str, Path]:
    """The model's files that the hub's own cache holds, by name."""
    root = Path(constants.HF_HUB_CACHE, f"models--{source.repository.replace('/', '--')}")
    branch = root / "refs" / source.revision
    commit = branch.read_text().strip() if branch.is_file() else source.revision
    folder = root / "snapshots" / commit
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in files}


def _model_files(names: Sequence[str], source: HubSource) -> list[str]:
    """The weights among a repository's files: a GGUF's parts, or else a checkpoint's."""
    parts = choose_gguf(names, source.file)
    if parts or source.file or not {"config.json", _TOKENIZER} <= set(names):
        return parts
    return [name for name in names if re.fullmatch(r"model[^/]*\.safetensors", name)]


def _is_whole(parts: Sequence[str]) -> bool:
    numbered = _PART.search(parts[0]) if parts else None
    return len(parts) == (int(numbered[1]) if numbered else 1)


def _fetch(source: HubSource, folder: Path, on_setup: OnSetup) -> Path:
    on_setup(f"Looking up {source.name}", 0, 1)
    offline: dict[str, Path] = {}
    try:
        names = _list_files(source)
    except ModelUnusable:
        offline = _snapshot(source)
        names = list(offline)
        if not _is_whole(_model_files(names, source)):
            raise

    def get(wanted: Sequence[str], into: Path | None = None, spare: float = 0) -> list[Path]:
        if offline:
            return [offline[name] for name in wanted]
        return _download(source, wanted, on_setup, into, spare)

    weights = _model_files(names, source)
    if not weights:
        wanted = source.file or "GGUF file, nor a checkpoint that can be converted"
        raise ModelUnusable(f"{source.repository} has no {wanted}.")
    if choose_gguf(weights, ""):
        path = get(weights, folder)[0]
    else:
        checkpoint = get([name for name in _DESCRIPTIONS if name in names])[0].parent
        convert.check_convertible(checkpoint)
        path = _converted(source, get(weights, spare=_CONVERTED_SHARE), folder, on_setup)
    kept = path.relative_to(folder) if path.is_relative_to(folder) else path
    (folder / "ready").write_text(kept.as_posix(), "utf-8")
    return path


def choose_gguf(names: Sequence[str], wanted: str) -> list[str]:
    """One model's files, in order: a large one comes in parts."""
    models = [name for name in names if name.lower().endswith(".gguf") and "mmproj" not in name]
    preferred = [name for bits in _PRECISIONS for name in sorted(models) if bits in name.lower()]
    chosen = wanted or next(iter(preferred + models), "")
    return sorted(name for name in models if _PART.sub("", name) == _PART.sub("", chosen))


def _converted(source: HubSource, files: list[Path], folder: Path, on_setup: OnSetup) -> Path:
    _need_space(folder, int(_CONVERTED_SHARE * sum(file.stat().st_size for file in files)))
    unfinished = folder / "model.unfinished"
    try:
        convert.convert(
            files[0].parent,
            unfinished,
            lambda done, total: on_setup(
                f"Converting {source.name} ({file_size(total)})", done, total
            ),
        )
        return unfinished.replace(folder / "model.gguf")
    finally:
        unfinished.unlink(missing_ok=True)


def _list_files(source: HubSource) -> list[str]:
    try:
        listed = hub.model_info(source.repository, revision=source.revision).siblings
    except Exception as error:
        raise _unreachable(source, error) from error
    return [file.rfilename for file in listed or ()]


def _download(
    source: HubSource,
    names: Sequence[str],
    on_setup: OnSetup,
    folder: Path | None = None,
    spare: float = 0,
) -> list[Path]:
    """Into `folder`, or else the hub's own cache, where the files may be already."""
    done = 0

    def report(size: int) -> None:
        nonlocal done
        done += size
        on_setup(f"Downloading {source.name} ({file_size(total)})", min(done, total), total)

    reporter = _reporter(report)
    total = _missing_bytes(source, names, folder)
    _need_space(folder or Path(constants.HF_HUB_CACHE), int(total * (1 + spare)))
    return [Path(_get(source, name, folder, tqdm_class=reporter)) for name in names]


def _missing_bytes(source: HubSource, names: Sequence[str], folder: Path | None) -> int:
    plans = [_get(source, name, folder, dry_run=True) for name in names]
    return sum(plan.file_size for plan in plans if plan.will_download)


def _get(source: HubSource, name: str, folder: Path | None, **options: Any) -> Any:
    try:
        return hub.hf_hub_download(
            source.repository, name, revision=source.revision, local_dir=folder, **options
        )
    except Exception as error:
        raise _unreachable(source, error) from error


def _need_space(folder: Path, size: int) -> None:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < size:
        raise ModelUnusable(
            f"The embedded model needs {file_size(size)} in {folder}, where {file_size(free)} is "
            "free. Make room, or choose a hosted model."
        )


def _unreachable(source: HubSource, error: Exception) -> ModelUnusable:
    # The hub's own messages hold addresses, which may be a private mirror's.
    status = getattr(getattr(error, "response", None), "status_code", None)
    cause = f"it answered {status}" if status else type(error).__name__
    advice = (
        "Check your connection and run again."
        if source.size  # One of our own choosing.
        else "Check the name and your connection, or use a file you have: local:/path/model.gguf."
    )
    return ModelUnusable(
        f"Could not get {source.name} from the Hugging Face hub ({cause}). {advice}"
    )


def _reporter(on_bytes: Callable[[int], None]) -> Any:
    """A `tqdm_class` for the Hugging Face hub that reports each piece's size and draws nothing."""
    version = hub.__version__
    if version.startswith(("0.", "1.0.")):
        raise ModelUnusable(
            f"Downloading a model needs huggingface-hub 1.1 or later, and {version} is installed. "
            "Run: pip install --upgrade huggingface-hub"
        )

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": True})
            self.update(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            on_bytes(int(n or 0))

    return Reporter
