"""Scores as users get them: a dict that prints as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from partwise.runtime.printable import printable

# In the order of the CoNLL 2018 scorer.
_SHARED_TASK = {
    "tokens_f1": "Tokens",
    "sentences_f1": "Sentences",
    "words_f1": "Words",
    "upos": "UPOS",
    "xpos": "XPOS",
    "ufeats": "UFeats",
    "alltags": "AllTags",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS",
    "clas": "CLAS",
    "mlas": "MLAS",
    "blex": "BLEX",
}
_TITLES = _SHARED_TASK | {
    "f1": "F1",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "sentence_accuracy": "sentence accuracy",
    "many_to_one": "many-to-one",
    "v_measure": "V-measure",
    "columns": "columns scored",
    "differing": "differing, not scored",
}
_NAMING = ("columns", "differing")


class Scores(dict[str, Any]):
    """Unrounded fractions, and counts, by name. Printing gives tables in percent.

    `many_to_one` and `v_measure` are printed only if the labels look like induced classes. A score
    of None is printed as "identical".
    """

    def __str__(self) -> str:
        induced = (self.get("many_to_one") or 0) > 2 * (self.get("accuracy") or 0)
        hidden: tuple[str, ...] = ("tags",) if induced else ("tags", "many_to_one", "v_measure")
        if "words_f1" in self and self.get("tags") in (None, "upos") and not induced:
            hidden += ("columns", "accuracy")  # The scorer's rows say both.
        shown = {k: ", ".join(v) if k in _NAMING else v for k, v in self.items() if k not in hidden}
        plain = {k: v for k, v in shown.items() if not isinstance(v, dict | list)}
        tables = [_table([[_title(name), value] for name, value in _in_order(plain)])]
        for name, content in shown.items():
            if content and isinstance(content, dict | list):
                rows: Any = _by_label if isinstance(content, dict) else _confusions
                rows = _comparison if name == "against" else rows
                tables.append(_table(list(rows(name, content))))
        return "\n\n".join(tables)


def _in_order(scores: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    first = {name: scores[name] for name in ("columns", *_SHARED_TASK) if name in scores}
    return (first | dict(scores)).items()


def _title(name: str) -> str:
    if name.endswith("_words"):
        return f"words for {_title(name.removesuffix('_words'))}"
    return _TITLES.get(name, name)


def _by_label(name: str, content: Mapping[str, Mapping[str, float]]) -> Iterator[list[Any]]:
    heading = "" if name == "by_label" else name.removeprefix("by_").replace("_", " ")
    yield [heading, *(_TITLES.get(each, each) for each in next(iter(content.values())))]
    yield from ([label, *scores.values()] for label, scores in content.items())


def _confusions(name: str, content: Sequence[Mapping[str, Any]]) -> Iterator[list[Any]]:
    yield [f"{name.replace('_', ' ')}: gold → predicted", "count"]
    yield from ([f"{each['gold']} → {each['predicted']}", each["count"]] for each in content)


def _comparison(name: str, content: Mapping[str, Mapping[str, float]]) -> Iterator[list[Any]]:
    yield ["against", "other", "ahead by", "95% from", "to", "p"]
    for score, found in _in_order(content):
        *percents, p = found.values()
        yield [_TITLES.get(score, score), *percents, f"{p:.3f}" if p >= 0.001 else "< 0.001"]


def _table(rows: Sequence[Sequence[Any]]) -> str:
    width = max([12, *(len(row[0]) for row in rows)])
    return "\n".join(
        printable(f"{first:<{width}}{''.join(map(_cell, rest))}") for first, *rest in rows
    )


def _cell(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return f" {'identical' if value is None else value:>9}"
    if isinstance(value, float):
        return f"{100 * value:>10.2f}"
    return f"{value:>10,}"
