"""Read-modify-writes and fences.

An operation becomes one instruction if the target has it and it works on the memory at hand;
otherwise a compare-and-swap loop, which one lane runs for all if it can. Private memory has no
other readers, so it needs neither.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.ir.evaluate import ones
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.atomics import atomic_name
from wavesmith.isa.memory_model import stronger
from wavesmith.lower import integers, wave_atomics
from wavesmith.lower.bits import from_dwords, to_dwords, zero_extend
from wavesmith.lower.context import Context
from wavesmith.lower.memory import describe_statement, load_bytes, store_bytes
from wavesmith.lower.pointers import aperture
from wavesmith.reader.syntax import Statement
from wavesmith.reader.types import Type

_OVER_PCIE: Final = ("add", "xchg", "cmpxchg")
_KEEP_WITH_ZERO: Final = ("or", "xor")
_FLOAT_OPERATIONS: Final = {
    "fadd": "fadd",
    "fsub": "fsub",
    "fmin": "minnum",
    "fmax": "maxnum",
    "fminimum": "minimum",
    "fmaximum": "maximum",
}
_EXTREMES: Final = {"min": "smin", "max": "smax", "umin": "umin", "umax": "umax"}


def fence(c: Context, s: Statement) -> None:
    tags = c.module.node(s.words.get("!mmra", ""))
    tags += [
        tag for reference in tags if reference[1:].isdigit() for tag in c.module.node(reference)
    ]
    only_lds = '!"amdgpu-synchronize-as"' in tags and '!"local"' in tags and '!"global"' not in tags
    access = Access(g.LDS_SPACE if only_lds else g.FLAT_SPACE)
    access.ordering = s.words.get("ordering", "")
    access.scope = s.words.get("scope", "")
    c.b.emit(g.FENCE, []).access = access


def operation_name(operation: str, type: Type) -> str:
    """As `isa.atomics` has it: a float operation with its type."""
    return f"{operation} {type.name}" if operation in _FLOAT_OPERATIONS else operation


def emit_atomic(
    c: Context, address: list[Source], access: Access, data: list[Source]
) -> list[Source]:
    inst = c.b.emit(g.ATOMIC, address + data, access.size_bytes // 4)
    inst.access = access
    return list(inst.results)


def read_modify_write(c: Context, s: Statement) -> list[Source]:
    """For cmpxchg too, whose data is the new value and then the expected one."""
    b = c.b
    type = s.operands[1].type
    access = describe_statement(c, s, type)
    access.ordering = stronger(access.ordering, s.words.get("failure", ""))
    access.operation = operation_name(s.detail, type)
    if s.detail in _KEEP_WITH_ZERO and _is_zero(c.get(s.operands[1])):
        access.operation = "add"  # the same, and it needs no loop wherever the memory is
    address = c.one(s.operands[0])
    if access.space == g.PRIVATE_SPACE:
        dwords = _update_private(c, s, address, access)
    elif access.space == g.FLAT_SPACE and c.module.makes_private_flat:
        dwords = _update_either(c, s, address, access)
    else:
        dwords = _update_shared(c, s, address, access)
    old = from_dwords(b, dwords, type)
    if s.opcode == "cmpxchg":
        return [*old, integers.compare(b, "eq", old, c.get(s.operands[1]), type.bits)]
    return old


def _is_zero(parts: list[Source]) -> bool:
    return all(isinstance(part, Imm) and part.bits == 0 for part in parts)


def _update_private(c: Context, s: Statement, address: Source, access: Access) -> list[Source]:
    """This and the next two give the old dwords."""
    plain = access.piece(0, access.size_bytes)
    plain.space = g.PRIVATE_SPACE
    plain.ordering = plain.operation = ""
    old = load_bytes(c.b, [address], plain)
    new = _updated(c, s, from_dwords(c.b, old, s.operands[1].type), c.get(s.operands[-1]))
    store_bytes(c.b, [address], plain.piece(0, plain.size_bytes), new)
    return old


def _update_shared(c: Context, s: Statement, address: Source, access: Access) -> list[Source]:
    if access.size_bytes >= 4 and _is_native(c, s, access):
        data = [dword for v in s.operands[:0:-1] for dword in to_dwords(c.b, c.get(v), v.type)]
        return emit_atomic(c, [address], access, data)
    value = s.operands[-1]
    if _is_for_the_wave(address, access):
        if s.detail == "fadd" or s.detail == "fsub":
            return _add_up_and_swap(c, s, address, access)
        if _is_worth_combining(c, s):
            return _combine_then_swap(c, s, address, access)
    if access.size_bytes < 4 or s.detail != "sub":
        return _swap_loop(c, s, address, access, c.get(value))
    zero = integers.constant(c.b, 0, value.type.bits)
    negated = integers.binary(c.b, "sub", zero, c.get(value), value.type.bits)
    addition = access.piece(0, access.size_bytes)  # which needs no loop wherever the memory is
    addition.operation = "add"
    return emit_atomic(c, [address], addition, to_dwords(c.b, negated, value.type))


def _update_either(c: Context, s: Statement, address: Source, access: Access) -> list[Source]:
    """The hardware drops some flat atomics whose address turns out to be private."""
    b = c.b
    depth = len(b.path)
    private, shared = b.new_block([]), b.new_block([])
    after = b.new_block([32] * ((access.size_bytes + 3) // 4))
    b.branch(b.binary(g.EQ, b.hi(address), aperture(c, g.PRIVATE_SPACE)), private, [], shared, [])
    b.descend(private)
    b.jump(after, _update_private(c, s, b.lo(address), access))
    b.ascend(depth)
    b.descend(shared)
    b.jump(after, _update_shared(c, s, address, access))
    b.ascend(depth)
    return b.descend(after)


def _is_native(c: Context, s: Statement, access: Access) -> bool:
    if not atomic_name(c.b.table, access.space, access.operation, access.size_bytes):
        return False
    if access.space == g.LDS_SPACE or access.operation in _OVER_PCIE:
        return True
    if access.operation == "fadd float" and not c.b.has("atomic_add_keeps_denormals"):
        if not c.kernel.flushes_f32 and "!amdgpu.ignore.denormal.mode" not in s.words:
            return False
    # The rest fail silently on fine-grained memory that is not this GPU's (AMDGPUUsage,
    # "amdgpu.no.fine.grained.memory").
    if "!amdgpu.no.fine.grained.memory" in s.words:
        return True
    is_local = "!amdgpu.no.remote.memory" in s.words
    if is_local and s.detail not in _FLOAT_OPERATIONS:
        return True
    reaches_remote = c.b.has("cdna3_up") or c.b.has("rdna4")
    return reaches_remote and (is_local or access.scope not in ("", "one-as"))


def _is_for_the_wave(address: Source, access: Access) -> bool:
    is_plain = access.size_bytes in (4, 8) and not access.volatile
    return is_plain and wave_atomics.is_plainly_uniform(address)


def _is_worth_combining(c: Context, s: Statement) -> bool:
    """If all lanes bring one value, then but for xor they all win on the second trip."""
    if _EXTREMES.get(s.detail, s.detail) not in wave_atomics.ASSOCIATIVE:
        return False
    return s.detail == "xor" or not wave_atomics.is_plainly_uniform(c.one(s.operands[1]))


def _combine_then_swap(c: Context, s: Statement, address: Source, access: Access) -> list[Source]:
    b = c.b
    name = _EXTREMES.get(s.detail, s.detail)
    before, total = wave_atomics.reduce(b, name, c.one(s.operands[1]))
    found = wave_atomics.by_one_lane(
        b, access.size_bytes // 4, lambda: _swap_loop(c, s, address, access, [total])
    )
    return b.split(wave_atomics.combine(b, name, b.join(found), before))


def _add_up_and_swap(c: Context, s: Statement, address: Source, access: Access) -> list[Source]:
    b = c.b
    type = s.operands[1].type

    def add(old: Source, operand: Source) -> Source:
        parts = from_dwords(b, b.split(old), type), from_dwords(b, b.split(operand), type)
        return b.join(_updated(c, s, parts[0], parts[1]))

    value = b.join(to_dwords(b, c.get(s.operands[1]), type))
    load, swap = _load_and_swap(access)
    expected = b.begin_loop(wave_atomics.of_first_lane(b, load_bytes(b, [address], load)))
    header = b.block
    before, total = wave_atomics.scan(b, s.detail, b.join(expected), value, add)
    found = wave_atomics.by_one_lane(
        b, len(expected), lambda: emit_atomic(c, [address], swap, b.split(total) + expected)
    )
    b.end_loop(b.binary(g.NE, b.join(found), b.join(expected)), found, header)
    return b.split(before)


def _load_and_swap(access: Access) -> tuple[Access, Access]:
    """Of whole dwords."""
    swap = access.piece(0, max(access.size_bytes, 4))
    swap.align_bytes = swap.size_bytes
    swap.operation = "cmpxchg"
    load = swap.piece(0, swap.size_bytes)
    load.operation = ""
    load.ordering = "monotonic"
    return load, swap


def _swap_loop(
    c: Context, s: Statement, address: Source, access: Access, operand: list[Source]
) -> list[Source]:
    b = c.b
    type = s.operands[1].type
    shift: Source = b.const(0)
    if access.size_bytes < 4:  # work on the dword around it
        shift = b.with_number(g.SHL, b.with_number(g.AND, b.split(address)[0], 3), 3)
        address = b.with_number(g.AND, address, ~3)
    load, swap = _load_and_swap(access)
    expected = b.begin_loop(load_bytes(b, [address], load))
    old = [b.binary(g.LSHR, expected[0], shift), *expected[1:]]
    new = _updated(c, s, from_dwords(b, old, type), operand)
    if access.size_bytes < 4:
        others = b.invert(b.binary(g.SHL, b.const(ones(type.bits)), shift))
        placed = b.binary(g.SHL, zero_extend(b, new[0], type.bits), shift)
        new = [b.binary(g.OR, b.binary(g.AND, expected[0], others), placed)]
    found = emit_atomic(c, [address], swap, new + expected)
    b.end_loop(b.binary(g.NE, b.join(found), b.join(expected)), found)
    return old


def _updated(c: Context, s: Statement, old: list[Source], operand: list[Source]) -> list[Source]:
    """The dwords that the operation leaves in memory."""
    type = s.operands[-1].type
    if s.detail in _FLOAT_OPERATIONS:
        new = c.floats.apply(_FLOAT_OPERATIONS[s.detail], [old, operand], type.element, 0)
    else:
        new = _updated_integer(c, s, old, operand, type.bits)
    return to_dwords(c.b, new, type)


def _updated_integer(
    c: Context, s: Statement, old: list[Source], value: list[Source], bits: int
) -> list[Source]:
    b = c.b
    name = s.detail
    if name == "xchg":
        return value
    if name == "cmpxchg":
        matches = integers.compare(b, "eq", old, c.get(s.operands[1]), bits)
        return integers.choose(b, matches, value, old)
    if name in ("add", "sub", "and", "or", "xor"):
        return integers.binary(b, name, old, value, bits)
    if name in _EXTREMES:
        return integers.extreme(b, _EXTREMES[name], old, value, bits)
    if name == "nand":
        return [b.invert(integers.binary(b, "and", old, value, bits)[0])]
    if name == "usub_sat":
        return integers.saturate(b, "usub", old, value, bits)
    at_least = integers.compare(b, "uge", old, value, bits)
    one = integers.constant(b, 1, bits)
    if name == "usub_cond":
        return integers.choose(b, at_least, integers.binary(b, "sub", old, value, bits), old)
    if name == "uinc_wrap":
        zero = integers.constant(b, 0, bits)
        return integers.choose(b, at_least, zero, integers.binary(b, "add", old, one, bits))
    if name == "udec_wrap":
        less = integers.binary(b, "sub", old, one, bits)
        return integers.choose(b, integers.compare(b, "uge", less, value, bits), value, less)
    raise c.refuse(f"atomicrmw {name}")
