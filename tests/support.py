"""Helpers that several test files use."""

import io
import itertools
import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import partwise as pw
from partwise.data.conllu import COLUMNS
from partwise.data.corpus import as_corpus, as_table
from partwise.data.table import Column
from partwise.search import Searn, key

RELEASED = Path(__file__).parent / "released" / "models"
# A transformer of three layers with random weights, and a tokenizer for the toy grammar.
TINY_ENCODER = RELEASED.parent / "encoder"
CONFIDENCE = re.compile(r"(?<=Confidence=)[0-9.]+")
SAMPLE = """\
# sent_id = 1
# text = Don't go #1
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\tMood=Imp\t3\taux\t3:aux\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t3:advmod\t_
3\tgo\tgo\tVERB\tVB\t_\t0\troot\t0:root\t_
3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t3:conj\tCopyOf=3
4\t#\t#\tSYM\tNN\t_\t3\tobl:npmod\t3:obl\tSpaceAfter=No
5\t_\t_\tNUM\tCD\t_\t4\tnummod\t4:nummod\t_
5.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t3:conj\t_

# sent_id = 2
1\tNew York\tNew York\tPROPN\tNNP\t_\t2\tnsubj\t_\t_
2\tca\u2028fé\tcafé\tNOUN\tNN\t_\t0\troot\t_\t_

"""


def from_text(text):
    return pw.read(io.StringIO(text))


def to_text(corpus):
    stream = io.StringIO()
    pw.write(corpus, stream)
    return stream.getvalue()


def as_columns(corpus, *names):
    """The words and some other columns, as the text of a column file."""
    rows = (zip(*map(each.column, ("form", *names)), strict=True) for each in corpus)
    return "".join("".join(" ".join(row) + "\n" for row in own) + "\n" for own in rows)


def with_chunks(corpus):
    """The corpus with made-up entities in XPOS: its nouns."""
    table = as_table(corpus)
    chunks = table.columns["upos"].map(lambda tag: "B-THING" if tag == "NOUN" else "O")
    return as_corpus(table.with_columns({"xpos": chunks}))


def with_heads(*sentences):
    """A corpus with the given heads (None for unknown), and made-up words and tags."""
    lines = []
    for heads in sentences:
        for word, head in enumerate(heads, 1):
            cells = dict.fromkeys(COLUMNS, "_")
            cells.update(id=word, form=f"w{word}", upos=("DET", "NOUN", "VERB")[word % 3])
            cells["head"] = "_" if head is None else head
            lines.append("\t".join(map(str, cells.values())))
        lines.append("")
    return from_text("\n".join(lines))


def blanked(corpus, *names, where=None):
    """The corpus with `_` in some columns: everywhere, or at the tokens that `where` marks."""
    table = as_table(corpus)
    blank = Column.constant("_", table.size)
    return as_corpus(
        table.with_columns(
            {n: blank if where is None else blank.where(where, table.columns[n]) for n in names}
        )
    )


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1] if word else 0
        return word == 0

    return list(heads).count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for (a, b), (c, d) in itertools.permutations(arcs, 2))


@cache
def all_trees(length):
    return [h for h in itertools.product(range(length + 1), repeat=length) if is_tree(h)]


