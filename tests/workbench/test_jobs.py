"""Whole jobs in Chromium, as people do them."""

import csv
import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = "=<img src=x onerror=boom()><b>&amp;"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def control(page, label):
    return page.get_by_label(label, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def drop(page, *files):
    page.locator(".drop input").set_input_files(files)


def ready(page):
    expect(page.locator(".check:not(.stale)")).to_contain_text("Ready to run")


def saved(page, bench):
    press(page, "Save")
    expect(page.locator("header output")).to_have_text("Saved")
    path = page.locator("header .eyebrow").inner_text().split(" · ")[1]
    return tomllib.loads((bench.folder / path).read_text())


def run(page, bench):
    """Returns the summary."""
    ready(page)
    press(page, "Run")
    expect(page.locator("header .badge")).to_have_text(re.compile("finished|failed"))
    summary = bench.summary("runs/" + page.locator("h1").inner_text())
    assert summary["status"] == "finished"
    expect(page.locator(".answer")).not_to_be_empty()
    return summary


def until_plotted(page, condition):
    """Waits for a condition on the `traces` of the page's first plot."""
    page.wait_for_function(f"() => (traces => traces && {condition})(document.querySelector('.js-plotly-plot')?.data)")


def download(page, label):
    with page.expect_download() as pending:
        page.get_by_label(label).first.click()
    return Path(pending.value.path()).read_bytes()


def table(page, label):
    return list(csv.reader(download(page, label).decode("utf-8-sig").splitlines()))


def click_on_mesh(page, across, down):
    """Plotly looks under the pointer only as it moves, and only once it has drawn, so the pointer keeps moving."""
    area = page.locator("canvas").first.bounding_box()
    for jiggle in range(200):
        page.mouse.move(area["x"] + across * area["width"] + jiggle % 2, area["y"] + down * area["height"])
        page.evaluate("new Promise(requestAnimationFrame)")
        if jiggle > 1 and page.locator(".hovertext").count():
            page.mouse.down()
            return page.mouse.up()
    pytest.fail("the pointer is not over the mesh")


def test_cardiac_from_a_mesh_to_its_wave(page, bench, shared):
    drop(page, shared / "data/cardiac/meshes/bar_8x1.5x1.5_h0.25.msh")
    expect(page.locator("[data-key='mesh.unit'] .problem")).to_contain_text("does not say its unit")
    control(page, "mesh.unit").fill("mm")
    control(page, "mesh.fiber").fill("1, 0, 0")
    control(page, "time.end").fill("20 ms")
    ready(page)
    expect(page.locator("[role=tabpanel][aria-busy]")).to_have_count(0)
    for kind, place in [("probe", (0.35, 0.42)), ("stimulus", (0.45, 0.48))]:
        control(page, "A click places").select_option(kind)
        click_on_mesh(page, *place)
        expect(page.locator(f"[data-key='{kind}[0]']")).to_be_visible()
        expect(page.locator("[role=tabpanel][aria-busy]")).to_have_count(0)
        ready(page)
    x, y, z = saved(page, bench)["stimulus"][0]["ball"]["center"]
    assert 2 < x < 6
    assert y == 0 or z == 1.5  # on a face that is turned to the viewer

    run(page, bench)
    expect(page.locator(".answer")).to_contain_text("activated all")
    tab(page, "Fields")
    until_plotted(page, "Math.min(...traces[0].intensity) > -40")
    control(page, "Time").press("Home")
    until_plotted(page, "Math.max(...traces[0].intensity) < -80")
    assert download(page, "as PNG").startswith(b"\x89PNG")
    control(page, "View").select_option("2")
    until_plotted(page, "traces[0].type === 'heatmap'")
    control(page, "File").select_option("maps.vtkhdf")
    until_plotted(page, "traces[0].colorbar.title.text.includes('activation')")


def test_tumor_from_a_segmentation(page, bench):
    drop(page, EXAMPLES / "tumor/segmentation/mask.nii.gz")
    control(page, "Label 1").select_option("viable")
    control(page, "Label 2").select_option("dead")
    expect(control(page, "initial[0].labels.dead")).to_have_value("2")
    control(page, "time.end").fill("0.5")
    assert saved(page, bench)["initial"] == [{"image": "mask.nii.gz", "labels": {"viable": [1], "dead": [2]}}]

    run(page, bench)
    tab(page, "Fields")
    until_plotted(page, "traces[0].type === 'isosurface'")
    control(page, "Field").select_option("dead")
    control(page, "View").select_option("2")
    until_plotted(page, "traces[0].type === 'heatmap' && traces[0].colorbar.title.text === 'dead'")
    header, *rows = table(page, "as CSV")
    assert header == ["quantity", "frame", "x (mm)", "y (mm)", "value"]
    assert max(float(row[-1]) for row in rows) > 0.1


def test_agents_twice_and_compared(page, bench):
    press(page, "Start from agents/division")
    control(page, "time.end").fill("5 mV")
    expect(page.locator("[data-key='time.end'] .problem")).to_contain_text("expected a time")
    control(page, "time.end").fill("1")
    toml = control(page, "The case as TOML")
    expect(toml).to_have_value((EXAMPLES / "agents/division/case.toml").read_text().replace("end = 30", "end = 1"))
    run(page, bench)
    tab(page, "Fields")
    until_plotted(page, "traces[0].x.length === 64")

    page.get_by_role("link", name="division", exact=True).click()
    text = toml.input_value()
    toml.fill(text + "[")
    expect(page.locator(".check")).to_contain_text("not valid TOML")
    toml.fill(text.replace("[4, 4, 4]", "[3, 3, 3]"))
    expect(control(page, "cells[0].lattice.count")).to_have_value("3, 3, 3")
    run(page, bench)

    page.get_by_role("link", name="Runs").click()
    for number in (1, 2):
        control(page, f"Compare division-{number}").check()
    press(page, "Compare")
    assert table(page, "Save Keys that differ as CSV")[1:] == [["cells[0].lattice.count", "4, 4, 4", "3, 3, 3"]]
    until_plotted(page, "traces[0].y[0] === 64 && traces[1].y[0] === 27")


def test_receptors_with_markup_for_a_name(page, bench):
    press(page, "Start from receptors/antibody")
    control(page, "replicas").fill("2")
    control(page, "time.end").fill("1 ms")
    control(page, "motif[0].name").fill(MARKUP)
    press(page, "Add motif")
    expect(page.locator("[data-key='motif[1].name'] .problem")).to_be_visible()
    expect(page.locator("[data-key='motif[0]'] > summary")).to_have_text(f"motif 1: {MARKUP}")
    press(page, "Remove motif[1]")
    expect(page.locator("[data-key='motif[1]']")).to_have_count(0)

    assert MARKUP in run(page, bench)["results"]["mean"]["motifs"]
    expect(page.locator("main")).to_contain_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)
    tab(page, "Curves")
    assert download(page, "as SVG").startswith(b"<svg")
    tab(page, "Files")
    with page.expect_download() as pending:
        page.get_by_role("link", name="series.csv").click()
    assert Path(pending.value.path()).read_bytes() == (bench.folder / "runs/antibody-1/series.csv").read_bytes()


