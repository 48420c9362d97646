"""What a saved model can tell of itself."""

from collections.abc import Iterator, Mapping
from typing import Any

from partwise.runtime.printable import printable

_FITTED = (
    "learner_",
    "supervision_",
    "prior_",
    "features_",
    "n_iter_",
    "objective_",
    "duality_gap_",
    "scheme_",
    "words_",
    "inference_",
    "converged_",
)


def described(model: Any, count: int) -> dict[str, Any]:
    defaults, fitted = model._defaults(), vars(model)
    trained = {name[:-1]: fitted[name] for name in _FITTED if fitted.get(name) is not None}
    trained["iterations"] = trained.pop("n_iter", 0)
    return {
        "estimator": type(model).__name__,
        "options": {k: v for k, v in model.get_params().items() if v != defaults[k]},
        "trained": trained | model._particulars(),
        "data": dict(model._notes.data),
        "strongest": {k: own[:count] for k, own in model._notes.strongest.items() if own[:count]},
    }


def lines_of(description: Mapping[str, Any]) -> Iterator[str]:
    options = [f"{name}={value!r}" for name, value in description["options"].items()]
    yield printable(f"{description['estimator']}({', '.join(options)})")
    facts = description["data"] | description["trained"]
    for name, value in facts.items():
        yield printable(f"  {name.replace('_', ' '):<{max(map(len, facts)) + 2}}{_text(value)}")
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
