import random
import re

import docx
import pytest

from reflectnet import parse
from reflectnet.documents.annotation import Span
from reflectnet.documents.assembly import extracted
from reflectnet.documents.clauses import is_only_a_number
from reflectnet.documents.parts import Part
from tests.documents.office.files import saved
from tests.documents.reading import check_consistent, lines, read

DUTY = "The Carrier shall keep the {} in good order at all times."
HIRE, CREW, FUEL, ROPE = map(DUTY.format, ["boat", "crew", "fuel", "rope"])


def cited(document, word):
    return document.holder(document.words.index(word)).headings


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize(
    "layout",
    [
        "1. HIRE\n\n{}\n\n2. CREW\n\n{}\n\n3. FUEL\n\n{}",
        "1. Hire. {}\n\n2. Crew. {}\n\n3. Fuel. {}",
        "1. HIRE\n{}\n2. CREW\n{}\n3. FUEL\n{}",
        "It is agreed: 1. Hire. {} 2. Crew. {}  -4-  3. Fuel. {}",
        "ARTICLE I - HIRE\n\n{}\n\nARTICLE II - CREW\n\n{}\n\nARTICLE III - FUEL\n\n{}",
        "Section 1. Hire: {}\n\nSection 2. Crew: {}\n\nSection 3. Fuel: {}",
    ],
)
def test_a_contracts_text_is_cited_by_its_own_clause(layout, format):
    document = parse(layout.format(HIRE, CREW, FUEL), format)
    for word, number, title in [("boat", "1|I", "hire"), ("crew", "2|II", "crew"), ("fuel", "3|III", "fuel")]:
        (heading,) = cited(document, word)
        assert re.fullmatch(rf"(\w+ )?({number})\W+{title}\W?", heading, re.IGNORECASE)


def test_a_clause_without_a_title_is_cited_by_a_number_that_the_model_does_not_read_twice():
    document = parse(f"1. Hire\n\n1.1 {HIRE} 1.2 {CREW}\n\n2. Fuel\n\n2.1 Price. {FUEL}", "text")
    assert [cited(document, word) for word in ("crew", "fuel")] == [("1. Hire", "1.2"), ("2. Fuel", "2.1 Price.")]
    assert f"[1. Hire] 1.2 {CREW}" in lines(document)


def test_a_heading_ends_at_the_next_number_though_that_is_not_styled():
    parts = [Part("heading", "1. HIRE", 2), Part("paragraph", HIRE), Part("list", f"2. {CREW}")]
    document = extracted([*parts, Part("list", f"3. FUEL. {FUEL}"), Part("list", f"14. ROPE. {ROPE}")])
    assert [cited(document, word) for word in ("crew", "rope")] == [("clause 2",), ("14. ROPE.",)]


def test_words_own_numbers_are_clauses():
    file = docx.Document()
    for text in (f"Hire. {HIRE}", f"Crew. {CREW}"):
        file.add_paragraph(text, "List Number")
    assert cited(parse(saved(file)), "crew") == ("2. Crew.",)


def test_references_and_lists_within_a_clause_start_none():
    items = "1. Oars are kept dry.\n\n2. Sails are kept whole."
    text = f"1. Hire. {HIRE} See Section 2. The tolls stay.\n\n{items}\n\n2. Crew. {CREW}\n\n3. Fuel. {FUEL}"
    document = parse(text, "text")
    assert [cited(document, word) for word in ("tolls", "Sails", "crew")] == [("1. Hire.",)] * 2 + [("2. Crew.",)]


def test_text_whose_clause_is_in_doubt_has_none():
    text = f"1. Hire. {HIRE}\n\nTolls apply.\n\n3. Crew. {CREW}\n\n4. Fuel. {FUEL} IN WITNESS of which we sign."
    document = parse(text, "text")
    assert [cited(document, word) for word in ("boat", "Tolls", "fuel", "sign")] == [
        ("1. Hire.",),
        (),
        ("4. Fuel.",),
        (),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "To launch:\n\n1. Untie the rope at the bow of the boat.\n\n2. Push it away from the quay with an oar.",
        "1. Hire ........ 2\n\n2. Crew ........ 3\n\n3. Fuel ........ 5",
    ],
    ids=["steps", "contents"],
)
def test_an_ordinary_list_stays_one(text):
    assert read(text, "text") == [" ".join(text.split())]


