"""The classifier, with scikit-learn's interface."""

import warnings
from collections.abc import Iterable
from math import prod
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digits_knn import _core, storage
from digits_knn.arrays import to_images, to_labels, to_model_labels, to_numbers
from digits_knn.estimator import Estimator, sklearn_exception, threads_for
from digits_knn.model import SEEDS, THRESHOLDS, Answers, Detail, Model, Settings, whole
from digits_knn.samples import Samples

_NAME = "X"


class _Queries(Samples):
    """The rows of an array, of which there may be none."""

    def __init__(self, images: _core.Images) -> None:
        self.name, self.images, self.labels = _NAME, images, None

    def name_of(self, number: int) -> str:
        return f"{_NAME}[{number}]"


class KNNClassifier(Estimator):
    """Exact k-nearest-neighbour classification of images, or of any rows of real numbers.

    Neighbours are ordered by (distance, label, training index). The label with the most weight
    wins, and among equals the one that comes first in that order.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours vote.
    strategy : str, default="full"
        The features and the distance: "full", "binary", "gradient", "elastic", "downsample2",
        "downsample4", "downsample8", "scale2", "scale4", "scale7", "sum" or "random".
    weights : {"uniform", "distance"}, default="uniform"
        With "distance" a vote counts 1 / distance; if any neighbours are at distance zero, only
        they vote.
    n_jobs : int, optional
        Threads. None or -1 means all the cores that the process may use, -2 all but one.
    threshold : int, default=50
        For "binary": a pixel of this or more is ink.
    random_state : int, default=0
        For "random": the seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        Pixels in each image.
    n_samples_fit_ : int
        Training images.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only after fitting a data frame whose columns are named by strings.
    """

    classes_: NDArray[Any]
    n_features_in_: int
    n_samples_fit_: int
    feature_names_in_: NDArray[Any]
    _model: Model

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        strategy: str = "full",
        weights: Literal["uniform", "distance"] = "uniform",
        n_jobs: int | None = None,
        threshold: int = _core.DEFAULT_THRESHOLD,
        random_state: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.strategy = strategy
        self.weights = weights
        self.n_jobs = n_jobs
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Take a copy of the training images.

        Parameters
        ----------
        X : array-like of shape (n, pixels), (n, height, width), or with an axis of channels
            Whole numbers from 0 to 255, such numbers divided by 255 or 256, or only 0 and 1.
            "full" also takes any other finite numbers.
        y : array-like of shape (n,)
            Labels of any sortable type.

        Returns
        -------
        self
        """
        whole("n_neighbors", self.n_neighbors)
        settings = Settings(
            self.weights,
            threads_for(self.n_jobs),
            whole("threshold", self.threshold, THRESHOLDS),
            whole("random_state", self.random_state, SEEDS),
        )
        labels = _labels(y)
        images = to_images(to_numbers(X), None, settings.threads, _NAME, self.strategy != "full")
        model = Model(Samples(_NAME, images, to_model_labels(labels)), self.strategy, settings)

        self._model = model
        self.classes_ = labels.take(np.asarray(model.examples))
        self.n_features_in_ = prod(images.shape)
        self.n_samples_fit_ = len(images)
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def build_index(self) -> Self:
        """Build the search index now, so that no later query waits for it.

        Without this, it is built once the searches so far would have paid for it. It never
        changes an answer, and is not stored in a pickle.

        Returns
        -------
        self
        """
        self._fitted().build_index(threads_for(self.n_jobs))
        return self

    def predict(self, X: ArrayLike | None) -> NDArray[Any]:
        """Classify images.

        Parameters
        ----------
        X : array-like or None
            Images like the training images. None means each training image, left out of its own
            neighbours.

        Returns
        -------
        ndarray of shape (n,)
        """
        winners = self._answer(X, [self.n_neighbors]).winners[0]
        return self.classes_.take(np.frombuffer(winners, np.uint32))

    def predict_proba(self, X: ArrayLike | None) -> NDArray[np.float64]:
        """Give each class's share of the vote.

        Parameters
        ----------
        X : array-like or None
            As for `predict`.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Columns are in the order of `classes_`.
        """
        shares = self._answer(X, [self.n_neighbors], "shares").shares
        return np.frombuffer(shares, np.float64).reshape(-1, len(self.classes_))

    def score(
        self, X: ArrayLike | None, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give the share of images that are classified as `y` says.

        Parameters
        ----------
        X : array-like or None
            As for `predict`.
        y : array-like of shape (n,)
        sample_weight : array-like of shape (n,), optional

        Returns
        -------
        float
        """
        return float(self.scores(X, y, [self.n_neighbors], sample_weight)[0])

    def scores(
        self,
        X: ArrayLike | None,
        y: ArrayLike,
        ks: Iterable[int],
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[np.float64]:
        """Give the `score` for each of several values of `n_neighbors`, from one search.

        Parameters
        ----------
        X : array-like or None
            As for `predict`.
        y : array-like of shape (n,)
        ks : iterable of int
        sample_weight : array-like of shape (n,), optional

        Returns
        -------
        ndarray of shape (len(ks),)
        """
        if not (ks := list(ks)):
            raise ValueError("ks must hold at least one value of n_neighbors")
        winners = [np.frombuffer(part, np.uint32) for part in self._answer(X, ks).winners]
        labels = _labels(y)
        if len(winners[0]) != len(labels) or not len(labels):
            raise ValueError(f"cannot score {len(winners[0])} images with {len(labels)} labels")
        if isinstance(self.classes_[0], str) != isinstance(labels[0], str):
            raise ValueError("y and the training labels must both be strings, or both numbers")
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        right = (self.classes_.take(predicted) == labels for predicted in winners)
        return np.array([np.average(each, weights=weights) for each in right])

    @overload
    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: Literal[True] = True,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...

    @overload
    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        *,
        return_distance: Literal[False],
    ) -> NDArray[np.int64]: ...

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]] | NDArray[np.int64]:
        """Find each image's neighbours, nearest first.

        Parameters
        ----------
        X : array-like, optional
            As for `predict`.
        n_neighbors : int, optional
            The default is the classifier's.
        return_distance : bool, default=True

        Returns
        -------
        distances : ndarray of shape (n, n_neighbors)
            In the unit of the training images' values. Only if `return_distance`.
        indices : ndarray of shape (n, n_neighbors)
            Rows of the training images.
        """
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        answers = self._answer(X, [k], "neighbours")
        indices = np.frombuffer(answers.indices, np.int64).reshape(-1, k)
        if not return_distance:
            return indices
        return np.frombuffer(answers.distances, np.float64).reshape(-1, k), indices

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise sklearn_exception("NotFittedError", ValueError)(
                f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        return self._model

    def _answer(self, X: ArrayLike | None, ks: Iterable[int], detail: Detail = None) -> Answers:
        model, settings = self._fitted(), Settings(self.weights, threads_for(self.n_jobs))
        queries = None if X is None else self._queries(X, settings.threads)
        return model.answer(
            queries, [whole("n_neighbors", k) for k in ks], detail, settings=settings
        )

    def _queries(self, X: ArrayLike, threads: int | None) -> Samples:
        array = to_numbers(X)
        if array.shape == (0,):
            array = array.reshape(0, self.n_features_in_)
        if (pixels := prod(array.shape[1:])) != self.n_features_in_:
            hint = "; a single image is X[None]" if array.size == self.n_features_in_ else ""
            raise ValueError(
                f"X has {pixels} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input{hint}"
            )
        if hasattr(self, "feature_names_in_") and (names := _column_names(X)):
            _check_columns(names, list(self.feature_names_in_))
        scale, needs_pixels = self._model.scale, self._model.strategy != "full"
        return _Queries(to_images(array, scale, threads, _NAME, needs_pixels))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(vars(self))
        model = attributes.pop("_model", None)
        training = model and storage.store(model)
        return {"format": storage.FORMAT, "attributes": attributes, "training": training}

    def __setstate__(self, state: dict[str, Any]) -> None:
        storage.check_format(state["format"])
        vars(self).update(state["attributes"])
        if state["training"]:
            self._model = storage.restore(state["training"], _NAME)


def _column_names(X: ArrayLike) -> list[str]:
    """Empty unless X is a data frame whose columns are named by strings."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def _check_columns(given: list[str], fitted: list[str]) -> None:
    if given == fitted:
        return
    if set(given) == set(fitted):
        raise ValueError("X has the training columns, but in another order")
    found, wanted = next(pair for pair in zip(given, fitted, strict=True) if pair[0] != pair[1])
    raise ValueError(f"X has a column {found!r} where the training images had {wanted!r}")


def _labels(y: ArrayLike | None) -> NDArray[Any]:
    if y is None:
        raise ValueError("the classifier requires y to be passed, but the target y is None")
    array = np.asarray(y)
    labels = to_labels(array)
    if array.ndim == 2:
        message = "A column-vector y was passed when a 1d array was expected; it was flattened"
        warnings.warn(message, sklearn_exception("DataConversionWarning", UserWarning), 3)
    return labels
