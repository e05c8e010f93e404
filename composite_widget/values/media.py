"""Images, audio, video and files in a cell, and the mark that stands for one in text.

The mark travels wherever text does (a transcript, a trace's `input`, an export), so whoever reads
the text last can still tell that something is missing. Nothing here opens a file or a URL.
"""

import io
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from composite_widget.values.cells import SEQUENCES, fields_of, is_null, to_json
from composite_widget.values.limits import MAX_DEPTH, too_deep
from composite_widget.values.literals import parse_saved

# Unicode's object replacement character tells our mark from a writer's own "[image]".
MARK = re.compile(r"\[(image|audio|video|file)\](?:\ufffc|\\ufffc)")
# What providers hand back only to be handed it again. It is base64 that nobody can read.
OPAQUE_KEYS = frozenset(
    (
        *("encrypted_content", "encryptedContent", "encrypted_index", "encrypted_stdout"),
        *("thought_signature", "thoughtSignature", "redactedContent", "reasoningEncryptedContent"),
        *("protectedData", "__gemini_function_call_thought_signatures__"),
    )
)
# The keys of a media part that hold the media, and those that only describe it.
_PAYLOAD_KEYS = frozenset(
    (
        *("image", "audio", "video", "file", "document", "input_audio", "image_file", "blob"),
        *("image_url", "audio_url", "video_url", "file_url", "document_url", "imageUrl", "url"),
        *("inline_data", "inlineData", "file_data", "fileData", "file_id", "fileId", "file_uri"),
        *("source", "data", "base64", "bytes", "uri", "path", "content", "b64_json"),
    )
)
_MIME_KEYS = ("mime_type", "mimeType", "media_type", "mediaType", "image_mimetype")
MEDIA_KEYS = _PAYLOAD_KEYS | {
    *_MIME_KEYS,
    *("type", "block_type", "kind", "modality", "format", "detail", "source_type", "id"),
    *("filename", "cache_control", "document_mimetype", "video_mimetype", "identifier"),
}
_PART_TYPE = re.compile(
    r"(?:input_|output_|computer_|container_)?"
    r"(?:image|audio|video|file|document|screenshot|upload|blob|uri|media|binary)"
    r"(?:[-_](?:url|file|data|id|uri))?"
)
_SOLE_KEYS = ("inline_data", "inlineData", "file_data", "fileData", "b64_json")
_KINDS = {
    "image": "png|jpe?g|gif|webp|bmp|tiff?|heic|avif|svg|screenshot",
    "audio": "mp3|wav|flac|ogg|m4a|aac|opus",
    "video": "mp4|mov|webm|avi|mkv",
    "file": "pdf|docx|pptx|xlsx",
}
_KIND_NAMED = {kind: re.compile(f"{kind}|{ends}", re.IGNORECASE) for kind, ends in _KINDS.items()}
# A path has spaces only after its first slash, which keeps "See chart.png" a sentence.
_PATH = re.compile(
    rf"(?:[^\s/\\]*+[/\\][^\n?]*|[^\s/\\?]+)\.({'|'.join(_KINDS.values())})(?:\?\S*)?",
    re.IGNORECASE,
)
_LONGEST_PATH = 2048
_LONGEST_EXCERPT = 256
_DATA_URI = re.compile(r"data:([\w.+-]+/[\w.+-]+)(?:;[\w.=+-]+)*+,")
# How common formats start in base64, and in Python's repr of bytes.
_SIGNATURES = {
    **dict.fromkeys(("iVBORw0KGgo", "/9j/", "R0lGOD", r"\x89PNG", r"\xff\xd8\xff"), "image"),
    **dict.fromkeys(("SUQz", "T2dnUw", "ZkxhQw"), "audio"),
    **dict.fromkeys(("UklGR", "JVBERi0", "RIFF", "%PDF-"), "file"),
}
_SIGNATURE = "|".join(map(re.escape, _SIGNATURES))
_EMBEDDED = re.compile(
    rf"""data:(?P<mime>[\w.+/-]{{0,100}})(?:;[\w.=+-]{{1,100}}){{0,4}};base64,[\w+/=%-]{{16,}}+
      | (?<![\w+/])(?P<base64>{_SIGNATURE})[A-Za-z0-9+/=_-]{{60,}}+
      | \bb(?P<quote>['"])(?P<bytes>{_SIGNATURE})(?:\\.|(?!(?P=quote)).)*+(?P=quote)?
      | <PIL\.(?P<printed>[\w.]+\ image)\ mode=[^<>]{{1,100}}>
      | @@@langfuseMedia:type=(?P<stored>[^@]{{1,200}})@@@
      | \[DEEPEVAL:(?P<placeholder>IMAGE|PDF):[^\]]{{1,100}}\]
      | mlflow-attachment://(?P<attached>[^\s"']{{1,300}})""",
    re.VERBOSE | re.ASCII,
)
# Base64 of any format. Hex and DNA use its letters too, but not both cases.
_BLOB = re.compile(r"(?=[^a-z]*+[a-z])(?=[^A-Z]*+[A-Z])(?=\D*+\d)[A-Za-z0-9+/]++={0,2}")
_SHORTEST_BLOB = 1000
# Substring searches are far quicker than a pattern, and nearly all text has none of these.
_EMBEDDED_HINTS = (
    ";base64,",
    "<PIL.",
    "@@@langfuseMedia",
    "[DEEPEVAL:",
    "mlflow-attachment:",
    *_SIGNATURES,
)
_SAVED_HINT = re.compile(
    r"image|audio|video|file|document|blob|bytes|inline|b64|ncrypted|ignature|redacted|protected|sampling_"
)
_MEDIA_CLASSES = {
    "PIL.Image": "image",
    "matplotlib.Figure": "image",
    "IPython.Image": "image",
    "IPython.Audio": "audio",
    "IPython.Video": "video",
    "pydub.AudioSegment": "audio",
    "torchcodec.AudioDecoder": "audio",
    "torchcodec.VideoDecoder": "video",
    "pdfplumber.PDF": "file",
}


