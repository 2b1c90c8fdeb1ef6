"""Runs every shipped job on generated shapes, laid out like the collection that it is for."""

import shutil
from pathlib import Path

from workshop import ROOT, Workshop

CONFIGS = ROOT / "configs"


class ConfigsTest(Workshop):
    def run_config(self, name: str, *settings: str) -> None:
        words = [word for setting in settings for word in ("--set", setting)]
        self.shapedex("run", CONFIGS / f"{name}.toml", "-o", "out", *words)
        self.assertTrue((self.folder / "out/report/index.html").exists())

    def make_psb(self) -> None:
        """db/N/mID/mID.off, and a .cla file for each half."""
        number = 0
        for seed, half in enumerate(("train", "test")):
            classes = sorted(self.generate(half, 48, seed).iterdir())[:4]
            lines = ["PSB 1", "4 12"]
            for folder in classes:
                lines.append(f"{folder.name} 0 3")
                for file in sorted(folder.glob("*.off")):
                    self.write(f"psb/db/{number // 100}/m{number}/m{number}.off", file.read_text())
                    lines.append(str(number))
                    number += 1
            self.write(f"psb/classification/v1/base/{half}.cla", "\n".join(lines))

    def run_on_psb(self, name: str, *settings: str) -> None:
        self.make_psb()
        self.run_config(name, "path.psb=psb", *settings)

    def assert_scores(self, name: str, methods: int, queries: int = 12) -> list[dict[str, str]]:
        rows = self.rows(f"out/{name}.csv")
        self.assertEqual([int(row["queries"]) for row in rows], [queries] * methods)
        self.assertGreater(max(float(row["dcg"]) for row in rows), 0.7)
        return rows

    def profile(self, name: str, method: str, channel: str) -> list[float]:
        rows = self.rows(f"out/{name}.csv")
        own = [row for row in rows if (row["method"], row["channel"]) == (method, channel)]
        return [float(row["distance"]) for row in own]

    def test_each_job_has_a_test(self) -> None:
        for path in CONFIGS.rglob("*.toml"):
            if path.parent.name not in ("presets", "recipes"):
                self.assertTrue(hasattr(self, f"test_{path.stem.replace('-', '_')}"), path)

    def test_folder(self) -> None:
        models = self.generate("models", 12)
        shutil.copy(models / "ring/ring_000.off", models / "again.off")
        self.run_config("folder", "path.models=models")
        self.assertEqual(self.printed("info", "out/models.idx")["models"], 13)
        self.assertEqual(len(self.rows("out/neighbors.csv")), 130)
        self.assertEqual([row["kind"] for row in self.rows("out/duplicates.csv")], ["same bytes"])

    def test_leak_check(self) -> None:
        train, test = self.generate("train", 60, 1), self.generate("test", 12, 2)
        shutil.copy(train / "chair/chair_000.off", test / "leak.off")
        self.run_config("leak-check", "path.train=train", "path.test=test")
        leaks = [(row["a"], row["b"]) for row in self.rows("out/leaks.csv")]
        self.assertIn(("test/leak.off", "train/chair/chair_000.off"), leaks)
        clean = (self.folder / "out/leaks/clean.txt").read_text().splitlines()
        self.assertGreater(len(clean), 8)
        self.assertNotIn("test/leak.off", clean)
        for _ in ("when it is done anew", "and when it is up to date"):
            said = self.shapedex(
                "run", CONFIGS / "leak-check.toml", "-o", "again",
                "--set", "path.train=train", "--set", "path.test=test",
            )  # fmt: skip
            self.assertIn("1 of 13 test models have a copy", said.stderr.splitlines()[-1])

    def test_classes(self) -> None:
        self.generate("esb/group")
        pattern = "label-pattern=([^/]+)/[^/]+$"
        self.run_config("classes", "path.models=esb", f"eval.scores.{pattern}", f"report.{pattern}")
        self.assert_scores("scores", 4, 36)

    def test_modelnet(self) -> None:
        for seed, (split, models) in enumerate((("train", 24), ("test", 36))):
            for folder in self.generate(split, models, seed).iterdir():
                shutil.copytree(folder, self.folder / "net" / folder.name / split)
        self.run_config("modelnet", "path.models=net")
        self.assert_scores("test", 2, 36)
        self.assert_scores("test-in-train", 2, 36)

    def test_psb(self) -> None:
        self.run_on_psb("psb")
        self.assert_scores("train", 4)
        default = self.assert_scores("test", 4)[2]
        labels = Path("psb/classification/v1/base/test.cla")
        scores = self.printed("eval", "out/test.matrix", "--labels", labels)
        self.assertEqual(scores["dcg"], float(default["dcg"]))

    def test_psb_train(self) -> None:
        self.run_on_psb("psb-train")
        self.assert_scores("paper", 8)
        _, _, visible, _, default, _ = self.assert_scores("presets", 6)
        ablation = {(row["channels"], row["fold"]): row for row in self.rows("out/ablation.csv")}
        self.assertEqual(ablation["N,O,L,I", "0/1"]["dcg"], visible["dcg"])
        channels = {(row["channels"], row["fold"]): row for row in self.rows("out/channels.csv")}
        self.assertEqual(channels["N,O,L,H,I", "0/1"]["dcg"], default["dcg"])
        self.assertEqual(ablation["N", "1/2"]["queries"], "6")

    def test_per_mesh_bandwidth(self) -> None:
        self.run_on_psb("papers/per-mesh-bandwidth")
        self.assert_scores("scores", 6)
        self.assertIn('"per-mesh"', self.manifest()["config"]["indexes"][0]["recipe"])

    def test_bandwidth_sweep(self) -> None:
        self.run_on_psb("papers/bandwidth-sweep")
        self.assertEqual(self.assert_scores("scores", 30)[-1]["bandwidth-scale"], "2")

    def test_bandwidth_trial(self) -> None:
        self.run_on_psb("papers/bandwidth-trial", "recipe.random.sweep.seed.to=3")
        for row in self.assert_scores("scores", 3):
            self.assertEqual(row["trials"], "3")
            self.assertLessEqual(float(row["dcg_min"]), float(row["dcg"]))
        recipes = {index["recipe"] for index in self.manifest()["config"]["indexes"]}
        self.assertEqual(len(recipes), 3)

    def test_invariance(self) -> None:
        self.run_on_psb("papers/invariance")
        self.assertEqual([row["metric"] for row in self.rows("out/T.csv")], ["inv-l1"] * 4)

    def test_features(self) -> None:
        self.run_on_psb("papers/features")
        self.assert_scores("combinations", 7)
        self.assert_scores("features", 6)

    def test_context_terms(self) -> None:
        self.run_on_psb("papers/context-terms")
        self.assert_scores("scores", 4)

    def test_context_matching(self) -> None:
        self.run_on_psb("papers/context-matching")
        self.assert_scores("scores", 2)

    def test_context_samples(self) -> None:
        self.run_on_psb(
            "papers/context-samples",
            "sensitivity.costs.trials=1",
            "sensitivity.costs.levels=[25, 100]",
        )
        self.assert_scores("scores", 3)
        few, many = self.profile("costs", "hard", "contexts")
        self.assertGreater(few, many)

    def test_context_noise(self) -> None:
        self.run_config(
            "papers/context-noise",
            "sensitivity.noise.trials=1",
            "sensitivity.noise.levels=[0, 0.05]",
        )
        clean, noisy = self.profile("noise", "cylinder", "contexts")
        self.assertGreater(noisy, clean)

    def test_sensitivity(self) -> None:
        self.run_config("papers/sensitivity", "sensitivity.noise.trials=1")
        for name, channel, worst in (
            ("resolution", "R", 0),
            ("noise", "Nhat", -1),
            ("rotation", "Nhat", -1),
        ):
            narrow, wide = (
                self.profile(name, f"bandwidth-scale={scale}", channel) for scale in (0.2, 2)
            )
            self.assertGreater(narrow[worst], wide[worst], name)
            self.assertGreater(wide[worst], 2 * wide[-1 - worst], name)
