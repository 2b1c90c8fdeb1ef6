"""Measures the reading of STEP files.

speed FOLDER     beside cascadio (from PyPI), on one core and at the same deflection
assembly         generated assemblies of one pin
pairs FOLDER     whether each STEP file finds, and is grouped with, the STL of its name
"""

import argparse
import csv
import json
import math
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from runner import BUILD, run

ASSEMBLY = Path(__file__).resolve().parent.parent / "tests/mesh/cad/assembly.step"
DEFLECTION, ANGLE = 1e-3, 0.5  # As in host/mesh/cad/occt/mesher.cpp.


def with_ending(folder: Path, *endings: str) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in endings)


def convert(file: Path, deflection: float, work: Path) -> tuple[float, int]:
    """cascadio's CPU seconds, and the triangles of its distinct meshes."""
    import cascadio

    out = work / "out.glb"
    start = time.process_time()
    cascadio.step_to_glb(str(file), str(out), deflection, ANGLE, use_parallel=False)
    seconds = time.process_time() - start
    glb = out.read_bytes()
    scene = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    lists = [part["indices"] for mesh in scene["meshes"] for part in mesh["primitives"]]
    return seconds, sum(scene["accessors"][number]["count"] for number in lists) // 3


def speed(folder: Path, every: int, work: Path) -> None:
    files = with_ending(folder, ".step", ".stp")[::every]
    peer_seconds, peer_triangles, triangles = 0.0, 0, 0
    for file in files:
        info = json.loads(run("info", file, "--format", "json").out)
        # The whole file's diagonal, which for several solids asks less of cascadio.
        diagonal = math.hypot(*info["extent"]) * 1000 * info["metres_per_unit"]
        seconds, count = convert(file, DEFLECTION * diagonal, work)
        peer_seconds += seconds
        peer_triangles += count
        triangles += info["triangles"]
    copies = work / "files"
    copies.mkdir()
    for number, file in enumerate(files):
        (copies / f"{number}.step").write_bytes(file.read_bytes())
    own = run("index", copies, "-o", work / "db", "--threads", 1)
    print(f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")
    print(f"shapedex index: {own.cpu_seconds:.2f} CPU s, {triangles} triangles")
    print(f"cascadio:       {peer_seconds:.2f} CPU s, {peer_triangles} triangles")


def with_more_pins(count: int) -> str:
    """The tests' assembly, in which #5 and #10 are the whole, and #62 and #67 the pin."""
    lines, axes = [], ""
    for i in range(count):
        n = 1000 + 10 * i
        axes += f"#{n + 1},"
        lines += [
            f"#{n}=CARTESIAN_POINT('',({6 * (i % 100)}.,{60 + 6 * (i // 100)}.,0.));",
            f"#{n + 1}=AXIS2_PLACEMENT_3D('',#{n},#13,#14);",
            f"#{n + 2}=ITEM_DEFINED_TRANSFORMATION('','',#11,#{n + 1});",
            f"#{n + 3}=(REPRESENTATION_RELATIONSHIP('','',#67,#10)"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{n + 2})"
            "SHAPE_REPRESENTATION_RELATIONSHIP());",
            f"#{n + 4}=NEXT_ASSEMBLY_USAGE_OCCURRENCE('{n}','','',#5,#62,$);",
            f"#{n + 5}=PRODUCT_DEFINITION_SHAPE('','',#{n + 4});",
            f"#{n + 6}=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{n + 3},#{n + 5});",
        ]
    text = ASSEMBLY.read_text().replace("(#11,#15,", f"({axes}#11,#15,")
    return text.replace("ENDSEC;\nEND-", "\n".join(lines) + "\nENDSEC;\nEND-")


def assembly(work: Path) -> None:
    for instances in (5_000, 50_000):
        file = work / f"{instances}.step"
        file.write_text(with_more_pins(instances - 5))
        read = run("info", file, "--format", "json")
        triangles = json.loads(read.out)["triangles"]
        index = run("index", file, "-o", work / f"{instances}.idx", "--parts")
        print(
            f"{instances} instances, {triangles} triangles: info {read.cpu_seconds:.2f} CPU s, "
            f"index --parts {index.cpu_seconds:.2f} CPU s"
        )
    print(f"cascadio, 5000 instances: {convert(work / '5000.step', 0.011, work)[0]:.2f} CPU s")


def pairs(folder: Path, work: Path) -> None:
    def rows(*words: str | int | Path) -> list[dict[str, str]]:
        return list(csv.DictReader(run(*words, "--format", "csv").out.splitlines()))

    def name(path: Path) -> str:
        return str(path.relative_to(folder.parent))

    index = work / "db"
    subprocess.run([BUILD / "shapedex", "index", folder, "-o", index], check=False)
    near = {(row["query"], row["match"]) for row in rows("neighbors", index, "-k", 3)}
    found = rows("duplicates", index)
    groups = {row[side]: row["group"] for row in found for side in "ab" if row["group"]}
    gaps = {frozenset((row["a"], row["b"])): row["gap"] for row in found}
    meshes = with_ending(folder, ".stl")
    named = nearest = grouped = 0
    for file in with_ending(folder, ".step", ".stp"):
        own = name(file)
        alike = [name(mesh) for mesh in meshes if mesh.stem == file.stem]
        alike = [other for other in alike if other.split("/")[1] == own.split("/")[1]] or alike
        if not alike:
            continue
        named += 1
        nearest += any((own, other) in near for other in alike)
        if own in groups and any(groups.get(other) == groups[own] for other in alike):
            grouped += 1
        else:
            print(f"not grouped: {own}, gap {gaps.get(frozenset((own, alike[0])), 'not listed')}")
    print(f"{named} have an STL: {nearest} among their three nearest, {grouped} in their group")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["speed", "assembly", "pairs"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--every", type=int, default=1, help="time only every nth file")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if given.part == "speed":
            speed(given.folder, given.every, Path(work))
        elif given.part == "assembly":
            assembly(Path(work))
        else:
            pairs(given.folder.resolve(), Path(work))


if __name__ == "__main__":
    main()
