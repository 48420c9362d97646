"""Trains the ready model `universal`, whose card is src/partwise/ready/universal.md.

    PARTWISE_DATA=FOLDER python models/universal.py src/partwise/ready/universal.pw

It needs the extra neural, and takes half an hour on two cores.
"""

import os
import sys
from pathlib import Path

import numpy as np

import partwise as pw
from partwise.data.corpus import as_table
from partwise.data.table import Table
from partwise.linear.model import LinearModel
from partwise.metrics.attachment import main_relation
from partwise.neural.network import Network
from partwise.neural.vectors import Vectors
from partwise.runtime import progress
from partwise.search.policy import Policy
from partwise.stages.mixing import HEADS, LABELS, RELATIONS, Mixing
from partwise.stages.parsing.graph import Design, GraphParser
from partwise.stages.parsing.labeller import Labeller
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.record import Record, Trained
from partwise.stages.saving import save_model
from partwise.stages.sequence import StageSequence
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.inputs import WORDS, TokenFeatures
from partwise.stages.tagging.stage import TaggerStage
from partwise.training.neural.fitting import NetworkData, Schedule, fitted, head_for
from partwise.training.options import DecisionLog
from partwise.training.parsing.constraints import kept_constraints
from partwise.training.tagging.segmenter import train_segmenter

ENCODER = "FacebookAI/xlm-roberta-base"
# Their licences allow commercial use. hy, te, ga, mt and sme are left out, to measure it on.
TREEBANKS = [
    *(f"ud/{name}" for name in ["da", "de", "en", "es", "ja", "nl", "pt", "sl", "sv", "zh"]),
    *(
        f"ud-more/{name}"
        for name in ["ar-pud", "fa", "fi", "fr", "he", "hi-pud", "id", "ko", "ru", "tr-boun"]
    ),
]
WORDS_A_TREEBANK = 12_000
# The spelling of one language would mislead in another, so that is left to tuning.
SCHEDULE = Schedule(5500, 500, 3e-3, learns_spellings=False)
LATIN = ["da", "de", "en", "es", "nl", "pt", "sl", "sv", "fi", "fr", "id", "tr-boun"]
WORDS_TO_ENCIPHER, CIPHERS_A_TREEBANK = 2400, 4


def sample(treebank):
    table = as_table(pw.read(Path(os.environ["PARTWISE_DATA"], treebank, "train.conllu")))
    order = np.random.default_rng(0).permutation(len(table))
    table = table.take(np.sort(order[np.cumsum(table.lengths[order]) <= WORDS_A_TREEBANK]))
    # XPOS and the subtypes of relations differ from one treebank to the next.
    relations = table.columns["deprel"].map(main_relation)
    return table.blanked(["xpos", "lemma"]).with_columns({"deprel": relations})


def enciphered(table, seed):
    """With vowels swapped for vowels and consonants for consonants. That looks like a language
    which the encoder does not know, and teaches the head to be unsure of one.
    """
    random, swaps = np.random.default_rng(seed), {}
    for letters in ("aeiou", "bcdfghjklmnpqrstvwxyz"):
        others = "".join(random.permutation(list(letters)))
        swaps |= str.maketrans(letters + letters.upper(), others + others.upper())
    return table.with_columns({"form": table.columns["form"].map(lambda w: w.translate(swaps))})


def training_trees():
    samples, count = list(map(sample, TREEBANKS)), CIPHERS_A_TREEBANK
    ciphers = [
        enciphered(table.take(sentences[part::count]), number * count + part)
        for number, table in enumerate(samples)
        if TREEBANKS[number].partition("/")[2] in LATIN
        for sentences in [np.flatnonzero(table.offsets[:-1] < WORDS_TO_ENCIPHER)]
        for part in range(count)
    ]
    return Table.concatenate([*samples, *ciphers])


def blank_stages(head, trees):
    """A tagger and a parser whose linear weights are all zero. The tagger writes no features,
    since it would give a language those of its neighbours, but tuning starts from what it knows.
    """
    tags, relations = head.values_of("upos"), head.values_of("deprel")
    chain = ChainModel(np.zeros((len(tags) + 1, len(tags)), "f4"), LinearModel.empty(len(tags)))
    features = TokenFeatures(WORDS, ["word[0]"])
    tagger = TaggerStage(chain, features, tags, None, "upos")
    design = Design(["tag[h] tag[d]"], ["tag[h] tag[d]"], 1, False, True, 16, 12.0)
    is_root = np.array(relations) == "root"
    labeller = Labeller(
        relations,
        np.array([~is_root, is_root]),
        ["tag[d]"],
        Policy.of([LinearModel.empty(len(relations))]),
        constraints=kept_constraints(trees, ["upos"], relations, DecisionLog()),
    )
    return [tagger, ParserStage(GraphParser(design), labeller, {"tag": "upos"}, tags)]


def save(path, vectors, head, trees):
    weights = dict.fromkeys([LABELS, HEADS, RELATIONS], (0.0, 1.0))
    sizes = {"treebanks": len(TREEBANKS), "sentences": len(trees), "words": trees.size}
    nothing = trees.take(np.arange(0))
    trained = Trained(
        StageSequence(blank_stages(head, trees), is_one_model=True),
        Record({"columns": ["upos", "head", "deprel"]}, sizes),
        train_segmenter(nothing, nothing.columns["form"], "en", DecisionLog()),
        Mixing(Network(vectors, head), weights),
    )
    save_model(path, "Pipeline", {}, trained)


def main(path):
    trees, vectors = training_trees(), Vectors.for_training(ENCODER)
    data = NetworkData.of_treebank(trees, vectors.of(trees, None))
    save(path, vectors, fitted(head_for(data, None, 0), data, SCHEDULE, 0), trees)


if __name__ == "__main__":
    with progress.shown():
        main(sys.argv[1])
