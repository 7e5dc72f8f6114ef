"""Readings and photos, in the form in which the page takes them."""

import io
from base64 import b64encode
from typing import Any

from PIL import Image

from digits_knn.model import rounded
from digits_knn.reading import SURE, Mark, Number, Reading
from digits_knn.samples import Samples

Json = dict[str, Any]

_PREVIEW_SIZE = (1600, 1600)


def describe(reading: Reading, training: Samples, bundled: int) -> Json:
    """The training rows from `bundled` on are the user's own."""
    marks = [mark for number in reading.numbers for mark in number.marks]
    rows = {neighbour.row for mark in marks for neighbour in mark.neighbours}
    return {
        "text": reading.text,
        "confidence": reading.confidence,
        "sure": reading.confidence >= SURE,
        "hasDigits": bool(reading.digits),
        "lines": [[_glyphs(number, bundled) for number in line.numbers] for line in reading.lines],
        "examples": {row: _text(training.drawable(row)[0]) for row in rows},
    }


def preview(picture: Image.Image) -> str:
    """Browsers show fewer formats than Pillow reads, and may turn a photo otherwise."""
    small, file = picture.copy(), io.BytesIO()
    small.thumbnail(_PREVIEW_SIZE)
    kind = "png" if small.mode == "RGBA" else "jpeg"
    small.save(file, kind)
    return f"data:image/{kind};base64,{_text(file.getvalue())}"


def _glyphs(number: Number, bundled: int) -> list[Json]:
    """One for each character. Points, signs and small unknown marks have only their text."""
    marks, glyphs = number.marks[::-1], []
    for text in number.text:
        is_mark = marks and marks[-1].text == text
        glyphs.append(_mark(marks.pop(), bundled) if is_mark else {"text": text})
    return glyphs


def _mark(mark: Mark, bundled: int) -> Json:
    return {
        "text": mark.text,
        "box": mark.box,
        "confidence": mark.confidence,
        "sure": mark.text != "?" and mark.confidence >= SURE,
        "image": _text(mark.image),
        "chances": mark.chances,
        "neighbours": [
            {"row": row, "label": label, "distance": rounded(distance), "own": row >= bundled}
            for row, label, distance in mark.neighbours
        ],
    }


def _text(data: bytes) -> str:
    return b64encode(data).decode()
