"""The communicator that Ray's actors use, between threads, which start far sooner."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

import vivace as vv
from python.cases import SLAB, TISSUE
from vivace import _core
from vivace._request import Output, Request


class Transport:
    def __init__(self, rank, hosts, slots):
        self.rank, self.hosts, self.slots = rank, hosts, slots

    def send(self, to, label, letter, trouble):
        self.slots.setdefault((to, label), SimpleQueue()).put((letter, trouble))

    def receive(self, label):
        return self.slots.setdefault((self.rank, label), SimpleQueue()).get(timeout=600)


@pytest.mark.parametrize(
    ("example", "changes"),
    [
        ("agents/t_cells", {"time.end": 30, "domain.boxes": [3, 2, 1]}),
        ("cardiac/niederer", SLAB),
        ("receptors/tnf", {"time.end": "0.02 ms", "output.average_from": 0}),
        ("tumor/spheroid", {"time.end": 0.1}),
    ],
)
def test_three_ranks_give_the_hash_of_one(example, changes, tmp_path):
    case, slots = vv.new(example, tmp_path), {}
    request = Request.of(case, changes, device="cpu", threads=1)
    output = Output.of(request, tmp_path / "three", False, False, None)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda rank: _core.run(request, output, Transport(rank, [0, 1, 0], slots)), range(3)))
    three = vv.open(output.folder)
    assert three.state_hash == vv.run(case, tmp_path / "one", set=changes, threads=1).state_hash
    assert three.summary["performance"]["sent_bytes"] > 0
    assert all(slot.empty() for slot in slots.values())


@pytest.mark.parametrize("ranks", [2, 5])
def test_a_tally_travels_with_the_halo_or_beside_it(ranks, tmp_path):
    case, slots = TISSUE | {"substance": {}, "type": {"still": {"cycle": "none"}, "busy": {"cycle": "none"}}}, {}
    request = Request.of(case, None, device="cpu", threads=1)
    output = Output.of(request, tmp_path / "many", False, False, None)
    with ThreadPoolExecutor(ranks) as pool:
        list(pool.map(lambda rank: _core.run(request, output, Transport(rank, [0] * ranks, slots)), range(ranks)))
    many = vv.open(output.folder)
    assert many.state_hash == vv.run(case, tmp_path / "one", threads=1).state_hash
    performance = many.summary["performance"]
    assert (performance["sent_messages"] < 2 * performance["steps"]) == (ranks == 2)


def test_a_letter_from_a_rank_that_has_failed_alone_brings_its_message(tmp_path):
    request, slots = Request.of(TISSUE, None), {}
    Transport(1, [0, 0], slots).send(0, "1:0", b"of another size", "the memory ran out.")
    with pytest.raises(vv.Error, match="the memory ran out"):
        _core.run(request, Output.of(request, tmp_path, False, False, None), Transport(0, [0, 0], slots))
