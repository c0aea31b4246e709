"""Turn the `GICombineRule` records of `llvm-tblgen --dump-json` into `Rule`s."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from wavesmith.errors import InputError, Unsupported
from wavesmith.rules.expressions import number
from wavesmith.rules.model import LLVM, Instruction, Operand, Rule
from wavesmith.rules.tablegen.records import dump_records

Json: TypeAlias = Any
Side: TypeAlias = tuple[Instruction, ...]

MAX_ALTERNATIVES = 256
_OWN_FILE = "<stdin>"
_SIGNATURES = {
    "COPY": "T -> T",
    "G_CONSTANT": "? -> T0",
    "GIReplaceReg": "? -> ?",  # LLVM tests at run time that the types are equal
    "GIEraseRoot": "->",
}


def read_tablegen(path: str, include_dirs: Sequence[str] = ()) -> list[Rule]:
    """The file's own rules, or if it has none, all that it includes."""
    records = dump_records(path, include_dirs)
    names = records["!instanceof"].get("GICombineRule", [])
    if not names:
        raise InputError("there is no GICombineRule in this file", 0, path)
    places = {name: records[name].get("!locs", [":0"])[-1].rpartition(":") for name in names}
    own = [name for name in names if places[name][0] == _OWN_FILE]
    rules = []
    for name in sorted(own or names, key=lambda name: (places[name][0], int(places[name][2]))):
        file, _, line = places[name]
        rule = Rule(name, LLVM, file=path if file == _OWN_FILE else file, line=int(line))
        try:
            sides = _Importer(records).alternatives(records[name])
            rules += [replace(rule, match=match, apply=apply) for match, apply in sides]
        except Unsupported as reason:
            rules.append(replace(rule, obstacle=reason.message))
    return rules


def _is_dag(value: Json) -> bool:
    return isinstance(value, dict) and value["kind"] == "dag"


def _operator(dag: Json) -> str:
    return str(dag["operator"]["printable"])


class _Importer:
    def __init__(self, records: dict[str, Json]) -> None:
        self.records = records
        self.count = 0

    def alternatives(self, record: Json) -> list[tuple[Side, Side]]:
        match, apply = record["Action0"], record["Action1"]
        items = [value for dag in (match, apply) for value, _ in dag["args"]]
        if any(_is_dag(item) and _operator(item) == "wip_match_opcode" for item in items):
            raise Unsupported("it matches with wip_match_opcode and C++")
        applies = self._side(apply)
        return [(side, applies[0]) for side in self._side(match)]

    def _side(self, dag: Json) -> list[Side]:
        if not all(_is_dag(value) for value, _ in dag["args"]):
            raise Unsupported("it holds C++")
        choices = [self._pattern(value) for value, _ in dag["args"]]
        if math.prod(map(len, choices)) > MAX_ALTERNATIVES:
            raise Unsupported(f"it has more than {MAX_ALTERNATIVES} alternatives")
        return [tuple(itertools.chain(*sides)) for sides in itertools.product(*choices)]

    def _is_a(self, name: str, kind: str) -> bool:
        return kind in self.records.get(name, {}).get("!superclasses", ())

    def _pattern(self, dag: Json) -> list[Side]:
        opcode = _operator(dag)
        operands, flags = [], []
        for value, name in dag["args"]:
            if _is_dag(value) and _operator(value) == "MIFlags":
                # A flag that must be absent promises nothing. `$name` copies another's flags.
                flags += [
                    f["printable"] if f else f"${n}" for f, n in value["args"] if not _is_dag(f)
                ]
            elif isinstance(value, dict) and self._is_a(value.get("def", ""), "GIVariadic"):
                flags.append("GIVariadic")
                operands.append(Operand(name))
            else:
                operands.append(self._operand(value, name))
        if self._is_a(opcode, "GICombinePatFrag"):
            return self._fragment(opcode, operands)
        signature = self._signature(opcode)
        sources, results = (side.split() for side in signature.split("->"))
        count = len(operands) - len(sources) if "..." in "".join(results) else len(results)
        parts = tuple(operands[:count]), tuple(operands[count:])
        return [(Instruction(opcode, *parts, tuple(flags), signature=signature),)]

    def _operand(self, value: Json, name: str | None) -> Operand:
        type = ""
        if _is_dag(value) and len(value["args"]) == 1:
            type, value = self._type(_operator(value)), value["args"][0][0]
        if isinstance(value, int):
            self.count += 1
            return Operand(name or f"%{self.count}", type, True, number(value), name or str(value))
        if not name or not (value is None or isinstance(value, dict)):
            raise Unsupported("it has an operand that is neither a name nor a number")
        return Operand(name, self._type(value["printable"]) if value else "")

    def _type(self, name: str) -> str:
        record = self.records.get(name, {})
        if self._is_a(name, "GITypeOf"):
            return f"typeof({record['OpName'].removeprefix('$')})"
        if not self._is_a(name, "ValueType") or record.get("isScalable") or not record["Size"]:
            raise Unsupported(f"it uses {name} as a type")
        lanes = record["nElem"] if record["isVector"] else 1
        return f"v{lanes}" * (lanes > 1) + f"i{record['Size'] // lanes}"

    def _signature(self, opcode: str) -> str:
        record = self.records.get(opcode, {})
        if opcode in _SIGNATURES:
            return _SIGNATURES[opcode]
        if self._is_a(opcode, "Intrinsic"):
            return f"imm... -> {'? ' * len(record['RetTypes'])}"
        if not self._is_a(opcode, "Instruction"):
            raise Unsupported(f"{opcode} is not an instruction")
        rest = record.get("variadicOpsType")
        variadic = (self._slot(rest["def"], "?") if rest else "?") + "..."

        def slots(dag: Json, other: str) -> str:
            kinds = [value["printable"] for value, _ in dag["args"]]
            return " ".join(
                variadic if k == "variable_ops" else self._slot(k, other) for k in kinds
            )

        return f"{slots(record['InOperandList'], 'imm')} -> {slots(record['OutOperandList'], '?')}"

    def _slot(self, kind: str, other: str) -> str:
        index = self.records.get(kind, {}).get("OperandType", "").removeprefix("OPERAND_GENERIC_")
        return f"T{index}" if index.isdigit() else other

    def _fragment(self, name: str, arguments: list[Operand]) -> list[Side]:
        record = self.records[name]
        parameters = [n for key in ("OutOperands", "InOperands") for _, n in record[key]["args"]]
        if len(parameters) != len(arguments):
            raise Unsupported(f"{name} takes {len(parameters)} operands")
        given = dict(zip(parameters, arguments, strict=True))
        self.count += 1
        prefix = f"{name}{self.count}."

        def renamed(operand: Operand) -> Operand:
            if operand.name in given:
                return replace(given[operand.name], type=operand.type or given[operand.name].type)
            if operand.name[0] == "%":
                return operand
            return replace(operand, name=prefix + operand.name)

        def inlined(inst: Instruction) -> Instruction:
            results, sources = map(renamed, inst.results), map(renamed, inst.sources)
            return replace(inst, results=tuple(results), sources=tuple(sources))

        sides = [side for each in record["Alternatives"] for side in self._side(each)]
        return [tuple(map(inlined, side)) for side in sides]
