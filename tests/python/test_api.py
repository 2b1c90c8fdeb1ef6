"""Python gives what the command gives, and refuses bad input."""

import gc
import inspect
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
import trimesh
from support import assert_same_descriptors, assert_same_index, command, generate, with_copies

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
    assert (len(result.per_query), len(result.per_class)) == (96, 12)
    for key, value in result.macro._asdict().items():
        assert value == pytest.approx(printed[key])
    assert result.plain_macro.dcg == pytest.approx(printed["plain_dcg"])
    (printed,) = command("classify", index.path, chair, "--method", "means")
    (found,) = index.classify(chair, method="means")
    assert (found.label, found.distance) == ("chair", pytest.approx(printed["distance"]))


def test_a_benchmarks_details_equal_the_commands(index, others, tmp_path):
    others.write_matrix(tmp_path / "l1.npy", against=index, metric="l1")
    options = {"against": index, "fold": (1, 2), "fuse": tmp_path / "l1.npy", "weights": [1, 3]}
    words = ["eval", others.path, "--against", index.path, "--fold", "1/2"]
    words += ["--fuse", tmp_path / "l1.npy", "--weights", "1,3", "--show"]
    found = others.evaluate(**options)
    assert found.left_out.unsampled + len(found.per_query) == len(others)
    assert [(row.name, row.label, row.scores.dcg) for row in found.per_query] == [
        (row["query"], row["class"], pytest.approx(row["dcg"]))
        for row in command(*words, "queries")
    ]
    assert [(row.label, row.queries, row.scores.map) for row in found.per_class] == [
        (row["class"], row["queries"], pytest.approx(row["map"]))
        for row in command(*words, "classes")
    ]
    curve = [row["precision"] for row in command(*words, "curve")]
    np.testing.assert_allclose(found.micro_precision, curve, rtol=1e-6)
    with pytest.raises(UsageError, match="one number"):
        others.evaluate(**options | {"weights": [1]})


def test_gains_and_intervals_equal_the_commands(index, tmp_path):
    matrix = tmp_path / "l1.npy"
    index.write_matrix(matrix, metric="l1")
    baseline = pickle.loads(pickle.dumps(shapedex.evaluate(matrix)))
    assert baseline.micro == index.evaluate(metric="l1").micro
    _, printed = command("eval", matrix, index.path, "--bootstrap", 200, "--macro")
    found = shapedex.evaluate(index.path)
    low, high = found.interval(macro=True, resamples=200)
    assert (low.ft, high.ft) == pytest.approx((printed["ft_low"], printed["ft_high"]))
    gain = found.gain_over(baseline)
    assert gain.macro.dcg == pytest.approx(printed["dcg_gain"]) != 0
    assert gain.interval(macro=True, resamples=200)[0].dcg == pytest.approx(printed["dcg_gain_low"])
    with pytest.raises(UsageError, match="same queries"):
        index.evaluate(sample=10).gain_over(baseline)
    with pytest.raises(TypeError, match="channels"):
        shapedex.evaluate(matrix, channels="N")


def test_embeddings_and_similarities_score_as_numpys_distances(index, tmp_path, caplog):
    order = np.random.default_rng(1).permutation(len(index))
    keys = index.descriptors().keys[order].astype(np.float16)
    names = tmp_path / "names.txt"
    names.write_text("\n".join(index.names[i] for i in order))
    wide = keys.astype(float)
    unit = wide / np.linalg.norm(wide, axis=1, keepdims=True)
    arrays = {"e": keys, "s": unit @ unit.T, "d": np.linalg.norm(wide[:, None] - wide, axis=2)}
    e, s, d = (tmp_path / f"{name}.npy" for name in arrays)
    for name, array in arrays.items():
        np.save(tmp_path / name, array)

    def scores(source, **options):
        return pytest.approx(shapedex.evaluate(source, rows=names, **options).micro, abs=1e-3)

    with caplog.at_level("INFO", "shapedex"):
        assert shapedex.evaluate(e, rows=[names], values="euclidean").micro == scores(d)
    assert f"rows named by {names}" in caplog.text
    cosine = shapedex.evaluate(e, rows=str(names), values="cosine")
    assert cosine.micro == scores(s, values="similarities")
    assert cosine.micro.dcg > 0.8
    fused = index.evaluate(fuse=[s, d], rows=names, values=["similarities", "distances"])
    assert fused.micro == scores(index, fuse=[e, e], values=["cosine", "euclidean"])
    words = ["--fuse", s, "--fuse", d, "--rows", names, "--values", "similarities,distances"]
    assert command("eval", index.path, *words)["dcg"] == pytest.approx(fused.micro.dcg)
    assert shapedex.rank(e, tmp_path / "lists", rows=names, values="cosine") == len(index)

    labels = tmp_path / "labels.csv"
    labels.write_text("".join(f"{n},{n.split('/')[1]}\n" for n in names.read_text().splitlines()))
    assert shapedex.evaluate(d, labels=labels, label_order=True).micro == scores(d)
    with pytest.raises(UsageError, match="which model each row is"):
        index.evaluate(fuse=d, labels=labels)
    with pytest.raises(DataError, match="values similarities"):
        shapedex.evaluate(s, rows=names)
    with pytest.raises(UsageError, match="not one of"):
        shapedex.evaluate(s, rows=names, values="l2")
    with pytest.raises(TypeError, match="a path"):
        shapedex.evaluate(s, rows=3)


