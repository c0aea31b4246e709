"""CDNA4's conversions between small floats and wider ones, with a scale (§7.3).

An opcode's name gives the two formats and the number of elements. Only the exponent of the scale
counts: small floats are multiplied by it on the way out, and divided by it on the way in.
"""

from __future__ import annotations

import re

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import Action, Operands, Reader, deposit, split_elements
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Source, Use
from wavesmith.semantics import floats, packed
from wavesmith.semantics.algebra import FORMATS
from wavesmith.semantics.integers import next_random
from wavesmith.semantics.small_floats import OCP_FORMATS

PREFIX = "v_cvt_scalef32_"
_NAME = re.compile(PREFIX + r"(?P<sr>sr_)?(?P<shape>pk_|pk32_|2xpk16_|)(?P<to>\w+)_(?P<from>\w+)")
_COUNTS = {"": 1, "pk_": 2, "pk32_": 32, "2xpk16_": 32}
_SINGLE = FORMATS[32]
_NAN_SCALE = 255


def _width(kind: str) -> int:
    return int(kind.lstrip("bfp"))


class _Conversion:
    def __init__(self, inst: Inst, name: re.Match[str], operands: Operands) -> None:
        self.m = operands.algebra
        self.source, self.result, self.count = name["from"], name["to"], _COUNTS[name["shape"]]
        sources = [s for s, slot in zip(inst.srcs, inst.op.srcs, strict=True) if slot.tied < 0]
        self.read_scale = operands.reader(sources.pop())
        self.read_noise = operands.reader(sources.pop()) if name["sr"] else None
        self.readers = [_dwords(source, operands) for source in sources]
        self.negated, self.absolute = inst.mods.get("neg", 0), inst.mods.get("abs", 0)
        self.read_old = operands.dwords(Use(inst.defs[0].reg, inst.defs[0].size))
        self.write = operands.dword_writer(inst.defs[0])
        # What fills less than a dword lies where op_sel says: bits 1:0 for the source, and the
        # top one or two for the result.
        op_sel = inst.mods.get("op_sel", 0)
        self.first = (op_sel & 3) * self.count if self.source in OCP_FORMATS else 0
        size = self.count * _width(self.result)
        self.start = {8: 8 * (op_sel >> 2), 16: 16 * (op_sel >> 3)}.get(size, 0)

    def __call__(self, waves: Cohort) -> None:
        m = self.m
        exponent = self.read_scale(waves) >> _SINGLE.fraction_bits & 0xFF
        power = _SINGLE.bias - exponent if self.result in OCP_FORMATS else exponent - _SINGLE.bias
        scaled = m.ldexp(self._singles(waves), power)
        scaled = m.select(exponent == _NAN_SCALE, _SINGLE.infinity | _SINGLE.quiet, scaled)
        dwords, width = self.read_old(waves).copy(), _width(self.result)
        for index, code in enumerate(self._codes(waves, scaled)):
            deposit(dwords, code.astype(np.uint32), self.start + index * width, width)
        self.write(waves, dwords)

    def _singles(self, waves: Cohort) -> Array:
        """[element, wave, lane]. The elements of two sources alternate."""
        m, share = self.m, self.count // len(self.readers)
        columns = []
        for index, read in enumerate(self.readers):
            x = split_elements(read(waves), _width(self.source))[self.first : self.first + share]
            if self.source in OCP_FORMATS:
                x = OCP_FORMATS[self.source].decode(m, x)
            elif self.source == "bf16":
                x = packed.from_bfloat(m, x)
            else:
                x = m.convert(floats.flush_input(m, m.resize(x, _width(self.source))), 32)
            x = floats.magnitude(m, x) if self.absolute >> index & 1 else x
            columns.append(floats.negate(m, x) if self.negated >> index & 1 else x)
        return np.stack(columns, axis=1).reshape(self.count, *waves.shape)

    def _codes(self, waves: Cohort, singles: Array) -> list[Array]:
        m = self.m
        if self.result not in OCP_FORMATS:
            is_bfloat, width = self.result == "bf16", _width(self.result)
            return list(packed.to_bfloat(m, singles) if is_bfloat else m.convert(singles, width))
        codes, noise = [], self.read_noise(waves) if self.read_noise else None
        for x in singles:
            codes.append(OCP_FORMATS[self.result].encode(m, x, noise))
            noise = None if noise is None else next_random(m, noise)
        return codes


def _dwords(source: Source, operands: Operands) -> Reader:
    if isinstance(source, Use) and source.size > 2:
        return operands.dwords(source)
    size = source.size if isinstance(source, Use) else 1
    read = operands.reader(source, 32 * size)
    return lambda waves: np.stack(
        [waves.spread(read(waves) >> 32 * at).astype(np.uint32) for at in range(size)]
    )


def translate(inst: Inst, operands: Operands) -> Action:
    name = _NAME.fullmatch(inst.op.base)
    assert name is not None
    return _Conversion(inst, name, operands)
