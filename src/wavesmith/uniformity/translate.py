"""Make the skeleton of a function of LLVM IR: one instruction for each of its own.

Nothing is inlined or simplified, and code that cannot be reached is left out.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import Dominance, add_edge, reverse_postorder
from wavesmith.ir.cleanup import same_value
from wavesmith.ir.core import Block, Function, Inst, Temp, define
from wavesmith.ir.evaluate import maximum, ones
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.isa.target import Target
from wavesmith.lower.attributes import read_attributes
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import BasicBlock, Definition, Module, Statement, Value
from wavesmith.uniformity.lane_bits import varying_id_bits
from wavesmith.uniformity.skeleton import LANE, PURE, end_block, new_inst, prepare
from wavesmith.uniformity.statements import ID_AXES, bound_id, classify, follow_bits

_KERNELS: Final = ("amdgpu_kernel", "spir_kernel")


class Skeleton:
    def __init__(self, module: Module, definition: Definition, target: Target) -> None:
        self.module = module
        self.definition = definition
        self.function = Function(definition.name)
        self.temps: dict[Value, Temp] = {}
        self.ids: dict[Temp, int] = {}  # as `Divergence` takes them
        self.origins: dict[Inst, str] = {}  # why divergence starts at each
        self.branches: set[Inst] = set()  # those of the text
        kernel = read_attributes(module, definition, target)
        self._sizes = kernel.required_shape or [kernel.max_workgroup_size] * 3
        self._id_bits = varying_id_bits(kernel, target.wave_size)
        self._constants: dict[str, Temp] = {}
        order = reverse_postorder(definition.blocks[0])
        self._blocks = {block: Block(block.name) for block in order}
        self.function.set_blocks(list(self._blocks.values()))
        for block in order:
            for succ in block.succs:
                add_edge(self._blocks[block], self._blocks[succ])
        self._dominance = Dominance(self.function.blocks)
        self._translate([block for block in order if isinstance(block, BasicBlock)])
        prepare(self.function)

    def _translate(self, order: list[BasicBlock]) -> None:
        for parameter in self.definition.parameters:
            is_scalar = self.definition.convention in _KERNELS or "inreg" in parameter.attributes
            result = self._define(parameter.value, self.function.blocks[0])
            inst = new_inst(PURE if is_scalar else LANE, [result], [], self.definition.line)
            self.origins[inst] = "is a parameter that is passed in a vector register"
            self.function.blocks[0].insts.append(inst)
        phis: list[tuple[Statement, Inst]] = []
        for source in order:
            block = self._blocks[source]
            for s in source.statements[:-1]:
                if s.opcode == "phi":
                    phis.append((s, self._add_phi(s, block)))
                elif s.result is not None:
                    self._add(s, s.result, block)
            last = source.statements[-1]
            conditions = [self._read(value, block, last) for value in last.operands[:1]]
            self.branches.add(end_block(block, conditions, last.line))
        for s, phi in phis:
            self._fill_phi(s, phi)

    def _define(self, value: Value, block: Block) -> Temp:
        temp = self.temps[value] = self.function.new_temp(value.type.bits)
        temp.block = block
        return temp

    def _add(self, s: Statement, value: Value, block: Block) -> None:
        srcs = [self._read(operand, block, s) for operand in s.operands]
        kind, origin = classify(self.module, s)
        result = self._define(value, block)
        inst = new_inst(kind, [result], srcs, s.line)
        block.insts.append(inst)
        if s.opcode == "call" and s.detail in ID_AXES:
            bound_id(result, self._sizes[ID_AXES[s.detail]])
            self.ids[result] = self._id_bits[ID_AXES[s.detail]] & maximum(result)
            origin = "is a work-item id"
        else:
            follow_bits(s, inst)
        if origin:
            self.origins[inst] = origin

    def _add_phi(self, s: Statement, block: Block) -> Inst:
        if block.insts or not block.preds or s.result is None:
            raise InputError("a phi must stand at the start of a block with predecessors", s.line)
        block.phis.append(define(g.PHI, self._define(s.result, block), [], s.line))
        return block.phis[-1]

    def _fill_phi(self, s: Statement, phi: Inst) -> None:
        result = phi.results[0]
        incoming = {self._blocks.get(b): v for b, v in zip(s.targets, s.operands, strict=True)}
        for pred in result.block.preds:
            if pred not in incoming:
                raise InputError(f"the phi has no value for the block '{pred.name}'", s.line)
            phi.srcs.append(self._read(incoming[pred], pred, s))
        # An undefined value may as well be the only other one.
        defined = [src for src in phi.srcs if not isinstance(src, Undef) and src is not result]
        if defined and all(same_value(src, defined[0]) for src in defined):
            phi.srcs = [defined[0] if isinstance(src, Undef) else src for src in phi.srcs]

    def _read(self, value: Value, block: Block, s: Statement) -> Source:
        if value.kind == syntax.LOCAL:
            temp = self.temps.get(value)
            if temp is None or not self._dominance.holds(temp.block, block):
                raise InputError(f"{value.name} is used on a path that does not define it", s.line)
            return temp
        width = value.type.bits
        if value.kind == syntax.UNDEFINED:
            return Undef(0, width)
        if value.type.kind == types.INT and value.kind in (syntax.NUMBER, syntax.ZERO):
            number = Imm(value.number & ones(width), width)
            number.zeros = number.bits ^ ones(width)
            return number
        key = _spell(value)
        if key not in self._constants:
            constant = self._constants[key] = self.function.new_temp(width)
            constant.block = self.function.blocks[0]
        return self._constants[key]


def _spell(value: Value) -> str:
    """Equal constants are spelled alike."""
    s = value.statement
    parts = ",".join([_spell(part) for part in (value.elements if s is None else s.operands)])
    operation = "" if s is None else f"{s.opcode} {s.subject.name}"
    return f"{value.kind} {value.type.name} {value.name!r} {value.number} {operation} ({parts})"
