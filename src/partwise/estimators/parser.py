"""`Parser`: one `fit` for all, few or no trees."""

import os
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from typing import Any, Self

from partwise.data.annotations import HEAD_CONFIDENCE, ranked, with_confidences, without_confidences
from partwise.data.conllu import as_conllu, without_enhanced_graphs
from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.model_file import require, require_strings
from partwise.data.table import Table
from partwise.data.trees import head_column, heads_of
from partwise.estimators.base import Estimator
from partwise.estimators.notes import Notes
from partwise.estimators.parsing import choice, inputs
from partwise.estimators.parsing.baselines import Baseline
from partwise.estimators.parsing.graph import GraphParser
from partwise.estimators.parsing.labeller import Labeller
from partwise.estimators.parsing.long_sentences import CutSentences
from partwise.estimators.parsing.neighbourhoods import NEIGHBOURHOODS
from partwise.estimators.parsing.pins import check_pins
from partwise.estimators.parsing.prior_choice import check_prior, choose_prior
from partwise.estimators.parsing.request import Attacher, Request
from partwise.estimators.parsing.strongest import strongest_of
from partwise.estimators.parsing.transitions import TransitionParser
from partwise.estimators.parsing.valence_training import STARTS
from partwise.metrics.attachment import attachment_scores
from partwise.metrics.evidence import Evidence
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError, check_choice, check_count, warn
from partwise.structures.tree.space import check_k_best_trees

_KINDS: dict[str, Any] = {
    "graph": GraphParser,
    "transitions": TransitionParser,
    "baseline": Baseline,
}


