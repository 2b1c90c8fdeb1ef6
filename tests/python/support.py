"""What the Python tests share. CTest puts the build folder on PATH, and its package on the path."""

import json
import shutil
import subprocess

import numpy as np
import trimesh
from distributed import LocalCluster


def generate(folder, models, triangles=300, seed=1):
    words = ["shapedex-shapes", folder, models, triangles, seed]
    subprocess.run(list(map(str, words)), check=True)
    return folder


def with_copies(folder):
    """Gives each of 24 models a turned copy, a scaled one, or one of the same bytes."""
    turn = trimesh.transformations.rotation_matrix(1.1, [1, 2, 3], [4, 5, 6])
    for number, path in enumerate(sorted(generate(folder, 24).rglob("*.off"))):
        copy = path.with_stem(path.stem + "_copy")
        if number % 3 == 0:
            shutil.copy(path, copy)
        else:
            mesh = trimesh.load(path, process=False).apply_transform(turn)
            mesh.apply_scale(number % 3).export(copy.with_suffix(".ply"))
    return folder


def command(*words):
    """What the command prints as JSON."""
    line = ["shapedex", *map(str, words), "--format", "json"]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)


def loopback_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        # Even without a dashboard, Dask serves its health checks there.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def write_scheduler_file(cluster, folder):
    (folder / "scheduler.json").write_text(json.dumps({"address": cluster.scheduler_address}))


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
