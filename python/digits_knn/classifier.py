"""The classifier, with scikit-learn's interface."""

import os
import warnings
from dataclasses import dataclass
from math import prod
from numbers import Integral
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digits_knn import _core
from digits_knn.arrays import UNIT, to_array, to_classes, to_images, to_labels, to_numbers
from digits_knn.estimator import Estimator, sklearn_exception

STORED_FORMAT = 1


@dataclass(frozen=True)
class _Fit:
    """The core's model, and what it takes to build it again."""

    model: _core.Model
    class_numbers: NDArray[np.uint32]
    factor: float
    settings: dict[str, Any]


class KNNClassifier(Estimator):
    """Exact k-nearest-neighbour classification of images of bytes.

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
        Threads. None or -1 means all cores, -2 all but one.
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
    _fit: _Fit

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
            Whole numbers from 0 to 255, such numbers divided by 255, or booleans.
        y : array-like of shape (n,)
            Labels of any sortable type.

        Returns
        -------
        self
        """
        _whole("n_neighbors", self.n_neighbors, 1)
        if self.weights not in ("uniform", "distance"):
            raise ValueError(f'weights must be "uniform" or "distance", not {self.weights!r}')
        settings: dict[str, Any] = {
            "strategy": self.strategy,
            "threshold": _whole("threshold", self.threshold, 1, 255),
            "seed": _whole("random_state", self.random_state, 0, 2**64 - 1),
        }
        classes, class_numbers = to_classes(_labels(y))
        array, threads = to_numbers(X), self._threads()
        images, factor = to_images(array, threads=threads)
        # Block means of 0 and 1 would round down to a blank image.
        if _core.needs_picture(self.strategy) and array.dtype.kind in "bf" and images.only_bits():
            images, factor = to_images(array, factor=UNIT, threads=threads)
        model = _core.Model(images=images, classes=class_numbers.data, threads=threads, **settings)

        self._fit = _Fit(model, class_numbers, factor, settings)
        self.classes_ = classes
        self.n_features_in_ = prod(images.shape)
        self.n_samples_fit_ = len(images)
        vars(self).pop("feature_names_in_", None)
        if (names := list(getattr(X, "columns", ()))) and all(isinstance(n, str) for n in names):
            self.feature_names_in_ = np.array(names, dtype=object)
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
        winners = self._answer(X, self.n_neighbors).winners()[0]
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
        shares = self._answer(X, self.n_neighbors, shares=True).shares()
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
        predicted, labels = self.predict(X), _labels(y)
        if len(predicted) != len(labels) or not len(labels):
            raise ValueError(f"cannot score {len(predicted)} images with {len(labels)} labels")
        if isinstance(predicted[0], str) != isinstance(labels[0], str):
            raise ValueError("y and the training labels must both be strings, or both numbers")
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        return float(np.average(predicted == labels, weights=weights))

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
            In the strategy's own unit, on pixels from 0 to 255. Only if `return_distance`.
        indices : ndarray of shape (n, n_neighbors)
            Rows of the training images.
        """
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        answers = self._answer(X, k, neighbours=True)
        indices = np.frombuffer(answers.indices(), np.int64).reshape(-1, k)
        if not return_distance:
            return indices
        return np.frombuffer(answers.distances(), np.float64).reshape(-1, k), indices

    def _answer(
        self, X: ArrayLike | None, k: int, shares: bool = False, neighbours: bool = False
    ) -> _core.Answers:
        if not self.__sklearn_is_fitted__():
            raise sklearn_exception("NotFittedError", ValueError)(
                f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        model, threads = self._fit.model, self._threads()
        return model.answer(
            model.training_images() if X is None else self._queries(X, threads),
            [_whole("n_neighbors", k, 1)],
            weights=self.weights,
            threads=threads,
            left_out=range(self.n_samples_fit_) if X is None else None,
            shares=shares,
            neighbours=neighbours,
        )

    def _queries(self, X: ArrayLike, threads: int | None) -> _core.Images:
        array = to_numbers(X)
        if array.shape == (0,):
            array = array.reshape(0, self.n_features_in_)
        if (pixels := prod(array.shape[1:])) != self.n_features_in_:
            hint = "; a single image is X[None]" if array.size == self.n_features_in_ else ""
            raise ValueError(
                f"X has {pixels} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input{hint}"
            )
        if hasattr(X, "columns"):
            given, fitted = list(X.columns), list(getattr(self, "feature_names_in_", ()))
            if given != fitted and set(given) == set(fitted):
                raise ValueError("X has the training columns, but in another order")
        return to_images(array, factor=self._fit.factor, threads=threads)[0]

    def _threads(self) -> int | None:
        if self.n_jobs is None or self.n_jobs == -1:
            return None
        jobs = _whole("n_jobs", self.n_jobs, -(2**31))
        if jobs == 0:
            raise ValueError("n_jobs must not be 0")
        return jobs if jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + jobs)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fit")

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(vars(self))
        fit: _Fit | None = attributes.pop("_fit", None)
        training = fit and {
            "images": to_array(fit.model.training_images()),
            "class_numbers": fit.class_numbers,
            "factor": fit.factor,
            "settings": fit.settings,
        }
        return {"format": STORED_FORMAT, "attributes": attributes, "training": training}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] != STORED_FORMAT:
            raise ValueError(
                f"the model is stored in format {state['format']}; upgrade digits-knn to open it"
            )
        vars(self).update(state["attributes"])
        if training := state["training"]:
            numbers = np.array(training["class_numbers"], np.uint32)
            images, settings = to_images(training["images"])[0], training["settings"]
            model = _core.Model(images=images, classes=numbers.data, threads=None, **settings)
            self._fit = _Fit(model, numbers, training["factor"], settings)


def _whole(name: str, value: object, least: int, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def _labels(y: ArrayLike | None) -> NDArray[Any]:
    if y is None:
        raise ValueError("the classifier requires y to be passed, but the target y is None")
    array = np.asarray(y)
    labels = to_labels(array)
    if array.ndim == 2:
        message = "A column-vector y was passed when a 1d array was expected; it was flattened"
        warnings.warn(message, sklearn_exception("DataConversionWarning", UserWarning), 3)
    return labels
