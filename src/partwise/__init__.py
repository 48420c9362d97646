"""Structured prediction from all the labels, a few, or none."""

from typing import TYPE_CHECKING

from partwise.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from partwise.data.corpus import Corpus, Sentence
    from partwise.data.entities import Entities, Entity
    from partwise.data.formats.writing import write
    from partwise.estimators.clusterer import Clusterer
    from partwise.estimators.document_classifier import DocumentClassifier
    from partwise.estimators.graph_labeler import GraphLabeler
    from partwise.estimators.loading import load
    from partwise.estimators.parser import Parser
    from partwise.estimators.pipeline import Pipeline
    from partwise.estimators.reading import read
    from partwise.estimators.structured_model import StructuredModel
    from partwise.estimators.summarizer import Summarizer
    from partwise.estimators.tagger import Tagger
    from partwise.metrics.evaluation import evaluate
    from partwise.reports.picture import show
    from partwise.runtime.errors import PartwiseError, PartwiseWarning
    from partwise.stages.graphs.shapes import grid_graph, multilabel_graphs
    from partwise.tools.auditing.audit import audit
    from partwise.tools.distillation import distill
    from partwise.tools.suggesting.suggest import suggest

__version__ = "0.3.0"

__all__ = [
    "Clusterer",
    "Corpus",
    "DocumentClassifier",
    "Entities",
    "Entity",
    "GraphLabeler",
    "Parser",
    "PartwiseError",
    "PartwiseWarning",
    "Pipeline",
    "Sentence",
    "StructuredModel",
    "Summarizer",
    "Tagger",
    "audit",
    "distill",
    "evaluate",
    "grid_graph",
    "load",
    "multilabel_graphs",
    "read",
    "show",
    "suggest",
    "write",
]

# Imported on first use: NumPy and Numba would otherwise slow `partwise --help` several times over.
_HOMES = {
    "Clusterer": "estimators.clusterer",
    "Corpus": "data.corpus",
    "DocumentClassifier": "estimators.document_classifier",
    "Entities": "data.entities",
    "Entity": "data.entities",
    "GraphLabeler": "estimators.graph_labeler",
    "Parser": "estimators.parser",
    "PartwiseError": "runtime.errors",
    "PartwiseWarning": "runtime.errors",
    "Pipeline": "estimators.pipeline",
    "Sentence": "data.corpus",
    "StructuredModel": "estimators.structured_model",
    "Summarizer": "estimators.summarizer",
    "Tagger": "estimators.tagger",
    "audit": "tools.auditing.audit",
    "distill": "tools.distillation",
    "evaluate": "metrics.evaluation",
    "grid_graph": "stages.graphs.shapes",
    "load": "estimators.loading",
    "multilabel_graphs": "stages.graphs.shapes",
    "read": "estimators.reading",
    "show": "reports.picture",
    "suggest": "tools.suggesting.suggest",
    "write": "data.formats.writing",
}

if not TYPE_CHECKING:
    __getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
