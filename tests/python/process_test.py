"""Threads, signals, forks, exits, decks and the example."""

import json
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencilcg

K = np.exp(np.random.default_rng(1).normal(size=(12, 11, 10)))
BOUNDARY = {"north": 1, "south": 0}

# On this line, plain CG would take many minutes.
PRELUDE = """
import os, signal, threading, time
import numpy as np
import stencilcg

def endless(**keywords):
    stencilcg.solve(np.ones((1, 1, 1_000_000)), boundary={"top": 1}, preconditioner="none",
                    max_iterations=10**9, **keywords)

def small(k):
    return stencilcg.effective_conductivity(np.full((4, 4, 4), k), 0)
"""


def output_of(*arguments: str | Path) -> str:
    command = [sys.executable, *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.strip()


def output_of_script(script: str) -> str:
    return output_of("-W", "ignore", "-c", PRELUDE + textwrap.dedent(script))


def test_threads_share_a_solver_and_make_their_own() -> None:
    shared = stencilcg.Solver(K, boundary=BOUNDARY)

    def work(source: int) -> None:
        own = stencilcg.solve(K, boundary=BOUNDARY, source=source, progress=lambda *_: None)
        assert_array_equal(shared.solve(source=source).x, own.x)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))


def test_later_solves_leave_the_results_that_are_still_held() -> None:
    solver = stencilcg.Solver(K, boundary={"north": 0})
    unit = solver.solve(source=1).x.copy()
    held = {}
    for source in range(2, 20):
        x = solver.solve(source=source).x
        if source % 5 in (0, 1):
            held[source] = x[1:]
    del solver
    for source, part in held.items():
        assert_allclose(part, source * unit[1:], rtol=1e-5)


def test_progress_is_shown_and_can_end_a_solve(capsys: pytest.CaptureFixture[str]) -> None:
    solver = stencilcg.Solver(K, boundary=BOUNDARY)
    heard: list[float] = []
    result = solver.solve(progress=lambda _, residual: heard.append(residual))
    assert heard[-1] < 1e-6 < heard[0]
    solver.solve(progress=True)
    assert "residual" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        solver.solve(progress=lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="cannot call stencilcg"):
        solver.solve(progress=lambda *_: solver.solve())
    assert_array_equal(solver.solve().x, result.x)


def test_another_thread_runs_and_its_ctrl_c_interrupts() -> None:
    script = """
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            endless()
        except KeyboardInterrupt:
            print(round(small(3), 6))
    """
    assert output_of_script(script) == "3.0"


def test_an_exit_leaves_solvers_results_and_a_daemon_behind() -> None:
    script = """
        solver = stencilcg.Solver(np.ones((4, 4, 4)), boundary={"top": 1})
        solver.cycle, result = solver, solver.solve()
        started = threading.Event()
        keywords = {"progress": lambda *_: started.set()}
        threading.Thread(target=endless, kwargs=keywords, daemon=True).start()
        print(started.wait())
    """
    assert output_of_script(script) == "True"


def test_forked_workers_solve_or_say_why_not() -> None:
    script = """
        import multiprocessing
        for used in (False, True):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                try:
                    print(np.round(pool.map(small, [2, 3]), 6))
                except RuntimeError as error:
                    print("spawn" in str(error))
            small(1)
    """
    second = "[2. 3.]" if stencilcg.backend == "Serial" else "True"
    assert output_of_script(script).splitlines() == ["[2. 3.]", second]


def test_a_deck_gives_its_solution_and_writes_its_outputs(tmp_path: Path) -> None:
    np.save(tmp_path / "k.npy", K)
    deck = tmp_path / "a deck.toml"
    deck.write_text(
        "[medium]\nconductivity = 'k.npy'\n[boundary]\nnorth = 1\nsouth = 0\n"
        f"[Output]\nReport = '{tmp_path / 'report.json'}'"
    )
    result = stencilcg.solve_deck(deck)
    assert_allclose(result.x, stencilcg.solve(K, boundary=BOUNDARY).x, atol=1e-6)
    assert result.report == json.loads((tmp_path / "report.json").read_text())
    with pytest.raises(stencilcg.ConvergenceError):
        stencilcg.solve_deck(deck, {"solver.max_iterations": 1})
    settings = {"boundary.west": {"flux": np.float32(2)}, "output.report": "-"}
    assert stencilcg.solve_deck(deck, settings).report["flow"]["west"] == pytest.approx(
        2 * K.shape[0] * K.shape[2]
    )
    with pytest.raises(ValueError, match="reaction is -1"):
        stencilcg.solve_deck(deck, {"medium.reaction": -1})


def test_the_example_draws_a_flux(tmp_path: Path) -> None:
    example = Path(__file__).parents[2] / "examples/porous/flux.py"
    printed = output_of("-W", "ignore", example, tmp_path / "flux.png", "32")
    assert 1.5 < float(printed.split()[-1]) < 10
    assert (tmp_path / "flux.png").read_bytes().startswith(b"\x89PNG")
