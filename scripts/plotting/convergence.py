"""The residual against the iteration, for each report of a solve."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .inputs import Input, Json
from .panels import panels


def relative_history(report: Json) -> list[float]:
    """A logarithmic axis leaves a gap for NaN, which stands for zero and null here."""
    residual = report["residual"]
    scale = residual["rhs_norm"] or math.nan
    return [norm / scale if norm else math.nan for norm in residual["history"]]


def draw(inputs: list[Input]) -> Figure:
    figure, (axes,) = panels(1, width=7)
    goals = set()
    for each in inputs:
        with each.read_as("the report of a solve") as report:
            history = relative_history(report)
            name = each.name(f"{each.path.stem} ({report['preconditioner']})")
            if report["status"] != "converged":
                name += f": {report['status']}"
            goals.add(report["deck"]["solver"]["rtol"])
        axes.plot(history, marker="." if len(history) < 50 else None, label=name)
    for n, goal in enumerate(sorted(goals - {0})):
        axes.axhline(goal, color="grey", linestyle=":", label=None if n else "rtol")
    axes.set(yscale="log", xlabel="iteration", ylabel="‖r‖ / ‖b‖")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
