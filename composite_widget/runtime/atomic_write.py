"""Write a file so that a reader, or a crash, sees the old one or the whole new one."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], write: Callable[[Path], object]) -> Path:
    """`write` fills a temporary file, which then takes the place of `path`."""
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        temporary.touch()
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        write(temporary)
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
    return Path(path)


def write_text(path: str | os.PathLike[str], text: str) -> Path:
    return write_atomically(path, lambda file: file.write_bytes(text.encode()))
