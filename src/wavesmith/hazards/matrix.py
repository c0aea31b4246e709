"""The wait states that follow an MFMA, as data.

The sources are CDNA2 §7.2, CDNA3 §7.5 and CDNA4 §7.6. The copies that we read lack most of the
XDL rows of CDNA2 and CDNA4; those figures are from LLVM's GCNHazardRecognizer.cpp.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.isa.facts import mfma_class, mfma_passes

SOURCE: Final = "CDNA2 §7.2, CDNA3 §7.5, CDNA4 §7.6"

# The pipelines. On gfx90a everything but f64 is XDL.
XDL: Final = 0
F32: Final = 1
F64: Final = 2
_PIPELINES: Final = {"xdl": XDL, "f32": F32, "f64": F64}


class Timing:
    """The wait states between one kind of MFMA and each kind of later access."""

    def __init__(
        self,
        pipeline: int,
        passes: int,
        read: int,
        memory_read: int,
        overlapping: tuple[int, int, int],
        identical: int,
        accumulator_overwrite: int,
    ) -> None:
        self.pipeline = pipeline
        self.passes = passes
        # A VALU reads the result, an MFMA reads it as A, B or index, or a VALU other than an
        # MFMA or a load overwrites it.
        self.read = read
        self.memory_read = memory_read
        # An MFMA accumulates (src2) on part of the result, by that MFMA's pipeline.
        self.overlapping = list(overlapping)
        # It accumulates on exactly the result. Unless it has the same pipeline and passes, the
        # overlapping figure holds as well; LLVM does not ask for that, and a checker need not.
        self.identical = identical
        # A VALU other than an MFMA, or a load, overwrites the accumulator input.
        self.accumulator_overwrite = accumulator_overwrite


# fmt: off
TIMINGS: Final = {
    #      pipeline passes read memory  overlapping  identical  accumulator overwrite
    "gfx90a": [
        Timing(XDL,    2,    5,    5,   ( 2,  2,  3),    0,     1),
        Timing(XDL,    8,   11,   11,   ( 8,  8,  9),    0,     7),
        Timing(XDL,   16,   19,   19,   (16, 16, 17),    0,    15),
        Timing(F64,    4,    6,    9,   ( 0,  0,  4),    4,     0),
        Timing(F64,    8,   11,   18,   ( 0,  0,  9),    0,     0),
    ],
    "gfx942": [
        Timing(XDL,    2,    5,    5,   ( 3,  3,  3),    2,     1),
        Timing(XDL,    4,    7,    7,   ( 5,  5,  5),    0,     3),
        Timing(XDL,    8,   11,   11,   ( 9,  9,  9),    0,     7),
        Timing(XDL,   16,   19,   19,   (17, 17, 17),    0,    15),
        Timing(F32,    2,    4,    4,   ( 2,  2,  2),    2,     0),
        Timing(F32,    8,   10,   10,   ( 8,  8,  8),    0,     0),
        Timing(F32,   16,   18,   18,   (16, 16, 16),    0,     0),
        Timing(F64,    4,    6,    9,   ( 0,  4,  4),    4,     0),
        Timing(F64,    8,   11,   18,   ( 0,  9,  9),    0,     0),
    ],
    "gfx950": [
        Timing(XDL,    2,    5,    5,   ( 4,  3,  3),    2,     1),
        Timing(XDL,    4,    8,    8,   ( 6,  6,  6),    0,     3),
        Timing(XDL,    8,   12,   12,   (10, 10, 10),    0,     7),
        Timing(XDL,   16,   20,   20,   (18, 18, 18),    0,    15),
        Timing(F32,    2,    4,    4,   ( 0,  2,  2),    2,     0),
        Timing(F32,    8,   10,   10,   ( 0,  8,  8),    0,     0),
        Timing(F32,   16,   18,   18,   ( 0, 16, 16),    0,     0),
        Timing(F64,    4,    6,    9,   ( 0,  4,  4),    4,     0),
        Timing(F64,   16,   19,   18,   ( 0, 17, 17),    0,     0),
    ],
}
# fmt: on


def timing_of(inst: Inst, target_name: str) -> Timing:
    """The row of an MFMA or SMFMAC. All instructions of one kind get the same object."""
    pipeline = _PIPELINES[mfma_class(inst.op)]
    passes = mfma_passes(inst)
    for timing in TIMINGS[target_name]:
        if timing.pipeline == pipeline and timing.passes == passes:
            return timing
    raise Unsupported(f"the timing of {inst.op.mnemonic} is not known", inst.line)
