"""Ask llc's own wait and hazard passes whether our finished code lacks anything.

    python -m bench.mir_referee                  # our output for the corpus
    python -m bench.mir_referee --stripped       # llc's, with its waits and nops redone by us
    python -m bench.mir_referee FILE...          # assembly or code objects

Exits with status 1 if llc adds anything but the differences that docs/waits.md lists.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench import corpus, llvm
from bench.mir_referee import mir
from bench.sweep import describe, group_failures, sweep
from wavesmith.assembler import assemble
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.routines import Routine
from wavesmith.errors import Error
from wavesmith.hazards.classes import reads_from
from wavesmith.hazards.flow import ALU_WAIT, immediate
from wavesmith.hazards.resolve import resolve_hazards
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst
from wavesmith.ir.op import MFMA, PACKED, VALU
from wavesmith.ir.operands import M0, TTMP0, Imm
from wavesmith.isa.counters import counters_of
from wavesmith.isa.fields import DEPCTR
from wavesmith.isa.printer import format_inst
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import WaitInstructions
from wavesmith.waits.insert import Plan

_STRIPPED = ("s_wait", "s_nop", "s_delay_alu", "s_clause")
_LOOK_BACK = 19  # instructions, in llc's search for an MFMA


@dataclass
class Addition:
    """What llc added or made stricter, between two of our instructions."""

    texts: list[str]
    previous: Inst | None
    following: Inst | None
    reason: str = ""  # the documented difference that it is, if any


@dataclass
class Report:
    tally: Counter = field(default_factory=Counter)
    undocumented: list[str] = field(default_factory=list)
    failure: str = ""


def referee(functions: list[Function], target: Target) -> list[Addition]:
    """Everything that llc adds to these functions."""
    additions = []
    bodies = mir.run_passes(functions, target, flush=False)
    for function, blocks in zip(functions, bodies, strict=True):
        previous = None  # in the layout
        insts = [inst for block in function.blocks for inst in block.insts]
        reads_ttmp = any(inst.op.flags & VALU and _reads(inst, TTMP0, M0) for inst in insts)
        for block, lines in zip(function.blocks, blocks, strict=True):
            for addition in _compare(block.insts, lines, previous, target):
                addition.reason = _documented(addition, block, reads_ttmp)
                additions.append(addition)
            previous = block.insts[-1] if block.insts else previous
    return additions


def _compare(
    insts: list[Inst], lines: list[mir.Line], previous: Inst | None, target: Target
) -> Iterator[Addition]:
    """llc merges neighbouring waits, so we compare what each gap waits for in all."""
    waits = WaitInstructions(target, counters_of(target))

    def is_wait(inst: Inst) -> bool:
        return waits.is_wait(inst.op) or inst.op.name == ALU_WAIT

    ours: dict[Inst | None, list[Inst]] = {}
    gap: list[Inst] = []
    for inst in [*insts, None]:
        if inst is not None and is_wait(inst):
            gap.append(inst)
        else:
            ours[inst], gap = gap, []

    texts: list[str] = []
    for line in [*lines, None]:
        if line is not None and (line.origin is None or is_wait(line.origin)):
            texts.append(line.text)
            continue
        following = line.origin if line else None
        had = _demands(ours[following], waits)
        new = [text for text in texts if _is_stricter(text, had, waits, target)]
        if new:
            yield Addition([text.partition(", implicit")[0] for text in new], previous, following)
        previous, texts = following, []


def _demands(insts: list[Inst], waits: WaitInstructions) -> dict[str, int]:
    """The lowest count that these waits have for each counter, the ALU's included."""
    demands = dict(zip(waits.names, waits.maxima, strict=True)) | DEPCTR.limits
    for inst in insts:
        if inst.op.name == ALU_WAIT:
            counts = DEPCTR.unpack(immediate(inst))
        else:
            counts = dict(zip(waits.names, waits.read(inst), strict=True))
        demands |= {name: min(count, demands[name]) for name, count in counts.items()}
    return demands


def _is_stricter(text: str, had: dict[str, int], waits: WaitInstructions, target: Target) -> bool:
    """Whether a line of MIR is a wait for more than `had`, or no wait at all."""
    opcode, _, operands = text.partition(" implicit")[0].rstrip(",").partition(" ")
    op = opcodes(target).get(opcode.lower())
    if op is None or not (waits.is_wait(op) or op.name == ALU_WAIT):
        return True
    count = Imm(int(operands.rpartition(" ")[2] or 0) & 0xFFFF, 16)
    demands = _demands([Inst(op, NO_DEFS, [count])], waits)
    return any(count < had[name] for name, count in demands.items())


def _documented(addition: Addition, block: Block, reads_ttmp: bool) -> str:
    """The heading under which docs/waits.md explains an addition, or ""."""
    texts, previous = addition.texts, addition.previous
    if texts[-1] == "S_SENDMSG 3" and set(texts[:-1]) <= {"S_NOP 0"}:
        return "VGPR deallocation"
    if texts == ["$vcc = S_MOV_B64 $vcc"]:
        return "VCCZ at the start of a block"
    if texts == ["S_NOP 0"] and previous is not None and previous.op.flags & PACKED:
        return "packed math taken for a partial result"
    if all(text.startswith("S_NOP") for text in texts) and _mfmas_meet(block, addition.following):
        return "unlike MFMAs meet at a join"
    following = addition.following
    if following is not None and all(text.startswith(ALU_WAIT.upper()) for text in texts):
        if _reads(following, TTMP0, M0) or (reads_ttmp and _reads(following, 0, 2)):
            return "a trap temporary taken for s0"
    return ""


