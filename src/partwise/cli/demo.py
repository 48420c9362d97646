"""`partwise demo`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Seed
from partwise.runtime.printable import printable


def demo(
    treebank: Annotated[
        str | None,
        typer.Argument(metavar="[TREEBANK]", help="CoNLL-U with trees (default: a synthetic one)."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train parsers from no, five and all trees, and compare them."""
    from partwise.data.corpus import as_table
    from partwise.experiments.supervision import compare_supervision, hold_out
    from partwise.experiments.toy_grammar import toy_treebank
    from partwise.metrics.attachment import attachment_scores
    from partwise.metrics.evidence import Evidence

    if treebank:
        corpus, origin = pw.read(treebank, encoding=encoding), printable(treebank)
    else:
        corpus, origin = toy_treebank(600, seed), "A synthetic treebank, drawn from a toy grammar"
    train, test = hold_out(corpus, seed)
    print(f"{origin}: {len(train):,} sentences to train on, {len(test):,} to test on.", flush=True)
    for name, parser in compare_supervision(train, seed, jobs):
        parsed = parser.predict(test)
        uas = attachment_scores(as_table(test), as_table(parsed), Evidence())["uas"]
        name += " + rules" * (parser.prior_ != "none")
        print(f"  {name:<30}{uas:>7.1%} of heads right", flush=True)
    example = min(parsed, key=lambda sentence: abs(len(sentence) - 9))
    print(f"\nA test sentence, parsed by the last model:\n\n{pw.show(example)}")