def mark(kind: str) -> str:
    return f"[{kind}]\ufffc"


def with_marks(text: str, source: object) -> str:
    """`text`, which was picked out of `source`, and a mark for any media that it left behind."""
    if source is text:
        return text
    whole = marked(source)
    kinds = MARK.findall(whole if isinstance(whole, str) else to_json(whole))
    if not kinds or MARK.search(_marked_text(text, 0)):
        return text
    return "\n".join([text, *map(mark, kinds)])


def part_kind(part: Mapping[str, Any]) -> str | None:
    """The kind of media that a part of a message says it is, with or without the media itself."""
    named = part.get("type") or part.get("block_type") or part.get("kind")
    if named is None:  # Gemini and Bedrock name a part by its one key.
        named = next((key for key in _SOLE_KEYS if part.get(key) is not None), None) or next(
            (key for key in part if _is_part_type(key) and _holds_media(part, key)), None
        )
    if not isinstance(named, str) or not (named in _SOLE_KEYS or _is_part_type(named)):
        return None
    holders = (part, fields_of(part.get(named)) or {})
    mimes = (holder.get(key) for holder in holders for key in ("modality", *_MIME_KEYS))
    return _kind_in(f"{named} {next((mime for mime in mimes if isinstance(mime, str)), '')}")


def path_kind(cell: object) -> str | None:
    """The kind of media whose path or URL is all that `cell` holds."""
    text = os.fspath(cell) if isinstance(cell, os.PathLike) else cell
    if not isinstance(text, str) or len(text) > _LONGEST_PATH:
        return None
    match = _PATH.fullmatch(text.strip())
    return _kind_in(match[1]) if match else None


