"""Check that the emulator can translate every instruction of the corpus's baseline code.

    python -m bench.emulated_opcodes [--suite NAME...] [-j N]

Exits with status 1 if an instruction is refused.
"""

import argparse
import sys
from collections import defaultdict

from bench import corpus
from bench.sweep import sweep
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.dispatch import initial_mode
from wavesmith.emulator.faults import Fault
from wavesmith.emulator.program import Program
from wavesmith.errors import Unsupported


def examine(entry):
    """For each opcode in the file, why it is refused, or ""."""
    code = CodeObject(entry.baseline_object().read_bytes())
    kernel = max(code.kernels.values(), key=lambda kernel: kernel.total_vgprs)
    program = Program(code, kernel, (), None)
    outcomes = {}
    for routine in code.routines.values():
        for inst in (inst for block in routine.code.blocks for inst in block.insts):
            if inst.op.name in outcomes:
                continue
            outcomes[inst.op.name] = ""
            try:
                program.translate(routine.section.address + inst.offset_bytes, initial_mode(kernel))
            except Unsupported as error:
                outcomes[inst.op.name] = error.message
            except Fault:
                pass  # a trap, or the registers of another kernel: known to the emulator
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    corpus.add_options(parser)
    options = parser.parse_args()
    entries = corpus.select(options)
    seen, refused = defaultdict(set), {}
    for entry, outcomes in sweep(examine, entries, options.jobs):
        seen[entry.target] |= outcomes.keys()
        refused |= {
            (entry.target, name): f"{why} ({entry})" for name, why in outcomes.items() if why
        }
    for (_, name), why in refused.items():
        print(name, why)
    for target, names in seen.items():
        count = sum(key[0] == target for key in refused)
        print(f"{target}: {len(names)} opcodes, {count} refused")
    return int(bool(refused))


if __name__ == "__main__":
    sys.exit(main())
