"""The words of multi-word tokens, such as "zu dem" for "zum", kept without the tokens' text."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from partwise.data.model_file import require

# A word is made of stretches of its token, each a start and a stop, and of letters between them.
Recipe = list[str | list[int]]

# A recipe may spell this many letters of a rare word, which is too few to reveal it.
_MOST_LETTERS = 3


class MultiwordTokens(NamedTuple):
    """For the hash of each token, a recipe for each of its words."""

    recipes: Mapping[str, Sequence[Recipe]]

    @staticmethod
    def of(splits: Mapping[str, Sequence[str]], public: Collection[str]) -> "MultiwordTokens":
        """A token is left out if its recipes would spell a word that is not `public`."""
        recipes = {}
        for token, words in splits.items():
            each_word = [_recipe(token, word) for word in words]
            letters = (
                sum(len(part) for part in each if isinstance(part, str)) for each in each_word
            )
            if all(
                n <= _MOST_LETTERS or word in public for word, n in zip(words, letters, strict=True)
            ):
                recipes[_hash(token)] = each_word
        return MultiwordTokens(recipes)

    @staticmethod
    def restore(saved: Mapping[str, Any]) -> "MultiwordTokens":
        for part in (
            part for each_word in saved.values() for recipe in each_word for part in recipe
        ):
            is_letters = isinstance(part, str) and part.split() == [part]
            require(is_letters or list(map(type, part)) == [int, int], "words")
        return MultiwordTokens(saved)

    def updated(self, newer: "MultiwordTokens", whole: Collection[str]) -> "MultiwordTokens":
        """With the `newer` recipes, and without the old ones of the tokens that stay `whole`."""
        dropped = set(map(_hash, whole))
        kept = {key: each for key, each in self.recipes.items() if key not in dropped}
        return MultiwordTokens({**kept, **newer.recipes})

    def words_of(self, token: str) -> list[str]:
        if words := self._look_up(token):
            return words
        if words := self._look_up(token.lower()):
            return [words[0].capitalize(), *words[1:]]
        return [token]

    def _look_up(self, token: str) -> list[str]:
        words = (
            "".join(part if isinstance(part, str) else token[part[0] : part[1]] for part in recipe)
            for recipe in self.recipes.get(_hash(token), ())
        )
        return found if len(found := list(filter(None, words))) > 1 else []


def _recipe(token: str, word: str) -> Recipe:
    return [
        [start, stop] if kind == "equal" else word[first:last]
        for kind, start, stop, first, last in SequenceMatcher(None, token, word).get_opcodes()
        if kind != "delete"
    ]


def _hash(token: str) -> str:
    return hashlib.blake2b(token.encode(errors="surrogatepass"), digest_size=8).hexdigest()
