"""Folders of pictures and of text bitmaps."""

import os
from pathlib import Path

import numpy as np
import pytest
from helpers import linux_only, output, refusal, run
from numpy.testing import assert_array_equal
from PIL import Image

from digits_knn import load_images
from digits_knn.files.listing import scan


def save_pictures(pattern, images, labels, change=lambda image: image):
    """`pattern` is a folder, with {} for the label if that is not a subfolder of it."""
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        folder = Path(pattern.format(label) if "{" in pattern else f"{pattern}/{label}")
        folder.mkdir(parents=True, exist_ok=True)
        change(Image.fromarray(image)).save(folder / f"{number}.png")


def assert_loads(path, images, labels):
    order = np.argsort(labels, kind="stable")
    for found, expected in zip(load_images(path), (images, labels), strict=True):
        assert_array_equal(found, expected[order])


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_a_folder_in_mnists_form_is_taken_as_it_is(mode, few):
    images = np.roll(few[2], 3, axis=2)
    save_pictures("set/testing", images, few[3], lambda image: image.convert(mode))
    assert_loads("set/testing", images, few[3])
    assert_loads("set:test", images, few[3])


def test_a_folder_of_other_pictures_is_normalised(few):
    save_pictures("mine", 255 - few[2], few[3], lambda image: image.resize((90, 90)))
    assert output("mnist", "-t", "elastic", "--test", "mine") == "elastic 1 12 12 0 0\n"


@pytest.mark.parametrize(
    "parts",
    [
        "train test",
        "Training TESTING",
        "train val",
        "wrap/per/train wrap/per/Validation",
        "trainingSet/trainingSet testSet/testSet",
        "mnist_train/png mnist_test/png",
        "versions/1/train versions/1/test",
        "train/2024 test/2024",
        "train/{}/images test/{}/images",
        "train/{}/scans test/{0}/{0}",
    ],
)
def test_parts_and_wrappers(parts, few):
    train, test = parts.split()
    save_pictures(f"set/{train}", *few[:2]), save_pictures(f"set/{test}", *few[2:])
    Path("set/README.md").write_text("Digits")
    assert_loads("set:train", *few[:2])
    assert_loads("set:test", *few[2:])
    assert "add :train or :" in refusal("convert", "set", "a.csv")


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("first", "second", "could be '0' or 'first'"),
        ("1", "2", "could be '0' or '1'"),
        ("a1/digit {}", "b1/digit {}", "could be 'digit 0' or 'a1'"),
        ("{}/train", "{}/test", "could be 'test' or '0'"),
        ("train", "extra", "train is the name of a part"),
        ("train", "train", "but no test set"),
        ("set", "set", "the training set itself"),
        ("a/digit {}", "b/digit {}", "could be 'digit 0' or 'a'"),
        ("mine/{!s:.0}", "mine/{!s:.0}", "every image would have the label 'mine'"),
    ],
)
def test_doubtful_layouts_are_refused(first, second, cause, few):
    save_pictures(f"set/{first}", *few[:2]), save_pictures(f"set/{second}", *few[2:])
    assert cause in refusal("mnist", "--train", "set", "--test", "set")


def test_a_folder_that_is_no_label_is_not_scored(few):
    save_pictures("mine", few[2], ["photos"] * 12)
    assert "such as 'photos', have none in common" in refusal("mnist", "--test", "mine")


def test_a_lone_folder_of_images_is_no_label(few):
    save_pictures("set/images/{!s:.0}", *few[2:])
    assert load_images("set")[1] is None


@pytest.mark.parametrize("place", ["set/labels.csv", "set_labels.csv"])
@pytest.mark.parametrize("name", ["{}", "{}.png", "set\\{}.png"])
def test_a_file_gives_each_picture_its_label(place, name, few):
    save_pictures("set/{!s:.0}", *few[2:])
    lines = [f"{name.format(number)},{label}\n" for number, label in enumerate(few[3])]
    Path(place).write_text("".join(["file,label\n", *reversed(lines)]))
    assert all(map(np.array_equal, load_images("set"), few[2:]))
    Path(place).write_text("".join(lines[1:]))
    assert "no label for the image '0'" in refusal("convert", "set", "a.csv")


