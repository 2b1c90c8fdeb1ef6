"""Progress, Ctrl-C, threads and processes."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same_index, generate

import shapedex
from shapedex import Index


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    """An index whose matrix takes minutes, so a test that cannot stop it shows."""
    folder = tmp_path_factory.mktemp("slow")
    (folder / "recipe.toml").write_text('name = "slow"\n[contexts]\nsamples = 200\n')
    return Index.build(
        generate(folder / "m", 900, 20), folder / "db", config=folder / "recipe.toml"
    )


def test_progress_and_notes_come_on_the_callers_thread(index, caplog):
    calls = []
    with caplog.at_level(logging.INFO, "shapedex"):
        index.neighbors(progress=lambda now: calls.append((threading.get_ident(), now)))
    thread, now = calls[0]
    assert thread == threading.get_ident()
    assert (now.unit, now.total) == ("pairs", 96 * 96) and 0 < now.done <= now.total
    assert "device: " in caplog.text


def test_progress_can_stop_a_call(slow):
    with pytest.raises(shapedex.Cancelled):
        slow.compare(progress=lambda _: False)
    with pytest.raises(ZeroDivisionError):
        slow.compare(progress=lambda _: 1 / 0)


def test_another_thread_runs_during_a_call_and_ctrl_c_ends_it(slow):
    class Started(logging.Handler):
        def emit(self, record):
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()

    log = logging.getLogger("shapedex")
    log.setLevel(logging.INFO)
    log.addHandler(handler := Started())
    # A test runner in the background starts with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            slow.compare(threads=1)
    finally:
        signal.signal(signal.SIGINT, earlier)
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def test_a_cancelled_build_is_finished_by_the_next(index, models, tmp_path):
    with pytest.raises(shapedex.Cancelled):
        Index.build(models, tmp_path / "db", threads=1, progress=lambda _: False)
    assert_same_index(Index.build(models, tmp_path / "db"), index)


def test_threads_share_an_index(index, models):
    paths = [models.parent / name for name in index.names[:16]]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda path: index.query(path, k=1).names[0], paths))
    assert tuple(found) == index.names[:16]


def test_a_forked_process_can_search(index):
    expected = index.compare()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(index.compare).get(120), expected)


def test_the_interpreter_can_end_during_a_daemon_threads_call(slow):
    program = f"""
import shapedex, threading, time
class Lingering:
    def __del__(self, sleep=time.sleep): sleep(0.2)
lingering, started = Lingering(), threading.Event()
index = shapedex.Index({str(slow.path)!r})
options = dict(threads=1, progress=lambda _: started.set())
threading.Thread(target=index.compare, kwargs=options, daemon=True).start()
started.wait()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_missing_gpu_is_an_error(index):
    if any(device.kind == "cuda" and device.usable for device in shapedex.devices()):
        pytest.skip("this machine has a GPU")
    with pytest.raises(shapedex.DeviceError):
        index.compare(device="cuda")


def set_ups(index):
    """For each of its engines, how often that has done each kind of set-up."""
    return index._session.set_up_counts()


@pytest.mark.parametrize("options", [{}, {"rerank": True}, {"threads": 1, "memory": 64 << 20}])
def test_a_second_query_does_no_set_up(index, models, options):
    own, chair = Index(index.path), models / "chair" / "chair_000.off"
    first = list(own.query(chair, **options))
    own.query(chair, **options | {"metric": "l1"})
    own.neighbors(approximate=True, **options)
    (counts,) = set_ups(own)
    assert sum(counts) >= 3  # A back end, and a list of codes for each metric.
    assert list(own.query(chair, **options)) == first
    own.query(chair, k=3, **options | {"metric": "l1"})
    own.neighbors(approximate=True, **options)
    assert set_ups(own) == [counts]
    own.query(chair, **options | {"channels": "N"})
    assert set_ups(own) != [counts]


def test_a_search_after_an_update_sees_the_new_models(tmp_path):
    index = Index.build(generate(tmp_path / "parts", 12), tmp_path / "db")
    new = generate(tmp_path / "parts/more", 12, seed=5) / "chair" / "chair_000.off"
    assert index.query(new, k=1).distances[0] > 0
    index.update()
    assert index.query(new, k=1).names == ["parts/more/chair/chair_000.off"]


def test_a_call_with_its_own_threads_does_not_wait_for_another(slow):
    def search_meanwhile(_):
        found.append(slow.query(([[0, 0, 0], [3, 0, 0], [0, 2, 1]], [[0, 1, 2]]), 1, threads=1))
        return False

    found = []
    with pytest.raises(shapedex.Cancelled):
        slow.compare(threads=1, progress=search_meanwhile)
    assert len(found[0]) == 1 and len(set_ups(slow)) == 2


def test_a_forked_process_can_search_an_index_that_it_inherited(index):
    expected = index.neighbors(rerank=True).models.tolist()
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(
        target=lambda: results.put(index.neighbors(rerank=True).models.tolist())
    )
    child.start()
    assert results.get(timeout=120) == expected
    child.join()
