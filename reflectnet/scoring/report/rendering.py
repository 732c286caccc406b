"""What both reports share: filling a template, and the reliability diagram."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.reliability import CalibrationError, calibration_error
from reflectnet.scoring.report import plots
from reflectnet.scoring.table import format_estimate
from reflectnet.system.files import write_whole


class Reliability(NamedTuple):
    plot: str
    calibration: CalibrationError


def reliability(title: str, outcomes: Sequence[Outcome]) -> Reliability | None:
    """None if the scores cannot be probabilities."""
    scores = {outcome.score for outcome in outcomes if outcome.answered}
    if len(scores) < 2 or min(scores) < 0 or max(scores) > 1:
        return None
    return Reliability(plots.reliability_diagram(title, outcomes), calibration_error(outcomes))


def write_page(path: Path, template: str, **fields: object) -> None:
    loader = PackageLoader("reflectnet.scoring", "report")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"estimate": format_estimate, "percent": _percent}
    page = templates.get_template(template).render(**fields)
    write_whole(path, page.encode(errors="backslashreplace"))  # a file's name may not be UTF-8


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
