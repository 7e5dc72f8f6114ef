"""What `predict` is asked about. Pictures are read in the background, while the model is fitted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from digits_knn import _core
from digits_knn.files import idx
from digits_knn.files.listing import Kind, kind_of, scan
from digits_knn.files.loading import load, split_part
from digits_knn.files.request import Request
from digits_knn.samples import OnProgress, Samples

if TYPE_CHECKING:
    from digits_knn.files.preparing import Prepared
    from digits_knn.pictures import Page

# Each may hold a whole decoded photo.
_MAX_READERS = 8

_Pending = list[tuple[str, "Future[Prepared]"]]
Vet = Callable[[list["Page"]], list[bytes | ValueError]]
"""Gives the image of each page's one digit, or why it has none."""


def readers(threads: int | None) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(threads or _core.cores(), _MAX_READERS))


class Batch(NamedTuple):
    samples: Samples
    pictures: list[str]
    """The path of each image; empty for the rows of a table."""

    def name(self, number: int) -> str:
        return self.pictures[number] if self.pictures else f"{self.samples.name}:{number + 1}"

    def id(self, number: int) -> str | None:
        ids = self.pictures or self.samples.ids
        return ids[number] if ids else None


class Inputs:
    """A refused input does not stop the others; its error is kept in `refusals`.

    Pictures are prepared like `training`. None stands for the handwriting, which is normalised.
    """

    def __init__(self, paths: list[str], training: Samples | None, threads: int | None) -> None:
        self.refusals: list[Exception] = []
        self._named = list(self._expanded(paths))
        self._pool = readers(threads)
        self._runs: list[tuple[str, Kind | None] | Future[_Pending]] = []
        for kind, run in groupby(self._named, lambda named: named[1]):
            if kind == "picture":
                self._runs.append(self._pool.submit(self._start, [n for n, _ in run], training))
            else:
                self._runs += run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    @property
    def files(self) -> list[Path]:
        return [split_part(name)[0] for name, _ in self._named]

    def read(
        self, training: Samples, label_column: str | None, vet: Vet, progress: OnProgress
    ) -> list[Batch]:
        request = Request("test", training, label_column, wants_labels=False)
        batches = []
        for run in self._runs:
            try:
                if isinstance(run, Future):
                    batch = self._gather(run.result(), vet, progress)
                else:
                    name, kind = run
                    batch = Batch(load(name, request), [name] if kind else [])
                if batch:
                    batch.samples.check_comparable(training)
                    batches.append(batch)
            except (OSError, ValueError) as refusal:
                self.refusals.append(refusal)
        return batches

    def _expanded(self, names: list[str]) -> Iterator[tuple[str, Kind | None]]:
        """Each single image with its kind, and each set of images with None."""
        for name in names:
            path = Path(name)
            try:
                if path.is_dir():
                    yield from _in_folder(path)
                elif path.exists() and not path.is_file() and not path.suffix:
                    yield name, "picture"  # A pipe cannot be looked into and then read.
                else:
                    yield name, kind_of(path)
            except (OSError, ValueError) as refusal:
                self.refusals.append(refusal)

    def _start(self, paths: list[str], training: Samples | None) -> _Pending:
        # Importing Pillow here overlaps that with the fit too.
        from digits_knn.files.preparing import Preparation, prepare

        how = Preparation.like(training) if training else Preparation.NORMALISE
        return [(path, self._pool.submit(prepare, path, how)) for path in paths]

    def _gather(self, pending: _Pending, vet: Vet, progress: OnProgress) -> Batch | None:
        from digits_knn.files.preparing import to_images

        outcomes: list[Prepared | Exception] = []
        for done, (_, picture) in enumerate(pending):
            progress(done / len(pending))
            try:
                outcomes.append(picture.result())
            except (OSError, ValueError) as refusal:
                outcomes.append(refusal)
        digits = iter(vet([o.page for o in outcomes if not isinstance(o, Exception) and o.page]))
        paths, prepared = [], []
        for (path, _), outcome in zip(pending, outcomes, strict=True):
            if not isinstance(outcome, Exception) and outcome.page:
                digit = next(digits)
                outcome = outcome._replace(pixels=digit) if isinstance(digit, bytes) else digit
            if isinstance(outcome, Exception):
                self.refusals.append(outcome)
            else:
                paths.append(path)
                prepared.append(outcome)
        return Batch(Samples(paths[0], to_images(prepared), None), paths) if paths else None


def _in_folder(folder: Path) -> list[tuple[str, Kind | None]]:
    if found := scan(folder).images():
        return [(str(path), kind) for path, kind in found.items()]
    if idx.find_images(folder, "test"):
        return [(str(folder), None)]
    raise FileNotFoundError(f"{folder}: the folder holds no pictures")
