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


def to_core_type(array: NDArray[Any]) -> NDArray[Any]:
    """The same values in C order, as uint8, int64, float32 or float64."""
    if array.dtype.char in "B?":
        return np.ascontiguousarray(array).view(np.uint8)
    kinds = (np.float32, np.int64)
    kind = next((kind for kind in kinds if np.can_cast(array.dtype, kind)), np.float64)
    return np.require(array, kind, ["C", "A"])


def to_images(
    array: NDArray[Any],
    like: str | None = None,
    threads: int | None = None,
    name: str = "X",
    needs_pixels: bool = False,
) -> _core.Images:
    """Settle the scale of `to_numbers`' values. `like` is that of the training images, if any."""
    shape = array.shape[1:]
    if not (pixels := prod(shape)):
        raise ValueError(
            f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    _core.check_size(len(array), pixels)
    numbers = to_core_type(array)
    try:
        images = None if like == "real" else _as_pixels(array, numbers, like, threads, needs_pixels)
        if images is not None and (like is None or _go_together(images, like)):
            return images
        # A few numbers may fit another scale by chance, as 0.5 is 128 / 256.
        if images is None or (pixels < _core.MIN_TELLING_PIXELS and not needs_pixels):
            return _core.Images.from_reals(numbers.data, shape, threads)
    except _core.Refusal as refusal:
        place = list(map(int, np.unravel_index(refusal.number or 0, array.shape)))
        raise ValueError(f"{name}{place} is {refusal}") from None
    raise ValueError(
        f"{name} is on the scale {_SCALE_NAMES[images.scale]}, but the training images are on "
        f"the scale {_SCALE_NAMES[str(like)]}; scale both alike"
    )


def _go_together(queries: _core.Images, training: str) -> bool:
    """The core judges bits, whose meaning turns on the training images themselves."""
    scale = queries.scale
    return scale == training or {scale, training} in _WITH_BITS or queries.is_blank()


def _as_pixels(
    given: NDArray[Any], numbers: NDArray[Any], like: str | None, threads: int | None, must: bool
) -> _core.Images | None:
    """None if the values are no pixels, unless they `must` be."""
    if numbers.itemsize == 1:
        return _core.Images(numbers.data, given.shape[1:])
    try:
        images = _core.Images.from_numbers(
            numbers.data,
            given.shape[1:],
            tolerance=_HALF_TOLERANCE if given.dtype.char == "e" else _TOLERANCE,
            likeliest=like or "bytes",
            threads=threads,
        )
    except _core.Refusal:
        if must:
            raise
        return None
    if not (images.is_blank() and given.any()):
        return images
    if must:
        raise ValueError("X holds only tiny values, which as pixels would all be 0")
    return None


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
        return memoryview(np.require(labels, np.longlong, ["C", "A"]).view(np.longlong).data)
    items: list[Any] = labels.tolist()
    return items


def to_array(images: _core.Images) -> NDArray[Any]:
    """Of shape (n, height, width) for grey pictures, and else (n, pixels)."""
    shape = images.shape if len(images.shape) == 2 else [prod(images.shape)]
    return np.frombuffer(*images.to_values()).reshape(len(images), *shape)
