import csv
import io
import random

import pytest

from reflectnet import UserError, parse
from tests.documents.reading import check_read_or_refused, lines, read

LAST = "Boat: Skua; Port: Oban, west; Tons: 7,5"


@pytest.mark.parametrize(
    "source",
    [
        'Boat,Port,Tons\nTern,Leith,4\nSkua,"Oban, west","7,5"',
        "\ufeffBoat;Port;Tons\r\nTern;Leith;4,0\r\nSkua;Oban, west;7,5\r\n",
        "Boat\tPort\tTons\rTern\tLeith\t4\rSkua\tOban, west\t7,5\r",
        "sep=|\nBoat|Port|Tons\nSkua|Oban, west|7,5\n",
        'Boat, Port, Tons\nSkua, "Oban,\nwest", "7,5"\n,,\n',
        ";;;\n;Boat;Port;Tons\n;Tern;Leith;4\n\n;Skua;Oban, west;7,5\n",
        "Owner;Ida Moss\nPrinted;2024-05-01\nBoat;Port;Tons\nTern;Leith;4\nSkua;Oban, west;7,5\n",
        "Pilot;Age\nIda;40\n\nBoat;Port;Tons\nTern;Leith;4\nSkua;Oban, west;7,5\n",
    ],
)
def test_a_sheet_as_programs_export_it_has_the_same_row(source):
    assert read(source.encode(), "csv")[-1] == LAST


@pytest.mark.parametrize(
    ("source", "last"),
    [
        ("Fleet,,\n,,\nBoat,Port,Tons\nTern,,4", "[Fleet] Boat: Tern; Tons: 4"),
        ("Boat,Port\nTern,Leith", "Boat: Tern; Port: Leith"),
        ("Boat,Port,\nTern,Leith,sold\nSkua,Oban,", "Boat: Skua; Port: Oban"),
        ("Boat,Tons\nTern,4\n\nAs weighed in May.", "As weighed in May."),
        ("Boat\nTern\nSkua", "Boat: Skua"),
        (
            "Port,2018,,2019,\n,In,Out,In,Out\nOban,1,2,3,4",
            "Port: Oban; 2018 In: 1; 2018 Out: 2; 2019 In: 3; 2019 Out: 4",
        ),
        ("Boat,Tons,,Pilot,Age\nTern,4,,Ida,40\nSkua,7,,Bo,31", "Pilot: Bo; Age: 31"),
        ("Code,Price\n007,=1+2", "Code: 007; Price: =1+2"),
        ('Part\tSize\n"Long" bolt\t2"', 'Part: "Long" bolt; Size: 2"'),
    ],
)
def test_titles_and_headers_are_found_and_cells_stay_as_written(source, last):
    assert read(source, "csv")[-1] == last


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    document = parse('Boat,Note\nTern,"two\nlines"\n\nSkua,none\n', "csv")
    assert str(document.place_at(document.text.index("Skua"))) == "row 4"


def test_an_open_quotation_is_refused():
    with pytest.raises(UserError, match="row 2 opens a quotation mark that is never closed"):
        parse('Boat,Port\nTern,"Leith\nSkua,Oban\n', "csv")


def test_any_records_in_any_dialect_give_each_cell_under_its_header():
    rng = random.Random(0)
    values = ["Tern", "Oban, west", 'a 2" pipe', "two\nlines", "a;b", "Zoë", "4", "7,5", "1.25", "2024-05-01", ""]
    for _ in range(300):
        names = rng.sample(["Boat", "Port", "Tons", "Price, net", "Note", "Built in"], rng.randint(2, 6))
        rows = [[f"Hull {at}", "12", *rng.choices(values, k=len(names) - 2)] for at in range(rng.randint(1, 8))]
        saved = io.StringIO()
        options = {"delimiter": rng.choice(",;\t|"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
        csv.writer(saved, lineterminator=rng.choice(["\n", "\r\n"]), **options).writerows([names, *rows])
        content = saved.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        assert lines(parse(content, "csv"))[1:] == [
            "; ".join(f"{name}: {' '.join(cell.split())}" for name, cell in zip(names, row, strict=True) if cell)
            for row in rows
        ], content


def test_any_sheet_keeps_every_cell():
    rng = random.Random(0)
    for _ in range(500):
        width, blanks = rng.randint(1, 9), rng.random()
        rows = [
            ["" if rng.random() < blanks else rng.choice([f"K{y}k{x}k", f"{y + 1}.{x}1"]) for x in range(width)]
            for y in range(rng.randint(1, 14))
        ]
        source = "\n".join(map(",".join, rows))
        assert sorted(word for word in parse(source, "csv").words if word != ":") == sorted(
            c for row in rows for c in row if c
        )
        check_read_or_refused("".join(rng.choices(',,;\t\n\n\r"a1 $(', k=60)), "csv")


@pytest.mark.parametrize(
    ("source", "last"),
    [
        ('# Logged, by hand\n# A 2" gauge, worn\n#\n# Tons, net\nBoat\tTons\nTern\t4,5', "Boat: Tern; Tons: 4,5"),
        (
            "Logged, by hand\nIn May, or June\nTons, net\nNot checked, yet\n\nBoat;Tons\nTern;4,5",
            "Boat: Tern; Tons: 4,5",
        ),
        ("# of boats,Port\n4,Leith", "# of boats: 4; Port: Leith"),
        ("#,Boat\n1,Tern", "#: 1; Boat: Tern"),
        ("Pilot|Boat|Tons\nMoss,Ida|Tern\nOrr,Tom|Skua|7|\nRoe,Bo|Auk", "Pilot: Roe,Bo; Boat: Auk"),
        ("Boat, Flags\nTern, red;blue\nSkua, red;white", "Boat: Skua; Flags: red;white"),
        ('Part;Note\n"Bolt";"the \\"long\\" one; 2\\""', 'Part: Bolt; Note: the "long" one; 2"'),
        ('Folder,Owner\n"C:\\logs\\","Ida"', "Folder: C:\\logs\\; Owner: Ida"),
    ],
)
def test_comments_prose_and_backslashes_shift_no_cell(source, last):
    assert read(source, "csv")[-1].endswith(last)


def test_comments_are_read_and_count_as_rows():
    document = parse("# Weighed in May\nBoat,Tons\nTern,4", "csv")
    assert [document.place_at(document.text.index(word)).row for word in ("May", "Tern")] == [1, 3]


@pytest.mark.parametrize(
    ("header", "last"),
    [
        ("Boat,Port,Fare,Note\n,,£,", "Boat: Tern; Port: Leith; Fare £: 4; Note: full"),
        ("Who,,Sales,\nBoat,Port,Fare,Note", "Who Boat: Tern; Who Port: Leith; Sales Fare: 4; Sales Note: full"),
        (",,,Other\nBoat,Port,Fare,Note", "Boat: Tern; Port: Leith; Fare: 4; Other Note: full"),
    ],
)
def test_a_unit_or_a_groups_name_heads_only_its_own_columns(header, last):
    assert read(f"{header}\nSkua,Oban,7,late\nTern,Leith,4,full", "csv")[-1] == last


def test_a_table_without_a_title_is_not_under_the_last_ones():
    source = "Boats\nBoat,Tons\nTern,4\n\nPilots\nPilot,Age\nIda,40\n\nPort,Berths\nOban,9"
    assert read(source, "csv")[-1] == "Port: Oban; Berths: 9"


def test_a_title_that_may_head_only_the_first_rows_is_not_cited():
    document = parse("Fleet\nSteam\nBoat,Tons\nTern,4\nSail\nSkua,7", "csv")
    assert document.passages[-1].headings == ("Fleet",)
