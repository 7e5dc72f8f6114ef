"""Pictures that are meant to hold one digit."""

from collections.abc import Sequence

from digits_knn.pictures import Page
from digits_knn.reading.judge import Judge, bundled_judge, no_digit
from digits_knn.reading.results import Reading

# Below this, an answer is about as often wrong as right.
_LEAST_CONFIDENCE = 0.55


def single_digits(pages: Sequence[Page], judge: Judge) -> list[bytes | ValueError]:
    """The image of each page's one digit, or why there is no such thing."""
    readings = judge.read(pages)
    return [_digit(page, reading) for page, reading in zip(pages, readings, strict=True)]


def single_marks(pages: Sequence[Page], threads: int | None = None) -> list[bytes | ValueError]:
    """For a training set that may know other things than digits: only several are refused.

    The judge is not made if there is but one way to cut each page.
    """
    unclear = [page for page in pages if page.sheet.candidates > 1]
    readings = iter(bundled_judge(threads).read(unclear) if unclear else [])
    several = (page.sheet.candidates > 1 and _several(page, next(readings)) for page in pages)
    return [refusal or page.sheet.whole for page, refusal in zip(pages, several, strict=True)]


def _digit(page: Page, reading: Reading) -> bytes | ValueError:
    if not reading.digits:
        return no_digit(page)
    if refusal := _several(page, reading):
        return refusal
    marks = [mark for number in reading.numbers for mark in number.marks]
    if len(marks) > 1 or reading.text.startswith("-"):
        return ValueError(f"{page.name}: holds other marks beside a digit; use `digits-knn read`")
    if marks[0].confidence < _LEAST_CONFIDENCE:
        return ValueError(
            f"{page.name}: unclear digit: it may be a {marks[0].text}, but that is in doubt; "
            "`digits-knn read` prints the likeliest"
        )
    return marks[0].image


def _several(page: Page, reading: Reading) -> ValueError | None:
    if len(reading.digits) < 2:
        return None
    return ValueError(
        f"{page.name}: holds several digits; use `digits-knn read`, or `read_numbers` in Python"
    )
