"""Lower a function's blocks, inlining every call.

Blocks are visited down the dominator tree, so each value is lowered before its uses. A phi
becomes one phi for each of its dwords and conditions, filled in as its predecessors branch.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import dominator_children, find_dominators, preorder, reverse_postorder
from wavesmith.ir.core import Access, Block
from wavesmith.ir.evaluate import ones
from wavesmith.ir.operands import Source
from wavesmith.lower import integers, memory, origins, pointers, values, vectors
from wavesmith.lower.amdgcn import lower_amdgcn
from wavesmith.lower.bits import from_dwords, part_widths, to_dwords
from wavesmith.lower.block_memory import Transfer
from wavesmith.lower.context import Context, Frame
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.inline_assembly import lower_inline_assembly, restore_registers, save_registers
from wavesmith.lower.intrinsics import base_name, lower_intrinsic
from wavesmith.lower.signatures import mismatch
from wavesmith.reader import types
from wavesmith.reader.statements import CASTS, FLOAT_OPS, INTEGER_OPS
from wavesmith.reader.syntax import BasicBlock, Definition, Module, Parameter, Statement, Value
from wavesmith.reader.types import Type

MAX_VALUES: Final = 8_000_000  # after inlining
_NO_UNROLLING: Final = ("unroll.disable", "unroll.runtime.disable", "isvectorized")
_FEW_CASES: Final = 16  # a switch with more is searched by bisection
_NAMES: Final[dict[str, str]] = {}


class Lowering(Context):
    def compute(self, s: Statement) -> list[Source]:
        opcode = s.opcode
        if opcode in INTEGER_OPS:
            return values.integer_arithmetic(self, s)
        if opcode == "call":
            return self._call(s)
        if opcode in CASTS:
            return values.cast(self, s)
        if opcode in FLOAT_OPS or opcode == "fneg":
            return values.float_arithmetic(self, s, opcode)
        if opcode == "getelementptr":
            return pointers.element_pointer(self, s)
        if opcode == "load":
            return memory.load(self, s)
        if opcode == "extractelement":
            return vectors.extract_element(self, s)
        if opcode == "insertelement":
            return vectors.insert_element(self, s)
        if opcode == "shufflevector":
            return vectors.shuffle(self, s)
        if opcode == "icmp" or opcode == "fcmp":
            return values.compare(self, s)
        if opcode == "select":
            return values.select(self, s)
        if opcode == "extractvalue" or opcode == "insertvalue":
            return vectors.access_member(self, s)
        if opcode == "freeze":
            return values.freeze(self, self.get(s.operands[0]))
        if opcode == "alloca":
            return memory.alloca(self, s)
        if opcode == "store":
            memory.store(self, s)
            return []
        if opcode == "phi":
            raise InputError("a phi must stand at the start of its block", s.line)
        from wavesmith.lower import atomics

        if opcode != "fence":
            return atomics.read_modify_write(self, s)
        atomics.fence(self, s)
        return []

    def _call(self, s: Statement) -> list[Source]:
        if "constraints" in s.words:
            return lower_inline_assembly(self, s)
        name = _NAMES.get(s.detail)
        if name is None:
            if not s.detail.startswith("llvm."):
                return self._inline(s, self.module.functions[s.detail])
            name = _NAMES[s.detail] = base_name(s.detail)
        if name.startswith("amdgcn."):
            return lower_amdgcn(self, s, name[len("amdgcn.") :])
        return lower_intrinsic(self, s, name)

    def _inline(self, s: Statement, callee: Definition) -> list[Source]:
        wanted = [parameter.value.type for parameter in callee.parameters]
        if s.type is not callee.returns or wanted != [operand.type for operand in s.operands]:
            raise mismatch(s)
        if self.kernel.id_count > MAX_VALUES:
            raise Unsupported(f"inlining makes more than {MAX_VALUES} values", s.line)
        frame = Frame(callee)
        for parameter, operand in zip(callee.parameters, s.operands, strict=True):
            self._pass(frame, parameter, operand)
        frame.clobbered = list(self.frame.clobbered)
        saved = save_registers(self)
        caller, self.frame = self.frame, frame
        result = self.lower_body()
        self.frame = caller
        restore_registers(self, saved)
        return result

    def _pass(self, frame: Frame, parameter: Parameter, operand: Value) -> None:
        parts = self.get(operand)
        origin = origins.origin(self, operand) if operand.type.kind == types.POINTER else ""
        pointee = parameter.pointee
        if "byval" in parameter.attributes and pointee is not None:
            if operand.type.space != g.PRIVATE_SPACE:
                raise self.refuse("byval outside private memory")
            align_bytes = int(parameter.attributes.get("align", "0")) or pointee.align_bytes
            writes = Access(g.PRIVATE_SPACE)
            copy, writes.object = memory.allocate(self, pointee.size_bytes, align_bytes)
            transfer = Transfer(self.b, copy, writes, parts[0], memory.describe(self, operand, 1))
            transfer.run(self.b.const(pointee.size_bytes), False)
            parts, origin = [copy], writes.object
        frame.values[parameter.value.number] = parts
        frame.origins[parameter.value] = origin

    def lower_body(self) -> list[Source]:
        """Lower the current frame's function, and go on after it with what it returns."""
        return _Body(self).lower()


