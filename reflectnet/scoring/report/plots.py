"""The report's plots, each as a data URL. Inside an <img>, nothing in an SVG can run."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from reflectnet.datasets.history import Row
from reflectnet.scoring.nq import Outcome, curve
from reflectnet.scoring.reliability import reliability

_SMOOTHED_POINTS = 12
_STYLE: Any = {
    "svg.hashsalt": "reflectnet",  # the same run gives the same file
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def precision_recall(
    title: str, systems: Mapping[str, Sequence[Outcome]], ring: tuple[float, float] | None = None
) -> str:
    """`ring` is a recall and a precision to point out."""

    def draw(axes: Any) -> None:
        lines = []
        for outcomes in systems.values():
            points = [point for _, point in curve(outcomes) if point.recall]
            marker = "o" if len(points) == 1 else ""  # a line of one point would not show
            recalls = [point.recall for point in points]
            precisions = [point.precision for point in points]
            lines += axes.plot(recalls, precisions, marker=marker)
        if ring:
            axes.plot(*ring, marker="o", markersize=11, fillstyle="none", color="black", clip_on=False)
        axes.legend(lines, list(systems), loc="lower left")
        axes.set(xlim=(0, 1), ylim=(0, 1.02))

    return _plot(title, "recall", "precision", draw)


def reliability_diagram(title: str, outcomes: Sequence[Outcome]) -> str:
    def draw(axes: Any) -> None:
        bins = reliability(outcomes)
        confidences = [point.confidence for point in bins]
        shares_right = [point.right for point in bins]
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--")  # perfect calibration
        axes.plot(confidences, shares_right, marker="o", color="C0")
        axes.set(xlim=(0, 1), ylim=(0, 1.02))

    return _plot(title, "mean confidence", "share that is right", draw)


def loss_curve(stage: str, rows: Sequence[Row]) -> str:
    def draw(axes: Any) -> None:
        points = np.array([(row["step"], row["loss"]) for row in rows])  # (rows, 2)
        axes.plot(*points.T, color="C0", alpha=0.3, linewidth=0.8)
        # Over the noisy curve goes a smooth one, through the means of runs of steps.
        runs = np.array_split(points, min(len(points), _SMOOTHED_POINTS))
        means = np.array([run.mean(axis=0) for run in runs])
        axes.plot(*means.T, color="C0", marker=".")
        axes.set_ylim(bottom=0)

    return _plot(stage, "step", "loss", draw)


def _plot(title: str, x_label: str, y_label: str, draw: Callable[[Any], None]) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        figure = Figure(figsize=(5, 3.6))
        axes = figure.add_axes((0.13, 0.14, 0.83, 0.77), title=title, xlabel=x_label, ylabel=y_label)
        draw(axes)
        stream = io.BytesIO()
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
