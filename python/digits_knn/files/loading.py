"""The one loader: from a path in any format to samples."""

import os
from pathlib import Path

from digits_knn import _core
from digits_knn.files import emnist, idx
from digits_knn.files.labels import from_cells
from digits_knn.files.request import PARTS, Request
from digits_knn.samples import Samples

BUNDLED = Path(__file__).parents[1] / "data"
DRAWN_FORMS = BUNDLED / "drawn-images-idx3-ubyte.gz"
OTHER_MARKS = BUNDLED / "others-images-idx3-ubyte.gz"


def load(source: str | os.PathLike[str], request: Request | None = None) -> Samples:
    """Read a file or a folder; "mnist" and "handwriting" are the bundled data.

    Where the source holds several sets, a part after its name, as in ":test", chooses, or else
    that of the `request`.
    """
    if source == "handwriting" and not os.path.lexists(source):
        return load_handwriting()
    path, part = split_part(os.fspath(source))
    request = request or Request()
    if part:
        request = request._replace(part=part, is_named=True)
    if path.is_dir():
        return _load_folder(path, request)
    if path.suffix.lower() in (".npz", ".npy"):
        from digits_knn.files import npz

        return _with_labels_beside(npz.read(path, request), path, request)
    return _load_by_content(path, request)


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
    images, files = mnist.images.followed_by(drawn.images), [*mnist.files, *drawn.files]
    return Samples("handwriting", images, labels, files=files, normalised=True)


def split_part(source: str) -> tuple[Path, str | None]:
    name, _, part = source.rpartition(":")
    if name and part in PARTS and not os.path.lexists(source):
        return BUNDLED if name == "mnist" else Path(name), part
    return BUNDLED if source == "mnist" and not os.path.lexists(source) else Path(source), None


def _load_by_content(path: Path, request: Request) -> Samples:
    pixels = request.training.pixel_count if request.training else None
    kind, sets, ids = _core.read_file(path, pixels, request.label_column)
    part = request.choose(["train", "test"] if len(sets) > 1 else [None], path)
    images, cells = sets[part == "test"]
    if kind == "idx":
        return idx.with_labels(images, path)
    if kind != "table":
        return Samples(str(path), images, cells, files=[path], part=part)
    labels = from_cells(cells) if isinstance(cells, list) else None
    samples = Samples(str(path), emnist.turned(images, path), labels, files=[path], ids=ids)
    if labels and request.wants_labels and not request.label_column:
        from digits_knn.files import beside

        beside.check_no_other_labels(samples, path)
    return _with_labels_beside(samples, path, request)


def _with_labels_beside(samples: Samples, path: Path, request: Request) -> Samples:
    if samples.labels is not None or not request.wants_labels:
        return samples
    from digits_knn.files import beside

    return beside.with_labels(samples, path)


def _load_folder(folder: Path, request: Request) -> Samples:
    if images := idx.find_images(folder, request.part or "train"):
        if request.part is None:
            name = "mnist" if folder == BUNDLED else folder
            raise ValueError(
                f"{name}: holds a training and a test set; name {name}:train or {name}:test"
            )
        return idx.read(images)
    if idx.is_idx_name(folder.name):
        return idx.read(folder)
    from digits_knn.files import folders

    return folders.read(folder, request)
