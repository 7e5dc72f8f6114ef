"""Draws a form as a hand might: with other proportions, lean, wobble and pen each time.

A form is written as points `x,y` on a grid 100 tall, with y downwards. A smooth curve runs through
them. `;` makes a corner at the point before it, and `|` lifts the pen.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Points = NDArray[np.float64]

SCALE = 0.7
MARGIN = 16
STEPS = np.linspace(0, 1, 8)[1:, None]


def strokes(form: str, random: np.random.Generator) -> list[Points]:
    between = random.uniform
    width, lean, tilt = between(0.7, 1.4), between(-0.1, 0.35), between(-0.1, 0.22)
    phases, sway, jitter = between(0, 2 * np.pi, (2, 2)), between(0, 9, (2, 2)), between(3, 9)
    drawn = []
    for stroke in form.split("|"):
        points = _curve(stroke, jitter, random) - (30, 50)
        # Waves along each axis change its proportions, and those across it bend the strokes.
        points += sway[0] * np.sin(points / 25 + phases[0])
        points += sway[1] * np.sin(points[:, ::-1] / 35 + phases[1])
        drawn.append(points @ [[width, -tilt], [-lean, 1]])
    return drawn


def draw(drawn: list[Points], random: np.random.Generator) -> Image.Image:
    """The strokes in black on white."""
    corner, far = np.vstack(drawn).min(0), np.vstack(drawn).max(0)
    size = (far - corner) * SCALE + 2 * MARGIN
    picture, pen = Image.new("L", size.astype(int).tolist(), 255), int(random.integers(3, 11))
    for points in drawn:
        placed = (points - corner) * SCALE + MARGIN
        ImageDraw.Draw(picture).line(placed.ravel().tolist(), fill=0, width=pen, joint="curve")
    return picture


def _curve(stroke: str, jitter: float, random: np.random.Generator) -> Points:
    curve = np.empty((0, 2))
    for stretch in stroke.split(";"):
        points = np.array([point.split(",") for point in stretch.split()], float)
        points += random.normal(0, jitter, points.shape)
        curve = np.vstack([curve[:-1], _spline(np.vstack([curve[-1:], points]))])
    return curve


def _spline(points: Points) -> Points:
    """Catmull-Rom."""
    padded = np.vstack([points[0], points, points[-1]])[:, None]
    a, b, c, d = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    bends = 2 * a - 5 * b + 4 * c - d + STEPS * (3 * (b - c) + d - a)
    return np.vstack([points[:1], (b + STEPS * (c - a + STEPS * bends) / 2).reshape(-1, 2)])