def test_proliferation_as_in_procell(page, bench):
    """The histograms were made from 15% quiescent cells, 40% with a cycle of 90 h and 45% with one of 40 h."""
    drop(page, *(EXAMPLES / f"proliferation/fit/day{day}.txt" for day in (14, 0, 7)))
    control(page, "sample[0].time").fill("7 days")
    control(page, "sample[1].time").fill("14 days")
    page.locator("[data-key='sample[1]'] .more > summary").click()
    control(page, "sample[1].held_out").select_option("true")
    page.locator(".form > .more > summary").click()
    control(page, "threshold").fill("10")
    control(page, "population[1].share").fill("0.4")
    press(page, "Add population")
    control(page, "population[2].name").fill(MARKUP)
    control(page, "population[2].share").fill("0.4")
    page.locator("[data-key='population[2]'] .more > summary").click()
    press(page, "Add population[2].cycle")
    control(page, "population[2].cycle.mean").fill("5 days")
    control(page, "population[2].cycle.sd").fill("20")
    ready(page)

    slider = control(page, "mean cycle (h) of proliferating")
    distance = page.locator(".facts div", has_text="Hellinger distance at 336 h").locator("dd")
    expect(control(page, f"its sd (h) of {MARKUP}")).to_have_value("20")
    before = distance.inner_text()
    slider.press("End")
    expect(control(page, "population[1].cycle.mean")).to_have_value("140")
    expect(distance).not_to_have_text(before)
    control(page, "Highest mean cycle (h) of proliferating").fill("63")
    control(page, f"Lowest mean cycle (h) of {MARKUP}").fill("63")
    press(page, "Calibrate")
    expect(page.locator("aside")).to_contain_text("Calibrated.")
    expect(distance).to_have_text(re.compile(r"^0\.0"))
    quiescent, fast, slow = saved(page, bench)["population"]
    assert [quiescent["share"], fast["share"], slow["share"]] == pytest.approx([0.15, 0.45, 0.4], abs=0.05)
    assert [fast["cycle"]["mean"], slow["cycle"]["mean"]] == pytest.approx([40, 90], rel=0.1)
    assert "'" + MARKUP in {row[0] for row in table(page, "as CSV")}

    page.get_by_role("link", name="day0-1").click()
    press(page, "Adjust calibrated with sliders")
    expect(distance).to_have_text(re.compile(r"^0\.0"))
    assert run(page, bench)["results"]["samples"][1]["held_out"]


