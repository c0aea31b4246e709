"""The files of tests/cases state their own right result, and mark the faulty line."""

from pathlib import Path

import pytest

from wavesmith.assembler import assemble
from wavesmith.checker.inputs import check
from wavesmith.repair.driver import fix

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.s"))
# Whether these go wrong depends on their LDS addresses.
WARNINGS = ("store_before_barrier", "lds_dma_counter")


def faults(source):
    return [finding for finding in check(source) if finding.severity != "note"]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    rows = path.read_text().split("\n")
    marked = [number for number, row in enumerate(rows, 1) if "; FAULT" in row]
    assert len(marked) == path.name.endswith(".bad.s")
    severity = "warning" if path.name.startswith(WARNINGS) else "error"
    found = faults(path)
    assert [(each.line, each.severity, each.kernel) for each in found] == [
        (line, severity, "k") for line in marked
    ]
    in_object = faults(assemble(path.read_text()).code())
    assert [(each.offset, each.kind, each.line) for each in in_object] == [
        (each.offset, each.kind, None) for each in found
    ]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_fix_changes_one_line_of_a_bad_case_and_none_of_a_good_one(path):
    fixed = fix(path)
    assert len(fixed.changes) == path.name.endswith(".bad.s")
    assert not fixed.remaining and not faults(bytes(fixed))
    as_object = fix(bytes(assemble(path.read_text()).code()))
    assert not faults(bytes(as_object))
    assert bytes(as_object) == bytes(assemble(bytes(fixed).decode()).code())
