"""Options that several commands share, so that each idea has one flag, metavar and help."""

from typing import Annotated, Any

import typer

READY_MODELS = "a ready model (english or universal)"


def _language_code(language: str | None) -> str | None:
    if language is None:
        return None
    from partwise.data.prose import language_code

    return language_code(language)


def output_option(help: str, metavar: str = "OUT") -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help)


def count_option(help: str, min: int = 1, max: int | None = None) -> Any:
    return typer.Option("-n", metavar="N", min=min, max=max, help=help)


def learner_option(choices: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The training algorithm: {choices}.")


def given(**options: Any) -> dict[str, Any]:
    """The options that are not None, which are those that the user gave."""
    return {name: value for name, value in options.items() if value is not None}


# Input

Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of every text file read or written.")
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="The input format: conllu, columns, tagged, huggingface, jsonl, json, cats, brat, "
        "sheet, fasttext, html, markdown, subtitles, text, lines or tokens (default: detected).",
    ),
]
Language = Annotated[
    str | None,
    typer.Option(
        metavar="CODE",
        callback=_language_code,
        help="The language whose rules split text into sentences, such as de.",
    ),
]
Column = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The column with each token's label: upos, xpos or a number (default: upos, or else "
        "the last).",
    ),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="TITLE", help="The CSV or TSV column with the text.")
]
_LABEL_COLUMN = "The CSV or TSV column, or JSON key, with each document's label."
LabelColumn = Annotated[str | None, typer.Option(metavar="TITLE", help=_LABEL_COLUMN)]
LabelColumns = Annotated[
    list[str] | None, typer.Option(metavar="TITLE", help=f"{_LABEL_COLUMN} May be repeated.")
]
MultiLabel = Annotated[
    bool,
    typer.Option("--multi-label", help="A document may have several labels, as in price#battery."),
]
Unlabeled = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH",
        help="A file or folder of raw text or documents to learn from too. Any labels in it are "
        "ignored. May be repeated.",
    ),
]
AnnotatedFiles = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Data that is annotated already. May be repeated."),
]

# Models

SavedModel = Annotated[
    str, typer.Argument(metavar="MODEL", help=f"A file from `partwise train`, or {READY_MODELS}.")
]
Base = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help=f"The model to start from: a file, or {READY_MODELS}."),
]
Tagger = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A tagger that first tokenizes and tags the input."),
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A pretrained neural encoder: a folder, or a Hugging Face name."
    ),
]

# Output

Output = Annotated[str, output_option("The file to write, or - for standard output.")]
ModelOutput = Annotated[str, output_option("The model file to write.", "MODEL")]
Plot = Annotated[str | None, output_option("The plot to write: a .png, .svg or .pdf file.", "PLOT")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Do not report progress.")]
Words = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="The most words in a summary (default: the mean length of the reference summaries "
        "in training, or else 100).",
    ),
]

# Training

Dev = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Labelled development data, for early stopping."),
]
Iterations = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="Passes over the training data (default: chosen from the data; a clusterer stops "
        "by 50).",
    ),
]
Regularization = Annotated[
    float | None,
    typer.Option("-C", metavar="X", help="Regularization: a larger C fits the data more closely."),
]
Beta = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        help="For searn: the weight with which each new classifier is mixed into the policy.",
    ),
]
Competitors = Annotated[
    int | None,
    typer.Option("-k", metavar="N", min=1, help="For mira: update against the N best outputs."),
]
Shards = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="For crf, perceptron and mira: train on N parts of the data in parallel, and mix "
        "their weights.",
    ),
]
Resume = Annotated[
    bool,
    typer.Option(
        "--resume",
        help="Fail, rather than start again, if the checkpoint is damaged or comes from other "
        "data or options. A matching checkpoint is always used.",
    ),
]

# Running

Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Cores to use (default: all). Results do not depend on it."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler address."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The random seed.")]
RunCount = Annotated[
    int, typer.Option("--runs", metavar="N", min=1, help="How many random seeds to average over.")
]
