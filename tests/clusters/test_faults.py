"""Seeded faults, on real processes. After each, a resume must give what the unbroken run gave."""

import contextlib
import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from clusters.cases import CASES, arguments_for, assert_same_results


def descendants(pid):
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                yield child
                yield from descendants(child)


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Round:
    def __init__(self, vivace, model, seed):
        self.vivace, self.random = vivace, random.Random(seed)
        self.command = ["run", *arguments_for(model), "--out=out", "--resume"]
        self.out = vivace.folder / "out"
        self.most_ranks = 1 if "not in this build" in vivace("info").out else 3

    def ranks(self, least=1):
        return self.random.randint(min(least, self.most_ranks), self.most_ranks)

    def start(self, ranks, until):
        """Returns the process once `until` holds, or once it has ended, and the ids of its ranks."""
        process = self.vivace.start(*self.command, ranks=ranks)
        while process.poll() is None and not until():
            time.sleep(0.0002)
        return process, list(descendants(process.pid)) if ranks > 1 else [process.pid]

    def generation(self):
        manifest = self.out / "checkpoint/manifest.json"
        return json.loads(manifest.read_text())["generation"] if manifest.exists() else 0

    def kill(self, until, delay=0.0):
        process, ranks = self.start(self.ranks(), until)
        time.sleep(delay)
        send(ranks if process.poll() is None else [], signal.SIGKILL)
        process.communicate(timeout=300)

    def kill_at_any_moment(self):
        for _ in range(2):
            before = self.generation()
            self.kill(
                lambda before=before: (before == 0 and self.out.exists()) or self.generation() > before,
                self.random.uniform(0, 0.1),
            )

    def kill_in_a_checkpoint(self):
        generation = self.random.randint(1, 5)
        self.kill(lambda: any(self.out.glob(f"checkpoint/.state-[{generation}-9]-*.part")))

    def kill_in_a_frame(self):
        frame = self.random.randint(0, 5)
        self.kill(lambda: any(self.out.glob(f"frames/.*00000[{frame}-9]*.part")))

    def kill_one_rank(self):
        generation = self.random.randint(1, 4)
        process, ranks = self.start(self.ranks(2), lambda: self.generation() >= generation)
        send(self.random.sample(ranks, min(len(ranks), 1)), signal.SIGKILL)
        process.communicate(timeout=300)

    def signal_one_rank(self):
        process, ranks = self.start(self.ranks(2), lambda: self.generation() >= 1)
        send(self.random.sample(ranks, min(len(ranks), 1)), signal.SIGUSR1)
        process.communicate(timeout=300)
        assert process.returncode == 75 or json.loads((self.out / "summary.json").read_text())["status"] == "finished"

    def full_disk(self):
        """The run writes to a small file system in a mount namespace, and what it leaves is copied out."""
        self.vivace("run", *self.command[1:-2], "--out=sizing", "--max-time=0", status=None)
        kilobytes = sum(file.stat().st_size for file in (self.vivace.folder / "sizing/checkpoint").iterdir()) / 1024
        size = 4 * int(self.random.uniform(0.2, 1.3) * kilobytes + 4)
        script = f'mkdir out; mount -t tmpfs -o size={size}k none out; "$@"; s=$?; cp -a out left; exit $s'
        self.vivace.prefix = [*self.vivace.unshare("--mount"), "sh", "-c", script, "sh"]
        errors = self.vivace(*self.command, ranks=self.ranks(), status=1).err
        self.vivace.prefix = []
        assert errors.count("error:") == 1 and "No space left on device" in errors
        (self.vivace.folder / "left").replace(self.out)

    def spoil(self, change):
        for _ in range(2):
            self.vivace(*self.command, "--max-time=0", ranks=self.ranks(), status=None)
        newest = [
            *sorted(self.out.glob(f"checkpoint/state-{self.generation()}-*.h5")),
            self.out / "checkpoint/manifest.json",
        ]
        file = self.random.choice(newest)
        file.write_bytes(change(bytearray(file.read_bytes()), file))
        assert "The checkpoint before it was used" in self.vivace(*self.command, "--max-time=0", status=None).err

    def truncated_checkpoint(self):
        self.spoil(lambda data, _: data[: self.random.randrange(len(data) - 1)])

    def flipped_bit(self):
        def flip(data, file):
            # In a manifest, a blank or the last digit of a long number may change and mean the same.
            places = (
                [i for i, byte in enumerate(data) if chr(byte).isalpha() and byte not in b"eE"]
                if file.suffix == ".json"
                else range(len(data))
            )
            data[self.random.choice(places)] ^= 1 << self.random.randrange(8)
            return data

        self.spoil(flip)

    def two_runs_on_one_folder(self):
        both = [self.vivace.start(*self.command, ranks=self.ranks()) for _ in range(2)]
        for process in both:
            errors = process.communicate(timeout=300)[1]
            assert process.returncode == 0 or (process.returncode == 2 and "another run" in errors), errors
        assert any(process.returncode == 0 for process in both)


FAULTS = [
    Round.kill_at_any_moment,
    Round.kill_in_a_frame,
    Round.full_disk,
    Round.kill_one_rank,
    Round.kill_in_a_checkpoint,
    Round.signal_one_rank,
    Round.truncated_checkpoint,
    Round.two_runs_on_one_folder,
    Round.flipped_bit,
]
# The counts of faults and models have no common factor, so every 45 seeds make every pair.
ROUNDS = [
    pytest.param(
        seed, fault, model, id=f"{seed}-{fault.__name__}-{model}", marks=[pytest.mark.slow] * (seed >= len(FAULTS))
    )
    for seed in range(len(FAULTS) + 200)
    for fault, model in [(FAULTS[seed % len(FAULTS)], list(CASES)[seed % len(CASES)])]
]


@pytest.mark.parametrize(("seed", "fault", "model"), ROUNDS)
def test_a_resume_after_a_fault_gives_the_unbroken_results(vivace, tmp_path, seed, fault, model):
    vivace.run(*arguments_for(model), out="unbroken")
    trial = Round(vivace, model, seed)
    fault(trial)
    vivace(*trial.command, ranks=trial.ranks())
    assert_same_results(trial.out, tmp_path / "unbroken")
    shutil.rmtree(tmp_path)  # two hundred of these would fill a small /tmp
