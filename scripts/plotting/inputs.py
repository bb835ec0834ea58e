"""The JSON files that a picture is drawn from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class InputError(Exception):
    """A file or an option that cannot be drawn."""


def literal(text: str) -> str:
    """Keeps Matplotlib from reading dollars as mathematics, or an underscore as "no legend"."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


@dataclass(frozen=True)
class Input:
    path: Path
    label: str | None = None

    def name(self, default: str) -> str:
        return literal(self.label or default)

    @contextmanager
    def read_as(self, kind: str) -> Iterator[Json]:
        """Gives the file's content, and blames the file for what the block misses in it."""
        try:
            yield json.loads(self.path.read_bytes())
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{self.path} is not {kind}") from error


def machine(report: Json) -> str:
    if report["backend"] not in ("Serial", "OpenMP", "Threads"):
        return "one GPU" if report["ranks"] == 1 else f"{report['ranks']} GPUs"
    cores = report["threads"] * report["ranks"]
    return "one CPU core" if cores == 1 else f"{cores} CPU cores"
