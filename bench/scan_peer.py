"""Open3D's FPFH, RANSAC and ICP on the pairs that `shapedex-bench-tools scans ... match write` left
in a folder, scored as that tool scores its own fits.

Usage: scan_peer.py FOLDER [VOXELS_PER_DIAGONAL]

Open3D is also told where the camera stood, to orient its normals. Times are CPU seconds on one
thread, and leave out reading the files.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import open3d as o3d

registration = o3d.pipelines.registration


def features_of(cloud: Any, voxel: float) -> Any:
    search = o3d.geometry.KDTreeSearchParamHybrid(radius=5 * voxel, max_nn=100)
    return registration.compute_fpfh_feature(cloud, search)


def register(mesh: Any, scan: Any, camera: Any, voxels: float) -> Any:
    """Returns the matrix that takes the scan onto the mesh."""
    voxel = np.linalg.norm(mesh.get_max_bound() - mesh.get_min_bound()) / voxels
    model = mesh.sample_points_uniformly(30_000, use_triangle_normal=True)
    target = model.voxel_down_sample(voxel).normalize_normals()
    source = scan.voxel_down_sample(voxel)
    source.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(radius=2 * voxel, max_nn=30))
    source.orient_normals_towards_camera_location(camera)
    transform = registration.registration_ransac_based_on_feature_matching(
        source,
        target,
        features_of(source, voxel),
        features_of(target, voxel),
        True,
        1.5 * voxel,
        registration.TransformationEstimationPointToPoint(False),
        3,
        [
            registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            registration.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ],
        registration.RANSACConvergenceCriteria(100_000, 0.999),
    ).transformation
    to_plane = registration.TransformationEstimationPointToPlane()
    for points, reach in ((source, 1.5 * voxel), (scan, 0.4 * voxel)):
        fit = registration.registration_icp(points, model, reach, transform, to_plane)
        transform = fit.transformation
    return transform


def main() -> None:
    voxels = float(sys.argv[2]) if len(sys.argv) > 2 else 50
    o3d.utility.random.seed(1)
    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
    seconds, near, near_everywhere = [], [], []
    for path in sorted(Path(sys.argv[1]).glob("pair*.off")):
        mesh = o3d.io.read_triangle_mesh(str(path))
        scan = o3d.io.read_point_cloud(str(path.with_suffix(".xyz")))
        truth = np.loadtxt(path.with_suffix(".exact"))
        noise, camera, exact = truth[0, 0], truth[1], truth[2:]
        start = time.process_time()
        transform = register(mesh, scan, camera, voxels)
        seconds.append(time.process_time() - start)
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(o3d.t.geometry.TriangleMesh.from_legacy(mesh))
        moved = exact @ transform[:3, :3].T + transform[:3, 3]
        distances = scene.compute_distance(moved.astype(np.float32)).numpy() / noise
        near.append(np.sqrt(np.mean(distances**2)) <= 3)
        near_everywhere.append(distances.max() <= 3)
    print(
        f"{len(seconds)} scans; CPU seconds each: median {np.median(seconds):.3f}, "
        f"mean {np.mean(seconds):.3f}, most {max(seconds):.3f}\n"
        f"within three times the noise: {np.mean(near):.1%} as a root mean square, "
        f"{np.mean(near_everywhere):.1%} everywhere"
    )


if __name__ == "__main__":
    main()
