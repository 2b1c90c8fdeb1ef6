"""Reports, opened in headless Chromium."""

import csv
import io
import shutil
import tarfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import CHROMIUM, Browser
from workshop import Workshop

ODD_CLASS = '=1+1, "<b id=planted>" &amp;'
ODD_FILE = "=<img id=planted src=x onerror=document.title=1>'\",<!--<script>.off"

# How much of a picture is covered, and by how many shades.
INK = """(async () => {
    const image = document.images[0];
    await image.decode();
    const canvas = new OffscreenCanvas(128, 128).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const reds = canvas.getImageData(0, 0, 128, 128).data.filter((_, i) => i % 4 === 0);
    return [reds.filter((red) => red < 255).length / reds.length, new Set(reds).size];
})()"""

# For each half of the 3D view: its pixels that are drawn, that are blue and that are red.
HALVES = """(() => {
    const view = document.querySelector('canvas');
    const half = Math.floor(view.width / 2);
    const canvas = new OffscreenCanvas(view.width, view.height).getContext('2d');
    canvas.drawImage(view, 0, 0);
    return [0, half].map((left) => {
        const { data } = canvas.getImageData(left, 0, half, view.height);
        const counts = { drawn: 0, blue: 0, red: 0 };
        for (let i = 0; i < data.length; i += 4) {
            counts.drawn += data[i] < 250;
            counts.blue += data[i + 2] > data[i] + 60;
            counts.red += data[i] > data[i + 2] + 60;
        }
        return counts;
    });
})()"""

