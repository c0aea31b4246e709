"""Time `explain` and its page on made-up kernels.

    python -m bench.explain_speed [--size N]

All are CPU times. Writing includes compiling. The page's are those of its main thread in headless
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

_TO_NEXT_FRAME = """async () => {
  await (ACTION);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""
ACTIONS = {
    "load": "0",
    "select": "panes.selectInstruction(panes.view.texts.length >> 1)",
    "scroll": "byId('machine').scrollTop += 50000",
    "search": "panes.find('s_endpgm')",
    "open a pass": "passes.open(6)",
}


def _time_page(browser, path: Path) -> None:
    page = browser.new_page()
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    page.goto(path.as_uri())
    spent = 0.0
    for name, action in ACTIONS.items():
        page.evaluate(_TO_NEXT_FRAME.replace("ACTION", action))
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        print(f"{1000 * (metrics['ThreadTime'] - spent):8.0f} ms to {name}")
        spent = metrics["ThreadTime"]
    page.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=64_000, help="IR instructions")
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
            _time_page(browser, path)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
