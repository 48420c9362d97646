"""Scores across segmentations, held against the CoNLL 2018 scorer."""

import io
import json
import random
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, blanked, from_text, to_text
from udtools import udeval

import partwise as pw
from partwise.data.corpus import as_table

TITLES = ["Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"]
TITLES += ["UAS", "LAS", "CLAS", "MLAS", "BLEX"]
KEYS = [title.lower() + "_f1" * (at < 3) for at, title in enumerate(TITLES)]
VALUES = {
    2: ["x", "y"],
    3: ["NOUN", "VERB"],
    4: ["N", "_"],
    5: ["_", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing|Typo=Yes"],
    7: ["nsubj", "nsubj:pass", "obl", "det", "case", "punct"],
}


def check_against_udeval(gold, predicted, absent=()):
    theirs = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(t), "", {}) for t in (gold, predicted))
    )
    expected = {key: theirs[title].f1 for key, title in zip(KEYS, TITLES, strict=True)}
    ours = pw.evaluate(from_text(gold), from_text(predicted))
    assert {key: ours[key] for key in KEYS if key in ours} == {
        key: value for key, value in expected.items() if key not in absent
    }
    return ours


def tokens_of(text):
    """Each token's text and its words' rows. A row's head is another row, or None."""
    tokens = []
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if re.match(r"[0-9-]+\t", line)]
        words, covered = [row for row in rows if row[0].isdigit()], 0
        for row in rows:
            first, _, last = row[0].partition("-")
            if int(first) > covered:
                covered = int(last or first)
                tokens.append((row[1], words[int(first) - 1 : covered], first == "1"))
        for row in words:
            row[6] = words[int(row[6]) - 1] if row[6] != "0" else None
    return tokens


def perturbed(text, seed, cutting, labelling):
    """The same text with some tokens and sentences cut anew, and some labels and heads changed."""
    draw, tokens = random.Random(seed), []

    def word(form):
        return ["", form, *(draw.choice(VALUES.get(at, "_")) for at in range(2, 10))]

    for form, words, opens in tokens_of(text):
        opens ^= draw.random() < cutting / 2
        change, at = (
            draw.randrange(5) if draw.random() < cutting else None,
            draw.randrange(len(form)),
        )
        if change == 0 and form[:at].strip():
            tokens += [(form[:at], [word(form[:at])], opens), (form[at:], [word(form[at:])], False)]
        elif change in (1, 2) and tokens:
            before, earlier, opens = tokens.pop()
            tokens.append(
                (before + form, earlier + words if change == 1 else [word(before + form)], opens)
            )
        elif change == 3:
            forms = draw.choices([form, form.upper(), "a", "b", *(row[1] for row in words)], k=3)
            tokens.append((form, list(map(word, forms[draw.randrange(2) :])), opens))
        else:
            tokens.append((form, [word(form)] if change == 4 else words, opens))
    sentences = []
    for form, words, opens in tokens:
        if opens or not sentences:
            sentences.append([])
        sentences[-1].append((form, words))
    return "".join(written(sentence, draw, labelling) for sentence in sentences)


def written(sentence, draw, labelling):
    rows = [row for _, words in sentence for row in words]
    numbers = {id(row): number for number, row in enumerate(rows, 1)}
    heads = [0, *(numbers.get(id(row[6]), 0) * (draw.random() >= labelling) for row in rows)]
    for loose in [number for number in numbers.values() if not heads[number]][1:]:
        head = above = draw.randint(1, len(rows))
        while heads[above]:
            above = heads[above]
        heads[loose] = head if above != loose else heads.index(0, 1)
    lines = []
    for form, words in sentence:
        if len(words) > 1:
            lines.append(f"{numbers[id(words[0])]}-{numbers[id(words[-1])]}\t{form}" + "\t_" * 8)
        for row in words:
            cells = [
                draw.choice(VALUES[at]) if at in VALUES and draw.random() < labelling else cell
                for at, cell in enumerate(row)
            ]
            number = numbers[id(row)]
            cells[0], cells[6], cells[8] = str(number), str(heads[number]), "_"
            lines.append("\t".join(cells))
    return "\n".join(lines) + "\n\n"


def conllu(*sentences):
    """From words such as `form/UPOS/head/relation`."""
    return "".join(
        "".join(
            "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *word.split("/"), "_", "_", "_")
            for n, word in enumerate(sentence.split(), 1)
        )
        + "\n"
        for sentence in sentences
    )


def made_up(seed):
    forms = random.Random(seed).choices(["a", "b", "ab", "ba", "aab"], k=60)
    return perturbed(conllu(" ".join(f"{form}/X/0" for form in forms)), seed, 0.4, 1)


