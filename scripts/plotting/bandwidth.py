"""Bandwidth against size, from the reports of bench memory and bench cg."""

import math
from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .inputs import Input, Json, machine
from .panels import panels

Curves = dict[str, list[tuple[int, float]]]


def memory_curves(report: Json) -> Curves:
    curves: Curves = defaultdict(list)
    for row in report["blocks"]:
        curves["a block for each worker"].append((row["bytes"], row["gb_per_s"]))
    for row in report["transfers"]:
        curves[row["name"]].append((row["bytes"], row["gb_per_s"]))
    return curves


def cg_curves(report: Json) -> Curves:
    curves: Curves = defaultdict(list)
    for row in report["results"]:
        name = ", ".join(row[key] for key in ("problem", "rhs", "precision", "preconditioner"))
        curves[name].append((math.prod(row["grid"]), row["gb_per_s"]))
    return curves


def draw_panel(axes: Axes, each: Input) -> None:
    with each.read_as("a report of bench memory or bench cg") as report:
        is_cg = report["benchmark"] == "cg"
        curves = cg_curves(report) if is_cg else memory_curves(report)
        rates = [report["copy"]] if is_cg else report["streams"]
        best = max(rates, key=lambda row: float(row["gb_per_s"]))
        title = each.name(f"{'CG' if is_cg else 'Memory'} on {machine(report)}")
    for name, points in curves.items():
        axes.plot(*zip(*sorted(points), strict=True), marker=".", label=name)
    limit = f"{best['name']}: {best['gb_per_s']:.4g} GB/s"
    axes.axhline(best["gb_per_s"], color="grey", linestyle=":", label=limit)
    axes.set(title=title, xscale="log", xlabel="cells" if is_cg else "bytes", ylabel="GB/s")
    axes.set(**({"ylim": (0, None)} if is_cg else {"yscale": "log"}))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def draw(inputs: list[Input]) -> Figure:
    figure, all_axes = panels(len(inputs))
    for axes, each in zip(all_axes, inputs, strict=True):
        draw_panel(axes, each)
    return figure
