"""A pipeline that goes on from a base."""

from dataclasses import replace

import numpy as np
import pytest
from support import blanked, from_text, running_text, to_text, toy_language

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats.text import table_of_strings
from partwise.data.model_file import read_model
from partwise.linear.model import LinearModel
from partwise.neural.network import Mix
from partwise.stages.mixing import Mixing
from partwise.stages.record import Record, Trained
from partwise.stages.saving import restored, save_model
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Want
from partwise.training.pipeline import PipelineOptions, linear_pipeline

TAGS, TREES = ["upos", "xpos", "feats"], ["head", "deprel"]
FILLED = ["lemma", *TAGS, *TREES]
NOTHING = as_table([])
TRAIN, TEST = toy_language(60, 0), toy_language(20, 1)


def dialect(count, seed):
    """Its verbs end in `uz`, with a new tense and lemma, and its objects are obliques."""
    text = to_text(toy_language(count, seed))
    for old, new in [
        ("ed\t", "uz\t"),
        ("ed ", "uz "),
        ("r\tVERB\tV\tTense=Past", "n\tVERB\tV\tTense=Fut"),
        ("m\t", "w\t"),
        ("Case=Now", "Case=Nom"),
        ("m~", "w~"),
        ("mka", "wka"),
        ("Na\tCase=Acc\t2\tobj", "Nd\tCase=Dat\t2\tobl"),
    ]:
        text = text.replace(old, new)
    return from_text(text)


NEW, NEW_TEST = dialect(12, 2), dialect(20, 3)


def fitted(corpus, base=None, text=NOTHING, language="en"):
    return linear_pipeline(PipelineOptions(language=language), as_table(corpus), text, base=base)


def accuracy(stages, gold, *names):
    found = stages.predict(as_table(blanked(gold, *FILLED)), Want())[0]
    return min(found.columns[n].equal(as_table(gold).columns[n]).mean() for n in names)


def starts(trained):
    plan = trained.record.plan
    return {d.name.split(":")[0]: d.value for d in plan if d.name.endswith(": start")}


def saved(trained, path):
    save_model(path, "Pipeline", {}, trained)
    return path.read_bytes()


@pytest.fixture(scope="module")
def base():
    return fitted(TRAIN).trained


@pytest.fixture(scope="module")
def adapted(base):
    return fitted(NEW, base)


def test_it_learns_new_tags_lemmas_and_relations_and_keeps_the_old(base, adapted):
    stages = adapted.trained.stage
    for name in ("feats", "lemma", "deprel"):
        assert accuracy(base.stage, NEW_TEST, name) < 0.85
    assert accuracy(stages, NEW_TEST, *FILLED) == 1
    assert accuracy(stages, TEST, "upos", "lemma", "head") == 1
    assert list(starts(adapted.trained).values()) == ["from the base"] * 4
    assert adapted.trained.record.fitted["columns"] == FILLED
    assert adapted.trained.record.data["words of the base"] == as_table(TRAIN).size


def test_it_keeps_what_only_the_base_has_seen(base):
    new = [each for each in NEW if "ka" not in each.words]
    for name in ("upos", "deprel"):
        assert accuracy(fitted(new).trained.stage, NEW_TEST, name) < 0.9
        assert accuracy(fitted(new, base).trained.stage, NEW_TEST, name) == 1


def test_the_base_is_not_changed_and_the_same_seed_gives_the_same_file(base, adapted, tmp_path):
    saved(base, tmp_path / "base.pw")
    loaded = restored(StageSequence, *read_model(tmp_path / "base.pw"))
    expected = saved(adapted.trained, tmp_path / "a.pw")
    for each in (base, loaded):
        before = saved(each, tmp_path / "b.pw")
        assert saved(fitted(NEW, each).trained, tmp_path / "b.pw") == expected
        assert saved(each, tmp_path / "b.pw") == before
    nlp = pw.load(tmp_path / "a.pw")
    assert nlp.score(NEW_TEST) == 1
    for gold in (TEST, NEW_TEST):
        assert [s.words for s in nlp.annotate(running_text(gold))] == [s.words for s in gold]


