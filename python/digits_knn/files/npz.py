"""numpy's `.npz` and `.npy` files. Nothing in them is ever unpickled."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from digits_knn import _core
from digits_knn.arrays import to_array, to_images, to_labels, to_numbers
from digits_knn.files.names import part_of, role_of, words
from digits_knn.files.request import Request
from digits_knn.samples import Label, Samples

_WAY_OUT = "save them as x and y, or as x_train, y_train, x_test and y_test"
# Words in the names of arrays that only describe the images or the classes.
_NOTES = {"id", "ids", "index", "indices", "idx", "name", "names", "filenames", "paths", "fold"}
_NOTES |= {"folds", "split", "groups", "weight", "weights"}


class _Array(NamedTuple):
    """Known by its header until its values are needed."""

    name: str
    shape: tuple[int, ...]
    read: Callable[[], NDArray[Any]]

    @property
    def width(self) -> int:
        return prod(self.shape[1:])


def read(path: Path, request: Request) -> Samples:
    with _opened(path) as arrays:
        sets = _sets(arrays)
    part = request.choose(sets, path)
    with _opened(path) as arrays:
        images, labels = _pair(_sets(arrays)[part])
        values, found = to_numbers(images.read(), images.name), labels and _as_list(labels.read())
        if not labels and (end := _labelled_end(values, request)) is not None:
            values, found = np.delete(values, end, axis=1), _as_list(values[:, end])
        pixels = to_images(values, name=images.name)
    return Samples(str(path), pixels, found, files=[path], part=part)


def _labelled_end(values: NDArray[Any], request: Request) -> int | None:
    """The column that the user calls the label, where an array is laid out like a table."""
    if values.ndim != 2 or (request.training and request.training.pixel_count == values.shape[1]):
        return None
    return {"first": 0, "last": -1}.get((request.label_column or "").lower())


def read_labels(path: Path) -> Sequence[Label]:
    with _opened(path) as arrays:
        if len(arrays) != 1:
            raise ValueError(f"expected one array of labels; found {_listed(arrays)}")
        return _as_list(arrays[0].read())


def _sets(arrays: list[_Array]) -> dict[str | None, list[_Array]]:
    """The arrays of each part that has images."""
    groups: dict[str | None, list[_Array]] = {}
    for array in arrays:
        if array.shape and (not _is_note(array) or role_of(array.name) == "labels"):
            groups.setdefault(part_of(array.name), []).append(array)
    sets = {part: group for part, group in groups.items() if any(map(_may_be_images, group))}
    if not sets:
        raise ValueError(f"expected an array with an image in each row; found {_listed(arrays)}")
    # As in `x_train` and `y`, or `x` and `y_train`.
    main = "train" if "train" in sets else None if None in sets else next(iter(sets))
    for part in {None, "train"} & groups.keys() - sets.keys():
        sets[main] = sets[main] + groups[part]
    return sets


def _is_note(array: _Array) -> bool:
    return not _NOTES.isdisjoint(words(array.name))


def _may_be_images(array: _Array) -> bool:
    return role_of(array.name) == "images" or (role_of(array.name) is None and array.width > 1)


def _pair(arrays: list[_Array]) -> tuple[_Array, _Array | None]:
    """Names decide, and else shapes do. No other array may hold images of the same size."""
    candidates = [array for array in arrays if _may_be_images(array)]
    images = max(candidates, key=lambda a: (role_of(a.name) == "images", a.width, len(a.shape)))
    rivals = [a for a in candidates if a is not images and a.width == images.width]
    # scikit-learn keeps the same images twice: flat, and as pictures.
    if any(not np.array_equal(a.read().ravel(), images.read().ravel()) for a in rivals):
        raise ValueError(f"several arrays hold images ({_listed([images, *rivals])}); {_WAY_OUT}")
    others = [array for array in arrays if array is not images and array not in rivals]
    fits = [array for array in others if array.shape[0] == images.shape[0]]
    # `label_ids` may be the labels, but `label_names` beside `labels` is not.
    named = [a for a in others if role_of(a.name) == "labels" and not _is_note(a)]
    named = named or [a for a in fits if role_of(a.name) == "labels"]
    # Labels of the wrong length are refused later, not passed over here.
    lists = [a for a in others if a.width == 1 and not _is_note(a)]
    fitting = [a for a in named or others if a in fits] or (named or lists)[:1]
    if len(fitting) > 1:
        raise ValueError(f"several arrays could be the labels ({_listed(fitting)}); {_WAY_OUT}")
    return images, fitting[0] if fitting else None


def _listed(arrays: list[_Array]) -> str:
    return ", ".join(f"{array.name} {array.shape}" for array in arrays) or "none"


@contextmanager
def _opened(path: Path) -> Iterator[list[_Array]]:
    """Whatever goes wrong while it is open is blamed on the file."""
    with path.open("rb") as file:
        try:
            if path.suffix.lower() == ".npy":
                yield [_array("x", file, path.stat().st_size)]
            else:
                archive = ZipFile(file)
                members = (m for m in archive.infolist() if m.filename.endswith(".npy"))
                yield [_array(m.filename[:-4], archive.open(m), m.file_size) for m in members]
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # On damaged data, zipfile and numpy raise almost any type.
            raise ValueError(f"{path}: not a whole {path.suffix} file: {error}") from None


def _array(name: str, stream: IO[bytes], size: int) -> _Array:
    first_version = np.lib.format.read_magic(stream) == (1, 0)
    headers = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
    shape, _, dtype = headers[not first_version](stream)

    def read() -> NDArray[Any]:
        """Check the header first: numpy would allocate whatever it promises."""
        if dtype.hasobject:
            raise ValueError(
                f"{name} holds pickled objects, which are never loaded; save it after "
                ".astype(str) or .astype(int)"
            )
        _core.check_size(prod(shape[:1]), prod(shape[1:]))
        if prod(shape) * dtype.itemsize > size:
            raise ValueError(f"{name} is cut short: its header promises the shape {shape}")
        stream.seek(0)
        values = np.lib.format.read_array(stream, allow_pickle=False)
        if stream.read(1):
            raise ValueError(f"more follows the first array; {_WAY_OUT}, with numpy.savez")
        return values

    return _Array(name, shape, read)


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
