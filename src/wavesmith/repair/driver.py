"""Mend errors and warnings, and with `tighten` relax what is needless.

We check, edit the text, and check again until nothing more can be mended. A code object takes the
same way, through its disassembly.

Ensures: only waits, nops and the like are added, changed or removed, and every branch and address
         still leads where it did. No wait that may order memory is weakened.
Checker:  checker.inputs.check
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.explain import findings_of
from wavesmith.checker.fault import NEEDLESS
from wavesmith.checker.finding import Finding
from wavesmith.checker.inputs import Reader, Source, read_source, working_on
from wavesmith.checker.unit import Unit
from wavesmith.codeobject.bundle import find_code_objects
from wavesmith.codeobject.listing import FIXED_DISTANCE
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, Unsupported
from wavesmith.repair import edits
from wavesmith.repair.goals import goals_of
from wavesmith.repair.text import Change, Text

_MOST_ROUNDS: Final = 16


class Fixed:
    """`bytes(fixed)` is the new file, of the same kind as the old one."""

    def __init__(self, data: bytes, changes: list[Change], remaining: list[Finding]) -> None:
        self.data = data
        self.changes = changes  # for a code object, to its disassembly
        self.remaining = remaining  # errors and warnings, at their places in the new file

    def __bytes__(self) -> bytes:
        return self.data

    def __repr__(self) -> str:
        return f"<fixed file; changes: {len(self.changes)}, faults left: {len(self.remaining)}>"


def fix(
    source: Source,
    target: str = "",
    include_dirs: list[str] | None = None,
    defines: dict[str, int] | None = None,
    wave_size: int = 0,
    tighten: bool = False,
) -> Fixed:
    """The arguments are those of `check`. Raises Unsupported if the code cannot safely move."""
    reader = Reader(target, include_dirs, defines, wave_size)
    contents, file = read_source(source)
    with working_on(file):
        if isinstance(contents, bytes):
            return _fix_object(contents, file, reader, tighten)
        session = _Session(contents, file, reader)
        session.run(tighten)
        return Fixed(str(session.text).encode(), session.text.changes(), session.remaining)


class _Session:
    def __init__(self, source: str, file: str, reader: Reader) -> None:
        self.file = file
        self.reader = reader
        self.text = Text(source)
        self.unit = reader.assembly(source, file)
        self.goals = goals_of(self.unit, self.text)
        self.remaining: list[Finding] = []

    def run(self, tighten: bool) -> None:
        self._mend()
        if tighten and not self.remaining:
            faults = self.unit.faults(notes=True, adopt=True)
            edits.relax(self.text, self.unit, [each for each in faults if each[1].kind in NEEDLESS])
            self._assemble()
            self._mend()  # alignment padding may have shrunk, and it counts as wait states

    def _mend(self) -> None:
        faults = self.unit.faults(notes=False)
        for _ in range(_MOST_ROUNDS):
            # Waits first: each is a wait state too, and may spare an s_nop.
            waits = [each for each in faults if each[1].waits]
            if not (
                edits.mend(self.text, self.unit, waits) or edits.mend(self.text, self.unit, faults)
            ):
                break
            self._assemble()
            faults = self.unit.faults(notes=False)
        self.remaining = findings_of(self.unit, notes=False) if faults or self.unit.gaps() else []

    def _assemble(self) -> None:
        self.unit.discard()
        try:
            self.unit = self.reader.assembly(str(self.text), self.file)
        except Error as error:
            raise Unsupported(f"the mended code does not assemble: {error.message}") from None
        goals = goals_of(self.unit, self.text)
        for number, (goal, line) in self.goals.items():
            if number not in goals or goals[number][0] != goal:
                reason = "this distance is a number, and the code has to move; write it as a label"
                raise Unsupported(reason, line, self.file)


def _fix_object(data: bytes, file: str, reader: Reader, tighten: bool) -> Fixed:
    if any(label for label, _ in find_code_objects(data)):
        raise Unsupported("a bundle cannot be mended; extract its code objects first")
    unit = reader.code_object(CodeObject(data), file)
    if not tighten and not unit.faults(notes=False):
        return Fixed(data, [], findings_of(unit, notes=False))
    listing = unit.code.disassemble()
    try:
        session = _Session(listing, "", Reader(wave_size=unit.code.target.wave_size))
        before = _layout(session.unit)
        session.run(tighten)
    except Error as error:
        raise Unsupported(f"the code cannot be relocated safely: {error.message}") from None
    if _layout(session.unit) != before and (FIXED_DISTANCE in listing or unit.gaps()):
        reason = "it has a computed address or a jump that could not be followed"
        raise Unsupported(f"the code cannot be relocated safely: {reason}")
    changes = session.text.changes()
    code = session.unit.code if changes else unit.code
    return Fixed(bytes(code), changes, findings_of(Unit(code, file), notes=False))


def _layout(unit: Unit) -> list[int]:
    return unit.assembly.addresses if unit.assembly else []
