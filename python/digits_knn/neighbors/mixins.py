"""Puts the core where scikit-learn keeps its k-d tree, so that all the rest is scikit-learn's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, Literal, Self

from joblib import parallel_backend
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.neighbors import BallTree, KDTree
from sklearn.utils import assert_all_finite

from digits_knn.estimator import threads_for
from digits_knn.neighbors.tree import Tree

_METRICS = {
    **dict.fromkeys(["euclidean", "l2"], "euclidean"),
    **dict.fromkeys(["manhattan", "cityblock", "l1"], "manhattan"),
    "cosine": "cosine",
}
_POWERS = {1: "manhattan", 2: "euclidean"}


# These are mixed into classes that have no types. A real base would override their tags before 1.6.
_Untyped: Any = object


class CoreNeighbors(_Untyped):  # type: ignore[misc]
    algorithm: str
    _tree: Any

    @property
    def engine_(self) -> Literal["digits-knn", "scikit-learn"]:
        """Who searches for the fitted model."""
        return "digits-knn" if isinstance(self._tree, Tree) else "scikit-learn"

    @property
    def _fit_X(self) -> Any:
        # The core has the only copy, which for bytes under a scale is far the smaller.
        return self._tree.rows() if self._has_core() else self._rows

    @_fit_X.setter
    def _fit_X(self, rows: Any) -> None:
        self._rows = rows

    def _has_core(self) -> bool:
        return isinstance(getattr(self, "_tree", None), Tree)

    def _fit(self, X: Any, y: Any = None) -> Self:
        self._tree = None
        is_fitted_already = isinstance(X, BallTree | KDTree) or hasattr(X, "_fit_method")
        if (metric := self._core_metric()) and not issparse(X) and not is_fitted_already:
            # scikit-learn then says what is wrong in its own words, or takes the too wide rows.
            with suppress(ValueError):
                self._fit_core(X, y, metric)
                return self
        super()._fit(X, y)
        if self._has_core():
            self._rows = None
        return self

    def _core_metric(self) -> str | None:
        if self.metric_params or not isinstance(self.metric, str):
            return None
        return _POWERS.get(self.p) if self.metric == "minkowski" else _METRICS.get(self.metric)

    def _fit_core(self, X: Any, y: Any, metric: str) -> None:
        self._check_algorithm_metric()
        algorithm = self.algorithm
        # With these, scikit-learn builds no tree, and leaves the one pass over X to the core.
        self.algorithm = "brute"
        try:
            with config_context(assume_finite=True):
                super()._fit(X, y)
        finally:
            self.algorithm = algorithm
        if y is not None:
            assert_all_finite(self._y)
        self._tree = Tree(self._rows, metric, threads_for(self.n_jobs))
        self._fit_method, self._rows = "kd_tree", None

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """As in scikit-learn. Of rows at the same distance, the lower index comes first."""
        with self._searching(X) as model:
            return super(CoreNeighbors, model).kneighbors(X, n_neighbors, return_distance)

    @contextmanager
    def _searching(self, X: Any) -> Iterator[Self]:
        """The model that can take these queries."""
        if not self._has_core():
            yield self
        elif issparse(X) and self.algorithm in ("auto", "brute"):
            brute = copy(self)
            brute._rows, brute._tree, brute._fit_method = self._fit_X, None, "brute"
            yield brute
        else:
            # The core shares the queries among its own threads, so joblib must not.
            self._tree.threads = threads_for(self.n_jobs)
            with parallel_backend("sequential"):
                yield self


class CoreRadius(CoreNeighbors):
    def radius_neighbors(
        self,
        X: Any = None,
        radius: Any = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """As in scikit-learn. Unless they are sorted, the neighbours are in order of index."""
        with self._searching(X) as model:
            return super(CoreRadius, model).radius_neighbors(
                X, radius, return_distance, sort_results
            )
