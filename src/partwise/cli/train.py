"""`partwise train parser` and `partwise train tagger`."""

from pathlib import Path
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    Column,
    Encoder,
    Encoding,
    Format,
    Jobs,
    Language,
    Quiet,
    Seed,
    Tagger,
    Unlabeled,
)
from partwise.cli.outputs import Force
from partwise.cli.sentences import load_tagger, reading_for, training_input
from partwise.cli.training import (
    Beta,
    Competitors,
    Dev,
    Iterations,
    Model,
    Regularization,
    Resume,
    Shards,
    saving,
)


def parser(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X, with all, some or no heads."),
    ],
    output: Model,
    unlabeled: Unlabeled = None,
    dev: Dev = None,
    learner: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, searn, crf, mira, perceptron, ssvm, m3n, em, contrastive, random, "
            "left-branching or right-branching.",
        ),
    ] = "auto",
    tagger: Tagger = None,
    jackknife: Annotated[
        bool | None,
        typer.Option(
            "--jackknife/--no-jackknife",
            help="Train on predicted tags too (default: with --tagger and many trees).",
        ),
    ] = None,
    order: Annotated[
        int | None, typer.Option(metavar="N", help="1 scores arcs, and 2 adjacent siblings too.")
    ] = None,
    projective: Annotated[
        bool | None,
        typer.Option(
            "--projective/--non-projective",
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
    samples: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For searn: roll-outs for each action.")
    ] = None,
    restarts: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Without trees: how many starts to choose from."),
    ] = None,
    regularization: Regularization = None,
    k: Competitors = None,
    iterations: Iterations = None,
    shards: Shards = None,
    file_format: Format = None,
    language: Language = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a dependency parser from all, few or no trees."""
    from partwise.runtime.outputs import check_output

    check_output(output, [prior])
    rules = prior if Path(prior).is_file() else None
    model = pw.Parser(
        learner=learner,
        order=order,
        projective=projective,
        features=features,
        C=regularization,
        k=k,
        prior=prior,
        jackknife=jackknife,
        init=init,
        viterbi=viterbi or None,
        neighborhood=neighborhood,
        beta=beta,
        samples=samples,
        restarts=restarts,
        iterations=iterations,
        shards=shards,
        random_state=seed,
        n_jobs=jobs,
    )
    inputs = [*files, None, *(unlabeled or []), dev, rules, tagger]
    reading = (encoding, file_format, language)
    with saving(model, output, inputs, quiet, force, resume, reading):
        first = load_tagger(tagger, jobs, model)
        given, raw = training_input(model, files, unlabeled, first, *reading)
        held_out = pw.read(dev, encoding=encoding) if dev else None
        model.fit(given, unlabeled=raw, dev=held_out, tagger=first)


def tagger(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U, columns, or an export with entities."),
    ],
    output: Model,
    unlabeled: Unlabeled = None,
    dev: Dev = None,
    learner: Annotated[
        str,
        typer.Option(metavar="NAME", help="auto, crf, perceptron, mira, ssvm, m3n, searn or em."),
    ] = "auto",
    column: Column = None,
    encoder: Encoder = None,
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
    gazetteer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Names, each with any type after a tab. May be repeated."
        ),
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
    regularization: Regularization = None,
    k: Competitors = None,
    iterations: Iterations = None,
    shards: Shards = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to train on.")
    ] = None,
    file_format: Format = None,
    language: Language = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a tagger for parts of speech, chunks, entities or other labels of tokens."""
    from partwise.data.formats.reading import read_dictionary
    from partwise.data.name_lists import read_names
    from partwise.runtime.files import read_lines
    from partwise.runtime.outputs import check_output

    check_output(output, [templates, dictionary, *(gazetteer or [])])
    lines = read_lines(templates, encoding) if templates else []
    model = pw.Tagger(
        learner=learner,
        solver=solver,
        l1=l1,
        l2=l2,
        C=regularization,
        k=k,
        iterations=iterations,
        templates="\n".join(lines) if templates else None,
        column=column,
        encoder=encoder,
        language=language,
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
    names = read_names(gazetteer, encoding) if gazetteer else None
    inputs, reading = (
        [*files, None, *(unlabeled or []), dev, dictionary, *(gazetteer or [])],
        (encoding, file_format, language),
    )
    with saving(model, output, inputs, quiet, force, resume, reading):
        if scheduler and not (unlabeled or encoder):
            from partwise.training.tagging.spread import for_workers

            given, raw = for_workers(files, reading_for(*reading, False)), None
        else:
            given, raw = training_input(model, files, unlabeled, None, *reading)
        held_out = pw.read(dev, encoding=encoding) if dev else None
        model.fit(given, unlabeled=raw, dev=held_out, dictionary=entries, gazetteer=names)
