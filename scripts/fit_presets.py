"""Refits, in place, the projections of the preset `default` and the codebook of `shape-context`.

Both are fitted to generated shapes, which belong to no one: the first to lifelike ones, and the
second to random assemblies of boxes, whose parts vary more than those of the demo's families.
"""

import itertools
import math
import random
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FITTED = re.compile(r"^(?:codebook|projection) = \[\n.*?^\]\n", re.MULTILINE | re.DOTALL)
ASSEMBLIES = 1024
LIFELIKE_SHAPES = 10000
# Corners are numbered by their signs along x, y and z, as bits.
QUADS = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))

Point = list[float]


def box(rng: random.Random, size: float, centre: Point) -> list[Point]:
    """A block, a plate or a rod; some are tapered, and some turned."""
    sides = [size * math.exp(-2.5 * rng.random() ** 1.5) for _ in range(3)]
    taper = rng.choice((1, rng.random()))
    corners = [
        [
            x * sides[0],
            *(s * side * (taper if x > 0 else 1) for s, side in zip(yz, sides[1:], strict=True)),
        ]
        for x, *yz in itertools.product((-1, 1), repeat=3)
    ]
    for _ in range(rng.choice((0, 0, 1, 2))):
        i, j = rng.sample(range(3), 2)
        angle = rng.uniform(0, 2 * math.pi)
        cos, sin = math.cos(angle), math.sin(angle)
        for p in corners:
            p[i], p[j] = cos * p[i] - sin * p[j], sin * p[i] + cos * p[j]
    return [[a + b for a, b in zip(p, centre, strict=True)] for p in corners]


def assembly(rng: random.Random) -> list[Point]:
    """Each part grows from an earlier one. Most assemblies have a mirror plane."""
    corners = box(rng, 1, [0, 0, 0])
    mirrors = rng.choice(((), (1,), (1,), (1, 2)))
    for _ in range(rng.randrange(7)):
        first = 8 * rng.randrange(len(corners) // 8)
        ends, share = rng.sample(corners[first : first + 8], 2), rng.random()
        part = box(
            rng, rng.uniform(0.2, 1), [a + share * (b - a) for a, b in zip(*ends, strict=True)]
        )
        for axis in mirrors:
            part += [[-x if k == axis else x for k, x in enumerate(p)] for p in part]
        corners += part
    return corners


def obj_text(corners: list[Point]) -> str:
    lines = ["v " + " ".join(f"{x:.5f}" for x in p) for p in corners]
    for first in range(1, len(corners), 8):
        lines += ["f " + " ".join(str(first + k) for k in quad) for quad in QUADS]
    return "\n".join(lines) + "\n"


def refit(name: str, folder: str) -> None:
    """Replaces only the fitted lists, so that the preset keeps its comments."""
    preset = ROOT / f"configs/presets/{name}.toml"
    command = [str(ROOT / "build/shapedex"), "calibrate", folder, "--device=cpu"]
    output = subprocess.check_output([*command, "--config", str(preset)], text=True)
    fitted = iter(FITTED.findall(output))
    preset.write_text(FITTED.sub(lambda _: next(fitted), preset.read_text()))


def main() -> None:
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(ASSEMBLIES):
            Path(folder, f"{number}.obj").write_text(obj_text(assembly(rng)))
        refit("shape-context", folder)
    with tempfile.TemporaryDirectory() as folder:
        generator = str(ROOT / "build/shapedex-shapes")
        subprocess.run([generator, "--unrelated", folder, str(LIFELIKE_SHAPES)], check=True)
        refit("default", folder)


if __name__ == "__main__":
    main()
