"""UDPipe 1 as a peer, with default options: its parser on gold tags, or all of it on raw text.

    python benchmarks/udpipe_peer.py train TREEBANK MODEL [whole]
    python benchmarks/udpipe_peer.py parse MODEL INPUT OUTPUT [OPTIONS]
    python benchmarks/udpipe_peer.py annotate MODEL TEXT OUTPUT

It runs as a command of its own so that it is timed as partwise is: one process, file to file.
"""

import sys
from pathlib import Path

from ufal import udpipe


def train(treebank: str, model: str, whole: str = "") -> None:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(treebank).read_text(encoding="utf-8"))
    sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
    error = udpipe.ProcessingError()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    tokenizer = tagger = udpipe.Trainer.DEFAULT if whole else udpipe.Trainer.NONE
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, tagger, "", error
    )
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(trained)


def parse(model: str, source: str, target: str, options: str = "") -> None:
    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(loaded, "conllu", udpipe.Pipeline.NONE, options, "conllu")
    process(pipeline, source, target)


def annotate(model: str, source: str, target: str) -> None:
    loaded, default = udpipe.Model.load(model), udpipe.Pipeline.DEFAULT
    process(udpipe.Pipeline(loaded, "tokenize", default, default, "conllu"), source, target)


def process(pipeline: udpipe.Pipeline, source: str, target: str) -> None:
    error = udpipe.ProcessingError()
    parsed = pipeline.process(Path(source).read_text(encoding="utf-8"), error)
    if error.occurred():
        sys.exit(error.message)
    Path(target).write_text(parsed, encoding="utf-8")


if __name__ == "__main__":
    {"train": train, "parse": parse, "annotate": annotate}[sys.argv[1]](*sys.argv[2:])
