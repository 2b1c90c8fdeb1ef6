"""Parts, sizes and filters, as the command has them."""

import shutil

import pytest
import trimesh
from distributed import Client
from support import assert_same_index, command, loopback_cluster

from shapedex import Index, UsageError


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts") / "library"
    folder.mkdir()
    box, cone = trimesh.creation.box([90, 50, 30]), trimesh.creation.cone(10, 40)
    box.export(folder / "box.stl")
    shutil.copy(folder / "box.stl", folder / "box_again.stl")
    cones = [cone.copy().apply_translation([x, 0, 0]) for x in (100, 200, 300)]
    trimesh.util.concatenate([box, *cones]).export(folder / "plate.stl")
    cone.export(folder / "cone.stl")
    return folder


@pytest.fixture(scope="module")
def parts(library):
    return Index.build(library, library.with_suffix(".idx"), parts=True)


def test_a_part_has_a_place_and_a_size(parts):
    assert (len(parts), parts.part_names) == (4, ("library/plate.stl#1", "library/plate.stl#2"))
    assert parts.place_of("library/plate.stl#2")[:2] == ("library/plate.stl", 3)
    assert parts.place_of(0) is None
    assert parts.size_of("library/box.stl").sides == pytest.approx((90, 50, 30))
    assert parts.size_of(4).volume == pytest.approx(135_000)
    assert parts.neighbors(1)[5].names == ["library/cone.stl"]


def test_an_assembly_asks_about_each_part(parts, library):
    found = parts.query_parts(library / "plate.stl", 1, exclude="plate.*", fold_copies=True)
    words = ["--parts", "-k", 1, "--exclude", "plate.*", "--fold-copies"]
    rows = command("query", parts.path, library / "plate.stl", *words)
    assert [(query, *hits.names, *hits.copies) for query, hits in found.items()] == [
        (row["query"], row["match"], row["copies"]) for row in rows
    ]
    assert [row["copies"] for row in rows] == [2, 1]


def test_filters_take_pythons_values(parts, library):
    cones = {"library/cone.stl", "library/plate.stl#2"}
    assert set(parts.query(library / "box.stl", fits=(45, 45, 45)).names) == cones
    assert set(parts.query(library / "cone.stl", size_within=0.1).names) == cones
    assert len(parts.query(library / "box.stl", under=library / "plate.stl")) == 3
    with pytest.raises(UsageError, match="fits"):
        parts.query(library / "box.stl", fits=(45, 45, 0))


def test_a_cluster_stores_the_same_parts(parts, library, tmp_path):
    with loopback_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        other = Index.build(library, tmp_path / "other.idx", parts=True, cluster=client)
        hits = other.neighbors(2, cluster=client, exclude="box.*")
    assert_same_index(other, parts)
    assert [(other.size_of(i), other.place_of(i)) for i in range(6)] == [
        (parts.size_of(i), parts.place_of(i)) for i in range(6)
    ]
    assert (hits.models == parts.neighbors(2, exclude="box.*").models).all()
