"""Allocations written by hand, for the allocation checker.

Each line is an instruction as it is after allocation. `; x = a b+c _` says that it was there
before, and then wrote x and read a, the tuple of b and c, and a register that it named itself.
A line without such a note is one that the allocator added, and one that starts with `-` was
dropped. `b1 from b0 b2:` starts a block, and `phi x = a b` stands in it.
"""

from wavesmith.checker.allocation.check import check_allocation
from wavesmith.checker.allocation.snapshot import Snapshot
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge
from wavesmith.ir.core import SCALAR, VECTOR, Access, Block, Inst, define
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import SMEM
from wavesmith.ir.operands import V0, Def, Undef, Use
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import find_target


class Allocation:
    def __init__(self, text, target="gfx942", virtual=""):
        """The values in `virtual` are left for a later allocation."""
        self.target = find_target(target)
        self.kernel = KernelFunction("k", 1)
        self.virtual = virtual.split()
        self.values = {}
        self.after = {}  # each block's instructions, with their operands
        lines = [line.strip() for line in text.strip().splitlines()]
        self.blocks = {line.split()[0].rstrip(":"): Block("") for line in lines if line[-1] == ":"}
        self.blocks = {"b0": Block(""), **self.blocks}
        self.kernel.set_blocks(list(self.blocks.values()))
        self.block = self.blocks["b0"]
        for line in lines:
            self._read(line)

    def _read(self, line):
        words = line.rstrip(":").split()
        if line[-1] == ":":
            self.block = self.blocks[words[0]]
            for pred in words[2:]:
                add_edge(self.blocks[pred], self.block)
        elif words[0] == "phi":
            srcs = [Undef(0) if name == "undef" else self._value(name) for name in words[3:]]
            self.block.phis.append(define(g.PHI, self._value(words[1]), srcs))
        else:
            text, _, note = line.lstrip("-").partition(";")
            physical = parse_inst(text, self.target)
            inst = self._before(physical, note) if note else physical
            if line[0] != "-":
                self.after.setdefault(self.block, []).append((inst, physical))

    def _value(self, names, reg=V0):
        for name in names.split("+"):
            if name not in self.values:
                self.values[name] = self.kernel.new_dword(VECTOR if reg >= V0 else SCALAR)
        return self.kernel.join([self.values[name] for name in names.split("+")])

    def _before(self, physical, note):
        results, _, sources = (side.split() for side in note.partition("="))
        inst = Inst(physical.op, list(physical.defs), list(physical.srcs), physical.mods)
        inst.results = [self._value(n, d.reg) for n, d in zip(results, physical.defs, strict=False)]
        for index, name in enumerate(results):
            inst.defs[index] = Def(-1)
            if name in self.virtual:
                physical.defs[index] = Def(-1)
        uses = [index for index, src in enumerate(physical.srcs) if isinstance(src, Use)]
        for index, name in zip(uses, sources, strict=True):
            if name != "_":
                inst.srcs[index] = self._value(name)
            if name in self.virtual:
                physical.srcs[index] = inst.srcs[index]
        if inst.op.flags & SMEM:
            inst.access = Access(g.CONSTANT_SPACE)
            inst.access.invariant = not inst.mods.get("glc")
        self.block.insts.append(inst)
        return inst

    def faults(self, scratch_bytes=64):
        snapshot = Snapshot(self.kernel)
        self.kernel.scratch_bytes += scratch_bytes
        for block in self.kernel.blocks:
            block.phis, block.insts = [], []
            for inst, physical in self.after.get(block, []):
                inst.defs, inst.srcs = physical.defs, physical.srcs
                block.insts.append(inst)
        return check_allocation(snapshot, self.kernel, self.target)
