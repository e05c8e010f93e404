"""What a `local` model's name refers to. Nothing here touches the network."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from composite_widget.evals.model import Model
from composite_widget.models.connection import ModelUnusable

MODEL_VARIABLE = "COMPOSITE_WIDGET_LOCAL_MODEL"
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)((?:/\w[\w.-]*)*\.gguf)?", re.IGNORECASE)


@dataclass(frozen=True)
class FileSource:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def identity(self) -> str:
        """Changes when the file is replaced. It may be stored, so it does not show the path."""
        try:
            status = self.path.stat()
        except OSError as error:
            raise ModelUnusable(f"Cannot read the model {self.path}: {error.strerror}.") from None
        state = ascii((str(self.path), status.st_size, status.st_mtime_ns))
        return f"{self.name}@{hashlib.sha256(state.encode()).hexdigest()[:16]}"


@dataclass(frozen=True)
class HubSource:
    repository: str
    file: str = ""
    revision: str = "main"
    size: int = field(default=0, compare=False)  # Of the download in bytes, if it is known.

    @property
    def name(self) -> str:
        return f"{self.repository}/{self.file}".rstrip("/")

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.revision}"


Source = FileSource | HubSource

# The measured figures are of these weights.
DEFAULT = HubSource(
    "HuggingFaceTB/SmolLM3-3B",
    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    size=6_167_000_000,
)


def replacement() -> str:
    """The name of the language model that the environment puts in the default's place, if any."""
    return os.environ.get(MODEL_VARIABLE, "").strip().removeprefix("local:")


def source_of(model: Model) -> Source:
    name = model.model_id.strip() or replacement()
    if name in ("", "local", DEFAULT.name):
        return DEFAULT
    path = Path(name).expanduser()
    on_hub = _HUB_NAME.fullmatch(name)
    if on_hub and not path.is_file() and not on_hub[1].lower().endswith(".gguf"):
        return HubSource(on_hub[1], (on_hub[2] or "").lstrip("/"))
    return FileSource(path.absolute())
