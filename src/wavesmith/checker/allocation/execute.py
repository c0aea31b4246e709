"""Run one block of allocated code on value numbers, and note each read of the wrong value.

An instruction of the snapshot must find its old operands, and then gives its old results. One that
the allocator added is taken for what it really does: a copy, a swap, an access to scratch or to a
lane, or a computation, whose result is known only if the snapshot has the same one.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.allocation.constraints import Constraints, check_overlaps
from wavesmith.checker.allocation.contents import (
    NOTHING,
    Contents,
    Held,
    at_launch,
    lane_place,
    scratch_place,
    virtual_place,
)
from wavesmith.checker.allocation.numbering import (
    UNDEFINED,
    Numbers,
    is_copy,
    is_per_lane,
    is_pure,
    never_changes,
    recipe,
)
from wavesmith.checker.allocation.snapshot import (
    Original,
    Snapshot,
    constant_size,
    implicit_writes,
)
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_BLOCK, NO_INST, SCALAR, Block, Inst, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import SCRATCH, Slot
from wavesmith.ir.operands import SCC, V0, Imm, Use
from wavesmith.ir.printer import print_inst
from wavesmith.isa.target import Target

# In a register that the code named before allocation: what that code left there.
_AS_LEFT: Final[Held] = frozenset([-1])
_MAX_READINGS: Final = 4096  # of the operands of one recomputation


class Executor:
    def __init__(self, snapshot: Snapshot, kernel: KernelFunction, target: Target) -> None:
        self.snapshot = snapshot
        self.kernel = kernel
        self.target = target
        self.constraints = Constraints(kernel, target)
        self.contents = self.launch()
        self.block = NO_BLOCK
        self.inst = NO_INST
        self.faults: list[str] = []
        self.lane_holders: set[int] = set()  # VGPRs whose lanes hold scalars
        self.written_vectors = set(snapshot.named_vectors)  # those that are put to any other use

    def launch(self) -> Contents:
        return at_launch(dict.fromkeys(self.snapshot.named_inputs, _AS_LEFT))

    def run(self, block: Block, contents: Contents) -> list[str]:
        """Changes `contents` to what holds at the block's end, and gives the block's faults."""
        self.block, self.contents, self.faults = block, contents, []
        insts = block.insts
        index = 0
        while index < len(insts):
            inst = self.inst = insts[index]
            original = self.snapshot.originals.get(inst)
            self._check_registers(original)
            if original is not None:
                self._run_original(original)
            elif _is_xor_swap(insts[index : index + 3]):
                self._swap(inst.defs[0].reg, insts[index + 1].defs[0].reg)
                self._write(SCC, NOTHING)
                index += 2
            else:
                self._run_added()
            index += 1
        return self.faults

    def _fault(self, problem: str) -> None:
        self.faults.append(f"b{self.block.index}, `{print_inst(self.inst)}`: {problem}")

    def _check_registers(self, original: Original | None) -> None:
        inst = self.inst
        for index, write in enumerate(inst.defs):
            was_named = original is not None and write in original.defs
            if write.reg >= 0 and not was_named:
                self._check_operand("result", write.reg, write.size, inst.op.defs, index)
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Use) and (original is None or src not in original.srcs):
                self._check_operand("source", src.reg, src.size, inst.op.srcs, index)
        fault = check_overlaps(inst, inst.flags & g.REPLAYED != 0)
        if fault:
            self._fault(fault)

    def _check_operand(self, role: str, reg: int, size: int, slots: list[Slot], index: int) -> None:
        if not never_changes(reg):
            fault = self.constraints.check_operand(reg, size, slots, index)
            if fault:
                self._fault(f"{role} {index} {fault}")

    def _run_original(self, original: Original) -> None:
        inst = self.inst
        if inst.op is not original.op or inst.mods != original.mods:
            self._fault(f"this was {original.op.name}, or had other modifiers")
            return
        for index, expected in enumerate(original.reads):
            src, before = inst.srcs[index], original.srcs[index]
            is_unchanged = src is before and self.block is original.block
            if not is_unchanged and not self._holds(self._read(index), expected):
                self._fault(f"source {index} does not hold what it read in {_shown(original)}")
        for reg in original.named_reads:
            if reg < V0 and self.contents.read(reg) != _AS_LEFT:
                self._fault("a register that it names has been overwritten")
        for reg in original.named_writes:
            if reg < V0:
                self.contents.write(reg, _AS_LEFT if original.is_anchored else NOTHING)
        for index, write in enumerate(original.defs):
            if write.reg >= 0 and inst.defs[index].reg != write.reg:
                self._fault(f"result {index} has left the register that it named")
        for index, numbers in enumerate(original.writes):
            if numbers and self._is_physical(index):
                self._write_result(index, [frozenset([number]) for number in numbers])

    def _holds(self, found: list[Held], expected: list[int]) -> bool:
        if len(found) != len(expected):
            return False
        for held, number in zip(found, expected, strict=True):
            if number not in held and number not in self.contents.undefined:
                return False
        return True

    def _run_added(self) -> None:
        inst = self.inst
        name = inst.op.name
        if is_copy(inst):
            self._write_result(0, self._read(0))
        elif name == "v_swap_b32":
            self._swap(inst.defs[0].reg, inst.defs[1].reg)
        elif name == "v_writelane_b32":
            self.contents.write(self._lane(inst.defs[0].reg), self._read(0)[0])
        elif name == "v_readlane_b32" and isinstance(inst.srcs[0], Use):
            self._write_result(0, [self.contents.read(self._lane(inst.srcs[0].reg))])
        elif inst.op.flags & SCRATCH and "_dword" in name:
            self._access_scratch()
        elif is_pure(inst):
            self._recompute()
        else:
            self._fault("an allocator may not add this")

    def _swap(self, a: int, b: int) -> None:
        held = self.contents.read(a)
        self._write(a, self.contents.read(b))
        self._write(b, held)

    def _lane(self, vgpr: int) -> int:
        lane = self.inst.srcs[1]
        self.lane_holders.add(vgpr)
        if isinstance(lane, Imm) and lane.bits < self.target.wave_size:
            return lane_place(vgpr, lane.bits)
        self._fault("the wave has no such lane")
        return lane_place(vgpr, 0)

    def _access_scratch(self) -> None:
        inst = self.inst
        start = inst.mods.get("offset", 0) + self._scratch_base()
        data = inst.op.source_index("vdata")
        size = inst.defs[0].size if data < 0 else len(self._read(data))
        places = [scratch_place(start + 4 * index) for index in range(size)]
        end = start + 4 * size
        if start % 4 or start < self.snapshot.scratch_bytes or end > self.kernel.scratch_bytes:
            self._fault(f"bytes {start} to {end} of scratch are not slots for spills")
        if data < 0:
            self._write_result(0, [self.contents.read(place) for place in places])
        else:
            for place, held in zip(places, self._read(data), strict=True):
                self.contents.write(place, held)

    def _scratch_base(self) -> int:
        base = 0
        for index, slot in enumerate(self.inst.op.srcs):
            if slot.name != "vdata":
                constants = self.snapshot.numbering.constants
                known = [
                    constants[number] for number in self._read(index)[0] if number in constants
                ]
                if not known:
                    self._fault("its address is not known")
                base += min(known, default=0)
        return base

    def _recompute(self) -> None:
        inst = self.inst
        readings: list[Numbers] = [()]
        for index in range(len(inst.srcs)):
            for held in self._read(index):
                numbers = sorted(held | self.contents.undefined)
                readings = [(*start, number) for start in readings for number in numbers]
                del readings[:-_MAX_READINGS]
        for write in implicit_writes(inst):
            if write.reg != SCC:
                self._fault("an allocator may not add this")
            self._write(write.reg, NOTHING)
        for index in range(max(len(inst.defs), len(inst.results))):
            size = len(self._result_places(index))
            found = [self._look_up(recipe(inst, index, n), readings) for n in range(size)]
            if any(not self.snapshot.replayed.isdisjoint(held) for held in found):
                fault = check_overlaps(inst, True)
                if fault:
                    self._fault(fault)
            self._write_result(index, found)

    def _look_up(self, how: str, readings: list[Numbers]) -> Held:
        numbers = [self.snapshot.numbering.find(how, operands) for operands in readings]
        return frozenset([number for number in numbers if number != UNDEFINED])

    def _read(self, index: int) -> list[Held]:
        src = self.inst.srcs[index]
        numbering = self.snapshot.numbering
        if isinstance(src, Temp):
            return [self._read_virtual(part) for part in src.parts]
        if not isinstance(src, Use):
            numbers = numbering.constant(src, constant_size(self.inst, index))
        elif never_changes(src.reg):
            numbers = numbering.fixed_register(src.reg, src.size)
        else:
            return [self.contents.read(reg) for reg in range(src.reg, src.reg + src.size)]
        return [frozenset([number]) for number in numbers]

    def _read_virtual(self, value: Temp) -> Held:
        """A scalar keeps the wave's last trip of a loop, which a lane may have left earlier."""
        number = self.snapshot.numbers.get(value)
        if number is None:
            return self.contents.read(virtual_place(value))
        if value.bank == SCALAR and is_per_lane(self.inst) and not self._was_read_here(value):
            loop = self.snapshot.homes[value].loop
            while loop is not None and not loop.holds(self.block):
                if loop.divergent:
                    return NOTHING
                loop = loop.parent
        return frozenset([number])

    def _was_read_here(self, value: Temp) -> bool:
        original = self.snapshot.originals.get(self.inst)
        srcs = original.srcs if original is not None and original.block is self.block else []
        return any(isinstance(src, Temp) and value in src.parts for src in srcs)

    def _is_physical(self, result: int) -> bool:
        return result < len(self.inst.defs) and self.inst.defs[result].reg >= 0

    def _result_places(self, index: int) -> list[int]:
        if self._is_physical(index):
            write = self.inst.defs[index]
            return list(range(write.reg, write.reg + write.size))
        return [virtual_place(part) for part in self.inst.results[index].parts]

    def _write_result(self, index: int, values: list[Held]) -> None:
        places = self._result_places(index)
        if len(places) != len(values):
            self._fault(f"result {index} has {len(places)} dwords in place of {len(values)}")
        for place, held in zip(places, values, strict=False):
            self._write(place, held)

    def _write(self, place: int, held: Held) -> None:
        if place >= V0:
            if place in self.snapshot.named_vectors:
                self._fault("it writes a vector register that the code had named")
            self.written_vectors.add(place)
        self.contents.write(place, NOTHING if held == _AS_LEFT else held)


def _is_xor_swap(insts: list[Inst]) -> bool:
    if len(insts) < 3 or any(inst.op.name != "s_xor_b32" or not inst.defs for inst in insts):
        return False
    a, b, last = [inst.defs[0].reg for inst in insts]
    for inst in insts:
        if sorted([use.reg for use in inst.reads()]) != sorted([a, b]):
            return False
    return a == last != b


def _shown(original: Original) -> str:
    return "`" + print_inst(Inst(original.op, [], original.srcs)) + "`"
