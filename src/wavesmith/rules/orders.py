"""The orders in which a match's commutative operands are tried."""

from __future__ import annotations

import itertools
from dataclasses import replace

from wavesmith.ir.op import COMMUTES
from wavesmith.rules.expressions import canonical, literal
from wavesmith.rules.model import ORDERED, ROOT, IllTyped, Instruction, definitions
from wavesmith.rules.opcodes import GENERIC
from wavesmith.rules.typed import TypedRule

MAX_COMMUTING = 8


def orders(typed: TypedRule) -> list[tuple[Instruction, ...]]:
    """The match in each order that can succeed where those before it failed."""
    constants = typed.constants()
    choices = [_swaps(inst, constants) for inst in typed.rule.match]
    if sum(len(swaps) > 1 for swaps in choices) > MAX_COMMUTING:
        raise IllTyped(f"more than {MAX_COMMUTING} matched instructions commute", typed.rule.line)
    distinct: dict[object, tuple[Instruction, ...]] = {}
    for match in itertools.product(*choices):
        distinct.setdefault(_question(typed, match), match)
    return list(distinct.values())


def _swaps(inst: Instruction, constants: set[str]) -> list[Instruction]:
    """The builder puts a constant second, so only there is one looked for."""
    commutes = GENERIC[inst.opcode].flags & COMMUTES and ORDERED not in inst.flags
    if not commutes or inst.sources[1].name in constants:
        return [inst]
    first, second, *rest = inst.sources
    swapped = replace(inst, sources=(second, first, *rest))
    return [swapped] if first.name in constants else [inst, swapped]


def _question(typed: TypedRule, match: tuple[Instruction, ...]) -> object:
    """What the match and guard ask of the code, whatever the names are."""
    defined = definitions(match)
    constants = typed.constants()
    values = {src.name: literal(src.value) for inst in match for src in inst.sources if src.value}
    names: dict[str, str] = {}

    def shape(name: str) -> object:
        if name in names:
            return names[name]
        names[name] = f"${len(names)}"
        type = typed.typing.class_of[name].type
        inst = defined.get(name)
        if inst is None:
            return type, name in constants, values.get(name)
        place = [result.name for result in inst.results].index(name)
        return type, inst.opcode, inst.once, place, tuple(shape(s.name) for s in inst.sources)

    return shape(ROOT), frozenset(canonical(part, names) for part in typed.rule.guard)
