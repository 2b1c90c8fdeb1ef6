"""Carries the library's tasks on Dask.

The library cuts the work up and merges the results. A task only reads, so Dask may run it again
after any failure, and that is all the fault tolerance there is.
"""

from __future__ import annotations

import fcntl
import functools
import itertools
import os
import socket
import threading
import uuid
from collections import Counter, deque
from pathlib import Path
from typing import IO, Any

from . import _core
from .errors import ClusterError

try:
    import distributed
except ImportError as error:
    raise ClusterError("a cluster needs Dask: pip install 'shapedex[dask]'") from error

# For a task that raises, as on a file server's hiccup. Dask itself reruns those of a lost worker.
RETRIES = 2

# A task takes all of a worker's threads and its GPU, so the worker's other tasks wait. Its session
# keeps the engine, and what was prepared for the last index, from one task to the next.
_workers: dict[str, tuple[threading.Lock, _core.Session]] = {}


@functools.cache
def _claim_rank(scratch: Path) -> tuple[int, IO[str]]:
    """Gives the lowest number that no other worker on this host holds, for as long as we live."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "all").replace("/", "-")[:100]
    for rank in itertools.count():
        lock = (scratch / f"shapedex-{socket.gethostname()}-gpus-{visible}-{rank}").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            return rank, lock
    raise AssertionError("unreachable")


def worker_options() -> dict[str, Any]:
    """The threads, the memory and the GPU of the Dask worker that calls it."""
    worker = distributed.get_worker()
    limit = worker.memory_manager.memory_limit
    return {
        "threads": worker.state.nthreads,
        "memory": limit // 2 if limit else None,  # Dask pauses a worker at 80%.
        "gpu": _claim_rank(Path(worker.local_directory).parent)[0],
    }


def _run_task(shared: bytes, task: bytes) -> bytes:
    address = distributed.get_worker().address
    lock, session = _workers.setdefault(address, (threading.Lock(), _core.Session()))
    with lock:
        return _core.run_task(shared, task, session=session, **worker_options())


class DaskQueue:
    """Tasks that share some data, whose results are taken in order."""

    def __init__(self, client: Any, shared: bytes) -> None:
        self._client = client
        self._name = uuid.uuid4().hex
        self._numbers = itertools.count()
        # A task's result, unlike scattered data, is made again if its workers die.
        self._shared = client.submit(bytes, shared, key=f"shapedex-shared-{self._name}")
        self._futures: deque[Any] = deque()
        self._sent_to: deque[str | None] = deque()

    def _next_worker(self, number: int) -> str | None:
        """The worker with the fewest unfinished tasks, taking equals in turn.

        Dask would keep every task beside the shared data, on a worker whose idle threads make it
        look free.
        """
        workers: list[str] = sorted(self._client.nthreads())
        if not workers:
            return None
        sent = zip(self._sent_to, self._futures, strict=True)
        busy = Counter(worker for worker, future in sent if not future.done())
        first = number % len(workers)
        return min(workers[first:] + workers[:first], key=busy.__getitem__)

    def push(self, task: bytes) -> None:
        number = next(self._numbers)
        worker = self._next_worker(number)
        future = self._client.submit(
            _run_task,
            self._shared,
            task,
            key=(f"shapedex-{self._name}", number),
            priority=-number,
            retries=RETRIES,
            workers=[worker] if worker else None,
            allow_other_workers=worker is not None,  # For when that one is lost.
        )
        self._futures.append(future)
        self._sent_to.append(worker)

    def pop(self) -> bytes | None:
        try:
            self._futures[0].exception(timeout=0.1)
        except TimeoutError:
            return None
        result = bytes(self._futures[0].result())
        # A timeout's traceback would keep the result on its worker until the next collection.
        self._futures.popleft().release()
        self._sent_to.popleft()
        return result

    def close(self) -> None:
        """Dask drops the tasks whose futures nobody holds."""
        for future in (*self._futures, self._shared):
            future.release()


class DaskCluster:
    """Takes a client, a cluster, a scheduler's address, or the path of a scheduler file."""

    def __init__(self, cluster: object) -> None:
        self._is_ours = not isinstance(cluster, distributed.Client)
        self._client: Any = self._connect(cluster) if self._is_ours else cluster

    @staticmethod
    def _connect(cluster: object) -> Any:
        if (isinstance(cluster, str) and "://" in cluster) or hasattr(cluster, "scheduler_address"):
            target: dict[str, Any] = {"address": cluster}
        elif not isinstance(cluster, str | os.PathLike):
            raise TypeError(
                f"cluster must be a Dask client, a cluster or a string, not {cluster!r}"
            )
        elif Path(cluster).is_file():
            target = {"scheduler_file": os.fspath(cluster)}
        else:
            raise ClusterError(f"{cluster} is neither a scheduler file nor tcp://HOST:PORT")
        try:
            return distributed.Client(**target, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach the cluster {cluster}: {error}") from error

    def workers(self) -> int:
        return len(self._client.nthreads())

    def open(self, shared: bytes) -> DaskQueue:
        return DaskQueue(self._client, shared)

    def close(self) -> None:
        if self._is_ours:
            self._client.close()
