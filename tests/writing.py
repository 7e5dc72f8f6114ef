"""Numbers and pages put together from MNIST's test digits, and the papers to put them on."""

from functools import cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from digits_knn import KNNClassifier, load_mnist

# Strokes on a grid as tall as the digits, which is 100.
SIGNS = {
    ".": [[(6, 92), (9, 95)]],
    ",": [[(14, 88), (4, 120)]],
    "-": [[(0, 52), (45, 50)]],
    ":": [[(6, 30), (9, 33)], [(6, 85), (9, 88)]],
    "X": [[(0, 0), (70, 100)], [(70, 0), (0, 100)]],
    "H": [[(0, 0), (0, 100)], [(60, 0), (60, 100)], [(0, 50), (60, 50)]],
}


@cache
def clear_digits():
    """For each digit, test images that nobody would doubt, cut to their ink."""
    x, y, images, labels = load_mnist()
    model = KNNClassifier(9, strategy="gradient").fit(x, y)
    distances, rows = model.kneighbors(images[:2000])
    is_clear = (y[rows] == labels[:2000, None]).all(1)
    order = [number for number in np.argsort(distances[:, 0]) if is_clear[number]]
    pictures = [(labels[number], Image.fromarray(images[number])) for number in order]
    return [[p.crop(p.getbbox()) for label, p in pictures if label == d][:60] for d in range(10)]


def glyph(character, height, random):
    if character.isdigit():
        digit = clear_digits()[int(character)][random.integers(60)]
        width = digit.width * height // digit.height
        large = digit.resize((width, height), Image.Resampling.BICUBIC)
        return large.point(lambda value: min(255, max(0, 3 * (value - 110))))
    mask, pen = Image.new("L", (height, 2 * height)), max(2, height // 11)
    for stroke in SIGNS[character]:
        points = [(pen + x * height / 100, y * height / 100) for x, y in stroke]
        ImageDraw.Draw(mask).line(points, 255, pen)
        for x, y in points:
            ImageDraw.Draw(mask).ellipse((x - pen / 2, y - pen / 2, x + pen / 2, y + pen / 2), 255)
    left, _, right, bottom = mask.getbbox()
    return mask.crop((left, 0, right, bottom))


def written(text, height=48, gap=0.15, seed=0):
    """The text in white on black. Lines are two heights apart, within a margin of one."""
    random, lines = np.random.default_rng(seed), text.split("\n")
    mask = Image.new("L", (height * (2 * max(map(len, lines)) + 2), height * (2 * len(lines) + 1)))
    for row, line in enumerate(lines):
        left, top = height, height * (2 * row + 1)
        for character in line:
            if character != " ":
                shape = glyph(character, height, random)
                mask.paste(255, (left, top), shape)
            left += height * 5 // 4 if character == " " else shape.width + round(gap * height)
    return mask.crop((0, 0, mask.getbbox()[2] + height, mask.height))


def on_paper(mask, paper=225, pen=50):
    return Image.composite(Image.new("L", mask.size, pen), Image.new("L", mask.size, paper), mask)


def ruled(picture, *, rows=(), columns=(), grey=140, width=2):
    lines = Image.new("L", picture.size, 255)
    for y in rows:
        ImageDraw.Draw(lines).line((0, y, picture.width, y), grey, width)
    for x in columns:
        ImageDraw.Draw(lines).line((x, 0, x, picture.height), grey, width)
    return ImageChops.darker(picture, lines)


def tilted(picture, degrees, ground=225):
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=ground)


def slanted(picture, lean):
    shear = (1, lean, -lean * picture.height, 0, 1, 0)
    size = (round(picture.width + lean * picture.height), picture.height)
    return picture.transform(size, Image.AFFINE, shear, Image.Resampling.BICUBIC, fillcolor=225)


def photographed(picture):
    """With a vignette, a shadow and grain."""
    y, x = np.ogrid[-1 : 1 : picture.height * 1j, -1 : 1 : picture.width * 1j]
    light = (1 - 0.15 * (x * x + y * y)) * (0.8 + 0.2 * np.tanh(12 * (x + y / 2)))
    soft = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7)))
    grey = soft * light + np.random.default_rng(0).normal(0, 3, light.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def noise(size, cells, seed=0):
    """From 0 to 255, in blotches of which so many fit across and down."""
    coarse = np.random.default_rng(seed).integers(0, 256, cells[::-1], np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def on_a_desk(picture, grey=90, grain=0.25):
    sheet = picture.convert("LA").rotate(3, Image.Resampling.BICUBIC, expand=True)
    size = (sheet.width * 3 // 2, sheet.height * 3 // 2)
    desk = noise(size, (12, size[1] // 5)).point(lambda value: grey + grain * (value - 128))
    desk.paste(sheet.convert("L"), (size[0] // 6, size[1] // 7), sheet.getchannel("A"))
    return desk


def gravel(size, stones):
    """Round stones of many greys, with shade between them."""
    random, picture = np.random.default_rng(0), Image.new("L", size, 30)
    reach = (size[0] * size[1] / stones) ** 0.5
    for x, y, across, down, grey in random.random((2 * stones, 5)):
        corner = np.multiply((x, y), size)
        box = (*corner, *(corner + reach * (0.6 + np.array([across, down]))))
        ImageDraw.Draw(picture).ellipse(box, int(90 + 140 * grey), 30, 2)
    return picture.filter(ImageFilter.GaussianBlur(1))
