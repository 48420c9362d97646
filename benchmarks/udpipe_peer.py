"""UDPipe 1 as a peer: its parser with default options, on gold tags.

    python benchmarks/udpipe_peer.py train TREEBANK MODEL
    python benchmarks/udpipe_peer.py parse MODEL INPUT OUTPUT [OPTIONS]

It runs as a command of its own so that it is timed as partwise is: one process, file to file.
"""

import sys
from pathlib import Path

from ufal import udpipe


def train(treebank: str, model: str) -> None:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(treebank).read_text(encoding="utf-8"))
    sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
    error = udpipe.ProcessingError()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", "none", "", error
    )
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(trained)


def parse(model: str, source: str, target: str, options: str = "") -> None:
    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(loaded, "conllu", udpipe.Pipeline.NONE, options, "conllu")
    error = udpipe.ProcessingError()
    parsed = pipeline.process(Path(source).read_text(encoding="utf-8"), error)
    if error.occurred():
        sys.exit(error.message)
    Path(target).write_text(parsed, encoding="utf-8")


if __name__ == "__main__":
    {"train": train, "parse": parse}[sys.argv[1]](*sys.argv[2:])
