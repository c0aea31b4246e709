"""Matrix instructions, which ignore EXEC. An opcode's name gives its shape and its types."""

from __future__ import annotations

import re

from wavesmith.emulator.matrix.mfma import Mfma
from wavesmith.emulator.matrix.wmma import SharedWmma, Wmma
from wavesmith.emulator.operands import (
    Action,
    Operands,
)
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.op import MFMA

_NAME = re.compile(
    r"v_(?:mfma(?:_scale)?|smfmac|wmma|swmmac)_(?P<result>[a-z]+\d+)_(?P<m>\d+)x\d+x(?P<k>\d+)_?"
    r"(?P<a>f8f6f4|[a-z]+\d+)(?:_1k|_(?P<b>\w+))?"
)


def translate(inst: Inst, operands: Operands) -> Action:
    shape = _NAME.fullmatch(inst.op.base)
    if shape is None:
        raise Unsupported("is not emulated")
    if inst.op.flags & MFMA:
        return Mfma(inst, shape, operands)
    return (SharedWmma if operands.target.has("rdna4") else Wmma)(inst, shape, operands)