def toy_reviews(count, seed):
    """Made-up reviews. A few sentences dissent, and "small" means what its review does."""
    random = np.random.default_rng(seed)
    words = {
        "pos": ["great", "lovely", "solid", "small"],
        "neg": ["awful", "flimsy", "dull", "small"],
    }

    def sentence(label):
        word = random.choice(words[label])
        if word != "small" and random.random() < 0.1:
            label = "neg" if label == "pos" else "pos"
            word = words[label][0]
        thing = random.choice(["case", "screen", "cable", "battery"])
        return {"text": f"The {thing} is {word}.", "label": label}

    labels = ["pos", "neg"] * (count // 2)
    return [{"label": label, "children": [sentence(label) for _ in range(6)]} for label in labels]


def toy_topics(count, seed):
    """Short texts with a "topic" and a "mood". A topic has too many words for a few to show."""
    random, rows = np.random.default_rng(seed), []
    moods = {"glad": ["great", "lovely"], "sad": ["awful", "dull"]}
    for number in range(count):
        topic, mood = ["food", "sport", "travel"][number % 3], str(random.choice(list(moods)))
        words = [f"{word:03}{topic}" for word in random.choice(40, 4) + 40 * (number % 3)]
        text = f"The {' '.join(words)} is {random.choice(moods[mood])}."
        rows.append({"text": text, "topic": topic, "mood": mood})
    return rows


MEETING = """Ann: Hello everyone. Today we decide on the battery of the remote control.
Bob: Um, yeah.
Ann: Which battery should the remote control have?
Cy: A rechargeable battery, because customers hate changing them.
Bob: Yeah. Okay.
Cy: The case of the remote control could be yellow rubber,
which is cheap.
Ann: Uh, mm-hmm.
Bob: Yellow rubber fits the company colours.
"""


class TwoWords:
    """Choose the two most important words."""

    def parts(self, words):
        return {at: [word] for at, word in enumerate(words)}

    def best(self, words, scores):
        return sorted(scores, key=scores.get)[-2:]


def written(sentence):
    """A sentence's text, from its tokens and their SpaceAfter."""
    text, covered = "", 0
    for row in (line.split("\t") for line in str(sentence).split("\n") if line[:1].isdigit()):
        first, _, last = row[0].partition("-")
        if int(first) > covered:
            text += row[1] + " " * ("SpaceAfter=No" not in row[9])
            covered = int(last or first)
    return text


def restored(corpus):
    """The text that a pipeline's output came from, by the rules in the manual."""

    def unescaped(text):
        plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
        return re.sub(r"\\(u....|.)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), text)

    text = ""
    for sentence in corpus:
        covered = 0
        for row in (line.split("\t") for line in str(sentence).split("\n") if line[:1].isdigit()):
            first, _, last = row[0].partition("-")
            if int(first) > covered:
                misc = {
                    k: unescaped(v) for k, _, v in (i.partition("=") for i in row[9].split("|"))
                }
                after = misc.get("SpacesAfter", "" if "SpaceAfter" in misc else " ")
                text += misc.get("SpacesBefore", "") + misc.get("Original", row[1]) + after
                covered = int(last or first)
    return text


def toy_language(count, seed):
    """A treebank with every column: nouns have a case, and the clitic `ka` is a word of its own.

    Its sentences end in `~`, which no rule knows, and its numbers have a space in them.
    """
    random, blocks = np.random.default_rng(seed), []

    def stem():
        return "".join(
            random.choice(list("bdglmnprst")) + random.choice(list("aeiou")) for _ in "12"
        )

    for _ in range(count):
        subject, verb, thing = stem(), stem(), stem()
        number, clitic = f"{random.integers(1, 9)} 000", random.random() < 0.5
        rows = [
            (subject.title() + "x", subject, "NOUN", "Nn", "Case=Nom", 2, "nsubj"),
            (verb + "ed", verb + "r", "VERB", "V", "Tense=Past", 0, "root"),
            (number, number, "NUM", "C", "_", 4, "nummod"),
            (thing + "m", thing, "NOUN", "Na", "Case=Acc", 2, "obj"),
            *[("ka", "ka", "PART", "T", "_", 2, "advmod")] * clitic,
            ("~", "~", "PUNCT", "Z", "_", 2, "punct"),
        ]
        lines = ["\t".join(map(str, (n, *row, "_", "_"))) for n, row in enumerate(rows, 1)]
        if clitic:
            lines.insert(3, f"4-5\t{thing}mka" + "\t_" * 7 + "\tSpaceAfter=No")
        else:
            lines[3] = lines[3][:-1] + "SpaceAfter=No"
        text = f"{rows[0][0]} {verb}ed {number} {thing}m{'ka' * clitic}~"
        blocks.append("\n".join([f"# text = {text}", *lines, ""]))
    return from_text("\n".join(blocks))


def running_text(corpus):
    return " ".join(re.findall("^# text = (.*)", to_text(corpus), re.M))


class Parity(NamedTuple):
    """A task for `Searn`: after each bit, whether the number of ones so far is odd."""

    bits: np.ndarray

    def n_actions(self):
        return 2

    def n_steps(self):
        return len(self.bits)

    def features(self, done):
        return (key("both", done[-1] if len(done) else 0, self.bits[len(done)]),)

    def reference(self, done):
        return self.bits[: len(done) + 1].sum() % 2


def predictions_of(model, released):
    """What a model makes of a released model's input, and what that one made of it."""
    (record,) = {*released.parent.glob(f"{released.stem}.*")} - {released}
    if released.stem.endswith("_neural"):
        pytest.importorskip("transformers", reason="needs the extra neural")
        model.set_params(encoder=TINY_ENCODER)
    if record.suffix == ".json":  # Models that read no files: their input, and their output.
        X, expected = json.loads(record.read_text("utf-8"))
        if isinstance(model, pw.StructuredModel):
            model.set_params(structure=TwoWords())
        if isinstance(model, Searn):
            X = [Parity(np.array(bits)) for bits in X]
        if released.stem.endswith("_entities"):
            return [[list(each[:4]) for each in found] for found in model.predict(X)], expected
        return [list(each) for each in model.predict(X)], expected
    expected = pw.read(record)
    if isinstance(model, pw.Pipeline):
        return model.annotate(restored(expected), confidence=True), expected
    if released.stem.endswith("_text"):  # It also cut the text into words.
        text = "\n".join(re.findall("^# text = (.*)", record.read_text("utf-8"), re.M))
        return pw.read(io.StringIO(text), format="lines", tagger=model), expected
    confidence = {"confidence": True} if "Confidence=" in record.read_text("utf-8") else {}
    return model.predict(without_predictions(model, expected), **confidence), expected


def without_predictions(model, items):
    """A record as its model's input, so that a `predict` that does nothing cannot reproduce it."""
    if isinstance(items, pw.Corpus):
        predicted = ("head", "deprel") if isinstance(model, pw.Parser) else model._stage.writes
        return from_text(CONFIDENCE.sub("0.000", to_text(blanked(items, *predicted))))
    predicted = ("summary", "selected") if isinstance(model, pw.Summarizer) else ("label",)

    def bare(node):
        children = {"children": list(map(bare, node["children"]))} if "children" in node else {}
        return {key: value for key, value in node.items() if key not in predicted} | children

    return list(map(bare, items))
