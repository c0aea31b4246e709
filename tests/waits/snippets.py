"""Short pieces of assembly as functions, for the tests of the wait and hazard passes."""

from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.op import BRANCH
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import find_target

CDNA = ("gfx90a", "gfx942", "gfx950")
RDNA = ("gfx1100", "gfx1201")
TARGETS = CDNA + RDNA

_NO_FALL_THROUGH = ("s_branch", "s_endpgm", "s_setpc_b64")


def parse(text, target, is_kernel=True):
    """Statements end at a newline or a semicolon. `name:` starts a block, and a branch ends one."""
    function = Function("f", is_kernel)
    blocks, jumps = [Block("entry")], []
    statements = filter(None, map(str.strip, text.replace(";", "\n").splitlines()))
    for line, statement in enumerate(statements, 1):
        if statement.endswith(":"):
            blocks.append(Block(statement[:-1]))
            continue
        last = blocks[-1].insts[-1].op if blocks[-1].insts else None
        is_jump = statement.startswith(("s_branch", "s_cbranch"))
        if last and last.flags & BRANCH and not last.defs and not statement.startswith("s_branch"):
            blocks.append(Block(""))
        if is_jump:
            mnemonic, name = statement.split()
            statement = f"{mnemonic} 0"
        blocks[-1].insts.append(parse_inst(statement, target, line=line))
        if is_jump:
            jumps.append((blocks[-1], blocks[-1].insts[-1], name))
    named = {block.name: block for block in blocks}
    for block, inst, name in jumps:
        inst.srcs = [Label(named[name])]
        _link(block, named[name])
    for block, following in zip(blocks, blocks[1:], strict=False):
        if not block.insts or block.insts[-1].op.name not in _NO_FALL_THROUGH:
            _link(block, following)
    function.set_blocks(blocks)
    return function


def _link(block, successor):
    if successor not in block.succs:
        block.succs.append(successor)
        successor.preds.append(block)


def show(inst: Inst, target):
    if inst.srcs and isinstance(inst.srcs[0], Label):
        return f"{inst.op.name} {inst.srcs[0].block.name}"
    return format_inst(inst, target)


def listing(function, target):
    lines = []
    for block in function.blocks:
        lines += [f"{block.name}:"] if block.name not in ("", "entry") else []
        lines += [show(inst, target) for inst in block.insts]
    return lines


def additions(run, text, target, is_kernel=True, prepare=None):
    """What `run(function, target)` adds, by the number of the statement that follows it.

    Additions at the end of a block take the number of its last statement plus a half.
    """
    target = find_target(target) if isinstance(target, str) else target
    function = parse(text, target, is_kernel)
    if prepare:
        prepare({inst.line: inst for block in function.blocks for inst in block.insts})
    original = {inst for block in function.blocks for inst in block.insts}
    run(function, target)
    added, line = {}, 0
    for block in function.blocks:
        texts = []
        for inst in block.insts:
            if inst not in original:
                texts.append(show(inst, target))
                continue
            line = inst.line
            if texts:
                added[line], texts = "; ".join(texts), []
        if texts:
            added[line + 0.5] = "; ".join(texts)
    return added


def random_program(rng, statement, blocks=6, length=5, loops=True):
    """Blocks of `statement(rng)`, joined by random branches, irreducible loops included."""
    count = rng.randint(1, blocks)
    lines = []
    for index in range(count):
        lines.append(f"b{index}:")
        lines += [statement(rng) for _ in range(rng.randint(0, length))]
        goal = rng.randint(0 if loops else index + 1, count)
        shape = rng.random()
        if shape < 0.6:
            lines.append(f"s_cbranch_scc1 b{goal}")
        if shape < 0.15 or shape > 0.9:
            lines.append(f"s_branch b{rng.randint(index + 1, count)}")
    return "\n".join([*lines, f"b{count}:", "s_endpgm"])


def paths(function, most_visits=2):
    """Every list of instructions from the entry that enters no block more than so many times."""
    work = [([function.blocks[0]], [])]
    while work:
        blocks, insts = work.pop()
        block = blocks[-1]
        onward = [other for other in block.succs if blocks.count(other) < most_visits]
        for successor in onward:
            work.append(([*blocks, successor], insts + _up_to(block, successor)))
        if not onward:
            yield insts + block.insts


def _up_to(block, successor):
    for position, inst in enumerate(block.insts):
        if inst.srcs and isinstance(inst.srcs[0], Label) and inst.srcs[0].block is successor:
            return block.insts[: position + 1]
    return block.insts


def registers(operands):
    return {reg for operand in operands for reg in range(operand.reg, operand.reg + operand.size)}