GOLD = conllu("Ann/N/2/nsubj left/V/0/root", "It/N/2/nsubj rained/V/0/root today/A/2/advmod")
RECUT = conllu(
    "Ann/N/2/nsubj left/V/0/root It/V/2/obj", "rained/V/0/root to/P/3/case day/A/1/advmod"
)


@pytest.mark.parametrize("cutting", [0.1, 0.3, 0.8])
def test_made_up_treebanks_get_the_scorers_rows(cutting):
    for seed in range(60):
        gold = made_up(seed)
        check_against_udeval(gold, perturbed(gold, -seed, cutting, 0.15))


@pytest.mark.parametrize("treebank", ["ud-more/he", "ud-more/fr", "ud/en", "ud-more/tr-boun"])
@pytest.mark.parametrize("cutting", [0, 0.1])
def test_real_treebanks_get_the_scorers_rows(corpora, treebank, cutting):
    gold = (corpora / treebank / "test.conllu").read_text("utf-8")
    predicted, absent = perturbed(gold, 0, cutting, 0.05), ["xpos"] * treebank.endswith("fr")
    if absent:
        predicted = to_text(blanked(from_text(predicted), "xpos"))
    assert 0.2 < check_against_udeval(gold, predicted, absent)["mlas"] < 0.9


def test_text_cut_by_rules_gets_the_rows_of_segmentation(corpora):
    gold = (corpora / "ud-more/fr/test.conllu").read_text("utf-8")
    cut = pw.read(io.StringIO(" ".join(re.findall("# text = (.*)", gold))), format="text")
    with_trees = re.sub(
        r"(?m)^([0-9]+)((?:\t[^\t]*){5})\t_",
        lambda m: f"{m[1]}{m[2]}\t{int(m[1]) - 1}",
        to_text(cut),
    )
    theirs = check_against_udeval(gold, with_trees, {*KEYS[3:]} - {"uas", "las"})
    assert pw.evaluate(from_text(gold), cut) == {key: theirs[key] for key in KEYS[:3]} | {
        "columns": ["form"],
        "sentences": 416,
        "words": 10_018,
    }


def test_the_command_prints_the_scorers_titles(partwise):
    Path("gold.conllu").write_text(gold := made_up(0))
    Path("a.conllu").write_text(perturbed(gold, 1, 0.2, 0.1))
    lines = partwise("evaluate gold.conllu a.conllu").splitlines()
    assert [line.split()[0] for line in lines] == [
        *TITLES,
        "sentences",
        "words",
    ]
    scores = json.loads(partwise("evaluate gold.conllu a.conllu --json --column xpos"))
    assert (scores["tags"], scores["words"]) == ("xpos", as_table(from_text(gold)).size)


def test_labels_across_segmentations():
    scores = pw.evaluate(from_text(GOLD), from_text(RECUT), by_label=True, confusions=True)
    assert (scores["words_f1"], scores["upos"], scores["las"]) == (8 / 11, 6 / 11, 6 / 11)
    assert (scores["accuracy"], scores["words"], scores["sentences"]) == (3 / 5, 5, 2)
    assert scores["by_label"]["V"] == {"precision": 2 / 3, "recall": 1, "f1": 0.8, "count": 2}
    assert scores["by_relation"]["advmod"] == {"precision": 0, "recall": 0, "f1": 0, "count": 1}
    assert scores["by_relation"]["case"]["count"] == 0
    assert scores["label_confusions"] == [{"gold": "N", "predicted": "V", "count": 1}]
    assert {"xpos", "alltags", "lemmas", "blex"}.isdisjoint(scores)


def test_spans_are_compared_by_their_characters():
    gold = from_text("New-York B-LOC\nis O\nbig O\n\nAl B-PER\n")
    predicted = from_text("New B-LOC\n- I-LOC\nYork I-LOC\n\nis O\nbi B-LOC\ng O\nAl B-PER\n")
    scores = pw.evaluate(gold, predicted)
    assert (scores["precision"], scores["recall"], scores["accuracy"]) == (2 / 3, 1, 0.5)


def test_the_words_of_one_token_are_different_spans():
    gold, predicted = (
        from_text("1-2\tab" + "\t_" * 8 + "\n" + conllu(words))
        for words in ("a/B-X b/O", "a/O b/B-X")
    )
    assert pw.evaluate(gold, predicted)["f1"] == 0


def test_the_bootstrap_compares_systems_that_cut_differently():
    gold = made_up(0)
    systems = [from_text(perturbed(gold, 1, cutting, 0.2)) for cutting in (0.1, 0.5, 0)]
    for other in systems[1:]:
        ours = pw.evaluate(from_text(gold), systems[0], against=other)
        theirs = pw.evaluate(from_text(gold), other)
        assert {key: each["other"] for key, each in ours["against"].items()} == {
            key: theirs[key] for key in (*KEYS, "accuracy")
        }
    assert ours["against"]["words_f1"]["high"] <= 0


