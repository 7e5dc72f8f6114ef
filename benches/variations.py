"""More labelled pictures, made from a few: bent copies, and marks put side by side."""

import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from digits_knn import read_picture

# Neither I, l, O, S nor Z, which pass for digits.
LETTERS = [letter for letter in string.ascii_letters if letter not in "BbGgIilOoqSsZz"]


def bent(picture, random):
    """With another size, shape, tilt and contrast, so that no weight suits one picture alone."""
    between = random.uniform
    zoom = between(0.8, 1.3) * np.array([between(0.85, 1.18), 1])
    size = np.maximum(1, zoom * picture.size).astype(int)
    tilt = between(-0.05, 0.05) * min(1, 2 * picture.height / picture.width)
    back = np.array([[1, between(-0.08, 0.08) - tilt], [tilt, 1]]) / zoom
    shift = (np.array(picture.size) - back @ size) / 2
    paper, gamma = int(np.median(picture)), between(0.8, 1.25)
    affine = np.c_[back, shift].ravel().tolist()
    moved = picture.transform(size.tolist(), Image.AFFINE, affine, Image.BICUBIC, fillcolor=paper)
    return moved.point(lambda grey: 255 * (grey / 255) ** gamma)


def side_by_side(pictures, gaps, random):
    """The marks in the pictures, on one line. The range of `gaps` is in their heights."""
    line, left = Image.new("L", (100 * len(pictures) + 40, 100), 255), 20
    for picture in pictures:
        mark = Image.fromarray(read_picture(picture))
        mark, height = mark.crop(mark.getbbox()), int(random.uniform(42, 58))
        mark = mark.resize((mark.width * height // mark.height, height), Image.BICUBIC)
        top = 75 - height + int(random.uniform(-4, 4))
        line.paste(0, (left, top), mark.point(lambda ink: 3 * (ink - 100)))
        left += mark.width + int(50 * random.uniform(*gaps))
    return line.crop((0, 0, left + 20, line.height))


def printed_word(random):
    word, font = "".join(random.choice(LETTERS, random.integers(2, 7))), ImageFont.load_default(48)
    picture = Image.new("L", (int(font.getlength(word)) + 40, 100), 255)
    ImageDraw.Draw(picture).text((20, 20), word, 0, font)
    return picture