class _Body:
    def __init__(self, c: Lowering) -> None:
        self.c = c
        self.b = c.b
        self.definition = c.frame.definition
        self.starts: dict[Block, Block] = {}  # the first lowered block of each
        self.wide_phis: dict[Statement, dict[BasicBlock, Value]] = {}
        self.after = c.b.new_block(_carried_widths(self.definition.returns))

    def lower(self) -> list[Source]:
        b = self.b
        order = reverse_postorder(self.definition.blocks[0])
        find_dominators(order)
        outer_depth = len(b.path)
        depths = [0] * len(order)  # how many blocks are open at the end of each
        for block in preorder(order[0], dominator_children(order)):
            assert isinstance(block, BasicBlock)
            if block.idom is not None:
                b.ascend(depths[block.idom.index])
            self._lower_block(block)
            depths[block.index] = len(b.path)
            self._lower_terminator(block, block.statements[-1])
        b.ascend(outer_depth)
        return _unpack(b, b.descend(self.after), self.definition.returns)

    def _lower_block(self, block: BasicBlock) -> None:
        c, b = self.c, self.b
        known = c.frame.values
        carried = b.descend(self._start(block)) if block.idom is not None else []
        statements = block.statements
        position = 0
        for phi in _phis(block) if block.idom is not None else []:
            count = len(_carried_widths(phi.type))
            assert phi.result is not None
            known[phi.result.number] = _unpack(b, carried[:count], phi.type)
            del carried[:count]
            position += 1
        for index in range(position, len(statements) - 1):
            s = statements[index]
            b.line = s.line
            parts = c.compute(s)
            if s.result is not None:
                known[s.result.number] = parts
        b.line = statements[-1].line

    def _start(self, block: BasicBlock) -> Block:
        start = self.starts.get(block)
        if start is None:
            widths: list[int] = []
            for phi in _phis(block):
                self.c.check_size(phi.type)
                widths += _carried_widths(phi.type)
            start = self.starts[block] = self.b.new_block(widths)
        return start

    def _incoming(self, source: BasicBlock, target: BasicBlock) -> list[Source]:
        carried: list[Source] = []
        for phi in _phis(target):
            value = self._value_from(phi, source)
            if value is None:
                raise InputError(f"the phi has no value for the block '{source.name}'", phi.line)
            carried += _pack(self.b, self.c.get(value), phi.type)
        return carried

    def _value_from(self, phi: Statement, source: BasicBlock) -> Value | None:
        if len(phi.targets) <= _FEW_CASES:
            return phi.operands[phi.targets.index(source)] if source in phi.targets else None
        if phi not in self.wide_phis:
            self.wide_phis[phi] = dict(zip(phi.targets, phi.operands, strict=True))
        return self.wide_phis[phi].get(source)

    def _lower_terminator(self, block: BasicBlock, s: Statement) -> None:
        c, b = self.c, self.b
        if s.opcode == "ret":
            returned = _pack(b, c.get(s.operands[0]), s.operands[0].type) if s.operands else []
            b.jump(self.after, returned)
        elif s.opcode == "unreachable":
            b.jump(self.after, [b.undef(phi.results[0].width) for phi in self.after.phis])
        elif s.opcode == "switch":
            self._lower_switch(block, s)
        else:
            self._lower_branch(block, s)

    def _lower_switch(self, block: BasicBlock, s: Statement) -> None:
        default = s.targets[0]
        if _is_unreachable(default):
            default = s.targets[-1]
        cases = [index for index in range(1, len(s.operands)) if s.targets[index] is not default]
        if len({s.targets[index] for index in cases}) <= _FEW_CASES:
            self._test_in_turn(block, s, cases, default)
        else:
            mask = ones(s.operands[0].type.bits)
            ordered = sorted([(s.operands[index].number & mask, index) for index in cases])
            self._bisect(block, s, [index for _, index in ordered], default)

    def _bisect(
        self, block: BasicBlock, s: Statement, cases: list[int], default: BasicBlock
    ) -> None:
        """`cases` are places among the switch's operands, in the order of their numbers."""
        if len(cases) <= _FEW_CASES // 2:
            self._test_in_turn(block, s, cases, default)
            return
        b, depth, middle = self.b, len(self.b.path), len(cases) // 2
        below, above = b.new_block([]), b.new_block([])
        b.branch(self._compare("ult", s, cases[middle]), below, [], above, [])
        for half, start in ((cases[:middle], below), (cases[middle:], above)):
            b.ascend(depth)
            b.descend(start)
            self._bisect(block, s, half, default)

    def _test_in_turn(
        self, block: BasicBlock, s: Statement, cases: list[int], default: BasicBlock
    ) -> None:
        b = self.b
        by_target: dict[BasicBlock, list[int]] = {}
        for index in cases:
            by_target.setdefault(s.targets[index], []).append(index)
        for target, indices in by_target.items():
            matches: Source = b.const(0, 1)
            for index in indices:
                matches = b.binary(g.OR, matches, self._compare("eq", s, index))
            otherwise = b.new_block([])
            b.branch(matches, self._start(target), self._incoming(block, target), otherwise, [])
            b.descend(otherwise)
        b.jump(self._start(default), self._incoming(block, default))

    def _compare(self, predicate: str, s: Statement, case: int) -> Source:
        subject, number = self.c.get(s.operands[0]), self.c.get(s.operands[case])
        return integers.compare(self.b, predicate, subject, number, s.operands[0].type.bits)

    def _lower_branch(self, block: BasicBlock, s: Statement) -> None:
        taken, other = s.targets[0], s.targets[-1]
        if _is_unreachable(taken):
            taken = other
        if other is taken or _is_unreachable(other):
            self.b.jump(self._start(taken), self._incoming(block, taken))
            return
        self.b.branch(
            self.c.one(s.operands[0]),
            self._start(taken),
            self._incoming(block, taken),
            self._start(other),
            self._incoming(block, other),
        )
        if "!llvm.loop" in s.words and _forbids_unrolling(self.c.module, s.words["!llvm.loop"]):
            self.b.insts[-1].flags |= g.ROLLED


