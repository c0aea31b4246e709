"""Draw an evaluation as SVG: for each policy, its cases from best to worst against the first's."""

from __future__ import annotations

import math
from html import escape
from typing import Any

from wavesmith.advisor.evaluate import ratios
from wavesmith.errors import printable

_WIDTH = 720
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 700, 48, 348
_LINE = 20  # of the legend
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's
_TICKS = (1.02, 1.05, 1.1, 1.2, 1.5, 2, 4, 10, 100)


def plot(report: dict[str, Any]) -> str:
    policies, cases = report["policies"], report["cases"]
    curves = {index: sorted(ratios(cases, index)) for index in range(1, len(policies))}
    widest = max((max(curve[-1], 1 / curve[0]) for curve in curves.values()), default=1)
    reach = next((tick for tick in _TICKS if tick >= widest), widest)
    height = _BOTTOM + 48 + _LINE * len(curves)
    title = f"Spill traffic over that of {policies[0]['name']}; lower is better"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="13" role="img">',
        f"<title>{escape(printable(title))}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(_LEFT, 26, title, 'font-size="15" font-weight="bold"'),
        _text(
            _LEFT, _BOTTOM + 22, f"{len(cases)} cases of a file and a cap, sorted for each policy"
        ),
    ]
    for power in (-1, -0.5, 0, 0.5, 1):
        y = _height(reach**power, reach)
        colour = "#ddd" if power else "#555"
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="{colour}"/>')
        parts.append(_text(_LEFT - 8, y + 4, f"{reach**power:.2f}", 'text-anchor="end"'))
    for index, curve in curves.items():
        parts += _curve(index, curve, reach, policies[index])
    return "\n".join([*parts, "</svg>\n"])


def _curve(index: int, curve: list[float], reach: float, policy: dict[str, Any]) -> list[str]:
    step = (_RIGHT - _LEFT) / len(curve)
    path = f"M{_LEFT} {_height(curve[0], reach)}"
    path += "".join(f"V{_height(ratio, reach)}h{step:.3f}" for ratio in curve)
    style = f'fill="none" stroke="{_COLOURS[(index - 1) % len(_COLOURS)]}" stroke-width="2"'
    y = _BOTTOM + 28 + _LINE * index
    counts = f"better in {policy['better']}, worse in {policy['worse']}"
    return [
        f'<path d="{path}" {style}/>',
        f'<path d="M{_LEFT} {y - 4}h24" {style}/>',
        _text(_LEFT + 32, y, f"{policy['name']}: {policy['traffic']:.3f}; {counts}"),
    ]


def _height(ratio: float, reach: float) -> float:
    """The scale is logarithmic, from 1 / reach at the bottom."""
    return round((_TOP + _BOTTOM - (_BOTTOM - _TOP) * math.log(ratio, reach)) / 2, 1)


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(printable(text))}</text>'
