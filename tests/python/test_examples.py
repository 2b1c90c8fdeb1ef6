"""Runs the examples in the README and the docs, each page in a folder of generated meshes.

- An `sh` block runs, and any status but 0 fails. Lines that `PASSED_OVER` finds do not run.
- A page's `python` blocks run as one script, in the place of the last one.
- A `toml`, `cpp` or `cmake` block is saved under the name that a comment on its first line gives,
  or else as the first TOML file that the next block names.
- Any other block is left alone, as is one below the line `<!-- not run: REASON -->`.

Meshes, indexes and matrices that an example reads are made up, unless the page makes them itself.
`template` has the folders and label files that are there.

A page with a `console` block is a guide, and gets nothing made up. It runs in one shell, from what
looks like a built checkout. Each command after a `$` must print the lines below it, where `...`
stands for any text and measurements may differ a little.
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import trimesh
from support import generate, loopback_cluster, write_scheduler_file

import shapedex

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(shutil.which("shapedex")).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
GUIDES = [page for page in PAGES if "```console" in page.read_text()]

# What builds, installs, benchmarks, needs a GPU or serves. scripts/check-packages has installing,
# and tests/jobs runs the papers' experiments.
PASSED_OVER = re.compile(
    r"^[^#\n]*?(?<![\w.-])(sudo |pip |venv |cpack |git |cmake --install |hyperfine |--device cuda"
    r"|scripts/|bench/|build/(?!shapedex |shapedex-shapes |guides/)|dask (scheduler|worker) "
    r"|configs/papers/).*",
    re.MULTILINE,
)
WORD = r"(?<![\w$/.*{}-])([\w.][\w./-]*\.(?:%s))(?![\w./])"

MEASUREMENT = r"(?<![\w.])-?\d+(?:\.\d+(?![\w.])|(?=%))"
# The device and the times.
VARYING_LINE = re.compile(r"^(device: |[\d.]+ s, ).*", re.MULTILINE)


def blocks_of(page):
    pattern = r"^(<!-- not run: [^\n]+ -->\n+)?```(\w*)\n(.*?)^```$"
    found = re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for excuse, language, code in found if language and not excuse]


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """Folders for the examples' names, with labels in both formats."""
    folder = tmp_path_factory.mktemp("template")
    models = generate(folder / "models", 48, 200)
    for name in ("new", "train", "test"):
        generate(folder / name, 36, 200, seed=len(name))
    for path in sorted(folder.glob("new/*/*.stl"))[:2]:
        shutil.copy(path, folder / "new")

    # Laid out as the Princeton Shape Benchmark is.
    classes = sorted(models.iterdir())
    cla = ["PSB 1", f"{len(classes)} 48"]
    csv = []
    for c, kind in enumerate(classes):
        cla.append(f"{kind.name} 0 4")
        for number, path in enumerate(sorted(kind.iterdir()), 4 * c):
            path = path.rename(kind / f"m{number}{path.suffix}")
            cla.append(str(number))
            csv.append(f"{path.name},{kind.name}")
    shutil.copytree(models, folder / "psb-train/db")
    (folder / "psb-train/classification").mkdir()
    for name in ("train.cla", "psb-train/classification/train.cla"):
        (folder / name).write_text("\n".join(cla) + "\n")
    (folder / "classes.csv").write_text("\n".join(csv) + "\n")
    shapedex.Index.build(models, tmp_path_factory.mktemp("index") / "db").path.rename(
        folder / ".db"
    )
    return folder


def make_up_inputs(code, folder, template):
    code = re.sub(r"#.*", "", code)
    for name in re.findall(WORD % "stl|obj|ply|off|glb|idx|matrix", code):
        path = folder / name
        is_output = re.search(rf"(-o|--aligned|--coloured|--lines) {re.escape(name)}", code)
        if path.exists() or is_output:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".matrix":
            shapedex.Index(template / ".db").write_matrix(path, labels=folder / "train.cla")
        elif path.suffix != ".idx":
            trimesh.load(template / "models/chair/m16.off").export(path)
        elif "import shapedex" not in code:
            shutil.copytree(template / ".db", path)


def name_of(language, code, later_blocks):
    if named := re.match(r"(?:#|//) (\S+\.\w+)\n", code):
        return named[1]
    commands = "".join(code for kind, code in later_blocks[:1] if kind == "sh")
    return next(iter(re.findall(WORD % language, commands)), None)


def shell_script(code):
    def pass_over(line):
        for script in re.findall(r"\b(?:scripts|bench|configs)/[\w./-]+", line[0]):
            assert (ROOT / script).exists(), line[0]
        return ":"

    return PASSED_OVER.sub(pass_over, code.replace("\\\n", " "))


