"""From samples or answers to the contents of files, in the format that a name asks for."""

import csv
import gzip
import io
import shutil
from collections.abc import Iterable
from pathlib import Path

from digits_knn import _core
from digits_knn.files import beside, emnist, idx
from digits_knn.files.labels import to_cell
from digits_knn.samples import Label, Samples

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
# Higher levels take several times as long for a few percent.
_GZIP_LEVEL = 3

Contents = dict[Path, bytes | bytearray]


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".in", ".txt", *_DELIMITERS) or path.suffix.lower() == ".npz":
        return suffix
    if idx.is_idx_name(path.name):
        return "idx"
    raise ValueError(
        f"{path}: the name must end in .in, .csv, .tsv, .npz, .idx or -idx3-ubyte "
        "(all but .npz may add .gz)"
    )


def encode(samples: Samples, path: Path, threshold: int = _core.DEFAULT_THRESHOLD) -> Contents:
    """The files that hold `samples` under the name `path`: two for idx, else one."""
    images, kind = samples.images, format_of(path)
    find_labels = idx.find_labels if kind == "idx" else beside.find_labels
    if samples.labels is None and (stale := find_labels(path)):
        raise FileExistsError(f"{stale}: would pass for these unlabelled images' labels")
    files: Contents
    if kind == ".npz":
        from digits_knn.files import npz

        files = {path: npz.encode(samples)}
    elif kind in _DELIMITERS:
        cells = None if samples.labels is None else [to_cell(label) for label in samples.labels]
        files = {path: _core.write_table(emnist.turned(images, path), cells, _DELIMITERS[kind])}
    elif kind == "idx":
        files = {path: _core.write_idx_images(emnist.turned(images, path))}
        if samples.labels is not None:
            labels = _numbers(samples, range(-(2**31), 2**31), "idx")
            files[_labels_path(path)] = _core.write_idx_labels(labels)
    else:
        digits = bytes(_numbers(samples, range(10), "course text"))
        files = {path: _core.write_text(images, digits, threshold)}
    return _packed(files)


def _labels_path(images: Path) -> Path:
    path = images.with_name(idx.labels_name(images.name))
    if others := [owner for owner in idx.owners(path) if owner != images]:
        raise FileExistsError(f"{path}: is the name of the labels of {others[0]}; write to another")
    return path


def encode_submission(answers: Iterable[tuple[Label, Label]], path: Path) -> Contents:
    """Kaggle's table of each image's id and label."""
    return encode_rows([("ImageId", "Label"), *answers], path)


def encode_rows(rows: Iterable[Iterable[Label]], path: Path) -> Contents:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerows(map(to_cell, row) for row in rows)
    return _packed({path: table.getvalue().encode(errors="backslashreplace")})


def _packed(files: Contents) -> Contents:
    return {
        path: _gzipped(data) if path.suffix.lower() == ".gz" else data
        for path, data in files.items()
    }


def _gzipped(data: bytes | bytearray) -> bytes:
    """Piece by piece, which lets Ctrl-C in."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=_GZIP_LEVEL, mtime=0) as file:
        shutil.copyfileobj(io.BytesIO(data), file)
    return packed.getvalue()


def _numbers(samples: Samples, allowed: range, format_name: str) -> list[int]:
    numbers = []
    for label in samples.required_labels():
        if not isinstance(label, int) or label not in allowed:
            raise ValueError(
                f"{samples.name}: {format_name} holds only labels from {allowed[0]} to "
                f"{allowed[-1]}, not {label!r}"
            )
        numbers.append(label)
    return numbers
