"""Python gives what the command gives, and refuses bad input."""

import gc
import inspect
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from support import assert_same_descriptors, assert_same_index, command, generate

import shapedex
from shapedex import DataError, FileError, Index, UsageError

CORNERS = np.array([[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 1]], dtype=float)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


@pytest.fixture
def chair(models):
    return models / "chair" / "chair_000.off"


def rows_of(found):
    return [(name, np.float32(distance)) for hits in found for name, distance in hits]


def printed_rows(*words):
    return [(row["match"], np.float32(row["distance"])) for row in command(*words)]


def test_an_index_equals_the_commands(index, models, tmp_path):
    command("index", models, "-o", tmp_path / "db")
    assert len(index) == 96
    assert index.roots == {"models": models}
    assert_same_index(index, Index.open(tmp_path / "db"))


def test_update_follows_the_files(tmp_path, caplog):
    folder = generate(tmp_path / "parts", 12)
    index = Index.build(folder, tmp_path / "db", preset="paper", exclude="vase")
    before = Index(index.path)
    assert len(index) == 11
    gone = index.names[0]
    (tmp_path / gone).unlink()
    (folder / "broken.off").write_text("OFF\n3 1 0\n0 0")

    summary = index.update()
    assert (summary.described, summary.missing, summary.pruned) == (1, [gone], 0)
    assert list(summary.skipped) == list(index.skipped) == ["parts/broken.off"]
    assert "skipped parts/broken.off" in caplog.text
    assert index.update(prune=True).pruned == 1
    assert gone not in index.names
    assert gone in before.names


def test_shards_merge_into_the_whole(index, models, tmp_path):
    parts = [Index.build(models, tmp_path / f"part{i}", shard=(i, 3)) for i in range(3)]
    assert max(map(len, parts)) < len(index)
    assert_same_index(Index.merge([*parts[:2], parts[2].path], tmp_path / "all"), index)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, []),
        ({"k": 3, "metric": "l1"}, ["-k", 3, "--metric", "l1"]),
        ({"radius": 0.9}, ["--radius", 0.9]),
        ({"rerank": True}, ["--rerank"]),
        ({"channels": "N", "size_weight": 0.5}, ["--channels", "N", "--size-weight", 0.5]),
        ({"distinguish_mirrors": True}, ["--distinguish-mirrors"]),
    ],
)
def test_searches_equal_the_commands(index, others, chair, options, words):
    found = rows_of([index.query(chair, **options)])
    assert found == printed_rows("query", index.path, chair, *words) != []
    assert rows_of(index.neighbors(**options)) == printed_rows("neighbors", index.path, *words)
    assert rows_of(others.neighbors(against=index, **options)) == printed_rows(
        "neighbors", others.path, "--against", index.path, *words
    )


def test_many_queries_are_read_in_groups(index, models):
    paths = [models.parent / name for name in index.names]
    found = index.query(iter(paths * 6), k=1, memory=16 << 20)
    assert found.models.tolist() == list(range(len(index))) * 6
    assert not found.distances.any()
    assert len(index.query((paths[0], paths[1]))) == 2
    assert len(index.query([])) == 0


def test_neighbours_are_the_matrix_sorted(index, others, tmp_path):
    matrix = others.compare(index)
    models, distances = others.neighbors(4, against=index.path).dense()
    np.testing.assert_array_equal(models, matrix.argsort(kind="stable")[:, :4])
    np.testing.assert_array_equal(distances, np.sort(matrix)[:, :4])
    for options in ({}, {"rerank": True}):
        index.write_matrix(tmp_path / "d.npy", **options)
        np.testing.assert_array_equal(np.load(tmp_path / "d.npy"), index.compare(**options))
    with pytest.raises(UsageError, match="differ in length"):
        index.neighbors(radius=0.5).dense()


