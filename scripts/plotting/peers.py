"""Each peer's time over ours, from the files that scripts/compare --json saves."""

from collections import defaultdict

from comparison.results import size_label
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from .inputs import Input, InputError, Json, machine
from .panels import panels

NAMES = {
    "petsc": "PETSc",
    "csr": "Kokkos Kernels CSR",
    "jax": "JAX",
    "cupy": "CuPy CSR",
    "sine": "CuPy sine transforms",
}


def describe(case: Json) -> dict[str, str]:
    system = {key: case[key] for key in ("problem", "precision", "rhs")}
    # On one line, the three sizes of a grid would run into the next label.
    return {"n": size_label(case["n"]).replace("x", "\n× ")} | system


def draw_bars(axes: Axes, rows: list[Json], colours: dict[str, str]) -> list[str]:
    """Draws a group of bars for each case, and returns what all the cases share."""
    cases = [describe(row["case"]) for row in rows]
    varying = [key for key in cases[0] if len({case[key] for case in cases}) > 1] or ["n"]
    groups: dict[str, list[Json]] = defaultdict(list)
    for row, case in zip(rows, cases, strict=True):
        groups["\n".join(case[key] for key in varying)].append(row)
    width = 0.8 / max(map(len, groups.values()))
    label_size = min(9, 240 * width / len(groups))
    bars = {}
    for centre, group in enumerate(groups.values()):
        for n, row in enumerate(group):
            ratio, peer = row["ratio"], row["peer"]
            place = centre + (n - (len(group) - 1) / 2) * width
            colour = colours.setdefault(peer, f"C{len(colours)}")
            bar = axes.bar(place, ratio - 1, 0.92 * width, bottom=1, color=colour)
            text = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:#.2g}"
            axes.bar_label(bar, [text if row["agrees"] else "disagrees"], fontsize=label_size)
            bars[NAMES.get(peer, peer)] = bar
    axes.set_xticks(range(len(groups)), list(groups), fontsize=min(10, 75 / len(groups)))
    axes.legend(bars.values(), bars, loc="upper left", ncols=4, fontsize="small", frameon=False)
    shared = cases[0] | {"rhs": f"b = {cases[0]['rhs']}"}
    return [word for key, word in shared.items() if key not in varying]


def draw_panel(axes: Axes, each: Input, colours: dict[str, str]) -> None:
    with each.read_as("a file that scripts/compare saved") as results:
        rows = results["rows"]
        if not rows:
            raise InputError(f"{each.path} has no rows")
        shared = draw_bars(axes, rows, colours)
        task = "One CG iteration" if rows[0]["mode"] == "cg" else "Time to solution"
        title = f"{task} on {each.name(machine(results['stencilcg']))}"
    ratios = [row["ratio"] for row in rows]
    low, high = 1 if min(ratios) >= 1 else 0.7 * min(ratios), max(2, *ratios)
    axes.set(yscale="log", ylim=(low, high * (high / low) ** 0.25))
    axes.set(title=title, xlabel=", ".join(shared), ylabel="peer's time / stencilcg's")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}×")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.axhline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def draw(inputs: list[Input]) -> Figure:
    figure, all_axes = panels(len(inputs))
    colours: dict[str, str] = {}  # a peer keeps its colour from panel to panel
    for axes, each in zip(all_axes, inputs, strict=True):
        draw_panel(axes, each, colours)
    return figure
