"""The network of a tagger or pipeline, which its stages share, and their weights for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from partwise.data.model_file import require
from partwise.neural.network import Mix, Network
from partwise.neural.vectors import Vectors
from partwise.runtime.arrays import Array
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import State
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.factored_model import FactoredModel
from partwise.stages.tagging.inputs import WORDS
from partwise.stages.tagging.stage import TaggerStage

LABELS, HEADS, RELATIONS = "labels", "heads", "relations"


@dataclass(frozen=True)
class Mixing:
    """For labels, heads and relations, the `weights` of the linear model and of the network.

    Where there are no weights, the linear model scores alone.
    """

    name: ClassVar[str] = "network"

    network: Network
    weights: Mapping[str, tuple[float, float]]

    def applied(self, stage: Any) -> Any:
        """The stage, or each one of a pipeline, with this network in place of any other."""
        if isinstance(stage, StageSequence):
            return replace(stage, stages=list(map(self.applied, stage.stages)))
        if takes_scores(stage):
            return replace(stage, mix=self._mix(LABELS))
        if isinstance(stage, ParserStage) and isinstance(stage.attacher, GraphParser):
            attacher = replace(stage.attacher, mix=self._mix(HEADS))
            labeller = replace(stage.labeller, mix=self._mix(RELATIONS))
            return replace(stage, attacher=attacher, labeller=labeller)
        return stage

    def with_encoder_at(self, name: str) -> "Mixing":
        network = self.network
        return replace(self, network=Network(Vectors(name, network.vectors.record), network.head))

    def state(self) -> State:
        values, arrays = self.network.state()
        return values | {"weights": self.weights}, arrays

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Mixing":
        weights = {name: (float(a), float(b)) for name, (a, b) in values["weights"].items()}
        require(all(0 <= each <= 100 for pair in weights.values() for each in pair), "weights")
        network = Network.restore(values, arrays)
        require(network.head.parses or weights.keys() <= {LABELS}, "weights")
        return Mixing(network, weights)

    def _mix(self, name: str) -> Mix | None:
        return Mix(self.network, *self.weights[name]) if name in self.weights else None


def takes_scores(stage: Any) -> bool:
    """Whether it is a tagger of words that scores whole sequences."""
    is_chain = isinstance(stage, TaggerStage) and isinstance(
        stage.model, ChainModel | FactoredModel
    )
    return is_chain and stage.features.kind == WORDS
