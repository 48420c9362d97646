"""Documents as bags of words."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from partwise.data.corpus import Sentence
from partwise.data.documents import leaf_texts
from partwise.data.markup import prose_of
from partwise.data.prose import words_of
from partwise.features.attributes import Attributes, FeatureError
from partwise.features.matrices import matrix_attributes
from partwise.features.words import Words
from partwise.runtime.arrays import Array, Ints, offsets_of, owners_of, spans
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text


class Bags(NamedTuple):
    """`words` has the word behind each key. A matrix has none, and has a `width`."""

    attributes: Attributes
    words: Mapping[int, str]
    width: int = 0

    @staticmethod
    def of(documents: Any, reads_html: bool = True) -> "Bags":
        if len(getattr(documents, "shape", ())) == 2 and documents.dtype.kind in "biuf":
            try:
                counts = matrix_attributes([documents], bias=0).without_zeros()
            except FeatureError as error:
                raise PartwiseError(f"X[{error.item}]: {error}") from None
            if (counts.values < 0).any():
                raise PartwiseError("X holds counts of words, so none may be negative")
            return Bags(counts, {}, documents.shape[1])
        if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
            raise PartwiseError(f"X must be a list of documents; got {documents!r:.60}")
        starts, codes, words = Words.of(
            _words(each, f"X[{at}]", reads_html) for at, each in enumerate(documents)
        )
        keys = hash_text(words)
        attributes = Attributes(starts, keys[codes], np.zeros(0, np.float32))
        return Bags(attributes, dict(zip(keys.tolist(), words, strict=True)))

    @property
    def lengths(self) -> Array:
        """How many words each document has."""
        starts, _, values = self.attributes
        counts = np.diff(starts)
        documents = owners_of(counts)
        return np.bincount(documents, values, len(counts)) if len(values) else counts

    def take(self, documents: Ints) -> "Bags":
        starts, keys, values = self.attributes
        taken = spans(starts[documents], counts := np.diff(starts)[documents])
        values = values[taken] if len(values) else values
        return self._replace(attributes=Attributes(offsets_of(counts), keys[taken], values))


def _words(document: Any, place: str, reads_html: bool) -> list[str]:
    if isinstance(document, Sentence):
        return words_of(" ".join(document.words))
    if isinstance(document, str | Mapping):
        texts = [document] if isinstance(document, str) else leaf_texts(document, place)
        return words_of(" ".join(map(prose_of, texts) if reads_html else texts))
    if not (isinstance(document, list | tuple) and all(isinstance(w, str) for w in document)):
        raise PartwiseError(f"{place} must be a text, or a list of words; got {document!r:.60}")
    return list(document)
