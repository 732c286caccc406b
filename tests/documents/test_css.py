import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from reflectnet import UserError, parse
from reflectnet.documents import css_selectors
from tests.documents.reading import check_consistent


def text(sheet, body):
    return parse(f"<style>{sheet}</style>{body}", "html").text


@pytest.mark.parametrize(
    ("sheet", "old"),
    [
        ("div > .was { DISPLAY : None }", "<div><p class='x was'>Old</p></div>"),
        ("a, #was { /* } */ visibility: hidden }", "<p id=was>Old</p>"),
        ("aside { display: none }", "<aside>Old</aside>"),
        ("#was { display: none } p.x { display: block }", "<p id=was class=x>Old</p>"),
        (".was { display: none !important }", "<p class=was style='display: block'>Old</p>"),
        ("@media screen { [data-old] { display: none } }", "<p data-old>Old</p>"),
        (".was { display: none } @media print { .was { display: block } }", "<p class=was>Old</p>"),
        ("p:odd-thing { display: none } .was { text-decoration: red line-through }", "<b class=was>Old</b>"),
        (".was { position: absolute; left: -9999px }", "<p class=was>Old</p>"),
        (".was { color: #FFF }", "<p class=was>Old</p>"),
        ("", "<p style='font-size: 0'>Old</p><p style='opacity: 0'>Old</p>"),
        ("", "<p class=d-none>Old</p><p class='hidden'>Old</p><dialog>Old</dialog>"),
    ],
)
def test_what_the_pages_styles_hide_is_not_read(sheet, old):
    assert text(sheet, f"{old}<p>New</p>") == "New"


@pytest.mark.parametrize(
    ("sheet", "body"),
    [
        ("p { display: none } .now { display: block }", "<p class=now>New</p>"),
        (".now { display: none }", "<p class=now style='display: block'>New</p>"),
        ("@media print { p { display: none } } @media (max-width: 30em) { p { display: none } }", "<p>New</p>"),
        (".reply { display: none } .item.open .reply { display: block }", "<div class=item><p class=reply>New</div>"),
        ("p { display: none } :checked ~ p { display: block }", "<input type=checkbox><p>New</p>"),
        ("p::after, p:before { display: none }", "<p>New</p>"),
        ("p { color: white } body { background: navy }", "<p>New</p>"),
        ("p { color: white } :root { color-scheme: dark }", "<p>New</p>"),
        ("p { color: white; text-shadow: 0 0 2px black }", "<p>New</p>"),
        ("p { color: white; position: absolute; top: 0 }", "<img src=quay.jpg><p>New</p>"),
        ("p { color: white }", "<div class='p-4 bg-slate-900'><p>New</p></div>"),
        ("[x-cloak] { display: none !important }", "<p x-cloak>New</p>"),
        ("div { font-size: 0 } b { font-size: 1rem }", "<div><b>New</b></div>"),
        ("p { opacity: 0; transition: opacity 1s }", "<p>New</p>"),
        ("body { display: none }", "<p>New</p>"),
        ("", "<p class='d-none d-md-block'>New</p>"),
        ("", "<dialog open>New</dialog>"),
    ],
)
def test_what_a_visitor_can_see_or_open_is_read(sheet, body):
    assert text(sheet, body) == "New"


def test_a_style_sheet_holds_in_markdown_too():
    assert parse("<style>.was { display: none }</style>\n\n<p class=was>Old</p>\n\nNew", "markdown").words == ["New"]


def test_too_many_rules_for_the_elements_are_refused(monkeypatch):
    monkeypatch.setattr(css_selectors, "MAX_COMPARISONS", 10**4)
    with pytest.raises(UserError, match="over the limit of 10,000 style rules times elements"):
        text("p { display: none }" * 100, "<p>Old</p>" * 100)


def test_a_selector_matches_what_the_trees_own_search_finds():
    rng = random.Random(0)
    for _ in range(200):
        tree = LexborHTMLParser("".join(rng.choices(["<div>", "<b class=a>", "<b>", "</div>", "</b>", "x"], k=30)))
        steps = rng.choices(["div", "b", ".a", "b:not(.a)", "*", "b:nth-child(2n + 1)"], k=rng.randint(1, 4))
        selector = "".join(rng.choice([" ", " > ", "+", " ~ "]) + step for step in steps).lstrip(" >+~")
        assert css_selectors.Matcher(tree).matches(selector) == {node.mem_id for node in tree.css(selector)}, selector


def test_a_long_selector_on_a_deep_page_is_matched_at_once():
    assert text("x" + " div" * 20 + " p { display: none }", "<div>" * 1000 + "<p>New") == "New"


def test_any_style_sheet_gives_a_consistent_document():
    rng = random.Random(0)
    pieces = [*'{}{}();:,.>*#[]"\\ ', "p", ".a", "display:none", "color:", "@media", ":hover", "/*", "url(", "\ud800"]
    for _ in range(300):
        sheet = "".join(rng.choices(pieces, k=rng.randrange(25)))
        check_consistent(parse(f"<style>{sheet}</style><p class=a style='{sheet}'>Word", "html"))
