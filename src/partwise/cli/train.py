"""`partwise train parser` and `partwise train tagger`."""

from pathlib import Path
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    Beta,
    Column,
    Competitors,
    Dev,
    Encoder,
    Encoding,
    Format,
    Iterations,
    Jobs,
    Language,
    ModelOutput,
    Quiet,
    Regularization,
    Resume,
    Scheduler,
    Seed,
    Shards,
    Tagger,
    Unlabeled,
    learner_option,
)
from partwise.cli.outputs import Force
from partwise.cli.sentences import load_tagger, reading_for, training_input
from partwise.cli.training import saving


def parser(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X, with all, some or no heads."),
    ],
    output: ModelOutput,
    unlabeled: Unlabeled = None,
    dev: Dev = None,
    learner: Annotated[
        str,
        learner_option(
            "auto, searn, crf, mira, perceptron, ssvm, m3n, em or contrastive; or a baseline: "
            "random, left-branching or right-branching"
        ),
    ] = "auto",
    tagger: Tagger = None,
    jackknife: Annotated[
        bool | None,
        typer.Option(
            "--jackknife/--no-jackknife",
            help="Also train on tags predicted by cross-validation (default: on with --tagger "
            "and many trees).",
        ),
    ] = None,
    order: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="1 scores single arcs; 2 also scores pairs of adjacent siblings."
        ),
    ] = None,
    projective: Annotated[
        bool | None,
        typer.Option(
            "--projective/--non-projective",
            help="Forbid or allow crossing arcs (default: chosen from the training trees).",
        ),
    ] = None,
    features: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The feature set: auto, paper (tags only, as in Daumé 2009) or rich (also words, "
            "lemmas and morphology).",
        ),
    ] = "auto",
    prior: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Linguistic rules that guide the parser when trees are few: auto, universal "
            "(built-in rules), none, or a file of rules.",
        ),
    ] = "auto",
    init: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For em and contrastive, the initialization: harmonic, random or uniform.",
        ),
    ] = None,
    viterbi: Annotated[
        bool,
        typer.Option("--viterbi", help="For em: count only each sentence's best tree (hard EM)."),
    ] = False,
    neighborhood: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For contrastive, the negative examples: trans1 (swap two adjacent words), "
            "delortrans1 (that, or delete a word) or length (any sequence of the same length).",
        ),
    ] = None,
    beta: Beta = None,
    samples: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="For searn: how many roll-outs estimate each action's cost."
        ),
    ] = None,
    restarts: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Without trees: train N times, and keep the best model."
        ),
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
    """Train a dependency parser from many, few or no trees."""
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
        typer.Argument(
            metavar="FILE...",
            help="CoNLL-U, a column file, or entities exported from an annotation tool.",
        ),
    ],
    output: ModelOutput,
    unlabeled: Unlabeled = None,
    dev: Dev = None,
    learner: Annotated[
        str, learner_option("auto, crf, perceptron, mira, ssvm, m3n, searn or em")
    ] = "auto",
    column: Column = None,
    encoder: Encoder = None,
    alternatives: Annotated[
        bool, typer.Option("--alternatives", help="Read the label A|B as either A or B.")
    ] = False,
    templates: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Feature templates, one on each line, such as: word[-1] suffix2[0]"
        ),
    ] = None,
    dictionary: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A tag dictionary for training: each line has a word and a label it may take.",
        ),
    ] = None,
    gazetteer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Known names to use as features, one on each line, with an optional type after "
            "a tab. May be repeated.",
        ),
    ] = None,
    classes: Annotated[
        int | None,
        typer.Option(
            "--classes",
            "--clusters",
            metavar="N",
            min=1,
            help="Without labels: how many word classes to induce.",
        ),
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For em without labels, the initialization: classes (of words) or random.",
        ),
    ] = None,
    classifier: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="For searn, the base classifier: logistic or naive-bayes."
        ),
    ] = None,
    beta: Beta = None,
    solver: Annotated[
        str, typer.Option(metavar="NAME", help="For crf, the optimizer: auto, adagrad or lbfgs.")
    ] = "auto",
    l1: Annotated[
        float | None,
        typer.Option(metavar="X", help="For lbfgs: the L1 penalty, which makes models smaller."),
    ] = None,
    l2: Annotated[
        float | None, typer.Option(metavar="X", help="For lbfgs: the L2 penalty.")
    ] = None,
    regularization: Regularization = None,
    k: Competitors = None,
    iterations: Iterations = None,
    shards: Shards = None,
    scheduler: Scheduler = None,
    file_format: Format = None,
    language: Language = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a tagger for parts of speech, entities or other tags."""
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