def test_ranked_lists_equal_the_commands(index, tmp_path):
    assert shapedex.rank(index, tmp_path / "ours", 3, style="headed") == 96
    line = ["shapedex", "rank", index.path, "-o", tmp_path / "its", "-k3", "--style", "headed"]
    subprocess.run(line, check=True)
    assert subprocess.run(["diff", "-r", "ours", "its"], cwd=tmp_path, check=False).returncode == 0


def test_duplicates_equal_the_commands(tmp_path):
    index = Index.build(with_copies(tmp_path / "parts"), tmp_path / "db")
    found = index.duplicates()
    printed = command("duplicates", index.path)
    assert {pair.kind for pair in found} >= {"same bytes", "same geometry", "scaled"}
    for pair, row in zip(found, printed, strict=True):
        assert pair[:4] == (row["group"], row["a"], row["b"], row["kind"])
        np.testing.assert_allclose(pair.transform, row["transform"])
    groups = index.duplicates(allow_scaled=True).groups()
    assert len(groups) == len(found) > len(found.groups())

    original, copy = groups[0]
    lone = Index.build(tmp_path / copy, tmp_path / "lone")
    (pair,) = lone.duplicates(index, allow_scaled=True)
    assert (pair.a, pair.b) == (lone.names[0], original)
    (tmp_path / original).unlink()
    assert list(index.duplicates().skipped) == [original]
    with pytest.raises(UsageError, match="tolerance"):
        index.duplicates(tolerance=5)


def test_redundant_files_and_leaks_equal_the_commands(tmp_path):
    parts = with_copies(tmp_path / "parts")
    index = Index.build(parts, tmp_path / "db")
    paths = index.redundant(prefer="*_copy.*")
    line = ["shapedex", "duplicates", index.path, "--redundant", "--prefer", "*_copy.*"]
    assert list(map(str, paths)) == subprocess.check_output(line, text=True).splitlines()
    assert len(paths) > 8
    assert not [path for path in paths if "_copy" in path.name]
    assert index.duplicates(prefer="*_copy.*").redundant_bytes == sum(map(os.path.getsize, paths))

    test = generate(tmp_path / "test", 12, seed=2)
    download = shutil.copy(paths[0], test / "leak.off")
    assert "same bytes" in {pair.kind for pair in index.duplicates(download)}
    leaks = Index.build(test, tmp_path / "test.idx").leaks(index, tmp_path / "leaks")
    assert leaks.copies == ["test/leak.off"]
    assert leaks.summary.startswith("1 of 13 test models have a copy")
    assert (tmp_path / "leaks/clean.txt").read_text().splitlines() == leaks.clean


def test_a_diff_equals_the_commands(tmp_path):
    old, new = trimesh.creation.box((30, 20, 4)), trimesh.creation.box((30, 20, 4.5))
    new.apply_transform(trimesh.transformations.rotation_matrix(1.1, [1, 2, 3], [4, 5, 6]))
    found = shapedex.diff(old, new, coloured=tmp_path / "changes.glb")
    assert (found.gap, found.scale) == (pytest.approx(0.5, abs=0.01), 1)
    assert [region.change for region in found.regions] == ["added"]
    assert found.surfaces[1].gaps.max() == pytest.approx(0.5, abs=0.01)
    assert trimesh.load(tmp_path / "changes.glb", force="mesh").area * 1e6 > new.area  # Metres.

    paths = [tmp_path / "old.stl", tmp_path / "new.stl"]
    for mesh, path in zip((old, new), paths, strict=True):
        mesh.export(path)
    printed, found = command("diff", *paths), shapedex.diff(*paths)
    assert (found.gap, found.shared) == (printed["gap"], printed["shared"])
    np.testing.assert_allclose(found.transform, printed["transform"])