def test_sentences_without_annotation_change_no_score_of_labels():
    texts = [made_up(seed) for seed in range(2)]
    predicted = [perturbed(text, 5, 0.3, 0.1) for text in texts]
    bare = to_text(blanked(from_text(texts[0]), "lemma", "upos", "xpos", "feats", "head", "deprel"))
    scores = pw.evaluate(from_text(bare + texts[1]), from_text("".join(predicted)), by_label=True)
    alone = pw.evaluate(from_text(texts[1]), from_text(predicted[1]), by_label=True)
    assert {key for key in scores | alone if scores[key] != alone[key]} == set(KEYS[:3])


@pytest.mark.parametrize("name", ["lemma", "upos", "head", "deprel"])
def test_gaps_in_gold_count_neither_as_right_nor_as_wrong(name):
    full = from_text(to_text(from_text(made_up(3))) * 2)
    gaps = np.arange(as_table(full).size) % 13 == 0
    gold = from_text(to_text(blanked(full, name, where=gaps)) + conllu("ab"))
    scores = pw.evaluate(gold, from_text(to_text(full) + conllu("a/X/0/root b/X/1/obj")))
    assert [scores[key] for key in KEYS[3:]] == [1] * 10
    wrong = re.sub(r"(?m)^([0-9]+\t\w+\t)\w", r"\1z", to_text(full))
    assert pw.evaluate(gold, from_text(wrong + conllu("a b")))["lemmas"] == 0


def test_on_gold_words_only_rows_that_tell_something_are_added():
    def rows(*changes):
        text = SAMPLE
        for change in changes:
            text = text.replace(*change)
        scores = pw.evaluate(from_text(SAMPLE), from_text(text))
        return {key: scores[key] for key in KEYS if key in scores and key not in ("uas", "las")}

    tagger, parser, lemmatizer = ("SYM", "X"), ("\tnsubj", "\tobj"), ("\tnot", "\tno")
    assert rows() == rows(tagger) == rows(lemmatizer) == {}
    assert rows(parser) == {"clas": 5 / 6}
    both = rows(tagger, parser)
    withheld = {key for key, score in both.items() if score is None}
    assert withheld == {"xpos", "ufeats", "lemmas", "alltags", "mlas", "blex"}
    assert (len(both), both["upos"], both["clas"]) == (11, 6 / 7, 5 / 6)
    assert [rows(tagger, lemmatizer)[key] for key in ("clas", "mlas", "blex")] == [None] * 3


def test_a_copy_of_fuller_labels_is_no_score():
    gold = blanked(from_text(SAMPLE), "lemma", where=np.arange(7) == 0)
    predicted = from_text(SAMPLE.replace("SYM", "X"))
    assert "lemmas" not in pw.evaluate(gold, predicted)
    assert (
        pw.evaluate(gold, from_text(to_text(predicted).replace("nsubj", "obj")))["lemmas"] is None
    )


def test_spaces_normalisation_and_invisible_characters_do_not_count():
    gold = from_text(conllu("\u200e café\u00adbar \u200b \u200f 한국", "\u200b", "x"))
    same = unicodedata.normalize("NFD", conllu("cafébar \u200b 한국", "x")).replace(
        "bar", " b\xa0ar"
    )
    scores = pw.evaluate(gold, from_text(same))
    assert [scores[key] for key in KEYS[:3]] == [8 / 11, 4 / 5, 8 / 11]
    assert (
        pw.evaluate(from_text(conllu("\u200b")), from_text(conllu("\u200b \u200b")))["words"] == 1
    )


def test_a_cut_may_fall_between_the_marks_on_a_letter():
    gold, predicted = conllu("\u0628\u0651\u064e"), conllu("\u0628\u0651 \u064e")
    assert pw.evaluate(from_text(gold), from_text(predicted))["sentences_f1"] == 1


def test_other_texts_are_refused_at_the_first_difference(partwise, toy):
    Path("gold.conllu").write_text(GOLD)
    for text, message in [
        (
            RECUT.replace("day", "night"),
            "line 7: the text reads 'night', and at gold.conllu, line 6 it reads 'today'",
        ),
        (
            conllu("Ann left"),
            "line 2: the text ends, and at gold.conllu, line 4 it reads 'It rained today'",
        ),
        (
            GOLD + conllu("more"),
            "line 8: the text reads 'more', and at gold.conllu, line 6 it ends",
        ),
    ]:
        Path("a.conllu").write_text(text)
        assert f"a.conllu, {message};" in partwise("evaluate gold.conllu a.conllu", 1)
    pw.write(toy[:3], "toy.conllu")
    pw.Tagger().fit(toy[:9]).save("m.pw")
    partwise("predict m.pw toy.conllu --k-best 2 -o k.conllu")
    assert "without --k-best" in partwise("evaluate toy.conllu k.conllu", 1)