BASE = [(0, 0, 0, 60, 40, 4), (0, 0, 5, 10, 25, 20)]


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class ReportTest(Workshop):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        super().setUp()
        self.models = self.generate("models")

    def index(self, status: int = 0) -> None:
        self.shapedex("index", "models", "-o", "db", "--preset", "paper", status=status)

    def open(self, page: str) -> Browser:
        """Also visits each view, which must come up whole."""
        self.browser.open(self.folder / page)
        for title in reversed(self.browser.each("nav a")):
            self.browser.show(title)
            self.assertTrue(title.startswith(self.browser.each("h2")[0]))
            self.assertNotIn(0, self.browser.each("img", "naturalWidth"), title)
            self.assertNotRegex(
                self.browser.each("main", "innerHTML")[0], r"\b(NaN|undefined)\b(?![+/])"
            )
            self.assertEqual(self.browser.each("#planted"), [])
        self.assertEqual(self.browser.faults(), [])
        return self.browser

    def test_the_gallery_shows_what_neighbors_prints(self) -> None:
        self.index()
        self.shapedex("report", "db", "-o", "first", "-k", "4", "--classes")
        (self.folder / "first").rename(self.folder / "moved")
        page = self.open("moved/index.html")
        self.assertEqual(len(page.each(".strip")), 20)
        page.each(".pager button:last-child:enabled", "click()")
        self.assertEqual(len(page.each(".strip")), 16)

        page.search("/RING_001")
        name = "models/ring/ring_001.off"
        rows = [row for row in self.printed("neighbors", "db", "-k", "4") if row["query"] == name]
        self.assertEqual(page.each(".card", "title"), [name, *(row["match"] for row in rows)])
        self.assertEqual(
            page.each(".cards .card > :last-child"), [f"{row['distance']:.3f}" for row in rows]
        )
        self.assertEqual(len(page.each(".same")), sum("/ring/" in row["match"] for row in rows))
        page.each(".cards .card:first-child", "click()")
        self.assertEqual(page.each(".strip > .card", "title"), [rows[0]["match"]])
        page.search("no such model")
        self.assertEqual(page.each(".empty"), ["Nothing matches."])

        page.show("Scores")
        scores = self.printed("eval", "db")
        for shown, score in zip(page.each(".tiles b"), scores.values(), strict=True):
            self.assertAlmostEqual(float(shown[:-1]), 100 * score, delta=0.051)
        self.assertEqual(len(page.each(".eye")), 12)
        self.assertEqual(len(page.each(".map image")), 1)

    def test_folders_are_no_classes_and_copies_are_shown_unless_told_otherwise(self) -> None:
        shutil.copy(self.models / "chair/chair_000.off", self.models / "ring/copy.off")
        self.index()

        def views(name: str) -> list[str]:
            titles = self.open(name).each("nav a")
            return [title for title in titles if not title.startswith("Skipped")]

        self.shapedex("report", "db", "-o", "r.html")
        self.assertEqual(views("r.html"), ["Neighbours", "Duplicates"])
        self.assertEqual(self.browser.each(".class, .other"), [])
        self.browser.show("Duplicates")
        self.assertIn("models/ring/copy.off", self.browser.each(".card", "title"))
        self.shapedex("report", "db", "-o", "r.html", "--no-duplicates", "--label-pattern=(ring)_")
        self.assertEqual(views("r.html"), ["Neighbours", "Scores"])
        self.shapedex("report", "db", "-o", "r.html", "--duplicates", "--no-classes", "--classes")
        self.assertEqual(views("r.html"), ["Neighbours", "Duplicates"])
        for steps, expected in {
            "[report]": ["Neighbours", "Duplicates"],
            "[report]\nclasses = true\nduplicates = false": ["Neighbours", "Scores"],
            "[duplicates]\ntitle = 'Own'\n[report]\nk = 2": ["Neighbours", "Own"],
        }.items():
            job = self.write("job.toml", f'[collection]\nindex = "db"\n{steps}')
            self.shapedex("run", job, "-o", "out")
            self.assertEqual(views("out/report/index.html"), expected)

    def test_a_jobs_report_has_its_sweeps(self) -> None:
        job = self.write(
            "job.toml",
            '[collection]\npaths = "models"\n[recipe]\npreset = "paper"\n'
            'sweep.bandwidth-scale = [0.2, 1, 2]\n[eval]\nsweep.channels = ["R", "S"]\n'
            '[sensitivity]\nsolid = "cone"\nvary = "rotation"\ntrials = 1\n[report]',
        )
        self.shapedex("run", job, "-o", "out")
        self.shapedex("run", job, "-o", "out", "--set", "title=From the cache")
        page = self.open("out/report/index.html")
        self.assertEqual(page.evaluate("document.title"), "From the cache")
        self.assertEqual(page.each("polyline", "points.length"), [3] * 2 + [20] * 6)
        radii = page.each(".eye-grid circle:nth-of-type(2)", "r.baseVal.value")
        for radius, row in zip(radii, self.rows("out/eval.csv"), strict=True):
            self.assertAlmostEqual(radius / 50, float(row["dcg"]), places=4)
        self.assertEqual(len(page.each(".bars")), 12)
        saved = list(csv.DictReader(io.StringIO(page.download("CSV").decode())))
        for own, row in zip(saved, self.rows("out/eval.csv"), strict=True):
            self.assertAlmostEqual(float(own["DCG"]), float(row["dcg"]), places=6)
        self.assertIn(f" & {100 * float(saved[0]['DCG']):.1f} & ".encode(), page.download("LaTeX"))
        for drawing, element, number in (
            (".chart", "polyline", 2),
            (".eye-grid", "circle", 12),
            (".map", "image", 1),
        ):
            file = ElementTree.fromstring(page.download("SVG", f"{drawing} ~ .saving"))
            self.assertEqual(len(file.findall(f".//{{*}}{element}")), number)
        page.show("Sensitivity")
        self.assertEqual(page.each("h3"), ["Channel R", "Channel T"])

    def test_one_file_pages_stand_alone(self) -> None:
        chair = self.models / "chair/chair_000.off"
        shutil.copy(chair, self.models / "same.off")
        with tarfile.open(self.models / "pack.tar", "w") as archive:
            archive.add(self.write("inner.off", chair.read_text() + "\n"), "inner.off")
        self.index()
        self.shapedex("query", "db", chair, "-k", "3", "--show-copies", "--html", "query.html")
        self.shapedex("query", "db", chair, "-k", "3", "--html", "folded.html")
        pairs = self.printed("duplicates", "db", "--html", "duplicates.html")
        match = self.printed("match", chair, "models/chair/chair_001.off", "--html", "match.html")
        shutil.rmtree(self.models)

        self.assertEqual(self.open("folded.html").each(".tag"), ["+ 2 exact copies"])
        page = self.open("query.html")
        self.assertEqual(
            page.each(".cards .folder"), ["models/chair/", "models/pack.tar/", "models/"]
        )
        self.assertEqual(page.each(".cards .name"), ["chair_000.off", "inner.off", "same.off"])
        self.assertEqual(len(set(page.each("img", "src"))), 1)
        covered, shades = page.evaluate(INK)
        self.assertTrue(0.1 < covered < 0.8 and shades > 10, (covered, shades))
        page = self.open("duplicates.html")
        self.assertEqual(
            page.each(".card", "title"), [pairs[0]["a"], *(pair["b"] for pair in pairs)]
        )
        self.assertEqual(page.each(".tag")[1:], [pair["kind"] for pair in pairs])
        page = self.open("match.html")
        self.assertEqual(len(page.each(".link")), len(match["correspondences"]))
        self.assertEqual(page.each(".tiles b")[0], f"{match['cost']:.3f}")

    def write_revisions(self) -> tuple[Path, Path]:
        """The second has lost a small block, and has gained a larger one elsewhere."""
        return (
            self.write_blocks("parts/old.obj", *BASE, (20, 30, 6, 23, 33, 8)),
            self.write_blocks("parts/new<b id=planted>.obj", *BASE, (48, 4, 6, 54, 10, 11)),
        )

    def test_both_versions_of_a_diff_turn_together(self) -> None:
        found = self.printed("diff", *self.write_revisions(), "--html", "diff.html")
        shutil.rmtree(self.folder / "parts")
        page = self.open("diff.html")
        self.assertEqual([region["change"] for region in found["regions"]], ["added", "removed"])
        self.assertEqual(page.each(".region b"), ["Added", "Removed"])
        self.assertIn("7 mm", page.each(".gap-legend")[0])
        old, new = page.evaluate(HALVES)
        self.assertGreater(min(old["red"], new["blue"]), 100)
        self.assertEqual((old["blue"], new["red"]), (0, 0))

        page.drag("canvas", 60)
        turned = page.evaluate(HALVES)
        for before, after in zip((old, new), turned, strict=True):
            self.assertGreater(abs(after["drawn"] / before["drawn"] - 1), 0.01)
        page.each(".region:last-child", "click()")
        self.assertGreater(page.evaluate(HALVES)[0]["red"], 20 * old["red"])
        self.assertEqual(page.faults(), [])

    def test_a_pair_of_duplicates_opens_its_diff(self) -> None:
        self.write_revisions()
        self.shapedex("index", "parts", "-o", "db")
        self.shapedex("duplicates", "db", "--html", "duplicates.html")
        page = self.open("duplicates.html")
        self.assertEqual(page.each(".tag"), ["compared with", "changed"])
        page.each(".card[role=button]", "click()")
        self.assertEqual(sorted(page.each("dialog .region b")), ["Added", "Removed"])
        first, second = page.evaluate(HALVES)
        self.assertGreater(min(first["red"], second["blue"]), 50)
        self.assertEqual((page.each("#planted"), page.faults()), ([], []))

    def test_parts_are_drawn_by_themselves_and_have_dimensions(self) -> None:
        block = (0, 0, 0, 9, 20, 33)
        self.write_blocks("parts/plate.obj", block, (20, 0, 0, 29, 20, 33), (50, 0, 0, 90, 30, 5))
        self.shapedex("index", "parts", "-o", "db", "--parts")
        self.shapedex("query", "db", self.write_blocks("block.obj", block), "--html", "query.html")
        page = self.open("query.html")
        query, first, *others = page.each("img", "src")
        self.assertEqual((first, len({query, *others})), (query, 3))
        self.assertIn("33 × 20 × 9 mma part, 2 times", page.each(".cards .card")[0])
        self.shapedex("report", "db", "-o", "report.html")
        self.open("report.html")

    def test_a_leak_check_tells_test_from_training(self) -> None:
        self.index()
        shutil.copytree(self.models / "chair", self.folder / "test")
        self.shapedex("index", "test", "-o", "test.idx", "--preset", "paper")
        self.shapedex(
            "duplicates",
            "test.idx",
            "--against",
            "db",
            "--leak-check",
            "leaks",
            "--html",
            "leaks.html",
        )
        tags = self.open("leaks.html").each(".tag")
        self.assertEqual(tags, ["leaked test model", "training", "same bytes"] * 3)

    def test_a_wire_thinner_than_a_pixel_is_drawn(self) -> None:
        self.index()
        wire = self.write("wire.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n1 0.00001 0\n3 0 1 2\n")
        self.shapedex("query", "db", wire, "--html", "wire.html")
        self.assertGreater(self.open("wire.html").evaluate(INK)[0], 100 / 128**2)

    def test_names_stay_text(self) -> None:
        odd = (self.models / "ring").rename(self.models / ODD_CLASS)
        shutil.copy(odd / "ring_000.off", odd / ODD_FILE)
        shutil.copy(odd / "ring_001.off", odd / "\udcff.off")
        self.write("models/<i id=planted></script>.off", "broken")
        self.index(status=3)
        title = "</title></script><b id=planted>"
        self.shapedex("report", "db", "--classes", "--title", title, "-o", "all.html")
        page = self.open("all.html")
        self.assertEqual(page.evaluate("document.title"), title)
        page.choose("Class", ODD_CLASS)
        self.assertIn(ODD_FILE, page.each(".strip > .card .name"))
        page.show("Duplicates")
        self.assertIn(f"models/{ODD_CLASS}/{ODD_FILE}", page.each(".card", "title"))
        page.show("Scores")
        self.assertIn(ODD_CLASS, page.each("td"))
        saved = csv.reader(io.StringIO(page.download("CSV", ".classes").decode()))
        self.assertIn("'" + ODD_CLASS, [row[0] for row in saved])
        self.assertIn(
            rb'"\textless{}b id=planted\textgreater{}" \&amp; & ',
            page.download("LaTeX", ".classes"),
        )
        page.show("Skipped files")
        self.assertEqual(page.each("td")[0], "models/<i id=planted></script>.off")
        self.shapedex("match", odd / ODD_FILE, odd / "ring_001.off", "--html", "match.html")
        self.assertIn(ODD_FILE, self.open("match.html").each(".captions")[0])

        text = self.shapedex("eval", "db", "--show", "queries", "--format", "csv").stdout
        rows = {row["query"]: row["class"] for row in csv.DictReader(io.StringIO(text))}
        self.assertEqual(rows[f"models/{ODD_CLASS}/{ODD_FILE}"], "'" + ODD_CLASS)

    def test_a_model_whose_file_is_gone_is_listed(self) -> None:
        self.index()
        (self.models / "chair/chair_000.off").unlink()
        self.shapedex("report", "db", "-o", "report", status=3)
        self.browser.open(self.folder / "report/index.html")
        self.assertIn("No picture", self.browser.each("img.absent", "alt"))
        self.browser.show("Skipped files")
        self.assertIn("chair_000.off", self.browser.each("td")[0])

    def test_only_reports_are_replaced(self) -> None:
        self.index()
        mine = self.write("site/index.html", "mine")
        self.shapedex("report", "db", "-o", "site", status=2)
        self.assertEqual(self.shapedex("neighbors", "db", "--html", mine, status=2).stdout, "")
        self.assertEqual(mine.read_text(), "mine")
        self.shapedex("report", "db", "-o", "report")
        notes = self.write("report/notes.txt", "mine")
        self.shapedex("report", "db", "-o", "report", "-k", "2")
        self.assertEqual(notes.read_text(), "mine")
        self.assertEqual(len(list(self.folder.glob("report/pictures/*/*"))), 36)
        self.assertEqual(len(self.open("report/index.html").each(".card")), 20 * 3)
