"""The encoder on PyTorch, with a tiny transformer of random weights."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import partwise as pw
from partwise.data.table import Column
from partwise.neural.encoder import Encoder
from partwise.runtime.arrays import offsets_of


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


@pytest.fixture(scope="module")
def states(tiny_encoder):
    """`[piece, layer]` of a text, by Transformers itself."""
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoModel

    model = AutoModel.from_pretrained(tiny_encoder).eval()
    tokenizer = Tokenizer.from_file(str(tiny_encoder / "tokenizer.json"))

    def of(text):
        found = model(torch.tensor([tokenizer.encode(text).ids]), output_hidden_states=True)
        return torch.stack(found.hidden_states, 2)[0].detach().numpy()

    return of


def word_vectors(folder, *sentences, n_jobs=1):
    words = Column.of(word for each in sentences for word in each)
    offsets = offsets_of(list(map(len, sentences)))
    return Encoder.load(folder, for_words=True).word_vectors(words, offsets, n_jobs)


def test_a_word_is_the_mean_of_its_pieces_in_the_middle_layers(folder, states):
    found = word_vectors(folder, ["the", "qzx", "\u200b", "fox"], [], ["robot"])
    pieces = states("the qzx fox")[:, 1:3]
    expected = [pieces[1], pieces[2:5].mean(0), 0 * pieces[0], pieces[5], states("robot")[1, 1:3]]
    assert found == pytest.approx(np.array(expected), abs=0.005)


def test_overlapping_windows_cover_a_long_sentence(folder, states):
    words = list(np.random.default_rng(0).choice(["the", "fox", "robot"], 45))
    first, last = (states(" ".join(each))[1:-1, 1:3] for each in (words[:30], words[15:]))
    expected = np.concatenate([first[:15], (first[15:] + last[:15]) / 2, last[15:]])
    assert word_vectors(folder, words) == pytest.approx(expected, abs=0.005)


def test_threads_change_neither_the_vectors_nor_pytorchs_settings(folder, toy):
    import torch

    sentences, before = [each.words for each in toy], torch.get_num_threads()
    torch.set_num_threads(3)
    one, two = (word_vectors(folder, *sentences, n_jobs=n) for n in (1, 2))
    assert torch.get_num_threads() == 3
    torch.set_num_threads(before)
    assert np.array_equal(one, two)


def test_a_text_takes_the_last_layer(folder, states):
    mean = states("the fox")[:, -1].mean(0)
    (found,) = Encoder.load(folder).vectors(["the fox"], 1)
    assert found == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)


def test_weights_in_several_files(folder):
    whole, weights = word_vectors(folder, ["fox"]), load_file(folder / "model.safetensors")
    places = {name: f"{at % 2}.safetensors" for at, name in enumerate(weights)}
    for file in set(places.values()):
        save_file({k: v for k, v in weights.items() if places[k] == file}, folder / file)
    (folder / "model.safetensors").unlink()
    index = {"metadata": {}, "weight_map": places}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    assert np.array_equal(word_vectors(folder, ["fox"]), whole)


def without_a_layer(folder):
    weights = load_file(file := folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "layer.0." not in k}, file)


def cut_short(folder):
    (file := folder / "model.safetensors").write_bytes(file.read_bytes()[:9000])


def with_own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    auto_map = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": auto_map}))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "no model.safetensors; name a"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "it has no tokenizer.json"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "t5"}'), "a decoder"),
        (without_a_layer, "its weights lack encoder.layer.0"),
        (cut_short, "fetch them again"),
        (with_own_code, "own code is never run"),
    ],
)
def test_a_folder_that_cannot_serve_gets_one_line(folder, spoil, message):
    spoil(folder)
    with pytest.raises(pw.PartwiseError, match=f"^cannot load the encoder .*{message}.*$"):
        Encoder.load(folder, for_words=True)
    assert not (folder / "ran").exists()
