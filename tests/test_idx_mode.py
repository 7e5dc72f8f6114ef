"""The Chicago program."""

import gzip
import json
from pathlib import Path

import numpy as np
import oracle
import pytest
from helpers import EXPECTED, IDX_NAMES, idx_bytes, output, refusal, write_idx

from digits_knn import _core, load_mnist

RESULTS = (EXPECTED / "mnist-results.txt").read_text().splitlines()


def expected_line(x, y, queries, labels, strategy="full", k=1, weights="uniform"):
    right = (oracle.predict(strategy, x, y, queries, k, weights) == labels).sum()
    wrong = len(labels) - right
    return f"{strategy} {k} {len(labels)} {right} {wrong} {100 * wrong / len(labels):g}\n"


@pytest.mark.parametrize("line", RESULTS[::7])
def test_result_lines(line):
    strategy, k, n, *_ = line.split()
    assert output("mnist", "-k", k, "-t", strategy, "-n", n) == line + "\n"


@pytest.mark.parametrize("n", [250, 10000])
def test_compare_gives_every_expected_count(n):
    found = json.loads(
        output("compare", "-t", ",".join(oracle.STRATEGIES), "-k", "1,2,3,5,10", "-n", n, "--json")
    )
    lines = {
        "{strategy} {k} {n} {correct} {0} {error:g}".format(n - row["correct"], **row)
        for row in found
    }
    assert lines == {line for line in RESULTS if line.split()[2] == str(n)}


def test_verbose():
    expected = (EXPECTED / "full-k1-n250-verbose.txt").read_text()
    assert output("mnist", "--type", "full", "--count", 250, "--verbose") == expected


@pytest.mark.parametrize("arguments", [[], ["-n", 0], ["-n", 10**12]])
def test_all_images_by_default(arguments):
    assert output("mnist", *arguments) == "full 1 10000 9691 309 3.09\n"


def test_the_type_is_printed_as_typed():
    assert output("mnist", "-t", "scaled2", "-n", 250) == "scaled2 1 250 246 4 1.6\n"


def test_random_is_repeatable_and_about_90_percent_wrong():
    first, again, other = (output("mnist", "-t", "random", "-v", "--seed", s) for s in (1, 1, 2))
    assert first == again != other
    assert 88 < float(first.split()[-1]) < 92


def test_threshold_and_weights(few):
    x, y, queries, labels = few
    folder = write_idx(few)
    expected = expected_line(255 * (x >= 200), y, 255 * (queries >= 200), labels, "binary")
    assert output("mnist", "-d", folder, "-t", "binary", "--threshold", 200) == expected
    expected = expected_line(*few, k=60, weights="distance")
    assert output("mnist", "-d", folder, "-k", 60, "--weights", "distance") == expected
    assert expected != expected_line(*few, k=60)


