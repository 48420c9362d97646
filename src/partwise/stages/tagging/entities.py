"""A tagger of spans, applied to texts."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from partwise.data.annotated import annotated_texts
from partwise.data.chunks import Chunks, chunks_of
from partwise.data.documents import Document
from partwise.data.entities import Entities, Entity
from partwise.data.line_ends import INVISIBLE
from partwise.data.text_words import TextWords
from partwise.data.tokens import Conventions
from partwise.runtime.arrays import batches
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.decoding import ChainDecoder
from partwise.stages.tagging.inputs import WORDS, Sequences
from partwise.stages.tagging.stage import TaggerStage

# So many characters are cut into words at once.
_BATCH = 1_000_000


class EntityFinder(NamedTuple):
    stage: TaggerStage
    segmenter: Conventions | None
    language: str
    n_jobs: int | None

    def entities(self, texts: Sequence[str]) -> list[Entities]:
        self.check()
        if sum(lengths := list(map(len, texts))) <= _BATCH:
            return self._entities(texts)
        runs = batches(np.arange(len(texts)), np.array(lengths), _BATCH)
        return [each for run in runs for each in self._entities(texts[run[0] : run[-1] + 1])]

    def documents(self, items: Sequence[Any], keep: bool, confidence: bool) -> list[Document]:
        """Copies, with the entities found. With `keep`, annotated ones stay as they are."""
        texts = annotated_texts(items, "X")
        is_open = [not (keep and each.is_annotated) for each in texts]
        found = iter(self.entities([each.text for each in compress(texts, is_open)]))
        return [
            each.shape.written(each.document, next(found), confidence=confidence)
            if is_new
            else each.document
            for each, is_new in zip(texts, is_open, strict=True)
        ]

    def check(self) -> None:
        features, labels = self.stage.features, self.stage.classes
        if not self._chunks.are_chunks:
            remedy = "train one on labels such as B-PER, I-PER and O, or on spans by offsets"
            if all(str(label).isdigit() for label in labels):
                remedy = "write names such as B-PER for the numbers, and train again"
            shown = ", ".join(map(str, labels[:3]))
            raise PartwiseError(f"this tagger's labels ({shown} …) mark no entities; {remedy}")
        if features.kind != WORDS:
            raise PartwiseError(f"this tagger reads {features.kind}, and no text; train on words")
        if needed := features.input_columns.difference(["form"], features.optional):
            raise PartwiseError(
                f"this tagger reads {', '.join(sorted(needed))}, which a text lacks; train it on "
                "words and labels alone, or with the default learner and templates"
            )

    @property
    def _chunks(self) -> Chunks:
        return chunks_of(tuple(self.stage.classes))

    def _entities(self, texts: Sequence[str]) -> list[Entities]:
        stage, words = self.stage, TextWords.of(texts, self.language, self.segmenter)
        given = Sequences.of_table(words.table("the text"))
        decoder = stage.decoder_of(given, stage.features.extractor(given), None, self.n_jobs)
        if not isinstance(decoder, ChainDecoder):
            raise PartwiseError("a tagger with factored labels finds no entities; use learner crf")
        spans, probabilities = decoder.spans(stage.span_temperature or stage.temperatures[0])
        found, bounds, kinds = (
            list(map(Entities, texts)),
            words.tokens.word_bounds(),
            self._chunks.kinds,
        )
        places = words.located(bounds[spans[:, 0], 0], bounds[spans[:, 1], 1])
        for at, start, end, kind, probability in zip(
            *(each.tolist() for each in (*places, spans[:, 2], probabilities)), strict=True
        ):
            # Invisible marks, as of text direction, are part of a word but not of a name.
            name = texts[at][start:end].strip(INVISIBLE) or texts[at][start:end]
            start = texts[at].index(name, start)
            confidence = probability if probability == probability else None
            label = kinds[kind] or "span"
            found[at].append(Entity(start, start + len(name), name, label, confidence))
        return found
