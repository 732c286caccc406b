import random

import pytest

from reflectnet.documents import rst
from reflectnet.documents.annotation import Span
from tests.builders import arbitrary_text
from tests.documents.reading import check_consistent, lines

GRID = """\
+--------+------+----------------+
| Boat   | Tons | Note           |
+========+======+================+
| Tern   | 4    | Built in Leith |
|        |      | in 1907        |
+--------+------+----------------+
| 燕     | 7    | *Sold*         |
+--------+------+----------------+
"""
SIMPLE = """\
====  ====  =======
Boat  Tons  Note
====  ====  =======
Tern  4     Built in Leith
            in 1907
燕    7     *Sold*
====  ====  =======
"""
LISTED = """\
.. list-table::
   :header-rows: 1

   * - Boat
     - Tons
     - Note
   * - Tern
     - 4
     - Built in Leith
       in 1907
   * - 燕
     - 7
     - *Sold*
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("table", [GRID, SIMPLE, LISTED], ids=["grid", "simple", "listed"])
def test_a_table_is_read_by_rows_and_keeps_its_own_offsets(table, ending):
    document = rst.document(f"{table}\nEnd.\n".replace("\n", ending))
    assert lines(document)[1:] == [
        "Boat: Tern; Tons: 4; Note: Built in Leith in 1907",
        "Boat: 燕; Tons: 7; Note: Sold",
        "End.",
    ]
    assert [document.quote(Span(index, index + 1)) for index in range(len(document.words))] == document.words


def test_each_line_of_a_row_with_several_wrapped_cells_keeps_the_rows_name():
    table = GRID.replace("| 4    |", "| 4 or |").replace("|        |      |", "|        | 5    |")
    assert lines(rst.document(table))[2] == "Boat: Tern; Tons: 5; Note: in 1907"


def test_titles_rank_as_they_first_occur():
    source = "#####\nFerry\n#####\n\nFares\n-----\nCars\n====\n\nTen.\n\nTimes\n-----\n\nNoon.\n"
    found = lines(rst.document(source))
    assert (found[3], found[5]) == ("[Ferry > Fares > Cars] Ten.", "[Ferry > Times] Noon.")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (".. The fare was 5.\n\n   It was 4 before.\n\nIt is 6.", ["It is 6."]),
        (".. _fares:\n.. toctree::\n   :maxdepth: 2\n\n   old\n\nNew.", ["New."]),
        (".. note:: No dogs\n   on deck.\n   :class: big\n\n   Nor cats.", ["No dogs on deck.", "Nor cats."]),
        (".. deprecated:: 2.1\n   Use oars.", ["deprecated:: 2.1 Use oars."]),
        ("Run::\n\n   .. row --fast\n\nDone.", ["Run: .. row --fast", "Done."]),
        (".. code-block:: sh\n\n   row *.txt*\n", ["row *.txt*"]),
        (
            "Set ``a_b`` by :ref:`the\nguide <g>`, **now** [1]_, as Tern_ says.",
            ["Set a_b by the guide, now , as Tern says."],
        ),
        ("Bring:\n\n* rope\n* oars\n\n.. [1] In May.", ["Bring: * rope * oars", "In May."]),
    ],
)
def test_it_is_read_as_it_is_rendered(source, expected):
    assert lines(rst.document(source)) == expected


def test_any_source_gives_a_consistent_document():
    rng = random.Random(0)
    pieces = ["\n", "\n\n", "\n   ", ".. ", "::", "`", "``", "*", "====", "\n* ", "|", "+"]
    pieces += [f"\n{line}\n" for line in (GRID + SIMPLE + LISTED).splitlines()]
    for _ in range(500):
        source = "".join(rng.choice([*rng.sample(pieces, 3), arbitrary_text(rng, 3)]) for _ in range(rng.randrange(30)))
        check_consistent(rst.document(source.replace("\n\n", "\n", rng.randrange(30))))
