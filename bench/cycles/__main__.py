"""Measure simulated cycles against the baseline's, on a grid that fills a compute unit."""

import argparse
import functools
import gc
import json
import math
import sys

from bench import corpus
from bench.cycles import report
from bench.cycles.launches import SUITES
from bench.cycles.measure import LATENCY_SCALES, Settings, time_file
from bench.sweep import sweep


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.cycles", description=__doc__)
    corpus.add_options(parser, SUITES)
    add = parser.add_argument
    add("--latency", nargs="+", type=float, default=LATENCY_SCALES, metavar="SCALE")
    add("--model", default="", metavar="FILE", help="a scheduling model, for the simulation only")
    add("--compiler", default="", metavar="COMMAND", help="run this for `wavesmith compile`")
    add(
        "--longest", type=int, default=math.inf, metavar="N", help="skip waves of more instructions"
    )
    add("--worst", type=int, default=10, metavar="N", help="files to list")
    add("-v", "--verbose", action="store_true", help="both sides' stalls for every file")
    add("--format", choices=("text", "json"), default="text")
    options = parser.parse_args()
    if unknown := set(options.suite) - set(SUITES):
        parser.error(f"the suite {min(unknown)} has no launches")
    return options


def main() -> int:
    options = parse_options()
    gc.set_threshold(100_000)  # compiling and timing make many objects, and few die young
    settings = Settings(tuple(options.latency), options.model, options.compiler, options.longest)
    measure, files = functools.partial(time_file, settings=settings), []
    for _, timed in sweep(measure, corpus.select(options), options.jobs):
        files.append(timed)
        if options.verbose and options.format == "text":
            scale, reason = report.main_scale(settings.scales), timed.not_run or timed.error
            lines = (
                report.format_details(timed, scale) if timed.ours else [f"{timed.name}: {reason}"]
            )
            print(*lines, "", sep="\n", flush=True)
    summary = report.summarise(files, settings.scales, options.worst)
    as_json = options.format == "json"
    print(json.dumps(summary, indent=1) if as_json else report.format_report(summary))
    return 1 if summary["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
