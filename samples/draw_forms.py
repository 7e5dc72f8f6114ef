"""Draw the examples that are added to MNIST: `python samples/draw_forms.py`.

Each form in `forms.py` is drawn many times by `pen.py`, and normalised as any picture is. A drawn
digit is left out if it is among the `BERTH` nearest to an MNIST training image of another label.
"""

from collections.abc import Iterator
from contextlib import suppress

import forms
import numpy as np
import pen

from digits_knn import KNNClassifier, load_mnist
from digits_knn.arrays import to_images
from digits_knn.files import saving
from digits_knn.files.atomic import write_whole
from digits_knn.files.loading import DRAWN_FORMS, OTHER_MARKS
from digits_knn.pictures import decode, find_writing
from digits_knn.samples import DIGIT_SHAPE, Samples

COPIES_OF_A_DIGIT, COPIES_OF_ANOTHER_MARK = 150, 100
# The least power of two at which cross-validation on MNIST's training set errs on 0.5% or fewer.
BERTH = 16


def copies(name: str, form: str, count: int) -> Iterator[np.ndarray]:
    # Seeded by its name, so that a new form changes no other.
    random = np.random.default_rng(list(name.encode()))
    for _ in range(count):
        with suppress(ValueError):  # Such as a square that is taken for an empty box.
            page = find_writing(decode(pen.draw(pen.strokes(form, random), random)))
            yield np.frombuffer(page.sheet.whole, np.uint8).reshape(DIGIT_SHAPE)


def drawn(named: dict[str, str], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The images, and the name of each one's form."""
    pairs = [(image, name) for name, form in named.items() for image in copies(name, form, count)]
    images, names = zip(*pairs, strict=True)
    return np.array(images), np.array(names)


def harmless(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The numbers of the drawn digits that keep clear of MNIST's other digits."""
    x, y, _, _ = load_mnist()
    every_label = np.concatenate([y, labels])
    model = KNNClassifier(BERTH, strategy="elastic").fit(np.concatenate([x, images]), every_label)
    nearest = model.kneighbors(return_distance=False)[: len(x)]
    misleading = nearest[every_label[nearest] != y[:, None]] - len(x)
    return np.setdiff1d(np.arange(len(images)), misleading)


if __name__ == "__main__":
    images, names = drawn(forms.DIGITS | forms.RUNNING, COPIES_OF_A_DIGIT)
    labels = np.array([int(name[0]) for name in names])
    kept = harmless(images, labels)
    digits = Samples("forms", to_images(images[kept]), labels[kept].tolist())
    write_whole(saving.encode(digits, DRAWN_FORMS), force=True)

    images, names = drawn(forms.OTHERS, COPIES_OF_ANOTHER_MARK)
    others = Samples("others", to_images(images), [0] * len(images))
    write_whole(saving.encode(others, OTHER_MARKS), force=True)
