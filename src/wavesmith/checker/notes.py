"""Find the waits and nops that do more than they must.

A note holds for one change, made alone: of two equal waits in a row, each is needless. With
`adopt`, each change is taken as made before the next is looked for, so all can be made together.
"""

from __future__ import annotations

from wavesmith.checker import classes
from wavesmith.checker.distances import Margins
from wavesmith.checker.fault import NEEDLESS, NO_WAIT, Fault, tightest
from wavesmith.checker.flow import Flow
from wavesmith.checker.spelling import ALU_COUNTERS, waits_for_everything
from wavesmith.checker.waits import Waits


def strictest(notes: list[Fault]) -> Fault:
    """One note that holds for all of these. It is one of them, changed if need be."""
    for note in notes:
        if note.kind not in NEEDLESS:
            return note
    first = notes[0]
    for note in notes[1:]:
        first.waits = tightest(first.waits, note.waits)
        first.states = max(first.states, note.states)
    return first


class Notes:
    def __init__(
        self,
        flow: Flow,
        memory: Waits,
        rewrites: Waits | None,
        margins: Margins,
        interlocks: set[tuple[int, str]],
        adopt: bool,
    ) -> None:
        self.flow = flow
        self.memory = memory
        self.rewrites = rewrites
        self.margins = margins
        self.interlocks = interlocks
        self.adopt = adopt

    def find(self) -> list[Fault]:
        notes: list[Fault] = []
        for position in self.flow.having(classes.PADDING):
            is_nop = self.flow.steps[position].facts.is_nop
            note = self._of_nop(position) if is_nop else self._of_wait(position)
            if note is not None:
                notes.append(note)
        return notes

    def _of_nop(self, position: int) -> Fault | None:
        step = self.flow.steps[position]
        spare = 0 if self._precedes_message(position) else self._give_up(position, step.states)
        if spare:
            note = Fault("needless-nop", step.inst, "is longer than any hazard needs")
            note.states = step.states - spare
            return note
        if self.margins.spare(position, step.states, False) == step.states:
            return Fault("precaution", step.inst, "is needed by no rule that is checked")
        return None

    def _precedes_message(self, position: int) -> bool:
        """LLVM puts an s_nop before the message that frees a wave's VGPRs, for an erratum."""
        following = [self.flow.steps[at].inst.op.base for at in self.flow.after(position)]
        return self.flow.target.has("rdna") and following == ["s_sendmsg"]

    def _give_up(self, position: int, states: int) -> int:
        spare = self.margins.spare(position, states, True)
        if self.adopt:
            self.margins.take(position, spare)
        return spare

    def _of_wait(self, position: int) -> Fault | None:
        step = self.flow.steps[position]
        if waits_for_everything(step.inst, self.flow.target) or self._follows_gws(position):
            return None
        if not step.waits:
            return None if step.sources else self._needless(position, {})
        if step.waits.keys() <= ALU_COUNTERS.keys():
            return self._of_alu_wait(position)
        if position not in self.memory.trace.before_wait:  # nothing reaches it
            return None
        kept: dict[str, int] = {}
        protects = False
        for name, count in step.waits.items():
            loosest = self.memory.loosest(position, name, False, False)
            protects = protects or loosest != NO_WAIT
            if loosest != count:
                loosest = self.memory.loosest(position, name, True, self.adopt)
            if loosest != NO_WAIT:
                kept[name] = loosest
        if kept != step.waits:
            return self._needless(position, kept)
        if protects:
            return None
        return Fault("memory-order", step.inst, "protects no register, but may order memory")

    def _needless(self, position: int, kept: dict[str, int]) -> Fault:
        note = Fault("needless-wait", self.flow.steps[position].inst, "waits for more than is used")
        note.waits = kept
        if not kept and not self._give_up(position, 1):
            note.rule = "it also serves as a wait state"
            note.states = 1
        return note

    def _follows_gws(self, position: int) -> bool:
        return any(self.flow.steps[at].classes & classes.GWS for at in self.flow.before(position))

    def _of_alu_wait(self, position: int) -> Fault | None:
        """ALU waits are never called needless: the manuals ask for more of them than we check."""
        step = self.flow.steps[position]
        rewrites = self.rewrites
        for name, count in step.waits.items():
            if (position, name) in self.interlocks:
                return None
            if rewrites and count == 0 and name in rewrites.model.counters:
                reached = position in rewrites.trace.before_wait
                if not reached or rewrites.loosest(position, name, False, False) != NO_WAIT:
                    return None
        return Fault("precaution", step.inst, "is needed by no rule that is checked")
