"""The classifier as the judge of a picture's candidate cuts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import ceil
from typing import TYPE_CHECKING

from digits_knn import _core
from digits_knn.files import idx
from digits_knn.files.loading import OTHER_MARKS, load_handwriting
from digits_knn.model import Model, Neighbour, Settings
from digits_knn.pictures import Page
from digits_knn.reading.results import Box, Mark, Number, Reading
from digits_knn.samples import Samples

if TYPE_CHECKING:
    from digits_knn._core import _Number

STRATEGY = "elastic"
"""The one whose distances the core's costs were fitted to."""


class Judge:
    """`training` is "handwriting", and perhaps more digits. `fitted` may spare fitting it again."""

    def __init__(self, training: Samples, threads: int | None, fitted: Model | None = None) -> None:
        self._threads, settings = threads, Settings(threads=threads)
        if fitted is None or fitted.strategy != STRATEGY:
            fitted = Model(training, STRATEGY, settings)
        self.digits = fitted
        self.others = Model(idx.read(OTHER_MARKS), STRATEGY, settings)

    def read_one(self, page: Page) -> Reading:
        (reading,) = self.read([page])
        if not reading.digits:
            raise no_digit(page)
        return reading

    def read(self, pages: Sequence[Page]) -> list[Reading]:
        """All their candidates are judged in one batch. A reading may have no digit."""
        sheets = [page.sheet for page in pages]
        found = _core.read_sheets(sheets, self.digits.core, self.others.core, self._threads)
        return [
            Reading([_number(number, page, self.digits) for number in numbers])
            for page, numbers in zip(pages, found, strict=True)
        ]


@cache
def bundled_judge(threads: int | None) -> Judge:
    return Judge(load_handwriting(), threads)


def no_digit(page: Page) -> ValueError:
    return ValueError(f"{page.name}: no digit: what is written there is like none of 0 to 9")


def _number(found: _Number, page: Page, model: Model) -> Number:
    line, confidence, glyphs = found
    labels, marks = model.class_numbers, []
    for text, box, judged in glyphs:
        if judged:
            image, nearest, chances = judged
            chance = max(0, 1 - sum(chances)) if text == "?" else chances[int(text)]
            neighbours = [Neighbour(row, labels[row], distance) for row, distance in nearest]
            marks.append(Mark(text, _enlarged(box, page), chance, image, neighbours, chances))
    texts, boxes, _ = zip(*glyphs, strict=True)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    bounds = _enlarged([min(lefts), min(tops), max(rights), max(bottoms)], page)
    return Number("".join(texts), line + 1, bounds, confidence, marks)


def _enlarged(box: list[int], page: Page) -> Box:
    """From the pixels of the reduced picture to those of the picture."""
    (width, height), (across, down) = page.size, page.sheet_size
    left, top, right, bottom = box
    return Box(
        left * width // across,
        top * height // down,
        ceil(right * width / across),
        ceil(bottom * height / down),
    )
