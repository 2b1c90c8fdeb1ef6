"""Duplicates on worker processes equal those of one process, also when a worker is killed."""

import shutil
import zipfile

import pytest
import trimesh
from support import generate
from test_cluster import client, sabotage, tasks_run  # noqa: F401

from shapedex import Index


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """Originals, and their copies: turned, scaled or mirrored, with some in an archive."""
    top = tmp_path_factory.mktemp("duplicates")
    originals = sorted(generate(top / "originals", 120, 1000).rglob("*.*"))
    (top / "copies").mkdir()
    turn = trimesh.transformations.rotation_matrix(1.1, [1, 2, 3], [4, 5, 6])
    with zipfile.ZipFile(top / "copies/kit.zip", "w") as archive:
        for number, path in enumerate(originals):
            mesh = trimesh.load(path).apply_transform(turn).apply_scale((1, 2, -1)[number % 3])
            if number % 4 == 0:
                archive.writestr(f"{number}.ply", mesh.export(file_type="ply"))
            else:
                mesh.export(top / f"copies/{number}.ply")
    shutil.copy(originals[0], top / "copies")
    gone = shutil.copy(originals[1], top / "copies")
    folders = {
        "all": [top / "originals", top / "copies"],
        "a": top / "originals",
        "b": top / "copies",
    }
    built = [Index.build(paths, top / f"{name}.idx") for name, paths in folders.items()]
    top.joinpath(gone).unlink()
    return built


def facts(found):
    return [(*pair[:-1], pair.transform.tobytes()) for pair in found], found.skipped


@pytest.mark.parametrize("is_across", [False, True])
def test_reading_and_checking_fan_out(client, tasks_run, indexes, is_across):  # noqa: F811
    index, against = indexes[1:] if is_across else (indexes[0], None)
    expected = index.duplicates(against)
    assert len(expected) > 120 and len(expected.skipped) == 1
    assert facts(index.duplicates(against, cluster=client)) == facts(expected)
    # Reading takes 15 tasks at most.
    assert tasks_run() > 20


def test_a_killed_worker_changes_nothing(client, indexes):  # noqa: F811
    victim = next(iter(client.scheduler_info()["workers"]))
    client.run(sabotage, "kill", workers=[victim])
    assert facts(indexes[0].duplicates(cluster=client)) == facts(indexes[0].duplicates())
    assert victim not in client.nthreads()
