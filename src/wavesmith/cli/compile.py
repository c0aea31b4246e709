"""`wavesmith compile`: LLVM IR or assembly to a code object."""

from __future__ import annotations

import gc
import os
import sys

from wavesmith.cli.shared_options import (
    add_jobs_option,
    add_source_options,
    count_processes,
    definitions,
)
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError, Unsupported
from wavesmith.files import write_bytes
from wavesmith.frontends.sources import read_source
from wavesmith.isa.target import SETTINGS, settings_of_features
from wavesmith.model.load import open_model
from wavesmith.pipeline.driver import compile_texts
from wavesmith.pipeline.options import Options, checked_cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

    Job = tuple[list[str], str, argparse.Namespace]  # the inputs of one output


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=".ll, .bc, .cl, .hip or .s; - is standard input")
    add("-o", "--output", metavar="OUT", help="a file, a folder, or - for standard output")
    add("-S", dest="filetype", action="store_const", const="asm", help="write assembly")
    add_jobs_option(parser)
    add("--target", "-mcpu", "--mcpu", default="", help="default: the one that the file names")
    add("--fp-contract", action="store_true", help="let any product fuse with a sum")
    add("--max-vgprs", type=int, metavar="N", help="cap VGPRs and AGPRs together; the rest spills")
    add("--stats", action="store_true", help="print each kernel's registers and occupancy")
    add("--format", choices=("text", "json"), default="text", help="json implies --stats")
    add("--validate", action="store_true", help="check the code after each pass")
    add("--print-after", action="append", default=[], metavar="PASS", help="a pass, or all")
    add("--rules", action="append", default=[], metavar="FILE", help="more rewrite rules")
    add("--rule-stats", action="store_true", help="count how often each rule fires")
    add("--model", default="", metavar="FILE", help="a scheduling model, in TOML")
    add("--eviction", default="", metavar="POLICY", help="heuristic, learned or a policy file")
    add("-filetype", "--filetype", choices=("asm", "obj"), help="as for llc")
    add("-mtriple", "--mtriple", "-march", default="amdgcn", metavar="TRIPLE", help="as for llc")
    add("-mattr", "--mattr", default="", metavar="FEATURES", help="as for llc: +wavefrontsize64")
    add("-O", choices=("0", "1", "2", "3"), help="as for llc; there is only one level")
    add_source_options(parser)


def execute(args: argparse.Namespace) -> int:
    if not args.mtriple.startswith(("amdgcn", "amdgpu")):
        raise Unsupported(f"the triple {args.mtriple} is not that of an AMD GPU")
    processes = count_processes(args.jobs)
    checked_cap(args.max_vgprs)
    if args.mattr:
        args.target = _with_features(args.target, args.mattr)
    if args.rules:  # refuse them once, not for each file
        from wavesmith.rules.custom import load_matchers

        load_matchers(args.rules)
    args.model_file = open_model(args.model)
    if args.eviction:  # likewise
        from wavesmith.advisor.policies import load_eviction

        load_eviction(args.eviction)
    if not args.filetype and (args.output or "").lower().endswith((".s", ".asm")):
        args.filetype = "asm"
    jobs = _plan(args)
    args.jobs = -(-processes // len(jobs))  # for each output
    if min(processes, len(jobs)) == 1:
        failures = [_compile(job) for job in jobs]
    else:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(processes, len(jobs))) as pool:
            failures = list(pool.map(_compile, jobs))
    for message in filter(None, failures):
        _show(f"wavesmith: error: {message}")
    return 2 if any(failures) else 0


def _with_features(target: str, features: str) -> str:
    if not target:
        raise InputError("-mattr needs -mcpu too")
    for word in features.split(","):
        if not settings_of_features(word):
            raise Unsupported(f"-mattr={word} is not supported; only {', '.join(SETTINGS)} are")
    return ":".join([target, *map("".join, settings_of_features(features).items())])


def _plan(args: argparse.Namespace) -> list[Job]:
    """One output for all the files; or with a folder, or no -o at all, one for each."""
    output = args.output
    is_folder = output not in (None, "-") and (
        os.path.isdir(output)
        or output.endswith(("/", os.sep))
        or (len(args.files) > 1 and not os.path.splitext(output)[1] and not os.path.exists(output))
    )
    if output is not None and not is_folder:
        jobs = [(args.files, output, args)]
    else:
        jobs = [([file], _output_for(file, output, args.filetype), args) for file in args.files]
    inputs = [*args.files, *args.rules, args.model, args.eviction]
    taken = {os.path.realpath(file) for file in inputs}
    for _, path, _ in jobs:
        if path != "-" and os.path.realpath(path) in taken:
            raise InputError("this output would overwrite an input or another output", 0, path)
        taken.add(os.path.realpath(path))
    if is_folder:
        os.makedirs(output, exist_ok=True)
    return jobs


def _output_for(file: str, folder: str | None, filetype: str | None) -> str:
    if file == "-" and folder is None:
        return "-"
    path = os.path.splitext(file)[0] + (".s" if filetype == "asm" else ".hsaco")
    return path if folder is None else os.path.join(folder, os.path.basename(path))


def _compile(job: Job) -> str:
    """Gives the error, if there is one."""
    files, output, args = job
    if len(args.files) > 1:
        gc.collect()  # what the last file left
    options = Options()
    options.target = args.target
    options.is_last = len(args.files) == 1
    options.fp_contract = args.fp_contract
    options.max_vgprs = checked_cap(args.max_vgprs)
    options.validate = args.validate
    options.print_after = args.print_after
    options.model_file = args.model_file
    options.show = _show
    options.include_dirs = args.include_dirs
    for name, value in definitions(args).items():
        options.define(name, value)
    options.clang_options = args.clang_option
    # Other processes hand back neither listings of assembly nor counts of rules.
    if args.filetype != "asm" and not args.rule_stats and hasattr(os, "fork"):
        options.jobs = args.jobs
    fired: dict[str, int] = {}
    try:
        if args.eviction:
            from wavesmith.advisor.policies import load_eviction

            options.eviction = load_eviction(args.eviction)
        if args.rules or args.rule_stats:
            from wavesmith.rules.custom import format_counts, load_matchers

            options.matchers = load_matchers(args.rules, fired if args.rule_stats else None)
        texts, names = zip(*[read_source(file, options) for file in files], strict=True)
        code = compile_texts(list(texts), list(names), options)
        write_bytes(output, code.assembly.encode() if args.filetype == "asm" else bytes(code))
        if args.stats or args.format == "json":
            _print_stats(code, output, args)
    except Error as error:
        return str(error)
    if args.rule_stats:
        _show(f"; rules fired for {output}\n{format_counts(fired)}")
    return ""


def _print_stats(code: CodeObject, output: str, args: argparse.Namespace) -> None:
    from wavesmith.codeobject.resources import format_stats

    text = format_stats(code, output, args.format)
    print(text, file=sys.stderr if output == "-" else sys.stdout, flush=True)


def _show(text: str) -> None:
    print(text, file=sys.stderr)
