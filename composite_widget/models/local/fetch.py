"""Get a model from the Hugging Face hub, once, as a GGUF file in the user's cache folder."""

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
from tqdm import tqdm

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.local import convert
from composite_widget.models.local.source import FileSource, HubSource, Source
from composite_widget.runtime.control import OnSetup

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
# Fastest on a CPU first.
_PRECISIONS = ("q4_0", "q4_k_m", "q4_k", "q5_k", "q6_k", "q8_0")
_PART = re.compile(r"-\d{5}-of-\d{5}")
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
    digest = hashlib.sha256(source.identity.encode()).hexdigest()[:12]
    folder = models_folder() / f"{source.repository.replace('/', '--')}-{digest}"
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


def _fetch(source: HubSource, folder: Path, on_setup: OnSetup) -> Path:
    on_setup(f"Looking up {source.name}", 0, 1)
    names = _list_files(source)
    weights = [name for name in names if re.fullmatch(r"model[^/]*\.safetensors", name)]
    if parts := choose_gguf(names, source.file):
        path = _download(source, parts, on_setup, folder)[0]
    elif weights and not source.file and {"config.json", "tokenizer.json"} <= set(names):
        path = _converted(source, names, weights, folder, on_setup)
    else:
        wanted = source.file or "GGUF file, nor a checkpoint that can be converted"
        raise ModelUnusable(f"{source.repository} has no {wanted}.")
    (folder / "ready").write_text(path.relative_to(folder).as_posix(), "utf-8")
    return path


def choose_gguf(names: Sequence[str], wanted: str) -> list[str]:
    """One model's files, in order: a large one comes in parts."""
    models = [name for name in names if name.lower().endswith(".gguf") and "mmproj" not in name]
    preferred = [name for bits in _PRECISIONS for name in sorted(models) if bits in name.lower()]
    chosen = wanted or next(iter(preferred + models), "")
    return sorted(name for name in models if _PART.sub("", name) == _PART.sub("", chosen))


def _converted(
    source: HubSource, names: list[str], weights: list[str], folder: Path, on_setup: OnSetup
) -> Path:
    descriptions = [name for name in _DESCRIPTIONS if name in names]
    checkpoint = _download(source, descriptions, on_setup)[0].parent
    convert.check_convertible(checkpoint)
    files = _download(source, weights, on_setup, spare=_CONVERTED_SHARE)
    _need_space(folder, int(_CONVERTED_SHARE * sum(file.stat().st_size for file in files)))
    unfinished = folder / "model.unfinished"
    try:
        convert.convert(
            checkpoint,
            unfinished,
            lambda done, total: on_setup(f"Converting {source.name} ({_size(total)})", done, total),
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

    def get(name: str, **options: Any) -> Any:
        try:
            return hub.hf_hub_download(
                source.repository, name, revision=source.revision, local_dir=folder, **options
            )
        except Exception as error:
            raise _unreachable(source, error) from error

    done = 0

    def report(size: int) -> None:
        nonlocal done
        done += size
        on_setup(f"Downloading {source.name} ({_size(total)})", min(done, total), total)

    reporter = download_reporter(report)
    plans = [get(name, dry_run=True) for name in names]
    total = sum(plan.file_size for plan in plans if plan.will_download)
    _need_space(folder or Path(hub.constants.HF_HUB_CACHE), int(total * (1 + spare)))
    return [Path(get(name, tqdm_class=reporter)) for name in names]


def _need_space(folder: Path, size: int) -> None:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < size:
        raise ModelUnusable(
            f"The embedded model needs {_size(size)} in {folder}, where {_size(free)} is free. "
            "Make room, or choose a hosted model."
        )


def _unreachable(source: HubSource, error: Exception) -> ModelUnusable:
    # The hub's own messages hold addresses, which may be a private mirror's.
    status = getattr(getattr(error, "response", None), "status_code", None)
    cause = f"it answered {status}" if status else type(error).__name__
    return ModelUnusable(
        f"Could not get {source.name} from the Hugging Face hub ({cause}). Check the name and "
        "your connection, or use a file you have: local:/path/to/model.gguf."
    )


def _size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def download_reporter(on_bytes: Callable[[int], None]) -> Any:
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
