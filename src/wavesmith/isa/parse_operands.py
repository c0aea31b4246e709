"""Read registers and constants from the text of an instruction."""

from __future__ import annotations

from struct import pack
from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.operands import A0, M0, NULL, TTMP0, V0, Imm, Source, Symbol, Use
from wavesmith.isa.constants import FIRST_FLOAT_CODE, Constants, constants
from wavesmith.isa.expression import ExpressionReader, Functions, Lookup
from wavesmith.isa.registers import PAIRS, SIZELESS, scalar_exists
from wavesmith.isa.target import Target

_FILES: Final = {"v": V0, "s": 0, "a": A0, "acc": A0, "ttmp": TTMP0}
_DIGITS: Final = "0123456789"
_DWORD: Final = 0xFFFFFFFF


def _special_registers() -> dict[str, Use]:
    registers = {"m0": Use(M0)}
    for reg, name in PAIRS.items():
        registers[name] = Use(reg, 2)
        registers[name + "_lo"] = Use(reg)
        registers[name + "_hi"] = Use(reg + 1)
    for reg, name in SIZELESS.items():
        registers[name] = registers[name.removeprefix("src_")] = Use(reg)
    return registers


_SPECIAL: Final = _special_registers()


class OperandReader(ExpressionReader):
    def __init__(self, text: str, target: Target, lookup: Lookup, functions: Functions) -> None:
        super().__init__(text, lookup, functions)
        self.target = target
        self.half = ""  # of the last register: "l", "h", or "" for all of it

    def register(self, size: int = 1) -> Use | None:
        """Take a register, if one comes next. A value such as src_scc gets the given size."""
        self.half = ""
        if self.peek() == "[":
            return self._register_list()
        start = self.position
        word = self.word()
        name = word.lower()
        if name == word or self.lookup(word) is None:  # a symbol may be called S0 or EXEC
            found = self._special(name, size) if name in _SPECIAL else self._numbered(name)
            if found is not None:
                return found
        self.position = start
        return None

    def _special(self, name: str, size: int) -> Use:
        use = _SPECIAL[name]
        if use.reg < self.target.sgprs or not scalar_exists(use.reg, use.size, self.target):
            raise InputError(f"{self.target.name} has no register {name}")
        return Use(use.reg, size) if use.reg in SIZELESS and use.reg != NULL else use

    def _numbered(self, name: str) -> Use | None:
        if name.endswith((".l", ".h")):
            name, self.half = name[:-2], name[-1]
        prefix = name.rstrip(_DIGITS)
        if prefix not in _FILES or len(name) > len(prefix) + 9:
            return None
        if prefix != name:
            first = last = int(name[len(prefix) :])
        elif self.take("["):
            first = self.number()
            last = self.number() if self.take(":") else first
            self.expect("]")
            if self.peek() == ".":
                self.half = self._half_suffix()
        else:
            return None
        count = self._file_size(prefix)
        if last < first:
            raise InputError(f"the range {prefix}[{first}:{last}] runs backwards")
        if first < 0 or last >= count:
            missing = first if first < 0 else last
            raise InputError(f"{self.target.name} has no register {prefix}{missing}")
        return Use(_FILES[prefix] + first, last - first + 1)

    def _half_suffix(self) -> str:
        suffix = self.word().lower()
        if suffix not in (".l", ".h"):
            raise InputError(f"a register's half is .l or .h, not {suffix}")
        return suffix[1]

    def _file_size(self, prefix: str) -> int:
        if prefix == "s":
            return self.target.sgprs
        if prefix == "v":
            return self.target.vgprs
        return M0 - TTMP0 if prefix == "ttmp" else self.target.agprs

    def _register_list(self) -> Use:
        """Consecutive registers written one by one: [s4, s5]."""
        self.expect("[")
        parts: list[Use] = []
        while not parts or self.take(","):
            part = None if self.peek() == "[" else self.register()
            if part is None:
                raise self.expected("a register")
            if parts and part.reg != parts[-1].reg + parts[-1].size:
                raise InputError("the registers of a list must be consecutive")
            parts.append(part)
        self.expect("]")
        return Use(parts[0].reg, sum([part.size for part in parts]))

    def constant(self, kind: Constants, in_bars: bool = False) -> Source:
        """Take a number, a float, lit(...), or an expression that is left for the linker."""
        if self.take_call("lit"):
            inner = self._plain_constant(kind, False, True)
            self.expect(")")
            return inner
        return self._plain_constant(kind, in_bars, False)

    def _plain_constant(self, kind: Constants, in_bars: bool, forced: bool) -> Source:
        start = self.position
        real = self._real()
        if real is not None:
            imm = _from_real(real, kind)
            return kind.from_literal(kind.to_literal(imm.bits)) if forced else imm
        value = self.term() if in_bars else self.expression()
        if value is None:
            return Symbol(self.since(start), "", 0)
        if forced and -(1 << 31) <= value <= _DWORD:
            return kind.from_literal(value & _DWORD)
        return _from_integer(value, kind)

    def _real(self) -> float | None:
        start = self.position
        sign = -1.0 if self.take("-") else 1.0
        word = self.word().lower()
        is_hex = word.startswith("0x")
        if word[:1].isdigit() and word[-1] == "ep"[is_hex] and self.peek() in ("+", "-"):
            word += self.peek()
            self.advance(1)
            word += self.word()
        if word.removeprefix(".")[:1].isdigit() and ("." in word or "ep"[is_hex] in word):
            try:
                return sign * (float.fromhex(word) if is_hex else float(word))
            except (ValueError, OverflowError):
                pass  # an integer such as 0e0h, or a mistake that the evaluator will name
        self.position = start
        return None


def _from_integer(value: int, kind: Constants) -> Imm:
    """A number that is not inline is the literal itself, whatever the operand makes of that."""
    bits = value & ((1 << kind.width) - 1)
    limit = min(kind.width, 32)
    fits = -(1 << (limit - 1)) <= value < 1 << limit
    if bits in kind.written and (fits or kind.width == 64):
        if kind.style != "b16" or value <= 64:
            return kind.values[kind.written[bits]]
    if fits:
        return kind.from_literal(value & _DWORD if kind.style == "b16" else bits & _DWORD)
    if kind.width == 64 and kind.to_literal(bits) >= 0:
        return Imm(bits, 64)
    raise InputError(f"{value:#x} does not fit in {limit} bits")


def _from_real(real: float, kind: Constants) -> Imm:
    if kind.width == 64:
        bits = _float_bits("<d", real)
        if bits in kind.codes:
            return Imm(bits, 64)
        if kind.style != "f64":
            raise InputError(f"{real} is not an inline constant, and the operand is an integer")
        return kind.from_literal(bits >> 32)  # as llvm-mc does, this drops the low half
    single = _float_bits("<f", real)
    code = constants("f32").codes.get(single, 0)
    if code >= FIRST_FLOAT_CODE:
        return kind.values[code]
    if "bf16" in kind.style:
        bits = (single + 0x7FFF + (single >> 16 & 1)) >> 16
    elif "f16" in kind.style or kind.style == "mix":
        bits = _float_bits("<e", real)
    else:
        bits = single
    return Imm(bits, 32 if bits >> kind.width else kind.width)


def _float_bits(format: str, real: float) -> int:
    try:
        return int.from_bytes(pack(format, real), "little")
    except OverflowError:
        raise InputError(f"{real} is too large for the operand") from None