def test_results_are_not_copies_and_outlive_their_index(index):
    own = Index(index.path)
    found = own.neighbors(3)
    arrays = [own.compare(), found.distances, found.models, own.descriptors().keys]
    assert np.shares_memory(found.dense()[1], found.distances)
    assert np.shares_memory(found[5].distances, found.distances)
    copies = [array.copy() for array in arrays]
    del own, found
    gc.collect()
    index.compare(metric="l1")
    for array, copy in zip(arrays, copies, strict=True):
        assert not array.flags.owndata and array.flags.writeable
        np.testing.assert_array_equal(array, copy)


def test_scores_and_classes_equal_the_commands(index, chair):
    result = index.evaluate(rerank=True, channels=["N"])
    printed = command("eval", index.path, "--rerank", "--channels", "N", "--macro")
    assert (result.queries, result.classes) == (96, 12)
    for key, value in result.macro._asdict().items():
        assert value == pytest.approx(printed[key])
    assert result.plain_macro.dcg == pytest.approx(printed["plain_dcg"])
    (printed,) = command("classify", index.path, chair, "--method", "means")
    (found,) = index.classify(chair, method="means")
    assert (found.label, found.distance) == ("chair", pytest.approx(printed["distance"]))


def test_describe_gives_what_an_index_stores(index, models, tmp_path):
    stored = index.descriptors()
    assert_same_descriptors(shapedex.describe(models.parent / n for n in index.names), stored)
    index.export(tmp_path / "arrays")
    np.testing.assert_array_equal(np.load(tmp_path / "arrays/keys.npy"), stored.keys)
    np.testing.assert_array_equal(np.load(tmp_path / "arrays/channel_N.npy"), stored.channels["N"])
    assert list(shapedex.describe((CORNERS, FACES), preset="paper").channels) == ["R", "T", "S"]
    assert len(shapedex.describe([])) == 0


def test_every_form_of_a_mesh_is_the_same_mesh(tmp_path):
    solid = trimesh.Trimesh(CORNERS, FACES)
    solid.export(tmp_path / "solid.glb")
    solid.export(tmp_path / "solid.ply")
    forms = [
        solid,
        tmp_path / "solid.glb",
        str(tmp_path / "solid.ply"),
        (CORNERS.tolist(), FACES.tolist()),
        (np.asfortranarray(CORNERS, dtype=">f4"), FACES.astype(np.uint8)),
        (CORNERS.astype(int).repeat(2, axis=1)[:, ::2], FACES),
        shapedex.Mesh(CORNERS, FACES),
    ]
    expected = shapedex.describe((CORNERS, FACES))
    for form in forms:
        assert_same_descriptors(shapedex.describe(form), expected)
    mesh = shapedex.Mesh(solid)
    assert (mesh.triangles, mesh.extent, mesh.area) == (4, (3, 2, 1), pytest.approx(solid.area))


def test_match_recovers_a_similarity_as_the_command_does(models, tmp_path):
    a = trimesh.load(models / "pebble" / "pebble_000.off", process=False)
    move = trimesh.transformations.rotation_matrix(1.1, [1, 2, 3], [4, 5, 6])
    move[:3] *= 2
    b = a.copy().apply_transform(move)
    found = shapedex.match(a, b, samples=60)
    np.testing.assert_allclose(found.transform @ move, np.eye(4), atol=1e-3 * a.scale)
    assert found.points_a.shape == found.points_b.shape == (len(found.costs), 3)

    paths = [models / "chair" / name for name in ("chair_000.off", "chair_001.off")]
    printed = command("match", *paths, "--matching", "soft", "--gamma", "2,1,1")
    found = shapedex.match(*paths, matching="soft", gamma=(2, 1, 1))
    assert found.cost == pytest.approx(printed["cost"])
    np.testing.assert_allclose(found.transform, printed["transform"])


