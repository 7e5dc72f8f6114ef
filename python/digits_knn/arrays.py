"""Arrays as users have them, checked and turned into the core's images."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digits_knn import _core

_SCALE_NAMES = {
    "bytes": "0 to 255",
    "bits": "0 and 1",
    "/255": "0 to 1",
    "/256": "bytes divided by 256",
}
_WITH_BITS = ({"bits", "bytes"}, {"bits", "/255"})
# Floats have often been through float32, and a division and a multiplication by 255.
_TOLERANCE = 1e-6
_HALF_TOLERANCE = 1e-3


def to_numbers(values: ArrayLike, name: str = "X") -> NDArray[Any]:
    """An array of real numbers, with one image along its first axis."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse, which is not supported; pass {name}.toarray()")
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values")
    array = np.asarray(values)
    if array.dtype.kind == "O":
        array = array.astype(np.float64)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold pixels")
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    if array.ndim < 2 and array.shape != (0,):
        raise ValueError(
            f"{name} must have one image in each row, but its shape is {array.shape}. "
            f"Reshape your data: a single image is {name}[None]"
        )
    return array


def to_images(
    array: NDArray[Any], like: str | None = None, threads: int | None = None, name: str = "X"
) -> _core.Images:
    """Settle the scale of `to_numbers`' values. `like` is that of the training images, if any."""
    shape = array.shape[1:]
    if not (pixels := prod(shape)):
        raise ValueError(
            f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    _core.check_size(len(array), pixels)
    if array.dtype.char in "B?":
        images = _core.Images(np.ascontiguousarray(array).view(np.uint8).data, shape)
    else:
        images = _from_numbers(array, like or "bytes", threads, name)
    if like is not None and not _go_together(images, like):
        raise ValueError(
            f"{name} is on the scale {_SCALE_NAMES[images.scale]}, but the training images are on "
            f"the scale {_SCALE_NAMES[like]}; scale both alike"
        )
    return images


def _go_together(queries: _core.Images, training: str) -> bool:
    """The core judges bits, whose meaning turns on the training images themselves."""
    scales = {queries.scale, training}
    return len(scales) == 1 or scales in _WITH_BITS or queries.is_blank()


def _from_numbers(array: NDArray[Any], like: str, threads: int | None, name: str) -> _core.Images:
    # float32 holds every byte exactly, and turns no other small number into one.
    wide = np.int64 if array.dtype.kind in "iu" else np.float64
    numbers = np.require(array, wide if array.itemsize > 4 else np.float32, ["C", "A"])
    try:
        images = _core.Images.from_numbers(
            numbers.data,
            array.shape[1:],
            tolerance=_HALF_TOLERANCE if array.dtype.char == "e" else _TOLERANCE,
            likeliest=like,
            threads=threads,
        )
    except _core.Refusal as refusal:
        place = list(map(int, np.unravel_index(refusal.number or 0, array.shape)))
        raise ValueError(f"{name}{place} is {refusal}") from None
    if images.is_blank() and array.any():
        raise ValueError(f"{name} holds only tiny values, which as pixels would all be 0")
    return images


def to_labels(values: ArrayLike) -> NDArray[Any]:
    labels = np.asarray(values)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(f"y should be a 1d array of labels, but its shape is {labels.shape}")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise ValueError("Unknown label type: y is continuous, or contains NaN or inf")
    return labels


def to_model_labels(labels: NDArray[Any]) -> Sequence[Any]:
    """Whole numbers stay in bulk, which is many times faster than as a list."""
    if np.can_cast(labels.dtype, np.int64):
        return memoryview(np.require(labels, np.longlong, ["C", "A"]).view(np.longlong))
    items: list[Any] = labels.tolist()
    return items


def to_array(images: _core.Images) -> NDArray[np.uint8]:
    """Of shape (n, height, width) for grey pictures, and else (n, pixels)."""
    shape = images.shape if len(images.shape) == 2 else [prod(images.shape)]
    return np.frombuffer(images.to_bytes(), np.uint8).reshape(len(images), *shape)
