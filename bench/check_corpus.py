"""Check the baseline's code, then delete its waits and nops one at a time.

    python -m bench.check_corpus [--mutants N]

Every error on the baseline is listed. A deletion must raise an error, unless the instruction had a
note. The exit status is 1 if there is an error of the first kind or a deletion that goes unseen.
"""

import argparse
import random
from collections import Counter
from functools import partial

from bench import corpus
from bench.sweep import sweep
from wavesmith.checker.classes import PADDING, facts_of
from wavesmith.checker.explain import findings_of
from wavesmith.checker.fault import ERROR, NOTE
from wavesmith.checker.function import check_function
from wavesmith.checker.unit import Unit, instructions
from wavesmith.codeobject.reader import CodeObject

LARGEST_MUTATED = 6000  # instructions in a routine; each deletion checks all of it again


def delete_each(unit: Unit, count: int, seed: str):
    """For `count` waits and nops at random: the address, and whether its deletion is an error."""
    candidates = [
        (routine, block, inst)
        for routine in unit.routines
        if len(instructions(routine)) <= LARGEST_MUTATED
        for block in routine.code.blocks
        for inst in block.insts
        if facts_of(inst.op).classes & PADDING
    ]
    for routine, block, inst in random.Random(seed).sample(candidates, min(count, len(candidates))):
        whole = block.insts
        block.insts = [other for other in whole if other is not inst]
        faults = check_function(routine.code, routine.target, unit.options(routine, False))
        block.insts = whole
        errs = any(fault.severity == ERROR for fault in faults)
        yield routine.section.address + inst.offset_bytes, errs


def examine(mutants: int, entry: corpus.Entry) -> tuple[Counter, list[str]]:
    unit = Unit(CodeObject(entry.baseline_object().read_bytes()), str(entry))
    findings = findings_of(unit)
    counts = Counter(f"{finding.severity}: {finding.kind}" for finding in findings)
    counts["instructions"] = sum(len(instructions(routine)) for routine in unit.routines)
    problems = [str(finding) for finding in findings if finding.severity == ERROR]
    if problems:
        return counts, problems
    notes = {finding.address: finding for finding in findings if finding.severity == NOTE}
    for address, errs in delete_each(unit, mutants, str(entry)):
        note = notes.get(address)
        counts["deleted"] += 1
        if errs and note is not None and not note.mend:
            counts[f"deleted: error, although noted as {note.kind}"] += 1
        elif errs:
            counts["deleted: error"] += 1
        elif note is not None:
            counts[f"deleted: no error, noted as {note.kind}"] += 1
        else:
            counts["deleted: no error and no note"] += 1
            problems.append(f"{entry}:{address:#x}: deleting this raises no error")
    return counts, problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    corpus.add_options(parser)
    parser.add_argument("--mutants", type=int, default=8, metavar="N", help="deletions per file")
    options = parser.parse_args()
    totals: dict[str, Counter] = {}
    failed = False
    work = partial(examine, options.mutants)
    for entry, (counts, problems) in sweep(work, corpus.select(options), options.jobs):
        totals.setdefault(entry.target, Counter()).update(counts, files=1)
        failed = failed or bool(problems)
        for problem in problems:
            print(problem, flush=True)
    for target, counts in totals.items():
        print(f"\n{target}")
        for name, count in sorted(counts.items()):
            print(f"{count:12,}  {name}")
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
