"""On worker processes, every result equals that of one process, whatever happens to the workers."""

import dataclasses
import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import zipfile
from collections import Counter

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, get_worker
from support import (
    assert_same_index,
    assert_same_lists,
    generate,
    loopback_cluster,
    with_copies,
    write_scheduler_file,
)

import shapedex
from shapedex import Index, _core
from shapedex.cluster import DaskQueue, worker_options


@pytest.fixture(scope="module")
def client():
    with loopback_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def sabotage(how):
    """On a worker: counts its tasks, and slows them or has the second fail after its work."""
    real = _core.__dict__.setdefault("real_run_task", _core.run_task)
    _core.tasks = 0

    def run_task(*arguments, **options):
        result = real(*arguments, **options)
        _core.tasks += 1
        if how == "slow":
            time.sleep(0.25)
        if _core.tasks == 2 and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if _core.tasks == 2 and how == "raise":
            raise shapedex.FileError("a hiccup")
        return result

    _core.run_task = run_task


@pytest.fixture(autouse=True)
def tasks_run(client):
    """Tells how many tasks the workers have run in this test."""
    client.wait_for_workers(2)
    client.run(sabotage, None)
    return lambda: sum(client.run(lambda: _core.tasks).values())


def untidy_collection(folder):
    generate(folder, 60)
    inner = generate(folder.parent / "inner", 12, seed=3)
    for name, padding in (("small.zip", 0), ("large.zip", 9 << 20)):
        with zipfile.ZipFile(folder / name, "w") as archive:
            for path in sorted(inner.rglob("*.*")):
                archive.write(path, path.name)
            archive.writestr("broken.off", "OFF\n5")
            archive.writestr("notes.txt", bytes(padding))
    (folder / "cut.zip").write_bytes((folder / "large.zip").read_bytes()[: 5 << 20])
    (folder / "broken.stl").write_text("solid")
    (folder / "dangling.obj").symlink_to("nowhere")
    (folder / "link.off").symlink_to("chair/chair_000.off")
    shutil.copy(folder / "chair/chair_001.off", folder / "copy.off")
    return folder


def test_building_and_updating(client, tasks_run, tmp_path):
    folder = untidy_collection(tmp_path / "parts")
    here = Index.build(folder, tmp_path / "here")
    there = Index.build(folder, tmp_path / "there", cluster=client)
    assert len(here) > 80 and len(here.skipped) >= 4
    assert_same_index(there, here)
    assert tasks_run() >= 8

    shutil.rmtree(folder / "vase")
    shutil.copy(folder / "chair/chair_003.off", folder / "chair/chair_004.off")
    (folder / "chair/chair_001.off").rename(folder / "renamed.off")
    generate(folder / "new", 20, seed=4)
    expected = here.update(prune=True)
    found = there.update(prune=True, cluster=client)
    # Whether a file that is only milliseconds old counts as unchanged depends on the clock.
    blurred = {"copies": 0, "unchanged": 0}
    assert dataclasses.replace(found, **blurred) == dataclasses.replace(expected, **blurred)
    assert (found.described, found.renamed, found.pruned) == (20, 1, 5)
    assert_same_index(there, here)

    there.update(cluster=client)
    before = tasks_run()
    assert there.update(cluster=client).described == 0
    assert tasks_run() - before <= 2  # The damaged archive is always tried again.


def test_a_shard_of_a_collection(client, tmp_path):
    folder = untidy_collection(tmp_path / "parts")
    options = {"shard": (1, 2), "exclude": "gear", "preset": "paper"}
    expected = Index.build(folder, tmp_path / "here", **options)
    assert_same_index(Index.build(folder, tmp_path / "there", cluster=client, **options), expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 500, "metric": "l1"},
        {"radius": 0.7, "size_weight": 0.2},
        {"rerank": True},
        {"k": 2, "approximate": True},
    ],
)
def test_neighbours(client, tasks_run, index, others, options):
    for queries, against in ((index, None), (others, index)):
        expected = queries.neighbors(against=against, **options)
        assert_same_lists(queries.neighbors(against=against, cluster=client, **options), expected)
    assert tasks_run() >= 4


