"""What the commands and tools may ask of an estimator, beyond the methods that users have."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from partwise.data.prose import language_code
from partwise.estimators.base import Estimator
from partwise.runtime.errors import PartwiseError
from partwise.stages.record import Trained
from partwise.stages.sequence import StageSequence
from partwise.stages.tagging.entities import EntityFinder

if TYPE_CHECKING:
    from partwise.data.nodes import Nodes
    from partwise.stages.classifying.stage import ClassifierStage

_NOT_SHOWN = ("titles", "top_words", "validation")


def check_options(model: Estimator[Any]) -> None:
    model._options()


def pipeline_of(model: Any, tagger: Any = None) -> StageSequence:
    """The stages of a trained pipeline, tagger or parser, after those of `tagger` if given."""
    if tagger is not None:
        check_tagger(tagger)
    if kind_of(model) == "pipeline":
        if tagger is not None:
            raise PartwiseError("a Pipeline has its own tagger, and takes no other")
        whole: StageSequence = model._stage
        return replace(whole, segmenter=model._trained.segmenter, n_jobs=model._threads())
    chained = [model] if tagger is None else [tagger, model]
    stages = [each._stage for each in chained]
    return StageSequence(stages, chained[0]._trained.segmenter, model._threads())


def finder_of(tagger: Any) -> EntityFinder:
    language = language_code(tagger.language) if tagger.language else "en"
    return EntityFinder(tagger._stage, tagger._trained.segmenter, language, tagger._threads())


def classifying(model: Any) -> tuple["ClassifierStage", Callable[[Any, str], "Nodes"], Any]:
    """A classifier's stage, the function by which it reads documents, and any encoder."""
    return model._stage, model._nodes, model._encoder(model._stage.encoder)


def adopt(model: Estimator[Any], trained: Trained) -> None:
    """Make an estimator fitted, with a stage that was trained for it elsewhere."""
    model._adopt(trained)


def stage_of(model: Estimator[Any]) -> Any:
    return model._stage


def adopt_segmenter(model: Estimator[Any], segmenter: Any) -> None:
    model._adopt(model._trained._replace(segmenter=segmenter))


def base_language(pipeline: Any) -> str:
    return str(pipeline._base().segmenter.language)


def check_tagger(given: Any) -> None:
    if kind_of(given) != "tagger":
        raise PartwiseError(f"tagger must be a Tagger, from fit or load; got {given!r:.60}")


def kind_of(model: Any) -> str | None:
    """The name of an estimator's main stage, such as "tagger". Anything else has none."""
    return model._stage_kind.name if isinstance(model, Estimator) else None


def labels_words(model: Any) -> bool:
    """Whether its main stage is a `Stage`, which can stand in a pipeline."""
    return isinstance(model, Estimator) and hasattr(model._stage_kind, "writes")


def document_input_of(model: Estimator[Any]) -> tuple[str | None, Mapping[str, str]]:
    """The format in which it reads plain text as documents, if it does, and the titles of the text
    and label columns of the sheet that it was trained on.
    """
    return model._plain_text, model._trained.record.fitted.get("titles", {})


def summaries_of(summarizer: Any, documents: Any, query: str | None) -> tuple[Any, Any]:
    """The documents as `predict` gives them, and each one's sentences with their leaves."""
    summarized, sentences = summarizer._summarized(documents, query)
    return summarized, sentences


def description_of(model: Estimator[Any], count: int) -> dict[str, Any]:
    """For `partwise inspect`, with the `count` strongest features for each label."""
    defaults, (stage, record, segmenter, mixing) = model._defaults(), model._trained
    shown = {k: v for k, v in record.fitted.items() if k not in _NOT_SHOWN and v is not None}
    if "n_iter" in shown:
        shown["iterations"] = shown.pop("n_iter")
    return {
        "estimator": type(model).__name__,
        "options": {k: v for k, v in model.get_params().items() if v != defaults[k]},
        "trained": shown
        | ({"encoder": mixing.network.vectors.record.name} if mixing else {})
        | stage.facts()
        | ({"cuts words as its treebank": True} if segmenter and not segmenter.language else {}),
        "data": dict(record.data),
        "plan": [decision._asdict() for decision in record.plan],
        "strongest": {k: named[:count] for k, named in record.strongest.items() if named[:count]},
    }
