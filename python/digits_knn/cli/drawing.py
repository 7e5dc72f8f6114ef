"""Images as text, two rows of pixels to a line."""

import shutil
import sys

from digits_knn.cli.terminal import printable
from digits_knn.model import Verdict, rounded
from digits_knn.samples import Samples

# For ink in neither pixel, the upper, the lower and both.
_BLOCKS, _ASCII = " ▀▄█", " ',#"
_GAP = "  "
_MIN_PANEL = 20


def draw_beside_neighbours(
    queries: Samples, number: int, verdict: Verdict, training: Samples
) -> str:
    panels = [["input", *_draw(queries, number)]]
    for row, label, distance in verdict.neighbours:
        panels.append(
            [f"{printable(label)} at distance {rounded(distance)}", *_draw(training, row)]
        )
    width = max(_MIN_PANEL, *(len(line) for panel in panels for line in panel))
    abreast = max(
        2, (shutil.get_terminal_size((120, 24)).columns + len(_GAP)) // (width + len(_GAP))
    )
    return "\n".join(
        _GAP.join(part.ljust(width) for part in line).rstrip()
        for start in range(0, len(panels), abreast)
        for line in zip(*panels[start : start + abreast], strict=True)
    )


def _draw(samples: Samples, number: int) -> list[str]:
    pixels, width = samples.drawable(number)
    faintest = max(1, max(pixels) // 3)
    ink = [pixel >= faintest for pixel in pixels] + [False] * width
    marks = _BLOCKS if sys.stdout.encoding.lower().startswith("utf") else _ASCII
    return [
        "".join(marks[ink[x] + 2 * ink[x + width]] for x in range(start, start + width))
        for start in range(0, len(pixels), 2 * width)
    ]