@pytest.mark.parametrize(
    ("lacking", "kept"),
    [
        (["xpos"], []),
        (["xpos", "feats"], []),
        (["deprel"], []),
        (["lemma"], ["lemmatizer"]),
        (TAGS, ["tagger"]),
        (TREES, ["parser"]),
        (FILLED, ["tagger", "lemmatizer", "parser"]),
    ],
)
def test_a_column_that_the_new_sentences_lack_is_still_filled(base, lacking, kept):
    trained = fitted(blanked(toy_language(8, 4), *lacking), base).trained
    assert accuracy(trained.stage, TEST, *FILLED) == 1
    assert [name for name, start in starts(trained).items() if start == "kept"] == kept


def test_a_new_combination_of_tags_gets_the_lacking_column_from_the_base(base):
    stages = fitted(blanked(NEW, "xpos"), base).trained.stage
    assert accuracy(stages, NEW_TEST, "upos", "feats") == 1
    assert stages.predict(as_table(NEW_TEST), Want())[0].columns["xpos"].known().all()


@pytest.mark.parametrize("count", [1, 12])
def test_partly_filled_columns_do_no_harm(base, count):
    few = toy_language(count, 4)
    few = blanked(few, *FILLED, where=np.random.default_rng(0).random(as_table(few).size) < 0.5)
    trained = fitted(few, base).trained
    assert accuracy(trained.stage, TEST, *FILLED) == 1
    assert trained.stage.stages[0].classes == base.stage.stages[0].classes


@pytest.mark.parametrize("text", [NOTHING, table_of_strings("Bax doed mim~", "en", None)])
def test_without_sentences_every_stage_is_kept(base, text):
    found = fitted([], base, text)
    assert set(starts(found.trained).values()) == {"kept"}
    assert accuracy(found.trained.stage, TEST, *FILLED) == 1
    assert found.trained.record.strongest == base.record.strongest


@pytest.mark.parametrize("lacking", [["xpos"], ["xpos", "feats"], ["upos", "feats"], ["lemma"]])
def test_a_column_that_only_the_new_sentences_have_is_learned(lacking, tmp_path):
    narrow = fitted(blanked(TRAIN, *lacking)).trained
    others = [name for name in TAGS if name not in lacking][1:]
    saved(fitted(blanked(toy_language(20, 4), *others), narrow).trained, tmp_path / "m.pw")
    loaded = restored(StageSequence, *read_model(tmp_path / "m.pw"))
    assert accuracy(loaded.stage, TEST, *FILLED) == 1


def test_a_chain_of_one_column_gets_new_labels():
    old, new = (blanked(each, "xpos", "feats") for each in (TRAIN, NEW))
    new, test = (from_text(to_text(c).replace("\tPART", "\tADV")) for c in (new, NEW_TEST))
    assert accuracy(fitted(new, fitted(old).trained).trained.stage, test, "upos") == 1


def test_relations_are_learned_where_the_base_had_only_heads():
    trained = fitted(NEW, fitted(blanked(TRAIN, "deprel")).trained).trained
    assert accuracy(trained.stage, NEW_TEST, *TREES) == 1


def test_only_the_constraints_that_the_new_trees_break_are_dropped(base):
    new = from_text(to_text(toy_language(8, 4)).replace("\tobj\t", "\tnsubj\t"))
    old, found = (
        t.stage.stages[-1].labeller.constraints for t in (base, fitted(new, base).trained)
    )
    assert set(old) ^ set(found) == {"one subject"}


def test_another_tag_set_is_refused(base):
    table = as_table(NEW)
    other = as_corpus(table.with_columns({"xpos": table.columns["xpos"].map("my{}".format)}))
    with pytest.raises(pw.PartwiseError, match=r"XPOS, such as myC .* another set than the base"):
        fitted(other, base)