LAYOUTS = {
    "plain": [(str, bytes)],
    "gzip": [("{}.gz".format, gzip.compress)],
    "side by side": [(str, bytes), ("{}.gz".format, gzip.compress)],
    "gzip under a plain name": [(str, gzip.compress)],
    "plain under .gz": [("{}.gz".format, bytes)],
    "7-Zip": [(lambda name: name.replace("-idx", ".idx"), bytes)],
    "Kaggle": [("{0}/{0}".format, bytes), (lambda name: name.replace("-idx", ".idx"), bytes)],
    "Kaggle's folders alone": [("{0}/{0}".format, bytes)],
    "torchvision": [("MNIST/raw/{}".format, bytes)],
    "a prefix": [(lambda name: "kana-digits-" + name.replace("t10k", "test"), bytes)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_folders_as_people_have_them(layout, few):
    for rename, pack in LAYOUTS[layout]:
        write_idx(few, "data", rename, pack)
    assert output("mnist", "-d", "data") == expected_line(*few)
    assert all(map(np.array_equal, load_mnist("data"), few))


def test_several_sets_are_refused_with_the_candidates(few):
    for name in ("digits", "letters"):
        write_idx(few, rename=f"emnist-{name}-{{}}".format)
    message = refusal("mnist", "-d", "data")
    assert "emnist-digits-train-images" in message
    assert "emnist-letters-train-images" in message


def test_letters_and_qmnists_wide_labels(few):
    x, y, queries, labels = few
    assert output("mnist", "-d", write_idx([x, y + 17, queries, labels + 17])) == expected_line(
        *few
    )
    wide = [np.column_stack([classes, np.full((len(classes), 7), 999)]) for classes in (y, labels)]
    write_idx([x, wide[0], queries, wide[1]], "q", lambda n: n.replace("idx1-ubyte", "idx2-int"))
    assert output("mnist", "-d", "q") == expected_line(*few)


def test_other_sizes_work_unless_the_strategy_says_so(few):
    data = few[0][:, 4:24, 2:26], few[1], few[2][:, 4:24, 2:26], few[3]
    folder = write_idx(data)
    for strategy in ("full", "binary", "scale4"):
        assert output("mnist", "-d", folder, "-t", strategy) == expected_line(*data, strategy)
    assert "multiples of 7, not 20x24" in refusal("mnist", "-d", folder, "-t", "scale7")
    assert "needs 28x28" in refusal("mnist", "-d", folder, "-t", "elastic")
    assert "scale7" not in output("compare", "-d", folder)


IMAGES = np.zeros((60, 28, 28), np.uint8)
FAULTS = {
    "HTML page": (0, b"\n<!DOCTYPE html><html>"),
    "Git LFS pointer": (0, b"version https://git-lfs.github.com/spec/v1\noid sha256:0"),
    "is empty": (0, b""),
    "not an idx file": (0, b"1,2,3,4"),
    "cut short: its header promises": (0, idx_bytes(IMAGES)[:-99]),
    "is cut short": (0, gzip.compress(idx_bytes(IMAGES))[:-9]),
    "damaged": (0, gzip.compress(idx_bytes(IMAGES))[:-8] + bytes(8)),
    "holds labels, not images": (0, idx_bytes(IMAGES[:, 0, 0])),
    "holds images, not labels": (1, idx_bytes(IMAGES)),
    "59 images but 60 labels": (0, idx_bytes(IMAGES[1:])),
    "are of size 28x27": (0, idx_bytes(IMAGES[:, :, 1:])),
    "there are no images": (0, idx_bytes(IMAGES[:0])),
    "past the limit": (0, idx_bytes(IMAGES, (2**32 - 1, 28, 28))),
    "outside the limit": (0, idx_bytes(IMAGES, (1, 2**32 - 1, 2**32 - 1))),
    "holds more than": (0, gzip.compress(idx_bytes(IMAGES) + bytes(10**7))),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faults_are_refused_by_name(cause, few):
    number, content = FAULTS[cause]
    (write_idx(few) / IDX_NAMES[number]).write_bytes(content)
    message = refusal("mnist", "-d", "data")
    assert cause in message
    assert IDX_NAMES[number] in message
    with pytest.raises(ValueError, match=cause):
        load_mnist("data")


@pytest.mark.parametrize("name", IDX_NAMES)
def test_a_missing_file_is_named(name, few):
    (write_idx(few) / name).unlink()
    assert f"{name} is missing" in refusal("mnist", "-d", "data")


def test_a_missing_folder_and_too_large_a_k(few):
    assert "no such folder" in refusal("mnist", "-d", "absent")
    assert "found no idx files" in refusal("mnist", "-d", Path())
    message = refusal("mnist", "-d", write_idx(few), "-k", 61)
    assert f"{IDX_NAMES[0]}: k is 61, but there are only 60 training images" in message


@pytest.mark.parametrize(
    "option",
    ["-k=0", "-k0", f"-k{10**30}", "-n-1", "-j0", "-tfast", "--threshold=256", "--seed=-1"],
)
def test_wrong_options_exit_with_2(option):
    assert "Invalid value" in refusal("mnist", option, code=2)


def test_back_ends_are_forced_named_and_refused():
    for backend in ("portable", "avx2", "avx-vnni", "avx512", "neon", "neon-dot", "fast"):
        env = {"DIGITS_KNN_SIMD": backend}
        if backend in _core.available_backends():
            assert output("--version", env=env) == f"digits-knn {_core.VERSION} ({backend})\n"
            assert output("mnist", "-n", 250, env=env) == "full 1 250 247 3 1.2\n"
        else:
            assert "this CPU can only run" in refusal("mnist", env=env)
