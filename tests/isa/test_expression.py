import re
import subprocess

import pytest

from wavesmith.errors import InputError
from wavesmith.isa.expression import evaluate

VALUES = {
    "1 + 2 * 3": 7,
    "1 + 2 << 3": 17,
    "1 | 2 + 1": 4,
    "6 & 3 ^ 1": 3,
    "8 - 2 - 1": 5,
    "-7 / 2": -3,
    "-7 % 2": -1,
    "-1 >> 60": 15,
    "1 << 63": -(1 << 63),
    "0xffffffffffffffff + 2": 1,
    "~0 + !0 + !5": 0,
    "0 ! 1": -2,
    "2 <= 2": -1,
    "2 <> 2": 0,
    "1 != 2": -1,
    "3 > 2 && 0 == 0 || 0": 1,
    "010 + 0b11 + 0X1F + 10UL": 52,
    "'a' + '\\n'": 107,
    "((4))": 4,
}


@pytest.mark.parametrize(("text", "value"), VALUES.items())
def test_value(text, value):
    assert evaluate(text) == value


@pytest.mark.needs("llvm-mc-22")
def test_llvm_mc_has_the_same_values():
    source = "".join(f".quad {text}\n" for text in VALUES)
    printed = subprocess.check_output(["llvm-mc-22", "-triple=amdgcn"], input=source, text=True)
    assert list(map(int, re.findall(r"\.quad\s+(\S+)", printed))) == list(VALUES.values())


def test_names_go_to_the_lookup_as_written():
    asked = []
    assert evaluate('. - 1b + "a b"@lo + k@rel32@hi + $x.y', asked.append) is None
    assert asked == [".", "1b", '"a b"@lo', "k@rel32@hi", "$x.y"]


def test_functions():
    assert evaluate("max(n, 2 + 3) * 2", {"n": 4}.get, {"max": max}) == 10
    assert evaluate("max(m, 1)", {"n": 4}.get, {"max": max}) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected an expression"),
        ("1 +", "expected an expression"),
        ("(1", r"expected '\)'"),
        ("1 2", "expected an operator"),
        ("1 / 0", "division by zero"),
        ("09", "not an integer"),
        ("1.5", "not an integer"),
        ("0x10000000000000000", "64 bits"),
        ('"open', "closing quote"),
        ("(" * 5000 + "1" + ")" * 5000, "nests deeper"),
        ("1||2&&3==4+5|6*(" * 5000, "nests deeper"),
        ("9" * 10_000, "not an integer"),
    ],
    ids=lambda value: value[:20],
)
def test_refusal(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text)
