"""Time `explain` and its page on made-up kernels.

    python -m bench.explain_speed [--size N]

Writing the page is CPU time, compiling included. The page's times are on the clock, in headless
Chromium, from an action to the next frame. Needs `chromium` and the Python package `playwright`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import wavesmith
from bench.measure.timing import build_kind
from bench.scale import made_up
from tests.support.browser import chromium

_TIMED = """async () => {
  const start = performance.now();
  await (ACTION);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
ACTIONS = {
    "select": "panes.selectInstruction(panes.view.texts.length >> 1)",
    "scroll": "byId('machine').scrollTop += 50000",
    "search": "panes.find('s_endpgm')",
    "open a pass": "passes.open(6)",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=50_000, help="IR instructions")
    size = parser.parse_args().size
    print(build_kind())
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        for shape in ("block", "branches"):
            start = time.process_time()
            report = wavesmith.explain(made_up(shape, size), "gfx942")
            report.save(path)
            written = f"{time.process_time() - start:.1f} s, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{shape}: {len(report.views[0].texts):,} instructions; written in {written}")
            page = browser.new_page()
            page.goto(path.as_uri())
            loading = "performance.getEntriesByType('navigation')[0].loadEventStart"
            print(f"{page.evaluate(loading):8.0f} ms to load")
            for name, action in ACTIONS.items():
                print(f"{page.evaluate(_TIMED.replace('ACTION', action)):8.0f} ms to {name}")
            page.close()
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
