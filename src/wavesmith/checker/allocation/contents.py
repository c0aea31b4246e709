"""Which values each place is known to hold, at one point in the code.

A place is a register, a dword of scratch, a lane of a VGPR, or a value that the allocator has made
and left for a later allocation. After a phi, one place holds a value under several numbers.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.allocation.numbering import UNDEFINED
from wavesmith.checker.allocation.snapshot import Phi
from wavesmith.ir.core import Temp

Held = frozenset[int]

NOTHING: Final[Held] = frozenset()
_FIRST_LANE: Final = 1 << 10
_FIRST_SCRATCH: Final = 1 << 20


def lane_place(vgpr: int, lane: int) -> int:
    return _FIRST_LANE + 64 * vgpr + lane


def scratch_place(offset_bytes: int) -> int:
    return _FIRST_SCRATCH + offset_bytes


def virtual_place(value: Temp) -> int:
    return -value.id


class Contents:
    def __init__(self, places: dict[int, Held], undefined: Held) -> None:
        self.places = places
        self.undefined = undefined  # on every path here, so any place may stand for them

    def copy(self) -> Contents:
        return Contents(dict(self.places), self.undefined)

    def equals(self, other: Contents) -> bool:
        return self.undefined == other.undefined and self.places == other.places

    def read(self, place: int) -> Held:
        return self.places.get(place, NOTHING)

    def write(self, place: int, held: Held) -> None:
        if held:
            self.places[place] = held
        else:
            self.places.pop(place, None)

    def after_phis(self, phis: list[Phi], edge: int) -> Contents:
        """Whatever holds a phi's source now holds its result, and nothing else does."""
        results = frozenset([phi.number for phi in phis])
        heirs: dict[int, list[int]] = {}
        for phi in phis:
            heirs.setdefault(phi.srcs[edge], []).append(phi.number)
        involved = results | frozenset(heirs)
        after = Contents(dict(self.places), _renamed(self.undefined, results, heirs))
        for place, held in self.places.items():
            if not involved.isdisjoint(held):
                after.write(place, _renamed(held, results, heirs))
        return after

    def meet(self, other: Contents) -> Contents:
        """What is true on both paths."""
        both = Contents({}, self.undefined & other.undefined)
        only_mine = self.undefined - both.undefined
        only_theirs = other.undefined - both.undefined
        for place, mine in self.places.items():
            theirs = other.read(place)
            if mine is theirs:
                both.places[place] = mine
            else:
                both.write(place, (mine | only_mine) & (theirs | only_theirs))
        if only_mine:
            for place, theirs in other.places.items():
                if place not in self.places:
                    both.write(place, only_mine & theirs)
        return both


def at_launch(places: dict[int, Held]) -> Contents:
    return Contents(places, frozenset([UNDEFINED]))


def _renamed(held: Held, results: Held, heirs: dict[int, list[int]]) -> Held:
    inherited = [heir for number in held for heir in heirs.get(number, [])]
    return (held - results) | frozenset(inherited)
