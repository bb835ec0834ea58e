"""Answers, against closed forms and SciPy."""

import math
from typing import Any, TypeAlias

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import cg, spsolve

import stencilcg

Array: TypeAlias = Any
THROUGH_K = {"bottom": 1, "top": 0}
LAYERS = np.array([1.0, 40, 0.5, 7, 2, 100])
STACK = np.broadcast_to(LAYERS, (4, 5, 6))
HARMONIC_MEAN = 1 / np.mean(1 / LAYERS)


def rough(*shape: int, seed: int = 1) -> Array:
    return np.exp(np.random.default_rng(seed).normal(size=shape))


def test_layers_in_series() -> None:
    result = stencilcg.solve(STACK, spacing=(1, 2, 0.1), boundary=THROUGH_K, flux=True)
    flux = HARMONIC_MEAN / 0.6
    resistance = np.cumsum(0.1 / LAYERS) - 0.05 / LAYERS
    assert_allclose(result.x, np.broadcast_to(1 - flux * resistance, STACK.shape), atol=1e-6)
    assert result.flow["top"] == pytest.approx(-40 * flux, rel=1e-5)
    assert result.effective_conductivity == pytest.approx(HARMONIC_MEAN)
    assert result.tortuosity is None
    assert result.flux is not None
    assert_allclose(result.flux, np.broadcast_to([0, 0, flux], (4, 5, 6, 3)), atol=1e-4)
    assert "converged in" in repr(result)
    assert "(4, 5, 6)" in repr(result)


def test_effective_conductivity_along_each_axis() -> None:
    expected = [LAYERS.mean(), LAYERS.mean(), HARMONIC_MEAN]
    assert_allclose(stencilcg.effective_conductivity(STACK), expected, rtol=1e-7)
    assert stencilcg.effective_conductivity(STACK, axis=-1) == pytest.approx(HARMONIC_MEAN)
    labels = np.broadcast_to(np.arange(6), STACK.shape)
    by_label = stencilcg.effective_conductivity(labels, conductivity=dict(enumerate(LAYERS)))
    assert_allclose(by_label, expected, rtol=1e-7)
    along_each = stencilcg.effective_conductivity(labels * 0, conductivity={0: (2, 3, 4)})
    assert_allclose(along_each, [2, 3, 4], rtol=1e-7)


def test_tortuosity_of_a_channel_with_a_detour() -> None:
    pores = np.array([[1, 0, 0, 0], [1, 1, 0, 1], [0, 1, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0]], bool)
    assert_allclose(stencilcg.tortuosity(pores), [(8 / 20) / (5 / 4 / 7), math.inf])
    result = stencilcg.solve(pores, boundary={"north": 1, "south": 0}, x0=0.25)
    assert_array_equal(np.isnan(result.x), ~pores)
    assert (result.floating_regions, result.x[1, 3]) == (1, 0.25)


def test_each_kind_of_face_in_two_dimensions() -> None:
    boundary = {
        "default": "periodic",
        "north": {"flux": np.full(3, 6.0)},
        "south": {"transfer": 2, "ambient": np.full((3, 1), 20)},
    }
    widths = np.array([1, 2, 4, 1])
    result = stencilcg.solve(3, height=4, width=3, spacing=(widths, 1), boundary=boundary)
    depth = 8 - np.cumsum(widths) + widths / 2
    assert_allclose(result.x, np.outer(20 + 6 / 2 + 6 / 3 * depth, np.ones(3)), rtol=1e-7)


def test_fixed_cells_wells_and_reaction() -> None:
    result = stencilcg.solve(
        fixed=[[1, 0]], x0=[[4.0, 0]], inflow=[[0, 5]], source=1, reaction=4, precision="f32"
    )
    assert result.x.dtype == np.float32
    assert_allclose(result.x, [[4, 2]], rtol=1e-5)
    flows = [result.flow[way] for way in ("fixed", "sources", "reaction")]
    assert_allclose(flows, [2, 6, -8], rtol=1e-5)


def test_time_steps_damp_a_wave() -> None:
    wave = np.broadcast_to(np.cos(2 * np.pi * np.arange(8) / 8), (2, 3, 8))
    medium: dict[str, Any] = {"boundary": {"default": "periodic"}, "capacity": 2, "step": 0.5}
    factor = 1 / (1 + 0.25 * (2 - math.sqrt(2)))
    assert_allclose(stencilcg.solve(x0=wave, steps=5, **medium).x, wave * factor**5, atol=1e-7)
    steps = stencilcg.Solver(np.ones(wave.shape), **medium).steps(3, x0=wave)
    assert_allclose([step.x[0, 0, 0] for step in steps], factor ** np.arange(1, 4), rtol=1e-6)


