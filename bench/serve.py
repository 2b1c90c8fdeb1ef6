"""`shapedex serve` on a large collection: one client's latency, then many clients through updates.

Usage: PYTHONPATH=tests/jobs python3 bench/serve.py FOLDER [SECONDS [MODELS]]

It keeps FOLDER/models.idx, and takes one that is there already.
"""

import json
import os
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from serving import Server

from report import print_table
from runner import Rows, fresh, require, run, run_tool

INDEX = "models.idx"
CLIENTS = 32
UPLOADS = 100
ROUNDS = 5
UPDATE_SECONDS = 3


def upload_times(server: Server, files: list[Path]) -> list[float]:
    """On a bare socket, since Python's HTTP client would take a tenth of the time."""
    times = []
    with server.send("") as own:
        own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for file in files:
            body = file.read_bytes()
            head = (
                f"POST /api/query?name={file} HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: Bearer {server.token}\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            start = time.perf_counter()
            own.sendall(head.encode() + body)
            reply = own.recv(1 << 16)
            require(reply.startswith(b"HTTP/1.1 200"), f"an upload is answered: {reply!r}")
            while not reply.endswith(b"]\n"):
                reply += own.recv(1 << 16)
            times.append(time.perf_counter() - start)
    return times


def latency(server: Server, files: list[Path]) -> Rows:
    served, own = [], []
    for _ in range(ROUNDS):  # In turns, so that a noisy machine slows both alike.
        served += upload_times(server, files)[10:]
        own += json.loads(run_tool("searcher", INDEX, "plain", *files).out)["queries"][10:]
    return [
        ["Median upload", f"{median(file.stat().st_size for file in files) / 1e3:.0f} kB"],
        ["A warm Searcher, with reading the file", f"{1e3 * median(own):.2f} ms"],
        ["Over HTTP", f"{1e3 * median(served):.2f} ms"],
        ["Their ratio", f"{median(served) / median(own):.2f}"],
    ]


def update(with_copies: bool, files: list[Path]) -> None:
    """Half of the uploads get a copy in the index, or lose it again, so their answers change."""
    Path(fresh("extra")).mkdir()
    Path("extra/always.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    for file in files[::2] if with_copies else []:
        shutil.copy(file, "extra")
    run("index", "extra", "-o", INDEX, "--prune", "--force")


def load(server: Server, files: list[Path], seconds: float) -> Rows:
    states = []
    for with_copies in (True, False):
        update(with_copies, files)
        rows = json.loads(run("query", INDEX, *files, "--format", "json").out)
        states.append([rows[10 * i : 10 * i + 10] for i in range(len(files))])
    before = server.ask("/api/index").json
    seen = set()
    end = time.perf_counter() + seconds

    def client(turn: int) -> list[float]:
        times = []
        connection = server.connect()
        while (start := time.perf_counter()) < end:
            turn = (turn + 1) % len(files)
            answer = server.query(files[turn], over=connection)
            times.append(time.perf_counter() - start)
            require(answer.status == 200, f"no request fails: {answer.body!r}")
            rows = answer.json
            seen.add(fits := tuple(rows == state[turn] for state in states))
            require(any(fits), "each answer is the command's")
        return times

    memory: list[float] = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, 3 * i) for i in range(CLIENTS)]
        while time.perf_counter() < end - UPDATE_SECONDS:
            time.sleep(UPDATE_SECONDS)
            update(len(memory) % 2 == 0, files)
            memory.append(server.mebibytes())
        times = [one for own in clients for one in own.result()]
    require({(True, False), (False, True)} <= seen, "the answers follow the updates")
    after = server.ask("/api/index").json
    batch = (after["searches"] - before["searches"]) / (after["batches"] - before["batches"])
    quarters = [memory[i * len(memory) // 4 : (i + 1) * len(memory) // 4 + 1] for i in range(4)]
    return [
        [f"{CLIENTS} clients for {seconds:g} s", f"{len(times):,} answers, each the command's"],
        ["Updates meanwhile", str(len(memory))],
        ["Answers a second", f"{len(times) / seconds:.0f}"],
        [
            "Median and 99th percentile",
            f"{1e3 * median(times):.0f} and {1e3 * quantiles(times, n=100)[-1]:.0f} ms",
        ],
        ["Queries to a batch", f"{batch:.1f}"],
        [
            "Most private memory, by quarter",
            ", ".join(f"{max(one):.0f}" for one in quarters) + " MiB",
        ],
    ]


def main(folder: str, seconds: str = "120", models: str = "100000") -> None:
    """With 0 seconds, it measures only the latency."""
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    if not Path(INDEX).exists():
        run("--unrelated", fresh("models"), models, program="shapedex-shapes")
        run("index", "models", "-o", INDEX)
    run("--unrelated", fresh("uploads"), UPLOADS, 2, program="shapedex-shapes")
    files = sorted(Path("uploads").rglob("*.*"))
    with Server(Path(INDEX).resolve(), "--device", "cpu") as server:
        rows = latency(server, files)
        if float(seconds) > 0:
            rows += load(server, files, float(seconds))
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
