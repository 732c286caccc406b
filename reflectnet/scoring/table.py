"""Metrics as a table for the terminal."""

from collections.abc import Mapping

from reflectnet.scoring.nq import PRECISIONS, Metrics


def format_table(metrics: Mapping[str, Metrics]) -> str:
    """Long rows, then short rows, in percent; one row for each named way of scoring."""
    width = max(map(len, metrics)) + len("short ")
    titles = ["F1", "precision", "recall", *(f"R@P={target * 100:.0f}" for target in PRECISIONS), "threshold"]
    lines = [" " * width + "".join(f"{title:>11}" for title in titles)]
    for kind in ("long", "short"):
        for name, both in metrics.items():
            figures = getattr(both, kind)
            shares = [figures.f1, figures.precision, figures.recall, *figures.recall_at_precision.values()]
            cells = "".join(f"{100 * share:11.1f}" for share in shares)
            lines.append(f"{kind:<6}{name}".ljust(width) + f"{cells}{figures.threshold:11.3f}")
    return "\n".join(lines)
