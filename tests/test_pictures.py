"""People's pictures of a digit: every kind gives the digit, or is refused with its cause."""

import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import linux_only, refusal
from PIL import ExifTags, Image, ImageDraw, ImageOps

from digits_knn import KNNClassifier, read_picture

pytestmark = pytest.mark.filterwarnings("error")

# Pen strokes on a grid 100 tall. The 4 and the 5 are in two pieces, and the 7 is crossed.
STROKES = {
    2: [[(0, 20), (30, 0), (60, 20), (45, 55), (0, 100), (65, 100)]],
    3: [[(0, 10), (35, 0), (60, 22), (25, 48), (62, 72), (35, 100), (0, 90)]],
    4: [[(10, 0), (0, 55), (42, 55)], [(55, 0), (55, 100)]],
    5: [[(5, 5), (0, 45), (40, 42), (60, 70), (35, 100), (0, 92)], [(20, 0), (70, 0)]],
    6: [[(50, 0), (10, 30), (0, 75), (30, 100), (60, 78), (40, 52), (3, 65)]],
    7: [[(0, 0), (65, 0), (20, 100)], [(15, 52), (70, 52)]],
}


@pytest.fixture(scope="module")
def model(mnist):
    return KNNClassifier(n_neighbors=3, strategy="elastic").fit(*mnist[:2])


def recognise(model, sources):
    return model.predict(np.stack([read_picture(source) for source in sources]))


def ink(digit, *, size=(320, 280), at=(110, 60), height=150, pen=9):
    """Draw the digit in white on black."""
    image = Image.new("L", size)
    for stroke in STROKES[digit]:
        points = [(at[0] + x * height / 100, at[1] + y * height / 100) for x, y in stroke]
        ImageDraw.Draw(image).line(points, fill=255, width=pen, joint="curve")
    return image


def painted(mask, pen, paper, mode="RGB"):
    return Image.composite(Image.new(mode, mask.size, pen), Image.new(mode, mask.size, paper), mask)


def photo(mask, paper=210):
    """Put the mask, as dark ink, on grainy paper with a vignette and a shadow."""
    y, x = np.ogrid[-1 : 1 : mask.height * 1j, -1 : 1 : mask.width * 1j]
    light = (1 - 0.15 * (x * x + y * y)) * (0.8 + 0.2 * np.tanh(12 * (x + y / 2)))
    grain = np.random.default_rng(0).normal(0, 4, light.shape)
    grey = np.where(np.asarray(mask) > 127, 50, paper) * light + grain
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def squared_paper():
    paper = np.full((280, 320), 210)
    paper[20::45] = paper[21::45] = paper[:, 10::45] = paper[:, 11::45] = 140
    return paper


def boxed(image):
    ImageDraw.Draw(image).rectangle((15, 15, 305, 265), outline=0, width=4)
    return image


def cell(mask):
    """Cut from a table a little askew, so that its sides run off the picture's edges."""
    draw, (width, height) = ImageDraw.Draw(mask), mask.size
    draw.line((2, 0, -1, height), 255, 5)
    draw.line((width, 0, width - 3, height), 255, 5)
    return ImageOps.invert(mask)


def cropped(mask):
    return ImageOps.invert(mask.crop(mask.getbbox()))


