"""Spread a property from values to the instructions that read them, in linear time.

One sweep in block order settles most values. Only instructions that still lack the property
then note which values they wait on.
"""

from __future__ import annotations

from wavesmith.ir.core import Inst, Temp


class Spread:
    def __init__(self) -> None:
        self._waiting: dict[Temp, list[Inst]] = {}
        self._work: list[Inst] = []

    def holds(self, value: Temp) -> bool:
        raise NotImplementedError

    def give(self, inst: Inst) -> None:
        """Give the property to the instruction's results, and call `wake` for each new one."""
        raise NotImplementedError

    def visit(self, inst: Inst, is_source: bool) -> None:
        if not is_source:
            for src in inst.srcs:
                if isinstance(src, Temp) and self.holds(src):
                    is_source = True
                    break
        if is_source:
            self.give(inst)
            self.settle()
            return
        for src in inst.srcs:
            if isinstance(src, Temp):
                self._waiting.setdefault(src, []).append(inst)

    def settle(self) -> None:
        while self._work:
            self.give(self._work.pop())

    def waiting_on(self, value: Temp) -> list[Inst]:
        return self._waiting.get(value, [])

    def wake(self, value: Temp) -> None:
        if value in self._waiting:
            self._work += self._waiting.pop(value)

    def queue(self, inst: Inst) -> None:
        self._work.append(inst)
