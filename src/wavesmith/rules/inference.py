"""Infer the types in a rule from all of its instructions at once.

Operands that share a type variable in one instruction form a class, and classes that share a name
are merged by union-find: first those of the match, then those of the apply. The apply may add
nothing to what is known of matched values, because nothing would test it. Each new temporary or
immediate then takes the type of a matched member of its class, or the class's written type.

A signature lists the sources, then `->`, then the results:

    T, T0, T1 ...   a type variable of this instruction
    32              that many bits
    ?               a register of any type
    imm             a plain number, which has no type

A slot that ends in `...` stands for any number of operands.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from wavesmith.rules.expressions import number
from wavesmith.rules.model import IllTyped, Instruction, Operand, definitions, fault, operands

Signatures = Callable[[Instruction], str]
PlainInstruction = Sequence[str | int]


@dataclass
class TypeClass:
    members: list[Operand]  # one for each name, in order of appearance
    type: str = ""  # if it is written, or an opcode fixes it
    witness: str = ""  # the matched member that others take their type from
    origin: tuple[str, str] = ("", "")  # the member that has `type` first-hand, and why


@dataclass
class Typing:
    classes: list[TypeClass]
    class_of: dict[str, TypeClass]
    inferred: dict[str, str]  # for the apply's untyped temporaries and immediates


def slots(inst: Instruction, signature: str) -> list[str]:
    """The slot of each operand, results first."""
    sources, results = (side.split() for side in signature.split("->"))
    return _fit(results, inst.results, inst, "result") + _fit(sources, inst.sources, inst, "source")


def _fit(kinds: list[str], given: Sequence[Operand], inst: Instruction, what: str) -> list[str]:
    least = ""
    if kinds and kinds[-1].endswith("..."):
        *kinds, repeated = kinds
        kinds += [repeated.removesuffix("...")] * (len(given) - len(kinds))
        least = "at least "
    if len(kinds) != len(given):
        message = f"{inst.opcode} has {least}{len(kinds)} {what}(s), not {len(given)}"
        raise IllTyped(message, inst.operands[0].line if inst.operands else 0)
    return kinds


def infer(
    match: tuple[Instruction, ...], apply: tuple[Instruction, ...], signatures: Signatures
) -> Typing:
    """Raises IllTyped, naming the operand and the equalities that lead to it."""
    solver = _Solver(match, apply)
    for operand in operands(match):
        if operand.type.startswith("typeof"):
            raise fault(operand, "has a typeof, which is only for the result of a rule")
    # A type that is written anywhere on a matched name is tested by the match.
    for operand in operands(match + apply):
        if operand.name in solver.matched and not operand.type.startswith("typeof"):
            solver.annotate(operand)
    for inst in match:
        solver.constrain(inst, signatures(inst))
    solver.close_match(match)
    for inst in apply:
        for operand in inst.operands:
            solver.annotate(operand)
        solver.constrain(inst, signatures(inst))
    return solver.finish(apply)


class _Solver:
    def __init__(self, match: tuple[Instruction, ...], apply: tuple[Instruction, ...]) -> None:
        self.matched = {operand.name for operand in operands(match)}
        self.first: dict[str, Operand] = {}
        for operand in operands(match + apply):
            self.first.setdefault(operand.name, operand)
        self.class_of = {name: TypeClass([operand]) for name, operand in self.first.items()}
        self.edges: dict[str, list[tuple[str, str]]] = {name: [] for name in self.first}
        self.untyped: set[str] = set()  # plain numbers

    def annotate(self, operand: Operand) -> None:
        if operand.type.startswith("typeof"):
            other = operand.type[len("typeof(") : -1]
            if other not in self.matched:
                raise fault(operand, f"has the type of `{other}`, which is not matched")
            self._merge(operand, other, "typeof")
        elif operand.type:
            self._fix(operand, operand.type, "as written")

    def constrain(self, inst: Instruction, signature: str) -> None:
        leaders: dict[str, str] = {}
        for operand, slot in zip(inst.operands, slots(inst, signature), strict=True):
            if slot.isdigit():
                self._fix(operand, f"i{slot}", f"by {inst.opcode}")
            elif slot == "imm" and operand.constant:
                self.untyped.add(operand.name)
            elif slot not in ("?", "imm"):
                self._merge(operand, leaders.setdefault(slot, operand.name), inst.opcode)

    def close_match(self, match: tuple[Instruction, ...]) -> None:
        """A matched definition is preferred as the witness, since it is certainly a register."""
        ranked = [*definitions(match), *self.first]
        for name in sorted(ranked, key=lambda name: name[0] == "%"):
            if name in self.matched and not self.class_of[name].witness:
                self.class_of[name].witness = name

    def _fix(self, operand: Operand, type: str, reason: str) -> None:
        group = self.class_of[operand.name]
        if group.type and group.type != type:
            why = self._why_typed(operand.name)
            raise fault(operand, f"has conflicting types: it is {type} {reason}, but {why}")
        if not group.type:
            if group.witness:
                chain = self._chain(operand.name, group.witness)
                message = f"must be {type} {reason}, which the match never guarantees"
                raise fault(operand, message + f": {chain}" * bool(chain))
            group.type, group.origin = type, (operand.name, reason)

    def _merge(self, operand: Operand, other: str, reason: str) -> None:
        a, b = self.class_of[other], self.class_of[operand.name]
        if a is b:
            return
        self.edges[operand.name].append((other, reason))
        self.edges[other].append((operand.name, reason))
        if a.type and b.type and a.type != b.type:
            ends = [f"`{self.first[g.origin[0]]}` is {g.type} {g.origin[1]}" for g in (a, b)]
            chain = self._chain(a.origin[0], b.origin[0])
            raise fault(operand, f"has conflicting types: {ends[0]} and {ends[1]}, but {chain}")
        for free, bound in ((a, b), (b, a)):
            if free.witness and not free.type and (bound.witness or bound.type):
                chain = self._chain(free.witness, bound.origin[0] or bound.witness)
                known = f", which is {bound.type} {bound.origin[1]}" * bool(bound.type)
                raise fault(operand, f"needs what the match never guarantees: {chain}{known}")
        a.members += b.members
        a.witness = a.witness or b.witness
        if not a.type:
            a.type, a.origin = b.type, b.origin
        self.class_of.update({member.name: a for member in b.members})

    def _why_typed(self, name: str) -> str:
        group = self.class_of[name]
        origin, reason = group.origin
        steps = [self._chain(name, origin), f"`{self.first[origin]}` is {group.type} {reason}"]
        return ", and ".join(filter(None, steps))

    def _chain(self, start: str, end: str) -> str:
        """The shortest run of equalities between two names."""
        paths: dict[str, list[str]] = {start: []}
        pending = deque([start])
        while end not in paths:
            name = pending.popleft()
            for other, reason in self.edges[name]:
                if other not in paths:
                    step = f"`{self.first[name]}` = `{self.first[other]}` by {reason}"
                    paths[other] = [*paths[name], step]
                    pending.append(other)
        return ", ".join(paths[end])

    def finish(self, apply: tuple[Instruction, ...]) -> Typing:
        temporaries = definitions(apply)
        written = {operand.name for operand in operands(apply) if operand.type}
        inferred = {}
        for name, operand in self.first.items():
            if name in self.matched or name in self.untyped:
                continue
            if name not in temporaries and not operand.constant:
                raise fault(operand, "is neither matched nor defined")
            group = self.class_of[name]
            if not (group.type or group.witness):
                peers = ", ".join(f"`{m}`" for m in group.members if m.name != name)
                reason = f"it only shares one with {peers}" if peers else "nothing shares it"
                raise fault(operand, f"has no type: {reason}; write one")
            if name not in written:
                by_witness = group.witness and not (group.type and group.witness[0] == "%")
                inferred[name] = f"typeof({group.witness})" if by_witness else group.type
        typed = [group for name, group in self.class_of.items() if name not in self.untyped]
        return Typing(list({id(group): group for group in typed}.values()), self.class_of, inferred)


def infer_types(
    match: Sequence[PlainInstruction],
    apply: Sequence[PlainInstruction],
    signatures: Mapping[str, str],
) -> tuple[list[set[str]], list[tuple[str | int, ...]]]:
    """Inference on plain data: the classes of names, and `apply` with its types filled in.

    An instruction is an opcode, its results and its sources. An operand is a number or a string
    `[type:]name`, `[type:]number` or `[type:]name=number`.

    >>> binary = "T T -> T"
    >>> classes, apply = infer_types(
    ...     [("MUL", "d", "x", -1)], [("SUB", "d", 0, "x")], {"MUL": binary, "SUB": binary}
    ... )
    >>> [sorted(names) for names in classes], apply
    ([['d', 'x']], [('SUB', 'd', 'typeof(d):0', 'x')])
    """
    insts = [_from_plain(row, at, signatures) for at, row in enumerate([*match, *apply])]
    before, after = tuple(insts[: len(match)]), tuple(insts[len(match) :])
    typing = infer(before, after, lambda inst: signatures[inst.opcode])
    classes = [{m.name for m in group.members if m.name[0] != "%"} for group in typing.classes]
    filled: list[tuple[str | int, ...]] = []
    for inst, row in zip(after, apply, strict=True):
        types = [typing.inferred.get(operand.name) for operand in inst.operands]
        pairs = zip(types, row[1:], strict=True)
        filled.append((inst.opcode, *(f"{type}:{item}" if type else item for type, item in pairs)))
    return [names for names in classes if names], filled


def _from_plain(row: PlainInstruction, at: int, signatures: Mapping[str, str]) -> Instruction:
    opcode = str(row[0])
    if "->" not in signatures.get(opcode, ""):
        raise IllTyped(f"{opcode} has no signature")
    items = []
    for index, item in enumerate(row[1:]):
        parts = re.fullmatch(r"(?:(.+):)?(?:([A-Za-z_]\w*)(?:=|$))?(-?\d+)?", str(item))
        if parts is None or not (parts[2] or parts[3]):
            raise IllTyped(f"cannot read the operand {item!r} of {opcode}")
        type, name, digits = parts.groups("")
        value = number(int(digits)) if digits else None
        items.append(Operand(name or f"%{at}.{index}", type, bool(digits), value, name or digits))
    sources, results = (side.split() for side in signatures[opcode].split("->"))
    count = len(items) - len(sources) if "..." in "".join(results) else len(results)
    return Instruction(opcode, tuple(items[:count]), tuple(items[count:]))
