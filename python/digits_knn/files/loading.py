"""The one loader: from a path in any format to samples."""

import os
from pathlib import Path

from digits_knn import _core
from digits_knn.files import idx
from digits_knn.files.labels import from_cell, parse_labels
from digits_knn.samples import Samples

BUNDLED = Path(__file__).parents[1] / "data"
DRAWN_FORMS = BUNDLED / "drawn-images-idx3-ubyte.gz"
_PARTS = ("train", "test")
_DATA_SUFFIXES = (".csv", ".tsv", ".in", ".txt", ".npz", ".gz")


def load(
    source: str | os.PathLike[str], part: str | None = None, pixels: int | None = None
) -> Samples:
    """Read a file or a folder; "mnist" and "handwriting" are the bundled data.

    Where the source holds a training and a test set, a ":train" or ":test" after its name
    chooses, or else `part`. `pixels` is the size of the images, if that is known.
    """
    if source == "handwriting" and not os.path.lexists(source):
        return load_handwriting()
    path, named_part = _split(os.fspath(source))
    part = named_part or part
    if path.is_dir():
        return _load_folder(path, part)
    if path.suffix.lower() == ".npz":
        from digits_knn.files import npz

        return npz.read(path, part)
    kind, sets = _core.read_file(path, pixels)
    if len(sets) > 1 and part is None:
        raise _ambiguous(path)
    images, labels = sets[-1 if part == "test" else 0]
    if kind == "idx":
        return Samples(str(path), images, idx.read_labels_beside(path))
    if isinstance(labels, list):
        return Samples(str(path), images, parse_labels([from_cell(cell) for cell in labels]))
    return Samples(str(path), images, labels)


def load_idx_folder(folder: str | os.PathLike[str] | None, part: str) -> Samples:
    """Read one part of a folder laid out like MNIST; None means the bundled one."""
    path = BUNDLED if folder is None else Path(folder)
    if not path.is_dir():
        raise NotADirectoryError(f"{path}: no such folder")
    if images := idx.find_images(path, part):
        return idx.read(images)
    raise FileNotFoundError(f"{path}: found no idx files, such as train-images-idx3-ubyte")


def load_handwriting() -> Samples:
    """MNIST's training set, followed by drawn examples of the forms that it lacks."""
    mnist, drawn = load_idx_folder(None, "train"), idx.read(DRAWN_FORMS)
    labels = [*mnist.required_labels(), *drawn.required_labels()]
    return Samples("handwriting", mnist.images.followed_by(drawn.images), labels)


def names_data(source: str) -> bool:
    """Whether a name is that of a set of images, and not of pictures."""
    path, part = _split(source)
    by_name = path.suffix.lower() in _DATA_SUFFIXES or idx.is_idx_name(path.name)
    return part is not None or (by_name and not path.is_dir())


def _split(source: str) -> tuple[Path, str | None]:
    name, _, part = source.rpartition(":")
    if name and part in _PARTS and not os.path.lexists(source):
        return BUNDLED if name == "mnist" else Path(name), part
    return BUNDLED if source == "mnist" and not os.path.lexists(source) else Path(source), None


def _load_folder(folder: Path, part: str | None) -> Samples:
    if images := idx.find_images(folder, part or "train"):
        if part is None:
            raise _ambiguous("mnist" if folder == BUNDLED else folder)
        return idx.read(images)
    if idx.is_idx_name(folder.name):
        return idx.read(folder)
    from digits_knn.files import folders

    for name in (part, f"{part}ing") if part else ():
        if (folder / name).is_dir():
            return folders.read(folder / name)
    return folders.read(folder)


def _ambiguous(name: Path | str) -> ValueError:
    return ValueError(f"{name}: holds a training and a test set; name {name}:train or {name}:test")
