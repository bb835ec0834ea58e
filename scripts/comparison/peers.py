"""The solvers to compare with, and how each is built and run."""

import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .processes import Command, environment, launcher, output_lines
from .results import Case, Timing

SOURCES = Path(__file__).resolve().parents[1] / "peers"

# Relaxation type, RAP type and skipping. Red-black relaxation (2) implies RAP type 1.
PFMG_SETTINGS = ["1,0,1", "1,1,1", "2,1,1", "1,0,0", "1,1,0", "2,1,0"]


@dataclass(frozen=True)
class Peer:
    driver: str
    package: str
    modes: tuple[str, ...]
    precisions: tuple[str, ...] = ("f64",)
    problems: tuple[str, ...] = ("poisson",)
    timed: str = "total_s"  # which of our times to solution matches its own

    @property
    def uses_mpi(self) -> bool:
        return not self.driver.endswith(".py")


PEERS = {
    "hypre": Peer("hypre_struct", "hypre", ("cg", "solve"), problems=("poisson", "jump", "aniso")),
    "petsc": Peer("petsc_cg", "petsc", ("cg", "bicgstab")),
    "jax": Peer("jax_cg.py", "jax", ("cg",), ("f32", "f64")),
    "cupy": Peer("cupy_cg.py", "cupy", ("cg",), ("f32", "f64")),
    "sine": Peer("cupy_sine.py", "cupy", ("solve",), timed="solve_s"),
}


def library_flags(peer: Peer) -> list[str] | None:
    """What the compiler needs for an MPI peer's library; None if that is not installed."""
    if peer.package == "hypre":  # it has no pkg-config file
        headers = Path(os.environ.get("HYPRE_INCLUDE_DIR", "/usr/include/hypre"))
        return [f"-I{headers}", "-lHYPRE"] if (headers / "HYPRE.h").exists() else None
    if not shutil.which("pkg-config"):
        return None
    query = ["pkg-config", "--cflags", "--libs", peer.package]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return shlex.split(answer.stdout) if answer.returncode == 0 else None


def installed(peer: Peer, prebuilt: Path | None) -> bool:
    if not peer.uses_mpi:
        return importlib.util.find_spec(peer.package) is not None
    if prebuilt:
        return (prebuilt / peer.driver).exists()
    return shutil.which("mpicc") is not None and library_flags(peer) is not None


def build(peer: Peer, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    program, source = folder / peer.driver, SOURCES / f"{peer.driver}.c"
    flags = ["-O3", "-Wall", "-Wextra", *(library_flags(peer) or []), "-lm"]
    subprocess.run(["mpicc", source, *flags, "-o", program], check=True, stdout=sys.stderr)
    return program


def command_for(peer: Peer, options: Namespace, scratch: Path) -> Command:
    if not peer.uses_mpi:
        return [sys.executable, SOURCES / peer.driver, str(options.repeats)]
    program = options.drivers / peer.driver if options.drivers else build(peer, scratch)
    command = [*launcher(options), program]
    command.append(str(options.repeats))
    command.append("/".join(options.pfmg) if options.mode == "solve" else options.mode)
    return command


def run(
    peer: Peer, cases: dict[Case, int], options: Namespace, scratch: Path
) -> Iterator[tuple[Case, Timing]]:
    """One process for all the cases, which map to our iterations. Timings come as it has them."""
    by_name = {str(case): case for case in cases}
    variables = environment(1, options.drivers if peer.uses_mpi else None)
    jobs = [f"{case}={iterations}" for case, iterations in cases.items()]
    command = [*command_for(peer, options, scratch), *jobs]
    for line in output_lines(command, variables, options.timeout):
        if not line.startswith('{"case"'):
            print(line, end="", file=sys.stderr)
            continue
        row = json.loads(line)
        residual = float(row["relative_residual"])  # C's is a string, since it may be nan
        yield (
            by_name[row["case"]],
            Timing(row["seconds"], row["iterations"], residual, row["setting"]),
        )
