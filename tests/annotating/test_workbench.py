"""Edits of trees, entities and documents, without a server."""

from pathlib import Path

import numpy as np
import pytest
from support import blanked, is_tree, toy_topics

import partwise as pw
from partwise.annotating import views
from partwise.annotating.workbench import Command, ConflictError


def started(annotator, annotated="few.conllu"):
    person = annotator("p", ["raw.txt"], [annotated])
    assert person.train().has_model
    person.next()
    return person


def test_any_run_of_edits_leaves_a_tree_that_has_the_pins(annotator, treebank):
    person, random = started(annotator), np.random.default_rng(0)
    for _ in range(150):
        size = len(person.forms())
        word, head = map(int, random.choice(size + 1, 2, replace=False))
        action = random.choice(["head"] * 6 + ["split-word", "join-words", "join-sentences"])
        if action == "head" and word:
            person.do("set", word - 1, "head", str(head))
            assert person.shown("head")[word - 1] == str(head)
        elif action == "split-word" and len(form := person.forms()[word - 1]) > 1:
            person.do(action, (word - 1) % size, text=f"{form[0]} {form[1:]}")
        elif action == "join-words" and 0 < word < size and size > 4:
            person.do(action, word - 1)
        elif action == "join-sentences" and size < 12 and person.item.position < 50:
            person.do(action)
        assert is_tree(list(map(int, person.shown("head"))))
        assert all(w.guessed["head"] == w.shown("head") for w in person.item.draft.words)


def test_a_pin_mends_more_than_its_own_word(annotator, treebank):
    person = started(annotator)
    before = person.shown("head")
    person.do("set", at := next(n for n, h in enumerate(before) if h != "0"), "head", "0")
    assert person.shown("head")[before.index("0")] != "0"
    assert person.shown("deprel")[at] == "root"
    assert person.confirmed("head").count(None) == len(before) - 1


def test_a_new_label_stays_and_is_offered_and_learned(annotator, treebank):
    person = started(annotator)
    person.do("set", 0, "upos", "CLITIC")
    person.do("set", 0, "deprel", "clitic")
    assert (person.shown("upos")[0], person.shown("deprel")[0]) == ("CLITIC", "clitic")
    assert "CLITIC" in person.bench.choices()["upos"]
    person.do("accept")
    person.train()
    assert "clitic" in person.bench.task.choices(person.bench.models.latest[1])["deprel"]


def test_a_new_model_does_not_change_the_item_on_the_screen(annotator, treebank):
    person = annotator("p", ["raw.txt"], ["few.conllu"])
    person.next()
    person.train()
    person.do("set", 0, "upos", "X")
    assert person.shown("upos") == ["X", *[None] * (len(person.forms()) - 1)]
    person.do("accept")
    assert person.item.draft.labels() == [("upos", "X")]
    person.next()
    assert None not in person.shown("upos")


def test_undo_and_redo_cover_every_kind_of_edit(annotator, treebank):
    person = started(annotator)
    person.open(1)

    def state():
        items = person.project.items("status != 'removed' ORDER BY source, position")
        return [(each.text, each.status, each.draft and each.draft.decisions()) for each in items]

    edits = [
        ("set", 0, "upos", "X"),
        ("unsure", 1, "head"),
        ("unset", 0, "upos"),
        ("split-word", 0, "", "a b"),
        ("join-words", 0),
        ("split-sentence", 2),
        ("join-sentences",),
        ("flag",),
        ("skip",),
        ("accept",),
    ]
    for edit in edits:
        before = state()
        person.do(*edit)
        assert (after := state()) != before
        person.undo()
        assert state() == before
        person.undo()
        assert state() == after


