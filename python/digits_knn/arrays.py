"""Arrays as users have them, checked and turned into the core's images."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digits_knn import _core

# A value times one of these is its byte.
BYTES, UNIT = 1.0, 255.0
_SCALE_NAMES = {BYTES: "0 to 255", UNIT: "0 to 1"}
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
    values: ArrayLike, *, factor: float | None = None, threads: int | None = None, name: str = "X"
) -> tuple[_core.Images, float]:
    """Convert without rounding or wrapping, on the scale `factor` or else whichever fits."""
    array = to_numbers(values, name)
    sizes = array.shape[1:]
    if array.ndim == 4 and 1 in (sizes[0], sizes[2]):
        sizes = sizes[:2] if sizes[2] == 1 else sizes[1:]
    shape = sizes if len(sizes) == 2 else (prod(sizes),)
    if not prod(shape):
        raise ValueError(
            f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    _core.check_size(len(array), prod(shape))
    if array.dtype.char in "B?" and factor != UNIT:
        pixels = array if array.dtype.char == "B" else array.view(np.uint8)
        return _core.Images(np.ascontiguousarray(pixels).data, shape), BYTES

    tolerance = _HALF_TOLERANCE if array.dtype.char == "e" else _TOLERANCE
    # float32 holds every byte exactly, and turns no other small number into one.
    wide = np.int64 if array.dtype.kind in "iu" else np.float64
    numbers = np.require(array, wide if array.itemsize > 4 else np.float32, ["C", "A"]).data
    misfits = []
    for tried in (UNIT, BYTES) if factor == UNIT else (BYTES, UNIT):
        images = _core.Images.from_numbers(
            numbers, shape, factor=tried, tolerance=tolerance, threads=threads
        )
        if isinstance(images, int):
            misfits.append(images)
        elif factor in (None, tried):
            return images, tried
        else:
            raise ValueError(
                f"{name} is on the scale {_SCALE_NAMES[tried]}, but the training images were not; "
                "scale both alike"
            )
    raise _misfit(array, max(misfits), name)


def _misfit(array: NDArray[Any], flat_place: int, name: str) -> ValueError:
    place = tuple(map(int, np.unravel_index(flat_place, array.shape)))
    value = array[place]
    return ValueError(
        f"{name}{list(place)} is {'NaN' if np.isnan(value) else value}, but pixels must be whole "
        "numbers from 0 to 255, or such numbers divided by 255. Negative values in data, NaN, inf "
        "and standardised values cannot be searched exactly"
    )


def to_labels(values: ArrayLike) -> NDArray[Any]:
    labels = np.asarray(values)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(f"y should be a 1d array of labels, but its shape is {labels.shape}")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise ValueError("Unknown label type: y is continuous, or contains NaN or inf")
    return labels


def to_classes(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The distinct labels in order, and each label's place among them."""
    # Counting is several times faster than sorting, and labels are usually small integers.
    if labels.dtype.kind in "iu" and labels.size and 0 <= labels.min() <= labels.max() < 2**16:
        present = np.bincount(labels.astype(np.intp)) > 0
        places = np.cumsum(present, dtype=np.uint32) - present
        return np.flatnonzero(present).astype(labels.dtype), places.take(labels.astype(np.intp))
    try:
        classes, numbers = np.unique(labels, return_inverse=True)
    except TypeError:
        raise TypeError("Unknown label type: y mixes types, or has missing labels") from None
    return classes, numbers.astype(np.uint32)


def to_array(images: _core.Images) -> NDArray[np.uint8]:
    return np.frombuffer(images.pixels(), np.uint8).reshape(len(images), *images.shape)
