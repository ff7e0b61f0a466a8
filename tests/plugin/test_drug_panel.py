"""CiPA's qNet in ToR-ORd, under drugs from Li et al.'s table."""

import csv
import json

import pytest

# APD90 and qNet at beats 100 and 1000, by Myokit at a tolerance of 1e-8, with each drug at its Cmax in nM.
KNOWN = {
    "control": (0, (300.16, 0.1312), (304.14, 0.1396)),
    "dofetilide": (2, (350.42, 0.0841), (354.66, 0.0932)),
    "cisapride": (2.6, (345.65, 0.0875), (349.65, 0.0964)),
    "verapamil": (81, (323.32, 0.1355), (328.08, 0.1467)),
    "mexiletine": (4129, (300.13, 0.1561), (305.36, 0.1650)),
}


def test_qnet_and_apd90_are_myokits(vivace, write, shared, tmp_path):
    folder = shared / "data/cardiac/real"
    (tmp_path / "cell.cellml").symlink_to(folder / "ToRORd_fkatp_endo.cellml")
    vivace("compile", "cell.cellml", "--device", "cpu")
    table = f"{{ file = {json.dumps(str(folder / 'Li2017_IC50.csv'))}, unit = 'nM' }}"
    drugs = [
        f"{{ name = '{name.replace('control', 'sotalol')}', concentration = '{cmax} nM', potencies = {table} }}"
        for name, (cmax, *_) in KNOWN.items()
    ]
    write(
        "cell.toml",
        'model = "cardiac"\ntask = "cell"\ncell.plugin = "cell.cellml"\npacing = { amplitude = 53, period = 2000 }',
    )
    write("study.toml", f'case = "cell.toml"\n[sweep]\n"drug[0]" = [{", ".join(drugs)}]\npacing.beats = [100, 1000]')
    assert "left out" not in vivace("sweep", "study.toml", "--plugins", "--out=out").err
    rows = list(csv.DictReader((tmp_path / "out/sweep.csv").read_text().splitlines()))
    known = [pair for _, *pairs in KNOWN.values() for pair in pairs]
    assert [float(row["apd90"]) for row in rows] == pytest.approx([apd90 for apd90, _ in known], abs=1)
    assert [float(row["qnet"]) for row in rows] == pytest.approx([qnet for _, qnet in known], abs=0.002)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_population_of_an_imported_model_has_its_single_runs_bits(vivace, write, shared, tmp_path, device):
    if device == "cuda":
        vivace.require_gpu()
    (tmp_path / "cell.cellml").symlink_to(shared / "data/cardiac/real/ToRORd_fkatp_endo.cellml")
    vivace("compile", "cell.cellml", "--device", device)
    write("cell.toml", 'model = "cardiac"\ntask = "cell"\ncell.plugin = "cell.cellml"\npacing.beats = 2')
    write("study.toml", 'case = "cell.toml"\n[sample]\ncount = 33\n"cell.parameters.GKr_b" = [0.02, 0.05]')
    assert "warning" not in vivace("sweep", "study.toml", "--plugins", "--out=out", "--device", device).err
    row = list(csv.DictReader((tmp_path / "out/sweep.csv").read_text().splitlines()))[-1]
    alone = vivace.run(
        "cell.toml", "--plugins", f"--set=cell.parameters.GKr_b={row['cell.parameters.GKr_b']}", out="one"
    )
    assert [float(row[name]) for name in ["apd90", "qnet"]] == [alone["results"][name] for name in ["apd90", "qnet"]]