@pytest.mark.parametrize(
    ("mesh", "error", "text"),
    [
        ((CORNERS[:, :2], FACES), UsageError, r"vertices must have the shape \(n, 3\)"),
        ((CORNERS, FACES.ravel()), UsageError, "faces must have the shape"),
        ((CORNERS, [[0, 1, 2], [0, 1]]), UsageError, "faces must have the shape"),
        ((CORNERS, FACES.astype(float)), TypeError, "faces must be integers"),
        ((CORNERS.astype(complex), FACES), TypeError, "real numbers"),
        ((CORNERS, FACES + 1), DataError, "there are 4"),
        ((CORNERS, FACES - 1), DataError, "vertices -1"),
        ((CORNERS, FACES + 2**32), DataError, "there are 4"),
        ((CORNERS * np.nan, FACES), DataError, "nan"),
        ((CORNERS * 0, FACES), DataError, "zero area"),
        ((CORNERS, FACES[:0]), DataError, "no (faces|triangles)"),
        (None, TypeError, "not NoneType"),
        (CORNERS, TypeError, "not ndarray"),
        ("absent.stl", FileError, "absent.stl"),
        (__file__, DataError, "test_api.py"),
    ],
)
def test_a_bad_mesh_is_refused(index, mesh, error, text):
    for call in (shapedex.describe, index.query, lambda m: shapedex.match(m, (CORNERS, FACES))):
        with pytest.raises(error, match=text):
            call(mesh)


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"k": 0}, UsageError, "at least 1"),
        ({"k": -1}, UsageError, "k must be"),
        ({"k": 2.5}, TypeError, "k must be"),
        ({"radius": float("nan")}, UsageError, "radius"),
        ({"chanels": "N"}, TypeError, "unexpected keyword argument 'chanels'"),
        ({"channels": ["Z"]}, UsageError, "Z"),
        ({"metric": "l2"}, UsageError, "'inv-l1', 'l1'"),
        ({"rerank": "False"}, TypeError, "True or False"),
        ({"memory": 5}, UsageError, "at least 16M"),
        ({"progress": 5}, TypeError, "callable"),
        ({"against": "absent.idx"}, shapedex.Error, "absent.idx"),
    ],
)
def test_a_bad_option_is_refused(index, options, error, text):
    with pytest.raises(error, match=text):
        index.neighbors(**options)


def test_outputs_leave_other_files_alone(index, models, tmp_path):
    precious = tmp_path / "precious.npy"
    precious.write_text("mine")
    for call in (
        lambda: index.write_matrix(precious),
        lambda: index.export(tmp_path),
        lambda: Index.build(models, tmp_path),
    ):
        with pytest.raises(UsageError, match="left alone"):
            call()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_names_need_not_be_utf8(chair, tmp_path):
    name = os.fsdecode(b"parts/caf\xe9.off")
    (tmp_path / "parts").mkdir()
    shutil.copy(chair, tmp_path / name)
    index = Index.build(tmp_path / "parts", tmp_path / "db")
    assert index.query(tmp_path / name).names == [name]
    with pytest.raises(FileError, match="caf"):
        index.query(tmp_path / (name + ".stl"))


def test_an_index_and_an_error_can_be_pickled(index):
    assert pickle.loads(pickle.dumps(index)).names == index.names
    assert isinstance(pickle.loads(pickle.dumps(FileError("x"))), OSError)


def test_the_package_is_documented_and_typed():
    for name in set(shapedex.__all__) - {"MeshLike"}:
        assert inspect.getdoc(getattr(shapedex, name)), name
    for name, member in inspect.getmembers(Index):
        assert name.startswith("_") or inspect.getdoc(member), name
    package = Path(shapedex.__file__).parent
    assert (package / "py.typed").exists()
    assert "def query(" in (package / "_core.pyi").read_text()


def test_the_package_runs_the_command():
    def run(*words):
        line = [sys.executable, "-m", "shapedex", *words]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    assert run("--version").stdout == f"shapedex {shapedex.__version__}\n"
    assert run("index").returncode == 2