def test_an_approximate_search_tells_its_recall(client, index, caplog):
    with caplog.at_level(logging.INFO, "shapedex"):
        index.neighbors(2, approximate=True)
        index.neighbors(2, approximate=True, cluster=client)
    here, there = (text for text in caplog.messages if "recall" in text)
    assert there.removeprefix("on a worker: ") == here


@pytest.mark.parametrize("options", [{}, {"rerank": True}, {"distinguish_mirrors": True}])
def test_matrices(client, tasks_run, index, others, options, tmp_path):
    index.write_matrix(tmp_path / "d.npy", cluster=client, **options)
    np.testing.assert_array_equal(np.load(tmp_path / "d.npy"), index.compare(**options))
    found = others.compare(index, cluster=client, **options)
    np.testing.assert_array_equal(found, others.compare(index, **options))
    assert tasks_run() >= 10


@pytest.mark.parametrize("options", [{}, {"matching": "soft"}, {"shortlist_share": 0.2}])
def test_shape_contexts(client, options, tmp_path):
    folder = generate(tmp_path / "parts", 24)
    index = Index.build(folder, tmp_path / "db", preset="shape-context", cluster=client)
    np.testing.assert_array_equal(
        index.compare(cluster=client, **options), index.compare(**options)
    )
    assert_same_lists(index.neighbors(cluster=client, **options), index.neighbors(**options))


JOBS = {
    "index": lambda index, path, **options: (
        Index.build(index.roots.values(), path, **options).descriptors().keys
    ),
    "neighbors": lambda index, path, **options: index.neighbors(**options).models,
    "matrix": lambda index, path, **options: index.compare(**options),
}


@pytest.mark.parametrize("job", JOBS)
def test_workers_are_killed_in_mid_job(client, index, job, tmp_path):
    earlier = set(client.run(os.getpid).values())
    client.run(sabotage, "kill")
    found = JOBS[job](index, tmp_path / "there", cluster=client)
    np.testing.assert_array_equal(found, JOBS[job](index, tmp_path / "here"))
    client.wait_for_workers(2)
    assert earlier - set(client.run(os.getpid).values())


def test_a_task_that_fails_is_tried_again(client, index):
    client.run(sabotage, "raise")
    np.testing.assert_array_equal(index.compare(cluster=client), index.compare())


def test_workers_never_open_the_catalogue(client, index, tmp_path):
    copy = Index(shutil.copytree(index.path, tmp_path / "db"))
    (copy.path / "catalog.sqlite").unlink()
    assert_same_lists(copy.neighbors(cluster=client), index.neighbors())


def test_an_index_that_was_replaced_is_refused(client, models, tmp_path):
    stale = Index.build(models / "chair", tmp_path / "db")
    shutil.rmtree(stale.path)
    Index.build(models / "table", tmp_path / "db")
    with pytest.raises(shapedex.FileError, match="rewritten since it was opened"):
        stale.compare(cluster=client)


def test_each_worker_of_a_host_takes_its_own_gpu(client):
    def options():
        return worker_options()

    found = [client.submit(options, workers=[w], pure=False).result() for w in client.nthreads()]
    assert len({options["gpu"] for options in found}) == 2
    assert [options["threads"] for options in found] == [1, 1]


