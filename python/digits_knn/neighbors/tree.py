"""The core's search, with the two methods by which scikit-learn asks its own trees."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digits_knn import _core
from digits_knn.arrays import to_core_type

Found = NDArray[Any] | tuple[NDArray[Any], NDArray[Any]]


class Tree:
    """It keeps its own copy of the rows, and a pickle holds nothing else."""

    def __init__(self, rows: NDArray[Any], metric: str, threads: int | None = None) -> None:
        self.width, self.metric, self.threads = rows.shape[1], metric, threads
        self.core = _core.RealNeighbours(to_core_type(rows).data, self.width, metric, threads)

    def rows(self) -> NDArray[Any]:
        values, code = self.core.rows()
        return np.frombuffer(values, code).reshape(-1, self.width)

    def query(self, X: NDArray[Any], k: int, return_distance: bool) -> Found:
        found = self.core.nearest(to_core_type(X).data, k, self.threads)
        indices = np.frombuffer(found[1], np.int64).reshape(-1, k)
        return (np.frombuffer(found[0]).reshape(-1, k), indices) if return_distance else indices

    def query_radius(
        self, X: NDArray[Any], r: ArrayLike, return_distance: bool, sort_results: bool
    ) -> Found:
        radii = np.full(len(X), r, np.float64)
        if not (radii >= 0).all():
            raise ValueError(f"radius must be at least 0, not {r!r}")
        found = self.core.within(to_core_type(X).data, radii.data, sort_results, self.threads)
        ends = np.frombuffer(found[2], np.int64).tolist()
        indices = _split(np.frombuffer(found[1], np.int64), ends)
        return (indices, _split(np.frombuffer(found[0]), ends)) if return_distance else indices

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self.rows(), self.metric)


def _split(values: NDArray[Any], ends: list[int]) -> NDArray[Any]:
    """An array of arrays, even where they are equally long."""
    parts = (values[start:end] for start, end in zip([0, *ends], ends, strict=False))
    return np.fromiter(parts, object, len(ends))
