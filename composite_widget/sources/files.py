"""A file's name and bytes, from a path or an upload."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from composite_widget.evals.validation import FieldError
from composite_widget.values import limits
from composite_widget.values.cells import describe

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]

_GZIP_MAGIC = b"\x1f\x8b"
_SAMPLE_BYTES = 65_536
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "cp949", "big5", "mac-roman"),
)


class MissingFile(FileNotFoundError, ValueError):
    """Caught both by code that expects a missing file and by code that expects bad input."""


class ReadingError(FieldError):
    """A file that the option named by `field` would settle, with one of `candidates` if any.

    `problem` is the message without its advice for Python, for other interfaces to use.
    """

    def __init__(self, problem: str, field: str = "", candidates: Sequence[str | int] = ()) -> None:
        choices = " or ".join(f"{field}={each!r}" for each in candidates) or f"{field}="
        super().__init__(f"{problem} Pass {choices}." if field else problem, field)
        self.problem, self.candidates = problem, list(candidates)


@dataclass(frozen=True, slots=True)
class File:
    """`content` is already unzipped, and `suffix` is the one before any `.gz`."""

    content: bytes
    suffix: str

    def encoding(self) -> str:
        """Judged on the first lines that are not plain ASCII, since only they can tell."""
        import chardet

        found = chardet.detect(
            _telling_lines(self.content), include_encodings=_ENCODINGS, compat_names=False
        )
        return found["encoding"] or "utf-8"

    def utf8(self, encoding: str | None = None) -> bytes:
        """The text as UTF-8, with no byte order mark."""
        encoding = encoding or self.encoding()
        with readable_text():
            is_utf8 = codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig")
            content = self.content if is_utf8 else self.content.decode(encoding).encode()
        return content.removeprefix(codecs.BOM_UTF8)


def _telling_lines(content: bytes) -> bytes:
    is_wide = b"\0" in content[:4]  # UTF-16 or UTF-32, which cannot be cut at a newline byte
    for start in range(0, 0 if is_wide else len(content), _SAMPLE_BYTES):
        if not content[start : start + _SAMPLE_BYTES].isascii():
            end = content.find(b"\n", start + 2 * _SAMPLE_BYTES) + 1 or len(content)
            return b"\n".join(
                line for line in content[start:end].split(b"\n") if not line.isascii()
            )
    return content[:_SAMPLE_BYTES]


@contextmanager
def readable_text() -> Iterator[None]:
    try:
        yield
    except (UnicodeError, LookupError) as error:
        raise ReadingError(f"It is not text in one known encoding ({error}).", "encoding") from None


def decoded(content: bytes) -> str:
    with readable_text():
        return content.decode()


@contextmanager
def opened(source: Source, name: str | None = None) -> Iterator[File]:
    """The file's content. A ValueError raised while it is open gains the file's name."""
    if isinstance(source, str | os.PathLike):
        name = name or os.fspath(source)
    name = name or str(getattr(source, "name", "the file"))
    try:
        content = _content(source)
        if content.startswith(_GZIP_MAGIC):
            content = _gunzipped(content)
        yield File(content, PurePath(name.lower().removesuffix(".gz")).suffix)
    except FileNotFoundError:
        hint = "Download it first." if "://" in name else f"The working directory is {Path.cwd()}."
        raise MissingFile(f"There is no file {name[:300]!r}. {hint}") from None
    except OSError as error:
        raise ValueError(f"Cannot read {name[:300]}: {error.strerror or error}.") from None
    except ReadingError as error:
        problem = f"Cannot read {name}. {error.problem}"
        raise ReadingError(problem, error.field, error.candidates) from None
    except ValueError as error:
        kind = limits.TooLarge if isinstance(error, limits.TooLarge) else ValueError
        raise kind(f"Cannot read {name}. {error}") from None


def _content(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        size = path.stat().st_size
        limits.check_size(size)
        with path.open("rb") as stream:
            # A pipe or device has no size, and may never end.
            content = stream.read() if size else stream.read(limits.MAX_BYTES + 1)
    elif isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif hasattr(source, "read"):
        read = source.read()
        content = read.encode() if isinstance(read, str) else read
    else:
        raise ValueError(f"Expected a path, bytes or an open file, not {describe(source)}.")
    limits.check_size(len(content))
    return content


def _gunzipped(content: bytes) -> bytes:
    packed = io.BytesIO(content)
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=packed) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                unpacked.write(chunk)
                limits.check_expansion(unpacked.tell(), packed.tell())
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"Its gzip data is damaged or cut short ({error}).") from None
    return unpacked.getvalue()
