import pytest

from reflectnet import UserError, parse
from tests.documents.reading import lines

FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204{\*\panose 02}Arial;}{\f2\fcharset2 Wingdings;}"
FONTS += r"{\f3\fcharset128 Gothic;}}{\colortbl;\red255\green255\blue255;}"
STYLES = r"{\stylesheet{Normal;}{\s1\b heading 1;}{\*\cs9 Strong;}{\s2 toc 1;}}{\info{\author Nobody}}"


def read(body):
    return parse(rf"{{\rtf1\ansi\ansicpg1252\deff0{FONTS}{STYLES}{body}}}".encode())


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"Zo\'eb paid \'802, \{net\}.", "Zoë paid €2, {net}."),
        (r"\u8364?5 {\uc2\u-3 \'81\'40}\u-10179?\u-8704?", "€5 \ufffd😀"),
        (r"{\f1 \'e4\'e0} {\f3 \'83\'5c\'83A}", "да ソア"),
        ("a long\r\n line", "a long line"),
        (r"It is {\v 9}{\deleted 8}{\strike 7}{\cf1 6}\v 5\v0 410.", "It is 410."),
        (r"{\cf1\highlight2 Light} type", "Light type"),
        (r"10{\super 3} boats, \_17.4", "10^3 boats, -17.4"),
        (r"{\f2 \'fe} paid", "☒ paid"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}paid", "☒ paid"),
        (r'See {\field{\*\fldinst HYPERLINK "x"}{\fldrslt the map}}.', "See the map."),
        (r"A {\pict\bin3 }}}}{\*\unknown {b}}boat", "A boat"),
        (r"It is 410{\super\chftn}{\*\footnote\pard\plain Net.}, due now.\par", "It is 410, due now.\n\nNet."),
        (r"{\shp{\*\shpinst{\sp{\sn a}}{\shptxt Boxed.\par}}{\shprslt Boxed.}}Body.\par", "Body.\n\nBoxed."),
        (r"{\footer\pard Draft\par Page \chpgn\par}Body.\par", "Body.\n\nDraft"),
    ],
)
def test_text_is_read_as_it_is_shown(body, text):
    assert read(body).text == text


def test_headings_lists_and_merged_cells_are_kept():
    cells = r"\trowd\trhdr\cellx10\cellx900\cellx2000\intbl Boat\cell Season\cell Fee\cell\row"
    cells += r"\trowd\clvmgf\cellx10\cellx900\cellx2000 Tern\cell May\cell 410\cell\row"
    cells += r"\trowd\clvmrg\cellx10\cellx900\cellx2000\cell June\cell 450\cell\row"
    body = r"\pard\s2 Fees\tab 1\par\pard\s1 Fees\par\pard{\listtext\f2 \'a7\tab}Pay early\par"
    assert lines(read(rf"{body}{cells}\pard End.\par")) == [
        "Fees",
        "[Fees] - Pay early",
        "[Fees] Boat; Season; Fee",
        "[Fees] Boat: Tern; Season: May; Fee: 410",
        "[Fees] Boat: Tern; Season: June; Fee: 450",
        "[Fees] End.",
    ]


def test_a_table_within_a_cell_follows_the_outer_one():
    def inner(first, second):
        return (
            rf"\pard\intbl\itap2 {first}\nestcell {second}\nestcell{{\*\nesttableprops\trowd\cellx99\cellx900\nestrow}}"
        )

    cells = rf"\trowd\cellx500\cellx2000\intbl Fees\cell{inner('Boat', 'Fee')}{inner('Tern', 410)}"
    document = read(rf"{cells}{{\nonesttables\par}}\pard\intbl Net\cell\row\pard End.\par")
    assert document.text == "Fees | Net\n\nBoat | Fee\nTern | 410\n\nEnd."
    assert lines(document)[-2] == "[Fees] Boat: Tern; Fee: 410"


def test_a_file_that_is_cut_short_says_so():
    document = parse(rb"{\rtf1 The fee is {\b 41")
    assert (document.text, document.notices) == ("The fee is 41", ("it is cut short, so its end may be missing",))


def test_groups_nested_past_the_limit_are_refused():
    with pytest.raises(UserError, match="over the limit of 1,000 groups"):
        read("{" * 2000)
