"""The page, in a browser."""

from pathlib import Path

import numpy as np
import pytest
from support.browser import chromium

import wavesmith

pytestmark = pytest.mark.needs("chromium", "playwright")

HOSTILE = "</script></template><img src=x onerror=alert(1)><!--{{7*7}}"
SOURCE = f"// {HOSTILE}\nfloat x = in[t];\nout[t] = x * x;\n"
IR = f"""; {HOSTILE}
define amdgpu_kernel void @"{HOSTILE}"(ptr addrspace(1) %in) !dbg !1 {{
  %"{HOSTILE}" = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %in, i32 %"{HOSTILE}", !dbg !2
  %x = load float, ptr addrspace(1) %p, !dbg !2
  %y = fmul float %x, %x, !dbg !3
  store float %y, ptr addrspace(1) %p, !dbg !3
  ret void
}}
!0 = !DIFile(filename: "<img src=x>.cl", directory: "/moved")
!1 = distinct !DISubprogram(name: "k", file: !0, line: 1)
!2 = !DILocation(line: 2, scope: !1)
!3 = !DILocation(line: 3, scope: !1)
"""
DEMO = Path(wavesmith.__file__).parent / "demo" / "kernels.ll"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. Any error, dialog or request for another file fails the test."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    path = tmp_path / "report.html"
    trouble = []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))

    def open_page(html):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


@pytest.fixture
def report(tmp_path):
    (tmp_path / "<img src=x>.cl").write_text(SOURCE)
    code = wavesmith.compile(IR, "gfx942")
    run = wavesmith.run(code, HOSTILE, (64,), (64,), [np.zeros(64, np.float32)], timing=True)
    return wavesmith.explain(IR, "gfx942", against=code, run=run, source_dirs=[tmp_path])


def row(page, pane, text):
    return page.locator(f"#{pane} .row", has_text=text)


def test_the_listings_are_linked(show, report):
    page = show(report.html)
    row(page, "machine", "v_mul_f32").click()
    assert "fmul float" in page.locator("#input .selected").inner_text()
    assert "x * x" in page.locator("#source .selected").inner_text()
    row(page, "source", "in[t]").click()
    assert any(
        "global_load" in text for text in page.locator("#machine .related").all_inner_texts()
    )
    row(page, "input", "load float").click()
    assert "is a work-item id" in page.locator("#inspector").inner_text()
    page.locator("#pass-names button", has_text="hazards").click()
    assert "global_load" in page.locator("#after .selected").last.inner_text()


def test_a_wait_leads_to_its_load_and_its_stalls(show, report):
    page = show(report.html)
    page.locator("#stalls .ref", has_text="vmcnt(0)").click()
    assert "▶" in page.locator("#machine .selected").inner_text()
    assert "waiting for a vector memory load" in page.locator("#inspector").inner_text()
    page.locator("#inspector .ref", has_text="global_load").click()
    assert "global_load" in page.locator("#machine .selected").inner_text()
    assert "Awaited by" in page.locator("#inspector").inner_text()


def test_hostile_names_and_comments_are_text(show, report):
    page = show(report.html)
    for selector in ("#name", "#source", "#input", "#machine", "#divergence", "#view"):
        assert HOSTILE in page.locator(selector).text_content()
    page.locator("#comparison .ref").click()
    assert "code object" in page.locator(".subject").inner_text()
    assert page.locator("img").count() == 0
    page = show(wavesmith.explain(f"s_nop 0 ; {HOSTILE}\ns_endpgm", "gfx1100").html)
    assert HOSTILE in page.locator("#input").inner_text()


def test_light_and_dark(show, report):
    page = show(report.html)

    def look():
        color = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return color, page.evaluate("document.getElementById('chart').toDataURL()")

    page.locator("#theme").click()
    dark = look()
    page.locator("#theme").click()
    light = look()
    assert (light[0], dark[0]) == ("rgb(255, 255, 255)", "rgb(20, 23, 28)") and light[1] != dark[1]
    page.reload()
    page.emulate_media(color_scheme="dark")
    assert look()[0] == dark[0]


def test_another_kernel_and_its_graph(show):
    report = wavesmith.explain(DEMO, "gfx1100")
    page = show(report.html)
    page.select_option("#view", label="gcd")
    [view] = [view for view in report.views if view.name == "gcd"]
    assert page.locator("#blocks .block").count() == len(view.blocks)
    page.locator("#blocks .block.branch").first.click()
    assert "loop depth 1" in page.locator("#inspector").inner_text()


def test_a_long_listing_holds_only_the_rows_in_view(show):
    text = ".rept 5000\nv_add_f32 v1, v1, v2\n.endr\nv_sin_f32 v1, v1\ns_endpgm"
    page = show(wavesmith.explain(text, "gfx942").html)
    page.fill("#find", "V_SIN")
    page.press("#find", "Enter")
    page.press("#machine", "ArrowDown")
    assert "s_endpgm" in page.locator("#machine .selected").inner_text()
    assert page.locator("#machine .row").count() < 100


def test_in_a_notebooks_frame(show, report):
    frame = show(report._repr_html_()).frame_locator("iframe")
    frame.locator("#waits .ref", has_text="vmcnt(0)").click()
    assert "s_waitcnt" in frame.locator("#machine .selected").inner_text()
