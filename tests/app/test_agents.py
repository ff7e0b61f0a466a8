"""The agents model, as people use it."""

import csv
import json
import resource
import signal
import time
import tomllib
from pathlib import Path

import pytest
import pyvista

EXAMPLES = Path(__file__).parents[2] / "examples/agents"

CASE = """
model = "agents"
rules_file = "rules.csv"
domain = { min = [-100, -100, -100], max = [100, 100, 100] }
time.end = 60
output.every = 12
substance.oxygen = { diffusion = 1e5, initial = 38, dirichlet = 38 }
type."tumor cell".set = { "oxygen uptake" = 10 }
type."T cell" = { cycle = "none", custom.age = 1 }
[[cells]]
file = "cells.csv"
"""
CELLS = """x,y,z,type,volume,migration speed,custom:age
0.5,0,0,tumor cell
20,0,0.25,T cell,1000.5,skip,3
0,20,0,tumor cell,skip,,
0,-20,0,tumor cell
"""
RULES = """// a comment, with commas, and 1 number
tumor cell,oxygen,increases,cycle entry,0.05,21.5,4,0
T cell,contact with tumor cell,increases,custom:age,9.5,1,2,1
"""


@pytest.fixture
def project(tmp_path):
    def write(case=CASE, cells=CELLS, rules=RULES):
        for name, text in [("case.toml", case), ("cells.csv", cells), ("rules.csv", rules)]:
            (tmp_path / name).write_bytes(text.encode())
        return "case.toml"

    return write


def rows(file):
    with file.open() as lines:
        return list(csv.DictReader(lines))


def test_a_run_writes_cells_fields_and_lineage(vivace, project, tmp_path):
    results = vivace.run(project())["results"]
    out = tmp_path / "out"
    last, births = rows(out / "final_cells.csv"), rows(out / "lineage.csv")
    assert len(last) == results["cells"] == 4 + len(births) > 10
    assert [int(cell["id"]) for cell in last] == sorted({0, 1, 2, 3} | {int(birth["daughter"]) for birth in births})
    first = rows(out / "cells/000000.csv")[1]
    assert (first["type"], float(first["volume"]), first["custom:age"]) == ("T cell", pytest.approx(1000.5), "3")
    assert sum(int(shell["cells"]) for shell in rows(out / "profile.csv")) == len(last)

    reader = pyvista.get_reader(out / "cells.vtkhdf")
    for step, row in enumerate(rows(out / "series.csv")):
        reader.reader.SetStep(step)
        cloud = reader.read()
        assert cloud.n_points == cloud.n_verts == int(row["cells"])
        assert cloud["volume"].sum() == pytest.approx(float(row["volume"]))
    assert cloud.points[1] == pytest.approx([float(last[1][axis]) for axis in "xyz"])
    assert pyvista.read(out / "fields.vtkhdf")["oxygen"].shape == (1000,)
    titles = {figure["title"] for figure in json.loads((out / "report.json").read_text())["figures"]}
    assert {"Growth", "The tissue", "Substances", "Radial profile"} <= titles

    assert vivace.run(out / "case.toml", out="again")["results"] == results
    from_last = vivace.run("case.toml", "--set", "cells[0].file=out/final_cells.csv", "--set", "time.end=1", out="next")
    assert from_last["results"]["cells"] - from_last["results"]["births"] == len(last)


