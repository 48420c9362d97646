"""`partwise demo`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Seed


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
    from partwise.experiments.supervision import compare_supervision, hold_out
    from partwise.experiments.toy_grammar import toy_treebank

    if treebank:
        corpus, origin = pw.read(treebank, encoding=encoding), treebank
    else:
        corpus, origin = toy_treebank(600, seed), "A synthetic treebank, drawn from a toy grammar"
    train, test = hold_out(corpus, seed)
    print(f"{origin}: {len(train):,} sentences to train on, {len(test):,} to test on.", flush=True)
    for name, parser in compare_supervision(train, seed, jobs):
        parsed = parser.predict(test)
        name += " + rules" * (parser.prior_ != "none")
        print(f"  {name:<30}{pw.evaluate(test, parsed)['uas']:>7.1%} of heads right", flush=True)
    example = min(parsed, key=lambda sentence: abs(len(sentence) - 9))
    print(f"\nA test sentence, parsed by the last model:\n\n{pw.show(example)}")
