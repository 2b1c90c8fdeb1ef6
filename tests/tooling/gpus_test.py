"""Which GPU architectures a build compiles for, with stand-ins for nvidia-smi and nvcc."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "cmake/GpuArchitectures.cmake"


def architectures(cards: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        known = "".join(f"compute_{number}\n" for number in (75, 80, 86, 90))
        for name, output in (("nvidia-smi", cards), ("nvcc", known)):
            Path(folder, name).write_text(f"#!/bin/sh\nprintf '{output}'\n")
            Path(folder, name).chmod(0o755)
        command = ["cmake", "-DCMAKE_CUDA_COMPILER=nvcc", *options, "-P", str(SCRIPT)]
        environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
        return subprocess.check_output(command, env=environment, text=True).split()[-1]


class GpusTest(unittest.TestCase):
    def test_a_local_build_takes_the_cards_own(self) -> None:
        self.assertEqual(architectures("9.0\n9.0\n"), "90")
        self.assertEqual(architectures("8.6\n7.5\n9.0\n"), "86;90")

    def test_without_a_card_that_nvcc_and_the_kernels_support_it_takes_the_oldest(self) -> None:
        for cards in ("", "No devices were found\n", "7.5\n", "12.0\n"):
            self.assertEqual(architectures(cards), "80")

    def test_a_package_takes_all(self) -> None:
        self.assertEqual(architectures("8.6\n", "-DSHAPEDEX_ALL_GPUS=ON"), "80-real;90")
