"""Measure our code and our compile time against the baseline's, on the corpus."""

import argparse
import functools
import json
import sys
from dataclasses import asdict

from bench import corpus
from bench.measure import summary, timing
from bench.measure.emulator import emulator_speed
from bench.measure.occupancy import CHIPS
from bench.measure.record import measure_file
from bench.measure.report import format_report
from bench.sweep import sweep

PARTS = ("time", "switches", "emulator")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    corpus.add_options(parser)
    parser.add_argument(
        "--skip",
        nargs="+",
        choices=PARTS,
        default=(),
        help="leave out compile time and memory, llc's scheduling switches, the emulator's speed",
    )
    parser.add_argument(
        "--static", action="store_const", dest="skip", const=PARTS, help="skip all three"
    )
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="files listed a measure")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options = parser.parse_args()
    if unknown := set(options.target) - set(CHIPS):
        parser.error(f"cannot measure {min(unknown)}; the targets are {' '.join(CHIPS)}")
    return options


def main() -> int:
    options = parse_options()
    measure = functools.partial(
        measure_file, timed="time" not in options.skip, switches="switches" not in options.skip
    )
    records = [record for _, record in sweep(measure, corpus.select(options), options.jobs)]
    targets = sorted({record.target for record in records})
    report = {
        "build": timing.build_kind(),
        "targets": {t: summary.summarise([r for r in records if r.target == t]) for t in targets},
        "worst": summary.worst(records, options.worst),
        "emulator": {t: emulator_speed(t) for t in targets if "emulator" not in options.skip},
        "files": [asdict(record) for record in records],
    }
    print(json.dumps(report, indent=1) if options.format == "json" else format_report(report))
    return 1 if any(record.status == "failed" for record in records) else 0


if __name__ == "__main__":
    sys.exit(main())
