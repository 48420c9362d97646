"""A tagger's entities in strings, and how it learns them from offsets, lists and raw text."""

import io
import itertools
import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

import partwise as pw
from partwise.data.chunks import Chunks
from partwise.data.corpus import as_table
from partwise.features.gazetteer import Gazetteer
from partwise.structures.chain.chain import ChainSpace
from partwise.training import thresholds

EXPORT = Path(__file__).parents[1] / "cases" / "tokens" / "doccano-ner.jsonl"
PIECES = [
    "Ana Ruiz",
    "Lyon",
    "Jose\u0301",
    "moved to",
    "-\n",
    "\r\n",
    "\n\n",
    "\ufeff",
    "\u200b",
    ".",
]


@pytest.fixture(scope="module")
def tagger():
    return pw.Tagger().fit(pw.read(EXPORT))


def spans(entities):
    return [(each.text, each.label) for each in entities]


def document(template, **names):
    """Each `{LABEL}` of the template becomes an entity."""
    text, entities = "", []
    for literal, label in (part.partition("{")[::2] for part in template.split("}")):
        text += literal
        if label:
            entities.append([len(text), len(text := text + names[label]), label])
    return {"text": text, "label": entities}


def made_up_names(count, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("abdeiklmnoprstu"), 7)).title() for _ in range(count)]


def test_offsets_are_into_the_very_string(tagger):
    text = "\ufeffCafe\u0301 \U0001f600 news.\r\n\r\nAna\u00a0Ruiz moved  to Lyon."
    found = [each for each in tagger.entities(text) if each.start > 15]
    assert [each[:4] for each in found] == [
        (18, 26, "Ana\u00a0Ruiz", "PER"),
        (37, 41, "Lyon", "LOC"),
    ]
    assert all(0.5 < each.confidence <= 1 for each in found)


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from([*PIECES, " "]) | st.text(max_size=4)).map("".join)))
def test_any_strings_give_their_own_characters_alone_or_together(tagger, texts):
    together = tagger.entities(texts)
    assert len(together) == len(texts)
    for text, entities in zip(texts, together, strict=True):
        alone = tagger.entities(text)
        assert [each[:4] for each in entities] == [each[:4] for each in alone]
        assert [e.confidence for e in entities] == pytest.approx([e.confidence for e in alone])
        assert all(text[e.start : e.end] == e.text == e.text.strip() != "" for e in entities)
        assert all(one.end <= other.start for one, other in itertools.pairwise(entities))


def test_many_texts_in_batches_and_threads(tagger, monkeypatch):
    texts = [each["text"] for each in pw.read(EXPORT)] * 50
    expected = [[e[:4] for e in tagger.entities(text)] for text in texts[:30]] * 50
    assert [[e[:4] for e in each] for each in tagger.entities(iter(texts))] == expected
    monkeypatch.setattr("partwise.stages.tagging.entities._BATCH", 500)
    assert [[e[:4] for e in each] for each in tagger.entities(texts)] == expected
    with ThreadPoolExecutor(4) as pool:
        assert [
            [e[:4] for e in each] for each in pool.map(tagger.entities, texts[:90])
        ] == expected[:90]


@pytest.mark.parametrize(
    "labels",
    [["O", "B-a", "I-a", "B-b", "I-b"], ["O", "B-a", "I-a", "E-a", "S-a"], ["O", "I-a", "I-b"]],
)
def test_a_spans_probability_against_enumeration(labels):
    chunks, offsets, count = Chunks(labels), np.array([0, 3, 3, 5]), len(labels)
    space, random = ChainSpace(count, offsets), np.random.default_rng(0)
    scores = random.normal(size=(count + 5) * space.width)
    tokens, links = space.split(scores)
    links[0, 2] = -np.inf
    opens, exact = np.array([1, 0, 0, 1, 0], bool), {}
    paths = np.array(list(itertools.product(range(count), repeat=5)))
    weights = np.exp(
        tokens[np.arange(5), paths].sum(1) + links[paths[:, [0, 1, 3]], paths[:, [1, 2, 4]]].sum(1)
    )
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        for span in zip(*chunks.spans(path, opens), strict=True):
            exact[span] = exact.get(span, 0) + weight
    found = space.span_probabilities(
        scores, chunks.continues, chunks.span_kinds, np.array([*exact])
    )
    assert found == pytest.approx(list(exact.values()))


