"""The recent instructions at one point of the code, and the wait states that the next one lacks."""

from __future__ import annotations

from wavesmith.hazards.flow import immediate
from wavesmith.hazards.matrix import Timing, timing_of
from wavesmith.hazards.rulebook import MATRIX, Issued, Roles, Rulebook, matrix_states
from wavesmith.ir.core import Inst


class Window:
    def __init__(self, book: Rulebook, target_name: str, wanted: int, has_f64: bool) -> None:
        self.book = book
        self.target_name = target_name
        self.wanted = wanted  # the rules whose second instruction occurs in the function
        self.has_f64 = has_f64  # whether it has an f64 MFMA
        self.after_f64 = False  # whether the last instruction may have been one
        self.now = 0
        self.recent: list[Issued] = []
        self.oldest = 0  # the entries before this one are all safe
        self._timings: dict[Inst, Timing] = {}

    def reset(self, recent: list[Issued], now: int = 0) -> None:
        """Start from entries that `snapshot` gave, `now` wait states later."""
        self.now = now
        self.after_f64 = self.has_f64
        self.recent = recent
        self.oldest = 0

    def snapshot(self, elapsed: int) -> list[Issued]:
        """The entries that are not yet safe after `elapsed` more states, timed from then."""
        now = self.now + elapsed
        return [
            Issued(entry.inst, entry.roles, entry.timing, entry.time - now, entry.safe - now)
            for entry in self.recent[self.oldest :]
            if entry.safe > now
        ]

    def is_clear(self) -> bool:
        recent = self.recent
        while self.oldest < len(recent) and recent[self.oldest].safe <= self.now:
            self.oldest += 1
        return self.oldest == len(recent)

    def shortage(self, inst: Inst, roles: Roles) -> int:
        """The wait states to add if this instruction is to come next."""
        if self.is_clear():
            return 0
        now = self.now
        own_timing = self._timing(inst) if roles.starts & MATRIX else None
        shortage = 0
        for index in range(self.oldest, len(self.recent)):
            entry = self.recent[index]
            if entry.safe - now <= shortage:
                continue
            if roles.is_opaque:
                shortage = entry.safe - now
            shared = entry.roles.starts & roles.ends
            distance = now - entry.time
            timing = entry.timing
            if shared & MATRIX and timing is not None:
                states = matrix_states(entry, timing, inst, roles, own_timing)
                shortage = max(shortage, states - distance)
            if shared & ~MATRIX and distance + shortage < entry.roles.reach:
                between = self.after_f64 and distance > 0
                states = self.book.states(entry, inst, roles, distance + shortage, between)
                shortage = states - distance
        return shortage

    def pass_over(self, inst: Inst, roles: Roles) -> None:
        """Count an instruction's wait states, of which s_nop has up to 16."""
        self.now += (immediate(inst) & 15) + 1 if roles.is_nop else 1
        self.after_f64 = roles.is_f64_mfma

    def issue(self, inst: Inst, roles: Roles) -> None:
        self.pass_over(inst, roles)
        if roles.starts & MATRIX:
            timing = self._timing(inst)
            reach = max(timing.read, timing.memory_read)
            self.recent.append(Issued(inst, roles, timing, self.now, self.now + reach))
        elif roles.starts & self.wanted:
            self.recent.append(Issued(inst, roles, None, self.now, self.now + roles.reach))

    def _timing(self, inst: Inst) -> Timing:
        timing = self._timings.get(inst)
        if timing is None:
            timing = self._timings[inst] = timing_of(inst, self.target_name)
        return timing
