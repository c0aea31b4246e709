"""Build the scalar instructions and variables that keep track of lanes."""

from __future__ import annotations

from wavesmith.ir.core import NO_BLOCK, SCALAR, Block, Function, Inst, Temp, define
from wavesmith.ir.op import Op
from wavesmith.ir.operands import EXEC, Def, Imm, Source, Undef, Use
from wavesmith.ir.ssa import Variable
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target


class MaskVariable:
    """A scalar variable of one or two dwords."""

    def __init__(self, function: Function, size: int) -> None:
        self.function = function
        self.dwords = [Variable(function, 32, SCALAR) for _ in range(size)]

    def assign(self, block: Block, value: Source) -> None:
        for index, dword in enumerate(self.dwords):
            dword.assign(block, value.parts[index] if isinstance(value, Temp) else value)

    def read(self, block: Block) -> Temp:
        parts = [dword.read(block) for dword in self.dwords]
        return self.function.join([part for part in parts if isinstance(part, Temp)])

    def replace(self, value: Temp, block: Block) -> None:
        """Let what it holds on entry to the block stand for `value`."""
        for part, dword in zip(value.parts, self.dwords, strict=True):
            part.forward = dword.on_entry(block)
        self.finish()

    def finish(self) -> None:
        for dword in self.dwords:
            dword.finish()


class Masks:
    def __init__(self, function: Function, target: Target) -> None:
        self.function = function
        self.table = opcodes(target)
        self.size = target.mask_size
        self.exec = Use(EXEC, self.size)
        self.block = NO_BLOCK
        self.insts: list[Inst] = []
        self.line = 0
        self.narrowings: dict[Inst, str] = {}  # what `narrow` has made, each with its logic

    def enter(self, block: Block, insts: list[Inst], line: int) -> None:
        self.block = block
        self.insts = insts
        self.line = line

    def _op(self, name: str) -> Op:
        return self.table[f"s_{name}_b{32 * self.size}"]

    def new(self) -> Temp:
        return self.function.new_operand(SCALAR, self.size)

    def compute(self, name: str, srcs: list[Source]) -> Temp:
        self.insts.append(define(self._op(name), self.new(), srcs, self.line))
        return self.insts[-1].results[0]

    def set_exec(self, name: str, srcs: list[Source]) -> None:
        self.insts.append(Inst(self._op(name), [Def(EXEC, self.size)], srcs, line=self.line))

    def saving(self, saved: Temp) -> Inst:
        return define(self._op("mov"), saved, [self.exec], self.line)

    def narrow(self, condition: Source, holds: bool, saved: Temp | None) -> None:
        """Keep the lanes where the condition is as `holds` says; `saved` gets the old EXEC."""
        name = "and" if holds else "andn2"
        if saved is None:
            self.set_exec(name, [self.exec, condition])
        else:
            op = self._op("and_saveexec" if holds else "andn1_saveexec")
            self.insts.append(define(op, saved, [condition], self.line))
        self.narrowings[self.insts[-1]] = name

    def blend(self, old: Temp, new: Source) -> Temp:
        """`new` in the active lanes, and `old` in the rest."""
        if isinstance(new, Imm):
            return self.compute("or" if new.bits else "andn2", [old, self.exec])
        kept = self.compute("andn2", [old, self.exec])
        return self.compute("or", [kept, self.compute("and", [new, self.exec])])

    def in_registers(self, value: Source, size: int) -> Source:
        if not isinstance(value, Imm) or isinstance(value, Undef):
            return value
        parts = [self.function.new_dword(SCALAR) for _ in range(size)]
        self.insts += [define(self.table["s_mov_b32"], part, [value], self.line) for part in parts]
        return self.function.join(parts)
