"""A learned policy: a network with one hidden layer, whose output is added to a gap's score.

Its file is text. After a line with the format's version, each line is a name and one integer for
each hidden unit. `bias` and `output` are required; a feature without a line counts for nothing.
"""

from __future__ import annotations

import os
from typing import Final

from wavesmith.errors import InputError
from wavesmith.files import read_text
from wavesmith.regalloc.eviction_features import FEATURES, ONE

SHIPPED: Final = "learned.policy"
ROWS: Final[tuple[str, ...]] = (*FEATURES, "bias", "output")
LARGEST_WEIGHT: Final = 16 * ONE
_MAGIC: Final = "wavesmith-policy"
_VERSION: Final = "1"
_MOST_UNITS: Final = 64
_SHIFT: Final = 8  # divides by ONE
_LOADED: Final[list[Network]] = []  # the shipped one, once a kernel has spilled


class Network:
    def __init__(self, rows: list[list[int]]) -> None:
        """`rows` follow `ROWS`."""
        self.rows = rows

    def weigh(self, features: list[int]) -> int:
        sums = [bias * ONE for bias in self.rows[-2]]
        for index, feature in enumerate(features):
            if feature:
                row = self.rows[index]
                for unit in range(len(sums)):
                    sums[unit] += feature * row[unit]
        outputs = self.rows[-1]
        total = 0
        for unit in range(len(sums)):
            if sums[unit] > 0:
                total += (sums[unit] >> _SHIFT) * outputs[unit]
        return total >> _SHIFT


def format_network(network: Network, note: str) -> str:
    lines = [f"{_MAGIC} {_VERSION}", *[f"# {line}" for line in note.splitlines()]]
    for name, row in zip(ROWS, network.rows, strict=True):
        if any(row) or name not in FEATURES:
            lines.append(name.ljust(16) + "".join([f" {weight:5}" for weight in row]))
    return "\n".join(lines) + "\n"


def shipped_network() -> Network:
    import wavesmith  # a compiled module does not know its own file

    if not _LOADED:
        folder = os.path.join(os.path.dirname(wavesmith.__file__), "regalloc")
        _LOADED.append(read_network(os.path.join(folder, SHIPPED)))
    return _LOADED[0]


def read_network(path: str) -> Network:
    lines: list[tuple[int, list[str]]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = line.partition("#")[0].lower().split()
        if words:
            lines.append((number, words))
    if not lines or lines[0][1][0] != _MAGIC:
        raise InputError(f"this is not an eviction policy, which starts with '{_MAGIC}'", 0, path)
    if lines[0][1][1:] != [_VERSION]:
        raise InputError(f"only version {_VERSION} of the format can be read", lines[0][0], path)
    rows: dict[str, list[int]] = {}
    units = len(lines[-1][1]) - 1
    for number, words in lines[1:]:
        if words[0] not in ROWS or words[0] in rows:
            fault = "has two lines" if words[0] in rows else "is not a feature"
            raise InputError(f"{words[0][:40]!r} {fault}", number, path)
        if len(words) - 1 != units or not 0 < units <= _MOST_UNITS:
            fault = f"all lines must have the same number of weights, from 1 to {_MOST_UNITS}"
            raise InputError(fault, number, path)
        rows[words[0]] = [_read_weight(word, number, path) for word in words[1:]]
    for name in ROWS[-2:]:
        if name not in rows:
            raise InputError(f"the line '{name}' is missing", 0, path)
    return Network([rows.get(name, [0] * units) for name in ROWS])


def _read_weight(word: str, line: int, path: str) -> int:
    digits = word.removeprefix("-")
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) <= LARGEST_WEIGHT):
        wanted = f"a whole number from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}"
        raise InputError(f"a weight is {wanted}, not {word[:40]!r}", line, path)
    return int(word)
