"""A figure with one panel for each of several things."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def panels(count: int, columns: int = 2, width: float = 6.0) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, 3.8 * rows), layout="compressed")
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]
