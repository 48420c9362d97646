"""`partwise demo`."""

from textwrap import fill
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Seed
from partwise.runtime.printable import printable

PARAGRAPH = (
    "Maria didn't expect much from the old notebooks. Her grandmother had filled them with stories "
    "in a language that nobody teaches. Now a small model reads every page."
)


def demo(
    treebank: Annotated[
        str | None,
        typer.Argument(metavar="[TREEBANK]", help="CoNLL-U with trees (default: a synthetic one)."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Annotate a paragraph, then learn from no, five and all trees."""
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
    print(f"The ready model `english` annotates a paragraph:\n\n{fill(PARAGRAPH)}\n", flush=True)
    print(pw.show(pw.load("english").set_params(n_jobs=jobs).annotate(PARAGRAPH)))
    print("\nFor a new language, a parser learns from as many trees as you have.")
    print(f"{origin}: {len(train):,} sentences to train on, {len(test):,} to test on.", flush=True)
    for name, parser in compare_supervision(train, seed, jobs):
        uas = attachment_scores(as_table(test), as_table(parser.predict(test)), Evidence())["uas"]
        name += " + rules" * (parser.prior_ != "none")
        print(f"  {name:<30}{uas:>7.1%} of heads right", flush=True)
    print("\nTo annotate a file of your own: partwise predict english FILE.txt")