def test_refit_adapts_to_some_sentences(base, adapted):
    stages = adapted.refit(np.arange(8))
    assert [each.name for each in stages.stages] == ["tagger", "parser"]
    assert accuracy(stages, NEW_TEST, *TAGS, *TREES) > 0.95
    assert accuracy(adapted.refit(np.arange(0)), TEST, *TAGS, *TREES) == 1
    kept = fitted(blanked(NEW, *TREES), base).refit(np.arange(8)).stages[-1]
    assert kept.attacher.weights is base.stage.stages[-1].attacher.weights


def test_stages_that_had_no_labels_are_replaced_when_labels_come(tmp_path):
    induced = fitted(blanked(TRAIN, *FILLED)).trained
    trained = fitted(NEW, induced).trained
    ours, theirs = (Trained(each.stage, Record()) for each in (trained, fitted(NEW).trained))
    assert saved(ours, tmp_path / "a.pw") == saved(theirs, tmp_path / "b.pw")
    assert starts(trained)["tagger"] == starts(trained)["parser"] == "trained anew"
    assert starts(fitted(blanked(NEW, *TREES), induced).trained)["parser"] == "trained anew"
    assert starts(fitted(blanked(NEW, *TAGS), induced).trained)["tagger"] == "kept"


def test_another_language_has_its_own_model_of_sentence_ends(base):
    assert "sentences" in fitted([], base).trained.segmenter.models
    segmenter = fitted([], base, language="de").trained.segmenter
    assert (segmenter.language, "sentences" in segmenter.models) == ("de", False)


class Nouns:
    """A stand-in for a network, which takes every word for a noun."""

    def label_scores(self, table, cells, n_jobs):
        scores = np.tile(next(iter(cells.values())).indices_in(["NOUN"]) == 0, (table.size, 1))
        return lambda tokens: scores[tokens].astype(np.float32)


def with_network(linear):
    """A base with only UPOS, trees and rules."""
    stages = fitted(blanked(TRAIN, "xpos", "feats", "lemma")).trained.stage
    if not linear:
        tagger, parser = stages.stages
        model = replace(tagger.model, features=LinearModel.empty(len(tagger.classes)))
        attacher = replace(parser.attacher, weights=0 * parser.attacher.weights)
        stages = replace(
            stages, stages=[replace(tagger, model=model), replace(parser, attacher=attacher)]
        )
    mixing = Mixing(Nouns(), dict.fromkeys(["labels", "heads", "relations"], (linear, 1.0)))
    return Trained(
        mixing.applied(stages), Record(), fitted([], text=as_table(TEST)).trained.segmenter, mixing
    )


def mixes(stages):
    tagger, parser = stages.stages[0], stages.stages[-1]
    return [isinstance(e.mix, Mix) for e in (tagger, parser.attacher, parser.labeller)]


def test_a_base_that_is_a_network_alone_gives_what_no_base_gives(tmp_path):
    network = with_network(0.0)
    ours, theirs = (fitted(NEW, b).trained._replace(record=Record()) for b in (network, None))
    assert saved(ours, tmp_path / "a.pw") == saved(theirs, tmp_path / "b.pw")
    assert mixes(fitted(blanked(NEW, *TREES), network).trained.stage) == [False, True, True]
    assert mixes(fitted([], network).trained.stage) == [True] * 3
    untagged = fitted(blanked(NEW, *TAGS), network)
    assert (
        mixes(untagged.trained.stage) == mixes(untagged.refit(np.arange(6))) == [True, False, False]
    )
    assert untagged.trained.stage.stages[-1].roles["tag"] == "upos"
    with pytest.raises(pw.PartwiseError, match="its parser needs that one's UPOS; fill HEAD too"):
        fitted(blanked(NEW, "upos", *TREES), network)


@pytest.mark.parametrize("lacking", [[], FILLED])
def test_a_network_beside_linear_weights_is_left_out(lacking):
    stages = fitted(blanked(toy_language(8, 4), *lacking), with_network(0.5)).trained.stage
    assert mixes(stages) == [False] * 3
    assert accuracy(stages, TEST, "upos", *TREES) == 1
