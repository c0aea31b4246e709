"""Compare our instruction encodings with LLVM's. Exits with 1 on a difference that is not known.

    python -m tools.isa_sweep opcodes --count 20    random instances of every opcode
    python -m tools.isa_sweep files .corpus         code objects and assembly that others made

A difference of spelling alone is counted, and is no fault.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from tools.isa_sweep import compare
from tools.isa_sweep.compare import Difference
from tools.isa_sweep.samples import all_ops, all_targets, sample
from wavesmith.isa.target import find_target, target_from_elf_flags

_ELF_FLAGS = slice(48, 52)
_LISTED = re.compile(r"^\t([a-z].*?)\s*// [0-9A-F]+: ([0-9A-F ]+)", re.M)
_WRITTEN = re.compile(r"^\s+([a-z]\w+_\w+\b[^;:=\n][^;\n]*)", re.M)
_SHOWN = 20


def sweep_opcodes(options: argparse.Namespace) -> bool:
    passed = True
    for target in all_targets():
        random = Random(options.seed)
        ops = all_ops(target)
        insts = [sample(op, target, random) for op in ops for _ in range(options.count)]
        found = [each for inst in insts for each in compare.round_trips(inst, target)]
        found += compare.against_assembler(insts, target)
        passed &= _report(f"{target.key}: {len(insts)} instances of {len(ops)} opcodes", found)
    return passed


def sweep_files(options: argparse.Namespace) -> bool:
    encodings: dict[str, dict[bytes, str]] = defaultdict(dict)
    lines: dict[str, set[str]] = defaultdict(set)
    files = [file for path in options.paths for file in [path, *sorted(path.rglob("*"))]]
    for file in files:
        if file.suffix in (".hsaco", ".co"):
            target = target_from_elf_flags(int.from_bytes(file.read_bytes()[_ELF_FLAGS], "little"))
            encodings[target.name] |= _disassemble(file)
        elif file.suffix == ".s":
            text = file.read_text("utf-8")
            if named := re.search(r'\.amdgcn_target "[^"]*(gfx\w+)', text):
                lines[named[1]] |= set(_WRITTEN.findall(text.partition(".amdgpu_metadata")[0]))
    if not encodings and not lines:
        sys.exit("found no .hsaco, .co or .s file")
    passed = True
    for name, texts in encodings.items():
        found = compare.against_disassembly(texts, find_target(name))
        passed &= _report(f"{name}: {len(texts)} different encodings", found)
    for name, written in lines.items():
        found = compare.against_their_text(sorted(written), find_target(name))
        passed &= _report(f"{name}: {len(written)} different lines of assembly", found)
    return passed


def _disassemble(file: Path) -> dict[bytes, str]:
    listing = subprocess.check_output(["llvm-objdump-22", "-d", file], text=True)
    return {
        b"".join(bytes.fromhex(word)[::-1] for word in words.split()): text
        for text, words in set(_LISTED.findall(listing))
    }


def _report(title: str, found: list[Difference]) -> bool:
    spellings = sum(difference.kind == "spelling" for difference in found)
    known = sum(map(compare.is_known, found))
    faults = compare.faults(found)
    print(f"{title}: {len(faults)} faults, {known} known differences, {spellings} of spelling")
    seen: Counter[tuple[str, str]] = Counter()
    for fault in faults:
        key = (fault.kind, fault.text.split()[0])
        seen[key] += 1
        if seen[key] == 1 and len(seen) <= _SHOWN:
            print(f"  {fault.kind}: {fault.text}\n      {fault.detail}")
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    opcodes = commands.add_parser("opcodes")
    opcodes.add_argument("--count", type=int, default=10, help="instances of each opcode")
    opcodes.add_argument("--seed", type=int, default=0)
    opcodes.set_defaults(run=sweep_opcodes)
    files = commands.add_parser("files")
    files.add_argument("paths", type=Path, nargs="+", help="files, or folders to search")
    files.set_defaults(run=sweep_files)
    options = parser.parse_args()
    return 0 if options.run(options) else 1


if __name__ == "__main__":
    sys.exit(main())
