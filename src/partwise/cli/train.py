"""`partwise train`."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import Column, Encoding, Jobs, Quiet, Seed
from partwise.runtime import progress

if TYPE_CHECKING:
    from partwise.data.corpus import Corpus
    from partwise.estimators.base import Estimator

app = typer.Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)

Model = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")]
Dev = Annotated[
    str | None, typer.Option(metavar="FILE", help="Labelled sentences that decide when to stop.")
]
Iterations = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Passes over the data (default: by the data)."),
]
Slack = Annotated[
    float | None, typer.Option("-C", metavar="X", help="The price of slack for mira, ssvm and m3n.")
]
Beta = Annotated[
    float | None,
    typer.Option(metavar="X", help="The share of Searn's policy for each new classifier."),
]
Rivals = Annotated[
    int | None, typer.Option("-k", metavar="N", min=1, help="Rivals that mira corrects at once.")
]


@app.command()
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
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a dependency parser from all, few or no trees."""
    from partwise.runtime.files import check_output

    check_output(output, [prior])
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
        random_state=seed,
        n_jobs=jobs,
    )
    _train(model, files, unlabeled, dev, output, encoding, quiet)


@app.command()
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
        random_state=seed,
        n_jobs=jobs,
    )
    entries = read_dictionary(dictionary, encoding) if dictionary else None
    _train(model, files, unlabeled, dev, output, encoding, quiet, dictionary=entries)


@app.command()
def clusterer(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="JSON Lines, or text with a document a line."),
    ],
    output: Model,
    clusters: Annotated[
        int, typer.Option("--clusters", "--classes", metavar="N", min=2, help="Clusters to find.")
    ] = 8,
    learner: Annotated[str, typer.Option(metavar="NAME", help="auto, em or searn.")] = "auto",
    iterations: Annotated[int, typer.Option(metavar="N", min=1, help="The most passes.")] = 50,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Group documents by their words, without labels."""
    from partwise.data.formats import read_documents

    model = pw.Clusterer(
        n_clusters=clusters, learner=learner, iterations=iterations, random_state=seed, n_jobs=jobs
    )
    with _saving(model, output, files, quiet):
        model.fit([document for file in files for document in read_documents(file, encoding)])


def _train(
    model: "pw.Parser | pw.Tagger",
    files: list[str],
    unlabeled: list[str] | None,
    dev: str | None,
    output: str,
    encoding: str,
    quiet: bool,
    **more: Any,
) -> None:
    with _saving(model, output, [*files, *(unlabeled or []), dev], quiet):
        model.fit(
            _read_all(files, encoding),
            unlabeled=_read_all(unlabeled, encoding) if unlabeled else None,
            dev=_read_all([dev], encoding) if dev else None,
            **more,
        )


@contextmanager
def _saving(
    model: "Estimator", output: str, inputs: Iterable[str | None], quiet: bool
) -> Iterator[None]:
    from partwise.runtime.files import check_output

    started = time.perf_counter()
    check_output(output, inputs)
    with progress.shown(not quiet):
        yield
        model.save(output)
        progress.say(f"Wrote {output} after {time.perf_counter() - started:.1f} s.")


def _read_all(files: list[str], encoding: str) -> "Corpus":
    first, *rest = (pw.Corpus(pw.read(file, encoding=encoding)) for file in files)
    return sum(rest, first)
