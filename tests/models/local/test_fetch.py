import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import gguf
import huggingface_hub as hub
import numpy as np
import pytest

from composite_widget.evals.model import Model
from composite_widget.models.connection import ModelUnusable
from composite_widget.models.local import convert, fetch
from composite_widget.models.local.source import DEFAULT, FileSource, HubSource, source_of

SOURCE = HubSource("owner/model")
QUERY = np.random.default_rng(0).normal(size=(32, 32)).astype(np.float32)


def quiet(doing, done, total):
    pass


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A folder that stands in for the hub, holding a checkpoint of one tensor."""
    folder = tmp_path / "repository"
    folder.mkdir()
    config = {"model_type": "llama", "hidden_size": 32, "intermediate_size": 32, "vocab_size": 3}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "rms_norm_eps": 1e-5}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 64}))
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
        "added_tokens": [],
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    entry = {"dtype": "F32", "shape": QUERY.shape, "data_offsets": [0, QUERY.nbytes]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": entry}).encode().ljust(120)
    content = len(header).to_bytes(8, "little") + header + QUERY.tobytes()
    (folder / "model.safetensors").write_bytes(content)

    def model_info(name, revision):
        return SimpleNamespace(
            siblings=[SimpleNamespace(rfilename=f.name) for f in folder.iterdir()]
        )

    def download(name, file, *, revision, local_dir, dry_run=False, tqdm_class=None):
        size = (folder / file).stat().st_size
        if dry_run:
            return SimpleNamespace(file_size=size, will_download=True)
        with tqdm_class(total=size) as bar:
            bar.update(size)
        return shutil.copy(folder / file, local_dir) if local_dir else folder / file

    monkeypatch.setattr(hub, "model_info", model_info)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    monkeypatch.setattr(fetch, "models_folder", lambda: tmp_path / "models")
    return folder


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("local", DEFAULT),
        ("local:HuggingFaceTB/SmolLM3-3B", DEFAULT),
        ("local:owner/repo", HubSource("owner/repo")),
        ("local:owner/repo/q4/model.gguf", HubSource("owner/repo", "q4/model.gguf")),
        ("local:/models/x.gguf", Path("/models/x.gguf")),
        ("local:models/x.gguf", Path("models/x.gguf")),
        ("local:owner/repo/../x.gguf", Path("owner/repo/../x.gguf")),
    ],
)
def test_names(name, expected, monkeypatch):
    monkeypatch.delenv("COMPOSITE_WIDGET_LOCAL_MODEL", raising=False)
    wanted = FileSource(expected.absolute()) if isinstance(expected, Path) else expected
    assert source_of(Model(name)) == wanted


def test_a_checkpoint_is_converted_once_and_then_needs_no_hub(repository):
    steps = []
    with ThreadPoolExecutor(2) as pool:
        fetches = [pool.submit(fetch.gguf_path, SOURCE, lambda *s: steps.append(s)) for _ in "ab"]
    (path,) = {done.result() for done in fetches}
    assert [done == total for doing, done, total in steps if "Converting" in doing] == [True]
    assert any("Downloading" in doing and done == total for doing, done, total in steps)
    shutil.rmtree(repository)
    assert fetch.gguf_path(SOURCE, quiet) == path

    (tensor,) = gguf.GGUFReader(path).tensors
    paired = [head + half + row for head in (0, 16) for row in range(8) for half in (0, 8)]
    assert np.abs(gguf.dequantize(tensor.data, tensor.tensor_type) - QUERY[paired]).max() < 0.4


def test_an_interrupted_conversion_leaves_nothing_behind(repository, tmp_path):
    def interrupt(doing, done, total):
        if "Converting" in doing:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch.gguf_path(SOURCE, interrupt)
    assert not list((tmp_path / "models").glob("*/model*"))
    assert fetch.gguf_path(SOURCE, quiet).is_file()


def test_a_ready_gguf_is_preferred_to_converting(repository):
    for name in ("m-f16.gguf", "m-Q4_0.gguf"):
        (repository / name).write_text(name)
    assert fetch.gguf_path(SOURCE, quiet).read_text() == "m-Q4_0.gguf"
    assert fetch.gguf_path(HubSource("owner/model", "m-f16.gguf"), quiet).name == "m-f16.gguf"
    with pytest.raises(ModelUnusable, match=r"has no other\.gguf"):
        fetch.gguf_path(HubSource("owner/model", "other.gguf"), quiet)


def test_all_parts_of_a_split_model_are_fetched():
    parts = ["m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m-00002-of-00002.gguf"]
    assert fetch.choose_gguf(["mmproj-q4_0.gguf", "m-q8_0.gguf", *parts[::-1]], "") == parts


def test_a_full_disk_is_refused_before_downloading(repository, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    with pytest.raises(ModelUnusable, match="Make room"):
        fetch.gguf_path(SOURCE, quiet)


def test_another_architecture_is_refused(repository):
    (repository / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(ModelUnusable, match="Name a GGUF"):
        convert.check_convertible(repository)


def test_a_hub_failure_names_the_model_and_no_address(repository, monkeypatch):
    def refuse(name, revision):
        raise ConnectionError("https://mirror.invalid/secret")

    monkeypatch.setattr(hub, "model_info", refuse)
    with pytest.raises(ModelUnusable, match="Could not get owner/model") as raised:
        fetch.gguf_path(SOURCE, quiet)
    assert "mirror" not in str(raised.value)


@pytest.mark.parametrize("version", ["0.36.0", "1.0.1"])
def test_a_hub_that_is_too_old_is_named(repository, monkeypatch, version):
    monkeypatch.setattr(hub, "__version__", version)
    with pytest.raises(ModelUnusable, match=f"huggingface-hub 1.1 or later, and {version} is"):
        fetch.gguf_path(SOURCE, quiet)


@pytest.mark.parametrize("is_whole", [True, False])
def test_offline_a_whole_model_in_the_hubs_cache_is_used(
    is_whole, repository, tmp_path, monkeypatch
):
    root = tmp_path / "hub" / "models--owner--model"
    snapshot = shutil.copytree(repository, root / "snapshots" / "abc")
    (root / "refs").mkdir()
    (root / "refs" / "main").write_text("abc")
    monkeypatch.setattr(fetch.constants, "HF_HUB_CACHE", str(root.parent))
    shutil.rmtree(repository)
    if is_whole:
        assert gguf.GGUFReader(fetch.gguf_path(SOURCE, quiet)).tensors
        return
    (snapshot / "model.safetensors").rename(snapshot / "model-00001-of-00002.safetensors")
    with pytest.raises(ModelUnusable, match="Could not get"):
        fetch.gguf_path(SOURCE, quiet)


def test_the_size_of_a_download_is_known_before_it_starts(repository):
    assert fetch.bytes_to_fetch(SOURCE) == (repository / "model.safetensors").stat().st_size
    fetch.gguf_path(SOURCE, quiet)
    assert fetch.bytes_to_fetch(SOURCE) == 0