def test_a_bool_is_true_whatever_its_byte() -> None:
    as_pillow_stores_it = np.full((3, 4), 255, np.uint8).view(bool)
    assert_allclose(stencilcg.effective_conductivity(as_pillow_stores_it), [1, 1])


def test_an_image_may_have_three_conductivities() -> None:
    assert_allclose(stencilcg.effective_conductivity((np.full((2, 3, 4), 5), 1, 2)), [5, 1, 2])


def test_an_update_keeps_the_faces_that_it_does_not_name() -> None:
    solver = stencilcg.Solver(np.ones((2, 2, 2)), boundary={"bottom": 4, "top": 0})
    solver.update(boundary={"top": 8})
    assert_allclose(solver.solve().x[0, 0], [5, 7], rtol=1e-6)


def test_a_solver_takes_new_sources_and_coefficients() -> None:
    source = rough(5, 4, 6, seed=2)
    source -= source.mean()
    solver = stencilcg.Solver(rough(5, 4, 6), boundary={"default": "periodic"})
    for seed in (3, 4):
        k = rough(5, 4, 6, seed=seed)
        solver.update(conductivity=k)
        p = solver.solve(source=source, x0=7).x
        outflow = sum(
            2 / (1 / k + 1 / np.roll(k, shift, axis)) * (p - np.roll(p, shift, axis))
            for axis in range(3)
            for shift in (-1, 1)
        )
        assert_allclose(outflow, source, atol=1e-6)
        assert p.mean() == pytest.approx(7)
    assert_array_equal(solver.solve().x, 0)


def test_face_values_change_for_one_solve() -> None:
    solver = stencilcg.Solver(STACK, boundary=THROUGH_K)
    assert_allclose(solver.solve(boundary={"top": 1}).x, 1, atol=1e-6)
    assert solver.solve().effective_conductivity == pytest.approx(HARMONIC_MEAN)


def test_a_later_change_to_the_reaction_does_not_spoil_the_budget() -> None:
    reaction = np.ones((3, 4, 2))
    solver = stencilcg.Solver(reaction=reaction, source=2)
    reaction[:] = 9
    assert solver.solve().flow["reaction"] == pytest.approx(-48)


@pytest.mark.parametrize("by_cell", [False, True])
def test_a_stencil_recovers_a_known_solution(by_cell: bool) -> None:
    stencil = -rough(5, 4, 6 if by_cell else 1, 7)
    stencil[..., 6] = -stencil.sum(axis=-1)
    x = rough(5, 4, 6, seed=2)
    padded = np.pad(x, 1)
    padded[:, :, -1] = 3
    offsets = (0, -1, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, -1), (0, 0, 1), (0, 0, 0)
    b = sum(
        stencil[..., slot] * padded[1 + i : 6 + i, 1 + j : 5 + j, 1 + k : 7 + k]
        for slot, (i, j, k) in enumerate(offsets)
    )
    given = stencil if by_cell else stencil[:, :, 0]
    solver = stencilcg.Solver.from_stencil(given, 6, method="bicgstab", rtol=1e-12)
    assert_allclose(solver.solve(rhs=b, boundary={"top": 3}).x, x, rtol=1e-8)
    direct = spsolve(solver.matrix(), np.ravel(b))
    assert_allclose(solver.solve(b).x.ravel(), direct, rtol=1e-8)


@pytest.mark.parametrize("preconditioner", ["auto", "none"])
def test_scipy_solves_with_the_matrix_and_the_preconditioner(preconditioner: str) -> None:
    k = rough(14, 13, 12) ** 2 * (rough(14, 13, 12, seed=2) > 0.3)
    boundary = {"default": "periodic", "top": 0, "bottom": 0}
    solver = stencilcg.Solver(k, boundary=boundary, reaction=1e-3, preconditioner=preconditioner)
    inflow = rough(14, 13, 12, seed=3) * 1e-60
    matrix = solver.matrix()
    assert abs(matrix - matrix.T).max() == 0
    iterates: list[object] = []
    m = solver.as_preconditioner()
    x, unconverged = cg(matrix, inflow.ravel(), M=m, atol=0, callback=iterates.append)
    assert not unconverged
    assert len(iterates) < 40
    expected = np.where(k > 0, solver.solve(inflow=inflow).x, inflow)
    assert_allclose(x.reshape(k.shape), expected, atol=1e-3 * expected.max())
