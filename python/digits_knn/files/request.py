"""What is wanted of a source, and which of its sets that is."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from digits_knn.samples import Samples

PARTS = {"train": "training", "test": "test", "valid": "validation"}


class Request(NamedTuple):
    part: str | None = None
    """The part that the set is to play, where the source has several."""
    training: Samples | None = None
    """The images that these are to be compared with."""
    label_column: str | None = None
    wants_labels: bool = True
    is_named: bool = False
    """Whether the user put the part after the source's name."""

    def choose(self, parts: Collection[str | None], source: Path) -> str | None:
        """One of the source's `parts`. None stands for a set that is not called anything."""
        if self.part in parts and (self.part or len(parts) == 1):
            return self.part
        if self.part is None and len(parts) == 1:
            return next(iter(parts))
        if self.part == "test" and "valid" in parts:
            return "valid"
        if None in parts and (self.part == "train" or (len(parts) == 1 and not self.is_named)):
            return None
        held = [part for part in PARTS if part in {part or "train" for part in parts}]
        if set(parts) == {None}:
            raise ValueError(f"{source}: holds only one set; name it without :{self.part}")
        sets = " and ".join(f"a {PARTS[part]}" for part in held)
        lack = f", but no {PARTS[self.part]} set" if self.part else ""
        choices = " or ".join(f":{part}" for part in held)
        raise ValueError(f"{source}: holds {sets} set{lack}; add {choices} to the name")
