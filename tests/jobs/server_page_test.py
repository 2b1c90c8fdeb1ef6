"""The server's page, in headless Chromium."""

import shutil
import unittest

from browser import CHROMIUM, Browser
from serving import Server, write_scan
from workshop import Workshop

BASE = [(0, 0, 0, 60, 40, 4), (0, 0, 5, 10, 25, 20)]
ODD = "<img id=planted src=x onerror=alert(1)>'\"&.obj"

# Pixels of the last 3D view that are drawn, and that are strongly blue or red.
PIXELS = """(async () => {
    for (const _ of [0, 1]) await new Promise(requestAnimationFrame);
    const view = [...document.querySelectorAll('canvas')].at(-1);
    const canvas = new OffscreenCanvas(view.width, view.height).getContext('2d');
    canvas.drawImage(view, 0, 0);
    const { data } = canvas.getImageData(0, 0, view.width, view.height);
    const counts = { drawn: 0, blue: 0, red: 0 };
    for (let i = 0; i < data.length; i += 4) {
        counts.drawn += data[i] < 250;
        counts.blue += data[i + 2] > data[i] + 90;
        counts.red += data[i] > data[i + 2] + 60;
    }
    return counts;
})()"""


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class PageTest(Workshop):
    page: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def setUp(self) -> None:
        super().setUp()
        self.models = self.generate("models", 12)
        self.old = self.write_blocks("models/cad/old.obj", *BASE, (20, 30, 6, 23, 33, 8))
        self.write_blocks("models/cad/new.obj", *BASE, (48, 4, 6, 54, 10, 11))
        self.write(f"models/cad/{ODD}", self.old.read_text() + "# Saved again.\n")

    def open(self, *indexing: str) -> Browser:
        self.shapedex("index", "models", "-o", "db", *indexing)
        self.server = self.enterContext(Server(self.folder / "db"))
        self.page.resize(1200, 800)
        self.page.open(self.server.address)
        self.settle(".card")
        return self.page

    def settle(self, selector: str) -> None:
        """Waits for that element, and for all that is loading."""
        self.page.until(
            f"document.querySelector('{selector}') && !document.querySelector('[aria-busy]')"
        )

    def assert_sound(self) -> None:
        self.assertEqual(self.page.each("#planted, .absent, .failure"), [])
        self.assertNotRegex(self.page.each("main")[0], r"NaN|undefined|null|\[object")
        self.assertEqual(self.page.faults(f"http://127.0.0.1:{self.server.port}/"), [])
        self.page.resize(360, 700)
        self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)

    def type_into(self, name: str, text: str, condition: str) -> None:
        self.page.evaluate(f"document.querySelector('[name={name}]').select()")
        self.page.call("Input.insertText", text=text)
        self.page.until(f"{condition} && !document.querySelector('[aria-busy]')")

    def test_a_dropped_file_gets_verdicts_and_a_diff(self) -> None:
        shutil.copy(self.models / "cad/new.obj", self.models / "same.obj")
        page = self.open()
        page.drop(self.write("mine.obj", self.old.read_text()))
        self.settle(".conclusion.good")
        verdicts = page.each(".verdict .tag")
        self.assertEqual(verdicts[:3], ["A copy", "A changed version", "Similar"])
        self.assertEqual(page.each(".grid .card > .folder")[:2], ["models/cad/"] * 2)
        self.assertEqual(page.each(".grid .card > div > .tag"), ["+ 1 exact copy"] * 2)
        self.assertEqual(page.each(".copy"), ["models/cad/old.obj", "models/same.obj"])
        self.assertIn(f"You already have this: models/cad/{ODD}", page.each(".conclusion"))
        self.assertIn("60 × 40 × 20 mm", page.each(".subject")[0])
        before = page.evaluate(PIXELS)["drawn"]
        page.drag("canvas", 40)
        self.assertGreater(abs(page.evaluate(PIXELS)["drawn"] / before - 1), 0.01)

        page.click("Compare", ".grid .card:nth-child(2)")
        self.settle("dialog canvas")
        self.assertEqual(page.each("dialog .region b"), ["Added", "Removed"])
        self.assertGreater(min(page.evaluate(PIXELS).values()), 30)
        page.click("Close")
        self.type_into("under", "models/ring", "document.querySelectorAll('.verdict').length === 1")
        page.each(".grid .card", "click()")
        self.settle(".subject [title*=ring_000]")
        self.assert_sound()

    def test_a_part_is_found_on_a_plate_and_a_bad_file_is_explained(self) -> None:
        self.write_blocks("models/plate.obj", (0, 0, 0, 9, 20, 33), (50, 0, 0, 90, 30, 5))
        page = self.open("--parts")
        page.drop(self.write_blocks("block.obj", (0, 0, 0, 9, 20, 33)))
        self.settle(".conclusion.good")
        self.assertEqual(page.each(".verdict .tag")[0], "Contained in this file")
        self.assertRegex(page.each(".grid .name")[0], "^plate.obj#")
        self.assert_sound()
        page.drop(self.write("notes.txt", "No mesh."))
        self.settle(".failure")
        self.assertIn("notes.txt", page.each(".failure")[0])

    def test_a_scan_finds_its_model(self) -> None:
        page = self.open("--views")
        page.drop(write_scan(self.folder / "scan.xyz", *BASE, (48, 4, 6, 54, 10, 11)))
        self.settle(".conclusion.good")
        self.assertEqual(page.each(".conclusion"), ["The scan fits best: models/cad/new.obj"])
        page.click("Compare")
        self.settle("dialog canvas")
        self.assertEqual(page.each(".captions div"), ["A models/cad/new.obj", "B scan.xyz"])
        page.click("Close")
        self.assert_sound()

    def test_browsing(self) -> None:
        self.generate("models/more", 60, seed=2)
        page = self.open()
        self.assertEqual((page.each(".total"), len(page.each(".card"))), (["75 models"], 60))
        page.click("Next")
        page.until("document.querySelectorAll('.card').length === 15")
        for folder in ("models", "cad"):
            page.click(folder, ".below")
            page.until(f"document.querySelector('.trail')?.textContent.endsWith('{folder}')")
        self.assertEqual(page.each(".name"), [ODD, "new.obj", "old.obj"])
        self.type_into("words", "NEW", "document.querySelectorAll('.card').length === 1")
        page.click("3D")
        self.settle("dialog canvas")
        self.assertGreater(page.evaluate(PIXELS)["drawn"], 5000)
        page.click("Close")
        self.type_into("fits", "50x50x50", "document.querySelector('.empty')")
        self.assert_sound()

    def test_duplicates_are_reviewed_from_the_keyboard(self) -> None:
        chair = self.models / "chair/chair_000.off"
        copy = shutil.copy(chair, self.models / "copy.off")
        page = self.open()
        files = {file: file.read_bytes() for file in self.models.rglob("*.*")}
        page.click("Duplicates")
        self.settle(".current .card")
        redundant = self.shapedex("duplicates", "db", "--redundant").stdout
        self.assertCountEqual(
            page.download("Download").decode().splitlines(), redundant.splitlines()
        )
        self.assertEqual(page.each(".current .name"), ["chair_000.off", "copy.off"])
        page.press("Enter", " ")
        self.assertEqual(page.each(".kept .name"), ["copy.off"])
        self.assertEqual(page.each(".message"), ["One file of a group has to stay."])
        page.press("ArrowDown", "n")
        self.settle(".current [title$=off]")
        self.assertEqual(page.download("Download").decode(), f"{chair}\n")
        self.assertEqual(self.shapedex("duplicates", "db", "--redundant").stdout, f"{copy}\n")
        page.press("u")
        self.settle(".current [title$=obj]")
        self.assertEqual(self.shapedex("duplicates", "db", "--redundant").stdout, redundant)

        page.open(f"{self.server.address}&again#duplicates")
        self.settle(".current .card")
        self.assertEqual(page.each(".kept .name"), ["copy.off"])
        page.choose("Show", "Changed and other pairs")
        page.press("c")
        self.settle("dialog .region")
        page.click("Close")
        page.until("!document.querySelector('dialog')")
        page.press("n")
        self.settle(".current .empty")
        self.assert_sound()
        page.click("Not the same", "nav")
        self.settle(".members")
        self.assertIn("new.obj", page.each(".name"))
        self.assertEqual({file: file.read_bytes() for file in self.models.rglob("*.*")}, files)
