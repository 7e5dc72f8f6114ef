"""The `predict` command."""

import json
import shutil
from pathlib import Path

import numpy as np
import oracle
import pytest
from helpers import ROOT, linux_only, output, refusal, run, table_rows, write_table
from PIL import Image

from digits_knn import KNNClassifier, load_images, read_picture


@pytest.fixture(autouse=True)
def _samples(_in_a_scratch_folder):
    shutil.copytree(ROOT / "samples", "samples")


SEVEN, THREE = str(Path("samples/seven.png")), str(Path("samples/three.jpg"))


def test_pictures_and_folders():
    assert (
        output("predict", THREE, "samples")
        == f"{THREE}\t3\t1.00\n{SEVEN}\t7\t1.00\n{THREE}\t3\t1.00\n"
    )


def test_the_drawn_forms_hardly_mislead_on_mnist(mnist):
    model = KNNClassifier(3, strategy="elastic").fit(*load_images("handwriting"))
    assert (model.predict(mnist[2]) != mnist[3]).sum() <= 55


def test_97_percent_of_peoples_own_pictures(shared):
    printed = run("predict", shared / "pictures").stdout.decode()
    lines = [line.split("\t") for line in printed.splitlines()]
    assert sum(Path(path).name[0] == digit for path, digit, _ in lines) >= 0.97 * 120


def test_json_has_the_librarys_neighbours():
    images, labels = load_images("handwriting")
    (answer,) = json.loads(output("predict", SEVEN, "--json", "-k", 4))
    model = KNNClassifier(4, strategy="elastic").fit(images, labels)
    (distances,), (indices,) = model.kneighbors(read_picture(SEVEN)[None])
    neighbours = [
        {"index": index, "label": labels[index], "distance": distance}
        for index, distance in zip(indices, distances, strict=True)
    ]
    assert answer == {"path": SEVEN, "digit": 7, "share": 1, "neighbours": neighbours}


@pytest.mark.parametrize(("encoding", "ink"), [("utf-8", "█"), ("ascii", "#")])
def test_explain_draws_the_digit_beside_its_neighbours(encoding, ink):
    env = {"PYTHONIOENCODING": encoding, "COLUMNS": "120"}
    _, titles, *drawing = output("predict", SEVEN, "--explain", env=env).splitlines()
    assert titles.count("7 at distance") == 3
    assert len(drawing) == 14
    assert all(
        ink in "".join(line[left : left + 28] for line in drawing) for left in (0, 30, 60, 90)
    )


def test_refused_files_do_not_stop_the_others():
    Image.new("L", (50, 50), 255).save("blank.png")
    Path("notes.png").write_text("hello")
    Path("empty").mkdir()
    result = run("predict", "empty", "blank.png", SEVEN, "notes.png", "absent.png", "absent.csv")
    assert (result.returncode, result.stdout.decode()) == (1, f"{SEVEN}\t7\t1.00\n")
    named = [line.split(": ")[1] for line in result.stderr.decode().splitlines()]
    assert named == ["empty", "blank.png", "notes.png", "absent.png", "absent.csv"]
    assert "blank picture" in refusal("predict", "blank.png", "--json")


@linux_only
def test_names_cannot_steer_the_terminal():
    shutil.copy(SEVEN, "a\x1b[2J\t\n.png")
    assert output("predict", "a\x1b[2J\t\n.png") == "a\\x1b[2J\\t\\n.png\t7\t1.00\n"
    assert "\x1b" not in refusal("predict", "absent\x1b.png")


@pytest.mark.parametrize(("side", "options"), [(28, ["-t", "full"]), (20, [])])
def test_a_kaggle_submission(side, options, few):
    x, queries = few[0][:, :side, :side], few[2][:, :side, :side]
    write_table(table_rows(x, few[1]), "train.csv")
    write_table([row[1:] for row in table_rows(queries, few[3])], "test.csv")
    assert output("predict", "--train", "train.csv", "test.csv", "-o", "out.csv", *options) == ""
    answers = oracle.predict("full", x, few[1], queries, 3)
    rows = "".join(f"{number},{label}\n" for number, label in enumerate(answers, 1))
    assert Path("out.csv").read_text() == f"ImageId,Label\n{rows}"
    printed = output("predict", "--train", "train.csv", "--test", "test.csv", *options)
    assert printed.startswith(f"test.csv:1\t{answers[0]}\t")


def test_the_share_is_the_winners(few):
    np.savez("train.npz", x=few[0], y=few[1])
    np.savez("test.npz", x=few[2])
    options = ["-t", "full", "-k", 7, "--weights", "distance", "--json"]
    answers = json.loads(output("predict", "--train", "train.npz", "test.npz", *options))
    shares = KNNClassifier(7, weights="distance").fit(*few[:2]).predict_proba(few[2])
    assert [answer["share"] for answer in answers] == list(shares.max(1))


def test_images_of_another_size_are_refused(few):
    np.savez("small.npz", x=few[0][:, 9:17, 9:17], y=few[1])
    assert "of size 8x8" in refusal("predict", "--train", "small.npz", SEVEN)
