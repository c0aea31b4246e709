"""The scalar ALU (CDNA3 §12.1 to §12.4, RDNA3 §16.1 to §16.4)."""

from __future__ import annotations

from wavesmith.semantics import bits
from wavesmith.semantics.algebra import Algebra, Bit, Bits
from wavesmith.semantics.definition import Definition, Definitions, Function


def _flagging(signature: str, function: Function) -> Definition:
    """An opcode that also sets SCC when its result is not zero."""

    def flagged(m: Algebra, *sources: Bits) -> tuple[Bits, Bit]:
        result = function(m, *sources)
        return result, result != 0

    return Definition(f"{signature} scc", flagged)


def _shift_add(amount: int) -> Definition:
    def shift_add(m: Algebra, a: Bits, b: Bits) -> tuple[Bits, Bit]:
        total = (m.resize(a, 64) << amount) + m.resize(b, 64)
        return m.resize(total, 32), total > 0xFFFFFFFF

    return Definition("b32 b32 -> b32 scc", shift_add)


def _pack(first_high: int, second_high: int) -> Definition:
    return Definition(
        "b32 b32 -> b32",
        lambda m, a, b: bits.join(m, bits.half(m, a, first_high), bits.half(m, b, second_high)),
    )


def _with_constant(function: Function, signed: bool = True) -> Function:
    """The SOPK form, whose second source has 16 bits."""
    return lambda m, a, k: function(m, a, bits.extend(m, k, 32, signed))


def _writing_exec(width: int, function: Function, saves: bool) -> Definition:
    def write_exec(m: Algebra, source: Bits, old: Bits) -> tuple[Bits, Bits, Bit]:
        new = function(m, source, old)
        return old if saves else new, new, new != 0

    return Definition(f"b{width} exec{width} -> b{width} exec{width} scc", write_exec)


def _extract(signed: bool) -> Function:
    return lambda m, x, spec: bits.extract(m, x, spec, spec >> 16 & 0x7F, signed)


def _quads(m: Algebra, x: Bits) -> Bits:
    """The lowest bit of each group of four says whether any of them is set."""
    return (x | x >> 1 | x >> 2 | x >> 3) & ((1 << m.width(x)) - 1) // 15


