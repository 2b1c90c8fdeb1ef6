"""Scans, from arrays and in jobs."""

import json

import numpy as np
import pytest
import trimesh
from support import generate

import shapedex

MOTION = trimesh.transformations.rotation_matrix(1.1, [1, 2, 3], [4, 5, 6])


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """An index with views, the name and path of a model, and the upper half of that in metres."""
    folder = generate(tmp_path_factory.mktemp("scans") / "models", 12)
    index = shapedex.Index.build(folder, folder.parent / "views.idx", views=True)
    name = next(name for name in index.names if "pebble" in name)
    points, _ = trimesh.sample.sample_surface(trimesh.load(folder.parent / name), 12_000, seed=1)
    half = points[points[:, 2] > np.median(points[:, 2])]
    return index, name, folder.parent / name, trimesh.transform_points(half, MOTION) / 1000


def test_a_scan_is_found_laid_and_compared(shelf):
    index, name, path, scan = shelf
    hits = index.query(scan, k=2, partial=True, scan_unit="m")
    assert hits.names[0] == name
    assert [fit.fits for fit in hits.fits] == [True, False]
    assert index.query([scan, scan], k=1, scan_unit="m")[1].fits[0].cost == hits.fits[0].cost

    fit = shapedex.match(path, scan, partial=True, unknown_scale=True)
    assert fit.scale == pytest.approx(1000, rel=1e-3)
    changes = shapedex.diff(path, scan, scan_unit="m")
    assert changes.regions == []
    for found in (hits.fits[0], fit, changes):
        np.testing.assert_allclose(
            found.transform[:3, :3] @ MOTION[:3, :3], 1000 * np.eye(3), atol=3
        )
    with pytest.raises(shapedex.DataError, match="check its unit"):
        shapedex.diff(path, scan * 5, scan_unit="m")
    with pytest.raises(shapedex.UsageError, match="metric"):
        index.query(scan, partial=True, rerank=True)


def test_a_job_indexes_views_and_asks_about_a_scan(shelf, tmp_path):
    index, name, _, scan = shelf
    np.savetxt(tmp_path / "scan.xyz", scan)
    (tmp_path / "job.toml").write_text(f"""
        [collection.models]
        paths = ["{index.path.parent / "models"}"]
        views = true

        [query.found]
        meshes = ["scan.xyz"]
        partial = true
        scan-unit = "m"
        format = "json"
    """)
    shapedex.run(tmp_path / "job.toml", {"output": str(tmp_path / "out")})
    rows = json.loads(next((tmp_path / "out").glob("*found*.json")).read_text())
    assert (rows[0]["match"], rows[0]["fits"]) == (name, True)