def test_cutting_keeps_the_labels_that_still_apply(annotator):
    rows = [("Dogs", "NOUN", 2), ("bark", "VERB", 0), ("cats", "NOUN", 4), ("purr", "VERB", 2)]
    lines = (f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\tdep\t_\t_\n" for n, (w, t, h) in enumerate(rows, 1))
    Path("a.conllu").write_text("".join(lines))
    (person := annotator("p", annotated=["a.conllu"])).open(1)
    person.do("split-word", 0, text="Dog s")
    assert person.confirmed("head") == ["3", None, "0", "5", "3"]
    assert person.item.text == "Dogs bark cats purr "
    person.do("join-words", 0)
    assert person.confirmed("head") == ["2", "0", "4", "2"]
    person.do("split-sentence", 2)
    assert person.confirmed("head") == ["2", "0"]
    person.open(2)
    assert (person.confirmed("head"), person.confirmed("upos")) == (["2", None], ["NOUN", "VERB"])
    person.do("split-word", 1, text="pu it")
    assert "2-3\tpurr\t" in str(person.bench.task.gold([person.item.draft])[0])


def test_two_tabs_cannot_overwrite_each_other(annotator, treebank):
    person = started(annotator)
    stale = person.item.revision
    person.do("set", 0, "upos", "X")
    mine = person.change
    with pytest.raises(ConflictError):
        person.do("set", 0, "upos", "SYM", revision=stale)
    person.do("set", 1, "upos", "SYM")
    with pytest.raises(ConflictError):
        person.do("reverse", change=mine)
    assert person.project.item(person.item.id).draft.labels() == [("upos", "X"), ("upos", "SYM")]


def test_an_edit_that_arrives_twice_is_made_once(annotator, treebank):
    person = started(annotator)
    size, revision = len(person.forms()), person.item.revision
    for _ in range(2):
        person.do("join-words", request="again", revision=revision)
    assert len(person.forms()) == size - 1


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("set", 0, "head", "1"), "another word"),
        (("set", 0, "head", "99"), "another word"),
        (("set", 99, "upos", "X"), "no such word"),
        (("set", 0, "upos", "A B"), "space"),
        (("set", 0, "upos", "_"), "Not sure"),
        (("set", 0, "lemma", "\ud800"), "visible"),
        (("set", 0, "entity", "X"), "no column"),
        (("split-word", 0, "", "whole"), "put a space"),
        (("split-sentence", 0), "second sentence"),
        (("dance",), "no edit"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(annotator, treebank, edit, message):
    person = annotator("p", ["raw.txt"])
    before = person.next()
    with pytest.raises(pw.PartwiseError, match=message):
        person.do(*edit)
    assert person.project.item(before.id) == before


@pytest.mark.parametrize("values", [[], {}, {"request": "a", "action": "set", "first": "0"}])
def test_what_is_no_edit_is_refused(values):
    with pytest.raises(pw.PartwiseError, match="no edit"):
        Command.of(values)


def test_held_out_items_are_scored_and_never_trained_on(annotator, treebank):
    person = started(annotator)
    for _ in range(9):
        person.do("set", 0, "upos", "HELD" if person.item.is_held_out else "DET")
        person.do("accept")
        person.next()
    result = person.train()
    assert (result.items, result.tested) == (38, 1)
    assert "HELD" not in person.bench.task.choices(person.bench.models.latest[1])["upos"]
    progress = views.progress_view(person.bench)
    assert (len(progress["corrections"]), progress["corrections"][7]) == (9, 1)
    assert 0 < progress["rounds"][-1]["scores"]["tags"] < 1


def test_each_text_is_offered_once(annotator):
    Path("raw.txt").write_text("One fish.\n\nTwo fish.\n\nOne fish.\n")
    person, seen = annotator("p", ["raw.txt"]), []
    while person.next():
        seen.append(person.item.text.strip())
        person.do("skip")
    assert sorted(seen) == ["One fish.", "Two fish."]


def test_the_list_finds_words_and_labels(annotator, names):
    bench = annotator("p", annotated=["few.jsonl"]).bench
    totals = [
        views.list_view(bench, q, "", 0)["total"] for q in ("", "oslo", "BOB loc", "org", "%")
    ]
    assert totals == [12, 4, 3, 0, 0]
    assert views.list_view(bench, "", "flagged", 0)["items"] == []


def test_entities_are_decoded_around_a_pinned_span(annotator, names):
    person = started(annotator, "few.jsonl")
    assert person.shown("entity")[0] == "B-PER"
    person.do("set", 4, "entity", "NATURAL SITE", last=5)
    assert person.shown("entity")[4:6] == ["B-NATURAL SITE", "I-NATURAL SITE"]
    assert not person.shown("entity")[6].startswith("I-")
    person.do("set", 4, "entity", "O")
    assert person.shown("entity")[4:6] == ["O", "B-NATURAL SITE"]
    with pytest.raises(pw.PartwiseError, match="must spell"):
        person.do("split-word", 0, text="Ro bert")
    person.do("split-word", 5, text="La goon")
    assert person.shown("entity")[5:7] == ["B-NATURAL SITE", "I-NATURAL SITE"]
    assert person.item.text == "Bob went to the Blue Lagoon today."


def test_documents_are_learned_from_no_labels(annotator):
    rows = toy_topics(90, 0)
    pw.write([{"text": row["text"]} for row in rows], "raw.csv")
    person = annotator("p", ["raw.csv"], task="documents")
    topics = {row["text"]: row["topic"] for row in rows}
    assert not person.train().has_model
    for _ in range(45):
        person.next()
        person.do("set", 0, "label", topics[person.item.text])
        person.do("accept")
    assert person.train().scores["accuracy"] > 0.7
    assert person.next().id == person.bench.models.queue[0]
    with pytest.raises(pw.PartwiseError, match="no words"):
        person.do("join-words")


def test_a_stray_feature_is_kept_and_does_not_spread(annotator, toy, treebank):
    pw.write(blanked(toy[:30], "lemma", "xpos", "feats"), "few.conllu")
    person = started(annotator)
    person.do("set", 0, "feats", "Voice=Pass")
    person.do("set", 0, "lemma", "stray")
    person.do("accept")
    assert {("feats", "Voice=Pass"), ("lemma", "stray")} < set(person.item.draft.labels())
    person.train()
    person.next()
    assert {*person.shown("feats"), *person.shown("lemma")} == {None}


def test_a_plus_sign_makes_a_multiword_token(annotator):
    Path("raw.txt").write_text("Bukunya baru")
    (person := annotator("p", ["raw.txt"])).next()
    with pytest.raises(pw.PartwiseError, match="no labels yet"):
        person.do("accept")
    person.next()
    person.do("split-word", 0, text="Buku+nya")
    assert person.forms()[:2] == ["Buku", "nya"]
    assert "1-2\tBukunya\t" in str(person.bench.task.gold([person.item.draft])[0])
