"""Adds a GLB file, and a COLLADA file for the worker program, to a folder and to its models/."""

import logging
import sys
from pathlib import Path

import trimesh

logging.disable()  # trimesh laments that SciPy is missing, and does without.
folder = Path(sys.argv[1])
(folder / "models/formats").mkdir()
for name, thickness in (("ring.glb", 0.5), ("ring.dae", 0.2)):
    for place in (folder, folder / "models/formats"):
        trimesh.creation.torus(2, thickness).export(place / name)
