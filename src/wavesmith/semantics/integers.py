"""The vector ALU's integer and bitwise opcodes (CDNA3 §12.7 to §12.11, RDNA3 §16.7 to §16.12)."""

from __future__ import annotations

from wavesmith.semantics import bits
from wavesmith.semantics.algebra import Algebra, Bit, Bits
from wavesmith.semantics.definition import Definition, Definitions, Function, swapped, uniform

_TERNARY = uniform("b32", 3)


def _arithmetic(signature: str, function: Function, signed: bool) -> Definition:
    """An opcode that wraps, or under `clamp` saturates what it would give in 64 bits."""
    width = int(signature[-2:])

    def saturating(m: Algebra, *sources: Bits) -> Bits:
        exact = function(m, *(bits.extend(m, x, 64, signed) for x in sources))
        return m.resize(bits.saturate(m, exact, width, signed), width)

    return Definition(signature, function, saturating)


def _carrying(function: Function, carry_in: str, limit: int) -> Definition:
    def saturating(m: Algebra, *sources: Bits) -> tuple[Bits, Bit]:
        result, carry = function(m, *sources)
        return m.select(carry, limit, result), carry

    return Definition(f"b32 b32 {carry_in} -> b32 bit", function, saturating)


def _multiply_add_wide(signed: bool) -> Definition:
    """The second result is bit 64 of the exact sum."""

    def wrapping(m: Algebra, a: Bits, b: Bits, c: Bits) -> tuple[Bits, Bit]:
        product = bits.multiply_wide(m, a, b, signed)
        total, carry = bits.add_carry(m, product, c)
        return total, carry ^ bits.is_negative(m, product ^ c) if signed else carry

    def saturating(m: Algebra, a: Bits, b: Bits, c: Bits) -> tuple[Bits, Bit]:
        total, top = wrapping(m, a, b, c)
        if not signed:
            return m.select(top, 2**64 - 1, total), top
        limit = m.resize(top, 64) + (2**63 - 1)
        return m.select(top ^ bits.is_negative(m, total), limit, total), top

    return Definition("b32 b32 b64 -> b64 bit", wrapping, saturating)