def test_results_can_be_drawn_pickled_and_written(tagger, tmp_path):
    found = tagger.entities("<b> Ana Ruiz moved to Lyon.")
    assert "&lt;b&gt;" in found._repr_html_()
    assert "Lyon<small><bdi>LOC" in found._repr_html_()
    assert str(pw.show(found)).endswith("].")
    assert pickle.loads(pickle.dumps(found)).text == found.text
    pw.write([found], tmp_path / "found.jsonl")
    assert pw.read(tmp_path / "found.jsonl") == [found.as_document()]


@pytest.mark.parametrize(
    "wrong",
    [None, b"Ana", ["Ana", None], [["Ana"]], {"text": "Ana"}, pd.DataFrame({"text": ["Ana"]})],
)
def test_only_strings_are_taken(tagger, wrong):
    with pytest.raises(pw.PartwiseError, match="takes a string"):
        tagger.entities(wrong)


def test_a_tagger_that_cannot_find_entities_says_why(toy):
    with pytest.raises(pw.PartwiseError, match="mark no entities"):
        pw.Tagger().fit(toy[:9]).entities("a fox")
    X, y = [[("Ana", "NP"), ("ran", "V"), (".", "F")]] * 3, [["B-PER", "O", "O"]] * 3
    assert spans(pw.Tagger().fit(X, y).entities("Ana ran.")) == [("Ana", "PER")]
    with pytest.raises(pw.PartwiseError, match="reads column2, which a text lacks"):
        pw.Tagger(l2=1).fit(X, y).entities("Ana ran.")


@pytest.mark.parametrize(
    "labels", ["B-P I-P O O", "I-P I-P O O", "B-P E-P O O", "P-B P-I O O", "P P O O"]
)
def test_every_scheme_gives_entities(labels):
    X, y = [["Ana", "Ruiz", "ran", "."], ["It", "ran", "."]] * 3, [labels.split(), ["O"] * 3] * 3
    assert spans(pw.Tagger().fit(X, y).entities("It ran. Ana Ruiz ran.")) == [("Ana Ruiz", "P")]


def test_a_greedy_tagger_has_no_confidences():
    found = pw.Tagger(learner="searn").fit(pw.read(EXPORT)).entities("Ana Ruiz moved to Lyon .")
    assert found == [(0, 8, "Ana Ruiz", "PER", None), (18, 22, "Lyon", "LOC", None)]


@pytest.mark.parametrize("ending", ["'da", "ssa", "_x"])
def test_an_entity_that_ends_inside_a_word_teaches_the_segmenter(ending, tmp_path):
    template = "He lives in {LOC}" + ending + " with us."
    names = made_up_names(41, 0)
    pw.Tagger().fit([document(template, LOC=name) for name in names[1:]]).save(tmp_path / "m.pw")
    new = document(template, LOC=names[0])["text"]
    assert spans(pw.load(tmp_path / "m.pw").entities(new)) == [(names[0], "LOC")]


def test_no_sentence_ends_inside_an_entity_in_training():
    documents = [document("We saw {WORK} there.", WORK="Stop. Look")] * 2
    assert pw.Tagger().fit(documents)._trained.record.data["sentences with labels"] == 2


def test_nfd_gives_the_same_model(tmp_path):
    for form in ("NFC", "NFD"):
        names = [unicodedata.normalize(form, name) for name in ("José Peña", "Zoë", "Åsa Ñu")]
        template = unicodedata.normalize(form, "Aquí está {PER}, sí.")
        pw.Tagger().fit([document(template, PER=name) for name in names]).save(tmp_path / form)
    assert (tmp_path / "NFC").read_bytes() == (tmp_path / "NFD").read_bytes()


def test_overlaps_keep_the_longest_with_one_warning():
    text = "The Bank of Spain rose"
    documents = [{"text": text, "label": [[12, 17, "LOC"], [4, 17, "ORG"], [3, 18, "ORG"]]}] * 3
    with pytest.warns(pw.PartwiseWarning, match=r"left out: 3, the first in X\[0\]") as warned:
        tagger = pw.Tagger().fit(documents)
    assert (len(warned), spans(tagger.entities(text))) == (1, [("Bank of Spain", "ORG")])


