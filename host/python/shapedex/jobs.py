"""Job files."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Unpack, cast

from . import _core
from .options import AnyPath, Options


class JobTask(NamedTuple):
    """One index, or one variant of a step. In a dry run its sizes are estimates."""

    name: str
    reused: bool
    outputs: list[Path]
    models: int
    pairs: int
    bytes: int
    seconds: float


@dataclass(frozen=True)
class JobSummary:
    """What a job did, or in a dry run would do."""

    tasks: list[JobTask]
    manifest: Path
    report: Path | None
    """The page to open, if the job has one."""
    skipped: dict[str, str]
    """The files that could not be read, each with its cause."""
    conclusions: list[str]
    """A sentence from each leak check."""


def _toml_of(value: object) -> str:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        value = value.tolist()
    if isinstance(value, Mapping):
        members = (f"{_toml_of(key)} = {_toml_of(item)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml_of, value)) + "]"
    return json.dumps("" if value is None else value, ensure_ascii=False, default=os.fspath)


def run(
    job: AnyPath,
    overrides: Mapping[str, object] | None = None,
    *,
    dry_run: bool = False,
    **options: Unpack[Options],
) -> JobSummary:
    """Runs a job file, as `shapedex run` does.

    `overrides` replaces values by their dotted keys, such as {"neighbors.k": 5, "output": "out"}.
    The options come before the file's own `device`, `threads`, `memory` and `cluster`.
    """
    assignments = [f"{key}={_toml_of(value)}" for key, value in (overrides or {}).items()]
    return cast(JobSummary, _core.run_job(Path(job), assignments, bool(dry_run), **options))