SAVINGS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
    "tabs": lambda text: text.replace(",", "\t"),
    "padding": lambda text: text.replace(",", " , ").replace("\n", "\n,,,\n\n"),
    "german": lambda text: text.replace(",", ";").replace(".", ","),
    "capitals and title": lambda text: "My tissue\n" + text.upper(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_tables_as_people_save_them(vivace, project, saving):
    clean = vivace.run(project(), out="clean")["state_hash"]
    assert vivace.run(project(cells=SAVINGS[saving](CELLS), rules=SAVINGS[saving](RULES)))["state_hash"] == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "messages"),
    [
        ("rules", "oxygen", "oxigen", ["rules.csv:2", "signal", 'did you mean "oxygen"']),
        ("rules", "cycle entry", "cycle entree", ["rules.csv:2", "behavior"]),
        ("rules", "T cell,", "B cell,", ["rules.csv:3", "cell type"]),
        ("rules", ",21.5,4,0", ",21.5", ["rules.csv:2", "8 fields"]),
        ("rules", "increases,cycle", "raises,cycle", ["rules.csv:2", "increases or decreases"]),
        ("rules", "0.05", "-0.05", ["rules.csv:2", "negative"]),
        ("cells", "0.5,0,0,tumor cell", "0.5,0,tumor cell", ["cells.csv:2", "not a number"]),
        ("cells", "0,-20,0,tumor cell", "0,-20,0,tumour", ["cells.csv:5", "cell type"]),
        ("cells", "0,-20,0,tumor cell", "0,-20,0,7", ["cells.csv:5", "number 7"]),
        ("cells", "0.5,0,0", "#DIV/0!,0,0", ["cells.csv:2", "not a number"]),
        ("cells", "x,y", "x_px,y", ["cells.csv:1", "cannot be converted to um"]),
        ("cells", "skip,3", "skip,3,4", ["cells.csv:3", "header names 7"]),
        ("case", "oxygen uptake", "oxygen intake", ["case.toml:8", 'did you mean "oxygen uptake"']),
        ("case", "dirichlet = 38", 'solver = "explicit"', ["case.toml:7", "unstable"]),
        ("case", "100] }", '100], bounds = "periodic" }', ["case.toml:7", "not periodic"]),
        ("case", "time.end = 60", "time = { end = 60, phenotype_step = 0.25 }", ["case.toml:5", "multiple"]),
        ("case", 'cycle = "none"', 'force = "cortex"', ["case.toml:9", "another law"]),
        ("case", 'file = "cells.csv"', "random_box.count = 9", ["case.toml:10", "needs a type"]),
        ("case", 'file = "cells.csv"', 'type = "T cell"\nrandom_box.count = 1e13', ["memory"]),
    ],
)
def test_bad_input_names_its_place(vivace, project, tmp_path, file, old, new, messages):
    text = {"case": CASE, "cells": CELLS, "rules": RULES}[file]
    assert old in text
    error = vivace("run", project(**{file: text.replace(old, new)}), "--out", "out", status=2).err
    assert all(message in error for message in messages), error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_stopped_run_resumes_on_other_ranks(vivace, project, tmp_path, replicas):
    vivace.require_mpi()
    arguments = [project(), "--set", f"replicas={replicas}"]
    whole = vivace.run(*arguments, out="whole")
    assert vivace.run(*arguments, "--max-time", "0.000001s", status=75)["status"] == "stopped"
    vivace.run(*arguments, "--resume", "--set", "time.end=60", "--max-time", "0.000001s", ranks=3, status=75)
    resumed = vivace.run(*arguments, "--resume", ranks=2)
    assert (resumed["state_hash"], resumed["results"]) == (whole["state_hash"], whole["results"])
    for name in ["series.csv", "lineage.csv", "final_cells.csv", "cells/000003.csv"]:
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "whole" / name).read_text()


def test_a_case_starts_from_another_and_adds_cells(vivace, project, tmp_path):
    grown = vivace.run(project(), out="grown")["results"]
    treated = CASE.replace('file = "cells.csv"', 'type = "killer"\npoints = [[0, 0, 30]]')
    treated += '[type.killer]\ncycle = "none"\nset = { "attack tumor cell" = 1, "migration speed" = 1 }'
    results = vivace.run(project(case=treated), "--set", "start_from=grown", "--set", "replicas=2")["results"]
    assert results["cells"] - results["births"] == grown["cells"] + 1
    assert float(rows(tmp_path / "out/series.csv")[0]["substances.oxygen.min"]) == pytest.approx(
        grown["substances"]["oxygen"]["min"]
    )
    last = rows(tmp_path / "out/final_cells.csv")
    assert len({cell["id"] for cell in last}) == len(last)


def test_growth_stops_with_a_checkpoint_before_the_memory_ends(vivace, project, tmp_path):
    case = """model = "agents"
        domain = { min = [0, 0, 0], max = [1e4, 1e4, 1e4] }
        time = { end = 4, step = 1 }
        type.a = { force = "none", volume = "constant", cycle = "live", set."cycle entry" = 1 }
        cells.random_box.count = 25000
        output = { cells = "none", every = 100 }
    """
    arguments = [project(case=case), "--threads", "1", "--device", "cpu"]

    # What the program takes before it has cells, from a run that a signal then stops.
    idle = vivace.start(
        "run", *arguments, "--out", "idle", "--set", "cells.random_box.count=0", "--set", "time.end=1e9"
    )
    while not (tmp_path / "idle/frames").exists() and idle.poll() is None:
        time.sleep(0.02)
    limit = int(Path(f"/proc/{idle.pid}/statm").read_text().split()[0]) * resource.getpagesize() + 120_000_000
    idle.send_signal(signal.SIGTERM)
    idle.communicate(timeout=120)
    assert idle.returncode == 75

    stopped = vivace.run(
        *arguments, status=75, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    )
    assert "memory" in stopped["warnings"][0] and 25_000 < stopped["results"]["cells"] < 400_000
    resumed = vivace.run(*arguments, "--resume")
    assert resumed["results"]["cells"] == 400_000
    assert resumed["state_hash"] == vivace.run(*arguments, out="whole")["state_hash"]