def _quad_mask(m: Algebra, x: Bits) -> Bits:
    quads = _quads(m, x)
    return sum(quads >> 3 * index & 1 << index for index in range(m.width(x) // 4))


def _replicate(m: Algebra, x: Bits) -> Bits:
    wide = m.resize(x, 64)
    return sum((wide >> index & 1) * (3 << 2 * index) for index in range(32))


def _of_width(width: int) -> Definitions:
    b = f"b{width}"
    unary, binary, shift = f"{b} -> {b}", f"{b} {b} -> {b}", f"{b} b32 -> {b}"

    def bit(m: Algebra, index: Bits) -> Bits:
        return bits.shift_left(m, m.const(1, width), index)

    table = {
        f"s_mov_{b}": Definition(unary, lambda m, a: a),
        f"s_cmov_{b}": Definition(f"{b} old{width} scc -> {b}", _choose),
        f"s_cselect_{b}": Definition(f"{b} {b} scc -> {b}", _choose),
        f"s_not_{b}": _flagging(unary, lambda m, a: ~a),
        f"s_wqm_{b}": _flagging(unary, lambda m, a: _quads(m, a) * 15),
        f"s_quadmask_{b}": _flagging(unary, _quad_mask),
        f"s_brev_{b}": Definition(unary, bits.reverse),
        f"s_lshl_{b}": _flagging(shift, bits.shift_left),
        f"s_lshr_{b}": _flagging(shift, bits.shift_right),
        f"s_ashr_i{width}": _flagging(shift, bits.shift_right_signed),
        f"s_bfe_u{width}": _flagging(shift, _extract(False)),
        f"s_bfe_i{width}": _flagging(shift, _extract(True)),
        f"s_bfm_{b}": Definition(
            f"b32 b32 -> {b}", lambda m, count, at: bits.bit_mask(m, m.resize(count, width), at)
        ),
        f"s_bcnt0_i32_{b}": _flagging(f"{b} -> b32", lambda m, a: m.count_ones(~a)),
        f"s_bcnt1_i32_{b}": _flagging(f"{b} -> b32", lambda m, a: m.count_ones(a)),
        f"s_ff0_i32_{b}": Definition(f"{b} -> b32", lambda m, a: bits.first_one_from_bottom(m, ~a)),
        f"s_ff1_i32_{b}": Definition(f"{b} -> b32", bits.first_one_from_bottom),
        f"s_flbit_i32_{b}": Definition(f"{b} -> b32", bits.first_one_from_top),
        f"s_bitset0_{b}": Definition(f"b32 old{width} -> {b}", lambda m, i, x: x & ~bit(m, i)),
        f"s_bitset1_{b}": Definition(f"b32 old{width} -> {b}", lambda m, i, x: x | bit(m, i)),
        f"s_bitcmp0_{b}": Definition(f"{b} b32 -> scc", lambda m, x, i: x & bit(m, i) == 0),
        f"s_bitcmp1_{b}": Definition(f"{b} b32 -> scc", lambda m, x, i: x & bit(m, i) != 0),
    }
    for name, function in bits.LOGIC.items():
        table[f"s_{name}_{b}"] = _flagging(binary, function)
    on_exec = bits.LOGIC | {"andn1": lambda m, a, b: ~a & b, "orn1": lambda m, a, b: ~a | b}
    for name, function in on_exec.items():
        table[f"s_{name}_saveexec_{b}"] = _writing_exec(width, function, saves=True)
    for name in ("andn1", "andn2"):
        table[f"s_{name}_wrexec_{b}"] = _writing_exec(width, on_exec[name], saves=False)
    return table


def _choose(m: Algebra, yes: Bits, no: Bits, condition: Bit) -> Bits:
    return m.select(condition, yes, no)


def _of_sign(letter: str) -> Definitions:
    signed = letter == "i"
    tests = bits.comparisons(signed)
    tests["lg"] = tests.pop("ne")
    table = {
        f"s_min_{letter}32": Definition(
            "b32 b32 -> b32 scc", lambda m, a, b: (m.minimum(a, b, signed), tests["lt"](m, a, b))
        ),
        # For equal sources RDNA3's manual clears SCC, and CDNA3's sets it.
        f"s_max_{letter}32": Definition(
            "b32 b32 -> b32 scc", lambda m, a, b: (m.maximum(a, b, signed), tests["ge"](m, a, b))
        ),
        f"s_mul_hi_{letter}32": Definition("b32 b32 -> b32", bits.multiply_high(signed)),
    }
    for name, test in tests.items():
        table[f"s_cmp_{name}_{letter}32"] = Definition("b32 b32 -> scc", test)
        table[f"s_cmpk_{name}_{letter}32"] = Definition(
            "b32 b16 -> scc", _with_constant(test, signed)
        )
    return table


DEFINITIONS: Definitions = {
    **_of_width(32),
    **_of_width(64),
    **_of_sign("i"),
    **_of_sign("u"),
    **{f"s_lshl{amount}_add_u32": _shift_add(amount) for amount in (1, 2, 3, 4)},
    "s_add_u32": Definition("b32 b32 -> b32 scc", bits.add_carry),
    "s_sub_u32": Definition("b32 b32 -> b32 scc", bits.subtract_borrow),
    "s_addc_u32": Definition("b32 b32 scc -> b32 scc", bits.add_carry),
    "s_subb_u32": Definition("b32 b32 scc -> b32 scc", bits.subtract_borrow),
    "s_add_i32": Definition("b32 b32 -> b32 scc", bits.add_overflow),
    "s_sub_i32": Definition("b32 b32 -> b32 scc", bits.subtract_overflow),
    "s_mul_i32": Definition("b32 b32 -> b32", lambda m, a, b: a * b),
    "s_add_u64": Definition("b64 b64 -> b64", lambda m, a, b: a + b),
    "s_sub_u64": Definition("b64 b64 -> b64", lambda m, a, b: a - b),
    "s_mul_u64": Definition("b64 b64 -> b64", lambda m, a, b: a * b),
    "s_abs_i32": _flagging("b32 -> b32", bits.absolute),
    "s_absdiff_i32": _flagging("b32 b32 -> b32", lambda m, a, b: bits.absolute(m, a - b)),
    "s_flbit_i32": Definition("b32 -> b32", bits.first_change_from_top),
    "s_flbit_i32_i64": Definition("b64 -> b32", bits.first_change_from_top),
    "s_sext_i32_i8": Definition("b32 -> b32", lambda m, a: bits.field(m, a, 0, 8, True)),
    "s_sext_i32_i16": Definition("b32 -> b32", lambda m, a: bits.field(m, a, 0, 16, True)),
    "s_bitreplicate_b64_b32": Definition("b32 -> b64", _replicate),
    "s_pack_ll_b32_b16": _pack(0, 0),
    "s_pack_lh_b32_b16": _pack(0, 1),
    "s_pack_hl_b32_b16": _pack(1, 0),
    "s_pack_hh_b32_b16": _pack(1, 1),
    "s_cmp_eq_u64": Definition("b64 b64 -> scc", lambda m, a, b: a == b),
    "s_cmp_lg_u64": Definition("b64 b64 -> scc", lambda m, a, b: a != b),
    "s_movk_i32": Definition("b16 -> b32", lambda m, k: m.sign_extend(k, 32)),
    "s_cmovk_i32": Definition(
        "b16 old32 scc -> b32", lambda m, k, old, scc: m.select(scc, m.sign_extend(k, 32), old)
    ),
    "s_addk_i32": Definition("b32 b16 -> b32 scc", _with_constant(bits.add_overflow)),
    "s_mulk_i32": Definition("b32 b16 -> b32", _with_constant(lambda m, a, b: a * b)),
}
