"""The arrays that the package takes, and what it refuses."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencilcg

Array: TypeAlias = Any
BOUNDARY = {"north": 1, "top": 0}
K = np.random.default_rng(1).integers(1, 9, size=(5, 6, 7)).astype(float)


def solution(conductivity: Array) -> Array:
    return stencilcg.solve(conductivity, boundary=BOUNDARY).x


def in_a_record(array: Array) -> Array:
    records = np.zeros(array.shape, [("flag", "u1"), ("value", "f8")])
    records["value"] = array
    return records["value"]


@pytest.mark.parametrize("dtype", [*"bhilBHILefdg", ">f8", ">u2"])
def test_any_real_type_gives_the_same_bits(dtype: str) -> None:
    assert_array_equal(solution(K.astype(dtype)), solution(K))


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda array: array[::-1, :, ::-1].copy()[::-1, :, ::-1],
        lambda array: array.repeat(2, axis=2)[:, :, ::2],
        in_a_record,
        lambda array: array.tolist(),
    ],
)
def test_any_layout_gives_the_same_bits(arrange: Callable[[Array], Array]) -> None:
    assert_array_equal(solution(arrange(K)), solution(K))
    # The solver copies a reaction.
    results = [stencilcg.solve(reaction=r, source=1, zdim=7).x for r in (K, arrange(K))]
    assert_array_equal(*results)


def test_inputs_may_be_read_only_and_are_not_changed(tmp_path: Path) -> None:
    np.save(tmp_path / "k.npy", K)
    mapped = np.load(tmp_path / "k.npy", mmap_mode="r")
    x0 = K.copy()
    x = stencilcg.solve(mapped, boundary=BOUNDARY, x0=x0).x
    assert_allclose(x, solution(K), atol=1e-5)
    assert_array_equal(x0, K)
    assert type(x) is np.ndarray
    assert x.flags.writeable


def test_a_plane_holds_for_every_layer() -> None:
    x = stencilcg.solve(K[:, :, 0], zdim=7, boundary=BOUNDARY).x
    assert_array_equal(x, solution(K[:, :, :1].repeat(7, axis=2)))


def test_a_tensor_comes_back_as_one() -> None:
    torch = pytest.importorskip("torch")
    device = "cuda" if stencilcg.backend == "Cuda" else "cpu"
    for dtype in (torch.float64, torch.bfloat16, torch.uint8):
        tensor = torch.tensor(K, dtype=dtype, device=device, requires_grad=dtype.is_floating_point)
        x = solution(tensor)
        assert x.device == tensor.device
        assert_array_equal(x.cpu().numpy(), solution(K))


@pytest.mark.parametrize("library", ["jax.numpy", "cupy"])
def test_other_arrays_come_back_as_their_kind(library: str) -> None:
    array = pytest.importorskip(library).asarray(K, dtype="float32")
    on_a_gpu = array.__dlpack_device__()[0] == 2
    if on_a_gpu and stencilcg.backend != "Cuda":
        with pytest.raises(TypeError, match="does not run on"):
            solution(array)
        return
    x = solution(array)
    assert type(x) is type(array)
    assert_allclose(x.tolist(), solution(K), rtol=1e-6)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"conductivity": -K}, ValueError, r"conductivity is -\d in cell \(0, 0, 0\)"),
        ({"conductivity": K * 1j}, TypeError, "conductivity must be a number or an array of real"),
        ({"conductivity": "i + 1"}, TypeError, "conductivity must be a number"),
        ({"conductivity": (K, K)}, ValueError, "one field, or three"),
        ({"conductivity": K[0, 0]}, ValueError, "must be 2-D or 3-D"),
        ({"conductivity": K[:0]}, ValueError, "the grid is 0 x 6 x 7"),
        ({"conductivity": 1}, ValueError, "give height, width and zdim"),
        ({"conductivity": np.ma.masked_equal(K, 3)}, TypeError, "masked"),
        ({"conductivity": {1: 2.0}}, ValueError, "no labels"),
        ({"conductivity": {1: 2.0}, "labels": K}, ValueError, "no value for label"),
        ({"conductivity": {0.5: 2.0}, "labels": K}, TypeError, "whole numbers"),
        ({"source": K.T}, ValueError, r"source has the shape \(7, 6, 5\)"),
        ({"source": 1, "boundary": {}}, ValueError, "net source of 210"),
        ({"boundary": {"up": 1}}, ValueError, "no face 'up'"),
        ({"boundary": {"top": {"transfer": 1}}}, ValueError, "boundary.top must be"),
        ({"boundary": {"top": "periodic"}}, ValueError, "bottom must be too"),
        ({"spacing": (1, [1, 2], 1)}, ValueError, "spacing along j has 2 values"),
        ({"preconditioner": "ilu"}, ValueError, "one of auto, none"),
        ({"max_iterations": 1.5}, ValueError, "whole number"),
        ({"rtol": -1}, ValueError, "rtol"),
        ({"tolerance": 1}, TypeError, "unknown keyword 'tolerance'"),
        ({"step": 0.1}, ValueError, "step and steps"),
        ({"conductivity": 1, "height": 10**5, "width": 10**5, "zdim": 10**4}, ValueError, "memory"),
    ],
)
def test_bad_input_is_named(keywords: dict[str, Any], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        stencilcg.solve(**({"conductivity": K, "boundary": BOUNDARY} | keywords))


def test_a_solver_refuses_what_needs_another_set_up() -> None:
    solver = stencilcg.Solver(K, boundary={"top": {"transfer": 1, "ambient": 0}})
    for top in (1, {"transfer": 2, "ambient": 0}):
        with pytest.raises(ValueError, match="call update first"):
            solver.solve(boundary={"top": top})
    with pytest.raises(TypeError, match="cannot change 'rtol'"):
        solver.update(rtol=1e-3)
    with pytest.raises(ValueError, match="conductivity has the shape"):
        solver.update(K[1:])
    with pytest.raises(ValueError, match="last update failed"):
        solver.matrix()
    solver.update(K)
    assert_allclose(solver.solve(boundary={"top": {"transfer": 1, "ambient": 3}}).x, 3, rtol=1e-5)


def test_a_solve_that_falls_short_carries_its_result() -> None:
    with pytest.raises(stencilcg.ConvergenceError, match="raise max_iterations") as raised:
        stencilcg.solve(K, boundary=BOUNDARY, preconditioner="jacobi", max_iterations=3)
    result = pickle.loads(pickle.dumps(raised.value)).result
    assert (result.status, result.iterations, result.x.shape) == ("max_iterations", 3, K.shape)
