"""Everything that is measured for one file of the corpus."""

from dataclasses import dataclass

from bench.corpus import Entry
from bench.measure import code, timing
from bench.sweep import describe

HEAVY_SPILL_VGPRS = 16


@dataclass
class Record:
    name: str  # TARGET/SUITE/NAME
    target: str
    suite: str
    status: str = "compiled"  # or "failed"
    error: str = ""
    ir_instructions: int = 0
    ours: code.CodeMeasures | None = None
    baseline: code.CodeMeasures | None = None
    our_cost: timing.Cost | None = None
    baseline_cost: timing.Cost | None = None
    accumulators_fill_cap: bool = False
    least_llc_traffic: int | None = None


def _measure(record: Record, entry: Entry, timed: bool, switches: bool) -> None:
    if timed:
        data, record.our_cost = timing.our_cost(entry)
        record.baseline_cost = timing.baseline_cost(entry)
    else:
        data = bytes(entry.compile())
    record.ours = code.measure_entry(entry, data)
    record.baseline = baseline = code.measure_baseline(entry)
    text = entry.text()
    record.ir_instructions = code.count_ir_instructions(text)
    if baseline.spilled_vgprs >= HEAVY_SPILL_VGPRS:
        record.accumulators_fill_cap = code.accumulators_fill_cap(
            text, entry.target, baseline.group_size
        )
        if switches and not entry.facts():
            record.least_llc_traffic = code.least_llc_traffic(entry)


def measure_file(entry: Entry, *, timed: bool, switches: bool) -> Record:
    record = Record(str(entry), entry.target, entry.suite)
    try:
        _measure(record, entry, timed, switches)
    except Exception as error:
        record.status, record.error = "failed", describe(error)
    return record