def test_a_job_runs_once(models, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text('[collection]\npaths = ["absent"]\n[neighbors]\nk = 1\n[report]\n')
    overrides = {"collection.paths": [models / "chair"], "neighbors.k": 2, "title": "true"}
    assert not shapedex.run(job, overrides, dry_run=True).manifest.exists()
    done = shapedex.run(job, overrides)
    (task,) = (task for task in done.tasks if task.name == "neighbors")
    assert len(task.outputs[0].read_text().splitlines()) == 1 + 8 * 2
    assert done.report.exists() and not task.reused
    assert all(task.reused for task in shapedex.run(job, overrides).tasks)
    with pytest.raises(UsageError, match="line 2"):
        shapedex.run(job)
    with pytest.raises(UsageError, match="the path is empty"):
        shapedex.run(job, {**overrides, "output": None})
    swept = {"neighbors": {"sweep": {"k": {"from": 1, "to": np.int64(2)}}}, "cluster": None}
    done = shapedex.run(job, {"collection.paths": [models / "chair"], **swept})
    assert sum(task.name.startswith("neighbors") for task in done.tasks) == 2


def test_a_generator_may_refill_its_arrays():
    def stretched(corners):
        for _ in range(20):
            corners[:, 0] *= 1.1
            yield corners, FACES

    expected = [(corners.copy(), faces) for corners, faces in stretched(CORNERS.copy())]
    found = shapedex.describe(stretched(CORNERS.copy()))
    assert_same_descriptors(found, shapedex.describe(expected))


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
    expected = shapedex.describe([(CORNERS, FACES)] * len(forms))
    assert_same_descriptors(shapedex.describe(forms), expected)
    for form in forms:
        np.testing.assert_array_equal(shapedex.describe(form).key, expected.keys[0])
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
    printed = command("match", *paths, "--matching", "soft", "--gamma", "2,0,1")
    found = shapedex.match(*paths, matching="soft", gamma=(2, 0, 1))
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
        (FACES, TypeError, "not ndarray"),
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


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"assume_unit": "m"}, ["--assume-unit", "m"]),
        ({"size_weight": -1}, ["--size-weight", "-1"]),
        ({"shortlist_by": "N"}, ["--shortlist-by", "N"]),
        ({"fuse_by": "raw"}, ["--fuse-by", "raw"]),
        ({"label_order": True}, ["--label-order"]),
        ({"fold": (3, 2)}, ["--fold", "3/2"]),
        ({"sample": 0}, ["--sample", "0"]),
        ({"gpu": -1}, ["--gpu", "-1"]),
    ],
)
def test_python_and_the_command_refuse_the_same(index, options, words):
    (keyword,) = options
    with pytest.raises(UsageError, match=keyword):
        index.evaluate(**options)
    line = ["shapedex", "eval", index.path, *words]
    refused = subprocess.run(line, capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and words[0] in refused.stderr


def test_python_and_the_command_take_the_same(index):
    options = {"gpu": np.int64(1), "threads": 0, "assume_unit": "mm", "channels": "N,O"}
    words = ["--gpu", 1, "--threads", 0, "--assume-unit", "mm", "--channels", "N,O"]
    assert rows_of(index.neighbors(**options)) == printed_rows("neighbors", index.path, *words)


def test_every_option_of_the_command_is_a_typed_keyword():
    arguments = {"help", "html", "title", "format", "against", "sizes", "show_copies"}
    usage = subprocess.check_output(["shapedex", "neighbors", "--help"], text=True)
    names = {name.replace("-", "_") for name in re.findall(r"^  (?:-h,)?--([\w-]+)", usage, re.M)}
    typed = shapedex.options.NeighborsOptions.__annotations__
    assert typed.keys() - {"progress", "shortlist_share"} == names - arguments
    assert typed["metric"] == Literal["inv-l1", "l1"] | None


def test_a_files_parts_are_read_and_measured(tmp_path):
    corners = np.array([[0, 0, 0], [4, 0, 0], [0, 3, 0], [0, 0, 2]])
    faces = np.array([[1, 3, 2], [1, 2, 4], [2, 3, 4], [3, 1, 4]])
    bodies = [corners, corners + 10, 2 * corners + 20]
    lines = [f"v {x} {y} {z}" for body in bodies for x, y, z in body]
    lines += [f"f {a} {b} {c}" for i in range(3) for a, b, c in faces + 4 * i]
    plate = tmp_path / "plate.obj"
    plate.write_text("\n".join(lines))
    large, small = shapedex.read_parts(plate)
    assert large[:3] == ("1", 1, (24, 23, 22))
    assert (small.label, small.copies) == ("2", 2)
    assert small.mesh.sides == pytest.approx((4, 3, 2), rel=1e-5)
    assert shapedex.Mesh(f"{plate}#1").volume == pytest.approx(32)
    assert shapedex.Mesh(corners, faces[:3] - 1).volume is None
    with pytest.raises(shapedex.DataError, match="its parts are '1', '2'"):
        shapedex.Mesh(f"{plate}#3")
