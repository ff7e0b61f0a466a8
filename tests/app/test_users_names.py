"""Names from users' files stay text: in reports, and in tables that a spreadsheet opens."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
NAME = '=SUM(A1),+B;"</script><img src=x>'
QUOTED = json.dumps(NAME)

CASES = {
    "agents": f"""domain = {{ min = [-40, -40, -40], max = [40, 40, 40] }}
        time.end = 6
        replicas = 2
        substance.{QUOTED.replace("/", "")} = {{ diffusion = 1e3, initial = 1 }}
        type.{QUOTED}.custom.{QUOTED.replace("/", "")} = 1
        cells = [{{ type = {QUOTED}, random_box.count = 3 }}]""",
    "cardiac": f"""mesh = {{ box = [2, 1, 1], spacing = 0.5 }}
        time.end = 3
        region = [{{ diffusivity = 0.1 }}]
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [1, 1, 1] }}, amplitude = 50, duration = 2 }}]
        probe = [{{ name = {QUOTED}, at = [1, 0.5, 0.5] }}]""",
    "proliferation": f"""task = "fit"
        threshold = 10
        initial.file = "{EXAMPLES}/proliferation/fit/day0.txt"
        sample = [{{ time = 168, file = "{EXAMPLES}/proliferation/fit/day7.txt" }}]
        fit = {{ swarms = 1, iterations = 2, bootstrap = 0 }}
        [[candidate]]
        name = {QUOTED}
        population = [{{ name = {QUOTED}, cycle = {{ mean = {{ min = 30, max = 90 }}, sd = 10 }} }}]""",
    "receptors": f"""membrane.size = [60, 60]
        time.end = 2
        replicas = 2
        species = [{{ name = {QUOTED}, count = 5, radius = 3, diffusion = 1, sites.a = 0 }}]""",
}


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)


def assert_names_are_text(folder):
    cells = []
    for file in folder.rglob("*.csv"):
        with file.open(newline="") as lines:
            rows = list(csv.reader(lines))
        assert {len(row) for row in rows} == {len(rows[0])}, file.name
        cells += [cell for row in rows for cell in row if "SUM" in cell]
    assert cells and all(NAME[:13] in cell and not cell.startswith("=") for cell in cells)
    page = (folder / "report.html").read_text()
    assert "=SUM(A1)" in page and "img" not in Tags(page).names


@pytest.mark.parametrize("model", CASES)
def test_a_run(vivace, tmp_path, model):
    (tmp_path / "case.toml").write_text(f'model = "{model}"\n' + CASES[model])
    vivace.run("case.toml", "--threads=1")
    assert_names_are_text(tmp_path / "out")


def test_a_sweep(vivace, tmp_path):
    (tmp_path / "case.toml").write_text('model = "cardiac"\n' + CASES["cardiac"])
    (tmp_path / "study.toml").write_text(f'case = "case.toml"\nsweep."probe[0].name" = [{QUOTED}, "plain"]')
    vivace("sweep", "study.toml", "--out", "out")
    assert_names_are_text(tmp_path / "out")


def test_a_table_of_ours_is_read_back_with_its_names(vivace, tmp_path):
    (tmp_path / "case.toml").write_text('model = "agents"\n' + CASES["agents"])
    vivace.run("case.toml")
    again = vivace.run("case.toml", '--set=cells=[{file="out/final_cells.csv"}]', out="again")
    assert again["results"]["cells"] == 3
