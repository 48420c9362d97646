"""Learning curves as a picture."""

import io
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from partwise.runtime.errors import check_choice, missing_extra
from partwise.runtime.outputs import check_output, output


def check_plot_name(path: str) -> None:
    check_choice(f"{path}: a plot's ending", Path(path).suffix.lower(), (".png", ".svg", ".pdf"))
    check_output(path)


def can_plot() -> bool:
    return bool(find_spec("matplotlib"))


def check_can_plot() -> None:
    if not can_plot():
        raise missing_extra("a plot", "plots")


def plot_curves(
    curves: Mapping[str, Mapping[int, Sequence[float]]],
    marks: Mapping[str, Sequence[tuple[float, float]]],
    labels: tuple[str, str],
    path: str,
) -> None:
    """Plot each curve's means with bars of two standard deviations, and published `marks`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.8), layout="constrained")
    axes = figure.subplots()
    for number, (name, points) in enumerate(curves.items()):
        runs, colour = np.array(list(points.values())), f"C{number}"
        bars = 2 * runs.std(axis=1, ddof=1) if runs.shape[1] > 1 else None
        axes.errorbar(
            list(points), runs.mean(axis=1), bars, fmt="o-", color=colour, label=name, capsize=3
        )
        if name in marks:
            x, y = zip(*marks[name], strict=True)
            axes.plot(x, y, "*", color=colour, markersize=14, label=f"{name}, published")
    axes.set(xscale="log", xlabel=labels[0], ylabel=labels[1])
    sizes = sorted({size for points in curves.values() for size in points})
    ticks = sizes[-1:]
    for size in reversed(sizes):
        # Closer ticks would print over each other.
        if ticks[-1] > size * (sizes[-1] / sizes[0]) ** 0.08:
            ticks.append(size)
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=120)
    with output(path) as stream:
        stream.write(picture.getvalue())
