"""numpy's `.npz` archives. Nothing in them is ever unpickled."""

import io
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from digits_knn import _core
from digits_knn.arrays import to_array, to_images, to_labels, to_numbers
from digits_knn.samples import Label, Samples

# Names of images and of their labels; {} stands for "train" or "test".
_PART_NAMES = (("x_{}", "y_{}"), ("{}_x", "{}_y"), ("{}_images", "{}_labels"))
_NAMES = (("x", "y"), ("images", "labels"), ("data", "target"), ("arr_0", "arr_1"))


def read(path: Path, part: str | None) -> Samples:
    with path.open("rb") as file:
        try:
            images, labels = _read_set(ZipFile(file), part)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # On damaged data, zipfile and numpy raise almost any type.
            raise ValueError(f"{path}: not a whole .npz archive: {error}") from None
    return Samples(str(path), images, labels)


def _read_set(archive: ZipFile, part: str | None) -> tuple[_core.Images, Sequence[Label] | None]:
    members = {name.removesuffix(".npy").lower(): name for name in archive.namelist()}
    images_name, labels_name = _choose(list(members), part)
    array = to_numbers(_read_array(archive, members[images_name]), images_name)
    images = to_images(array, name=images_name)
    if labels_name not in members:
        return images, None
    return images, _as_list(_read_array(archive, members[labels_name]))


def _choose(names: list[str], part: str | None) -> tuple[str, str]:
    parts = {
        which: (images.format(which), labels.format(which))
        for which in ("train", "test")
        for images, labels in _PART_NAMES
        if images.format(which) in names
    }
    if part in parts:
        return parts[part]
    if len(parts) > 1:
        raise ValueError("holds a training and a test set; add :train or :test to the name")
    whole = [pair for pair in _NAMES if pair[0] in names] or ([] if part else [*parts.values()])
    if not whole:
        raise ValueError(f"expected arrays x and y, or x_{part or 'train'}; found {names}")
    return whole[0]


def _read_array(archive: ZipFile, name: str) -> NDArray[Any]:
    """Check the header first: numpy would allocate whatever it promises."""
    with archive.open(name) as member:
        first_version = np.lib.format.read_magic(member) == (1, 0)
        headers = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
        shape, _, dtype = headers[not first_version](member)
        if dtype.hasobject:
            raise ValueError(f"{name} holds pickled objects, which are never loaded")
        _core.check_size(prod(shape[:1]), prod(shape[1:]))
        if prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
            raise ValueError(f"{name} is cut short: its header promises the shape {shape}")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def _as_list(values: NDArray[Any]) -> Sequence[Label]:
    labels = to_labels(values)
    converted: list[Label] = labels.astype(int if labels.dtype.kind in "biuf" else str).tolist()
    return converted


def encode(samples: Samples) -> bytes:
    arrays: dict[str, Any] = {"x": to_array(samples.images)}
    if samples.labels is not None:
        arrays["y"] = np.array(samples.labels)
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()
