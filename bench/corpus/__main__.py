"""Build the corpus: LLVM IR made from other people's kernels, with each file's baseline."""

import argparse
import importlib.util
import shutil
import sys
from pathlib import Path

from bench import corpus
from bench.corpus.opencl import build_opencl, fetch_device_libs
from bench.corpus.pressured import build_pressured
from bench.corpus.recipes import SUITES
from bench.corpus.tinygrad_suite import build_tinygrad
from bench.llvm import ToolError
from bench.sweep import add_jobs_option, sweep

PYTHON_SUITES = ("triton", "tinygrad")  # each needs the package of its name
KNOWN_SUITES = (*SUITES, *PYTHON_SUITES, corpus.PRESSURED)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.corpus", description=__doc__)
    corpus.add_location_options(parser, [*SUITES, "triton", corpus.PRESSURED])
    parser.set_defaults(target=corpus.ALL_TARGETS)
    add_jobs_option(parser)
    parser.add_argument("--force", action="store_true", help="rebuild finished suites too")
    parser.add_argument("--device-libs", type=Path, help="a folder of ROCm bitcode libraries")
    parser.add_argument(
        "--large-tensors", action="store_true", help="Triton: global loads, not buffer loads"
    )
    parser.add_argument("--line-info", action="store_true", help="Triton: keep debug lines")
    options = parser.parse_args()
    for suite in options.suite:
        if suite not in KNOWN_SUITES:
            parser.error(f"unknown suite {suite}; known: {' '.join(KNOWN_SUITES)}")
        if suite in PYTHON_SUITES and not importlib.util.find_spec(suite):
            parser.error(f"the suite {suite} needs `pip install {suite}`")
    return options


def write_suite(suite: str, target: str, folder: Path, options: argparse.Namespace) -> None:
    if suite == "triton":
        from bench.corpus.triton_suite import build_triton

        build_triton(
            target, folder, large_tensors=options.large_tensors, line_info=options.line_info
        )
    elif suite == "tinygrad":
        build_tinygrad(target, folder)
    elif suite == corpus.PRESSURED:
        build_pressured(options.corpus, target, folder)
    else:
        cache = options.corpus / "cache"
        libs = (options.device_libs or fetch_device_libs(cache)).resolve()
        build_opencl(suite, target, folder, cache, libs)


def build_suite(suite: str, target: str, options: argparse.Namespace) -> None:
    """A suite's folder appears whole or not at all, so an interrupted build can be resumed."""
    folder = options.corpus / target / suite
    if folder.exists() and not options.force:
        return
    partial = options.corpus / "cache" / f"partial-{target}-{suite}"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    write_suite(suite, target, partial, options)
    if not any(partial.glob("*.ll")):
        raise ToolError(f"the suite {suite} has no kernel for {target}; see {partial}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(exist_ok=True)
    partial.rename(folder)


def main() -> int:
    options = parse_options()
    try:
        for target in options.target:
            for suite in options.suite:
                build_suite(suite, target, options)
                files = corpus.entries(options.corpus, [target], [suite])
                baselines = list(sweep(corpus.Entry.baseline_object, files, options.jobs))
                print(f"{target}/{suite}: {len(baselines)} files", flush=True)
    except ToolError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
