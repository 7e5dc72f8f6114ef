"""What the name of a folder, a file or an array says about its contents."""

import re
from typing import Literal

Role = Literal["images", "labels"]

_PARTS = {
    **dict.fromkeys(("train", "training", "trn", "tr"), "train"),
    **dict.fromkeys(("test", "testing", "tst", "te", "eval", "evaluation"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "valid"),
}
_IMAGES = "x|images?|imgs?|data|features|inputs?|pixels"
_LABELS = "y|labels?|lbls?|targets?|class|classes"
_PART = "|".join(_PARTS)
# Words that people join without a sign, as in "xtrain" and "testset".
_JOINED = re.compile(rf"({_IMAGES}|{_LABELS})({_PART})|({_PART})({_IMAGES}|{_LABELS}|set)")


def words(name: str) -> list[str]:
    """In lower case. Signs, digits and capitals separate them."""
    pieces = re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+", name.replace("t10k", "test"))
    found: list[str] = []
    for piece in map(str.lower, pieces):
        joined = _JOINED.fullmatch(piece)
        found += filter(None, joined.groups()) if joined else [piece]
    return found


def part_of(name: str) -> str | None:
    """The part of a data set that the name stands for: "train", "test" or "valid"."""
    # Alone, a word as short as "te" is likelier a label.
    shortest = 2 if role_of(name) else 3
    parts = {_PARTS[word] for word in words(name) if word in _PARTS and len(word) >= shortest}
    return parts.pop() if len(parts) == 1 else None


def role_of(name: str) -> Role | None:
    roles = set(map(_role, words(name)))
    return "labels" if "labels" in roles else "images" if "images" in roles else None


def subject_of(name: str) -> list[str]:
    """The words that a file of images shares with its file of labels. Sizes are not among them."""
    sizeless = re.sub(r"\d+k? ?x ?\d+", "", name)
    return [_PARTS.get(word, word) for word in words(sizeless) if _role(word) is None]


def _role(word: str) -> Role | None:
    if re.fullmatch(_LABELS, word):
        return "labels"
    return "images" if re.fullmatch(_IMAGES, word) else None
