"""What a question's wording tells, and which of its names a text lacks."""

from dataclasses import replace

import pytest

from reflectnet import parse
from reflectnet.methods.ranked.judged.names import lacking, lacking_in_file
from reflectnet.methods.ranked.judged.question import Form, Wording


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("Are dogs allowed?", Form.YES_NO),
        ("can't I take leave in May", Form.YES_NO),
        ("my card was stolen, should i call the bank", Form.YES_NO),
        ("if I fail can I try again", Form.YES_NO),
        ("ok to park here overnight?", Form.YES_NO),
        ("Do staff who work nights get more pay?", Form.YES_NO),
        ("Is it covered or not?", Form.YES_NO),
        ("Is the fee monthly or yearly?", Form.PASSAGE),
        ("How do I reset the router?", Form.PASSAGE),
        ("why was the launch put off", Form.PASSAGE),
        ("Can you tell me how to apply?", Form.PASSAGE),
        ("How long is the notice period?", Form.SPAN),
        ("when do I get paid", Form.SPAN),
        ("which form should I send", Form.SPAN),
        ("Can you tell me the deadline?", Form.SPAN),
        ("notice period for managers", Form.SPAN),
    ],
)
def test_only_a_closed_question_can_get_yes_or_no(question, form):
    assert Wording.of(question).form == form


def test_a_caller_who_needs_a_span_gets_one_for_a_why_too():
    assert Wording.of("why was it late", wants_span=True).form == Form.SPAN
    assert Wording.of("was it late", wants_span=True).form == Form.YES_NO


def test_names_codes_and_numbers_are_told_apart():
    wording = Wording.of("Did I pay Initech's 3rd bill of 1,200 for the VX-210-S in 2019? Tell HR.")
    assert wording.names == ("Initech", "HR")
    assert wording.codes == ("VX-210-S",)
    assert wording.numbers == ("3rd", "1,200", "2019")


@pytest.mark.parametrize("question", ["WHAT IS THE NOTICE PERIOD", "What Is The Notice Period"])
def test_capitals_on_every_word_make_no_names(question):
    assert not Wording.of(question).names


@pytest.mark.parametrize(
    ("word", "text", "is_there"),
    [
        ("VX-210", "the VX-210.", True),
        ("VX-210", "the vx210 pump", True),
        ("KT450", "a KT-450 manual", True),
        ("VX-210", "VX-210-datasheet", True),
        ("VX-210", "the VX-210-S pump", False),
        ("VX-210", "the VX-2100", False),
        ("VX-210", "the VX-210S", False),
        ("VX-210-S", "the VX-210 seal", False),
        ("Initech", "INITECH's terms", True),
        ("Managers", "a manager", True),
        ("Ann", "the annual report", False),
        ("1,200", "costs 1200.", True),
        ("20", "in 2019, 20.5 or 120", False),
    ],
)
def test_a_text_has_a_word_only_if_it_has_just_that_one(word, text, is_there):
    assert lacking([word], text) == ([] if is_there else [word])


def test_a_file_has_the_names_in_its_path():
    document = replace(parse("Notice is 14 days for Acme."), source="clients/Initech/VX-210.pdf")
    assert lacking_in_file(["Initech", "VX-210", "Acme", "Globex"], document) == ["Globex"]


def test_a_pasted_page_is_cut_before_its_names_are_looked_for():
    assert len(Wording.of("where is " + " ".join(f"KT-{number}" for number in range(50_000))).codes) < 200