def _forbids_unrolling(module: Module, loop: str) -> bool:
    """As `#pragma nounroll` does, and LLVM for the trips that its own loops leave over."""
    hints = [module.metadata.get(item, item) for item in module.node(loop)]
    return any(f'"llvm.loop.{name}"' in hint for hint in hints for name in _NO_UNROLLING)


def _is_unreachable(block: BasicBlock) -> bool:
    return block.statements[0].opcode == "unreachable"


def _phis(block: BasicBlock) -> list[Statement]:
    count = 0
    while block.statements[count].opcode == "phi":
        count += 1
    return block.statements[:count]


def _carried_widths(type: Type) -> list[int]:
    if values.is_packed(type):
        return [32] * ((type.bits + 31) // 32)
    return [min(width, 32) for width in part_widths(type) for _ in range(1 + width // 64)]


def _pack(b: FlowBuilder, parts: list[Source], type: Type) -> list[Source]:
    if values.is_packed(type):
        return to_dwords(b, parts, type)
    return [piece for part in parts for piece in ([part] if part.width == 1 else b.split(part))]


def _unpack(b: FlowBuilder, carried: list[Source], type: Type) -> list[Source]:
    if values.is_packed(type):
        return from_dwords(b, carried, type)
    parts: list[Source] = []
    position = 0
    for width in part_widths(type):
        count = 1 + width // 64
        parts.append(b.join(carried[position : position + count]))
        position += count
    return parts
