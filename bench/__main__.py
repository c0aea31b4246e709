"""Measure our code and our compile time against the baseline's, on the corpus."""

import argparse
import functools
import json
import sys
from dataclasses import asdict

from bench import corpus
from bench.cycles import report as cycles_report
from bench.cycles.launches import SUITES as TIMED_SUITES
from bench.cycles.measure import LATENCY_SCALES, Settings, time_file
from bench.measure import summary, timing
from bench.measure.emulator import MATMUL, emulator_speed, matmul_speed
from bench.measure.occupancy import CHIPS
from bench.measure.record import measure_file
from bench.measure.report import format_report
from bench.sweep import sweep

PARTS = ("time", "switches", "cycles", "emulator")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    corpus.add_options(parser)
    parser.set_defaults(target=list(CHIPS))
    parser.add_argument(
        "--skip",
        nargs="+",
        choices=PARTS,
        default=(),
        help="leave out compile time and memory, llc's scheduling switches, simulated cycles, "
        "the emulator's speed",
    )
    parser.add_argument(
        "--static", action="store_const", dest="skip", const=PARTS, help="skip all four"
    )
    parser.add_argument("--pure", action="store_true", help="time the pure-Python build")
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="files listed a measure")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options = parser.parse_args()
    if unknown := set(options.target) - set(CHIPS):
        parser.error(f"cannot measure {min(unknown)}; the targets are {' '.join(CHIPS)}")
    return options


def time_cycles(files: list[corpus.Entry], options: argparse.Namespace) -> dict:
    measure = functools.partial(time_file, settings=Settings())
    chosen = [entry for entry in files if entry.suite in TIMED_SUITES]
    timed = [each for _, each in sweep(measure, chosen, options.jobs)]
    return cycles_report.summarise(timed, LATENCY_SCALES, options.worst)


def time_emulator(files: list[corpus.Entry], targets: list[str]) -> dict[str, float]:
    products = [entry for entry in files if (entry.suite, entry.name) == ("triton", MATMUL)]
    speeds = {target: emulator_speed(target) for target in targets}
    return speeds | {f"{entry.target}, matrix product": matmul_speed(entry) for entry in products}


def main() -> int:
    options = parse_options()
    if options.pure and timing.build_kind() == "mypyc":
        return timing.run_with_pure_build([sys.executable, "-m", "bench", *sys.argv[1:]])
    files = corpus.select(options)
    measure = functools.partial(
        measure_file, timed="time" not in options.skip, switches="switches" not in options.skip
    )
    records = [record for _, record in sweep(measure, files, options.jobs)]
    targets = sorted({record.target for record in records})
    report = {
        "build": timing.build_kind(),
        "targets": {t: summary.summarise([r for r in records if r.target == t]) for t in targets},
        "worst": summary.worst(records, options.worst),
        "emulator": {} if "emulator" in options.skip else time_emulator(files, targets),
        "cycles": {} if "cycles" in options.skip else time_cycles(files, options),
        "files": [asdict(record) for record in records],
    }
    if options.format == "json":
        print(json.dumps(report, indent=1))
    else:
        print(format_report(report))
        if report["cycles"]:
            print(f"\n{cycles_report.format_report(report['cycles'])}")
    failed = any(record.status == "failed" for record in records) or report["cycles"].get("failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
