"""Put registers into the text of inline assembly, and read it as instructions."""

from __future__ import annotations

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst
from wavesmith.ir.kernel import AssemblyOp
from wavesmith.ir.operands import Imm, Use
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target
from wavesmith.reader.tokens import is_number


def expand_inline_assembly(inst: Inst, op: AssemblyOp, target: Target) -> list[Inst]:
    from wavesmith.assembler.inline import parse_inline  # most kernels never need the assembler

    operands = [register_name(write.reg, write.size, target) for write in inst.defs[: op.outputs]]
    for src in inst.srcs:
        assert isinstance(src, (Imm, Use))
        operands.append(
            str(src.signed()) if isinstance(src, Imm) else register_name(src.reg, src.size, target)
        )
    pieces = [_substitute(piece, operands, inst.line) for piece in op.template.split("$$")]
    insts = parse_inline("$".join(pieces), target, inst.line)
    for new in insts:
        new.flags |= g.AUTHORED
    return insts


def _substitute(text: str, operands: list[str], line: int) -> str:
    result, *pieces = text.split("$")
    for piece in pieces:
        if piece.startswith("{"):
            reference, _, rest = piece[1:].partition("}")
            number, _, modifier = reference.partition(":")
            if modifier not in ("", "r", "c"):
                raise Unsupported(f"the operand modifier '${{{reference}}}' is not supported", line)
        else:
            rest = piece.lstrip("0123456789")
            number = piece[: len(piece) - len(rest)]
        if not is_number(number) or int(number) >= len(operands):
            raise InputError(f"the assembly has no operand ${number}", line)
        result += operands[int(number)] + rest
    return result