def as_checkout(folder):
    """Returns the environment to work there in."""
    shutil.copytree(ROOT / "configs", folder / "configs")
    (folder / "tests").symlink_to(ROOT / "tests")
    (folder / "build").mkdir()
    for program in ("shapedex", "shapedex-shapes"):
        (folder / "build" / program).symlink_to(BUILD / program)
    stand_ins = Path(__file__).parent / "stand_ins"
    return os.environ | {
        "PATH": os.pathsep.join(
            [str(stand_ins), str(Path(sys.executable).parent), os.environ["PATH"]]
        ),
        "PYTHONPATH": os.pathsep.join([str(stand_ins), os.environ["PYTHONPATH"]]),
        "HOME": str(folder.parent),
        "CMAKE_PREFIX_PATH": str(folder.parent / "installed"),
        "TZ": "UTC",
    }


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks_of(p) and p not in GUIDES], ids=lambda page: page.name
)
def test_examples(page, template, tmp_path):
    folder = shutil.copytree(template, tmp_path / "work")
    environment = as_checkout(folder)

    def run(code, *line):
        make_up_inputs(code, folder, template)
        done = subprocess.run(
            line, cwd=folder, env=environment, input="", capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{code}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"

    blocks = blocks_of(page)
    scripts = [code for language, code in blocks if language == "python"]
    with ExitStack() as stack:
        if any(language == "cmake" for language, _ in blocks):
            run("", "cmake", "--install", BUILD, "--prefix", tmp_path / "installed")
        if any("SLURMCluster" in code for code in scripts):
            write_scheduler_file(stack.enter_context(loopback_cluster(1)), folder)
        for number, (language, code) in enumerate(blocks):
            if language == "sh":
                script = shell_script(code)
                run(script, "bash", "-e", "-o", "pipefail", "-c", script)
            elif language == "python" and code is scripts[-1]:
                (folder / "example.py").write_text("\n".join(scripts))
                run("\n".join(scripts), sys.executable, "example.py")
            elif language in ("toml", "cpp", "cmake"):
                assert language != "toml" or tomllib.loads(code)
                if name := name_of(language, code, blocks[number + 1 :]):
                    (folder / name).write_text(code)


def is_shown_by(shown, printed):
    def squeezed(text):
        return " ".join(VARYING_LINE.sub("", text).split())

    pieces = [re.split(MEASUREMENT, piece.strip()) for piece in squeezed(shown).split("...")]
    pattern = ".*?".join(f"({MEASUREMENT})".join(map(re.escape, texts)) for texts in pieces)
    found = re.fullmatch(pattern, squeezed(printed))
    figures = [n for piece in squeezed(shown).split("...") for n in re.findall(MEASUREMENT, piece)]
    return found is not None and all(
        math.isclose(float(a), float(b), rel_tol=0.02, abs_tol=0.02)
        for a, b in zip(figures, found.groups(), strict=True)
    )


def test_only_measurements_may_differ():
    shown = "1  a_1.stl  0.3088  93%\n...\ngroups: 2"
    assert is_shown_by(shown, "device: CPU\n1 a_1.stl 0.31 94%\n2 b.stl\ngroups: 2\n")
    for old, new in (("1 ", "2 "), ("a_1", "a_2"), ("0.3088", "0.4"), ("93", "80"), (": 2", ": 3")):
        assert not is_shown_by(shown, shown.replace(old, new))
    assert not is_shown_by("a", "a\nb")


def steps_of(page):
    """Each command, with what it must print or None."""
    for language, code in blocks_of(page):
        if language == "sh":
            yield shell_script(code), None
        elif language == "python":
            name = name_of(language, code, [])
            yield f"{f'cat >{name}' if name else 'python3'} <<'END'\n{code}END", None
        elif language == "console":
            for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                command, shown = step.replace("\\\n", " ").split("\n", 1)
                if command.startswith("shapedex serve "):  # Only until it has a free port.
                    start = f"exec {command} --port 0 2>/dev/null"
                    command = f'read -r line < <({start}); kill $!; echo "$line"'
                    shown = shown.replace(":8137/", ":.../")
                yield command, shown


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_guides(page, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    environment = as_checkout(folder)
    steps = list(steps_of(page))
    script = "".join(f"{command}\nprintf '\\f'\n" for command, _ in steps)
    with ExitStack() as stack:
        if "scheduler.json" in script:
            write_scheduler_file(stack.enter_context(loopback_cluster(1)), tmp_path)
            script = script.replace("scheduler.json", str(tmp_path / "scheduler.json"))
        line = ["bash", "-e", "-o", "pipefail", "-c", "exec 2>&1\n" + script]
        done = subprocess.run(
            line, cwd=folder, env=environment, input="", capture_output=True, text=True, check=False
        )
    outputs = done.stdout.split("\f")
    assert done.returncode == 0, f"{steps[len(outputs) - 1][0]}\n{outputs[-1]}"
    wrong = [
        f"$ {command}\n{printed}"
        for (command, shown), printed in zip(steps, outputs[:-1], strict=True)
        if shown is not None and not is_shown_by(shown, printed)
    ]
    assert not wrong, "\n".join(wrong)