def test_texts_that_were_not_reached_are_raw_text():
    done, rest = pw.read(EXPORT), [{"text": "Li Wen moved to Oslo .", "label": []}] * 40
    with pytest.warns(pw.PartwiseWarning, match=r"X\[30\]: from here on, 40 texts"):
        tagger = pw.Tagger().fit([dict(each) for each in done] + rest)
    assert len(tagger.entities(rest[0]["text"])) == 2
    done = [dict(each) for each in done]
    with pytest.warns(pw.PartwiseWarning, match=r"X\[9\]: from here on, 80 texts"):
        tagger = pw.Tagger().fit(done[:9] + rest + done[9:20] + rest + done[20:])
    assert len(tagger.entities(rest[0]["text"])) == 2
    assert not pw.Tagger().fit([x for d in done for x in (d, *rest[:2])]).entities(rest[0]["text"])
    with pytest.warns(
        pw.PartwiseWarning, match="360 texts have no entities, and count as annotated"
    ):
        pw.Tagger().fit([x for d in done for x in (d, *rest[:12])])


def test_strings_with_spans_weights_dev_and_more_training():
    documents = pw.read(EXPORT)
    X, y = [each["text"] for each in documents], [each["label"] for each in documents]
    tagger = pw.Tagger().fit(X[:20], y[:20], sample_weight=[1] * 20, dev=documents[20:])
    assert tagger.score(documents[:20]) == 1
    spans = [[dict(zip(("start", "end", "label"), e, strict=True)) for e in each] for each in y]
    assert cross_val_score(pw.Tagger(), pd.Series(X), pd.Series(spans), cv=2).min() > 0.5
    assert tagger.predict(X[:2]) == tagger.entities(X[:2])
    assert "B-ORG" in tagger.partial_fit([document("We met {ORG} .", ORG="Acme")]).classes_
    with pytest.raises(pw.PartwiseError, match="no entities to learn from"):
        pw.Tagger().fit([{"text": "Good.", "label": "pos"}])


def test_a_gazetteer_matches_the_longest_phrase_however_it_is_cut():
    names = {
        "New York": {"LOC"},
        "new york times": {"ORG"},
        "O\u2019Hare-Nord": (),
        "Times": {"A", "B"},
    }
    lines = "The New York Times in NEW YORK and New\nYork or O'Hare - Nord Times Timeshare"
    table = as_table(pw.read(io.StringIO(lines), format="tokens"))
    places, kinds = (each.strings() for each in Gazetteer.of(names).columns(table).values())
    assert "".join(each or "." for each in places) == ".BIE.BE....BIES."
    assert [kind for kind, place in zip(kinds, places, strict=True) if place in ("B", "S")] == [
        *("ORG", "LOC", "a name", "A|B")
    ]


def test_a_gazetteer_tells_types_and_unlisted_names_are_still_found(tmp_path):
    names = made_up_names(121, 1)
    kinds = dict(zip(names[1:], itertools.cycle(["PER", "LOC"])))
    documents = [document(f"We saw {{{k}}} then.", **{k: n}) for n, k in kinds.items()]
    pw.Tagger().fit(documents[:60], gazetteer=kinds).save(tmp_path / "m.pw")
    tagger = pw.load(tmp_path / "m.pw")
    assert (
        tagger.score(documents[60:])
        > 0.95
        > 0.7
        > pw.Tagger().fit(documents[:60]).score(documents[60:])
    )
    assert [each.text for each in tagger.entities(f"We saw {names[0]} then.")] == names[:1]
    assert names[100].lower().encode() not in (tmp_path / "m.pw").read_bytes().lower()


