"""The reader behind the page: one for all requests, which take turns at it."""

import threading
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from digits_knn.files.loading import load_handwriting
from digits_knn.pictures import decode, find_writing
from digits_knn.reading import Reader, Reading
from digits_knn.web.describe import Json, describe


class Desk:
    def __init__(self, folder: Path | None, threads: int | None) -> None:
        self.folder, self._threads = folder, threads
        self._turn = threading.Lock()
        self._reader = Reader(folder, threads=threads)
        self._bundled = len(load_handwriting() if folder else self._reader.training)
        self._saved: dict[bytes, Path] = {}
        """The file that this run made for each corrected image. No other is ever removed."""
        # The first stroke should not wait for Pillow's plugins, or for an index.
        Image.preinit()
        self._reader.judge.digits.build_index(threads)
        self.prepare(None, None)

    def counts(self) -> Json:
        return {"bundled": self._bundled, "own": len(self._reader.training) - self._bundled}

    def prepare(self, strategy: str | None, k: int | None) -> None:
        """Have a strategy fitted before it is needed, by reading a 7."""
        seven = Image.new("L", (100, 100))
        ImageDraw.Draw(seven).line([(25, 20), (70, 20), (40, 80)], fill=255, width=6)
        with self._turn:
            self._reading(seven, strategy, k)

    def read(self, picture: Image.Image, strategy: str | None, k: int | None) -> Json:
        with self._turn:
            reading = self._reading(picture, strategy, k)
            return describe(reading, self._reader.training, self._bundled)

    def correct(self, image: bytes, digit: int) -> Json:
        """Save an example. It takes the place of this run's earlier word on the same image."""
        with self._turn:
            known = set(self._reader.training.files)
            path = self._reader.learn(image, digit)
            if self._saved.get(image, path) != path:
                self._remove(image)
            if path not in known:
                self._saved[image] = path
            return {"path": str(path), "removable": image in self._saved, **self.counts()}

    def take_back(self, image: bytes) -> Json:
        with self._turn:
            if image not in self._saved:
                raise ValueError("that was not saved in this run; delete its file yourself")
            return {"path": str(self._remove(image)), **self.counts()}

    def _remove(self, image: bytes) -> Path:
        path = self._saved[image]
        path.unlink(missing_ok=True)
        del self._saved[image]
        self._reader = Reader(self.folder, threads=self._threads)
        return path

    def _reading(self, picture: Image.Image, strategy: str | None, k: int | None) -> Reading:
        try:
            return self._reader.read(picture, strategy=strategy, k=k)
        except ValueError:
            # Marks that are like no digit are shown all the same: they most need correcting.
            (reading,) = self._reader.judge.read([find_writing(decode(picture), self._threads)])
            if reading.digits or not any(number.marks for number in reading.numbers):
                raise
            return reading


@lru_cache(maxsize=1)  # A photo comes again with each change of strategy or k.
def upright(file: bytes) -> Image.Image:
    """Decoded from a file, as by `read`, and with the same limits. Messages call it "picture"."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "picture")
        path.write_bytes(file)
        try:
            return decode(path).image
        except ValueError as refusal:
            message = str(refusal).replace(str(path), path.name)
            raise ValueError(
                f"{message}; try it as a JPEG or a PNG (an iPhone's HEIC must be converted)"
            ) from None
