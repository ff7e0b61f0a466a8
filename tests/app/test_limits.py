"""Past a limit comes a quick refusal: status 2, within caps on memory and on processor time."""

import gzip
import json
import resource
import struct
import zlib
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
CELL = 'model = "cardiac"\ntask = "cell"\n'
DEEP = "[" * 500_000 + "]" * 500_000


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))  # unlike the clock, it does not depend on the machine's load


def refusal(vivace, *arguments):
    message = vivace(*arguments, status=2, preexec_fn=cap).err
    assert len(message) < 500_000
    return message


def nifti_header(*cells):
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<4h", header, 40, 3, *cells)
    struct.pack_into("<h", header, 70, 2)
    struct.pack_into("<4f", header, 76, 1, 1, 1, 1)
    struct.pack_into("<f", header, 108, 352)
    header[344:347] = b"n+1"
    return bytes(header)


def with_two_gigabytes_of_zeros(start):
    return gzip.compress(start) + gzip.compress(bytes(10_000_000)) * 200


def vtu(blocks, arrays=0):
    """All its arrays are the same `blocks` megabytes of zeros."""
    block = zlib.compress(bytes(1_000_000))
    array = "<DataArray Name='{}' type='UInt8' format='appended' offset='0'/>".format
    xml = f"""<VTKFile compressor='vtkZLibDataCompressor'><UnstructuredGrid>
        <Piece NumberOfPoints='{blocks * 1_000_000 // 3}' NumberOfCells='{blocks * 1_000_000}'>
        <Points>{array("points")}</Points><Cells>{array("connectivity")}{array("offsets")}{array("types")}</Cells>
        <CellData>{array("more") * arrays}</CellData></Piece></UnstructuredGrid><AppendedData encoding='raw'>_"""
    return xml.encode() + struct.pack(f"<{3 + blocks}I", blocks, 1_000_000, 0, *[len(block)] * blocks) + block * blocks


def fcs(keywords):
    text = "/$DATATYPE/F/$BYTEORD/1,2,3,4/$P1B/32/" + keywords
    end = 58 + len(text)
    return f"FCS3.0    {58:8}{end - 1:8}{end:8}{end + 3:8}{0:8}{0:8}{text}0000"


def physicell(definitions):
    domain = "".join(f"<{tag}>20</{tag}>" for tag in ["dx", *(f"{a}_{end}" for a in "xyz" for end in ("min", "max"))])
    return f"""<PhysiCell_settings><domain>{domain}</domain><overall><max_time>1</max_time></overall>
        <cell_definitions>{definitions}</cell_definitions></PhysiCell_settings>"""


