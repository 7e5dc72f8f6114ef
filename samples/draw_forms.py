"""Draw the digits that `predict` adds to MNIST: `python samples/draw_forms.py`.

MNIST was written in the United States, and has few of two forms that European schools teach: the
1 with an upstroke, and the 9 with a hooked tail. Each is drawn many times with random proportions.

Add a form only if MNIST's own vote is split on over a quarter of its drawings. Clean drawings of
forms that MNIST already knows attract other digits.
"""

import numpy as np
from PIL import Image, ImageDraw

from digits_knn import read_picture
from digits_knn.arrays import to_images
from digits_knn.files import saving
from digits_knn.files.atomic import write_whole
from digits_knn.files.loading import DRAWN_FORMS
from digits_knn.samples import Samples

COPIES = 100
between = np.random.default_rng(0).uniform


def arc(x, y, across, down, start, end):
    """Part of an ellipse, from one angle to another in degrees, anticlockwise from the right."""
    angles = np.radians(np.linspace(start, end, 24))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


def one(drop):
    return [(-drop * between(0.45, 1.1), drop), (0, 0), (0, 1)]


def nine():
    across, down, hook = between(0.2, 0.33), between(0.15, 0.27), between(0.15, 0.35)
    loop = arc(-across, down, across, down, 15, 365)
    return loop + arc(-0.3, 1 - hook, 0.3, hook, 0, -between(125, 180))


def forms():
    """One (label, stroke) of each form."""
    return [(1, one(between(0.45, 0.85))), (1, one(between(0.25, 0.5))), (9, nine())]


def draw(stroke):
    picture = Image.new("L", (300, 200))
    width, lean, tilt = between(0.85, 1.15), between(-0.05, 0.3), between(-0.05, 0.2)
    pen = round(between(6, 13))
    points = [(160 + 100 * (width * x - lean * y), 50 + 100 * (y - tilt * x)) for x, y in stroke]
    ImageDraw.Draw(picture).line(points, fill=255, width=pen, joint="curve")
    return read_picture(picture)


if __name__ == "__main__":
    labels, strokes = zip(*(form for _ in range(COPIES) for form in forms()), strict=True)
    images = to_images(np.array([draw(stroke) for stroke in strokes]))
    write_whole(saving.encode(Samples("forms", images, labels), DRAWN_FORMS), force=True)
