"""A user's own labelled pictures: a folder with a subfolder for each label."""

import io
from hashlib import sha256
from pathlib import Path

from PIL import Image

from digits_knn.files.atomic import write_whole
from digits_knn.files.labels import parse_labels
from digits_knn.files.listing import scan
from digits_knn.files.loading import load
from digits_knn.files.request import Request
from digits_knn.samples import DIGIT_SHAPE, Samples

DIGITS = range(10)


def with_digits(handwriting: Samples, folder: Path | None) -> Samples:
    """As `with_examples`, for the set whose labels must stay digits."""
    training = with_examples(handwriting, folder)
    own = training.required_labels()[len(handwriting) :]
    if odd := set(map(str, own)) - set(map(str, DIGITS)):
        raise ValueError(f"{folder}: the subfolder {min(odd)!r} is not named for a digit, 0 to 9")
    return training


def with_examples(training: Samples, folder: Path | None) -> Samples:
    """The training set, followed by the folder's pictures. A folder with none adds nothing."""
    if folder is None:
        return training
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder}: no such folder")
    if not scan(folder).images():
        return training
    own = load(folder, Request(training=training))
    if own.labels is None:
        raise ValueError(f"{folder}: put each picture in a subfolder named for its digit, as in 7/")
    own.check_comparable(training)
    labels = [*training.required_labels(), *own.labels]
    if type(labels[0]) is not type(labels[-1]):
        labels = list(parse_labels(list(map(str, labels))))
    return Samples(
        training.name,
        training.images.followed_by(own.images),
        labels,
        files=[*training.files, *own.files],
        normalised=training.normalised,
    )


def save_example(folder: Path, image: bytes, digit: int) -> Path:
    """The file is named for its content, so it replaces no other."""
    path = folder / str(digit) / f"{sha256(image).hexdigest()[:16]}.png"
    png = io.BytesIO()
    Image.frombytes("L", DIGIT_SHAPE, image).save(png, "PNG")
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        write_whole({path: png.getvalue()}, force=False)
    return path
