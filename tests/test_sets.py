"""Which set of a source is read, where its labels are, and which sources are refused."""

import bz2
import gzip
import lzma
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import sklearn.datasets
from helpers import idx_bytes, output, refusal, table_rows, write_idx, write_table
from numpy.testing import assert_array_equal

from digits_knn import load_images, load_mnist


def assert_loads(path, images, labels):
    for found, expected in zip(load_images(path), (images, labels), strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "names",
    [
        "X_train Y_train X_test Y_test",
        "trainX trainY testX testY",
        "xtrain ytrain xvalid yvalid",
        "Xtr ytr Xte yte",
        "x y x_val y_val",
        "train_data train_labels test_data test_labels",
        "train train_targets test test_targets",
    ],
)
def test_an_archives_two_sets_under_any_usual_names(names, few):
    np.savez("a.npz", **dict(zip(names.split(), few, strict=True)), classes=np.arange(10))
    assert_loads("a.npz:train", *few[:2])
    assert_loads("a.npz:test", *few[2:])
    assert "add :train or :" in refusal("convert", "a.npz", "b.csv")


@pytest.mark.parametrize(
    "names",
    [
        "data labels",
        "arr_1 arr_0",
        "Bilder Ziffern",
        "X target",
        "x class_ids",
        "x y_train",
        "x_train labels",
    ],
)
def test_an_archives_labels_are_found_by_name_or_shape(names, few):
    np.savez("a.npz", **dict(zip(names.split(), few[:2], strict=True)), ids=np.arange(60), side=28)
    assert_loads("a.npz", *few[:2])


def test_no_array_is_made_the_labels_or_left_behind_in_silence(few):
    np.savez("a.npz", x=few[0], weights=few[1])
    assert_loads("a.npz", few[0], None)
    np.savez("a.npz", train=few[0], test=few[0][::-1], labels=few[1])
    assert_loads("a.npz:test", few[0][::-1], None)
    np.savez("a.npz", few[0], few[1][1:])
    assert "60 images but 59 labels" in refusal("convert", "a.npz", "b.csv")
    with open("a.npy", "wb") as file:
        np.save(file, few[0]), np.save(file, few[1])
    assert "more follows the first array" in refusal("convert", "a.npy", "b.csv")


def test_an_array_that_is_laid_out_like_a_table(few):
    np.save("a.npy", np.c_[few[0].reshape(60, -1) / 255, few[1]])
    assert all(map(np.array_equal, load_images("a.npy", label_column="last"), few))


def test_scikit_learns_bunch():
    digits = sklearn.datasets.load_digits()
    np.savez("a.npz", **digits)
    assert_loads("a.npz", digits.images, digits.target)


def test_arrays_that_could_be_mistaken_are_named(few):
    np.savez("four.npz", *few)
    np.savez("two.npz", x=few[0], fine=few[1], coarse=few[1] // 5)
    assert "arr_2 (12, 28, 28)" in refusal("convert", "four.npz", "b.csv")
    assert "fine (60,), coarse (60,)" in refusal("convert", "two.npz", "b.csv")


@pytest.mark.parametrize("name", ["a.npz", "a.csv", "a.in", "a.idx"])
def test_the_test_set_is_the_training_set_only_on_request(name):
    output("convert", "mnist:test", name, "-n", 12)
    options = "mnist", "--train", name, "--test"
    assert "the training set itself" in refusal(*options, Path(name).absolute())
    assert "holds only one set" in refusal(*options, f"{name}:test")
    assert output(*options, f"{name}:train") == "full 1 12 12 0 0\n"


def test_one_part_never_stands_in_for_the_other(few):
    np.savez("a.npz", x_train=few[0], y_train=few[1])
    assert "but no test set" in refusal("mnist", "--test", "a.npz")
    assert "the training set itself" in refusal("mnist", "--train", "mnist:test")


def save(name, array):
    if name.endswith((".npy", ".npz")):
        (np.save if name.endswith("y") else np.savez)(name, array)
    else:
        rows = pd.DataFrame(array.reshape(len(array), -1), np.arange(len(array))[::-1])
        rows.to_csv(name, index="indexed" in name, header="indexed" in name or "head" in name)


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("kmnist-{}-imgs.npz", "kmnist-{}-labels.npz"),
        ("X_{}.npy", "y_{}.npy"),
        ("X_{}_scaled.npy", "y_{}.npy"),
        ("{}ing_images.npy", "{}_labels.npy"),
        ("{}.npy", "{}_labels.txt"),
        ("{}Images 60k x 784.csv", "{}Label 60k x 1.csv"),
        ("x_{}_head.csv.gz", "y_{}_head.csv.gz"),
        ("x_{}_indexed.csv", "y_{}_indexed.csv"),
    ],
)
def test_labels_in_a_file_beside(images, labels, few):
    names = [name.format(part) for part in ("train", "test") for name in (images, labels)]
    for name, array in zip(names, few, strict=True):
        save(name, array)
    assert_loads(names[0], *few[:2])
    assert_loads(names[2], *few[2:])


