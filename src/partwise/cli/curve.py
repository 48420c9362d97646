"""`partwise curve`."""

from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.documents import raw_documents
from partwise.cli.options import (
    Column,
    Encoding,
    Format,
    Jobs,
    LabelColumn,
    Language,
    MultiLabel,
    Plot,
    RunCount,
    Seed,
    Tagger,
    TextColumn,
    Unlabeled,
    given,
    learner_option,
)
from partwise.cli.sentences import load_tagger, training_input
from partwise.runtime.errors import PartwiseError, check_choice, warn


def curve(
    task: Annotated[
        str,
        typer.Argument(
            metavar="TASK", help="What to train: pipeline, parser, tagger or classifier."
        ),
    ],
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="The labelled data.")],
    output: Plot = None,
    unlabeled: Unlabeled = None,
    dev: Annotated[
        str | None,
        typer.Option(
            "--dev",
            "--test",
            metavar="FILE",
            help="Labelled data to test on (default: a fifth of the data is held out).",
        ),
    ] = None,
    sizes: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="The numbers of sentences or documents to train on."),
    ] = None,
    runs: RunCount = 3,
    learner: Annotated[str, learner_option("any that `partwise train TASK` takes")] = "auto",
    column: Column = None,
    tagger: Tagger = None,
    multi_label: MultiLabel = False,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure how accuracy grows with the number of labels.

    The learning curve is printed as a table, with and without raw text. -o also plots it.
    """
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all
    from partwise.data.label_columns import labelled_by
    from partwise.estimators.access import check_options
    from partwise.reports.curves import check_can_plot, check_plot_name, plot_curves
    from partwise.tools.learning_curve import LearningCurve, curves_of, outlook
    from partwise.tools.runs import Runs, row, spread
    from partwise.training.classifying.label_sets import why_no_categories
    from partwise.training.tagging.texts import as_sentences, raw_sentences

    kinds = {each.lower(): each for each in ("Pipeline", "Parser", "Tagger")}
    kinds["classifier"] = "DocumentClassifier"
    check_choice("the task", task, kinds)
    if column and task != "tagger":
        raise PartwiseError("--column is for a tagger")
    if multi_label and task != "classifier":
        raise PartwiseError("--multi-label is for a classifier")
    if output:
        check_plot_name(output)
        check_can_plot()
    if task == "pipeline" and (tagger or learner != "auto"):
        raise PartwiseError("a pipeline takes neither --tagger nor --learner")
    options = (
        given(language=language) if task == "pipeline" else given(learner=learner, column=column)
    )
    model = getattr(pw, kinds[task])(n_jobs=jobs, **options)
    check_options(model)
    first, wanted, raw = load_tagger(tagger, 1, model), _numbers(sizes), None
    reading = ReadOptions(encoding)
    if task == "classifier":
        reading = ReadOptions(encoding, file_format, Titles(text_column, label_column), "text")
        labelled: Any = labelled_by(read_all(files, reading), label_column)
        raw = raw_documents(unlabeled or [], encoding, text_column)
        if not multi_label and (cause := why_no_categories(labelled)):
            warn(cause)
        model.set_params(multi_label=multi_label, **given(language=language))
    else:
        labelled, raw = training_input(
            model, files, unlabeled, first, encoding, file_format, language
        )
    test = labelled_by(read_all([dev], reading), label_column) if dev else None
    if task == "tagger":
        code = language or "en"
        labelled, test = (as_sentences(each, code) for each in (labelled, test))
        raw = raw_sentences(raw, code, None)
    study = LearningCurve(model, labelled, raw, test, first)
    unit, widths = "documents" if task == "classifier" else "sentences", (11, 10, 15, 15)
    if study.left_out:
        warn(f"{study.left_out:,} {unit} of --dev are trained on too, and are not tested on")
    points = []
    for size in study.sizes(wanted):
        points.append(point := study.point(size, Runs(runs, seed, jobs)))
        if len(points) == 1:
            over = "in one run" if runs == 1 else f"over {runs} runs"
            tags = "" if task != "parser" else f", with {'predicted' if first else 'gold'} tags"
            tags = ", given their gold words" if task == "pipeline" else tags
            print(f"{study.measure} on {study.tested:,} other {unit}{tags}, {over}.\n")
            print(row((unit, "words" * bool(point.words), *point.scores, "")[:4], widths))
        cells = (f"{size:,}", f"{point.words:,}" if point.words else "")
        print(row((*cells, *map(spread, point.scores.values()), "")[:4], widths), flush=True)
    print("", *outlook(points, unit), sep="\n")
    if output:
        plot_curves(curves_of(points), {}, (f"labelled {unit}", f"{study.measure}, %"), output)


def _numbers(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(each) for each in text.split(",")]
    except ValueError:
        raise PartwiseError(f"--sizes takes numbers such as 10,50,200; got {text!r}") from None
