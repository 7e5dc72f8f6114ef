"""Finding idx files under the many names and folders that they come in."""

import re
from itertools import islice
from pathlib import Path

from digits_knn import _core
from digits_knn.files import emnist
from digits_knn.samples import Samples

_ENDING = re.compile(r"([-_.]idx\d?)?([-_.](ubyte|int))?(\.gz)?$", re.IGNORECASE)
_IMAGES = re.compile(r"(?P<prefix>.*?)(?P<part>train|t10k|test)-images")
# torchvision keeps the files in MNIST/raw.
_PLACES = ("*", "raw/*", "*/raw/*")


def is_idx_name(name: str) -> bool:
    ending = _ENDING.search(name)
    return ending is not None and any(ending.groups()[:2])


def labels_name(images_name: str) -> str:
    """The name of the file of labels that goes with a file of images."""
    stem = _ENDING.sub("", images_name, count=1)
    ending = images_name[len(stem) :].replace("idx3", "idx1")
    before, images, after = stem.rpartition("images")
    return f"{before}labels{after}{ending}" if images else f"{stem}-labels{ending}"


def find_images(folder: Path, part: str) -> Path | None:
    """The "train" or "test" images in or below `folder`; None if it holds no idx set."""
    for place in _PLACES:
        sets: dict[tuple[Path, str], dict[str, Path]] = {}
        for path in _plain_first(folder, place):
            if match := _IMAGES.fullmatch(_key(path.name)):
                parts = sets.setdefault((path.parent, match["prefix"]), {})
                parts.setdefault(match["part"].replace("t10k", "test"), path)
        if len(sets) > 1:
            candidates = ", ".join(str(max(parts.values())) for parts in sets.values())
            raise ValueError(
                f"{folder}: several data sets are here ({candidates}); "
                "name the files of one with --train and --test"
            )
        for parts in sets.values():
            if part not in parts:
                usual = part.replace("test", "t10k")
                raise FileNotFoundError(f"{folder}: {usual}-images-idx3-ubyte is missing")
            return parts[part]
    # The files may be in a folder for each part, or in the one that unpacking left around them.
    inside = list(folder.glob(f"{part}/")) or list(islice(folder.glob("[!._]*"), 2))
    return find_images(inside[0], part) if len(inside) == 1 and inside[0].is_dir() else None


def read(images: Path) -> Samples:
    """Read a file of images and the labels that must lie beside it."""
    samples = with_labels(_core.read_idx_images(_file(images)), images)
    if samples.labels is None:
        raise FileNotFoundError(f"{images.parent}: {labels_name(images.name)} is missing")
    return samples


def with_labels(pixels: _core.Images, images: Path) -> Samples:
    """The `pixels` of the file `images`, upright, with their labels if they have any."""
    files, labels = [_file(images)], None
    if found := find_labels(images):
        files.append(_file(found))
        labels = memoryview(_core.read_idx_labels(files[1])).cast("i")
    return Samples(str(images), emnist.turned(pixels, images), labels, files=files)


def find_labels(images: Path) -> Path | None:
    """The file of just the right name, or else another spelling that is no other set's."""
    exact = images.with_name(labels_name(images.name))
    if exact.exists():
        return exact
    folders = [images.parent]
    # A file in a folder of its own name may be Kaggle's, whose labels lie beside that folder.
    if _key(images.parent.name) == _key(images.name):
        folders.append(images.parent.parent)
    wanted = labels_name(_key(images.name))
    nearby = (path for folder in folders for path in _plain_first(folder, "*"))
    spellings = (path for path in nearby if _key(path.name) == wanted)
    free = (p for p in spellings if all(_are_copies(images, owner) for owner in owners(p)))
    return next(free, None)


def owners(labels: Path) -> list[Path]:
    """The files of images whose labels have just this name."""
    return [
        path for path in _plain_first(labels.parent, "*") if labels_name(path.name) == labels.name
    ]


def _are_copies(one: Path, other: Path) -> bool:
    """As where only the images were unpacked, and the archive was kept."""
    if not one.exists():
        return False
    first, second = (_core.read_idx_images(_file(path)).to_bytes() for path in (one, other))
    return first == second


def _key(name: str) -> str:
    """What is left of a name without the parts that vary between copies of one file."""
    return re.sub("[_.]", "-", _ENDING.sub("", name.lower(), count=1))


def _plain_first(folder: Path, pattern: str) -> list[Path]:
    visible = (path for path in folder.glob(pattern) if not path.name.startswith("."))
    return sorted(visible, key=lambda path: (path.suffix == ".gz", path))


def _file(path: Path) -> Path:
    """Kaggle puts each file in a folder of the same name."""
    inside = _plain_first(path, "*") if path.is_dir() else []
    return next((file for file in inside if _key(file.name) == _key(path.name)), path)
