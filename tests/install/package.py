"""The installed package reads every file, and finds a GLB, a COLLADA and a STEP file among them."""

import sys
from pathlib import Path

import shapedex

package = Path(shapedex.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "_core.pyi").exists() and (package / "py.typed").exists()
index = shapedex.Index.build("models", "package.idx")
assert (len(index), index.skipped) == (27, {})
for name in ("ring.glb", "ring.dae", "assembly.step"):
    assert list(index.query(name, k=1)) == [(f"models/formats/{name}", 0)]