class Parser(Estimator):
    """A dependency parser that trains from whatever heads its sentences have.

    Parameters:
        learner: "auto"; "searn" (greedy); for the graph-based parser, "crf", "mira",
            "perceptron", "ssvm" or "m3n"; for the model with valence, "em" or "contrastive"; or
            a baseline: "random", "left-branching" or "right-branching".
        order: 1 scores arcs, and 2 adjacent siblings too. The default is 2 if `projective`.
        projective: Forbid crossing arcs. The default is chosen from the training trees.
        features: "paper" (tags only), "rich" (also words, lemmas and morphology), or "auto".
        prior: Linguistic rules: "universal", "none", or the path of a file of rules. "auto" gives
            the universal ones to the learner "auto", if trees are few and the tags suit them.
        jackknife: Train on predicted tags too, for a parser that will get those. It then reads only
            words and tags. By default it does if `fit` is given a tagger and 5,000 heads.
        iterations: Passes over the data. The default depends on the labels.
        beta: The share of Searn's policy that each new classifier takes, above 0 and at most 1.
        samples: Roll-outs for each action in a sentence without a tree.
        C, k: The price of slack for "mira", "ssvm" and "m3n"; the competitors MIRA corrects at once.
        init: Where "em" and "contrastive" start: "harmonic", "random" or "uniform".
        viterbi: Let "em" count only each sentence's best tree.
        neighborhood: For "contrastive": "trans1" (the default), "delortrans1" or "length".
        shards: Train "crf", "perceptron" and "mira" on this many parts at once, and mix them.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, `learner_`, `features_`, `prior_`, `supervision_` and `n_iter_` say what was done.
    """

    _attacher: Attacher
    _tags: list[str]
    _unread: Collection[str] = ()

    def __init__(
        self,
        *,
        learner: str = "auto",
        order: int | None = None,
        projective: bool | None = None,
        features: str = "auto",
        prior: str | os.PathLike[str] = "auto",
        jackknife: bool | None = None,
        iterations: int | None = None,
        beta: float | None = None,
        samples: int | None = None,
        C: float | None = None,
        k: int | None = None,
        init: str | None = None,
        viterbi: bool | None = None,
        neighborhood: str | None = None,
        shards: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.learner = learner
        self.order = order
        self.projective = projective
        self.features = features
        self.prior = prior
        self.jackknife = jackknife
        self.iterations = iterations
        self.beta = beta
        self.samples = samples
        self.C = C
        self.k = k
        self.init = init
        self.viterbi = viterbi
        self.neighborhood = neighborhood
        self.shards = shards
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Iterable[Sentence],
        y: None = None,
        *,
        unlabeled: Iterable[Sentence] | None = None,
        dev: Iterable[Sentence] | None = None,
        tagger: Any = None,
    ) -> Self:
        """Learn from `X`, whose sentences may have all, some or none of their heads.

        `unlabeled` is more tagged text, whose heads are ignored. With `dev`, training stops when
        the attachment score there has stopped rising, and the best iteration is kept.

        `tagger` is the `Tagger` whose output the parser will get. It tags the raw text and `dev`,
        and the parser learns from words and that column of tags alone.
        """
        if y is not None:
            raise PartwiseError("a parser reads its trees from X; pass raw text as unlabeled=")
        self._check_parameters()
        text = as_table(unlabeled or [])
        trees, raw = inputs.split_by_labels(
            as_table(X), text if tagger is None else as_conllu(text)
        )
        sizes = {"sentences with heads": len(trees), "known heads": inputs.known_heads(trees)}
        with self._training():
            held_out = None if dev is None else inputs.dev_trees(as_table(dev), trees)
            if self.jackknife or tagger is not None:
                from partwise.estimators.parsing.predicted_tags import as_tagged

                tagging = tagger, self.jackknife, self._seed()
                trees, raw, held_out = as_tagged(trees, raw, held_out, *tagging)
            self._fit(trees, raw, held_out, sizes)
        return self

    def predict(
        self, X: Iterable[Sentence], *, keep: bool = False, confidence: bool = False
    ) -> Corpus:
        """The sentences with HEAD and DEPREL filled in, as one tree each.

        Heads already in `X` are ignored, unless `keep` pins them and their relations. DEPS is
        blanked in a sentence that gets any new head or relation.
        `confidence` writes each head's probability to MISC, as `HeadConfidence=0.987`.
        """
        table, n_jobs = self._checked(X, keep), self._threads()
        cut = CutSentences(table.blanked(self._unread), keep)
        with progress.shown(self.verbose):
            if confidence:
                searcher = self._searcher("marginals", "giving confidences")
                heads, probabilities = searcher.parse_with_confidences(
                    cut.pieces, self._roles, keep, n_jobs
                )
                table = with_confidences(
                    table, cut.confidences(heads, probabilities), HEAD_CONFIDENCE
                )
            else:
                heads = self._attacher.parse(cut.pieces, self._roles, keep, n_jobs)
            return as_corpus(self._labelled(table, cut.joined(heads), keep))

    def predict_k_best(
        self, X: Iterable[Sentence], k: int, *, keep: bool = False
    ) -> list[list[tuple[Sentence, float]]]:
        """For each sentence, its `k` likeliest trees with their probabilities, best first."""
        check_count("k", k)
        table, searcher = self._checked(X, keep), self._searcher("k_best", "listing the k best")
        cut = CutSentences(table.blanked(self._unread), keep)
        check_k_best_trees(int(k), int(cut.pieces.lengths.max(initial=0)))
        with progress.shown(self.verbose):
            found = cut.alternatives(
                searcher.k_best(cut.pieces, self._roles, keep, int(k), self._threads())
            )
            return ranked(table, found, lambda copies, heads: self._labelled(copies, heads, keep))

    def score(self, X: Iterable[Sentence], y: None = None) -> float:
        """LAS on `X`, or UAS if either `X` or the training trees had no relations."""
        if not (gold := as_table(X)).has("head"):
            raise PartwiseError(f"{gold.name}: there are no gold heads to score against")
        scores = attachment_scores(gold, as_table(self.predict(as_corpus(gold))), Evidence())
        return float(scores["las" if "las" in scores and self._labeller.has_a_choice else "uas"])

    def _check_parameters(self) -> None:
        check_choice("learner", self.learner, choice.LEARNERS)
        check_choice("features", self.features, ("auto", "paper", "rich"))
        check_prior(self.prior)
        check_choice("init", self.init, (None, *STARTS))
        for name in ("viterbi", "projective", "jackknife"):
            check_choice(name, getattr(self, name), (None, True, False))
        check_choice("neighborhood", self.neighborhood, (None, *NEIGHBOURHOODS))
        check_choice("order", self.order, (None, 1, 2))
        if self.shards is not None and self.learner not in ("auto", "crf", "perceptron", "mira"):
            warn(f"shards has no effect on the learner {self.learner}")
        self._check_shared_parameters()

    def _fit(self, trees: Table, raw: Table, dev: Table | None, sizes: dict[str, int]) -> None:
        options, seed, n_jobs = self.get_params(), self._seed(), self._threads()
        raw = choice.useful_raw_text(self.learner, trees, raw)
        roles = inputs.choose_roles(trees if len(trees) else raw)
        if len(raw):
            inputs.check_raw_text(raw, trees, roles)
        name, prior = choose_prior(self.prior, self.learner, trees, raw, roles) or ("none", None)
        request = Request(trees, inputs.short_sample(raw), roles, dev, options, seed, n_jobs, prior)
        request = choice.narrowed(request)
        attacher, learner, features, iterations = choice.train(request)
        labeller = Labeller.train(trees, roles, seed, n_jobs)
        self._labeller = labeller.with_rules(prior, trees, roles) if prior else labeller
        self._attacher, self.prior_, self._tags = attacher, name, []
        if roles["tag"] in inputs.TAG_COLUMNS:
            seen = (table.columns[roles["tag"]].compact().values for table in (trees, request.raw))
            self._tags = sorted(set(prior.tags if prior else ()).union(*seen))
        self._roles = inputs.roles_for([*attacher.templates, *self._labeller.templates], roles)
        self.learner_, self.features_, self.n_iter_ = learner, features, iterations
        self.supervision_ = request.supervision
        self._notes = Notes(
            sizes | {"words of raw text": raw.size if len(request.raw) else 0},
            strongest_of(attacher, self._labeller, trees, request.raw, roles),
        )

    @property
    def _has_confidences(self) -> bool:
        design = getattr(self._attacher, "design", None)
        return bool(design and (design.projective or design.order == 1))

    def _checked(self, X: Iterable[Sentence], keep: bool) -> Table:
        self._check_fitted()
        table = as_table(X)
        inputs.check_sentences(table)
        inputs.check_columns(table.blanked(self._unread), self._roles)
        inputs.check_tags(table, self._roles, self._tags)
        if keep:
            check_pins(table, heads_of(table))
        pinned = keep & table.columns["head"].known()
        is_new = table.per_sentence(~(pinned & table.columns["deprel"].known())) > 0
        return without_confidences(without_enhanced_graphs(table, is_new), HEAD_CONFIDENCE, ~pinned)

    def _served_by(self, tagger: Any) -> "Parser":
        """The same parser, blind to the columns that this tagger does not fill. In a test file
        they are gold, and new text will not have them.
        """
        column = tagger._target.checked(as_conllu(as_table([])))
        read = {self._roles.get(role) for role in ("tag", "finetag")} & set(inputs.TAG_COLUMNS)
        if read and column not in read:
            raise PartwiseError(
                f"the tagger predicts {column.upper()}, and the parser reads "
                f"{self._roles['tag'].upper()}; train the parser with this tagger"
            )
        served = copy(self)
        served._unread = set(inputs.INPUT_COLUMNS) - {"form", column}
        return served

    def _searcher(self, method: str, user: str) -> GraphParser:
        if not isinstance(self._attacher, GraphParser):
            raise PartwiseError(
                f"a parser trained by {self.learner_} considers one tree only, so {user} is not "
                "possible; train with auto or crf"
            )
        self._attacher.require(method, user)
        return self._attacher

    def _labelled(self, table: Table, heads: Ints, keep: bool) -> Table:
        pinned = keep & table.columns["head"].known() & table.columns["deprel"].known()
        readable = table.blanked(self._unread)
        relations = self._labeller.label(readable, self._roles, heads, pinned, self._threads())
        return table.with_columns({"head": head_column(heads), "deprel": relations})

    def _particulars(self) -> dict[str, Any]:
        found: dict[str, Any] = {"reads": sorted(set(self._roles.values()))}
        if isinstance(graph := self._attacher, GraphParser):
            found |= {"order": graph.design.order, "projective": graph.design.projective}
            found["guiding parsers"] = len(graph.guides.parsers)
        return found | {"relations": self._labeller.relations}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        attacher, attacher_arrays = self._attacher.export()
        labeller, labeller_arrays = self._labeller.export()
        fitted = {
            "learner": self.learner_,
            "features": self.features_,
            "supervision": self.supervision_,
            "iterations": self.n_iter_,
            "roles": self._roles,
            "tags": self._tags,
            "prior": self.prior_,
            next(key for key, kind in _KINDS.items() if type(self._attacher) is kind): attacher,
            "labeller": labeller,
        }
        return fitted, attacher_arrays | labeller_arrays

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        (key,) = _KINDS.keys() & fitted
        self._attacher, self.prior_ = _KINDS[key].restore(fitted[key], arrays), fitted["prior"]
        self._labeller = Labeller.restore(fitted["labeller"], arrays)
        self._roles, self._tags = dict(fitted["roles"]), require_strings(fitted["tags"], "tags")
        require(set(self._roles.values()) <= set(inputs.INPUT_COLUMNS), "columns")
        self.learner_, self.features_ = fitted["learner"], fitted["features"]
        self.supervision_, self.n_iter_ = fitted["supervision"], fitted["iterations"]
        self.predict([])  # This compiles the templates, and so checks them.
