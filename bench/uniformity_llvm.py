"""Compare `wavesmith uniformity` with LLVM's analysis, value by value, on the corpus."""

import argparse
import re
import subprocess
import sys
from collections import Counter

from bench import corpus
from bench.corpus import Entry
from bench.sweep import describe, group_failures, sweep
from wavesmith.reader.module import read_module
from wavesmith.uniformity.report import analyze

FUNCTION = re.compile(r"^UniformityInfo for function '(.*)':$", re.M)
VALUE = re.compile(r'^  DIVERGENT: +(?:%([\w.$-]+|"[^"]*") =|.* %([\w.$-]+|"[^"]*")$)', re.M)
BRANCH = re.compile(r"^  DIVERGENT: +(?:br|switch|store|ret|call|tail) .*$", re.M)
NUMBERED = re.compile(r"%(?=\d+\b)|^(?=\d+:)", re.M)
ATTACHMENT = re.compile(r"(?:, ![\w.]+ !\d+| #\d+)+$", re.M)  # metadata, or a call's attributes
PREFIX = "numbered."


def _without_numbers(text: str) -> str:
    """opt numbers the whole function anew for each instruction that it prints with a number."""
    entries = iter([f.blocks[0].name for f in read_module(text).functions.values()])
    lines = []
    for line in text.split("\n"):
        if lines and lines[-1].startswith("define "):
            label = next(entries)
            lines += [f"{label}:"] * line.startswith(" ")
        lines.append(ATTACHMENT.sub("", line) if line.startswith(" ") else line)
    return NUMBERED.sub(rf"\g<0>{PREFIX}", "\n".join(lines))


def divergent_for_llvm(text: str, target: str) -> dict[str, set[str]]:
    command = ["opt-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-disable-output"]
    command.append("-passes=print<uniformity>")
    text = _without_numbers(text)
    printed = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stderr
    _, *parts = FUNCTION.split(BRANCH.sub("", printed).replace(f"%{PREFIX}", "%"))
    return {
        name: {(result or argument).strip('"') for result, argument in VALUE.findall(body)}
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def compare(entry: Entry) -> tuple[Counter, str]:
    """Counts of values, and what went wrong if anything."""
    counts, lost = Counter(), []
    try:
        reports = analyze(entry.path, entry.target)
        theirs = divergent_for_llvm(entry.text(), entry.target)
    except Exception as error:
        return counts, describe(error)
    for name, report in reports.items():
        ours = set(report.divergent)
        lost += [f"%{value} in @{name}" for value in report.divergent if value not in theirs[name]]
        counts["values"] += len(report.lines)
        counts["divergent for LLVM"] += len(theirs[name])
        counts["uniform only for us"] += len(theirs[name] - ours)
    counts["uniform only for LLVM"] = len(lost)
    counts["files"] = 1
    return counts, f"uniform only for LLVM: {lost[0]}" if lost else ""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.uniformity_llvm", description=__doc__)
    corpus.add_options(parser)
    options = parser.parse_args()
    entries = [entry for entry in corpus.select(options) if entry.suite != "triton"]  # too new
    totals: dict[str, Counter] = {}
    failures = []
    for entry, (counts, failure) in sweep(compare, entries, options.jobs):
        for key in (f"{entry.target}/{entry.suite}", "all"):
            totals.setdefault(key, Counter()).update(counts)
        failures += [(str(entry), failure)] if failure else []
    for key in sorted(totals, reverse=True):
        print(f"{key}: " + ", ".join(f"{count} {name}" for name, count in totals[key].items()))
    for line in group_failures(failures):
        print(line)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
