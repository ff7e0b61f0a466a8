"""What the server refuses."""

import gzip
import re
from pathlib import Path

import h5py
import pytest

SECRET = "7 123456\n"
PREDICTION = """model = "proliferation"
initial.file = {}
sample = [{{ time = 24 }}]
population = [{{ name = "all", share = 1 }}]
"""


@pytest.fixture
def outside(bench):
    """A folder beside the workbench's, with links to it from inside."""
    folder = bench.folder.with_name("bench-private")
    folder.mkdir()
    (folder / "secret.txt").write_text(SECRET)
    (bench.folder / "door").symlink_to(folder)
    (bench.folder / "window.txt").symlink_to(folder / "secret.txt")
    (bench.folder / "dangling.txt").symlink_to(folder / "new.txt")
    yield folder
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"secret.txt": SECRET}


def test_it_listens_on_loopback_alone_and_shares_its_port_with_nobody(bench, vivace):
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    port = f":{bench.address.port:04X}"
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == ["0100007F" + port]
    assert "cannot listen" in vivace("serve", "--port", bench.address.port, status=2).err


def test_every_request_needs_the_token(serve):
    bench, other = serve(), serve()
    assert re.fullmatch("/[0-9a-f]{32}/", bench.address.path)
    assert bench.request("GET", "").status == 200
    for start in ["/", other.address.path, bench.address.path[:-2] + "/"]:
        for method, name in [("GET", ""), ("GET", "plotly.js"), ("POST", "api/files"), ("PUT", "api/file?path=a")]:
            assert bench.request(method, start + name).status == 403


def test_host_and_origin_must_be_its_own(bench):
    def status(**headers):
        return bench.request("GET", "", headers=headers).status

    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200  # the near end of a tunnel
    for host in ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid:80", ""]:
        assert status(Host=host) == 403
    for origin in ["http://example.invalid", "null", "http://127.0.0.1:1"]:
        assert status(Origin=origin) == 403


def test_names_cannot_lead_out(bench, outside):
    names = ["../bench-private/secret.txt", outside / "secret.txt", "door/secret.txt", "window.txt", "dangling.txt"]
    for name in [*names, "door/new/file.txt", "missing/../door/secret.txt", "missing/../window.txt"]:
        assert bench.file("GET", name).status == 403, name
        assert bench.file("PUT", name).status == 403, name
        for call in ["run", "resume", "fields", "import", "edit", "start"]:
            bench.call(call, 403, path=str(name), text="")
    assert bench.call("files") == []


def test_runs_and_uploads_are_not_written_through_links(bench, outside, cable):
    (bench.folder / ".new.txt.part").symlink_to(outside / "secret.txt")
    assert bench.file("PUT", "new.txt").status == 403
    run = bench.start(cable())
    assert bench.ended(run)["status"] == "finished"
    (bench.folder / run / ".series.csv.part").symlink_to(outside / "secret.txt")
    bench.call("resume", path=run)
    assert "leads out" in bench.ended(run)["error"]

    (bench.folder / "runs").rename(bench.folder / "old")
    (bench.folder / "runs").symlink_to(outside)
    bench.call("start", 403, path="case.toml", text=cable())


def test_paths_in_a_case_cannot_lead_out(bench, outside, cable):
    (bench.folder / "own.txt").write_text(SECRET)
    (bench.folder / "alias.txt").symlink_to("own.txt")
    bench.call("inputs", path="sub/case.toml", text=PREDICTION.format('"../alias.txt"'))
    values = ['"../bench-private/secret.txt"', f'"{outside}/secret.txt"', '["own.txt", "window.txt"]', '"door/none"']
    for value in values:
        for call in ["keys", "inputs", "outcome", "start"]:
            error = bench.call(call, 403, path="case.toml", text=PREDICTION.format(value))["error"]
            assert error.startswith("case.toml:2: initial.file")
    for call in ["events", "segmentation"]:
        bench.call(call, 403, path="case.toml", text="", file="window.txt")

    (bench.folder / "earlier").mkdir()
    (bench.folder / "earlier/checkpoint").symlink_to(outside)
    bench.call("keys", 403, path="case.toml", text='start_from = "earlier"\n' + cable())


