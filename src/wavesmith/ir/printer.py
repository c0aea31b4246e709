"""A function as text, at any stage."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Access, Block, Function, Inst, Label, Temp
from wavesmith.ir.operands import A0, V0, Imm, Source, Symbol, Undef, Use

_BANK_LETTERS: Final = ("s", "v", "a", "sslot", "vslot")


def print_function(function: Function) -> str:
    lines = [f"function {function.name}"]
    for block in function.blocks:
        lines.append(_heading(block))
        lines += ["  " + print_inst(inst) for inst in block.phis + block.insts]
    return "\n".join(lines) + "\n"


def numbered_lines(function: Function) -> str:
    """Each row starts with its line in the input, or 0, and a tab."""
    rows: list[str] = []
    for block in function.blocks:
        rows.append("0\t" + _heading(block))
        rows += [f"{inst.line}\t  {print_inst(inst)}" for inst in block.phis + block.insts]
    return "\n".join([row.replace("\n", " ") for row in rows])


def _heading(block: Block) -> str:
    preds = " ".join([f"b{pred.index}" for pred in block.preds])
    succs = " ".join([f"b{succ.index}" for succ in block.succs])
    return f"b{block.index}:  ; from [{preds}] to [{succs}] depth {block.depth()}"


def print_inst(inst: Inst) -> str:
    written = [_result(result) for result in inst.results]
    written += [_register(write.reg, write.size) for write in inst.defs if write.reg >= 0]
    words = [", ".join(written), "="] if written else []
    words += [inst.op.name, ", ".join([_source(src) for src in inst.srcs])]
    words += [f"{name}:{value}" for name, value in inst.mods.items()]
    if inst.access is not None:
        words.append(_access(inst.access))
    return " ".join([word for word in words if word])


def _result(temp: Temp) -> str:
    if temp.parts:
        return _source(temp)
    return f"%{temp.id}:{temp.width}" + ("*" if temp.divergent else "")


def _source(source: Source) -> str:
    if isinstance(source, Temp):
        if len(source.parts) > 1:
            return "[" + " ".join([_source(part) for part in source.parts]) + "]"
        return f"%{_BANK_LETTERS[source.bank] if source.parts else ''}{source.id}"
    if isinstance(source, Undef):
        return "undef"
    if isinstance(source, Imm):
        return str(source.signed()) if abs(source.signed()) < 4096 else hex(source.bits)
    if isinstance(source, Use):
        return _register(source.reg, source.size)
    if isinstance(source, Label):
        return f"b{source.block.index}"
    assert isinstance(source, Symbol)
    return f"@{source.name}{source.addend:+}"


def _register(reg: int, size: int) -> str:
    letter, first = ("a", reg - A0) if reg >= A0 else ("v", reg - V0) if reg >= V0 else ("s", reg)
    return f"{letter}{first}" if size == 1 else f"{letter}[{first}:{first + size - 1}]"


def _access(access: Access) -> str:
    words = [f"space {access.space}", access.object, access.operation, access.ordering]
    words.append(f"{access.size_bytes} bytes at {access.offset_bytes}")
    words.append("volatile" if access.volatile else "")
    return "{" + ", ".join([word for word in words if word]) + "}"