def test_tasks_are_spread_over_workers_with_many_threads(monkeypatch):
    all_pushed = threading.Event()

    def run_task(shared, task, **options):
        all_pushed.wait()
        return get_worker().address.encode()

    monkeypatch.setattr(_core, "run_task", run_task)
    shape = {"n_workers": 8, "threads_per_worker": 32, "processes": False}
    with (
        LocalCluster(**shape, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        queue = DaskQueue(client, bytes(1 << 20))
        try:
            for _ in range(64):
                queue.push(b"")
        finally:
            all_pushed.set()
        ran_on = []
        while len(ran_on) < 64:
            ran_on += filter(None, [queue.pop()])
    assert sorted(Counter(ran_on).values()) == [8] * 8


def test_a_cancelled_matrix_is_finished_by_one_process(client, index, tmp_path):
    client.run(sabotage, "slow")  # Progress is reported only ten times a second.
    with pytest.raises(shapedex.Cancelled):
        index.write_matrix(tmp_path / "d.npy", cluster=client, progress=lambda now: now.done == 0)
    index.write_matrix(tmp_path / "d.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "d.npy"), index.compare())


def test_ways_to_name_a_cluster(client, tasks_run, others, tmp_path):
    write_scheduler_file(client.cluster, tmp_path)
    for cluster in (client.cluster, client.scheduler.address, tmp_path / "scheduler.json"):
        np.testing.assert_array_equal(others.compare(cluster=cluster), others.compare())
    assert tasks_run() == 3
    with pytest.raises(shapedex.ClusterError, match="neither"):
        others.compare(cluster="absent.json")
    with pytest.raises(TypeError, match="cluster must be"):
        others.compare(cluster=4)


def test_one_setting_moves_a_job_to_the_cluster(client, tasks_run, tmp_path):
    with_copies(tmp_path / "parts")
    write_scheduler_file(client.cluster, tmp_path)
    job = tmp_path / "job.toml"
    steps = "[neighbors]\n[matrix]\n[duplicates]\n[eval]\n"
    job.write_text('cluster = "scheduler.json"\n[collection]\npaths = ["parts"]\n' + steps)

    def outputs(folder):
        names = ("neighbors.csv", "matrix.npy", "duplicates.csv", "eval.csv")
        return [(tmp_path / folder / name).read_bytes() for name in names]

    shapedex.run(job, {"cluster": "absent.json"}, dry_run=True)
    shapedex.run(job, {"cluster": "", "output": tmp_path / "here"})
    assert tasks_run() == 0
    shapedex.run(job, {"output": tmp_path / "there"})
    tasks = tasks_run()
    assert tasks > 0 and outputs("there") == outputs("here")
    subprocess.run([sys.executable, "-m", "shapedex", "run", job], check=True)
    assert tasks_run() == 2 * tasks and outputs("job-results") == outputs("here")

    native = subprocess.run(["shapedex", "run", job], capture_output=True, text=True, check=False)
    assert native.returncode == 2 and "python3 -m shapedex" in native.stderr


def test_a_command_takes_a_cluster(client, tasks_run, index):
    line = [sys.executable, "-m", "shapedex", "neighbors", index.path, "--cluster"]
    printed = subprocess.check_output([*line, client.scheduler.address])
    assert printed == subprocess.check_output(["shapedex", "neighbors", index.path])
    assert tasks_run() > 0
    failed = subprocess.run([*line, "absent.json"], capture_output=True, text=True, check=False)
    assert failed.returncode == 1 and failed.stderr.startswith("error: absent.json is neither")


def test_the_tests_cluster_listens_on_loopback_only(client):
    processes = map(psutil.Process, [os.getpid(), *client.run(os.getpid).values()])
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("size", [0, 7, 64])
def test_a_worker_refuses_what_another_release_made(size):
    with pytest.raises(shapedex.UsageError, match="same release"):
        _core.run_task(bytes(size), bytes(size))


def test_a_worker_keeps_its_engine_and_its_graph(client, tasks_run, index):
    def set_ups():
        sessions = shapedex.cluster._workers.values()
        return [counts for _, session in sessions for counts in session.set_up_counts()]

    # The first search may have too few tasks to reach both workers.
    for _ in range(2):
        index.neighbors(2, approximate=True, cluster=client)
    before, tasks = client.run(set_ups), tasks_run()
    index.neighbors(2, approximate=True, cluster=client)
    assert tasks_run() > tasks
    assert client.run(set_ups) == before
    assert [counts[0] for (counts,) in before.values()] == [1, 1]  # Back ends.
