"""The reader: pictures in, numbers out."""

import os
from dataclasses import replace
from math import prod
from pathlib import Path

from PIL import Image

from digits_knn import _core
from digits_knn.files.loading import load_handwriting
from digits_knn.model import Model, Settings, Verdict, whole
from digits_knn.pictures import Picture, decode, find_writing
from digits_knn.reading.examples import DIGITS, save_example, with_digits
from digits_knn.reading.judge import STRATEGY, Judge
from digits_knn.reading.results import Number, Reading
from digits_knn.samples import DIGIT_SHAPE, Samples


class Reader:
    """Reads handwritten numbers. Making one takes far longer than reading a number does.

    Parameters
    ----------
    also : path, optional
        A folder of your own pictures to learn from too, in subfolders named 0 to 9.
    threads : int, optional
        The default is all cores.

    Attributes
    ----------
    training : Samples
        The images that a neighbour's ``row`` refers to: "handwriting", and then your own.
    """

    def __init__(
        self, also: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> None:
        self.also = None if also is None else Path(also)
        self._threads = None if threads is None else whole("threads", threads)
        self._bundled = load_handwriting()
        self._fit()

    def read(
        self, picture: Picture, *, strategy: str | None = None, k: int | None = None
    ) -> Reading:
        """Read a picture as `read_numbers` does.

        With a `strategy` or a `k`, the writing is cut into digits as ever, but each digit is then
        named by the plain vote of so many neighbours (3), by that strategy ("elastic").
        """
        reading = self.judge.read_one(find_writing(decode(picture), self._threads))
        if strategy is None and k is None:
            return reading
        return self._voted(reading, strategy or STRATEGY, whole("k", 3 if k is None else k))

    def learn(self, image: bytes, digit: int) -> Path:
        """Save a mark's `image` in `also` as an example of `digit`. It counts at once."""
        if self.also is None:
            raise ValueError("the reader has no folder for examples; make it with `also`")
        digit = whole("digit", digit, DIGITS)
        if len(image) != prod(DIGIT_SHAPE):
            raise ValueError(f"an example is 28x28 bytes, not {len(image)}")
        # A file that could not be read back would spoil the folder.
        find_writing(decode(Image.frombytes("L", DIGIT_SHAPE, image)))
        path = save_example(self.also, image, digit)
        self._fit()
        return path

    def _fit(self) -> None:
        self.training = with_digits(self._bundled, self.also)
        self.judge = Judge(self.training, self._threads)
        self._models = {STRATEGY: self.judge.digits}

    def _voted(self, reading: Reading, strategy: str, k: int) -> Reading:
        if strategy not in self._models:
            # Each holds a copy of the training images, so only the last one asked for is kept.
            model = Model(self.training, strategy, Settings(threads=self._threads))
            self._models = {STRATEGY: self.judge.digits, strategy: model}
        model = self._models[strategy]
        images = _core.Images(b"".join(one.image for one in reading.digits), DIGIT_SHAPE, "ink")
        answers = model.answer(Samples("picture", images, None), [k], "neighbours")
        verdicts = iter(model.verdicts(answers))
        return Reading(
            [_renamed(one, [next(verdicts) for _ in one.digits]) for one in reading.numbers]
        )


def _renamed(number: Number, verdicts: list[Verdict]) -> Number:
    """With the verdicts' labels for its digits, and as little confidence as those deserve."""
    votes, marks, confidence = iter(verdicts), [], number.confidence
    for mark in number.marks:
        if mark.text != "?":
            label, _, neighbours = next(votes)
            chance = mark.chances[int(label)]
            confidence *= chance / mark.confidence
            mark = replace(mark, text=str(label), confidence=chance, neighbours=neighbours)
        marks.append(mark)
    labels = (str(verdict.label) for verdict in verdicts)
    text = "".join(next(labels) if glyph.isdigit() else glyph for glyph in number.text)
    return replace(number, text=text, confidence=confidence, marks=marks)
