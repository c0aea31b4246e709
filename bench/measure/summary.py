"""Reduce the records of many files to ratios, ours over the baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from bench.corpus import PRESSURED
from bench.measure.record import HEAVY_SPILL_VGPRS, Record

LARGE_IR_INSTRUCTIONS = 1000
MANY_REGISTERS = 64
LEAST_SPILL_RATIO = 0.1

Pair = tuple[float, float]  # ours, the baseline's


def _geometric_mean(pairs: Sequence[Pair]) -> float:
    return geometric_mean(ours / baseline for ours, baseline in pairs)


def _spill_mean(pairs: Sequence[Pair]) -> float:
    return geometric_mean(max(LEAST_SPILL_RATIO, _spill_ratio(*pair)) for pair in pairs)


def _ratio_of_sums(pairs: Sequence[Pair]) -> float | None:
    ours, baseline = map(sum, zip(*pairs, strict=True))
    return ours / baseline if baseline else None


def _share_lower(pairs: Sequence[Pair]) -> float:
    return sum(ours < baseline for ours, baseline in pairs) / len(pairs)


def _our_maximum(pairs: Sequence[Pair]) -> float:
    return max(ours for ours, _ in pairs)


def _ratio(ours: float, baseline: float) -> float:
    return ours / baseline


def _spill_ratio(ours: float, baseline: float) -> float:
    """The baseline may spill to AGPRs alone, so no traffic counts as one dword."""
    return max(ours, 1) / max(baseline, 1)


def _excess(ours: float, baseline: float) -> float:
    return ours - baseline


@dataclass(frozen=True)
class Measure:
    name: str
    pair: Callable[[Record], Pair | None]  # None for a file that the measure leaves out
    reduce: Callable[[Sequence[Pair]], float | None]
    badness: Callable[[float, float], float] | None = None  # orders the worst files
    pressured: bool = False  # whether the totals include the pressured suite


def _both(record: Record, field: str) -> Pair:
    return getattr(record.ours, field), getattr(record.baseline, field)


def _fresh(record: Record) -> Pair | None:
    if record.our_cost and record.baseline_cost.fresh_seconds:
        return record.our_cost.fresh_seconds, record.baseline_cost.fresh_seconds
    return None


def _fresh_small(record: Record) -> Pair | None:
    return _fresh(record) if record.ir_instructions < LARGE_IR_INSTRUCTIONS else None


def _fresh_large(record: Record) -> Pair | None:
    return _fresh(record) if record.ir_instructions >= LARGE_IR_INSTRUCTIONS else None


def _warm(record: Record) -> Pair | None:
    return record.our_cost and (record.our_cost.warm_seconds, record.baseline_cost.warm_seconds)


def _megabytes(record: Record) -> Pair | None:
    if not record.our_cost:
        return None
    baseline = record.baseline_cost.peak_bytes
    return record.our_cost.peak_bytes / 1e6, baseline and baseline / 1e6


def _overhead(record: Record) -> Pair:
    ours, baseline = _both(record, "overhead")
    return ours / record.baseline.instructions, baseline / record.baseline.instructions


def _spill(record: Record) -> Pair | None:
    heavy = record.baseline.spilled_vgprs >= HEAVY_SPILL_VGPRS
    return _both(record, "scratch_dwords") if heavy and not record.accumulators_fill_cap else None


def _spill_best(record: Record) -> Pair | None:
    if record.least_llc_traffic is None or record.accumulators_fill_cap:
        return None
    return record.ours.scratch_dwords, record.least_llc_traffic


def _spill_forced(record: Record) -> Pair | None:
    return _both(record, "scratch_dwords") if record.accumulators_fill_cap else None


def _registers(record: Record) -> Pair | None:
    return _both(record, "registers") if record.baseline.registers > MANY_REGISTERS else None


MEASURES = (
    Measure("time_small", _fresh_small, _geometric_mean),
    Measure("time_large", _fresh_large, _geometric_mean),
    Measure("time_total", _fresh, _ratio_of_sums, _ratio),
    Measure("time_warm", _warm, _ratio_of_sums, _excess),
    Measure("peak_MB", _megabytes, _our_maximum, lambda ours, _: ours),
    Measure("instructions", lambda r: _both(r, "instructions"), _geometric_mean, _ratio),
    Measure("overhead", _overhead, _ratio_of_sums, _excess),
    Measure("spill", _spill, _spill_mean, _spill_ratio, pressured=True),
    Measure("spill_best", _spill_best, _spill_mean, pressured=True),
    Measure("spill_forced", _spill_forced, _spill_mean, _spill_ratio),
    Measure("registers", _registers, _geometric_mean, _ratio),
    Measure("occupancy_falls", lambda r: _both(r, "occupancy"), _share_lower, lambda a, b: b - a),
)


def _pairs(measure: Measure, records: Sequence[Record]) -> dict[str, Pair]:
    pairs = {r.name: measure.pair(r) for r in records if r.status == "compiled"}
    return {name: pair for name, pair in pairs.items() if pair}


def _row(records: Sequence[Record], pressured: Sequence[Record] = ()) -> dict:
    compiled = [record for record in records if record.status == "compiled"]
    row = {
        "compiled": len(compiled),
        "failed": sum(record.status == "failed" for record in records),
        "spilling": sum(record.ours.spilled_vgprs > 0 for record in compiled),
        "baseline_spilling": sum(record.baseline.spilled_vgprs > 0 for record in compiled),
    }
    for measure in MEASURES:
        pairs = _pairs(measure, [*records, *pressured] if measure.pressured else records)
        row[measure.name] = measure.reduce(list(pairs.values())) if pairs else None
    return row


def summarise(records: Sequence[Record]) -> dict[str, dict]:
    """A row for each suite of one target, and the totals."""
    suites: dict[str, list[Record]] = {}
    for record in records:
        suites.setdefault(record.suite, []).append(record)
    rows = {suite: _row(members) for suite, members in suites.items()}
    plain = [record for record in records if record.suite != PRESSURED]
    pressured = suites.get(PRESSURED, [])
    if "piglit" in suites and len(suites) > 1:  # its many tiny files swamp the means
        rows["all but piglit"] = _row([r for r in plain if r.suite != "piglit"], pressured)
    rows["all"] = _row(plain, pressured)
    return rows


def worst(records: Sequence[Record], count: int) -> dict[str, list[dict]]:
    """For each measure, the files where we do worst."""
    lists = {}
    for measure in MEASURES:
        if measure.badness and (pairs := _pairs(measure, records)):
            ranked = sorted(pairs.items(), key=lambda item: -measure.badness(*item[1]))
            lists[measure.name] = [
                {"file": name, "ours": ours, "baseline": baseline}
                for name, (ours, baseline) in ranked[:count]
                if measure.badness(ours, baseline) > 0
            ]
    return lists
