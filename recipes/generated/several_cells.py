"""Generated questions on the training sets' tables whose answer is several cells, of one row or of several."""

from collections.abc import Iterator
from random import Random

from recipes.generated.grammar import Grammar, phrases
from recipes.generated.lookups import Records, is_short, worded
from recipes.generated.real_tables import Line, article_tables, report_tables
from recipes.labels import File, Labelled, Question, spelling

_MAX_PARTS = 5
_MAX_ROWS_APART = 12


def on_articles(labelled: list[Labelled], rng: Random) -> Iterator[tuple[File, Question]]:
    grammar, tables = Grammar.common(rng), list(article_tables(labelled))
    while True:
        file, _, table = rng.choice(tables)
        if question := _on_records(table, grammar):
            yield file, question


def on_reports(labelled: list[Labelled], rng: Random) -> Iterator[tuple[File, Question]]:
    grammar, reports = Grammar.common(rng), report_tables(labelled)
    while True:
        file, lines = rng.choice(reports)
        if question := _on_lines(lines, grammar):
            yield file, question


def _on_records(table: Records, grammar: Grammar) -> Question | None:
    """The rows that share a value, or one column of two rows."""
    rng, wording, (headers, rows, key) = grammar.rng, phrases("tables"), table
    column, (one, other) = rng.choice([n for n in range(len(headers)) if n != key]), rng.sample(range(len(rows)), 2)
    cells = {"column": headers[column].lower(), "subject": headers[key].lower(), "value": rows[one][column]}
    if grammar.chance(0.88):  # most such draws find no second row
        chosen = [n for n, row in enumerate(rows) if spelling(row[column]) == spelling(cells["value"])]
        template, answering = wording["matching"], key
    else:
        chosen, template, answering = sorted([one, other]), wording["of_both"], column
        cells |= {"key": rows[one][key], "other": rows[other][key]}
    parts = tuple(rows[n][answering] for n in chosen)
    is_plain = all(map(is_short, [*parts, *cells.values()])) and headers.count(headers[column]) == 1
    if not (is_plain and 1 < len(set(parts)) <= _MAX_PARTS and chosen[-1] - chosen[0] <= _MAX_ROWS_APART):
        return None
    evidence = "\n".join(" ".join(row) for row in rows[chosen[0] : chosen[-1] + 1])
    return Question(" ".join(worded(grammar, template, **cells).split()), "several", parts, evidence)


def _on_lines(lines: list[Line], grammar: Grammar) -> Question | None:
    rng, wording = grammar.rng, phrases("tables")
    names = [line.name for line in lines]
    line, other = rng.choices(lines, k=2)
    years, chosen = list(line.figures), [line]
    match rng.choices(["one row", "two rows", "components"], [25, 15, 60])[0]:
        case "one row":
            asked = sorted(rng.sample(years, min(len(years), rng.randint(2, 3))), reverse=grammar.chance(0.6))
            when = f"{', '.join(asked[:-1])} and {asked[-1]}"
            question = worded(grammar, wording["across_years"], row=line.name, when=when)
            parts = [line.figures[year] for year in asked]
        case "two rows":
            chosen, when = sorted([line, other], key=lines.index), rng.choice(years)
            question = worded(grammar, wording["two_rows"], row=line.name, other=other.name, when=when)
            parts = [each.figures[when] for each in chosen]
        case _:
            group, chosen = _group(lines, line)
            question, parts = worded(grammar, wording["components"], group=group), [each.name for each in chosen]
    if not 1 < len(set(parts)) == len(parts) <= _MAX_PARTS or any(names.count(each.name) > 1 for each in chosen):
        return None
    evidence = "\n".join(each.text for each in lines[lines.index(chosen[0]) : lines.index(chosen[-1]) + 1])
    return Question(question, "several", tuple(parts), evidence)


def _group(lines: list[Line], line: Line) -> tuple[str, list[Line]]:
    """The name and the rows of the line's group; or, if it is a total, of the rows that add up to it."""
    if line.group:
        return line.group, [each for each in lines if each.group == line.group and not each.name.startswith("total")]
    above = lines[: lines.index(line)]
    is_first_total = line.name.startswith("total ") and not any(e.group or e.name.startswith("total") for e in above)
    return line.name.removeprefix("total "), above if is_first_total else []
