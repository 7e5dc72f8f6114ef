"""scikit-learn's neighbours classes, with the core's search under them.

Change `from sklearn.neighbors import ...` to `from digits_knn.neighbors import ...`. The
parameters, methods and attributes are scikit-learn's, and `engine_` says who searches.
"""

try:
    from sklearn import neighbors
except ModuleNotFoundError as error:
    error.add_note("digits_knn.neighbors needs scikit-learn: install the extra `sklearn`")
    raise

from digits_knn.neighbors.mixins import CoreNeighbors, CoreRadius

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "KNeighborsTransformer",
    "NearestNeighbors",
]


class KNeighborsClassifier(CoreNeighbors, neighbors.KNeighborsClassifier):  # type: ignore[misc]
    """A faster `sklearn.neighbors.KNeighborsClassifier`, which documents it."""


class KNeighborsRegressor(CoreNeighbors, neighbors.KNeighborsRegressor):  # type: ignore[misc]
    """A faster `sklearn.neighbors.KNeighborsRegressor`, which documents it."""


class KNeighborsTransformer(CoreNeighbors, neighbors.KNeighborsTransformer):  # type: ignore[misc]
    """A faster `sklearn.neighbors.KNeighborsTransformer`, which documents it."""


class NearestNeighbors(CoreRadius, neighbors.NearestNeighbors):  # type: ignore[misc]
    """A faster `sklearn.neighbors.NearestNeighbors`, which documents it."""