def test_lists_that_would_do_nothing_say_so():
    with pytest.warns(pw.PartwiseWarning, match="only 0 labelled words"):
        pw.Tagger().fit(pw.read(EXPORT), gazetteer=["Zanzibar"])
    with pytest.warns(pw.PartwiseWarning, match="dictionary has no effect.*--gazetteer"):
        pw.Tagger().fit(pw.read(EXPORT), dictionary={"Lyon": "B-LOC"})
    with pytest.raises(pw.PartwiseError, match="each type to its names"):
        pw.Tagger().fit(pw.read(EXPORT), gazetteer={"LOC": ["Lyon", "Oslo", "Porto"]})
    with pytest.raises(pw.PartwiseError, match="reads a gazetteer"):
        pw.Tagger(templates=["listed[0]"]).fit(pw.read(EXPORT))


def test_self_training_learns_names_from_the_sentences_that_tell(monkeypatch):
    monkeypatch.setattr(thresholds, "RAW_WORDS_TO_LABEL", (1000, 5000))
    monkeypatch.setattr(thresholds, "WORDS_FOR_SAFE_CLASSES", 0)
    telling = {"PER": "Then {PER} said so .", "LOC": "It rained in {LOC} today ."}
    kinds = list(zip(made_up_names(120, 2), itertools.cycle(telling)))
    clear = [document(telling[kind], **{kind: name}) for name, kind in kinds]
    vague = [document(f"We like {{{kind}}} a lot .", **{kind: name}) for name, kind in kinds]
    few, raw = clear[:20] + vague[:20], [each["text"] for each in clear[20:] * 3 + vague[20:]]
    tagger = pw.Tagger().fit(few, unlabeled=raw)
    assert "self-training" in [each.name for each in tagger._trained.record.plan]
    assert tagger.score(vague[20:]) > 0.95 > 0.7 > pw.Tagger().fit(few).score(vague[20:])


@pytest.mark.parametrize("name", [["Jean-Michel"], ["Jean", "-", "Michel"]])
def test_hyphens_are_cut_as_the_columns_have_them(name, tmp_path):
    X, y = [[*name, "ran", "off", "."]] * 3, [["B-PER", *["I-PER"] * (len(name) - 1), *"OOO"]] * 3
    pw.Tagger().fit(X, y).save(tmp_path / "m.pw")
    tagger, text = pw.load(tmp_path / "m.pw"), "Jean-Michel ran off."
    assert pw.read(io.StringIO(text), format="text", tagger=tagger)[0].words == X[0]
    assert spans(tagger.entities(text)) == [("Jean-Michel", "PER")]


def test_states_that_mark_ends_stay_behind_the_labels(monkeypatch, tmp_path):
    monkeypatch.setattr(thresholds, "WORDS_FOR_MANY_ENTITIES", 0)
    X = [["Ana", "de", "Ruiz", "ran", "off", "."], ["It", "was", "in", "Lyon", "."]] * 3
    y = [["B-P", "I-P", "I-P", *"OOO"], [*"OOO", "B-L", "O"]] * 2 + [
        ["B-P", *[None] * 5],
        [None] * 5,
    ]
    pw.Tagger().fit(X, y).save(tmp_path / "m.pw")
    tagger, new = pw.load(tmp_path / "m.pw"), [["Li", "de", "Lyon", "ran"]]
    assert (tagger._stage.marks_ends, tagger.scheme_) == (True, "IOB2")
    assert (tagger.classes_, tagger.predict(X[:2])) == (["B-L", "B-P", "I-P", "O"], y[:2])
    (ranked,), (marginals,) = tagger.predict_k_best(new, 500), tagger.predict_marginals(new)
    assert len({tuple(labels) for labels, _ in ranked}) == len(ranked)
    assert sum(p for _, p in ranked) == pytest.approx(1)
    for label, probability in marginals[2].items():
        assert sum(p for each, p in ranked if each[2] == label) == pytest.approx(
            probability, abs=1e-4
        )
    assert tagger.predict(new, keep=[["B-X", None, "I-P", None]])[0][:3] == ["B-X", "B-P", "I-P"]
    tagger.partial_fit([["Acme", "Ltd", "ran"]] * 9, [["B-A", "I-A", "O"]] * 9)
    assert spans(tagger.entities("Acme Ltd ran")) == [("Acme Ltd", "A")]


def test_marks_of_direction_are_no_part_of_a_name(tagger):
    assert tagger.entities("Ana Ruiz moved to \u200fLyon\u200e .")[1][:3] == (19, 23, "Lyon")
