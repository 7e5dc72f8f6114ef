"""Files as numpy arrays."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digits_knn.arrays import to_array
from digits_knn.files.loading import load, load_idx_folder
from digits_knn.files.request import Request
from digits_knn.samples import Samples


def load_mnist(
    folder: str | os.PathLike[str] | None = None,
) -> tuple[NDArray[np.uint8], NDArray[Any], NDArray[np.uint8], NDArray[Any]]:
    """Load MNIST, or another data set in its format.

    Parameters
    ----------
    folder : path, optional
        Holds the four idx files, plain or gzipped. The default is the MNIST that comes with
        this package.

    Returns
    -------
    x_train, y_train, x_test, y_test : ndarray
        Images are uint8, of shape (n, height, width). Labels are uint8 where they fit.
    """
    train, test = load_idx_folder(folder, "train"), load_idx_folder(folder, "test")
    test.check_comparable(train)
    return to_array(train.images), _labels(train), to_array(test.images), _labels(test)


def load_images(
    path: str | os.PathLike[str], label_column: str | None = None
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Load one set of images, in any format that the command reads.

    Parameters
    ----------
    path : path
        Course text, idx images, CSV, TSV or ARFF (each plain or gzipped), ``.npz``, ``.npy``, or a
        folder of pictures with one subfolder for each label. Where it holds a training and a test
        set, add ``:train`` or ``:test``, as in ``"mnist:test"``. ``"handwriting"`` is the training
        set for people's own pictures: MNIST's, and drawn forms that it lacks.
    label_column : str, optional
        Where a table has its labels: ``"first"``, ``"last"``, ``"none"`` or a column's name. By
        default that is found from the table, which is refused if it leaves a doubt.

    Returns
    -------
    images : ndarray of shape (n, height, width) or (n, pixels)
        uint8 if the values are pixels, and else the real numbers themselves.
    labels : ndarray of integers or strings, or None if the file has none
    """
    samples = load(path, Request(label_column=label_column))
    return to_array(samples.images), None if samples.labels is None else _labels(samples)


def _labels(samples: Samples) -> NDArray[Any]:
    labels = np.array(list(samples.required_labels()))
    fits = labels.dtype.kind == "i" and 0 <= labels.min() <= labels.max() <= 255
    return labels.astype(np.uint8) if fits else labels
