"""Drafts from CoNLL-U and back. Comments, multi-word tokens, DEPS and MISC are kept."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from partwise.annotating.draft import Draft, DraftWord
from partwise.data.conllu import COLUMNS, NO_SPACE, multiword_tokens
from partwise.data.labels import training_labels
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import offsets_of

LABELS = COLUMNS[2:8]
UNSURE = "Unsure"

_TOKEN_LINE = re.compile(r"^[0-9]+-[0-9]+\t.*\n", re.MULTILINE)
# What `predict` and `suggest` write about their own guesses.
_GUESS_NOTE = re.compile(rf"(\w+Confidence|Doubtful|{UNSURE})=.*|{NO_SPACE}|_")
_GUESS_COMMENT = re.compile(r"^# (suggestion|doubtful) = .*\n", re.MULTILINE)
_TEXT_COMMENT = re.compile(r"^# text\s*=.*\n", re.MULTILINE)


def drafts_of(table: Table, has_labels: bool) -> Iterator[Draft]:
    cells = {name: table.columns[name].strings() for name in COLUMNS}
    known = {name: training_labels(table, name).known() & has_labels for name in LABELS}
    before, after, words = table.before.strings(), table.after.strings(), []
    for at, (form, misc) in enumerate(zip(cells["form"], cells["misc"], strict=True)):
        word = DraftWord(form, _space(misc), unsure=_unsure(misc) if has_labels else [])
        word.confirmed = {k: cells[k][at] for k in LABELS if known[k][at] and k not in word.unsure}
        rest = {"misc": _other_misc(misc)}
        rest |= {"deps": cells["deps"][at].strip(UNKNOWN), "after": after[at]} if has_labels else {}
        word.rest = {key: value for key, value in rest.items() if value}
        words.append(word)
    for first, stop, token, others in multiword_tokens(table):
        misc = others.rpartition("\t")[2]
        for at in range(first, stop):
            words[at].inside, words[at].space = at > first, _space(misc) * (at == stop - 1)
        words[first].token = token
        words[first].rest |= {"token": kept} if (kept := _other_misc(misc)) else {}
    for start, stop in table.bounds():
        comments = _GUESS_COMMENT.sub("", _TOKEN_LINE.sub("", before[start]))
        yield Draft(words[start:stop], notes={"comments": comments})


def without_text_comment(draft: Draft) -> None:
    """After the words have changed. `table_of` then writes a new one."""
    draft.notes["comments"] = _TEXT_COMMENT.sub("", draft.notes.get("comments", ""))


def table_of(drafts: Sequence[Draft]) -> Table:
    """With the confirmed labels, and `_` for all others."""
    words = [word for draft in drafts for word in draft.words]
    offsets = offsets_of([len(draft.words) for draft in drafts])
    cells: dict[str, Any] = {
        "id": (str(at) for draft in drafts for at in range(1, len(draft.words) + 1)),
        "form": (word.form for word in words),
        **{name: [word.confirmed.get(name, UNKNOWN) for word in words] for name in LABELS},
        "deps": (word.rest.get("deps", UNKNOWN) for word in words),
        "misc": map(_misc, words),
    }
    return Table(
        {name: Column.of(each) for name, each in cells.items()},
        offsets,
        Column.of(line for draft in drafts for line in _before(draft)),
        Column.of(word.rest.get("after", "") for word in words),
        Column.constant("the project", len(words)),
        np.arange(1, len(words) + 1, dtype=np.int32),
        "the project",
    )


def _before(draft: Draft) -> Iterator[str]:
    comments, words = draft.notes.get("comments", ""), draft.words
    if not _TEXT_COMMENT.search(comments):
        comments += f"# text = {' '.join(draft.text.split())}\n"
    for at, word in enumerate(words):
        line, last = "", at
        while last + 1 < len(words) and words[last + 1].inside:
            last += 1
        if word.token:
            misc = _joined(word.rest.get("token", ""), NO_SPACE * (not words[last].space))
            line = "\t".join([f"{at + 1}-{last + 1}", word.token, *[UNKNOWN] * 7, misc]) + "\n"
        yield comments * (not at) + line


def _misc(word: DraftWord) -> str:
    is_glued = not (word.space or word.token or word.inside)
    unsure = f"{UNSURE}={','.join(word.unsure)}" * bool(word.unsure)
    return _joined(word.rest.get("misc", ""), NO_SPACE * is_glued, unsure)


def _joined(*items: str) -> str:
    return "|".join(filter(None, items)) or UNKNOWN


def _space(misc: str) -> str:
    return "" if NO_SPACE in misc.split("|") else " "


def _unsure(misc: str) -> list[str]:
    found = re.search(rf"(?:^|\|){UNSURE}=([^|]*)", misc)
    return [name for name in found[1].split(",") if name in LABELS] if found else []


def _other_misc(misc: str) -> str:
    return "|".join(item for item in misc.split("|") if not _GUESS_NOTE.fullmatch(item))
