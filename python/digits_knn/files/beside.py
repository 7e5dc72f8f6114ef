"""The labels of a table or an array, where they are in a file beside it."""

import csv
import gzip
import io
from collections.abc import Sequence
from pathlib import Path

from digits_knn.files.labels import parse_labels
from digits_knn.files.names import role_of, subject_of
from digits_knn.samples import Label, Samples

ARRAY_SUFFIXES = (".npz", ".npy")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")


def find_labels(images: Path) -> Path | None:
    """The file that is named alike, but for a word such as "labels" or "y"."""
    subject = subject_of(_unpacked(images).stem)
    found = [
        path
        for path in sorted(images.parent.glob("[!.]*"))
        if _unpacked(path).suffix.lower() in (*ARRAY_SUFFIXES, *_TEXT_SUFFIXES)
        and role_of(_unpacked(path).stem) == "labels"
        and subject_of(_unpacked(path).stem) == subject
        and path.name != images.name
    ]
    found = [path for path in found if path.suffixes[-2:] == images.suffixes[-2:]] or found
    if len(found) > 1:
        raise ValueError(
            f"{images}: its labels could be in {found[0]} or {found[1]}; move one away"
        )
    return found[0] if found else None


def with_labels(samples: Samples, images: Path) -> Samples:
    if (path := find_labels(images)) is None:
        return samples
    if path.suffix.lower() in ARRAY_SUFFIXES:
        from digits_knn.files import npz

        labels = npz.read_labels(path)
    else:
        labels = _read_column(path, samples)
    if len(labels) != len(samples):
        raise ValueError(
            f"{images}: there are {len(samples)} images but {len(labels)} labels in {path}"
        )
    return Samples(samples.name, samples.images, labels, files=[images, path], ids=samples.ids)


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _read_column(path: Path, samples: Samples) -> Sequence[Label]:
    """A label to a line, perhaps below a header, and perhaps after its image's id."""
    try:
        data = gzip.decompress(path.read_bytes()) if _unpacked(path) != path else path.read_bytes()
        text = io.StringIO(data.decode("utf-8-sig").replace("\t", ","), newline=None)
        rows = [[cell.strip() for cell in row] for row in csv.reader(text) if "".join(row).strip()]
    except (EOFError, OSError, ValueError, csv.Error) as error:
        raise ValueError(f"{path}: expected a label on each line, in UTF-8: {error}") from None
    # pandas calls a column without a name 0.
    if len(rows) == len(samples) + 1 and (rows[0][-1] == "0" or not rows[0][-1][:1].isdigit()):
        del rows[0]
    numberings = ([str(first + row) for row in range(len(rows))] for first in (0, 1))
    allowed = [[""] * len(rows), *([samples.ids] if samples.ids else numberings)]
    if [",".join(row[:-1]) for row in rows] not in allowed or not all(row[-1] for row in rows):
        raise ValueError(
            f"{path}: expected a label on each line, alone or after the id of that row of "
            f"{samples.name}"
        )
    return parse_labels([row[-1] for row in rows])