def marked(value: Any, depth: int = 0) -> Any:
    """`value` with a mark in place of each medium, and no opaque blobs. Itself if it had none."""
    if isinstance(value, str):
        return _marked_text(value, depth)
    if value is None or isinstance(value, int | float):
        return value
    if depth > MAX_DEPTH:
        raise too_deep()
    if not isinstance(value, dict | list) and (kind := _object_kind(value)):
        return mark(kind)
    if isinstance(value, SEQUENCES):
        if isinstance(value, np.ndarray) and (value.dtype.kind not in "OUS" or not value.ndim):
            return value
        items = [marked(item, depth + 1) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return np.fromiter(items, object) if isinstance(value, np.ndarray) else items
    fields = fields_of(value)
    if fields is None:
        return value
    if kind := _record_kind(fields):
        return mark(kind)
    opaque = _opaque_keys(fields)
    kept = {key: marked(item, depth + 1) for key, item in fields.items() if key not in opaque}
    is_same = len(kept) == len(fields) and all(kept[key] is fields[key] for key in kept)
    return value if is_same else kept


def _marked_text(text: str, depth: int) -> str:
    if text.startswith(("[", "{")) and _SAVED_HINT.search(text):
        saved = parse_saved(text)
        if (without := marked(saved, depth + 1)) is not saved:
            return without if isinstance(without, str) else to_json(without)
    uri = _DATA_URI.match(text) if text.startswith("data:") else None
    if uri and (" " not in text or ";base64," not in uri[0]):
        return mark(_kind_in(uri[1]))
    if len(text) >= _SHORTEST_BLOB and _BLOB.fullmatch(text):
        starts = (kind for start, kind in _SIGNATURES.items() if text.startswith(start))
        return mark(next(starts, "file"))
    if len(text) > 16 and any(hint in text for hint in _EMBEDDED_HINTS):
        without_media = _EMBEDDED.sub(_embedded_mark, text)
        return text if without_media == text else without_media
    return text


def _embedded_mark(match: re.Match[str]) -> str:
    is_elided = match.string.startswith(("...", "…"), match.end())
    if is_elided and len(match[0]) <= _LONGEST_EXCERPT:  # a writer's example, with no medium in it
        return match[0]
    signature = match["base64"] or match["bytes"]
    return mark(_SIGNATURES[signature] if signature else _kind_in(match[match.lastgroup or 0]))


def _object_kind(value: object) -> str | None:
    if isinstance(value, bytes | bytearray | memoryview | io.IOBase):
        start = "" if isinstance(value, io.IOBase) else repr(bytes(value[:8]))[2:]
        return next((kind for text, kind in _SIGNATURES.items() if start.startswith(text)), "file")
    if isinstance(value, np.ndarray):
        is_pixels = value.ndim == 3 or (value.ndim == 2 and value.dtype == np.uint8)
        return "image" if is_pixels and value.dtype.kind in "uf" else None
    names = (f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in type(value).__mro__)
    return next(filter(None, map(_MEDIA_CLASSES.get, names)), None)


def _record_kind(fields: Mapping[str, Any]) -> str | None:
    """Outside a message, {"type": "file", "url": …} may be plain data, so more must fit."""
    if "sampling_rate" in fields and "array" in fields:  # Hugging Face's decoded audio
        return "audio"
    if _PAYLOAD_KEYS.isdisjoint(fields) or "role" in fields:
        return None
    if fields.get("type") == "base64" and fields.get("data") is not None:  # Anthropic's source
        return _kind_in(str(fields.get("media_type")))
    held = {key for key, value in fields.items() if not is_null(value)}
    if not held <= MEDIA_KEYS:
        return None
    if fields.keys() == {"bytes", "path"} and not isinstance(fields["bytes"], int | float):
        return path_kind(fields["path"]) or ("file" if held else None)  # Hugging Face's stored form
    if not held & _PAYLOAD_KEYS:
        return None
    if held.isdisjoint(("type", "block_type", "kind", *_SOLE_KEYS)):
        sole = fields_of(fields[held.pop()]) if len(held) == 1 else None
        return part_kind(fields) if sole and sole.keys() & {"source", "url"} else None
    kind = part_kind(fields)
    source = fields_of(fields.get("source")) or {}
    is_listing = kind == "file" and held <= {
        "type",
        "kind",
        "id",
        "path",
        "url",
        "content",
        "filename",
    }
    return None if is_listing or source.get("type") in ("text", "content") else kind


def _opaque_keys(fields: Mapping[str, Any]) -> frozenset[str]:
    kind = fields.get("type")
    if isinstance(kind, str) and kind in ("thinking", "redacted_thinking", "reasoning.encrypted"):
        return OPAQUE_KEYS | {"signature", "data"}
    return OPAQUE_KEYS


def _holds_media(part: Mapping[str, Any], key: str) -> bool:
    """{"file": "a.py", "line": 3} is a structured answer, and no attachment."""
    if isinstance(part[key], str):
        return part.keys() <= {key, "text"}
    return not (is_null(part[key]) or isinstance(part[key], int | float))


def _is_part_type(name: object) -> bool:
    return isinstance(name, str) and _PART_TYPE.fullmatch(name) is not None


def _kind_in(name: str) -> str:
    return next((kind for kind, pattern in _KIND_NAMED.items() if pattern.search(name)), "file")
