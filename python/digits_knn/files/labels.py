"""Labels as text, in table cells and folder names."""

import re
from collections.abc import Sequence

from digits_knn.samples import Label

_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?", re.ASCII)
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# Floats hold every whole number up to here.
_MAX_WHOLE = 2**53


def parse_labels(texts: Sequence[str]) -> Sequence[Label]:
    """Whole numbers if all of the texts are, else the texts."""
    numbers = {text: _whole_number(text) for text in set(texts)}
    whole = {text: number for text, number in numbers.items() if number is not None}
    return [whole[text] for text in texts] if len(whole) == len(numbers) else texts


def _whole_number(text: str) -> int | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < _MAX_WHOLE else None


def to_cell(label: Label) -> str:
    text = str(label)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_cells(cells: Sequence[str]) -> Sequence[Label]:
    return parse_labels([_from_cell(cell) for cell in cells])


def _from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
