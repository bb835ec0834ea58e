"""Runs decks with the program, which the package carries."""

import json
import os
import subprocess
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ._core import InputError
from ._results import ConvergenceError, DeckResult

_PROGRAM = Path(__file__).with_name("stencilcg")


def _named_outputs(deck: Path) -> dict[str, str]:
    """The program says what is wrong with a deck that cannot be read."""
    try:
        tables = tomllib.loads(deck.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
    return {
        f"output.{key.lower()}": str(path)
        for name, table in tables.items()
        if name.lower() == "output" and isinstance(table, dict)
        for key, path in table.items()
    }


def _to_toml(value: object) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        entries = (f"{_to_toml(str(key))} = {_to_toml(item)}" for key, item in value.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_to_toml, value))}]"
    return json.dumps(
        os.fspath(value) if isinstance(value, os.PathLike) else value, ensure_ascii=False
    )


def solve_deck(
    path: str | os.PathLike[str], settings: Mapping[str, object] | None = None
) -> DeckResult:
    """Runs a deck as `stencilcg solve` does, and writes the outputs that it names.

    Args:
        path: The deck.
        settings: Values in place of the deck's, such as {"solver.rtol": 1e-6}.

    Raises:
        InputError: A ValueError, with the program's message.
        ConvergenceError: If the solve falls short or is not valid. It carries the result.
    """
    if not _PROGRAM.exists():
        raise RuntimeError("solve_deck needs a package that was built with the program")
    texts = {
        key.lower(): os.fspath(value) if isinstance(value, str | os.PathLike) else _to_toml(value)
        for key, value in (settings or {}).items()
    }
    outputs = _named_outputs(Path(path)) | texts
    with tempfile.TemporaryDirectory(prefix="stencilcg-") as folder:
        for key, name in (("output.solution", "x.npy"), ("output.report", "report.json")):
            if outputs.get(key, "") in ("", "-"):
                outputs[key] = texts[key] = str(Path(folder, name))
        flags = [f"--set={key}={text}" for key, text in texts.items()]
        command = [str(_PROGRAM), "solve", *flags, "--", os.fspath(path)]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        message = run.stderr.removeprefix("stencilcg: ").strip()
        if run.returncode == 2:
            raise InputError(message)
        if run.returncode not in (0, 1):
            raise RuntimeError(f"the program ended with status {run.returncode}: {message}")
        report = json.loads(Path(outputs["output.report"]).read_text(encoding="utf-8"))
        solution = Path(outputs["output.solution"])
        # These two leave an earlier file as it was.
        written = report["status"] not in ("indefinite", "breakdown") and solution.exists()
        x = np.load(solution) if written and solution.suffix.lower() == ".npy" else None
    result = DeckResult(x, report, run.stdout)
    if run.returncode == 1:
        raise ConvergenceError(message or run.stdout, result)
    return result
