"""An item's words and labels while it is being annotated. A whole document counts as one word."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass
class DraftWord:
    """Labels are held by column. Only a person fills `confirmed` and `unsure`, and only a model
    fills `guessed` and `probabilities`.

    `space` is the text between this word and the next. The first word of a multi-word token has
    that `token`, and its other words are `inside` it. `rest` is what a file had beside the labels.
    """

    form: str
    space: str = " "
    confirmed: dict[str, str] = field(default_factory=dict)
    unsure: list[str] = field(default_factory=list)
    guessed: dict[str, str] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)
    token: str = ""
    inside: bool = False
    rest: dict[str, str] = field(default_factory=dict)

    def shown(self, column: str) -> str | None:
        return self.confirmed.get(column, self.guessed.get(column))

    def confirm(self, column: str, label: str) -> None:
        self.forget(column)
        self.confirmed[column] = label

    def forget(self, *columns: str) -> None:
        self.confirmed = {k: label for k, label in self.confirmed.items() if k not in columns}
        self.unsure = [column for column in self.unsure if column not in columns]


@dataclass
class Draft:
    """`lead` is the text before the first word. `notes` are a sentence's comments, or a document's
    other keys. The guesses are those of the model from the round with the number `model`.

    `corrections` counts the labels that were set before the item was first accepted. An item that
    came annotated has None.
    """

    words: list[DraftWord]
    lead: str = ""
    notes: dict[str, Any] = field(default_factory=dict)
    model: int = -1
    corrections: int | None = 0

    @property
    def text(self) -> str:
        pieces = ((each.token or each.form * (not each.inside)) + each.space for each in self.words)
        return self.lead + "".join(pieces)

    def labels(self) -> list[tuple[str, str]]:
        """Each confirmed label, with its column."""
        return [pair for word in self.words for pair in word.confirmed.items()]

    def decisions(self) -> list[Any]:
        """All that a person has decided, and nothing that a model has."""
        return [(each.form, each.space, each.confirmed, each.unsure) for each in self.words]

    def as_json(self) -> str:
        return json.dumps(vars(self) | {"words": list(map(vars, self.words))})

    @staticmethod
    def from_json(text: str) -> "Draft":
        values = json.loads(text)
        return Draft(**values | {"words": [DraftWord(**each) for each in values["words"]]})
