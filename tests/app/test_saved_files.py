"""Tables of cells, and PhysiCell's settings, as spreadsheets and Windows save them."""

import tomllib

import pytest

CASE = """model = "agents"
domain = { min = [-60, -60, -60], max = [60, 60, 60] }
time.end = 1
type."Tumorzelle grün" = {}
cells = [{ file = "cells.csv" }]
"""
HEADER = "x,y,z,type,volume\n"
CELLS = "0.5,0,0,Tumorzelle grün,2000\n20,-3,0,Tumorzelle grün,1500\n"
SETTINGS = """<?xml version="1.0"?>
<PhysiCell_settings>
<domain><x_min>-40</x_min><x_max>40</x_max><y_min>-40</y_min><y_max>40</y_max><dx>20</dx><use_2D>true</use_2D></domain>
<overall><max_time>60.5</max_time></overall>
<cell_definitions><cell_definition name="grün" ID="0"/></cell_definitions>
<initial_conditions><cell_positions enabled="true"><folder>./config/start</folder><filename>cells.csv</filename>
</cell_positions></initial_conditions>
</PhysiCell_settings>
"""


def start(vivace, cells, encoding="utf-8", status=0):
    (vivace.folder / "case.toml").write_text(CASE, encoding="utf-8")
    (vivace.folder / "cells.csv").write_text(cells, encoding=encoding)
    if status:
        return vivace("check", "case.toml", status=status).err
    return vivace.run("case.toml", "--force")["state_hash"]


@pytest.mark.parametrize(
    "cells",
    [
        HEADER + "-,-,-,,-\n" + CELLS,
        HEADER + "[µm],um,(microns),,µm³\n" + CELLS,
        "3 May 2024,,,,\n" + HEADER + CELLS,
        HEADER + "first well\n" + CELLS,
        HEADER + CELLS + "Total,,,,3500\n",
    ],
)
def test_cells_with_units_a_date_or_totals(vivace, cells):
    assert start(vivace, cells) == start(vivace, HEADER + CELLS)


@pytest.mark.parametrize("title", ["Plate 3\n\n", "sep=,\n"])
def test_cells_with_a_title_but_no_header(vivace, title):
    cells = "0.5,0,0,0\n20,-3,0,0\n"
    assert start(vivace, title + cells) == start(vivace, cells)


def test_cells_in_another_unit_or_encoding_name_the_cause(vivace):
    assert '"x (kg)" cannot be converted to um' in start(vivace, HEADER + "kg,mm,mm,,\n" + CELLS, status=2)
    for cells in (HEADER + CELLS, "x (µm),y (µm),z (µm),type\n0,0,0,0\n"):
        assert "(save this file as UTF-8)" in start(vivace, cells, "cp1252", status=2)


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("\n", "\r\n", "utf-8-sig"),
        ("", "", "utf-16"),
        ('"1.0"', '"1.0" encoding="ISO-8859-1"', "latin-1"),
        ("./config/start", ".\\config\\start", "utf-8"),
        ("true", "Yes", "utf-8"),
    ],
)
def test_physicell_settings(vivace, tmp_path, old, new, encoding):
    (tmp_path / "config/start").mkdir(parents=True)
    (tmp_path / "config/start/cells.csv").write_text("0,0,0,0\n")

    def imported(text, encoding):
        (tmp_path / "config/settings.xml").write_bytes(text.encode(encoding))
        return tomllib.loads(vivace("import", "config/settings.xml").out)

    clean = imported(SETTINGS, "utf-8")
    assert clean["cells"] == [{"file": "config/start/cells.csv"}]
    assert imported(SETTINGS.replace(old, new), encoding) == clean
