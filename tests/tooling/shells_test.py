"""The man page and the completions that the build makes, in the programs that read them."""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAPEDEX_BUILD", ROOT / "build"))
MANUAL = BUILD / "manual"

# What is typed before a tab, and the last word after it.
COMPLETIONS = {
    "neig": "neighbors",
    "query a.idx --dist": "--distinguish-mirrors",
    "query a.idx --format j": "json",
    "query a.idx --title index --rer": "--rerank",
    "index --pru": "--prune",
    "query --pru": "--pru",
    "index --preset vi": "visible",
    "sensitivity sp": "sphere",
    "query a.idx brack": "bracket.stl",
    "index --config rec": "recipe.toml",
    "index --threads rec": "rec",
}


def output_of(*words: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout + done.stderr


class ShellsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("bracket.stl", "recipe.toml"):
            (self.folder / name).touch()

    def check_on_a_terminal(self, shell: list[str], set_up: str) -> None:
        lines = [set_up, 'shapedex() { echo "<<${@: -1}>>"; }']
        lines += [f"shapedex {typed}\t" for typed in COMPLETIONS] + ["exit\n"]
        ours, theirs = pty.openpty()
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "xterm"}
        screen = b""
        command = ["setsid", "--ctty", "--wait", *shell]
        with subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.folder, env=environment
        ):
            os.close(theirs)
            os.write(ours, "\n".join(lines).encode())
            with contextlib.suppress(OSError):  # That is how a terminal ends.
                while chunk := os.read(ours, 4096):
                    screen += chunk
        os.close(ours)
        self.assertEqual(
            re.findall(r"<<([\w.-]+)>>", screen.decode()),
            list(COMPLETIONS.values()),
            screen.decode(),
        )

    def test_bash(self) -> None:
        self.check_on_a_terminal(["bash", "--norc", "-i"], f"source '{MANUAL}/shapedex.bash'")

    def test_zsh(self) -> None:
        shutil.copy(MANUAL / "shapedex.zsh", self.folder / "_shapedex")
        set_up = "fpath+=($PWD); autoload compinit; compinit -u -D"
        self.check_on_a_terminal(["zsh", "-f", "-i"], set_up)

    def test_fish(self) -> None:
        for typed, expected in COMPLETIONS.items():
            script = f"source '{MANUAL}/shapedex.fish'; complete -C 'shapedex {typed}'"
            offers = output_of("fish", "--no-config", "-c", script, folder=self.folder)
            self.assertEqual((offers.split() or typed.split()[-1:])[0], expected)

    def test_the_man_page_has_each_option_of_the_help(self) -> None:
        page = MANUAL / "shapedex.1"
        self.assertEqual(output_of("groff", "-man", "-ww", "-z", page), "")
        text = output_of("groff", "-man", "-Tascii", "-P-cbu", "-rLL=500n", page)
        sections = dict(re.findall(r"^   shapedex (\w+)(.*?)Example:", text, re.M | re.S))
        commands = re.findall(r"^  (\w+)  ", output_of(BUILD / "shapedex", "--help"), re.M)
        self.assertEqual(list(sections), commands)
        for name, section in sections.items():
            own = re.findall(
                r"^  (?:-\w,)?(--[\w-]+)", output_of(BUILD / "shapedex", name, "-h"), re.M
            )
            self.assertEqual(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", section, re.M), own[1:])
