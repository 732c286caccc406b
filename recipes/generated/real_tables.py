"""Generated look-ups on the tables of the training sets' own files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import lxml.html

from recipes.generated.grammar import Grammar, phrases
from recipes.generated.lookups import Records, is_short, on_records, worded
from recipes.labels import File, Labelled, Question, spelling, words

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_MAX_PAGE_CHARACTERS = 120_000  # a longer page costs more to rank, and teaches no more


class Line(NamedTuple):
    """A row of a financial table."""

    name: str
    group: str
    figures: dict[str, str]
    """By year."""
    text: str


def article_tables(labelled: list[Labelled]) -> Iterator[tuple[File, str, Records]]:
    """Each with its file, and the spelling of all that file's text."""
    for file in sorted({file for file, _ in labelled if len(file.content) < _MAX_PAGE_CHARACTERS}):
        root = lxml.html.fromstring(file.content)
        page = spelling(" ".join(map(str, root.itertext())))
        yield from ((file, page, table) for table in _records(root))


def report_tables(labelled: list[Labelled]) -> list[tuple[File, list[Line]]]:
    return [(file, lines) for file in sorted({file for file, _ in labelled}) if (lines := _lines(file))]


def on_articles(labelled: list[Labelled], rng: Random) -> Iterator[tuple[File, Question]]:
    grammar, tables = Grammar.common(rng), list(article_tables(labelled))
    names = defaultdict[str, list[str]](list)
    for _, _, table in tables:
        names[table.headers[table.key]] += [row[table.key] for row in table.rows]
    while True:
        file, page, table = rng.choice(tables)
        if question := on_records(table, rng.choices(names[table.headers[table.key]], k=10), page, grammar):
            yield file, question


def on_reports(labelled: list[Labelled], rng: Random) -> Iterator[tuple[File, Question]]:
    grammar, wording, reports = Grammar.common(rng), phrases("tables"), report_tables(labelled)
    while True:
        file, lines = rng.choice(reports)
        line, page = rng.choice(lines), spelling(file.content)
        when, other = sorted(rng.sample(list(line.figures), 2), reverse=grammar.chance(0.5))
        is_repeated = sum(each.name == line.name for each in lines) > 1
        if is_repeated and sum(each[:2] == line[:2] for each in lines) > (1 if line.group else 0):
            continue
        name = line.name
        if line.group and (is_repeated or grammar.chance(0.2)):
            name += grammar.say(" {under|in|for} ") + line.group
        match rng.choices(["cell", "cells", "no year", "no row"], [58, 20, 11, 11])[0]:
            case "cell":
                question = worded(grammar, wording["figure"], row=name, when=when)
                yield file, Question(question, "span", (line.figures[when],), line.text)
            case "cells" if line.figures[when] != line.figures[other]:
                question = worded(grammar, wording["figures"], row=name, when=when, other=other)
                yield file, Question(question, "several", (line.figures[when], line.figures[other]), line.text)
            case "no year" if (year := str(int(when) + rng.choice([-4, -3, -2, -1, 1, 2]))) not in page:
                yield file, Question(worded(grammar, wording["figure"], row=name, when=year))
            case "no row":
                stranger = rng.choice(rng.choice(reports)[1]).name
                if 2 * sum(word[:5] not in page for word in words(stranger)) >= len(words(stranger)):
                    yield file, Question(worded(grammar, wording["figure"], row=stranger, when=when))


def _records(root: Any) -> Iterator[Records]:
    """The tables with a column of names, less the rows that have merged cells or a name that the page repeats."""
    counts = Counter(_text(cell) for cell in root.iter("td", "th"))
    for table in root.xpath("//table[contains(@class, 'wikitable')][not(.//table)]"):
        rows = [row.xpath("td|th") for row in table.iter("tr")]
        depth = next((n for n, row in enumerate(rows) if any(cell.tag == "td" for cell in row)), 0)
        headers = _headers(rows[:depth])
        body = [list(map(_text, row)) for row in rows[depth:] if len(row) == len(headers)]
        if depth not in (1, 2) or len(headers) < 3 or len(body) < max(3, len(rows) - depth - 1):
            continue
        for key, header in enumerate(headers[:3]):
            if is_short(header) and all(re.search(r"[^\W\d]{3}", row[key]) and counts[row[key]] == 1 for row in body):
                yield Records(headers, body, key)
                break


def _headers(rows: list[list[Any]]) -> list[str]:
    """Each column's headers, from the top down."""
    grid: dict[tuple[int, int], str] = {}
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while (top, left) in grid:
                left += 1
            down, across = (int(re.sub(r"\D", "", cell.get(name, "")) or 1) for name in ("rowspan", "colspan"))
            grid |= {(top + y, left + x): _text(cell) for y in range(down) for x in range(across)}
    width = max((x + 1 for _, x in grid), default=0)
    return [" ".join(dict.fromkeys(grid.get((y, x), "") for y in range(len(rows)))).strip() for x in range(width)]


def _lines(file: File) -> list[Line]:
    """The rows of a table that has one column for each year. None if its layout is another."""
    years: dict[int, str] = {}
    lines, group = [], ""
    for row in lxml.html.fromstring(file.content).iter("tr"):
        first, *cells = map(_text, row)
        name = re.sub(r"\s*\((\d|[a-z]|note.*)\)|:$", "", first.lower())
        if not years:
            years = {n: found[0] for n, cell in enumerate(cells) if len(found := _YEAR.findall(cell)) == 1}
        elif not any(cells):
            group = name if is_short(name) else ""
        elif is_short(name) and not _YEAR.search(name) and all(re.search(r"\d", cells[n]) for n in years):
            lines.append(Line(name, group, {year: cells[n] for n, year in years.items()}, " ".join([first, *cells])))
            group = "" if name.startswith("total") else group
    return lines if len(set(years.values())) == len(years) > 1 else []


def _text(cell: Any) -> str:
    """Without footnote marks and hidden sort keys."""
    hidden = "ancestor::sup or ancestor::*[contains(translate(@style, ' ', ''), 'display:none') or @class='sortkey']"
    return " ".join("".join(cell.xpath(f".//text()[not({hidden})]")).split())
