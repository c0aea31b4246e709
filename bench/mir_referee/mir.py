"""Lift finished code to LLVM's MIR, and read back what llc's wait and hazard passes make of it.

llvm-mc names each instruction's opcode and operands. Those are encodings, not the pseudos that
the passes run on, but they carry the same flags; the few that a pass tests by name get their
pseudo. Every instruction is numbered, so that whatever llc adds stands out.
"""

import re
from dataclasses import dataclass

from bench import llvm
from wavesmith.ir import op as flags
from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.operands import EXEC, M0, SCC, VCC, Imm
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import Target

PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"

_TESTED_BY_NAME = re.compile(
    r"s_(wait|nop|sendmsg|[gs]etreg|mem(real)?time|movrel|endpgm|c?branch|barrier$|dcache|rfe)"
    r"|v_(nop|read(first)?lane|writelane|div_fmas|fmac?_f64)"
    r"|v_(mfma|smfmac|accvgpr|permlane)"
    r"|buffer_(inv|wb|gl)|global_(inv|wb)|\w+_load_(\w+_)?lds"
    r"|ds_(b?permute|nop|gws|ordered|\w+_addtid)"
)
_CDNA_SHIFT = re.compile(r"V_\w+REV_[BI]64_vi")
_IMPLICIT = {EXEC: "$exec", VCC: "$vcc", M0: "$m0", SCC: "$scc"}
_NUMBER = re.compile(r",? debug-instr-number (\d+)")

# A function whose selection failed is not verified, and nothing else looks at the property. The
# verifier would want liveness, and pseudos throughout.
_FUNCTION = """---
name: f{number}
failedISel: true
machineFunctionInfo:
  isEntryFunction: {is_kernel}
body: |
{body}
...
"""


@dataclass
class Line:
    """An instruction of llc's output, with the one that it was lifted from, if any."""

    text: str
    origin: Inst | None


def run_passes(functions: list[Function], target: Target, flush: bool) -> list[list[list[Line]]]:
    """For each function and each of its blocks, the instructions after llc's passes.

    Without `flush`, llc adds only the waits that it takes to be needed. Its preheader flush has no
    switch, but it passes over a block with two successors, so each block gets one more.
    """
    insts = [inst for function in functions for block in function.blocks for inst in block.insts]
    machine = dict(zip(insts, _machine_operands(insts, target), strict=True))
    numbers = {inst: number for number, inst in enumerate(insts, 1)}
    documents = [_module(functions)]
    for number, function in enumerate(functions):
        blocks = {block: index for index, block in enumerate(function.blocks)}
        lines = []
        for block, index in blocks.items():
            following = [blocks[other] for other in dict.fromkeys(block.succs)]
            following += [] if flush else [len(blocks)]
            successors = ", ".join(f"%bb.{other}" for other in following)
            lines += [f"  bb.{index}:", f"    successors: {successors}"]
            for inst in block.insts:
                lifted = _lift(inst, *machine[inst], block, blocks)
                lines.append(f"    {lifted}debug-instr-number {numbers[inst]}")
        is_kernel = str(function.is_kernel).lower()
        body = "\n".join([*lines, f"  bb.{len(blocks)}:"])
        documents.append(_FUNCTION.format(number=number, is_kernel=is_kernel, body=body))
    command = ["llc-22", *_machine(target, "-mtriple"), "-x", "mir", f"-run-pass={PASSES}"]
    output = llvm.run(*command, "-o", "-", stdin="".join(documents))
    return [_read_body(body, insts) for body in output.split("\nbody: ")[1:]]


def _module(functions: list[Function]) -> str:
    """Only IR can give a function its calling convention."""
    lines = [
        f"  define {'amdgpu_kernel ' * function.is_kernel}void @f{number}() {{ ret void }}"
        for number, function in enumerate(functions)
    ]
    return "\n".join(["--- |", *lines, "...\n"])


