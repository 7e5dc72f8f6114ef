"""Reading handwriting in pictures: whole numbers and pages, or one digit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from digits_knn.pictures import Picture, decode, find_writing
from digits_knn.reading.judge import bundled_judge
from digits_knn.reading.reader import Reader
from digits_knn.reading.results import SURE, Box, Mark, Number, Reading
from digits_knn.reading.single import single_marks
from digits_knn.samples import DIGIT_SHAPE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["SURE", "Box", "Mark", "Number", "Reader", "Reading", "read_numbers", "read_picture"]


def read_numbers(picture: Picture) -> Reading:
    """Read the handwritten numbers in a photo or a scan.

    Parameters
    ----------
    picture : path, PIL.Image.Image or ndarray
        A file in any format that Pillow opens, an image, or an array of shape (height, width) or
        (height, width, channels): grey, grey and alpha, RGB or RGBA.

    Returns
    -------
    Reading
        Its ``text``, its ``confidence``, and its ``numbers`` with their lines, boxes and digits.

    Raises
    ------
    ValueError
        If the picture has no digit or too many marks, or is damaged, not a picture, or too large.
    OSError
        If the file cannot be opened.
    """
    return bundled_judge(None).read_one(find_writing(decode(picture)))


def read_picture(source: Picture) -> NDArray[np.uint8]:
    """Read a picture of one digit as an image like MNIST's.

    The ink may be dark or light, of any colour and width, and anywhere in the picture.

    Parameters
    ----------
    source : path, PIL.Image.Image or ndarray
        As for `read_numbers`.

    Returns
    -------
    ndarray of shape (28, 28) and dtype uint8
        The digit, bright on black, fitted to 20x20 and centred by mass.

    Raises
    ------
    ValueError
        If the picture holds several digits, or is blank, damaged, not a picture, or too large.
    OSError
        If the file cannot be opened.
    """
    import numpy as np

    (image,) = single_marks([find_writing(decode(source))])
    if isinstance(image, ValueError):
        raise image
    return np.frombuffer(image, np.uint8).reshape(DIGIT_SHAPE).copy()