def test_a_gate_is_drawn(page, bench, shared):
    drop(page, shared / "data/proliferation/dye/quah2012_cfse.fcs")
    control(page, "sample[0].time").fill("0")
    dye = control(page, "The label's channel")
    dye.select_option(label=dye.locator("option", has_text="CFSE").first.inner_text())
    ready(page)
    expect(page.locator("[role=tabpanel][aria-busy]")).to_have_count(0)
    area = page.locator(".nsewdrag").bounding_box()
    for corner, (x, y) in enumerate([(0.05, 0.95), (0.2, 0.95), (0.2, 0.5), (0.05, 0.5)]):
        page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"], steps=3)
        if corner == 0:
            page.mouse.down()
    page.mouse.up()
    counts = re.findall(r"\d[\d,]{2,}", page.get_by_text("Gate 1, on FSC-A and SSC-A").inner_text())
    kept, events = (int(count.replace(",", "")) for count in counts)
    assert 0.1 * events < kept < 0.9 * events
    assert run(page, bench)["results"]["samples"][0]["founders"] == pytest.approx(kept, rel=0.01)


def test_projects_are_imported(page, bench, shared):
    drop(page, *(shared / "data/agents/physicell_samples/rules_sample").iterdir())
    ready(page)
    assert saved(page, bench)["rules_file"] == "cell_rules.csv"

    page.get_by_role("link", name="Start a case").click()
    data = shared / "data/proliferation"
    drop(page, data / "procell_projects/model3.prc", *data.glob("aml/*.txt"))
    ready(page)
    assert saved(page, bench)["initial"]["file"] == "AML9_Exp3_t10d_UT1_BM_GFPpos.txt"
    expect(page.get_by_role("slider")).to_have_count(7)


def test_a_sweep_from_a_terminal_is_shown(page, bench, vivace, cable):
    (bench.folder / "cable.toml").write_text(cable())
    (bench.folder / "study.toml").write_text('case = "cable.toml"\n[sweep]\n"time.end" = [8, 10]')
    vivace("sweep", "bench/study.toml", "--out", "bench/ends", "--threads", 1)
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("link", name="ends").click()
    tab(page, "Files")
    expect(page.get_by_role("link", name="sweep.csv")).to_be_visible()


def test_a_run_is_watched_outlives_its_tab_and_is_stopped_and_resumed(page, bench, cable):
    (bench.folder / "long.toml").write_text(cable(1e8))
    page.goto(bench.link + "#case/long.toml")
    control(page, "time.end").fill("1")
    expect(page.locator("header output")).to_have_text("Not saved")
    press(page, "Undo")
    expect(page.locator("header output")).to_have_text("Saved")
    press(page, "Run")
    expect(page.locator(".progress")).to_contain_text("of 1e+08 ms")
    until_plotted(page, "traces[0].x.length > 2")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    for action, status in [("Stop", "stopped"), ("Resume", "running"), ("Stop", "stopped")]:
        press(page, action)
        expect(page.locator("header .badge")).to_have_text(status)
    expect(page.locator(".answer")).to_contain_text("Stopped at")