@linux_only
def test_links_are_followed_but_not_round_and_round(few):
    save_pictures("set", *few[2:])
    os.rename("set/7", "sevens"), os.symlink("../sevens", "set/7")
    assert_loads("set", *few[2:])
    for target, cause in ("..", "leads back"), ("again", "leads nowhere"), ("x", "leads nowhere"):
        os.symlink(target, "set/2/again")
        assert f"set/2/again: the link {cause}" in refusal("convert", "set", "a.csv")
        os.unlink("set/2/again")


def test_nothing_that_may_be_a_picture_is_passed_over(few):
    save_pictures("set", *few[2:])
    os.rename("set/7/0.png", "set/7/0")
    assert_loads("set", *few[2:])
    Path("set/8").mkdir(), Path("set/8/scans.pdf").write_text("%PDF-")
    assert "8: the subfolder holds files, but no pictures" in refusal("convert", "set", "a.csv")
    Path("set/8/IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    assert "save it as a PNG or JPEG" in refusal("convert", "set", "a.csv")
    result = run("predict", "set")
    assert (result.returncode, result.stdout.count(b"\n")) == (1, 12)
    assert b"IMG_1.HEIC" in result.stderr


def test_folders_are_listed_in_natural_order_without_clutter(tmp_path):
    pictures = ["2.png", "10.JPG", "a/1.webp", "B/1.bmp"]
    clutter = ["Thumbs.db", "notes.pdf", "._2.png", ".git/1.png", "__MACOSX/1.png", "model.h5"]
    for name in pictures + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(scan(tmp_path).images()) == [tmp_path / name for name in pictures]


def distances(*arguments):
    lines = output("predict", "-t", "full", "-k", 1, "--json", *arguments).splitlines()
    return {float(line.split(":")[1]) for line in lines if '"distance"' in line}


@pytest.mark.parametrize("kind", ["off-centre", "lit corners", "on white", "large"])
def test_queries_are_prepared_as_the_training_set_was(kind, few):
    images = np.roll(few[2], 3, axis=2)
    if kind == "lit corners":
        images[0, ::27, ::27] = 255
    images = 255 - images if kind == "on white" else images
    side = 90 if kind == "large" else 28
    save_pictures("set", images, few[3], lambda image: image.resize((side, side)))
    assert distances("--train", "set", "set") == {0}
    if kind != "large":
        np.savez("set.npz", x=images, y=few[3])
        assert distances("--train", "set.npz", "set") == {0}


def test_a_test_folder_follows_the_training_folder(few):
    shifted = np.roll(few[2], 4, axis=2)
    save_pictures("train", 255 - shifted, few[3]), save_pictures("test", shifted, few[3])
    assert output("mnist", "--train", "train", "--test", "test") == "full 1 12 12 0 0\n"


def save_bitmaps(pattern, images, labels):
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        path = Path(pattern.format(label=label, number=number))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, image, "%d", "", "\r\n")


@pytest.mark.parametrize(
    "name", ["{label}_{number}", "{label}/{label}_{number}", "{label}/img_{number}"]
)
def test_text_bitmaps(name, few):
    bits = np.pad(few[0] > 99, ((0, 0), (2, 2), (2, 2)))
    save_bitmaps(f"digits/trainingDigits/{name}.txt", bits, few[1])
    save_bitmaps(f"digits/testDigits/{name}.txt", bits[:1], few[1][:1])
    Path("digits/trainingDigits/README.txt").write_text("Digits")
    assert_loads("digits:train", bits, few[1])
    assert output("mnist", "--train", "digits", "--test", "digits") == "full 1 1 1 0 0\n"
    query = Path(f"digits/testDigits/{name}.txt".format(label=5, number=0))
    for source in (query, "digits/testDigits"):
        assert output("predict", "-k", 1, "--train", "digits", source) == f"{query}\t5\t1.00\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("00000\n00000\n0000\n", "line 3: the line has 4"),
        ("00200\n00000\n00000\n", "line 1: a text bitmap holds only 0 and 1"),
        ("00000\n00000\n", "not a text bitmap of 28x28"),
    ],
)
def test_a_damaged_bitmap_is_named(content, cause, few):
    save_bitmaps("set/{label}_{number}.txt", few[2] > 99, few[3])
    Path("set/7_0.txt").write_text(content)
    message = refusal("convert", "set", "a.csv")
    assert "7_0.txt" in message
    assert cause in message
