"""Times stencilcg by its own benchmarks."""

import json
import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from .processes import RunError, environment, launcher, output_lines
from .results import Case, Timing

Json = dict[str, Any]

LEAST_SECONDS = 0.25  # quick solves are repeated for this long, as the peers' drivers do


def run_benchmark(options: Namespace, with_csr: bool) -> Json:
    """Returns the report, valid or not. The benchmark's own tables go to standard error."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [*(launcher(options) if options.mpi else []), options.program, "bench"]
        command += ["solve"] if options.mode == "solve" else ["cg", "--method", options.mode]
        command += ["--report", report]
        command += ["--size", *options.sizes, "--precision", *options.precisions]
        command += ["--problem", *options.problems, "--rhs", *options.rhs]
        command += ["--repeats", str(options.repeats), "--seconds", str(LEAST_SECONDS)]
        command += ["--csr"] if with_csr else []
        try:
            variables = environment(1 if options.mpi else options.cores)
            for line in output_lines(command, variables, options.timeout):
                print(line, end="", file=sys.stderr)
        except RunError:
            if not report.exists():
                raise
        return dict(json.loads(report.read_text()))


def case_of(result: Json) -> Case:
    return Case(tuple(result["grid"]), result["precision"], result["problem"], result["rhs"])


def timing(result: Json, key: str, setting: str = "") -> Timing:
    """The median of the spread named `key`. A residual that was not finite is null in a report."""
    residual = result["relative_residual"]
    residual = float("nan") if residual is None else residual
    return Timing(result[key]["median"], result["iterations"], residual, setting)
