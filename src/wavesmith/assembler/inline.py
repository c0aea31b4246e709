"""Inline assembly in IR: plain instructions, once the compiler has put in its registers."""

from __future__ import annotations

from wavesmith.assembler.source import HEAD, split_lines
from wavesmith.errors import Error, Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.op import BRANCH
from wavesmith.ir.operands import Symbol
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import Target


def parse_inline(text: str, target: Target, line: int = 0) -> list[Inst]:
    """`line` is that of the IR. It goes on each instruction, and on any error."""
    try:
        return [_parse(row.text.strip(), target, line) for row in split_lines(text)]
    except Error as error:
        raise type(error)(f"in inline assembly: {error.message}", line) from None


def _parse(text: str, target: Target, line: int) -> Inst:
    head = HEAD.match(text)
    word, mark = head.groups("") if head else ("", "")
    if mark:
        raise Unsupported(f"the {'label' if mark == ':' else 'assignment to'} '{word}'")
    if word.startswith("."):
        raise Unsupported(f"the directive {word}")
    inst = parse_inst(text, target, line=line)
    if inst.op.flags & BRANCH:
        raise Unsupported(f"the branch {inst.op.mnemonic}")
    for src in inst.srcs:
        if isinstance(src, Symbol):
            raise Unsupported(f"the symbol in '{src.name}'")
    return inst
