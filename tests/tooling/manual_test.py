"""The manual's reference is current, and whatever points into the manual finds its place."""

import os
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAPEDEX_BUILD", ROOT / "build"))
FOLDERS = ("bench", "cmake", "configs", "docs", "host", "kernels", "scripts", "tests", "tools")
FILES = [*ROOT.glob("*.md"), *(f for name in FOLDERS for f in (ROOT / name).rglob("*"))]
PAGES = [file for file in FILES if file.suffix == ".md"]


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


class ManualTest(unittest.TestCase):
    def test_the_reference_of_commands_is_current(self) -> None:
        self.assertEqual(
            (ROOT / "docs/reference/commands.md").read_text(),
            (BUILD / "manual/commands.md").read_text(),
            "copy build/manual/commands.md to docs/reference/",
        )

    def test_each_link_has_a_target(self) -> None:
        broken = [
            f"{page}: {target}#{anchor}"
            for page in PAGES
            for target, anchor in links_of(page)
            if not target.exists() or (anchor and anchor not in anchors_of(target))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_links_to_each_page(self) -> None:
        linked = {target for target, _ in links_of(ROOT / "README.md")}
        self.assertEqual(set(ROOT.glob("docs/**/*.md")) - linked, set())

    def test_code_names_only_pages_that_exist(self) -> None:
        named = {
            (str(file), name.decode())
            for file in FILES
            if file.is_file() and file.suffix != ".pyc"
            for name in re.findall(rb"\bdocs/[\w/-]+\.md", file.read_bytes())
        }
        self.assertTrue(named)
        self.assertEqual([each for each in named if not (ROOT / each[1]).exists()], [])