GMSH = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
FILES = {
    "dotted.toml": (lambda: "a." * 1_000_000 + "a = 1", "nested more than 64"),
    "brackets.toml": (lambda: "a = " + "[" * 100_000, "nested"),
    "large.toml": (lambda: CELL + "#\n" * 3_000_000, "larger than the 4 MB"),
    "wide.toml": (lambda: "".join(f"k{i} = 1\n" for i in range(150_000)), "more than 10000 keys"),
    "tables.toml": (lambda: "".join(f"t{i}.a=1\n" for i in range(300_000)), "more than 200000 keys"),
    "values.toml": (lambda: "a = [" + "1," * 1_500_000 + "]", "more than 1000000 values"),
    "long key.toml": (lambda: "a" * 1_000_000 + " = [" + "1," * 500_000 + "]", "longer than 250"),
    "columns.csv": (lambda: "1," * 20_000 + "\n", "may have 16384"),
    "one wide row.csv": (lambda: "1,2\n" * 100_000 + "1," * 10_000, ":100001: the row has 10000 columns"),
    "long row.csv": (lambda: "1,2\n" + "1," * 20_000_000, ":2: the row is longer than 1 MB"),
    "many rows.csv": (lambda: "1,2,3,4\n" * 8_000_000, "of memory"),
    "voxels.nii": (lambda: nifti_header(30000, 30000, 30000), "an image may have"),
    "promise.nii.gz": (lambda: gzip.compress(nifti_header(1000, 1000, 1000)), "truncated"),
    "no room.nii.gz": (lambda: with_two_gigabytes_of_zeros(nifti_header(1000, 1000, 1900)), "of memory"),
    "zeros.nii.gz": (lambda: with_two_gigabytes_of_zeros(b""), "not a NIfTI image"),
    "zeros.vtu": (lambda: vtu(2000), "unpack to more"),
    "shared.vtu": (lambda: vtu(1, arrays=1000), "unpack to more"),
    "nodes.msh": (lambda: GMSH + "$Nodes\n1 4000000000 1 4000000000\n", "too short to hold"),
    "groups.msh": (lambda: GMSH + "$Entities\n0 0 1 0\n1 0 0 0 1 1 1 9999" + " 1" * 9999, "more than 64 physical"),
    "points.vtk": (lambda: "# vtk DataFile Version 3.0\n\nBINARY\nPOINTS 4000000000 float\n", "too short to hold"),
    "events.fcs": (lambda: fcs("$PAR/1/$TOT/9000000000000000000/"), "has room for 1."),
    "channels.fcs": (lambda: fcs("$PAR/2000000000/$TOT/1/"), "at most 1024"),
    "large.prc": (lambda: "N" * 30_000_000 + ".", "larger than the 10 MB"),
    "nested.prc": (lambda: "(" * 500_000 + "l" * 500_000 + ".", "not a ProCell project"),
    "text.prc": (lambda: b"\x8d" + struct.pack("<q", 1 << 40), "damaged"),
    "repeated.prc": (
        lambda: "(NN(S'populations'\n((S'q'\nF1\nS'-'\nlq\0" + "h\0" * 1_000_000 + "ldl.",
        "more than 256",
    ),
    "large.xml": (lambda: physicell("<a/>" * 10_000_000), "larger than the 4 MB"),
    "nested.xml": (lambda: physicell("<a>" * 500_000 + "</a>" * 500_000), "no <cell_definition>"),
    "types.xml": (lambda: physicell("".join(f"<cell_definition name='{i}'/>" for i in range(50_000))), "more than 256"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(vivace, tmp_path, name):
    make, cause = FILES[name]
    file, content = tmp_path / name, make()
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    message = refusal(vivace, {".toml": "check", ".prc": "import", ".xml": "import"}.get(file.suffix, "inspect"), name)
    assert name in message and cause in message
    file.unlink()


@pytest.mark.parametrize("name", ["a.csv", "a.fcs", "a.vtu", "a.msh"])
def test_a_file_larger_than_the_memory_is_not_read(vivace, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(1 << 32)  # a hole, which takes no room on the disk
    assert "4.29 GB of memory" in refusal(vivace, "inspect", name)


def test_nothing_is_unpacked_beyond_an_image(vivace, tmp_path):
    (tmp_path / "a.nii.gz").write_bytes(with_two_gigabytes_of_zeros(nifti_header(2, 3, 4)))
    assert json.loads(vivace("inspect", "a.nii.gz", "--json", preexec_fn=cap).out)["cells"] == [2, 3, 4]


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("checkpoint/manifest.json", ["inspect", "out"]),
        ("summary.json", ["report", "out"]),
        ("report.json", ["report", "out"]),
    ],
)
def test_deeply_nested_results_are_damaged(vivace, tmp_path, file, command):
    (tmp_path / "cell.toml").write_text(CELL + "pacing.beats = 1")
    vivace.run("cell.toml")
    (tmp_path / "out" / file).write_text(f'{{"format": 1, "seal": "", "results": {DEEP}}}')
    assert f"{file} is damaged" in refusal(vivace, *command)


@pytest.mark.parametrize(
    ("example", "setting", "cause"),
    [
        ("agents/spheroid", "cells[0].ball.radius=1e6", "of memory"),
        ("agents/spheroid", "domain.voxel=1e-3", "of memory"),
        ("agents/spheroid", "replicas=100000", "of memory"),
        ("cardiac/niederer", "mesh.spacing=1e-4", "of memory"),
        ("cardiac/cell", "a." * 50_000 + "a=1", "nested more than 64"),
        ("proliferation/simulate", "bins.count=2000000000", "bins.count"),
        ("proliferation/simulate", "replicas=1000000", "of memory"),
        ("receptors/tnf", "replicas=1000000", "is the most"),
        ("tumor/spheroid", "grid.cells=[1000,1000,1000]", "of memory"),
    ],
    ids=lambda text: text[:30],
)
def test_a_case_that_cannot_fit_is_refused(vivace, tmp_path, example, setting, cause):
    case = EXAMPLES / example / "case.toml"
    assert cause in refusal(vivace, "run", case, "--device=cpu", "--threads=1", "--out=out", "--set", setting)
    assert not (tmp_path / "out").exists()
