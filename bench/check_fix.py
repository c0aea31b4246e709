"""Strip the register waits from the baseline's assembly, and let `fix` put waits back.

    python -m bench.check_fix

Looseness is the number of memory operations that the waits let be in flight, summed over all other
instructions in layout order. The exit status is 1 if a file is not clean afterwards, or if the sum
is below the baseline's.
"""

import argparse
import re
from collections import Counter

from bench import corpus
from bench.sweep import sweep
from wavesmith.checker.fault import ERROR
from wavesmith.checker.inputs import check
from wavesmith.repair.driver import fix

WAIT = re.compile(r"s_waitcnt$|s_wait_\w+cnt$")
FENCE = re.compile(r"s_barrier|buffer_(wb|inv|gl\d_inv)|global_(wb|inv)")
VECTOR_MEMORY = re.compile(r"(global|buffer|scratch|flat|image|tbuffer)_")
LOCAL_OR_SCALAR = re.compile(r"ds_|flat_|s_(buffer_)?load")


def instructions(text: str) -> list[tuple[int, str, str]]:
    """The line, mnemonic and operands of each instruction in a compiler's output."""
    rows = enumerate(text.split("\n"), 1)
    matches = [(line, re.match(r"\s+([a-z]+_\w+)(?![\w:])([^;]*)", row)) for line, row in rows]
    return [(line, match[1], match[2]) for line, match in matches if match]


def strip_waits(text: str, target: str) -> str:
    """A wait stays if it only orders memory, or is next to a barrier or a cache operation."""
    ordering = {each.line for each in check(text, target) if each.kind == "memory-order"}
    code = [(0, "", ""), *instructions(text), (0, "", "")]
    stripped = {
        line
        for (_, before, _), (line, name, _), (_, after, _) in zip(
            code, code[1:], code[2:], strict=False
        )
        if WAIT.match(name) and not (line in ordering or FENCE.match(before) or FENCE.match(after))
    }
    return "\n".join(row for line, row in enumerate(text.split("\n"), 1) if line not in stripped)


def measure(text: str, stores_count: bool) -> Counter:
    """For the two counters of `s_waitcnt` that guard registers."""
    pending = {"vmcnt": 0, "lgkmcnt": 0}
    totals = Counter()
    for _, name, operands in instructions(text):
        if name == "s_waitcnt":
            totals["waits"] += 1
            for counter, count in re.findall(r"(vmcnt|lgkmcnt)\((\d+)\)", operands):
                pending[counter] = min(pending[counter], int(count))
                totals["waits for zero"] += count == "0"
        elif name != "s_nop":
            counted = VECTOR_MEMORY.match(name) and not FENCE.match(name)
            pending["vmcnt"] += bool(counted and (stores_count or "store" not in name))
            pending["lgkmcnt"] += bool(LOCAL_OR_SCALAR.match(name))
            totals["in flight"] += sum(min(count, 63) for count in pending.values())
            if name == "s_endpgm":
                pending = dict.fromkeys(pending, 0)
    return totals


def examine(entry: corpus.Entry) -> tuple[Counter, Counter, list[str]]:
    theirs = entry.baseline_assembly().read_text("utf-8")
    stripped = strip_waits(theirs, entry.target)
    ours = bytes(fix(stripped, entry.target)).decode()
    errors = [
        str(each) for each in check(ours, entry.target, notes=False) if each.severity == ERROR
    ]
    stores_count = entry.target.startswith("gfx9")
    before, after = measure(theirs, stores_count), measure(ours, stores_count)
    kept = measure(stripped, stores_count)["waits"]
    before["register waits"] = before.pop("waits", 0) - kept
    after["register waits"] = after.pop("waits", 0) - kept
    return before, after, errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    corpus.add_options(parser)
    options = parser.parse_args()
    totals: dict[str, tuple[Counter, Counter, Counter]] = {}
    for entry, (theirs, ours, errors) in sweep(examine, corpus.select(options), options.jobs):
        sums = totals.setdefault(entry.target, (Counter(), Counter(), Counter()))
        sums[0].update(theirs)
        sums[1].update(ours)
        tighter = ours["in flight"] < theirs["in flight"]
        sums[2].update(files=1, unclean=int(bool(errors)), tighter=int(tighter))
        for problem in errors + (["tighter than the baseline"] if tighter else []):
            print(f"{entry}: {problem}", flush=True)
    failed = False
    for target, (theirs, ours, files) in totals.items():
        print(f"\n{target}: {files['files']} files, {files['unclean']} not clean, ", end="")
        print(f"{files['tighter']} tighter than the baseline")
        for name, count in sorted(theirs.items()):
            print(f"  {name:15}{ours[name]:15,} against {count:15,}  {ours[name] / count:.3f}")
        failed = failed or files["unclean"] > 0 or ours["in flight"] < theirs["in flight"]
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
