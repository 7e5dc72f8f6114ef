"""The CS1010 program."""

import gzip
import re
from pathlib import Path

import oracle
import pytest
from helpers import EXPECTED, course_text, output, refusal

from digits_knn import load_images


def expected_output(x, y, queries, labels, k=5):
    answers = oracle.predict("binary", x, y, queries, min(k, len(x)))
    lines = "".join(f"{a} {b}\n" for a, b in zip(labels, answers, strict=True))
    return f"{lines}{100 * (labels == answers).mean():.4f}\n"


@pytest.fixture
def texts(few):
    return course_text(*few[:2]), course_text(*few[2:])


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    output("convert", "mnist:train", folder / "train60000.in")
    output("convert", "mnist:test", folder / "test10000.in")
    return folder


def test_all_of_mnist(whole):
    joined = (whole / "train60000.in").read_bytes() + (whole / "test10000.in").read_bytes()
    assert output(stdin=joined).encode() == (EXPECTED / "60000-10000.out").read_bytes()


def test_the_courses_own_files(shared, whole):
    inputs = {path.name: path for path in [*shared.glob("cs1010/inputs/*"), *whole.iterdir()]}
    outputs = sorted(shared.glob("cs1010/outputs/*.out"))
    assert len(outputs) == 20
    for path in outputs:
        sizes = re.fullmatch(r"(\d+)-(\d+)", path.stem)
        names = [f"train{sizes[1]}", f"test{sizes[2]}"] if sizes else [path.stem]
        joined = b"".join(inputs[f"{name}.in"].read_bytes() for name in names)
        assert output(stdin=joined).encode() == path.read_bytes(), path.name


FORMS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "tabs and spaces": lambda text: text.replace("\n", " \t\n\t  ").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "05": lambda text: re.sub(r"(?m)^\d$", r"0\g<0>", text).encode(),
    "+5": lambda text: re.sub(r"(?m)^\d+$", r"+\g<0>", text).encode(),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "mark without final newline": lambda text: text.rstrip().encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(form, texts, few):
    train, test = map(FORMS[form], texts)
    Path("train.in").write_bytes(train)
    Path("test.in").write_bytes(test)
    expected = expected_output(*few)
    assert output(stdin=train + test) == expected
    assert output("text", "train.in", "test.in") == expected
    images, labels = load_images("test.in")
    assert (images == 255 * (few[2] >= 50)).all()
    assert (labels == few[3]).all()


def test_k_with_and_without_the_command(texts, few):
    for arguments in (["-k", 2], ["text", "-k2", "-"]):
        assert output(*arguments, stdin="".join(texts).encode()) == expected_output(*few, k=2)


@pytest.mark.parametrize("rows", [[0], [0, 1, 2], [1, 2, 2, 3]])
def test_few_training_samples_all_vote_and_duplicates_count(rows, few):
    data = few[0][rows], few[1][rows], *few[2:]
    text = course_text(*data[:2]) + course_text(*data[2:])
    assert output(stdin=text.encode()) == expected_output(*data)


@pytest.mark.parametrize(
    ("line", "replacement", "place", "cause"),
    [
        (5, "." * 27, 5, "row 3 of sample 1 has 27 characters"),
        (5, "." * 29, 5, "has 29 characters"),
        (5, "." * 100_000, 5, "characters, not 28"),
        (5, "...x" + "." * 24, 5, "'x' in column 4"),
        (5, "\x1b" + "." * 27, 5, "'\\u{1b}' in column 1"),
        (5, "", 31, "is a row missing"),
        (31, "10", 31, "label from 0 to 9"),
        (31, "-1", 31, "label from 0 to 9"),
        (1, "0", 1, "positive count"),
        (1, str(10**12), 1, "past the limit"),
        (1, str(10**30), 1, "past the limit"),
        (1, "61", 1742, "sample 61 of 61"),
        (1, "59", 1714, "more training samples than their count"),
        (1742, "13", 2090, "ends after 12 of the 13 samples"),
        (1742, "11", 2062, "after the 11 test samples"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_faults_are_refused_with_their_line(line, replacement, place, cause, texts):
    lines = "".join(texts).splitlines()
    lines[line - 1] = replacement
    Path("bad.in").write_bytes("\r\n".join(lines).encode())
    message = refusal("text", "bad.in")
    assert f"bad.in, line {place}: " in message
    assert cause in message
    if line > 1:
        with pytest.raises(ValueError, match=f"bad.in, line {place}: "):
            load_images("bad.in:train")


def test_the_line_is_counted_in_the_file_at_fault(texts):
    Path("train.in").write_text(texts[0])
    Path("test.in").write_text(texts[1].replace(".", "o", 1))
    assert "test.in, line 3: " in refusal("text", "train.in", "test.in")


def test_missing_input_is_named(texts):
    assert "the test samples are missing" in refusal(stdin=texts[0].encode())
    assert "standard input, line 1: the input is empty" in refusal()
    assert "absent.in: " in refusal("text", "absent.in")