def test_labels_beside_that_do_not_fit_are_refused_but_do_not_stop_predict(few):
    save("x.npy", few[2]), save("y.npy", few[1])
    assert "12 images but 60 labels in y.npy" in refusal("convert", "x.npy", "b.csv")
    assert output("predict", "-t", "sum", "x.npy").count("\n") == 12
    save("x_2.csv", few[2]), Path("y_2.csv").write_text("5,1\n" * 12)
    assert "y_2.csv: has ids, but x_2.csv has none" in refusal("convert", "x_2.csv", "b.csv")
    for text, cause in ("1,2,3\n", "row 1: expected a label on"), ("NaN\n" + "1\n" * 11, "NaN"):
        Path("y_2.csv").write_text(text)
        assert cause in refusal("convert", "x_2.csv", "b.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("index", [False, True])
def test_a_list_of_labels_as_programs_save_it(encoding, separator, index, few):
    labels = np.array(["Ankle boot", "Bag", "Shirt, long"])[few[3] % 3]
    save("x.npy", few[2])
    pd.Series(labels).to_csv("y.csv", sep=separator, encoding=encoding, index=index)
    assert_loads("x.npy", few[2], labels)


def test_a_list_of_labels_is_read_by_its_names(few):
    save("x.npy", few[2])
    table = pd.DataFrame({"Class": few[3], "note": "sure", "id": range(1, 13)})
    Path("y.csv").write_text("My labels\n\n" + table.to_csv(index=False))
    assert_loads("x.npy", *few[2:])
    for broken in table[["id"]], table.assign(Class=None):
        broken.to_csv("y.csv", index=False)
        assert "y.csv" in refusal("convert", "x.npy", "b.csv")


def test_labels_follow_their_ids(few):
    pd.DataFrame(few[2].reshape(12, -1), range(5, 17)).to_csv("x.csv")
    pd.Series(few[3], range(5, 17))[::-1].to_csv("y.csv")
    assert_loads("x.csv", *few[2:])


def test_labels_that_other_images_could_claim_are_not_taken(few):
    save("x_noisy.npy", few[2]), save("x_clean.npy", few[2]), save("y.npy", few[3])
    assert_loads("x_noisy.npy", few[2], None)


def test_a_pixel_is_not_taken_for_the_label_where_a_file_has_the_labels(few):
    pixels = np.c_[few[1] // 2 + 1, np.zeros((60, 49), int)]
    save("x.csv", pixels), save("y.csv", few[1])
    assert "one of its columns or those in y.csv" in refusal("convert", "x.csv", "b.csv")
    assert all(map(np.array_equal, load_images("x.csv", "none"), (pixels, few[1])))


def test_idx_in_a_folder_for_each_part(few):
    write_idx(few, rename=lambda name: f"{'train' if 'train' in name else 'test'}/{name}")
    assert all(map(np.array_equal, load_mnist("data"), few))


def test_idx_finds_its_own_labels_and_no_others(few):
    names = ["set.idx", "set.idx.gz", "run_1.idx", "run-1.idx", "MyImages.idx", "a-images.idx"]
    for start, name in enumerate(names):
        np.savez("a.npz", x=few[0][start:], y=few[1][start:])
        output("convert", "a.npz", name)
    for start, name in enumerate(names):
        assert_loads(name, few[0][start:], few[1][start:])
    assert "labels of a-images.idx" in refusal("convert", "a.npz", "a.idx", "--force")
    Path("run.1.idx").write_bytes(idx_bytes(few[2]))
    assert_loads("run.1.idx", few[2], None)


def test_idx_in_a_wrapper_with_only_the_images_unpacked(few):
    folder = write_idx(few, "outer/inner", "{}.gz".format, gzip.compress)
    (folder / "train-images-idx3-ubyte").write_bytes(idx_bytes(few[0]))
    assert all(map(np.array_equal, load_mnist("outer"), few))


def test_emnist_is_turned_upright_and_back(few):
    stored = [array.swapaxes(1, 2) if array.ndim == 3 else array for array in few]
    write_idx(stored, rename=lambda name: "emnist-digits-" + name.replace("t10k", "test"))
    assert all(map(np.array_equal, load_mnist("data"), few))
    write_table(table_rows(*stored[2:])[1:], "emnist-digits-test.csv")
    assert_loads("emnist-digits-test.csv", *few[2:])
    assert_loads(shutil.copy("emnist-digits-test.csv", "emnist-digits-test (1).csv"), *few[2:])
    output("convert", "data:test", "emnist-mine-images-idx3-ubyte")
    assert Path("emnist-mine-images-idx3-ubyte").read_bytes() == idx_bytes(stored[2])
    output("convert", "data:test", "emnist-mine-test.csv")
    assert_loads("emnist-mine-test.csv", *few[2:])


def test_other_formats_are_refused_by_name(few):
    table = Path(write_table(table_rows(*few[2:]))).read_bytes()
    scipy.io.savemat("MATLAB", {"x": few[0]}, appendmat=False)
    sklearn.datasets.dump_svmlight_file(
        few[0].reshape(60, -1) / 255, few[1] * 1.0, "libsvm", comment="digits"
    )
    for kind in ("zip", "tar"):
        shutil.move(shutil.make_archive("packed", kind, base_dir="table.csv"), kind)
    contents = [(name, Path(name).read_bytes()) for name in ("MATLAB", "libsvm", "zip", "tar")]
    contents += [("pickle", gzip.compress(pickle.dumps(few, version))) for version in range(6)]
    contents += [("xz", lzma.compress(table)), ("bzip2", bz2.compress(table))]
    contents += [("Parquet", b"PAR1\x15\x04"), ("HDF5", b"\x89HDF\r\n\x1a\n")]
    for word, content in contents:
        Path("a.data").write_bytes(content)
        with pytest.raises(ValueError, match=f"a.data: the file is .*{word}.*; "):
            load_images("a.data")
    assert "HDF5" in refusal("predict", "a.data")
