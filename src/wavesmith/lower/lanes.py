"""Cross-lane intrinsics. Those on values of any type work a dword at a time."""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower.bits import from_dwords, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement

SIGNATURES: Final = {
    "readfirstlane": "TT",
    "readlane": "TTd",
    "writelane": "TTdT",
    "update.dpp": "TTTwwww",
    "mov.dpp": "TTwwww",
    "mov.dpp8": "TTw",
    "permlane16": "TTTddww",
    "permlanex16": "TTTddww",
    "permlane16.var": "TTTdww",
    "permlanex16.var": "TTTdww",
    "permlane16.swap": "*ddww",
    "permlane32.swap": "*ddww",
    "permlane64": "TT",
    "ds.swizzle": "TTw",
    "ds.bpermute": "TdT",
    "ds.permute": "TdT",
}
_FLAGS: Final = g.PER_LANE | g.CROSS_LANE


def lower_lanes(c: Context, s: Statement, name: str) -> list[Source]:
    signature = SIGNATURES[name]
    require(s, signature)
    b = c.b
    if name.endswith(".swap"):
        return _swap(c, s, f"v_{name.replace('.', '_')}_b32")
    rows = [
        to_dwords(b, c.get(operand), s.type)
        for letter, operand in zip(signature[1:], s.operands, strict=True)
        if letter == "T"
    ]
    moved = [_move(c, s, name, [row[index] for row in rows]) for index in range(len(rows[0]))]
    return from_dwords(b, moved, s.type)


def ballot(b: Builder, condition: Source) -> Source:
    return b.value(g.BALLOT, [condition], b.target.wave_size, g.CROSS_LANE)


def _swap(c: Context, s: Statement, name: str) -> list[Source]:
    """Two registers exchange some of their rows, and both are results."""
    b = c.b
    if [field.name for field in s.type.fields] != ["i32", "i32"]:
        raise mismatch(s)
    if not b.has(name):
        raise c.lacks(s)
    first, second, fetch_inactive, bound_ctrl = s.operands
    mods = {"fi": c.number(fetch_inactive), "bound_ctrl": c.number(bound_ctrl)}
    return list(b.emit_machine(b.op(name), [c.one(second), c.one(first)], mods, _FLAGS).results)


def _move(c: Context, s: Statement, name: str, dwords: list[Source]) -> Source:
    b = c.b
    operands = s.operands
    if name == "readfirstlane":
        return b.machine("v_readfirstlane_b32", dwords, flags=g.CROSS_LANE)
    if name == "readlane":
        return b.machine("v_readlane_b32", [dwords[0], c.one(operands[1])], flags=g.CROSS_LANE)
    if name == "writelane":
        return b.machine(
            "v_writelane_b32", [dwords[0], c.one(operands[1]), dwords[1]], flags=_FLAGS
        )
    if name.endswith(".dpp"):
        keys = ("dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl")
        mods = {key: c.number(value) for key, value in zip(keys, operands[-4:], strict=True)}
        writes_all = mods["bound_ctrl"] and mods["row_mask"] & mods["bank_mask"] == 15
        old = b.undef() if writes_all or name == "mov.dpp" else dwords[0]
        return b.machine("v_mov_b32_dpp", [dwords[-1], old], mods, _FLAGS)
    if name == "ds.swizzle":
        return b.machine("ds_swizzle_b32", dwords, {"offset": c.number(operands[1])}, _FLAGS)
    if name.startswith("ds."):
        return b.machine(f"ds_{name[3:]}_b32", [c.one(operands[0]), dwords[0]], flags=_FLAGS)
    if name == "mov.dpp8" and b.has("dpp8"):
        mods = {"dpp8": c.number(operands[1])}
        return b.machine("v_mov_b32_dpp8", [dwords[0], b.undef()], mods, _FLAGS)
    opcode = f"v_{name.replace('.', '_')}_b32"
    if not b.has(opcode):
        raise c.lacks(s)
    if name == "permlane64":
        return b.machine(opcode, dwords, flags=_FLAGS)
    # The two op_sel bits mean "fetch from inactive lanes" and "zero if there is no source".
    mods = {"op_sel": c.number(operands[-2]) | c.number(operands[-1]) << 1}
    selects = [c.one(operand) for operand in operands[2:-2]]
    old = b.undef() if mods["op_sel"] else dwords[0]
    return b.machine(opcode, [dwords[1], *selects, old], mods, _FLAGS)
