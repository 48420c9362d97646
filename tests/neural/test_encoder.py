"""The encoder follows a pretrained model's own files. Its network here is a table of embeddings."""

import hashlib
import json
import shutil

import huggingface_hub
import numpy as np
import onnx
import pytest
from huggingface_hub import errors
from onnx import helper, numpy_helper
from support import RELEASED

import partwise as pw
from partwise.data.model_file import read_model
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.stages.migration import migrated

WORDS = ["[UNK]", "[CLS]", "[SEP]", "query", ":", "the", "and", "good", "bad"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 40)).astype(np.float32)


def write_encoder(folder, table=TABLE, files=None):
    """Its weights lie in a file of their own."""
    (folder / "onnx").mkdir(parents=True)
    ids = helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["text", "piece"])
    out = helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, ["text", "piece", 40])
    node = helper.make_node("Gather", ["table", "input_ids"], ["out"])
    graph = helper.make_graph([node], "g", [ids], [out], [numpy_helper.from_array(table, "table")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "onnx/model.onnx", save_as_external_data=True, location="weights")
    vocabulary = {word: at for at, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    for name, content in ({"tokenizer.json": tokenizer} | (files or {})).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return str(folder)


def rows(text):
    return TABLE[[WORDS.index(word) for word in text.split()]]


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({}, lambda rows: rows.mean(axis=0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda rows: rows[0]),
        ({"pooling_mode_max_tokens": True}, lambda rows: rows.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
    ],
)
def test_pooling(tmp_path, settings, pool):
    encoder = Encoder.load(write_encoder(tmp_path, files={"1_Pooling/config.json": settings}))
    for text, vector in zip(
        texts := ["good and bad", "bad"], encoder.vectors(texts, 1), strict=True
    ):
        assert vector == unit(pool(rows(f"[CLS] {text} [SEP]")))


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": 'For features, use the "query: " prefix.'},
        {
            "config_sentence_transformers.json": {
                "prompts": {"q": "query: "},
                "default_prompt_name": "q",
            }
        },
    ],
)
def test_each_window_of_a_long_text_has_the_prefix(tmp_path, files):
    files = files | {"sentence_bert_config.json": {"max_seq_length": 8}}
    (found,) = Encoder.load(write_encoder(tmp_path, files=files)).vectors(
        ["the the the and and good bad"], 1
    )
    windows = "[CLS] query : the the the and [SEP] [CLS] query : and and good bad [SEP]"
    assert found == unit(rows(windows).sum(axis=0))


def test_a_released_classifier_keeps_the_mean_of_its_first_pieces(tmp_path):
    files = {
        "1_Pooling/config.json": {"pooling_mode_cls_token": True},
        "README.md": '"query: " prefix',
    }
    name = write_encoder(tmp_path, files=files)
    content = b"".join(
        (tmp_path / each).read_bytes() for each in ("tokenizer.json", "onnx/model.onnx")
    )
    description, arrays = read_model(RELEASED / "classifier.pw")
    description["fitted"]["encoder_checksum"] = hashlib.sha256(content).hexdigest()
    values = migrated("classifier", description, arrays)[0]["stages"]["classifier"]["encoder"]
    (found,) = Encoder.load(name, EncoderRecord.restore(values)).vectors(
        ["good " * 254 + "bad " * 99], 1
    )
    assert found == unit(rows(f"[CLS] {'good ' * 254} [SEP]").sum(axis=0))


def test_other_weights_beside_the_same_network_are_refused(tmp_path):
    model = pw.DocumentClassifier(encoder=write_encoder(tmp_path / "a")).fit(
        ["good", "bad"], [1, 0]
    )
    with pytest.raises(pw.PartwiseError, match="not the one that this model was trained with"):
        model.set_params(encoder=write_encoder(tmp_path / "b", -TABLE)).predict(["good"])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Repositories as lists of folders, the newest last. Only the files asked for are fetched."""
    repositories = {}

    def download(name, revision, allow_patterns, tqdm_class):
        source = next(f for f in repositories[name][::-1] if revision in (None, f.name))
        target = tmp_path / "cache" / source.name
        for file in (file for pattern in allow_patterns for file in source.glob(pattern)):
            (target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target / file.relative_to(source))
        return str(target)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return repositories


def test_a_model_loads_its_own_revision_after_an_upstream_commit(tmp_path, hub):
    write_encoder(tmp_path / "first"), write_encoder(tmp_path / "second", -TABLE)
    hub["a/b"] = [tmp_path / "first"]
    pw.DocumentClassifier(encoder="a/b").fit(["good", "bad"], [1, 0]).save(tmp_path / "m.pw")
    hub["a/b"].append(tmp_path / "second")
    assert pw.load(tmp_path / "m.pw").predict(["good", "bad"]).tolist() == [1, 0]


def test_a_copy_takes_its_originals_pooling(tmp_path, hub):
    write_encoder(tmp_path / "copy", files={"README.md": "---\nbase_model: c/original\n---\n"})
    write_encoder(tmp_path / "one", files={"1_Pooling/config.json": {"pooling_mode": "cls"}})
    hub |= {"c/copy": [tmp_path / "copy"], "c/original": [tmp_path / "one"]}
    assert Encoder.load("c/copy").record.usage.pooling == "cls"


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (errors.LocalEntryNotFoundError("offline"), "check the name and the network"),
        (ConnectionResetError("cut short"), "repeat the command"),
        (errors.HFValidationError("no name"), "neither a folder nor"),
    ],
)
def test_a_download_that_fails_gets_one_line(monkeypatch, error, remedy):
    def download(*_, **__):
        raise error

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(pw.PartwiseError, match=f"^cannot load the encoder x/y: .*{remedy}.*$"):
        Encoder.load("x/y")


def test_a_folder_without_weights_or_with_unknown_pooling(tmp_path):
    name = write_encoder(
        tmp_path, files={"1_Pooling/config.json": {"pooling_mode": "weightedmean"}}
    )
    with pytest.raises(pw.PartwiseError, match="its pooling is weightedmean"):
        Encoder.load(name)
    (tmp_path / "onnx/weights").unlink()
    with pytest.raises(pw.PartwiseError, match="it has no onnx/weights"):
        Encoder.load(name)
