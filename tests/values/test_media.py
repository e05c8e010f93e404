import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from composite_widget.values.judge_text import judge_text

PICTURE = Image.new("RGB", (8, 8))
PICTURE.save(file := io.BytesIO(), "png")
PNG = file.getvalue()
BASE64 = base64.b64encode(PNG).decode()
URI = f"data:image/png;base64,{BASE64}"
NOISE = base64.b64encode(bytes(range(256)) * 6).decode()

PARTS = [
    {"content_type": "image", "uri": "https://example.com/a"},
    {"type": "image_url", "image_url": {"url": URI, "detail": "low"}},
    {"type": "image_url", "image_url": {"url": "https://example.com/a"}},
    {"type": "input_image", "file_id": "f1"},
    {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
    {"type": "input_file", "filename": "a.pdf", "file_data": "AAAA"},
    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
    {"type": "document", "source": {"type": "url", "url": "https://example.com/a"}},
    {"inlineData": {"mimeType": "image/png", "data": "AAAA"}},
    {"file_data": {"mime_type": "video/mp4", "file_uri": "gs://a/b"}},
    {"image": {"format": "png", "source": {"bytes": PNG}}},
    {"type": "file", "mediaType": "image/png", "url": "https://example.com/a"},
    {"type": "blob", "modality": "image", "mime_type": "image/png", "content": "AAAA"},
    {"block_type": "image", "url": "https://example.com/a"},
    {"type": "image", "image": PICTURE},
    {"type": "image"},
    PICTURE,
]


@pytest.mark.parametrize("variable", ["conversation", "input"])
@pytest.mark.parametrize("part", PARTS, ids=range(len(PARTS)))
def test_media_in_a_message_is_an_error_unless_it_is_omitted(part, variable):
    messages = [{"role": "user", "content": [{"type": "text", "text": "What is it?"}, part]}]
    for cell in (messages, json.dumps(messages, default=lambda _: BASE64)):
        with pytest.raises(ValueError, match=f'{variable} holds .* not see.*media="omit"'):
            judge_text(cell, variable, omit_media=False)
        assert judge_text(cell, variable, omit_media=True) == ("User: What is it?", True)


CELLS = [
    *(np.zeros(16000), NOISE.replace("+", "-").replace("/", "_"), URI.replace("/", "\\/")),
    base64.encodebytes(PNG[:16] + bytes(range(200))).decode().strip(),
    base64.b64encode(bytes(range(256)) * 4).decode(),
    "[DEEPEVAL:IMAGE:5f2c]",
    "@@@langfuseMedia:type=image/png|id=5f2c|source=bytes@@@",
    "mlflow-attachment://5f2c?content_type=image%2Fpng",
    *(PICTURE, str(PICTURE), np.asarray(PICTURE), PNG, str(PNG), BASE64, URI, io.BytesIO(PNG)),
    *("data:image/svg+xml;utf8,<svg />", "data:audio/wav;base64,AAAA"),
    *({"bytes": PNG, "path": None}, {"bytes": None, "path": "a.jpg"}),
    {"array": np.zeros(9), "sampling_rate": 16000, "path": None},
    *("photos/my cat.JPG", r"C:\calls\1.wav", "https://example.com/a.png?size=2", Path("a.pdf")),
    *(["a/1.png", "a/2.png"], "['a/1.png', 'a/2.png']"),
]


@pytest.mark.parametrize("cell", CELLS, ids=range(len(CELLS)))
def test_a_cell_that_is_media_has_no_text(cell):
    with pytest.raises(ValueError, match="would not see"):
        judge_text(cell, "input", omit_media=False)
    assert judge_text(cell, "input", omit_media=True) == ("", True)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (f"Saved: {NOISE} just now", "Saved:  just now"),
        (f"See ![chart]({URI}) here", "See ![chart]() here"),
        ({"question": "Why?", "photo": PICTURE}, '{"question": "Why?", "photo": ""}'),
        (str({"q": "Why?", "bytes": PNG}), "{'q': 'Why?', 'bytes': }"),
        ("https://example.com/a.png", "https://example.com/a.png"),
    ],
    ids=range(5),
)
def test_the_text_around_media_stays(cell, text):
    with pytest.raises(ValueError, match="would not see"):
        judge_text(cell, "output", omit_media=False)
    assert judge_text(cell, "output", omit_media=True) == (text, True)