def _of_sign(letter: str) -> Definitions:
    signed = letter == "i"

    def product24(m: Algebra, a: Bits, b: Bits) -> Bits:
        return bits.field(m, a, 0, 24, signed) * bits.field(m, b, 0, 24, signed)

    def multiply_add16(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
        return bits.extend(m, a, m.width(c), signed) * bits.extend(m, b, m.width(c), signed) + c

    def high24(m: Algebra, a: Bits, b: Bits) -> Bits:
        return bits.half(m, product24(m, m.resize(a, 64), m.resize(b, 64)), 1)

    short = _arithmetic(uniform("b16", 3), multiply_add16, signed)
    return {
        f"v_mul_{letter}32_{letter}24": _arithmetic(uniform("b32", 2), product24, signed),
        f"v_mul_hi_{letter}32_{letter}24": Definition(uniform("b32", 2), high24),
        f"v_mul_hi_{letter}32": Definition(uniform("b32", 2), bits.multiply_high(signed)),
        f"v_mad_{letter}32_{letter}24": _arithmetic(
            _TERNARY, lambda m, a, b, c: product24(m, a, b) + c, signed
        ),
        f"v_mad_{letter}16": short,
        f"v_mad_legacy_{letter}16": short,
        f"v_mad_{letter}32_{letter}16": _arithmetic("b16 b16 b32 -> b32", multiply_add16, signed),
        f"v_mad_{letter}64_{letter}32": _multiply_add_wide(signed),
        f"v_bfe_{letter}32": Definition(
            _TERNARY, lambda m, x, start, count: bits.extract(m, x, start, count & 31, signed)
        ),
        f"v_cvt_{letter}32_{letter}16": Definition(
            "b16 -> b32", lambda m, a: bits.extend(m, a, 32, signed)
        ),
    }


def orderings(suffix: str, kind: str, low: Function, high: Function) -> Definitions:
    """The opcodes that are made of a minimum and a maximum."""
    binary, ternary = uniform(kind, 2), uniform(kind, 3)
    return {
        f"v_min_{suffix}": Definition(binary, low),
        f"v_max_{suffix}": Definition(binary, high),
        f"v_min3_{suffix}": Definition(ternary, lambda m, a, b, c: low(m, low(m, a, b), c)),
        f"v_max3_{suffix}": Definition(ternary, lambda m, a, b, c: high(m, high(m, a, b), c)),
        f"v_minmax_{suffix}": Definition(ternary, lambda m, a, b, c: high(m, low(m, a, b), c)),
        f"v_maxmin_{suffix}": Definition(ternary, lambda m, a, b, c: low(m, high(m, a, b), c)),
        f"v_med3_{suffix}": Definition(
            ternary, lambda m, a, b, c: high(m, low(m, a, b), low(m, high(m, a, b), c))
        ),
    }


def _of_type(letter: str, width: int) -> Definitions:
    signed, kind, suffix = letter == "i", f"b{width}", f"{letter}{width}"
    tests = bits.comparisons(signed) | {"f": lambda m, a, b: a != a, "t": lambda m, a, b: a == a}
    table = {
        f"v_cmp_{name}_{suffix}": Definition(f"{kind} {kind} -> bit", test)
        for name, test in tests.items()
    }
    if width == 64:
        return table
    return {
        **table,
        **orderings(suffix, kind, *bits.extremes(signed)),
        f"v_add_{suffix}": _arithmetic(uniform(kind, 2), lambda m, a, b: a + b, signed),
        f"v_sub_{suffix}": _arithmetic(uniform(kind, 2), lambda m, a, b: a - b, signed),
        f"v_subrev_{suffix}": _arithmetic(uniform(kind, 2), lambda m, a, b: b - a, signed),
    }


def _of_width(width: int) -> Definitions:
    b = f"b{width}"
    shift = f"{'b16' if width == 16 else 'b32'} {b} -> {b}"
    return {
        **_of_type("i", width),
        **_of_type("u", width),
        **{
            f"v_{name}_{b}": Definition(uniform(b, 2), bits.LOGIC[name])
            for name in ("and", "or", "xor", "xnor")
        },
        f"v_mov_{b}": Definition(uniform(b, 1), lambda m, a: a),
        f"v_not_{b}": Definition(uniform(b, 1), lambda m, a: ~a),
        f"v_cndmask_{b}": Definition(f"{b} {b} bit -> {b}", lambda m, a, b, c: m.select(c, b, a)),
        f"v_mul_lo_u{width}": Definition(uniform(b, 2), lambda m, a, b: a * b),
        f"v_lshlrev_{b}": Definition(shift, swapped(bits.shift_left)),
        f"v_lshrrev_{b}": Definition(shift, swapped(bits.shift_right)),
        f"v_ashrrev_i{width}": Definition(shift, swapped(bits.shift_right_signed)),
    }


def _align(m: Algebra, high: Bits, low: Bits, amount: Bits) -> Bits:
    amount = m.resize(amount & 31, 32)
    return low >> amount | high << 32 - amount


def _permute(m: Algebra, high: Bits, low: Bits, selectors: Bits) -> Bits:
    """0 to 7 pick a byte, 8 to 11 spread the sign of a half, 12 gives 0, and the rest 0xFF."""

    def byte(selector: Bits) -> Bits:
        picked = m.select(selector < 4, low, high) >> (selector & 3) * 8 & 0xFF
        if not m.ever(selector > 7):
            return picked
        picked = m.select(selector < 8, picked, m.resize(selector > 12, 32) * 0xFF)
        signs = (selector >> 2) == 2
        if not m.ever(signs):
            return picked
        sign = m.select(selector < 10, low, high) >> (selector & 1) * 16 + 15 & 1
        return m.select(signs, sign * 0xFF, picked)

    return sum(byte(bits.field(m, selectors, at, 8)) << at for at in range(0, 32, 8))


def _differences(m: Algebra, a: Bits, b: Bits, size: int, masked: bool = False) -> Bits:
    """The sum of absolute differences of the low dword's elements, without b's zeros if masked."""
    total = m.const(0, m.width(a))
    for start in range(0, 32, size):
        x, y = bits.field(m, a, start, size), bits.field(m, b, start, size)
        difference = m.maximum(x, y, False) - m.minimum(x, y, False)
        total = total + (m.select(y == 0, 0, difference) if masked else difference)
    return total


def _sad(size: int, masked: bool = False, shift: int = 0) -> Definition:
    return _arithmetic(
        _TERNARY, lambda m, a, b, c: (_differences(m, a, b, size, masked) << shift) + c, False
    )


def _quad_sad(masked: bool) -> Definition:
    def quad_sad(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
        sums = (_differences(m, a >> 8 * index, m.resize(b, 64), 8, masked) for index in range(4))
        return sum((x + (c >> 16 * index) & 0xFFFF) << 16 * index for index, x in enumerate(sums))

    return Definition("b64 b32 b64 -> b64", quad_sad)


def _average_bytes(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
    return sum(
        bits.field(m, a, at, 8) + bits.field(m, b, at, 8) + bits.field(m, c, at, 1) >> 1 << at
        for at in range(0, 32, 8)
    )


def _saturate_bytes(m: Algebra, a: Bits) -> Bits:
    low, high = (bits.saturate(m, bits.half(m, a, which), 8, False) for which in (0, 1))
    return low | high << 8


def _count_below(first_lane: int) -> Definition:
    def count(m: Algebra, mask: Bits, start: Bits, lane: Bits) -> Bits:
        lanes = m.maximum(lane, m.const(first_lane, 32), False) - first_lane
        return m.count_ones(mask & bits.low_ones(m, lanes)) + start

    return Definition("b32 b32 lane -> b32", count)


def _shift_add_wide(m: Algebra, a: Bits, amount: Bits, b: Bits) -> Bits:
    """The hardware takes a count above 4 as 0."""
    amount = amount & 7
    return (a << m.resize(m.select(amount > 4, 0, amount), 64)) + b


def _by_truth_table(m: Algebra, a: Bits, b: Bits, c: Bits, table: int) -> Bits:
    """Each bit is the table's at the index that the three sources' bits spell."""
    result = a & 0
    for index in range(8):
        if table >> index & 1:
            x, y, z = (v if index & bit else ~v for v, bit in ((a, 4), (b, 2), (c, 1)))
            result = result | x & y & z
    return result


def _shift_to_bytes(signed: bool) -> Definition:
    def shift(m: Algebra, a: Bits, b: Bits, count: Bits) -> Bits:
        low, high = (
            bits.saturate(m, bits.shift_right_signed(m, x, count), 8, signed) for x in (a, b)
        )
        return m.resize(low & 0xFF | high << 8, 16)

    return Definition("b32 b32 b32 -> b16", shift)


def next_random(m: Algebra, x: Bits) -> Bits:
    """One step of v_prng_b32's shift register."""
    return x << 1 ^ (x >> 31) * 197


_MOVE = Definition("b32 -> b32", lambda m, a: a)

DEFINITIONS: Definitions = {
    **_of_width(16),
    **_of_width(32),
    **_of_width(64),
    **_of_sign("i"),
    **_of_sign("u"),
    "v_accvgpr_read_b32": _MOVE,
    "v_accvgpr_write_b32": _MOVE,
    "v_accvgpr_mov_b32": _MOVE,
    "v_add_co_u32": _carrying(bits.add_carry, "", 0xFFFFFFFF),
    "v_sub_co_u32": _carrying(bits.subtract_borrow, "", 0),
    "v_subrev_co_u32": _carrying(swapped(bits.subtract_borrow), "", 0),
    "v_addc_u32": _carrying(bits.add_carry, "bit", 0xFFFFFFFF),
    "v_subb_u32": _carrying(bits.subtract_borrow, "bit", 0),
    "v_subbrev_u32": _carrying(swapped(bits.subtract_borrow), "bit", 0),
    "v_add3_u32": Definition(_TERNARY, lambda m, a, b, c: a + b + c),
    "v_xad_u32": Definition(_TERNARY, lambda m, a, b, c: (a ^ b) + c),
    "v_add_lshl_u32": Definition(_TERNARY, lambda m, a, b, c: bits.shift_left(m, a + b, c)),
    "v_lshl_add_u32": Definition(_TERNARY, lambda m, a, b, c: bits.shift_left(m, a, b) + c),
    "v_lshl_add_u64": Definition("b64 b32 b64 -> b64", _shift_add_wide),
    "v_lshl_or_b32": Definition(_TERNARY, lambda m, a, b, c: bits.shift_left(m, a, b) | c),
    "v_and_or_b32": Definition(_TERNARY, lambda m, a, b, c: a & b | c),
    "v_or3_b32": Definition(_TERNARY, lambda m, a, b, c: a | b | c),
    "v_xor3_b32": Definition(_TERNARY, lambda m, a, b, c: a ^ b ^ c),
    "v_bitop3_b16": Definition("b16 b16 b16 bitop3 -> b16", _by_truth_table),
    "v_bitop3_b32": Definition("b32 b32 b32 bitop3 -> b32", _by_truth_table),
    "v_ashr_pk_i8_i32": _shift_to_bytes(True),
    "v_ashr_pk_u8_i32": _shift_to_bytes(False),
    "v_prng_b32": Definition("b32 -> b32", next_random),
    "v_bfi_b32": Definition(_TERNARY, lambda m, mask, a, b: b ^ mask & (a ^ b)),
    "v_bfm_b32": Definition(uniform("b32", 2), bits.bit_mask),
    "v_alignbit_b32": Definition("b32 b32 b16 -> b32", _align),
    "v_alignbyte_b32": Definition("b32 b32 b16 -> b32", lambda m, a, b, c: _align(m, a, b, c * 8)),
    "v_perm_b32": Definition(_TERNARY, _permute),
    "v_bfrev_b32": Definition("b32 -> b32", bits.reverse),
    "v_ffbh_u32": Definition("b32 -> b32", bits.first_one_from_top),
    "v_ffbh_i32": Definition("b32 -> b32", bits.first_change_from_top),
    "v_ffbl_b32": Definition("b32 -> b32", bits.first_one_from_bottom),
    "v_bcnt_u32_b32": Definition(uniform("b32", 2), lambda m, a, b: m.count_ones(a) + b),
    "v_mbcnt_lo_u32_b32": _count_below(0),
    "v_mbcnt_hi_u32_b32": _count_below(32),
    "v_sad_u8": _sad(8),
    "v_sad_hi_u8": _sad(8, shift=16),
    "v_sad_u16": _sad(16),
    "v_sad_u32": _sad(32),
    "v_msad_u8": _sad(8, masked=True),
    "v_qsad_pk_u16_u8": _quad_sad(masked=False),
    "v_mqsad_pk_u16_u8": _quad_sad(masked=True),
    "v_lerp_u8": Definition(_TERNARY, _average_bytes),
    "v_sat_pk_u8_i16": Definition("b32 -> b16", _saturate_bytes),
}
