"""The labels of a table, an array or a folder of pictures, in a file of their own."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from digits_knn import _core
from digits_knn.files.labels import from_cells
from digits_knn.files.names import part_of, role_of, subject_of
from digits_knn.samples import Label, Samples

ARRAY_SUFFIXES = (".npz", ".npy")
_SUFFIXES = (*ARRAY_SUFFIXES, ".csv", ".tsv", ".txt")


def find_labels(images: Path) -> Path | None:
    """The file that is named alike, but for a word such as "labels" or "y"."""
    name, nearby = _stem(images), _data_files(images.parent)
    lists = [path for path in nearby if _names_labels(path) and path.name != images.name]
    found = [path for path in lists if subject_of(_stem(path)) == subject_of(name)]
    if not found and role_of(name) == "images":
        # As `y_train` for `x_train_scaled`, where no other images could claim it.
        others = [path for path in nearby if not _names_labels(path) and path.name != images.name]
        found = [
            path
            for path in lists
            if _may_serve(path, images) and not any(_may_serve(path, other) for other in others)
        ]
    return _only([p for p in found if p.suffixes[-2:] == images.suffixes[-2:]] or found, images)


def with_labels(samples: Samples, images: Path) -> Samples:
    """The `samples` of the file `images`, which have no labels of their own."""
    if (path := find_labels(images)) is None:
        return samples
    labels = _read(path, samples)
    return Samples(samples.name, samples.images, labels, files=[images, path], ids=samples.ids)


def check_no_other_labels(samples: Samples, table: Path) -> None:
    """A column that was taken for the labels may be a pixel, if a file has other labels."""
    path, labels = None, samples.labels
    # A file that does not fit the images, such as a list of the classes, casts no doubt.
    with suppress(ValueError):
        if path := find_labels(table):
            labels = _read(path, samples)
    if labels != samples.labels:
        raise ValueError(
            f"{table}: its labels could be one of its columns or those in {path}; give "
            "--label-column none for that file's, or else first, last or NAME"
        )


def label_pictures(folder: Path, pictures: list[Path]) -> tuple[Path, Sequence[Label]] | None:
    """The file in or beside `folder` that lists pictures by name, and the label of each."""
    inside = [path for path in _data_files(folder) if _names_labels(path)]
    path = _only(inside, folder) or find_labels(folder)
    if path is None or path.suffix.lower() in ARRAY_SUFFIXES:
        return None
    cells, ids = _core.read_label_list(path, len(pictures))
    if ids is None:
        return None  # It may list the classes, and pictures have no order to go by.
    # Windows's paths take both kinds of slash.
    names = [PureWindowsPath(name).name for name in ids]
    listed = set(names)
    wanted = [picture.name if picture.name in listed else picture.stem for picture in pictures]
    return path, from_cells(_by_id(cells, names, wanted, path))


def _read(path: Path, samples: Samples) -> Sequence[Label]:
    count = len(samples)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        from digits_knn.files import npz

        labels = npz.read_labels(path)
    else:
        cells, ids = _core.read_label_list(path, count)
        if ids and samples.ids and ids != samples.ids:
            cells = _by_id(cells, ids, samples.ids, path)
        elif ids and not samples.ids and len(ids) == count and not _counts_up(ids):
            # The images may be in the order of these ids, or in that of the lines.
            raise ValueError(f"{path}: has ids, but {samples.name} has none; save the labels alone")
        labels = from_cells(cells)
    if len(labels) != count:
        raise ValueError(
            f"{samples.name}: there are {count} images but {len(labels)} labels in {path}"
        )
    return labels


def _counts_up(ids: list[str]) -> bool:
    return any(ids == [str(first + row) for row in range(len(ids))] for first in (0, 1))


def _by_id(cells: list[str], ids: list[str], wanted: list[str], path: Path) -> list[str]:
    labels: dict[str, str] = {}
    for name, cell in zip(ids, cells, strict=True):
        if labels.setdefault(name, cell) != cell:
            raise ValueError(f"{path}: the image {name!r} has two labels")
    if missing := [name for name in wanted if name not in labels]:
        raise ValueError(f"{path}: there is no label for the image {missing[0]!r}")
    return [labels[name] for name in wanted]


def _data_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("[!.]*") if _unpacked(p).suffix.lower() in _SUFFIXES)


def _names_labels(path: Path) -> bool:
    return role_of(_stem(path)) == "labels"


def _may_serve(labels: Path, images: Path) -> bool:
    ours, theirs = _stem(labels), _stem(images)
    return part_of(ours) == part_of(theirs) and set(subject_of(ours)) <= set(subject_of(theirs))


def _only(found: list[Path], images: Path) -> Path | None:
    if len(found) > 1:
        raise ValueError(
            f"{images}: its labels could be in {found[0]} or {found[1]}; move one away"
        )
    return found[0] if found else None


def _stem(path: Path) -> str:
    return _unpacked(path).stem


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
