"""Keeps a study's workers on Ray's actors, and carries their packets. The pool in study/workers/ decides the rest."""

import asyncio
import enum
import signal
import socket
import struct
import subprocess
from typing import Any

import ray

from vivace._ray.cluster import stop_signals

HEADER = struct.Struct("=iiI")  # a packet's kind, seat and length, as in study/workers/channel.hpp


class Kind(enum.IntEnum):
    MESSAGE = 0
    START = 1
    END = 2
    LOST = 3


async def read_packet(stream: asyncio.StreamReader) -> tuple[int, int, bytes] | None:
    try:
        kind, seat, length = HEADER.unpack(await stream.readexactly(HEADER.size))
        return kind, seat, await stream.readexactly(length)
    except (asyncio.IncompleteReadError, ConnectionError):
        return None


def packet(kind: int, seat: int, content: bytes) -> bytes:
    return HEADER.pack(kind, seat, len(content)) + content


class Relay:
    """The actor that holds one worker, which ends when the actor does."""

    async def start(self, words: list[str]) -> None:
        ours, theirs = socket.socketpair()
        with theirs, stop_signals(signal.SIG_UNBLOCK):
            self._process = subprocess.Popen(words, stdin=theirs.fileno())
        self._reader, self._writer = await asyncio.open_connection(sock=ours)

    async def send(self, kind: int, content: bytes) -> None:
        if kind == Kind.END:
            self._writer.write_eof()
        else:
            self._writer.write(packet(kind, 0, content))

    async def receive(self) -> tuple[int, bytes]:
        if received := await read_packet(self._reader):
            return Kind.MESSAGE, received[2]
        return Kind.END, str(self._process.wait()).encode()


class Host:
    def __init__(self, command: list[str], threads: int, pool: asyncio.StreamWriter) -> None:
        self._command, self._threads, self._pool = command, threads, pool
        self._wanted: list[tuple[int, str]] = []  # seats, and their devices
        self._actors: dict[int, Any] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def take(self, kind: int, seat: int, content: bytes) -> None:
        if kind == Kind.START:
            self._wanted.append((seat, content.decode()))
        elif seat in self._actors:
            self._actors[seat].send.remote(kind, content)

    async def fill_seats(self) -> None:
        """Starts workers while the cluster, which may grow, has room for them."""
        while True:
            if self._wanted:
                self._start_some([node["Resources"] for node in ray.nodes() if node["Alive"]])
            await asyncio.sleep(0.2 if self._actors else 0.02)

    def _start_some(self, nodes: list[dict[str, float]]) -> None:
        device = self._wanted[0][1]
        on_gpus = device in ("auto", "cuda") and any(node.get("GPU") for node in nodes)
        if device == "auto":
            device = "cuda" if on_gpus else "cpu"
        cores = self._threads if any(node.get("CPU", 0) >= self._threads for node in nodes) else 1
        room = sum(min(node.get("CPU", 0) // cores, node.get("GPU", 0) if on_gpus else float("inf")) for node in nodes)
        while self._wanted and len(self._actors) < max(room, 1):
            seat = self._wanted.pop(0)[0]
            self._actors[seat] = ray.remote(num_cpus=cores, num_gpus=int(on_gpus))(Relay).remote()
            task = asyncio.create_task(self._relay(seat, [*self._command, f"--device={device}"]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _relay(self, seat: int, words: list[str]) -> None:
        actor = self._actors[seat]
        try:
            await actor.start.remote(words)
            kind, content = await actor.receive.remote()
            while kind == Kind.MESSAGE:
                self._pool.write(packet(kind, seat, content))
                kind, content = await actor.receive.remote()
        except ray.exceptions.RayError as error:
            kind, content = Kind.LOST, str(getattr(error, "cause", error)).encode()
        ray.kill(self._actors.pop(seat))
        self._pool.write(packet(kind, seat, content))


async def host_workers(channel: socket.socket, command: list[str], threads: int) -> None:
    """Serves until the pool closes the channel."""
    reader, writer = await asyncio.open_connection(sock=channel)
    host = Host(command, threads, writer)

    async def listen() -> None:
        while received := await read_packet(reader):
            host.take(*received)

    tasks = [asyncio.create_task(listen()), asyncio.create_task(host.fill_seats())]
    for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
        ended.result()
