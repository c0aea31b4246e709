"""One code object or assembly file, and the faults of all its routines."""

from __future__ import annotations

from collections import Counter

from wavesmith.assembler.assembly import Assembly
from wavesmith.assembler.source import Statement
from wavesmith.checker.allow import Allowances
from wavesmith.checker.fault import NOTE, Fault
from wavesmith.checker.function import Options, check_function
from wavesmith.checker.notes import strictest
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.routines import Routine
from wavesmith.ir.core import Inst


class Unit:
    """`assembly` and `text` are given if the code was assembled from `file`."""

    def __init__(
        self, code: CodeObject, file: str, assembly: Assembly | None = None, text: str = ""
    ) -> None:
        self.code = code
        self.file = file
        self.assembly = assembly
        self.routines = list((assembly.routines() if assembly else code.routines).values())
        self.callees = {callee for routine in self.routines for callee in routine.calls.values()}
        self.allowances = Allowances(text, file)

    def statement(self, routine: Routine, offset_bytes: int) -> Statement | None:
        address = routine.section.address + offset_bytes
        return self.assembly.statement_at(address) if self.assembly else None

    def faults(self, notes: bool = True, adopt: bool = False) -> list[tuple[Routine, Fault]]:
        """In address order. See `checker.notes` for `adopt`."""
        shared = self._shared_addresses() if notes else set()
        broken = {routine for routine, _, _ in self._all_gaps()}
        found: dict[tuple[int, str], tuple[Routine, Fault]] = {}
        for routine in self.routines:
            # A path that we could not follow may need any wait.
            options = self.options(routine, notes and routine not in broken, adopt)
            for fault in check_function(routine.code, routine.target, options):
                address = routine.section.address + fault.inst.offset_bytes
                if fault.severity != NOTE or self._takes_notes(address, shared):
                    found.setdefault((address, fault.kind), (routine, fault))
        faults = [found[key] for key in sorted(found)]
        return self._one_note_a_line(faults, self.assembly) if self.assembly and notes else faults

    def _one_note_a_line(
        self, faults: list[tuple[Routine, Fault]], assembly: Assembly
    ) -> list[tuple[Routine, Fault]]:
        """A macro or a repetition assembles one line many times. The strictest use decides."""
        uses = Counter([(each.line.file, each.line.number) for each in assembly.statements])
        notes: dict[tuple[str, int], list[Fault]] = {}
        for routine, fault in faults:
            if fault.severity == NOTE:
                line = assembly.statement_at(routine.section.address + fault.inst.offset_bytes).line
                notes.setdefault((line.file, line.number), []).append(fault)
        kept = {strictest(each) for line, each in notes.items() if len(each) == uses[line]}
        return [each for each in faults if each[1].severity != NOTE or each[1] in kept]

    def options(self, routine: Routine, notes: bool, adopt: bool = False) -> Options:
        options = Options(notes, adopt)
        ends = [block.insts[-1] for block in routine.code.blocks if block.insts and not block.succs]
        unknown = {offset_bytes for offset_bytes, _ in routine.gaps}
        jumps = {inst for inst in ends if inst.op.base == "s_setpc_b64"}
        known = {inst for inst in jumps if inst.offset_bytes not in unknown}
        options.tail_calls = (jumps - known) | set(routine.calls)
        # Code with no descriptor may be a function, or a kernel's text on its own.
        options.is_callee = routine in self.callees or (bool(known) and not routine.code.is_kernel)
        kernel = self.code.kernels.get(routine.name)
        options.shares_lds = kernel is None or kernel.max_group_size > kernel.wave_size
        for inst in instructions(routine) if self.assembly else []:
            if kinds := self._kinds(routine, inst.offset_bytes):
                options.allowed[inst] = kinds
        return options

    def gaps(self) -> list[tuple[Routine, int, str]]:
        """Where we could not go on, and why."""
        return [gap for gap in self._all_gaps() if "unanalysed" not in self._kinds(gap[0], gap[1])]

    def discard(self) -> None:
        """Blocks refer to each other. Emptying them frees the code without the cycle collector."""
        for routine in self.routines:
            routine.calls = {}
            for block in routine.code.blocks:
                block.insts, block.preds, block.succs = [], [], []

    def _all_gaps(self) -> list[tuple[Routine, int, str]]:
        """What a call does to the counters is known, whatever it calls."""
        found: list[tuple[Routine, int, str]] = []
        for routine in self.routines:
            insts = instructions(routine) if routine.gaps else []
            calls = {inst.offset_bytes for inst in insts if inst.op.base == "s_swappc_b64"}
            found += [(routine, at, reason) for at, reason in routine.gaps if at not in calls]
        return found

    def _kinds(self, routine: Routine, offset_bytes: int) -> list[str]:
        statement = self.statement(routine, offset_bytes)
        return self.allowances.of(statement) if statement else []

    def _shared_addresses(self) -> set[int]:
        seen: set[int] = set()
        shared: set[int] = set()
        for routine in self.routines if len(self.routines) > 1 else []:
            own = {routine.section.address + inst.offset_bytes for inst in instructions(routine)}
            shared |= seen & own
            seen |= own
        return shared

    def _takes_notes(self, address: int, shared: set[int]) -> bool:
        """Not if another routine may need the instruction, or an alignment directive made it."""
        written = self.assembly is None or self.assembly.statement_at(address).is_instruction
        return written and address not in shared


def instructions(routine: Routine) -> list[Inst]:
    return [inst for block in routine.code.blocks for inst in block.insts]
