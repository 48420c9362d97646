"""The text that `partwise inspect` prints about a model."""

from collections.abc import Iterator, Mapping
from typing import Any

from partwise.runtime.printable import printable


def lines_of(description: Mapping[str, Any]) -> Iterator[str]:
    options = [f"{name}={value!r}" for name, value in description["options"].items()]
    yield printable(f"{description['estimator']}({', '.join(options)})")
    facts = description["data"] | description["trained"]
    for name, value in facts.items():
        yield printable(f"  {name.replace('_', ' '):<{max(map(len, facts)) + 2}}{_text(value)}")
    if plan := description["plan"]:
        yield "\nplan"
        rows = [(each["name"], each["value"], each["reason"]) for each in plan]
        widths = [max(len(row[at]) for row in rows) + 2 for at in (0, 1)]
        yield from (printable(f"  {a:<{widths[0]}}{b:<{widths[1]}}{why}") for a, b, why in rows)
    if not description["data"]:
        yield "\nThis file holds no names for its features. A model that is trained again does."
    for heading, features in description["strongest"].items():
        yield f"\n{printable(heading)}"
        yield from (f"{weight:9.2f}  {printable(name)}" for name, weight in features)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {count}" for name, count in value.items())
    return (
        f"{value:,.6g}"
        if isinstance(value, float)
        else f"{value:,}"
        if type(value) is int
        else str(value)
    )