def test_the_examples_tell_their_stories(vivace):
    concept = vivace.run(EXAMPLES / "tumor_concept/case.toml", out="concept")["results"]["types"]
    assert concept["host"]["live"] == 2400 and concept["cancer"]["live"] + concept["resting cancer"]["live"] > 4
    fight = vivace.run(EXAMPLES / "t_cells/case.toml", "--set", "time.end=12 h", out="fight")["results"]
    assert fight["deaths"] > 30 and fight["eaten"] > 0


@pytest.mark.parametrize(
    ("sample", "types", "substances", "cells"),
    [
        ("physicell_samples/template/PhysiCell_settings.xml", 1, 1, 5),
        ("physicell_samples/rules_sample/PhysiCell_settings.xml", 6, 5, 1300),
        ("physicell_samples/immune_function/PhysiCell_settings.xml", 6, 5, 28),
        ("physicell_samples/pred_prey_farmer/PhysiCell_settings.xml", 3, 3, 85),
        ("reference/spheroid.xml", 1, 1, 515),
    ],
)
def test_physicell_projects_import_and_run(vivace, shared, tmp_path, sample, types, substances, cells):
    assert "C++" in vivace("import", shared / "data/agents" / sample, "--out", "case.toml").err
    results = vivace.run("case.toml", "--set", "time.end=30")["results"]
    assert (len(results["types"]), len(results["substances"])) == (types, substances)
    assert int(rows(tmp_path / "out/series.csv")[0]["cells"]) == cells


def test_physicell_cells_without_a_header(vivace, shared, project):
    file = shared / "data/agents/physicell_samples/mechano/cells.csv"
    types = vivace.run(project(), "--set", f"cells[0].file={file}", "--set", "domain.bounds=open")
    assert types["results"]["types"]["T cell"]["live"] + types["results"]["types"]["T cell"]["dead"] == 264


SETTINGS = """<PhysiCell_settings>
<domain><x_min>0</x_min><x_max>200</x_max><y_min>0</y_min><y_max>100</y_max><dx>20</dx><use_2D>True</use_2D></domain>
<overall><max_time>12</max_time></overall>
<microenvironment_setup><variable name="food">
  <physical_parameter_set><diffusion_coefficient>100</diffusion_coefficient></physical_parameter_set>
  <Dirichlet_boundary_condition enabled="TRUE">2</Dirichlet_boundary_condition>
  <Dirichlet_options><boundary_value ID="xmax" enabled="false"/></Dirichlet_options>
</variable></microenvironment_setup>
<cell_definitions>
<cell_definition name="first" ID="0"><phenotype>
  <cycle code="1"><phase_durations><duration index="0" fixed_duration="true">50</duration></phase_durations></cycle>
  <secretion><substrate name="food"><uptake_rate>3</uptake_rate></substrate></secretion>
  <mechanics><attachment_rate>0.5</attachment_rate></mechanics>
</phenotype></cell_definition>
<cell_definition name="heir" ID="1" parent_type="first"/>
<cell_definition name="stranger" ID="5"/>
</cell_definitions>
<user_parameters><number_of_cells>2</number_of_cells><magic>1</magic></user_parameters>
</PhysiCell_settings>"""


def test_a_types_own_number_replaces_the_general_one(vivace, tmp_path):
    own = "<number_of_first>5</number_of_first><number_of_CD8_T_cells>0</number_of_CD8_T_cells><magic>"
    (tmp_path / "settings.xml").write_text(SETTINGS.replace("<magic>", own).replace('"heir"', '"CD8+ T cell"'))
    imported = vivace("import", "settings.xml")
    cells = tomllib.loads(imported.out)["cells"]
    assert {group["type"]: group["random_box"]["count"] for group in cells} == {"first": 5, "stranger": 2}
    assert imported.err.count("in place of number_of_cells") == 2
    assert "2 cells of each type that has no number of its own" in imported.err


def test_an_import_inherits_and_lists_what_it_leaves(vivace, tmp_path):
    (tmp_path / "settings.xml").write_text(SETTINGS)
    imported = vivace("import", "settings.xml")
    assert "settings.xml:13: not imported: springs" in imported.err and "magic" in imported.out
    case = tomllib.loads(imported.out)
    assert set(case["substance"]["food"]["dirichlet"]) == {"xmin", "ymin", "ymax", "zmin", "zmax"}
    first, heir, stranger = case["type"].values()
    assert first["cycle"] == {"model": "ki67_basic", "fixed": [0, 1]} == stranger["cycle"]
    assert heir["set"] == first["set"] and (first["set"]["cycle entry"], first["set"]["food uptake"]) == (0.02, 3)
    assert "food uptake" not in stranger["set"] and stranger["id"] == 5
    (tmp_path / "case.toml").write_text(imported.out)
    assert vivace.run("case.toml")["results"]["cells"] == 6

    (tmp_path / "settings.xml").write_text(SETTINGS.replace(">3<", ">three<"))
    assert "settings.xml:12" in vivace("import", "settings.xml", status=2).err
