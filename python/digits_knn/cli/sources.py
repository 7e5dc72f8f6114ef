"""The samples that `-d`, `--train` and `--test` select."""

import os
from pathlib import Path

from digits_knn.files.loading import load, load_idx_folder, split_part
from digits_knn.files.request import Request
from digits_knn.samples import Samples


def training_samples(folder: Path | None, train: str | None, label_column: str | None) -> Samples:
    if train is None:
        return load_idx_folder(folder, "train")
    return load(train, Request("train", label_column=label_column))


def test_samples(
    folder: Path | None, test: str | None, label_column: str | None, training: Samples
) -> Samples:
    """They are the training samples only where a part after the name asks for just that."""
    if test is None:
        samples, is_named = load_idx_folder(folder, "test"), False
    else:
        samples = load(test, Request("test", training, label_column))
        is_named = split_part(test)[1] is not None
    if not is_named and _are_one_set(samples, training):
        raise ValueError(
            f"{samples.name}: the test set would be the training set itself; name another, use "
            f"`compare --leave-one-out`, or ask for it with :{samples.part or 'train'} after "
            "the test set's name"
        )
    _check_labels_meet(samples, training)
    return samples


def _are_one_set(one: Samples, other: Samples) -> bool:
    alike = (one.part, len(one)) == (other.part, len(other))
    return alike and os.path.samefile(one.files[0], other.files[0])


def _check_labels_meet(test: Samples, training: Samples) -> None:
    """Words that the other set never uses were not labels, or are another kind of label."""
    ours, theirs = test.required_labels(), training.required_labels()
    has_words = isinstance(ours[0], str) or isinstance(theirs[0], str)
    if has_words and set(map(str, ours)).isdisjoint(map(str, theirs)):
        raise ValueError(
            f"{test.name}: its labels, such as {ours[0]!r}, have none in common with those "
            f"of {training.name}, such as {theirs[0]!r}"
        )