def test_a_clauses_number_is_no_value():
    text = f"15. Hire. {HIRE}\n\n16. CAP ON COSTS\n\n16.1 The Carrier shall pay 16 euros or 16.1 tons.\n\n16.2 {FUEL}"
    document = parse(text, "text")
    numbers = [index for index, word in enumerate(document.words) if word.startswith("16")]
    assert [is_only_a_number(document, Span(index, index + 1)) for index in numbers] == [True, True, False, False, True]


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize("title", ["{} (2024-03-05)", "Version {}", "Tern v{} - 5 March 2024"])
def test_a_release_whose_title_is_not_underlined_is_a_heading_all_the_same(title, format):
    new, old, oldest = map(title.format, ["2.0.0", "1.4.1", "1.4.0"])
    document = parse(f"{new}\n{'=' * len(new)}\nAdd oars.\n\n{old}\n\nMend sails.\n\n{oldest}\n- Add rope.\n", format)
    assert [cited(document, word) for word in ("oars", "sails", "rope")] == [(new,), (old,), (oldest,)]


def test_any_numbering_loses_no_word():
    rng = random.Random(0)
    pieces = ["\n\n", "\n\n", "\n", "  ", "1.", "2.", "3.", "1.1", "1.2", "2.1", "2.1.1", "II.", "I.", "Section", "(a)"]
    pieces += ["HIRE", "Crew.", "Fuel:", "-", HIRE, HIRE, "IN WITNESS", "By:", "\n\n# ", "\n===\n", "\n\n1.0.2\n"]
    for _ in range(300):
        source = " ".join(rng.choices(pieces, k=rng.randrange(50)))
        check_consistent(parse(source, rng.choice(["text", "markdown"])))


@pytest.mark.parametrize("source", ["# March 2024\n\n5.77\n\nMonths", "# 2.0\n\nOars.\n\n# Fares\n\n5.77\n\nMonths"])
def test_a_figure_on_its_own_line_is_no_release(source):
    assert "5.77" not in cited(parse(source, "markdown"), "Months")


def test_a_new_series_of_headings_stays_under_the_last_of_the_old():
    document = parse("# 1. Hire\n\nDaily.\n\n# 2. Crew\n\n## 1. Pilots\n\nTwo.\n\n## 2. Cooks\n\nOne.", "markdown")
    assert cited(document, "One") == ("2. Crew", "2. Cooks")


def test_numbers_that_were_parted_from_their_clauses_name_none():
    document = parse(f"1.1 {HIRE}\n\n1.2\n\n1.3\n\n{CREW}\n\n{FUEL}\n\n1.4 {ROPE}", "text")
    assert [cited(document, word) for word in ("boat", "crew", "fuel", "rope")] == [("1.1",), (), (), ("1.4",)]


def test_a_heading_ends_where_the_missing_next_number_opens_a_paragraph():
    document = parse("<h2>1 - Boats</h2><p>Take 2 oars.<p>2 - more to read, if you wish<h2>3 - Maps</h2>", "html")
    assert [cited(document, word) for word in ("oars", "wish")] == [("1 - Boats",), ()]


def test_a_contract_that_says_will_has_clauses():
    duties = [
        "Supplier will clean the boat daily.",
        "Customer must feed the crew at noon.",
        "It needs fuel to sail far.",
    ]
    text = "\n\n".join(f"{number}. Duty {'ABC'[number - 1]}. {duty}" for number, duty in enumerate(duties, start=1))
    assert cited(parse(text, "text"), "crew") == ("2. Duty B.",)
    steps = text.replace("Supplier", "The pump").replace("Customer", "You")
    assert cited(parse(steps, "text"), "crew") == ()
