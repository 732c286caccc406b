"""The figures behind a chart, as a table with a row for each category and a column for each series."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from reflectnet.documents.limits import require_elements
from reflectnet.documents.office import cell_formats, drawings
from reflectnet.documents.office.package import TRUE
from reflectnet.documents.parts import Cell, Part, Table

_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_CX = "{http://schemas.microsoft.com/office/drawing/2014/chartex}"  # waterfalls, treemaps and the other newer kinds
TAGS = (f"{_C}chart", f"{_CX}chart")
_MAX_SERIES = 255  # as in Office
_MAX_LEVELS = 10
_LONGEST_LABEL = 200

Points = dict[int, str]


class _Series(NamedTuple):
    name: str
    categories: list[Points]
    """Their levels, from the innermost: the quarters, and then the years."""
    values: Points


def parts(chart: Any) -> Iterator[Part | Table]:
    title = ""
    for element in chart.iterfind("{*}chart/{*}title"):
        title = element.findtext(".//{*}v", "").strip() or drawings.whole_text(element)
    yield Part("paragraph", title)
    yield _table(_newer_series(chart) if chart.tag.startswith(_CX) else _series(chart), title)


def _series(chart: Any) -> Iterator[_Series]:
    is_1904 = any(setting.get("val", "1") in TRUE for setting in chart.iterfind(f"{_C}date1904"))

    def levels(series: Any, *names: str) -> list[Points]:
        for source in series.iterchildren(*(f"{_C}{name}" for name in names)):
            code = source.findtext(f".//{_C}formatCode")
            return [_points(level, code, is_1904) for level in source.findall(f".//{_C}lvl")[:_MAX_LEVELS] or [source]]
        return [{}]

    for series in chart.findall(f".//{_C}ser")[:_MAX_SERIES]:
        yield _Series(_name(series), levels(series, "cat", "xVal"), levels(series, "val", "yVal")[0])


def _newer_series(chart: Any) -> Iterator[_Series]:
    """They keep their figures apart from the series, which name them by a number."""
    sources = {source.get("id"): source for source in chart.iterfind(f"{_CX}chartData/{_CX}data")}
    for series in chart.findall(f".//{_CX}series")[:_MAX_SERIES]:
        link = series.find(f"{_CX}dataId")
        if link is None or series.get("hidden") in TRUE or link.get("val") not in sources:
            continue
        categories, values = list[Points](), list[Points]()
        for dimension in sources.pop(link.get("val")):
            levels = [_points(level, level.get("formatCode")) for level in dimension.findall(f"{_CX}lvl")[:_MAX_LEVELS]]
            (categories if dimension.get("type") == "cat" else values).extend(levels)
        yield _Series(_name(series), categories[:_MAX_LEVELS], values[0] if values else {})


def _name(series: Any) -> str:
    return str(series.findtext("{*}tx//{*}v", "").strip())


def _points(source: Any, code: str | None, is_1904: bool = False) -> Points:
    points = Points()
    for point in source.iter("{*}pt"):
        value = "".join(point.itertext()).strip()
        if code and value[-1:].isdigit():
            value = cell_formats.shown(float(value), point.get("formatCode", code), is_1904)
        points.setdefault(int(point.get("idx")), value)
    return points


def _labels(series: _Series) -> Points:
    """Such as "2025 Q2". An outer category is stored only for the first of its points."""
    labels, current = Points(), [""] * len(series.categories)
    for index in sorted(set(series.values).union(*series.categories)):
        for depth, level in enumerate(series.categories):
            current[depth] = level.get(index, current[depth] if depth else "")[:_LONGEST_LABEL]
        labels[index] = " ".join(filter(None, reversed(current)))
    return labels


def _table(all_series: Iterable[_Series], title: str) -> Table:
    names = [Cell("", is_header=True)]
    rows = defaultdict[tuple[int, str], Points](dict)
    for column, series in enumerate(all_series):
        names.append(Cell(series.name, is_header=True))
        labels = _labels(series)
        for index, value in series.values.items():
            rows[index, labels[index]][column] = value
    require_elements(sum(max(values) for values in rows.values()))
    body = [
        [Cell(label), *(Cell(values.get(column, "")) for column in range(max(values) + 1))]
        for (_, label), values in sorted(rows.items(), key=lambda row: row[0])
    ]
    return Table([names, *body], title)
