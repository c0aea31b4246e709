"""Split a section of code into instructions and raw words, and spell their operands as labels."""

from __future__ import annotations

from wavesmith.codeobject import elf, syntax
from wavesmith.codeobject.elf import Relocation, Section
from wavesmith.codeobject.names import Names
from wavesmith.codeobject.references import Reference, constant_index, find_references
from wavesmith.codeobject.routines import Routine, branch_target, label_index
from wavesmith.errors import Error
from wavesmith.ir.core import Inst
from wavesmith.isa.decode import decode
from wavesmith.isa.encode import encode, needs_literal
from wavesmith.isa.layout import machine
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import Target
from wavesmith.isa.validate import operand_faults

FIXED_DISTANCE = "what is added to this is not a label, so the code must not move"
_DATA_KINDS = (elf.ABS32, elf.ABS64, elf.REL64, elf.RELATIVE64)
_LEAST_FILL = 4  # equal words that nothing runs are one `.fill`, from this many


class Listing:
    def __init__(
        self, section: Section, routines: list[Routine], names: Names, target: Target
    ) -> None:
        self.section = section
        self.data = bytes(section.data)
        self.names = names
        self.target = target
        self.reached = {inst.offset_bytes: r.target for r in routines for inst in r.insts()}
        self.insts: dict[int, tuple[Inst, int]] = {}  # by offset, with where each ends
        self.operands: dict[int, dict[int, str]] = {}
        self.fixed_distances: set[int] = set()  # `s_getpc_b64`s whose use we do not know
        self.data_relocations: list[Relocation] = []  # those that are not a literal's
        self._texts: dict[bytes, str] = {}
        self._decode_all()
        self._name_branches()
        for reference in find_references([inst for inst, _ in self.insts.values()]):
            self._name_reference(reference)
        self._name_relocations()

    def lines(self, start: int, end: int) -> list[str]:
        lines: list[str] = []
        while start < end:
            inst, after = self.insts.get(start, (None, end + 1))
            if inst is not None and after <= end:
                lines.append(self._instruction_line(inst, self.data[start:after]))
            elif start % 4 or end - start < 4:
                after = min(end, elf.align_up(start + 1, 4))
                lines += syntax.data_lines(self.data[start:after])
            else:
                after = min(self._run_end(start), end - end % 4)
                count, word = (after - start) // 4, _words(self.data[start : start + 4])
                lines.append(f"\t.fill {count}, 4, {word}" if count > 1 else f"\t.long {word}")
            start = after
        return lines

    def padding_start(self, start: int, end: int, word: int, most_bytes: int) -> int:
        """Where the copies of `word` begin that end this span and that nothing runs."""
        pattern = word.to_bytes(4, "little")
        floor = max(start, end - most_bytes)
        while end - 4 >= floor and self.data[end - 4 : end] == pattern:
            if end - 4 in self.reached or self.insts.get(end - 8, (None, 0))[1] == end:
                break
            end -= 4
        return end

    def _run_end(self, start: int) -> int:
        word = self.data[start : start + 4]
        end = start + 4
        while self.data[end : end + 4] == word and end not in self.reached:
            end += 4
        return end

    def _decode_all(self) -> None:
        """Words that no routine reaches are decoded too, but never across one that is reached."""
        offset = 0
        while offset + 4 <= len(self.data):
            end = offset if offset in self.reached else self._run_end(offset)
            if end - offset >= 4 * _LEAST_FILL:
                offset = end
                continue
            try:
                inst, size = decode(self.data, offset, self.reached.get(offset, self.target))
            except Error:
                offset += 4
                continue
            if size > 4 and any(at in self.reached for at in range(offset + 4, offset + size, 4)):
                size = 4
            else:
                self.insts[offset] = (inst, offset + size)
            offset += size

    def _name_branches(self) -> None:
        for offset, (inst, end) in self.insts.items():
            goal = branch_target(inst, end)
            if goal is not None and (goal in self.insts or goal == len(self.data)):
                label = self.names.label(self.section, goal)
                self.operands[offset] = {label_index(inst): syntax.symbol_text(label)}

    def _name_reference(self, reference: Reference) -> None:
        goal, low, section = reference.goal, reference.low, self.section
        inside = goal in self.insts or goal == len(self.data)
        if goal is None or low is None or (reference.from_literal and not inside):
            self.fixed_distances.add(reference.getpc.offset_bytes)
            return
        for inst, half in ((low, "lo"), (reference.high, "hi")):
            if inst is None:
                continue
            if reference.from_literal:
                text = syntax.symbol_text(self.names.label(section, goal))
            elif inside:
                ends = [
                    syntax.symbol_text(self.names.label(section, at)) for at in (goal, reference.pc)
                ]
                text = syntax.distance_text(ends[0], ends[1], high=half == "hi")
            else:
                name, kind, addend = self.names.reach(section.address + goal)
                addend += inst.offset_bytes + 4 - reference.pc
                text = syntax.reference_text(name, f"{kind}@{half}", addend)
            self.operands[inst.offset_bytes] = {constant_index(inst): text}

    def _name_relocations(self) -> None:
        literals = {end - 4: inst for inst, end in self.insts.values()}
        for relocation in self.section.relocations:
            inst = literals.get(relocation.offset_bytes)
            index = _literal_index(inst) if inst and relocation.kind not in _DATA_KINDS else -1
            if inst and index >= 0:
                self.operands[inst.offset_bytes] = {index: self.names.relocated(relocation)}
            else:
                self.data_relocations.append(relocation)

    def _instruction_line(self, inst: Inst, code: bytes) -> str:
        offset = inst.offset_bytes
        if offset in self.operands:
            return syntax.instruction_line(inst, self.target, self.operands[offset])
        if code not in self._texts:
            text = format_inst(inst, self.target)
            exact = _assembles_to(inst, code, self.target)
            self._texts[code] = f"\t{text}" if exact else f"\t.long {_words(code)} ; {text}"
        if offset in self.fixed_distances:
            return f"{self._texts[code]} ; {FIXED_DISTANCE}"
        return self._texts[code]


def _literal_index(inst: Inst) -> int:
    for index, slot in enumerate(machine(inst.op).layout.srcs):
        if needs_literal(slot, index, inst.srcs[index], inst.mods):
            return index
    return -1


def _assembles_to(inst: Inst, code: bytes, target: Target) -> bool:
    """Not if bits are set that no operand holds, or if an assembler would refuse it."""
    try:
        return encode(inst, target) == code and not operand_faults(inst, target)
    except Error:
        return False


def _words(code: bytes) -> str:
    words = [int.from_bytes(code[at : at + 4], "little") for at in range(0, len(code), 4)]
    return ", ".join(f"{word:#010x}" for word in words)