KINDS = {
    "light on dark.png": ink,
    "dark on light.png": lambda d: ImageOps.invert(ink(d)),
    "black in alpha.png": lambda d: painted(ink(d), "black", (0, 0, 0, 0), "RGBA"),
    "white in alpha.png": lambda d: painted(ink(d), "white", (255, 255, 255, 0), "RGBA"),
    "clear margins.png": lambda d: ImageOps.expand(photo(ink(d)).convert("RGBA"), 60, 0),
    "clear palette entry.gif": lambda d: painted(ink(d), "black", (0, 0, 0, 0), "RGBA"),
    "yellow on white.png": lambda d: painted(ink(d), "yellow", "white"),
    "blue on black.png": lambda d: painted(ink(d), "blue", "black"),
    "red on as bright a green.png": lambda d: painted(ink(d), "red", "#008200"),
    "palette.png": lambda d: painted(ink(d), "red", "white").quantize(4),
    "cmyk.jpg": lambda d: painted(ink(d), "navy", "white").convert("CMYK"),
    "16-bit.png": lambda d: Image.fromarray(np.asarray(photo(ink(d))).astype(np.uint16) * 257),
    "float.tiff": lambda d: Image.fromarray(np.asarray(photo(ink(d)), np.float32) / 255),
    "dithered.png": lambda d: painted(ink(d), 60, 235, "L").convert("1"),
    "dithered pencil.png": lambda d: painted(ink(d, height=60, pen=4), 110, 255, "L").convert("1"),
    "off-centre.png": lambda d: ink(d, size=(1200, 900), at=(1080, 50), height=50, pen=4),
    "cropped.png": lambda d: cropped(ink(d)),
    "marker.png": lambda d: ink(d, height=190, at=(80, 40), pen=32),
    "shadow.jpg": lambda d: photo(ink(d)),
    "squared paper.jpg": lambda d: photo(ink(d), squared_paper()),
    "table edge.jpg": lambda d: ImageOps.expand(photo(ink(d)), (50, 0, 0, 30), 40),
    "box.png": lambda d: boxed(ImageOps.invert(ink(d))),
    "tall cell.png": lambda d: cell(ink(d, size=(80, 100), at=(25, 25), height=50, pen=4)),
    "wide cell.png": lambda d: cell(ink(d, size=(140, 100), at=(55, 25), height=50, pen=4)),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_picture_gives_the_digit(name, model, tmp_path):
    paths = [tmp_path / f"{digit} {name}" for digit in STROKES]
    for digit, path in zip(STROKES, paths, strict=True):
        KINDS[name](digit).save(path)
    assert list(recognise(model, paths)) == list(STROKES)


def test_thin_pen_in_a_12_megapixel_photo(model, tmp_path):
    mask = ink(3, size=(4000, 3000), at=(2400, 700), height=500, pen=4)
    paper = photo(Image.new("L", (1000, 750))).resize(mask.size)
    paper.paste(40, mask=mask)
    paper.save(tmp_path / "photo.jpg")
    assert recognise(model, [tmp_path / "photo.jpg"]) == [3]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize(("orientation", "angle"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation(suffix, orientation, angle, model, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"turned.{suffix}"
    photo(ink(6)).convert("RGB").rotate(angle, expand=True).save(path, exif=exif)
    assert recognise(model, [path]) == [6]


@pytest.mark.parametrize("flip", [0, 255])
def test_an_mnist_image_comes_back_unchanged(flip, mnist, tmp_path):
    for image in mnist[2][:50].reshape(-1, 28, 28):
        Image.fromarray(image ^ flip).save(tmp_path / "mnist.png")
        assert np.array_equal(read_picture(tmp_path / "mnist.png"), image)


@pytest.mark.parametrize("resample", [Image.Resampling.NEAREST, Image.Resampling.BICUBIC])
def test_enlarged_mnist_images_give_their_digits(resample, model, mnist):
    images, labels = mnist[2][:200].reshape(-1, 28, 28), mnist[3][:200]
    enlarged = [Image.fromarray(255 - image).resize((140, 140), resample) for image in images]
    assert np.mean(recognise(model, enlarged) == labels) >= 0.98


def test_arrays_and_images_read_as_their_file_does(tmp_path):
    image = ink(2)
    image.save(tmp_path / "two.png")
    expected = read_picture(str(tmp_path / "two.png"))
    assert (expected.shape, expected.dtype, expected.flags.writeable) == ((28, 28), np.uint8, True)
    array = np.asarray(image)
    arrays = [array, array > 0, array / 255, array.astype(int), np.asfortranarray(array)]
    for source in [image, *arrays, array[:, :, None], np.dstack([array] * 3)]:
        assert np.array_equal(read_picture(source), expected)


@pytest.mark.parametrize(
    "array", [np.zeros(784), np.zeros((9, 9, 5)), np.zeros((0, 9)), np.full((9, 9), np.nan)]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(ValueError, match=r"^picture: "):
        read_picture(array)


BLANKS = {
    "white.png": lambda: Image.new("L", (200, 200), 255),
    "black.png": lambda: Image.new("RGB", (28, 28)),
    "clear.png": lambda: Image.new("RGBA", (200, 200)),
    "one pixel.png": lambda: Image.new("L", (1, 1)),
    "one row.png": lambda: Image.linear_gradient("L").resize((3000, 1)),
    "shadowed.jpg": lambda: photo(Image.new("L", (900, 700))),
    "empty box.png": lambda: boxed(Image.new("L", (320, 280), 255)),
}


@pytest.mark.parametrize("name", BLANKS)
def test_a_blank_picture_is_refused(name, tmp_path):
    BLANKS[name]().save(tmp_path / name)
    assert_refused(tmp_path / name, "blank")


def assert_refused(path, cause, error=ValueError):
    with pytest.raises(error) as raised:
        read_picture(path)
    assert str(raised.value).startswith(f"{path}: {cause}")
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>"])
def test_what_is_not_a_picture_is_refused(content, tmp_path):
    (tmp_path / "page.png").write_bytes(content)
    assert_refused(tmp_path / "page.png", "not a picture")


@pytest.mark.parametrize("name", ["half.png", "half.jpg"])
def test_a_picture_cut_short_is_refused(name, tmp_path):
    path = tmp_path / name
    photo(ink(2)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_refused(path, "damaged or cut short")


def test_a_missing_file_is_refused(tmp_path):
    assert_refused(tmp_path / "absent.png", "No such file", FileNotFoundError)


@pytest.mark.parametrize(("side", "cause"), [(14_200, "damaged"), (16_000, "too large")])
def test_the_commands_size_limit_is_above_200_megapixels(side, cause):
    path = Path("header.png")
    Image.new("L", (1, 1)).save(path)
    png = bytearray(path.read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    path.write_bytes(png)
    assert f"header.png: {cause}" in refusal("predict", path)


def test_the_library_keeps_to_the_programs_own_limit(monkeypatch):
    ink(2).save("two.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10_000)
    assert_refused("two.png", "too large: over 0.02 megapixels, the limit that PIL")


@linux_only
def test_a_fork_in_the_middle_of_a_read_can_read():
    script = """if True:
        import os, signal, sys, threading
        from PIL import Image
        from digits_knn import read_picture
        inside, real_open = threading.Event(), Image.open
        Image.open = lambda file: (inside.set(), threading.Event().wait())
        threading.Thread(target=read_picture, args=sys.argv[1:], daemon=True).start()
        inside.wait()
        Image.open = real_open
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(read_picture(sys.argv[1]).shape != (28, 28))
        sys.exit(os.wait()[1] != 0)
    """
    subprocess.run([sys.executable, "-c", script, SAMPLES[0]], check=True)


SAMPLES = [Path(__file__).parents[1] / "samples" / name for name in ("seven.png", "three.jpg")]


def test_the_samples_give_their_digits(model):
    assert list(recognise(model, SAMPLES)) == [7, 3]


def test_threads_agree():
    alone = [read_picture(sample) for sample in SAMPLES]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(read_picture, SAMPLES * 8)), alone * 8)


def test_reading_a_file_does_not_import_numpy():
    code = (
        "import sys; from digits_knn import read_numbers;"
        "[read_numbers(path) for path in sys.argv[1:]]; assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, *SAMPLES], check=True)


def test_later_pages_are_not_dropped_in_silence():
    page = Image.new("L", (40, 40), 255)
    page.save("two.tif", save_all=True, append_images=[page])
    with pytest.raises(ValueError, match=r"two\.tif: the file has 2 pages"):
        read_picture("two.tif")
