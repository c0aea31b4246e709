"""`wavesmith explain`: one HTML page that says what limits a kernel."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from wavesmith.cli.shared_options import add_source_options, source_keywords
from wavesmith.errors import printable
from wavesmith.files import refuse_overwrite, write_bytes
from wavesmith.report.explain import explain

_MOST_HEADLINES = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a code object, or any input of compile")
    add("-o", "--output", metavar="OUT", help="default: FILE with .html, or print the JSON")
    add("--format", choices=("html", "json"), default="html")
    add("--target", default="", help="default: the one that the file names")
    add("-k", "--kernel", metavar="NAME", help="only this kernel, and what it calls")
    add("--against", type=Path, metavar="OTHER", help="other code for the kernels, such as llc's")
    add("--run", action="append", default=[], metavar="FILE", help="the JSON of run --timing")
    add("--dynamic-lds", type=int, default=0, metavar="BYTES", help="that the launch adds")
    add("--source-dir", action="append", default=[], metavar="DIR", help="more source files")
    add("--no-passes", action="store_true", help="leave out the code after each pass")
    add("--fp-contract", action="store_true", help="as for compile")
    add("--max-vgprs", type=int, metavar="N", help="as for compile")
    add("--model", metavar="FILE", help="as for compile")
    add_source_options(parser)


def execute(args: argparse.Namespace) -> int:
    output = args.output
    if output is None:
        prints = args.format == "json" or args.file == "-"
        output = "-" if prints else os.path.splitext(args.file)[0] + ".html"
    refuse_overwrite(output, [args.file, args.against, args.model, *args.run])
    report = explain(
        Path(args.file),
        args.target,
        against=args.against,
        run=args.run,
        kernel=args.kernel,
        dynamic_lds=args.dynamic_lds,
        passes=not args.no_passes,
        source_dirs=args.source_dir,
        fp_contract=args.fp_contract,
        max_vgprs=args.max_vgprs,
        model=args.model,
        **source_keywords(args),
    )
    if args.format == "json":
        write_bytes(output, report.to_json().encode() + b"\n")
    else:
        report.save(output)
    if output != "-":
        for line in [*report.headlines()[:_MOST_HEADLINES], f"wrote {output}"]:
            print(printable(line))
    return 0
