"""The `read` command, and what `predict` leaves to it."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import linux_only, output, refusal, run
from PIL import Image
from writing import on_paper, written

from digits_knn import read_numbers

BLUE, ORANGE = (0x00, 0x60, 0xC0), (0xD5, 0x5E, 0x00)


def save(text, name, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    on_paper(written(text, **options)).save(name)
    return str(Path(name))


def test_one_picture_prints_its_lines():
    assert output("read", save("3.5 -12\n2026", "page.png")) == "3.5 -12\n2026\n"


def test_several_pictures_are_named():
    later, first = save("7\n80", "scans/10.png"), save("45", "scans/2.jpg")
    expected = f"{first}\t45\n{later}\t7\n{later}\t80\n"
    assert output("read", "scans") == output("read", first, later) == expected


def test_json_is_the_librarys_reading():
    (found,) = json.loads(output("read", "--json", save("3.5 -12\n2026", "page.png")))
    reading = read_numbers("page.png")
    assert (found["path"], found["text"]) == ("page.png", "3.5 -12\n2026")
    assert found["confidence"] == pytest.approx(reading.confidence, abs=1e-4)
    numbers = found["numbers"]
    assert [(n["text"], n["line"]) for n in numbers] == [("3.5", 1), ("-12", 1), ("2026", 2)]
    assert [tuple(n["box"]) for n in numbers] == [n.box for n in reading.numbers]
    digits = [(str(d["digit"]), tuple(d["box"])) for n in numbers for d in n["digits"]]
    assert digits == [(digit.text, digit.box) for digit in reading.digits]


def test_a_table_has_a_row_for_each_line_and_no_formula():
    assert output("read", save("-12 5\n-3.5", "=page.png"), "-o", "out.csv") == ""
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert rows[0] == ["path", "line", "text", "confidence"]
    assert [row[:3] for row in rows[1:]] == [
        ["'=page.png", "1", "'-12 5"],
        ["'=page.png", "2", "-3.5"],
    ]
    assert all(0.5 < float(row[3]) <= 1 for row in rows[1:])


def test_doubtful_numbers_are_drawn_in_another_colour():
    assert output("read", save("20 6X3", "page.png"), "--annotate", "out.png") == "20 6?3\n"
    drawn = Image.open("out.png")
    assert drawn.size == Image.open("page.png").size
    boxes = [number.box for number in read_numbers("page.png").numbers]
    assert [drawn.getpixel((box.right + 2, box.bottom)) for box in boxes] == [BLUE, ORANGE]


def test_nothing_is_written_over():
    before = Path(save("20", "page.png")).read_bytes()
    Path("out.csv").write_text("mine")
    assert "--force" in refusal("read", "page.png", "-o", "out.csv")
    assert "is an input" in refusal("read", "page.png", "--annotate", "page.png", "--force")
    assert (Path("page.png").read_bytes(), Path("out.csv").read_text()) == (before, "mine")


@pytest.mark.parametrize(
    "options", [["b.png", "--annotate", "out.png"], ["--annotate", "out.jpg"], ["-o", "out.png"]]
)
def test_wrong_options(options):
    assert options[-2] in refusal("read", "a.png", *options, code=2)


def test_refused_pictures_do_not_stop_the_others():
    Image.new("L", (50, 50), 255).save("blank.png")
    Path("notes.png").write_text("hello")
    Path("empty").mkdir()
    names = [
        "empty",
        "blank.png",
        save("20", "a.png"),
        "notes.png",
        "absent.png",
        save("H", "h.png"),
    ]
    result = run("read", *names)
    assert (result.returncode, result.stdout) == (1, b"a.png\t20\n")
    causes = ["no pictures", "blank", "not a picture", "No such file", "no digit"]
    for line, cause in zip(result.stderr.decode().splitlines(), causes, strict=True):
        assert cause in line


@linux_only
def test_a_pipe_and_a_name_that_steers_the_terminal():
    name = save("20", "a\x1b[2J.png")
    printed = output("read", name, "/dev/stdin", stdin=Path(name).read_bytes())
    assert printed == "a\\x1b[2J.png\t20\n/dev/stdin\t20\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3268", "several digits"),
        ("3\n7", "several digits"),
        ("H", "no digit"),
        ("-3", "other marks"),
    ],
)
def test_predict_refuses_what_is_not_one_digit(text, cause):
    assert cause in refusal("predict", save(text, "a.png"))


def test_predict_refuses_a_digit_in_doubt(mnist):
    for number, image in enumerate(mnist[2][:1000]):
        Image.fromarray(image).save(f"{number}.png")
    result = run("predict", ".")
    unclear = result.stderr.decode().count("unclear digit")
    assert 0 < unclear <= 15
    answers = [line.split("\t") for line in result.stdout.decode().splitlines()]
    assert sum(mnist[3][int(Path(path).stem)] == int(digit) for path, digit, _ in answers) >= 980


def test_with_another_training_set_predict_refuses_only_several_digits():
    for letter in "HX":
        save(letter, f"letters/{letter}/1.png")
    options = ["predict", "--train", "letters", "-k", 1]
    assert output(*options, save("X", "x.png", height=70)) == "x.png\tX\t1.00\n"
    assert "`digits-knn read`" in refusal(*options, save("32", "a.png"))


def test_predict_answers_any_row_of_a_table():
    np.savez("noise.npz", x=np.random.default_rng(0).integers(0, 256, (3, 28, 28), np.uint8))
    assert len(output("predict", "noise.npz").splitlines()) == 3


def test_also_teaches_both_commands():
    for height in (40, 60):
        save("H", f"mine/4/{height}.png", height=height)
    assert output("read", save("5H2", "a.png"), "--also", "mine") == "542\n"
    assert output("predict", save("H", "h.png"), "--also", "mine").startswith("h.png\t4\t")
    with_mnist = ["--also", "mine", "--train", "mnist:train"]
    assert output("predict", "h.png", *with_mnist).startswith("h.png\t4\t")


def test_one_example_outvotes_the_bundled_ones():
    save("1", "mine/7/a.png")
    arguments = ["predict", save("1", "a.png"), "--also", "mine"]
    assert output(*arguments).startswith("a.png\t7\t")
    assert output(*arguments, "--weights", "uniform").startswith("a.png\t1\t")


@pytest.mark.parametrize("command", ["read", "predict"])
@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ("mine/h/1.png", "'h' is not named for a digit"),
        ("mine/1.png", "subfolder"),
        ("b.png", "no such folder"),
    ],
)
def test_a_wrong_also_folder_is_refused(command, example, cause):
    save("4", example)
    assert cause in refusal(command, save("4", "a.png"), "--also", "mine")


def test_peoples_cheques(shared):
    folder = shared / "handwriting"
    rows = csv.reader((folder / "labels.tsv").read_text().splitlines(), delimiter="\t")
    labels = {file: label for file, label, _ in rows if "cheques" in file}
    readings = json.loads(run("read", "--json", *labels, cwd=folder).stdout)
    right = [r for r in readings if re.sub(r"\D", "", r["text"]) == labels[r["path"]]]
    assert len(right) >= 0.8 * len(labels)
