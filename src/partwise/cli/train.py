"""`partwise train parser` and `partwise train tagger`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import Column, Encoding, Jobs, Quiet, Seed
from partwise.cli.training import (
    Beta,
    Dev,
    Iterations,
    Model,
    Resume,
    Rivals,
    Shards,
    Slack,
    saving,
)

if TYPE_CHECKING:
    from partwise.data.corpus import Corpus


def parser(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X, with all, some or no heads."),
    ],
    output: Model,
    unlabeled: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Tagged text; any heads are ignored. May be repeated."),
    ] = None,
    dev: Dev = None,
    learner: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, searn, crf, mira, perceptron, ssvm, m3n, em, contrastive, random, "
            "left-branching or right-branching.",
        ),
    ] = "auto",
    order: Annotated[
        int | None, typer.Option(metavar="N", help="1 scores arcs, and 2 adjacent siblings too.")
    ] = None,
    projective: Annotated[
        bool | None,
        typer.Option(
            "--projective/--non-projective",
            " /--no-projective",
            help="Forbid or allow crossing arcs (default: by the trees).",
        ),
    ] = None,
    features: Annotated[
        str, typer.Option(metavar="NAME", help="auto, paper (tags only) or rich.")
    ] = "auto",
    prior: Annotated[
        str,
        typer.Option(metavar="NAME", help="Linguistic rules: auto, universal, none or a file."),
    ] = "auto",
    init: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For em and contrastive: harmonic, random or uniform."),
    ] = None,
    viterbi: Annotated[
        bool, typer.Option("--viterbi", help="Let em count only each sentence's best tree.")
    ] = False,
    neighborhood: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For contrastive: trans1, delortrans1 or length."),
    ] = None,
    beta: Beta = None,
    slack: Slack = None,
    k: Rivals = None,
    iterations: Iterations = None,
    shards: Shards = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a dependency parser from all, few or no trees."""
    from partwise.runtime.files import check_output

    check_output(output, [prior])
    rules = prior if Path(prior).is_file() else None
    model = pw.Parser(
        learner=learner,
        order=order,
        projective=projective,
        features=features,
        C=slack,
        k=k,
        prior=prior,
        init=init,
        viterbi=viterbi or None,
        neighborhood=neighborhood,
        beta=beta,
        iterations=iterations,
        shards=shards,
        random_state=seed,
        n_jobs=jobs,
    )
    _train(model, files, unlabeled, dev, output, encoding, quiet, resume, rules)


def tagger(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U or column files; _ is an unknown label."),
    ],
    output: Model,
    unlabeled: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="More text; any labels are ignored. May be repeated."),
    ] = None,
    dev: Dev = None,
    learner: Annotated[
        str,
        typer.Option(metavar="NAME", help="auto, crf, perceptron, mira, ssvm, m3n, searn or em."),
    ] = "auto",
    column: Column = None,
    alternatives: Annotated[
        bool, typer.Option("--alternatives", help="Read the label A|B as either A or B.")
    ] = False,
    templates: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Feature templates, one a line: word[-1] suffix2[0]"),
    ] = None,
    dictionary: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Lines of a word and a label that it may have."),
    ] = None,
    classes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Classes to induce without labels.")
    ] = None,
    init: Annotated[
        str | None, typer.Option(metavar="NAME", help="For em without labels: classes or random.")
    ] = None,
    classifier: Annotated[
        str | None, typer.Option(metavar="NAME", help="For searn: logistic or naive-bayes.")
    ] = None,
    beta: Beta = None,
    solver: Annotated[
        str, typer.Option(metavar="NAME", help="For crf: auto, adagrad or lbfgs.")
    ] = "auto",
    l1: Annotated[
        float | None, typer.Option(metavar="X", help="L-BFGS's L1 penalty, for small models.")
    ] = None,
    l2: Annotated[float | None, typer.Option(metavar="X", help="L-BFGS's L2 penalty.")] = None,
    slack: Slack = None,
    k: Rivals = None,
    iterations: Iterations = None,
    shards: Shards = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to train on.")
    ] = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a tagger for parts of speech, chunks, entities or other labels of tokens."""
    from partwise.data.formats import read_dictionary
    from partwise.runtime.files import check_output, read_lines

    check_output(output, [templates, dictionary])
    lines = read_lines(templates, encoding) if templates else []
    model = pw.Tagger(
        learner=learner,
        solver=solver,
        l1=l1,
        l2=l2,
        C=slack,
        k=k,
        iterations=iterations,
        templates="\n".join(lines) if templates else None,
        column=column,
        alternatives=alternatives,
        n_classes=classes,
        init=init,
        classifier=classifier,
        beta=beta,
        shards=shards,
        scheduler=scheduler,
        random_state=seed,
        n_jobs=jobs,
    )
    entries = read_dictionary(dictionary, encoding) if dictionary else None
    _train(
        model,
        files,
        unlabeled,
        dev,
        output,
        encoding,
        quiet,
        resume,
        dictionary,
        dictionary=entries,
    )


def _train(
    model: "pw.Parser | pw.Tagger",
    files: list[str],
    unlabeled: list[str] | None,
    dev: str | None,
    output: str,
    encoding: str,
    quiet: bool,
    resume: bool,
    other_input: str | None,
    **more: Any,
) -> None:
    from partwise.runtime.shards import sharing_files

    inputs = [*files, None, *(unlabeled or []), dev, other_input]
    with saving(model, output, inputs, quiet, resume, encoding), sharing_files(encoding):
        model.fit(
            _read_all(files, encoding),
            unlabeled=_read_all(unlabeled, encoding) if unlabeled else None,
            dev=_read_all([dev], encoding) if dev else None,
            **more,
        )


def _read_all(files: list[str], encoding: str) -> "Corpus":
    from partwise.data.corpus import as_corpus, as_table
    from partwise.data.table import Table

    tables = [as_table(pw.read(file, encoding=encoding)) for file in files]
    return as_corpus(Table.concatenate(tables))
