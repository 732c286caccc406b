"""Which rows of a table are headers, where the file does not say, and which columns each header stands over."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from reflectnet.documents.grid import Slot, is_figure

_MAX_ROWS = 5
_MAX_WORDS = 16  # of one column's headers
_LONGEST_LABEL = 200  # characters
_UNIT = re.compile(r"\(.*\)|.*((\bin |[$\xa3\u20ac] ?)(thousand|million|billion)|['\u2018\u2019]000).*", re.IGNORECASE)
_DATING = re.compile(r"\b(ended|ending|as of|as at)\b", re.IGNORECASE)
_SIGN = re.compile(r"[A-Z]{0,3}[$\xa3\u20ac\xa5%] ?(m|M|bn|['\u2019]?000)?")
_PERIOD = re.compile(r".{0,30}(\b|FY)(19|20)\d\d.{0,8}|(FY|Q)\s?\d\d?")


class Headers:
    """The stacked headers of a table's columns."""

    def __init__(self, rows: Sequence[Sequence[Slot]]) -> None:
        self._rows = [[slot for slot in row if slot.cell.text] for row in rows]
        self.notes: list[str] = []
        """Such as "(in millions)" or "Years ended", which hold for the whole table."""
        for row in self._rows:
            if row and (_is_unit(row[0]) if len(row) == 1 else not row[0].start and _holds_for_all(row[0])):
                self.notes.append(row.pop(0).cell.text)
        self._rows = [_spread(row, self._rows[number + 1 :], self._rows) for number, row in enumerate(self._rows)]
        self._known: dict[tuple[int, int], str] = {}

    def __bool__(self) -> bool:
        return any(self._rows)

    def above(self, start: int, end: int) -> str:
        """What heads these columns. A cell under several headers takes the first."""
        if (start, end) not in self._known:
            labels = []
            for row in self._rows:
                index = bisect_right(row, start, key=lambda slot: slot.end)
                if index < len(row) and row[index].start < end:
                    words = row[index].cell.text[:_LONGEST_LABEL].rstrip(": ").split()
                    labels.append(" ".join(words[: _MAX_WORDS - 4]))
            self._known[start, end] = " ".join(" ".join(dict.fromkeys(labels)).split()[-_MAX_WORDS:])
        return self._known[start, end]


def is_marked_header(row: Sequence[Slot], above: Sequence[Slot]) -> bool:
    """Of a row further down. A row of totals is often marked as a header too, and so is one year among others."""
    own = _own(row)
    if len(own) < 2 or not all(slot.cell.is_header and not is_figure(slot.cell.text) for slot in own):
        return False
    return not (above and _is_period(above[0]) and _is_period(row[0]))


def count_header_rows(rows: Sequence[Sequence[Slot]]) -> int:
    """How many of a table's opening rows are headers."""
    count = 0
    while count < len(rows) and _own(rows[count]) and all(slot.cell.is_header for slot in _own(rows[count])):
        is_totals = not _own(rows[count])[0].start and any(is_figure(slot.cell.text) for slot in rows[count])
        if count and (is_totals or not _values(rows[count])):
            break
        count += 1
    is_marked = count > 0
    if not is_marked and len(rows) > 2 and _names_groups(rows):
        count = 2
    elif not is_marked and len(rows) > 1 and _opens_with_a_header(rows):
        count = 1
    while 0 < count < min(len(rows) - 1, _MAX_ROWS) and _goes_on(rows[count - 1], rows[count], is_marked):
        count += 1
    return count


def _names_groups(rows: Sequence[Sequence[Slot]]) -> bool:
    """Whether the first row has a few names, and the second a name for every column, some over figures."""
    groups, names = _own(rows[0]), _own(rows[1])
    if not 1 < len(groups) < len(names) or any(is_figure(slot.cell.text) for slot in groups):
        return False
    is_named = all(any(map(str.isalpha, slot.cell.text[:_LONGEST_LABEL])) for slot in names)
    is_full = len(names) >= len(_own(rows[2])) and any(is_figure(slot.cell.text) for slot in _values(rows[2]))
    return is_named and is_full and not any(is_figure(slot.cell.text) for slot in names)


def _opens_with_a_header(rows: Sequence[Sequence[Slot]]) -> bool:
    own, values = _own(rows[0]), _values(rows[0])
    if not values or any(len(slot.cell.text) > _LONGEST_LABEL for slot in values):
        return False
    if sum(slot.cell.is_header for slot in values) > len(values) / 2:  # a mark was forgotten
        return True
    if own[0].start or _is_unit(own[0]):  # nothing in the corner
        return len(values) > 1 or not is_figure(values[0].cell.text)
    if any(is_figure(slot.cell.text) for slot in own):  # among names, a figure may be one too: "Days | 1-90 | >90"
        names = [slot for slot in values if any(map(str.isalnum, slot.cell.text)) and not is_figure(slot.cell.text)]
        return 2 * len(names) >= len(values) > 2 and all(is_figure(slot.cell.text) for slot in _values(rows[1]) or own)
    if all(_is_period(slot) for slot in values) and not all(map(_is_period, _values(rows[1]) or values[:0] or own)):
        return len(values) > 1 or holds_figures(rows[1:])
    if own[0].cell.is_header or own[0].cell.text.endswith(":"):  # a label and its value
        return len(values) > 1 and holds_figures(rows[1:]) and not holds_figures(rows[:1])
    if len(values) == 1 and len(_values(rows[1])) > 1 and len(_values(rows[1])) == len(_own(rows[1])):
        return True
    if len(values) == 1:
        return holds_figures(rows[1:]) and not any(map(str.isdigit, values[0].cell.text))
    return holds_figures(rows[1:]) or not any(_is_period(slot) for slot in own)


