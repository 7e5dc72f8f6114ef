"""What `predict` is asked about. Pictures are read in the background, while the model is fitted."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

from digits_knn import _core
from digits_knn.files.loading import load, names_data
from digits_knn.samples import DIGIT_SHAPE, OnProgress, Samples

# Each may hold a whole decoded photo.
_MAX_READERS = 8

_Pending = list[tuple[str, Future[bytes]]]


class Batch(NamedTuple):
    samples: Samples
    pictures: list[str]
    """The path of each image; empty for the rows of a table."""

    def name(self, number: int) -> str:
        return self.pictures[number] if self.pictures else f"{self.samples.name}:{number + 1}"


class Inputs:
    """A refused input does not stop the others; its error is kept in `refusals`."""

    def __init__(self, paths: list[str], threads: int | None) -> None:
        self.refusals: list[Exception] = []
        self._pool = ThreadPoolExecutor(min(threads or _core.cores(), _MAX_READERS))
        self._runs: list[str | Future[_Pending]] = []
        for is_data, run in groupby(paths, names_data):
            names = list(run)
            self._runs += names if is_data else [self._pool.submit(self._start, names)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def read(self, training: Samples, progress: OnProgress) -> list[Batch]:
        batches = []
        for run in self._runs:
            try:
                if isinstance(run, str):
                    batch: Batch | None = Batch(load(run, "test", training.pixel_count), [])
                else:
                    batch = self._gather(run.result(), progress)
                if batch:
                    batch.samples.check_comparable(training)
                    batches.append(batch)
            except (OSError, ValueError) as refusal:
                self.refusals.append(refusal)
        return batches

    def _start(self, paths: list[str]) -> _Pending:
        # Importing Pillow here overlaps that with the fit too.
        from digits_knn.files.folders import find_pictures
        from digits_knn.pictures import picture_bytes

        pictures: list[str] = []
        for path in paths:
            found = find_pictures(Path(path)) if os.path.isdir(path) else [path]
            if not found:
                self.refusals.append(FileNotFoundError(f"{path}: the folder holds no pictures"))
            pictures += map(str, found)
        return [(picture, self._pool.submit(picture_bytes, picture)) for picture in pictures]

    def _gather(self, pending: _Pending, progress: OnProgress) -> Batch | None:
        paths, pixels = [], bytearray()
        for done, (path, picture) in enumerate(pending):
            progress(done / len(pending))
            try:
                pixels += picture.result()
                paths.append(path)
            except (OSError, ValueError) as refusal:
                self.refusals.append(refusal)
        if not paths:
            return None
        return Batch(Samples(paths[0], _core.Images(pixels, DIGIT_SHAPE, "ink"), None), paths)
