"""`shapedex run`: its checks, its outputs and what it reuses."""

import json
import os
import shutil
from unittest import mock

from workshop import Workshop

HEAD = 'output = "out"\n[collection.models]\npaths = ["models"]\n'
PAPER = HEAD + '[recipe]\npreset = "paper"\n'
SWEEP = PAPER + "sweep.bandwidth-scale = { from = 0.2, to = 0.6, step = 0.2 }\n[eval]\n"


class JobTest(Workshop):
    def setUp(self) -> None:
        super().setUp()
        self.models = self.generate("models")

    def run_job(self, text: str, *words: str, status: int = 0) -> str:
        return self.shapedex("run", self.write("job.toml", text), *words, status=status).stderr

    def redone(self, *words: str) -> list[str]:
        tasks = self.printed("run", "job.toml", *words)
        return [task["task"] for task in tasks if task["status"] != "up to date"]

    def test_a_step_takes_a_part_and_filters(self) -> None:
        self.write_blocks("models/plate.obj", (0, 0, 0, 30, 20, 4), (50, 0, 0, 59, 5, 3))
        self.write_blocks("models/block.obj", (0, 0, 0, 5, 9, 3))
        self.run_job(
            HEAD
            + """parts = true
            [query]
            meshes = ["models/plate.obj#2"]
            fits = [3, 5, 9]
            size-within = "10%"
            output = "q.json"
            """
        )
        rows = json.loads((self.folder / "out/q.json").read_text())
        self.assertEqual({row["match"] for row in rows}, {"models/block.obj", "models/plate.obj#2"})

    def test_steps_give_what_the_commands_give(self) -> None:
        a, b = "models/ring/ring_000.off", "models/ring/ring_001.off"
        shutil.copy(self.folder / a, self.models / "ring/copy.off")
        self.write_blocks("old.obj", (0, 0, 0, 30, 20, 4))
        self.write_blocks("new.obj", (0, 0, 0, 31, 20, 4))
        self.write(
            "job.toml",
            PAPER
            + f"""
            [index.db]
            [neighbors]
            k = 3
            channels = ["R", "T"]
            metric = "l1"
            [query]
            meshes = ["{a}"]
            output = "q.json"
            [matrix]
            rerank = true
            [duplicates]
            allow = "scaled"
            [classify]
            meshes = ["{b}"]
            [match]
            meshes = ["{a}", "{b}"]
            samples = [20, 30]
            [diff]
            meshes = ["old.obj", "new.obj"]
            coloured = "diff.ply"
            [eval.own]
            macro = true
            [eval.fused]
            fuse = "out/matrix.npy"
            weights = [1, 0.5]
            [rank]
            k = 2
            """,
        )
        self.shapedex("run", "job.toml")
        self.shapedex("index", "models", "-o", "db", "--preset", "paper")
        for output, command in {
            "neighbors.csv": "neighbors db -k 3 --channels R,T --metric l1 --format csv",
            "q.json": f"query out/db.idx {a} --format json",
            "duplicates.csv": "duplicates db --allow scaled --format csv",
            "diff.csv": "diff old.obj new.obj --coloured diff.ply --format csv",
            "classify.csv": f"classify db {b} --format csv",
            "match.csv": f"match {a} {b} --samples 20,30 --format csv",
        }.items():
            expected = self.shapedex(*command.split()).stdout
            self.assertGreater(expected.count("\n"), 1)
            self.assertEqual((self.folder / "out" / output).read_text(), expected, output)
        self.shapedex("matrix", "db", "--rerank", "-o", "d.npy")
        self.shapedex("rank", "db", "-k", "2", "-o", "lists")
        for ours, theirs in (
            ("out/matrix.npy", "d.npy"),
            ("out/rank/copy", "lists/copy"),
            ("out/diff.ply", "diff.ply"),
        ):
            self.assertEqual((self.folder / ours).read_bytes(), (self.folder / theirs).read_bytes())
        for output, options in (("own", "--macro"), ("fused", "--fuse d.npy --weights 1,0.5")):
            expected_dcg = self.printed("eval", "db", *options.split())["dcg"]
            self.assertEqual(float(self.rows(f"out/{output}.csv")[0]["dcg"]), expected_dcg)
        self.assertEqual(self.redone(), [])

    def test_mistakes_are_named_before_any_work(self) -> None:
        for text, message in {
            "[eval]\nchanels = 'R'": "line 7: unknown key 'chanels'; did you mean 'channels'?",
            "[eval]\nsweep.size_weight = [1]": "line 7: unknown key 'size_weight'; did you mean",
            "[eval]\nswep.metric = ['l1']": "did you mean 'sweep'?",
            "[neighbours]": "line 6: unknown key 'neighbours'; did you mean 'neighbors'?",
            "contexts.sample = 9\n[eval]": "did you mean 'contexts.samples'?",
            "[eval]\ncollection = 'model'": "line 7: unknown collection 'model'; did you mean",
            "[eval]\nrecipe = 'papr'": "line 7: unknown recipe 'papr'; did you mean 'paper'?",
            "[eval]\nsweep.metric = ['l1',\n'l2']": "line 8: metric: 'l2' is not one of",
            "[eval]\nchannels = 'Q'": "line 6: eval: ",
            "[eval]\nlabels = 'no.cla'": "no.cla does not exist",
            "[eval]\nlabel-pattern = '('": "not a regular expression",
            "[eval]\nrerank = 'yes'": "line 7: rerank: expected true or false",
            "[eval]\nsweep.macro = [true]": "cannot vary",
            "[eval]\naverage-over = 'seed'": "line 7: unknown swept key 'seed'",
            "[neighbors]\nk = 0": "line 7: k: must be at least 1",
            "[eval]\nassume-unit = 'm'": "'assume-unit' needs 'size-weight'",
            "[neighbors]\noutput = '../x.csv'": "inside the job's output folder",
            "[neighbors.a]\n[eval.a]": "line 7: the output",
            "[neighbors]\noutput = 'report/n.csv'\n[report]": "report/n.csv lies in another",
            "[rank]\n[eval]\noutput = 'rank/e.csv'": "rank/e.csv lies in another",
            "[matrix]\noutput = 'd.bin'": "must end in .npy",
            "[duplicates]\ntolerance = '50%'": "line 7: tolerance: must be at most 10",
            "[neighbors]\nsweep.k = { from = 1, to = 1e8 }": "at most 10000",
            "[[eval]]": "expected a table",
            "[eval": "line 6: ",
            "": "no step",
        }.items():
            with self.subTest(text):
                self.assertIn(message, self.run_job(PAPER + text, status=2))
                self.assertFalse((self.folder / "out").exists())
        for setting, message in {
            "eval.main.metrik=l1": "--set eval.main.metrik=l1: unknown key 'metrik'",
            "eval.mian.metric=l1": "did you mean 'main'?",
            "evl.metric=l1": "did you mean 'eval'?",
            "threads": "expected KEY=VALUE",
        }.items():
            self.assertIn(message, self.run_job(PAPER + "[eval.main]", "--set", setting, status=2))

    def test_paths_start_at_the_file_and_overrides_at_the_shell(self) -> None:
        self.generate("other", 48)
        self.write(
            "jobs/j.toml",
            '[path]\nm = "../models"\n[collection]\npaths = "{m}"\n[eval]\npreset = "paper"\n'
            'sweep.channels = ["R", "S"]',
        )
        self.shapedex("run", "jobs/j.toml")
        self.assertEqual(
            [row["queries"] for row in self.rows("jobs/j-results/eval.csv")], ["36"] * 2
        )
        self.shapedex("run", "jobs/j.toml", "--set", "path.m=other", "--set", "eval.channels=T")
        self.assertEqual([row["queries"] for row in self.rows("jobs/j-results/eval.csv")], ["48"])

    def test_a_path_may_have_alternatives_and_an_override_may_add_a_table(self) -> None:
        job = '[path]\nm = ["absent", "~/models"]\n[collection]\npaths = "{m}"\n[index]'
        with mock.patch.dict(os.environ, HOME=str(self.folder)):
            self.run_job(job, "-o", "out", "--set", "recipe.preset=paper")
        index = self.printed("info", "out/index.idx")
        self.assertEqual((index["models"], index["recipe"]["name"]), (36, "paper"))

    def test_a_dry_run_gives_sizes_and_writes_nothing(self) -> None:
        self.write("job.toml", PAPER + "[index]\n[matrix]\noutput = 'd.matrix'")
        self.let_files_settle()  # A plan goes by their times alone.
        index, matrix = self.printed("run", "job.toml", "--dry-run")
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual((index["models"], matrix["pairs"]), (36, 36 * 36))
        self.assertEqual(len(self.redone()), 2)
        self.assertEqual(matrix["bytes"], (self.folder / "out/d.matrix").stat().st_size)
        self.assertEqual(self.redone("--dry-run"), [])
        (self.models / "ring/ring_000.off").unlink()
        self.assertEqual(len(self.redone("--dry-run")), 2)

    def test_only_what_an_input_bears_on_is_redone(self) -> None:
        labels = "".join(f"{f.name},{f.parent.name}\n" for f in sorted(self.models.glob("*/*")))
        self.write("l.csv", labels)
        self.run_job(PAPER + "[neighbors]\n[eval]\nlabels = 'l.csv'\n[report]")
        first = self.manifest()
        self.assertEqual(self.redone(), [])
        self.assertEqual(self.redone("--threads", "1"), [])
        self.write("l.csv", labels.replace(",ring", ",chair"))
        self.assertEqual(self.redone(), ["eval", "report"])
        self.assertNotEqual(self.manifest()["inputs"]["files"], first["inputs"]["files"])
        self.assertEqual(self.redone("--set", "neighbors.k=2"), ["neighbors", "report"])
        self.assertEqual(self.redone(), ["neighbors", "report"])
        (self.folder / "out/eval.csv").unlink()
        shutil.rmtree(self.folder / "out/report")
        self.assertEqual(self.redone(), ["eval", "report"])

        shutil.copy(self.models / "chair/chair_000.off", self.models / "ring/ring_000.off")
        self.assertEqual(len(self.redone()), 4)
        self.assertNotEqual(
            self.manifest()["inputs"]["collections"], first["inputs"]["collections"]
        )
        self.assertIn("0", [row["distance"] for row in self.rows("out/neighbors.csv")])

    def test_a_sweep_parses_each_mesh_once_and_grows_by_its_new_values(self) -> None:
        self.run_job(SWEEP)
        manifest = self.manifest()
        self.assertEqual(manifest["meshes_parsed"], 36)
        self.assertIn("CPU", " ".join(manifest["devices"]))
        self.assertIn(manifest["version"], self.shapedex("--version").stdout)
        self.assertIn(f"bandwidth = {0.142 * 0.2}", manifest["config"]["indexes"][0]["recipe"])
        self.assertGreater(sum(task["seconds"] for task in manifest["tasks"]), 0)
        rows = self.rows("out/eval.csv")
        self.assertEqual([row["bandwidth-scale"] for row in rows], ["0.2", "0.4", "0.6"])
        self.assertEqual(
            self.redone("--set", "recipe.sweep.bandwidth-scale.to=0.8"),
            ["index of models by paper bandwidth-scale=0.8", "eval bandwidth-scale=0.8", "eval"],
        )
        self.run_job(SWEEP, "-o", "tight", "--memory", "16M")
        self.assertEqual(self.manifest("tight")["meshes_parsed"], 3 * 36)
        self.assertEqual(self.rows("tight/eval.csv"), rows)

    def test_calibration_follows_its_collection(self) -> None:
        self.run_job(PAPER + "calibrate = 'models'\n[index]")
        self.assertEqual(self.manifest()["meshes_parsed"], 36)
        self.assertEqual(self.redone(), [])
        shutil.rmtree(self.models / "ring")
        self.shapedex("run", "job.toml")
        recipe = self.printed("info", "out/index.idx")["recipe"]["toml"]
        self.assertEqual(recipe, self.shapedex("calibrate", "models").stdout)

    def test_one_meshs_own_bandwidths_are_its_calibration(self) -> None:
        self.generate("one", 1, triangles=600)
        channel = (
            '[[channel]]\nname = "X"\naxes = [{ feature = "Nhat", level = 3, bandwidth = %s }]'
        )
        self.write("own.toml", channel % '"per-mesh"')
        self.write("draft.toml", channel % "1")
        self.shapedex("calibrate", "one", "--config", "draft.toml", "-o", "fitted.toml")
        densities = []
        for name in ("own", "fitted"):
            self.shapedex("index", "one", "--config", f"{name}.toml", "-o", f"{name}.idx")
            self.shapedex("export", f"{name}.idx", "-o", name)
            values = (self.folder / name / "channel_X.npy").read_bytes()[-4 * 512 :]
            densities.append(memoryview(values).cast("f").tolist())
        self.assertLess(sum(abs(a - b) for a, b in zip(*densities, strict=True)), 0.002)
        self.shapedex("verify", "own.idx")

    def test_no_file_of_the_users_is_lost(self) -> None:
        mine = self.write("out/eval.csv", "mine")
        self.assertIn("left alone", self.run_job(PAPER + "[index]\n[eval]", status=2))
        self.assertEqual(list(mine.parent.iterdir()), [mine])
        mine.unlink()
        self.shapedex("run", "job.toml")
        scores = mine.read_text()
        mine.write_text("edited")
        self.assertEqual(self.redone(), ["eval"])
        self.assertEqual(mine.read_text(), scores)
        self.assertEqual((self.folder / "out/eval.kept-1.csv").read_text(), "edited")
        self.shapedex("run", "job.toml", "--set", "collection.models.exclude=ring")
        self.assertEqual(self.printed("info", "out/index.idx")["models"], 33)
        self.assertEqual(self.printed("info", "out/index.kept-1.idx")["models"], 36)

    def test_a_broken_file_is_named_once_in_every_run(self) -> None:
        self.write("models/broken.off", "OFF\n3 1 0\n")
        for _ in range(2):
            self.assertEqual(self.run_job(SWEEP, status=3).count("broken.off"), 1)

    def test_a_failure_is_in_the_manifest_and_leaves_no_old_scores(self) -> None:
        self.run_job(PAPER + "[eval]")
        self.write("l.csv", "nobody,x\n")
        self.run_job(PAPER + "[eval]\nlabels = 'l.csv'", status=1)
        self.assertIn("'nobody' has no model", self.manifest()["error"])
        self.assertFalse((self.folder / "out/eval.csv").exists())

    def test_an_existing_index_and_matrix_are_only_read(self) -> None:
        self.shapedex("index", "models", "-o", "db", "--preset", "paper")
        self.shapedex("matrix", "db", "--channels", "S", "-o", "theirs.npy")
        self.run_job(
            'output = "out"\n[collection]\nindex = "db"\n[eval]\noutput = "e.json"\n'
            'cases = [{ name = "ours", channels = "S" },'
            '{ name = "theirs", matrix = "theirs.npy" }]'
        )
        ours, theirs = json.loads((self.folder / "out/e.json").read_text())
        self.assertEqual((ours["method"], ours["dcg"]), ("ours", theirs["dcg"]))
        self.shapedex("matrix", "db", "--channels", "R", "-o", "theirs.npy")
        self.assertEqual(self.redone(), ["eval theirs", "eval"])

    def test_a_job_says_what_each_matrix_holds_and_follows_its_names(self) -> None:
        self.shapedex("index", "models", "-o", "db", "--preset", "paper")
        self.shapedex("export", "db", "-o", "arrays")
        job = 'output = "out"\n[eval]\nmatrix = "arrays/keys.npy"\n'
        job += 'sweep.values = ["cosine", "euclidean"]\n'
        self.assertIn("which model each row is", self.run_job(job, status=2))
        self.assertFalse((self.folder / "out").exists())
        said = self.run_job(job + 'rows = "arrays/names.txt"')
        self.assertEqual(said.count("rows named by"), 1)
        for row in self.rows("out/eval.csv"):
            words = ["arrays/keys.npy", "--rows", "arrays/names.txt", "--values", row["values"]]
            self.assertEqual(float(row["dcg"]), self.printed("eval", *words)["dcg"])
        names = (self.folder / "arrays/names.txt").read_text().splitlines()
        self.write("arrays/keys.rows.txt", "\n".join(names))
        self.run_job(job)
        self.write("arrays/keys.rows.txt", "\n".join(names[1:] + names[:1]))
        self.assertEqual(len(self.redone()), 3)

    def test_a_folder_in_the_place_of_an_export_is_kept(self) -> None:
        self.run_job(PAPER + "[export]")
        shutil.rmtree(self.folder / "out/export")
        self.write("out/export/keys.npy", "mine")
        self.assertEqual(self.redone(), ["export"])
        self.assertEqual((self.folder / "out/export.kept-1/keys.npy").read_text(), "mine")

    def test_a_query_in_a_matrix_does_not_find_itself(self) -> None:
        self.shapedex("index", "models", "-o", "all", "--preset", "paper")
        self.shapedex("index", "models", "-o", "half", "--preset", "paper", "--shard", "0/2")
        self.shapedex("matrix", "half", "--against", "all", "-o", "d.npy")
        self.assertEqual(
            self.printed("eval", "d.npy"), self.printed("eval", "half", "--against", "all")
        )

    def test_pages_do_not_say_where_files_lie(self) -> None:
        self.write("bad.stl", "not a mesh")
        two = '"models/ring/ring_000.off", "models/ring/ring_001.off"'
        steps = f'[index.db]\n[match]\nmeshes = [{two}]\n[query]\nmeshes = ["bad.stl", {two}]\n'
        self.run_job(PAPER + steps + "[report]", status=3)
        index, chair = self.folder / "out/db.idx", self.models / "chair/chair_000.off"
        self.shapedex("eval", index, "--html", "scores.html")
        chair.unlink()
        self.shapedex("report", index, "-o", "gone.html", status=3)
        ring = self.models / "ring/ring_000.off"
        self.shapedex("query", index, chair, ring, "--html", "query.html", status=3)
        for page, name in {
            "out/report/index.html": '"ring_001.off"',
            "scores.html": '"db.idx"',
            "gone.html": '"models/chair/chair_000.off","no picture',
            "query.html": "cannot open chair_000.off: ",
        }.items():
            text = (self.folder / page).read_text()
            self.assertTrue(name in text and str(self.folder) not in text, page)

    def test_eval_compares_methods(self) -> None:
        self.shapedex("index", "models", "-o", "db", "--preset", "paper")
        self.shapedex("matrix", "db", "--channels", "S", "-o", "s.npy")
        first, second = self.printed("eval", "s.npy", "db", "--bootstrap", "200")
        self.assertAlmostEqual(first["ndcg"], -second["ndcg"])
        self.assertAlmostEqual(second["dcg_gain"], second["dcg"] - first["dcg"])
        self.assertLess(first["dcg_low"], first["dcg"])
        gains = self.printed("eval", "s.npy", "db", "--show", "gains")
        self.assertAlmostEqual(sum(row["dcg"] for row in gains) / 12, second["dcg_gain"])
        for table, rows in (("classes", 12), ("queries", 36), ("curve", 20)):
            self.assertEqual(len(self.printed("eval", "db", "--show", table)), rows)
        some = self.printed("eval", "db", "--show", "summary", "--label-pattern", "/(ring|chair)/")
        self.assertEqual((some[0]["queries"], some[0]["left_out"]), (6, 30))