def _goes_on(above: Sequence[Slot], row: Sequence[Slot], is_marked: bool) -> bool:
    """Whether a row that is not marked as a header is one more."""
    own, values = _own(row), _values(row)
    if not values or any(is_figure(slot.cell.text) or len(slot.cell.text) > _LONGEST_LABEL for slot in values):
        return False
    if all(_SIGN.fullmatch(slot.cell.text) for slot in values):
        return True
    if not any(character.isalnum() for slot in values for character in slot.cell.text) and own[0].start == 0:
        return False
    divides = any(sum(top.start <= slot.start < top.end for slot in values[:50]) > 1 for top in _own(above)[:50])
    has_no_label = bool(own[0].start) or _is_unit(own[0])
    if is_marked:
        return has_no_label and divides
    is_sparse = len(_values(above)) < len(values) and not any(not slot.start for slot in _own(above))
    return has_no_label or divides or is_sparse or (len(_values(above)) < len(values) and all(map(_is_period, values)))


def _spread(row: list[Slot], below: Sequence[Sequence[Slot]], every: Sequence[Sequence[Slot]]) -> list[Slot]:
    """Where merged cells were lost, a header stands in one of its columns, with blanks beside it."""
    labels = [slot for slot in row if slot.start]
    if not labels or any(slot.end - slot.start > 1 or slot.is_repeated for slot in row):
        return row
    others = every if len(labels) == 1 else below
    columns = sorted({slot.start for other in others if other is not row for slot in other if slot.start})
    if len(columns) <= 1:
        return row
    corner, size = row[: len(row) - len(labels)], len(columns) // len(labels)
    if _are_unlike([other for other in others if other is not row]) and not any(map(_is_dating, labels)):
        # Only alike columns, such as years, share a unit or have a header centred over them.
        is_units = all(_SIGN.fullmatch(slot.cell.text) or _is_unit(slot) for slot in labels)
        return row if is_units or not any(below) else _reaching_right(row, columns[-1] + 1)
    if size * len(labels) == len(columns):
        shares = [(columns[at], columns[at + size - 1] + 1) for at in range(0, len(columns), size)]
        if all(start <= slot.start < end for slot, (start, end) in zip(labels, shares, strict=True)):
            return corner + [Slot(*share, slot.cell) for slot, share in zip(labels, shares, strict=True)]
    return corner + _reaching_right(labels, columns[-1] + 1)


def _are_unlike(rows: Sequence[Sequence[Slot]]) -> bool:
    """Whether one of these rows names the first column too, and no row has a period or numbered or repeated names."""
    for row in rows:
        names = {slot.cell.text.rstrip("0123456789") for slot in row}
        if any(map(_is_period, row)) or len(names) < len(row):
            return False
    return any(len(row) > 1 and not row[0].start for row in rows)


def _reaching_right(labels: list[Slot], last_end: int) -> list[Slot]:
    """Each as far as the next."""
    ends = [*(slot.start for slot in labels[1:]), max(last_end, labels[-1].end)]
    return [slot._replace(end=end) for slot, end in zip(labels, ends, strict=True)]


def holds_figures(rows: Sequence[Sequence[Slot]]) -> bool:
    values = [slot.cell.text for row in rows for slot in _values(row)]
    return 2 * sum(map(is_figure, values)) > len(values)


def _own(row: Sequence[Slot]) -> list[Slot]:
    return [slot for slot in row if slot.cell.text and not slot.is_repeated]


def _values(row: Sequence[Slot]) -> list[Slot]:
    return [slot for slot in _own(row) if slot.start]


def _is_unit(slot: Slot) -> bool:
    return len(slot.cell.text) <= _LONGEST_LABEL // 2 and bool(_UNIT.fullmatch(slot.cell.text))


def _holds_for_all(corner: Slot) -> bool:
    return _is_unit(corner) or bool(_DATING.search(corner.cell.text[:_LONGEST_LABEL]))


def _is_dating(slot: Slot) -> bool:
    return _is_period(slot) or bool(_DATING.search(slot.cell.text[:_LONGEST_LABEL]))


def _is_period(slot: Slot) -> bool:
    return bool(_PERIOD.fullmatch(slot.cell.text))
