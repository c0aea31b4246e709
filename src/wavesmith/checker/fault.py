"""What the analyses find, in terms of instructions. `checker.explain` puts it into words."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst

ERROR: Final = "error"  # wrong on hardware
WARNING: Final = "warning"  # wrong for some addresses
NOTE: Final = "note"  # needless

# Each kind with its severity and its meaning.
KINDS: Final = {
    "missing-wait": (ERROR, "A register is read or overwritten while an access to it is pending."),
    "hazard": (ERROR, "Two instructions lack the wait states or the ALU wait that they need."),
    "writeback": (ERROR, "A cache write-back is missing, or a store does not wait for it."),
    "unanalysed": (ERROR, "Code that could not be decoded or followed, and so was not checked."),
    "barrier": (WARNING, "An LDS access may still be running when other waves pass a barrier."),
    "lds-dma": (WARNING, "An LDS access may overlap a transfer into LDS that has not finished."),
    "indexed-register": (WARNING, "An indexed access may reach a register that is being loaded."),
    "disputed-hazard": (WARNING, "LLVM keeps two instructions apart; the manual does not ask it."),
    "needless-wait": (NOTE, "A wait could be looser, or could go."),
    "needless-nop": (NOTE, "An s_nop could be shorter, or could go."),
    "memory-order": (NOTE, "A wait protects no register, but may order memory."),
    "precaution": (NOTE, "Only a rule that is not held against code needs this wait or s_nop."),
}
NEEDLESS: Final = ("needless-wait", "needless-nop")

NO_WAIT: Final = 1 << 16  # a count above every counter's maximum


class Fault:
    """One finding at `inst`. For an error or a warning, the mend goes just before it.

    `reason` is the part of a sentence that goes between the names of `inst` and `cause`.
    """

    def __init__(self, kind: str, inst: Inst, reason: str) -> None:
        self.kind = kind
        self.severity = KINDS[kind][0]
        self.inst = inst
        self.reason = reason
        self.rule = ""
        self.source = ""  # where the rule is written
        self.cause: Inst | None = None  # the earlier instruction that it depends on
        self.jumps: list[tuple[Inst, Inst]] = []  # the branches taken from there, with their goals
        # The mend. In a note: all that the wait or the s_nop still has to do.
        self.waits: dict[str, int] = {}  # by counter
        self.states = 0
        self.insert = ""  # an instruction other than a wait or an s_nop


def tightest(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    """The waits that do all that both do."""
    return first | {name: min(count, first.get(name, NO_WAIT)) for name, count in second.items()}