@pytest.mark.parametrize(
    "text",
    [
        "I saved it as chart.png",
        "[image]",
        "Start the URL with data:image/png;base64, and add the bytes.",
        "data: 5, 6",
        pytest.param("GATTACA" * 200, id="DNA"),
        f'{{"image":"{URI[:90]}... (truncated)"}}',
        "src/app.py",
        '[{"type": "file", "path": "a.png"}, {"type":"video", "title": "Cats", "url": "x"}]',
        '{"path": "a.txt", "bytes": 120}',
        '{"image": "nginx:1.25"}',
        '{"signature": "f(x)"}',
        *("logo.png", "*.png", "https://example.com/paper.pdf", '["a.pdf", "b.pdf"]'),
        *("./convert in.jpg out.png", "N/A, see the attached report.pdf"),
        *("/imagine a cat and save it as cat.png", "https://example.com has manual.pdf"),
        pytest.param(f"```css\n.a {{ background: url({URI}) }}\n```", id="code"),
        '<img src="data:image/png;base64,YOUR_BASE64_STRING_HERE">',
        "Open data:text/plain;base64,SGVsbG8sIFdvcmxkIQ== in a browser.",
        r"if header.startswith(b'\x89PNG'): return 'png'",
        pytest.param(base64.b64encode(b"The 13 lazy dogs. " * 90).decode(), id="encoded text"),
        pytest.param(f"eyJhbGciOiJkaXIifQ..{NOISE}.tag", id="token"),
        pytest.param("0123456789abcdef" * 90, id="hex"),
        '{"type": "document", "content": "An invoice for 3 chairs", "format": "invoice"}',
        '{"document": {"source": "wiki", "text": "Paris is the capital"}}',
        '{"kind": "file", "path": "src/a.py", "format": "python"}',
        '{"type": "audio", "source": "microphone"}',
        '{"path": "a.txt", "bytes": "12 KB"}',
    ],
)
def test_text_about_media_is_text(text):
    assert judge_text(text, "output", omit_media=False) == (text, False)


def test_media_in_a_reply_that_is_shown_as_json():
    source = {"type": "base64", "media_type": "application/pdf", "data": "AAAA"}
    reply = {
        "role": "assistant",
        "content": [{"type": "document", "title": "Q4", "source": source}],
    }
    text, omitted = judge_text(reply, "output", omit_media=True)
    assert ("Q4" in text, "AAAA" in text, omitted) == (True, False, True)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "document", "document": {"data": {"text": "Paris"}}},
        {"document": {"format": "txt", "name": "a", "source": {"text": "Paris"}}},
        {"type": "document", "source": {"type": "content", "content": [{"text": "Paris"}]}},
    ],
)
def test_a_document_that_is_written_out_is_text(part):
    for cell, variable in (([part], "context"), ([{"role": "user", "content": [part]}], "input")):
        assert "Paris" in judge_text(cell, variable, omit_media=False)[0]


RESOURCE = {"type": "resource", "resource": {"uri": "a", "mimeType": "image/png", "blob": "AAAA"}}


@pytest.mark.parametrize(
    "chat",
    [
        {"messages": [{"role": "user", "content": "<image>Why?"}], "images": ["a/1.jpg"]},
        {"conversations": [{"from": "human", "value": "<image>Why?"}], "image": "1.jpg"},
        [{"role": "tool", "content": [RESOURCE]}],
        [{"role": "tool", "content": json.dumps([RESOURCE])}],
        [{"role": "user", "content": "data:image/svg+xml;utf8,<svg />"}],
        [{"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": URI}}]}],
    ],
    ids=range(6),
)
def test_media_elsewhere_in_a_chat(chat):
    with pytest.raises(ValueError, match="an image"):
        judge_text(chat, "conversation", omit_media=False)


def test_a_file_name_is_a_path_unless_it_is_the_answer():
    with pytest.raises(ValueError, match="path of an image"):
        judge_text("cat.png", "input", omit_media=False)


def test_bytes_that_spell_text_are_not_omitted():
    with pytest.raises(ValueError, match="Decode"):
        judge_text(b"Hello", "output", omit_media=True)
