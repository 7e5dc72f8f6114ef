"""What was read in a picture."""

from dataclasses import dataclass, field
from itertools import groupby
from math import prod
from typing import NamedTuple

from digits_knn.model import Neighbour

SURE = 0.9
"""A reading with less confidence is worth checking."""


class Box(NamedTuple):
    """In the upright picture's pixels. As in Pillow, `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, slots=True)
class Mark:
    """A digit, or a mark as large as one that is none, whose `text` is "?"."""

    text: str
    box: Box
    confidence: float
    """The chance that `text` is right, if the mark is rightly cut from its neighbours."""
    image: bytes = field(repr=False)
    """What the classifier saw: 28 rows of 28 pixels, bright on black."""
    neighbours: list[Neighbour] = field(repr=False)
    """The nearest of the reader's `training` images."""
    chances: list[float] = field(repr=False)
    """That of each digit, from 0 to 9."""


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    """Digits, points, commas and minus signs, and "?" for any other mark."""
    line: int
    """Counted from 1."""
    box: Box
    confidence: float
    """The chance that all its digits are right."""
    marks: list[Mark] = field(repr=False)

    @property
    def digits(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.text != "?"]


@dataclass(frozen=True, slots=True)
class Reading:
    """The numbers of a picture, or of one of its lines, in reading order."""

    numbers: list[Number]

    @property
    def lines(self) -> list["Reading"]:
        return [Reading(list(line)) for _, line in groupby(self.numbers, lambda one: one.line)]

    @property
    def text(self) -> str:
        """A line for each line, with a space between numbers."""
        return "\n".join(" ".join(one.text for one in line.numbers) for line in self.lines)

    @property
    def confidence(self) -> float:
        """The chance that all of its numbers are right."""
        return prod(number.confidence for number in self.numbers)

    @property
    def digits(self) -> list[Mark]:
        return [digit for number in self.numbers for digit in number.digits]

    def __str__(self) -> str:
        return self.text
