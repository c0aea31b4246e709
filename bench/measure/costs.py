"""What one instruction adds to the overhead and to the spill traffic."""

import re
from collections.abc import Sequence

from bench.measure.listing import Instruction

SUFFIX = re.compile(r"_e(32|64)$")
MOVE = re.compile(
    r"(v_mov|v_dual_mov|v_pk_mov|s_mov|v_swap|v_accvgpr_\w+|v_(read|write|readfirst)lane)_b\d+"
    r"|s_movk_i32|v_nop"
)
RESOURCE_COPY = re.compile(r"s\[(\d+):\d+\], s\[0:1\]")
# These load a constant when all their sources are constants.
CONSTANT_MAKER = re.compile(r"(v_bfrev|s_brev|[sv]_not|s_bfm)_b\d+")
# x op 0 = x
ZERO_NEUTRAL = re.compile(
    r"[sv](_dual)?_(or|xor|or3|xor3|add|add_nc|add3|lshl_add|lshl_or)_[biu](16|32|64)"
)
# x op x = x
IDEMPOTENT = re.compile(r"[sv](_dual)?_(or|and|min|max)_[biu](16|32|64)")
SHIFT = re.compile(r"[sv](_dual)?_(lshl|lshr|ashr)(rev)?_[bi](16|32|64)")
CONSTANT = re.compile(r"-?[\d.]+|0x[0-9a-f]+")
SCRATCH = re.compile(r"scratch_(?:load|store)_(?:dwordx(\d)|b(64|96|128))?")


def _is_move(mnemonic: str, operands: str) -> bool:
    name = SUFFIX.sub("", mnemonic)
    sources = operands.split(", ")[1:]
    if MOVE.fullmatch(name):
        return True
    if CONSTANT_MAKER.fullmatch(name):
        return all(CONSTANT.fullmatch(source) for source in sources)
    if SHIFT.fullmatch(name):
        return sources[0 if "rev" in name else 1] == "0"
    if IDEMPOTENT.fullmatch(name) and len(set(sources)) == 1:
        return True
    return bool(ZERO_NEUTRAL.fullmatch(name)) and sources.count("0") >= len(sources) - 1


def _overhead(inst: Instruction) -> float:
    if inst.mnemonic == "s_nop":
        return int(inst.operands, 0) + 1
    halves = f"{inst.mnemonic} {inst.operands}".split(" :: ")
    return sum(_is_move(*half.split(" ", 1)) for half in halves) / len(halves)


def _is_xor_swap(three: Sequence[Instruction]) -> bool:
    if len(three) < 3 or any(not inst.mnemonic[1:].startswith("_xor_b") for inst in three):
        return False
    first, second, third = (inst.operands.split(", ") for inst in three)
    pair = {first[0], second[0]}
    same_sources = all(set(operands[1:]) == pair for operands in (first, second, third))
    return len(pair) == 2 and third[0] == first[0] and same_sources


def overheads(instructions: Sequence[Instruction]) -> list[float]:
    """For each instruction, how much of it only moves a register or passes time."""
    costs = [_overhead(inst) for inst in instructions]
    for index, inst in enumerate(instructions):
        if "_xor_b" in inst.mnemonic and _is_xor_swap(instructions[index : index + 3]):
            costs[index : index + 3] = [1, 1, 1]
    return costs


def scratch_resource(instructions: Sequence[Instruction]) -> str:
    """Where llc keeps gfx90a's scratch resource: in s[0:3], unless it starts by copying that."""
    if any(inst.mnemonic.startswith("scratch_") for inst in instructions):
        return ""
    for inst in instructions:
        if inst.mnemonic == "s_mov_b64" and (copy := RESOURCE_COPY.fullmatch(inst.operands)):
            return f"s[{copy[1]}:{int(copy[1]) + 3}]"
        if inst.mnemonic == "s_addc_u32" and not inst.operands.startswith("flat_scratch"):
            break  # the wave's offset has been added
    return "s[0:3]"


def scratch_dwords(inst: Instruction, resource: str = "") -> int:
    """The dwords that each lane moves to or from scratch. Part of a dword counts as one."""
    is_scratch = resource and resource in inst.operands.split(", ")
    match = SCRATCH.match(
        inst.mnemonic.replace("buffer", "scratch") if is_scratch else inst.mnemonic
    )
    if not match:
        return 0
    return int(match[1]) if match[1] else int(match[2] or 32) // 32
