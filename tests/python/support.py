"""What the Python tests share. CTest puts the build folder on PATH, and its package on the path."""

import json
import subprocess

import numpy as np
from distributed import LocalCluster


def generate(folder, models, triangles=300, seed=1):
    words = ["shapedex-shapes", folder, models, triangles, seed]
    subprocess.run(list(map(str, words)), check=True)
    return folder


def command(*words):
    """What the command prints as JSON."""
    line = ["shapedex", *map(str, words), "--format", "json"]
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


def loopback_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def assert_same_descriptors(found, expected):
    assert found.channels.keys() == expected.channels.keys()
    for name, values in expected.channels.items():
        np.testing.assert_array_equal(found.channels[name], values)
    np.testing.assert_array_equal(found.poses, expected.poses)


def assert_same_index(found, expected):
    assert found.names == expected.names
    assert found.skipped == expected.skipped
    assert_same_descriptors(found.descriptors(), expected.descriptors())


def assert_same_lists(found, expected):
    for part in ("offsets", "models", "distances"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
