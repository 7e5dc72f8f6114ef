"""Numbers and pages, through the library. They are put together from MNIST's test digits."""

from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps
from writing import (
    gravel,
    noise,
    on_a_desk,
    on_paper,
    photographed,
    ruled,
    slanted,
    tilted,
    written,
)

from digits_knn import KNNClassifier, Reader, load_images, read_numbers, read_picture

pytestmark = pytest.mark.filterwarnings("error")

PAGE = "3.5 -12 4,75\n2026 8091 67\n100.25 43 9\n58 7310 -0.6"


def page(height=48):
    return on_paper(written(PAGE, height))


def squared(picture, side, grey):
    rows, columns = range(5, picture.height, side), range(7, picture.width, side)
    return ruled(picture, rows=rows, columns=columns, grey=grey)


def in_a_table(picture):
    rows, columns = range(24, picture.height, 96), (5, picture.width - 5)
    return ImageOps.expand(ruled(picture, rows=rows, columns=columns, grey=40, width=3), 40, 225)


PAGES = {
    "plain": page,
    "light on dark": lambda: ImageOps.invert(page()),
    "small": lambda: page(14),
    "large": lambda: page(200),
    "lost in its margins": lambda: photographed(ImageOps.expand(page(30), 1000, 225)),
    "tilted up": lambda: tilted(page(), 5),
    "tilted down": lambda: tilted(page(), -7),
    "slanted": lambda: slanted(page(), 0.35),
    "in a shadow": lambda: photographed(page()),
    "on ruled lines": lambda: photographed(ruled(page(), rows=range(95, 450, 96))),
    "across ruled lines": lambda: photographed(tilted(ruled(page(), rows=range(20, 450, 60)), 3)),
    "on squared paper": lambda: photographed(tilted(squared(page(), 24, 170), 4)),
    "in a table": lambda: photographed(tilted(in_a_table(page()), 2)),
    "on a dark desk": lambda: photographed(on_a_desk(squared(page(), 30, 160))),
    "on a light desk": lambda: photographed(on_a_desk(page(), 170, 0.3)),
    "on a rough desk": lambda: on_a_desk(page(), 100, 0.6),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_read_in_order(name):
    assert read_numbers(PAGES[name]()).text == PAGE


def some_numbers(count, length=5):
    return [
        "".join(map(str, row)) for row in np.random.default_rng(0).integers(0, 10, (count, length))
    ]


def share_read(texts, picture):
    return np.mean(
        [read_numbers(picture(text, seed)).text == text for seed, text in enumerate(texts)]
    )


def test_a_tables_rules_part_its_numbers():
    mask = Image.new("L", (520, 330))
    for row, column in np.ndindex(3, 4):
        number = written(f"{row + 2}{column + 5}", gap=0.2)
        mask.paste(255, (50 + 104 * column, 50 + 80 * row), number.crop(number.getbbox()))
    table = ruled(on_paper(mask), rows=range(35, 300, 80), columns=range(44, 500, 104), grey=90)
    assert read_numbers(table).text == "25 26 27 28\n35 36 37 38\n45 46 47 48"


def test_digits_that_stand_apart_are_numbers_of_their_own():
    assert read_numbers(on_paper(written("20416", gap=0.8))).text == "2 0 4 1 6"


def test_a_word_has_no_digits():
    assert read_numbers(on_paper(written("HX0H 25"))).text == "???? 25"


def test_touching_digits():
    def touching(text, seed):
        return on_paper(written(text, gap=-0.08, seed=seed))

    assert share_read(some_numbers(40), touching) >= 0.75


def test_a_row_of_flat_zeros_is_no_ruled_line():
    mask = ImageOps.expand(written("4"), (0, 0, 260, 0))
    for left in range(95, 320, 45):
        ImageDraw.Draw(mask).ellipse((left, 66, left + 48, 96), outline=255, width=4)
    assert read_numbers(photographed(on_paper(mask))).text == "400000"


@pytest.mark.parametrize(("grey", "text"), [(50, "3.5"), (130, "35")])
def test_a_faint_speck_is_no_point(grey, text):
    picture = on_paper(written("35", gap=0.3))
    gap = 48 + np.flatnonzero(np.asarray(picture)[:, 48:].min(0) == 225)[7]
    ImageDraw.Draw(picture).ellipse((gap - 3, 90, gap + 3, 96), grey)
    assert read_numbers(picture).text == text


def test_broken_digits():
    def broken(text, seed):
        mask = written(text, seed=seed)
        ImageDraw.Draw(mask).line((0, 66, mask.width, 78), 0, 2)
        return on_paper(mask)

    assert share_read(some_numbers(40), broken) >= 0.85


@pytest.mark.parametrize("form", ["{}.{}", "{},{}", "-{}{}", "{}:{}"])
def test_a_sign_is_kept_between_any_digits(form):
    texts = [form.format(first, second) for first in range(10) for second in range(10)]
    pictures = (on_paper(written(text, gap=0.1, seed=seed)) for seed, text in enumerate(texts))
    shapes = {read_numbers(p).text.translate(str.maketrans("123456789", "0" * 9)) for p in pictures}
    assert shapes == {form.format(0, 0).replace(":", "?")}


@pytest.mark.parametrize("mark", "XH:")
def test_another_mark_is_a_question_mark(mark):
    (number,) = read_numbers(on_paper(written(f"25{mark}30"))).numbers
    assert number.text == "25?30"
    assert [digit.text for digit in number.digits] == list("2530")
    assert number.confidence <= 0.5


def test_confidence_tells_right_readings_from_wrong_ones():
    texts = some_numbers(60)
    # Half are crowded. A clear 2 below keeps any from being refused.
    readings = [
        read_numbers(on_paper(written(f"{text}\n2", gap=-0.2 * (seed % 2), seed=seed))).lines[0]
        for seed, text in enumerate(texts)
    ]
    is_right = np.array([r.text == text for r, text in zip(readings, texts, strict=True)])
    is_sure = np.array([reading.confidence >= 0.9 for reading in readings])
    assert is_right[is_sure].mean() >= 0.85
    assert is_right[~is_sure].mean() <= 0.5


@pytest.mark.parametrize("height", [20, 48, 500])
def test_boxes_are_in_the_upright_pictures_pixels(height):
    mask = ImageOps.expand(written("2069", height), (height, 3 * height, 0, 2 * height))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    on_paper(mask).rotate(90, expand=True).save("turned.jpg", exif=exif, quality=95)
    (number,) = read_numbers("turned.jpg").numbers
    assert number.box == pytest.approx(mask.getbbox(), abs=2 + height / 25)
    lefts = [digit.box.left for digit in number.digits]
    assert (len(lefts), lefts[0], lefts) == (4, number.box.left, sorted(lefts))


def test_boxes_count_the_desk():
    desk, mask = Image.new("L", (900, 700), 60), written("2069")
    desk.paste(on_paper(ImageOps.expand(mask, 60)), (240, 140))
    (number,) = read_numbers(desk).numbers
    assert number.box == pytest.approx(np.add(mask.getbbox(), (300, 200, 300, 200)), abs=3)


def test_a_sheet_of_5000_digits(mnist):
    cells = np.pad(mnist[2][:5000], ((0, 0), (3, 3), (0, 0))).reshape(50, 100, 34, 28)
    reading = read_numbers(255 - cells.transpose(0, 2, 1, 3).reshape(50 * 34, 100 * 28))
    assert len(reading.lines) == 50
    found = np.full((50, 100), -1)
    for digit in reading.digits:
        left, top, right, bottom = digit.box
        found[(top + bottom) // 68, (left + right) // 56] = digit.text
    assert np.mean(found.ravel() == mnist[3][:5000]) >= 0.98


def strokes(count):
    cell = np.full((24, 16), 255, np.uint8)
    cell[5:19, 7:9] = 0
    return np.tile(cell, (count // 250, 250))


REFUSED = {
    "paper": (lambda: photographed(Image.new("L", (900, 700), 225)), "blank picture"),
    "squared paper": (lambda: squared(Image.new("L", (600, 400), 225), 30, 120), "blank picture"),
    "letters": (lambda: on_paper(written("HX")), "no digit"),
    "gravel": (lambda: gravel((1600, 1200), 4000), "no writing: .* texture"),
    "sand": (lambda: noise((1200, 900), (300, 225)), "no writing: .* texture"),
    "too much": (lambda: strokes(31_000), "too many marks: over 30000"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_picture_without_digits_is_refused_with_the_cause(name):
    picture, cause = REFUSED[name]
    with pytest.raises(ValueError, match=f"^picture: {cause}"):
        read_numbers(picture())


@pytest.mark.parametrize("gap", [0.3, -0.08])
def test_read_picture_refuses_several_digits(gap):
    with pytest.raises(ValueError, match=r"several digits; use `digits-knn read`"):
        read_picture(on_paper(written("32", gap=gap)))


def test_read_picture_leaves_other_marks_to_the_training_set():
    assert read_picture(on_paper(written("H"))).any()


@pytest.mark.parametrize(("strategy", "k"), [(None, None), ("full", 7), (None, 1)])
def test_a_digits_neighbours_are_the_classifiers(strategy, k):
    images, labels = load_images("handwriting")
    model = KNNClassifier(k or 5, strategy=strategy or "elastic").fit(images, labels)
    reading = Reader().read(on_paper(written("4.71")), strategy=strategy, k=k)
    seen = np.array([np.frombuffer(digit.image, np.uint8) for digit in reading.digits])
    distances, rows = model.kneighbors(seen)
    expected = [
        list(zip(r, labels[r], d, strict=True)) for r, d in zip(rows, distances, strict=True)
    ]
    assert [digit.neighbours for digit in reading.digits] == expected
    assert reading.text == "4.71"


def test_a_poor_strategy_changes_the_digits_and_the_confidence():
    reading = Reader().read(on_paper(written("-2069.5")), strategy="sum", k=1)
    labels = [str(digit.neighbours[0].label) for digit in reading.digits]
    assert reading.text == "-{}{}{}{}.{}".format(*labels) != "-2069.5"
    assert reading.confidence < 0.1


def test_an_example_counts_at_once_and_is_kept():
    Path("mine").mkdir()
    reader, picture = Reader("mine"), on_paper(written("5H2"))
    mark = reader.read(picture).numbers[0].marks[1]
    assert mark.text == "?"
    path = reader.learn(mark.image, 4)
    assert reader.learn(mark.image, 4) == path
    assert list(Path("mine").glob("*/*")) == [path]
    for reading in (reader.read(picture), Reader("mine").read(picture)):
        assert reading.text == "542"
        assert reading.digits[1].neighbours[0] == (len(reader.training) - 1, 4, 0)


def test_a_wrong_example_is_refused():
    with pytest.raises(ValueError, match="no folder for examples"):
        Reader().learn(bytes(784), 4)
    reader = Reader(".")
    for image, digit, cause in [
        (b"x" * 784, 10, "0 to 9"),
        (b"x", 1, "28x28"),
        (bytes(784), 1, "blank"),
    ]:
        with pytest.raises(ValueError, match=cause):
            reader.learn(image, digit)
    assert not any(Path().iterdir())