def test_nor_can_those_of_drugs_plugins_and_hand_offs(bench, outside):
    (bench.folder / "cells").mkdir()
    (bench.folder / "cells/final_cells.csv").symlink_to(outside / "secret.txt")
    for model, keys in [
        ("tumor", 'drug = [{ file = "window.txt" }]'),
        ("tumor", 'from.agents = "cells"'),
        ("Agents", 'from.proliferation = { results = "door" }'),
        ("agents", 'type."T cell".plugin = "window.txt"'),
        ("cardiac", 'region = [{ cell.plugin = "../bench-private/secret.txt" }]'),
    ]:
        bench.call("keys", 403, path="case.toml", text=f'model = "{model}"\n{keys}')


def test_a_meshs_other_files_cannot_lead_out(bench, outside):
    (bench.folder / "heart.pts").write_text("2\n0 0 0\n1 0 0\n")
    (bench.folder / "heart.elem").symlink_to(outside / "secret.txt")
    for call in ["mesh", "inputs"]:
        bench.call(call, 403, path="case.toml", text='model = "cardiac"\nmesh.file = "heart.pts"\ntime.end = 1')


def test_fields_cannot_be_stored_outside(bench, outside):
    def write(**storage):
        with h5py.File(bench.folder / "a.vtkhdf", "w") as file:
            group = file.create_group("VTKHDF")
            group.attrs.update(WholeExtent=[0, 2, 0, 1, 0, 0], Origin=[0.0] * 3, Spacing=[1.0] * 3)
            group.create_dataset("CellData/x", (1, 2), "f4", **storage)

    write(external=[(outside / "secret.txt", 0, 8)])
    bench.call("fields", 400, path="a.vtkhdf")
    write(data=[[1, 2]])
    assert bench.call("fields", path="a.vtkhdf")["fields"] == [{"name": "x", "unit": ""}]
    (bench.folder / "a.vtkhdf").rename(bench.folder.parent / "a.vtkhdf")
    with h5py.File(bench.folder / "b.vtkhdf", "w") as file:
        file["VTKHDF"] = h5py.ExternalLink(str(bench.folder.parent / "a.vtkhdf"), "VTKHDF")
    bench.call("fields", 400, path="b.vtkhdf")


def test_uploads_are_limited_and_replace_nothing_unasked(serve):
    bench = serve("--max-upload", 1)
    assert bench.file("PUT", "big", None, {"Content-Length": "1000001"}).status == 413
    assert bench.file("PUT", "big", gzip.compress(bytes(2_000_000)), {"Content-Encoding": "gzip"}).status == 413
    assert bench.request("POST", "api/edit", None, {"Content-Length": "5000000"}).status == 413
    assert list(bench.folder.iterdir()) == []
    assert bench.file("PUT", "fits", bytes(1_000_000)).status == 200
    assert bench.file("PUT", "fits").status == 400
    assert bench.file("GET", "fits").body == bytes(1_000_000)


def test_a_users_page_is_saved_and_never_shown(bench):
    bench.file("PUT", "page.html", b"<script>alert(1)</script>")
    headers = bench.file("GET", "page.html").headers
    assert (headers["Content-Type"], headers["Content-Disposition"]) == ("application/octet-stream", "attachment")
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("options, message", [([], "only if you ask"), (["--plugins"], "has not been compiled")])
def test_plugins_are_loaded_only_if_the_server_was_asked(serve, cable, options, message):
    bench = serve(*options)
    (bench.folder / "own.hpp").write_text("// never compiled")
    text = cable() + 'region = [{ diffusivity = 0.1, cell.plugin = "own.hpp" }]'
    assert message in bench.call("inputs", 400, path="case.toml", text=text)["error"]
    run = bench.start(cable(1e8))
    bench.under_way(run)
    assert [word for word in bench.worker()[1] if word == "--plugins"] == options


def test_malformed_requests_get_a_message(bench):
    for body in ["", "[", "{}", '{"path": 1}', "[" * 10_000]:
        assert bench.request("POST", "api/edit", body).status == 400
    bench.call("edit", 400, path="a.toml", text="a = [1]", edits=[{"path": ["a", 10**12], "value": 1}])
    bench.call("example", 400, name="cardiac/nothing")
    assert bench.call("files") == []
