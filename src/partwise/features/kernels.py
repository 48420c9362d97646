"""Kernels on dense features, by Nyström's method (Williams and Seeger 2001).

A row x becomes k(x, L) · k(L, L)^(−½), for landmarks L drawn from the training rows. Inner products
of such rows equal the kernel wherever one side is a landmark. So if every training row is a
landmark, a linear learner solves exactly the kernel's dual problem. The radial kernel is multiplied
by a constant.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partwise.data.model_file import require
from partwise.runtime.arrays import Array, Doubles, offsets_of
from partwise.runtime.errors import PartwiseError, check_choice, check_count, check_number, warn
from partwise.runtime.threads import serial_blas

_MOST_LANDMARKS, _USUAL_LANDMARKS, _USUAL_DEGREE, _HIGHEST_DEGREE = 5000, 500, 3, 10
# Directions in which the landmarks hardly differ would only magnify rounding errors.
_LEAST_EIGENVALUE = 1e-9
# The radial kernel's rows would have length 1, which the learners underfit at their default rates
# and regularization. The default polynomial's have about this length by themselves.
_RADIAL_LENGTH = 3.0


@dataclass(frozen=True)
class Kernel:
    """exp(−gamma ‖x − y‖²) for a `degree` of 0, and otherwise (gamma x·y + 1) ** degree."""

    gamma: float
    degree: int
    landmarks: Doubles
    whitening: Doubles

    @staticmethod
    def of(options: Mapping[str, Any], matrices: Sequence[Any], seed: int) -> "Kernel | None":
        """The kernel that an estimator's parameters ask for, or None if it is linear."""
        name, gamma, degree, count = map(options.get, ("kernel", "gamma", "degree", "n_landmarks"))
        check_choice("kernel", name, ("linear", "poly", "rbf"))
        unused = {"linear": ("gamma", "degree", "n_landmarks"), "rbf": ("degree",), "poly": ()}
        for option in unused[str(name)]:
            if options[option] is not None:
                warn(f"{option} has no effect on the kernel {name}")
        if name == "linear":
            return None
        degree, count = (
            _USUAL_DEGREE if degree is None else degree,
            _USUAL_LANDMARKS if count is None else count,
        )
        check_number("gamma", 1 if gamma is None else gamma, 0, 1e12)
        for option, value, most in (
            ("degree", degree, _HIGHEST_DEGREE),
            ("n_landmarks", count, _MOST_LANDMARKS),
        ):
            check_count(option, value)
            check_number(option, value, 0, most)
        starts = offsets_of([matrix.shape[0] for matrix in matrices])
        drawn = np.random.default_rng(seed).choice(starts[-1], min(count, starts[-1]), False)
        owners = np.searchsorted(starts, drawn, "right") - 1
        rows = [matrices[m][[at - starts[m]]] for m, at in zip(owners, drawn, strict=True)]
        points = np.unique(np.concatenate(list(map(_dense, rows))), axis=0)
        spread = points.var(axis=0).sum() if name == "rbf" else np.square(points).sum(1).mean()
        kernel = Kernel(
            float(gamma or 1 / (spread or 1)), int(degree) * (name == "poly"), points, points
        )
        with serial_blas():
            values, vectors = np.linalg.eigh(kernel.between(points))
        kept = values > _LEAST_EIGENVALUE * values[-1]
        scales = (_RADIAL_LENGTH if name == "rbf" else 1.0) / np.sqrt(values[kept])
        return replace(kernel, whitening=np.ascontiguousarray(vectors[:, kept] * scales))

    def between(self, rows: Doubles) -> Doubles:
        """The kernel of each row with each landmark."""
        if self.degree:
            with np.errstate(over="ignore"):
                values = (self.gamma * rows @ self.landmarks.T + 1) ** self.degree
            if not (np.abs(values) < 1e18).all():
                raise PartwiseError("the polynomial kernel overflows; lower gamma or the degree")
            return np.asarray(values)
        rows, points = rows - self.landmarks[0], self.landmarks - self.landmarks[0]
        squares = np.square(rows).sum(axis=1)[:, None] + np.square(points).sum(axis=1)
        return np.asarray(np.exp(-self.gamma * np.maximum(squares - 2 * rows @ points.T, 0)))

    def mapped(self, matrices: Sequence[Any]) -> list[Doubles]:
        with serial_blas():
            return [self.between(_dense(matrix)) @ self.whitening for matrix in matrices]

    def export(self) -> dict[str, Array]:
        return {
            "kernel.settings": np.array([self.gamma, self.degree], np.float64),
            "kernel.landmarks": self.landmarks,
            "kernel.whitening": self.whitening,
        }

    @staticmethod
    def restore(arrays: Mapping[str, Array], width: int) -> "Kernel | None":
        if "kernel.settings" not in arrays:
            return None
        saved = [
            arrays[f"kernel.{n}"].astype(np.float64) for n in ("settings", "landmarks", "whitening")
        ]
        (gamma, degree), landmarks, whitening = saved
        require(all(np.isfinite(each).all() for each in saved) and whitening.ndim == 2, "kernel")
        require(landmarks.shape == (len(whitening), width) and whitening.size, "kernel")
        require(gamma > 0 and 0 <= degree <= _HIGHEST_DEGREE, "kernel")
        return Kernel(float(gamma), int(degree), landmarks, whitening)


def _dense(matrix: Any) -> Doubles:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, np.float64)
