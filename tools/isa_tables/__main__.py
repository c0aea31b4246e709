"""Write src/wavesmith/isa/tables from the TableGen files of LLVM 22's AMDGPU target.

    apt-get source llvm-toolchain-22
    python -m tools.isa_tables llvm-toolchain-22-*/llvm

It needs llvm-tblgen-22 and LLVM's headers (Debian's llvm-22-dev), and about 2 GB of memory.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from tools.isa_tables.predicates import Processor
from tools.isa_tables.records import Record, read_records, run_tblgen
from tools.isa_tables.rows import describe
from tools.isa_tables.selection import Row, select_rows, stem
from tools.isa_tables.traits import Facts
from wavesmith.isa.table import ALIASES
from wavesmith.isa.target import TARGET_NAMES

TABLES = Path(__file__).parents[2] / "src/wavesmith/isa/tables"


def make_table(name: str, records: dict[str, Record]) -> str:
    processor = Processor(name, records)
    facts = Facts(processor)
    rows = select_rows(processor)
    layouts: dict[str, int] = {}
    lines = []
    for number, row in enumerate(rows):
        columns, layout = describe(row, processor, facts)
        columns.insert(-1, str(layouts.setdefault(layout, len(layouts))))
        lines.append(" ".join([row.name, str(number), *columns]))
    header = f"# {name}, written by tools/isa_tables from LLVM's TableGen files: see NOTICE."
    lines += [f"{number} {layout}" for layout, number in layouts.items()]
    lines += [header, f"{ALIASES} {_aliases(processor, rows)}"]
    return "".join(f"{line}\n" for line in sorted(lines))


def _aliases(processor: Processor, rows: list[Row]) -> str:
    stems = {stem(row.real) for row in rows}
    aliases = {"v_mul_lo_i32": "v_mul_lo_u32"} if "FeatureGFX9" in processor.features else {}
    for record in processor.records.values():
        if "MnemonicAlias" in record.classes and processor.has(record):
            alias, mnemonic = record.text("FromMnemonic"), record.text("ToMnemonic").lower()
        elif "InstAlias" in record.classes and "mfma" in record.text("AsmString"):
            real = processor.records[record.text("ResultInst")[1:].split()[0]]
            alias, mnemonic = stem(record), stem(real) if processor.has(record) else ""
        else:
            continue
        if mnemonic in stems and alias not in stems and not alias.endswith(("_t16", "_fake16")):
            aliases[alias] = mnemonic
    return " ".join(f"{alias} {mnemonic}" for alias, mnemonic in sorted(aliases.items()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("llvm", type=Path, help="the folder that holds lib/Target/AMDGPU")
    parser.add_argument(
        "--cache", type=Path, help="keep llvm-tblgen's output (400 MB) in this file"
    )
    parser.add_argument("-o", "--output", type=Path, default=TABLES, help="the folder to write")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cache = options.cache or Path(folder, "records.txt")
        if not cache.exists():
            run_tblgen(options.llvm, cache)
        records = read_records(cache)
    options.output.mkdir(parents=True, exist_ok=True)
    for name in TARGET_NAMES:
        (options.output / f"{name}.table").write_text(make_table(name, records))


if __name__ == "__main__":
    main()