def _reads(inst: Inst, low: int, high: int) -> bool:
    return any(reads_from(source, low, high) for source in inst.srcs)


def _mfmas_meet(block: Block, inst: Inst | None) -> bool:
    """Whether the paths to an instruction, within llc's sight, hold MFMAs of different opcodes."""
    found = set()
    work = [(block, block.insts.index(inst) if inst else len(block.insts), _LOOK_BACK, False)]
    seen = set(work)
    while work:
        current, end, left, is_past_join = work.pop()
        if is_past_join:
            insts = current.insts[max(end - left, 0) : end]
            found |= {inst.op for inst in insts if inst.op.flags & MFMA}
        for other in current.preds if left > end else []:
            item = (other, len(other.insts), left - end, is_past_join or len(current.preds) > 1)
            if item not in seen:
                seen.add(item)
                work.append(item)
    return len(found) > 1


def strip(function: Function) -> None:
    for block in function.blocks:
        block.insts = [inst for inst in block.insts if not inst.op.name.startswith(_STRIPPED)]


def _count(names_and_counts: list[tuple[str, int]], side: str, tally: Counter) -> None:
    for name, count in names_and_counts:
        if name == "s_nop":
            tally[f"nop wait states, {side}"] += count + 1
        elif name.startswith("s_wait"):
            tally[f"{'ALU waits' if name == ALU_WAIT else 'waits'}, {side}"] += 1


def _pauses(functions: list[Function]) -> list[tuple[str, int]]:
    insts = [inst for function in functions for block in function.blocks for inst in block.insts]
    return [(inst.op.name, immediate(inst) if inst.op.name == "s_nop" else 0) for inst in insts]


def _redo(functions: list[Function], target: Target, tally: Counter) -> None:
    """Strip the functions and run our passes, counting what llc's make of the same input."""
    _count(_pauses(functions), "1. in the baseline", tally)
    for function in functions:
        strip(function)
    bodies = mir.run_passes(functions, target, flush=True)
    lines = [line for body in bodies for block in body for line in block]
    added = [line.text.lower().split() for line in lines if line.origin is None]
    pauses = [(words[0], int(words[1]) if words[0] == "s_nop" else 0) for words in added]
    _count(pauses, "2. put back by llc", tally)
    for function in functions:
        Plan(function, target, counters_of(target), hoist=True, scalars_are_constant=True).apply()
        resolve_hazards(function, target)
    _count(_pauses(functions), "3. put back by us", tally)


def _routines(source: corpus.Entry | Path, stripped: bool) -> dict[str, Routine]:
    if isinstance(source, corpus.Entry) and not stripped:
        return source.compile().routines
    data = (source if isinstance(source, Path) else source.baseline_object()).read_bytes()
    if data.startswith(b"\x7fELF"):
        return CodeObject(data).routines
    return assemble(data.decode("utf-8-sig")).routines()


def examine(source: corpus.Entry | Path, stripped: bool) -> Report:
    report = Report()
    try:
        routines = list(_routines(source, stripped).values())
        if not routines:
            return Report(failure="there is no code")
        target = routines[0].target
        functions = [routine.code for routine in routines]
        if stripped:
            _redo(functions, target, report.tally)
        additions = referee(functions, target)
    except (Error, llvm.ToolError, OSError, UnicodeDecodeError) as error:
        return Report(failure=describe(error))
    report.tally.update(files=1, instructions=len(_pauses(functions)))
    for addition in additions:
        report.tally[f"llc adds: {addition.reason or 'UNDOCUMENTED'}"] += 1
        if not addition.reason:
            before, after = (
                _show(inst, target) for inst in (addition.previous, addition.following)
            )
            report.undocumented.append(f"{'; '.join(addition.texts)} between {before} and {after}")
    report.tally = Counter({f"{target.name}  {key}": n for key, n in report.tally.items()})
    return report


def _show(inst: Inst | None, target: Target) -> str:
    if inst is None:
        return "the block's edge"
    return f"`{format_inst(mir.without_labels(inst), target)}` at {inst.offset_bytes:#x}"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.mir_referee", description=__doc__.partition("\n")[0]
    )
    parser.add_argument("files", nargs="*", type=Path, help="default: the corpus")
    parser.add_argument("--stripped", action="store_true", help="redo the waits and nops first")
    corpus.add_options(parser)
    parser.set_defaults(target=corpus.ALL_TARGETS)
    options = parser.parse_args()
    sources = options.files or corpus.select(options)
    tally, failures, faulty = Counter(), [], 0
    for source, report in sweep(partial(examine, stripped=options.stripped), sources, options.jobs):
        tally += report.tally
        faulty += bool(report.undocumented)
        for text in report.undocumented[:3]:
            print(f"{source}: llc adds {text}")
        if report.failure:
            failures.append((str(source), report.failure))
    for key in sorted(tally):
        print(f"{key:64}{tally[key]:10,}")
    if failures:
        print("not examined:", *group_failures(failures), sep="\n")
    return 1 if faulty else 2 if failures else 0