def _machine(target: Target, triple_option: str) -> list[str]:
    features = [f"+wavefrontsize{target.wave_size}"]
    if target.has("xnack"):
        features.append("+xnack" if target.xnack_replay else "-xnack")
    triple = f"{triple_option}=amdgcn-amd-amdhsa"
    return [triple, f"-mcpu={target.name}", f"-mattr={','.join(features)}"]


def _machine_operands(insts: list[Inst], target: Target) -> list[tuple[str, list[str]]]:
    """llvm-mc's opcode and operands for each instruction, the latter spelt as in MIR."""
    texts = [format_inst(without_labels(inst), target) for inst in insts]
    distinct = list(dict.fromkeys(texts))
    command = ["llvm-mc-22", *_machine(target, "-triple"), "--show-inst"]
    shown = llvm.run(*command, stdin="\n".join(distinct)).split("<MCInst #")[1:]
    parsed = {}
    for text, dump in zip(distinct, shown, strict=True):
        operands = [
            "$" + re.sub(r"_(vi|gfx\w+|pre\w+)\b", "", value.lower()) if kind == "Reg" else value
            for kind, value in re.findall(r"<MCOperand (Reg|Imm):([-\w]+)>", dump)
        ]
        parsed[text] = (re.match(r"\d+ (\w+)", dump)[1], operands)
    return [parsed[text] for text in texts]


def without_labels(inst: Inst) -> Inst:
    sources = [Imm(0, 16) if isinstance(source, Label) else source for source in inst.srcs]
    return Inst(inst.op, inst.defs, sources, inst.mods)


def _lift(inst: Inst, opcode: str, operands: list[str], block: Block, blocks: dict) -> str:
    op = inst.op
    if "f8f6f4" in op.name:  # each pair of formats has a pseudo
        opcode = opcode.partition("_gfx")[0] + "_e64"
    elif _TESTED_BY_NAME.match(op.name) or _CDNA_SHIFT.fullmatch(opcode):
        opcode = _pseudo(op.name)
    elif op.name == "s_setpc_b64" and not block.succs:
        opcode = "S_SETPC_B64_return"
    results = sum(slot.fixed < 0 for slot in op.defs)
    sources = operands[results:]
    for source in inst.srcs:
        if isinstance(source, Label):
            sources[-1] = f"%bb.{blocks[source.block]}"
    sources += _implicit_operands(inst)
    assignment = ", ".join(operands[:results]) + " = " if results else ""
    return f"{assignment}{opcode} " + "".join(f"{source}, " for source in sources)


def _pseudo(name: str) -> str:
    return re.sub(r"_(E32|E64|DPP|SDWA)(?=_|$)", lambda match: match[0].lower(), name.upper())


def _implicit_operands(inst: Inst) -> list[str]:
    """llc's parser insists on those of LLVM's description, and does not mind others."""
    op = inst.op
    reads = [use.reg for use in op.implicit_reads] + [slot.fixed for slot in op.srcs]
    writes = [written.reg for written in op.implicit_writes] + [slot.fixed for slot in op.defs]
    operands = [f"implicit {name}" for reg, name in _IMPLICIT.items() if reg in reads]
    operands += [f"implicit-def {name}" for reg, name in _IMPLICIT.items() if reg in writes]
    if op.flags & (flags.FLAT | flags.SCRATCH):
        operands.append("implicit $flat_scr")
    if op.flags & flags.DS and M0 not in reads:
        operands.append("implicit $m0")
    if op.name.startswith(("s_setreg", "s_denorm_mode", "s_round_mode", "s_set_gpr_idx")):
        operands.append("implicit-def $mode")
    return [*operands, "implicit $mode"]


def _read_body(body: str, insts: list[Inst]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for text in map(str.strip, body.partition("\n...")[0].splitlines()[1:]):
        if text.startswith("bb."):
            blocks.append([])
        elif text and not text.startswith(("successors:", "liveins:")):
            number = _NUMBER.search(text)
            origin = insts[int(number[1]) - 1] if number else None
            blocks[-1].append(Line(_NUMBER.sub("", text), origin))
    return blocks[:-1]
