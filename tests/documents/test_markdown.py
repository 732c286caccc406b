import random

import pytest

from reflectnet import UserError, parse
from reflectnet.documents import markdown
from reflectnet.documents.annotation import Span
from tests.builders import arbitrary_text
from tests.documents.reading import check_consistent, read


def test_markdown_is_read_without_its_markup_and_keeps_its_own_offsets():
    source = (
        "# Zoë's ferry\n\n"
        'It was **opened** in [1932](http://x.org/a_(b) "by") by ![a photo](by.png) `Zoë`\\*, <b>twice</b>.\n\n'
        "It carries:\n\n* trams\n  + two lines\n\n7) first\n\n"
        "| year | toll |\n|---|---|\n| *1932* | `a\\|b` |\n\n"
        "> a quoted\n> [line][ref]\n\n"
        "Run:\n\n```sh\nsh run\n```\n\n<!-- unread -->\n\n<div><script>unread()</script>read</div>\n\n[ref]: http://x.org\n"
    )
    assert [line.removeprefix("[Zoë's ferry] ") for line in read(source, "markdown")] == [
        "Zoë's ferry",
        "It was opened in 1932 by Zoë*, twice.",
        "It carries: * trams + two lines 7) first",
        "year; toll",
        "year: 1932; toll: a|b",
        "a quoted line",
        "Run: sh run",
        "read",
    ]
    document = parse(source, "markdown")
    assert document.text == source
    assert [document.quote(Span(index, index + 1)) for index in range(len(document.words))] == document.words
    assert document.characters[document.words.index("by"), 0] == source.index(" by ") + 1


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("&Aacute;ine paid &pound;5 at &minus;3&nbsp;&deg;C", ["Áine paid £5 at \u22123 °C"]),
        ("~~May~~ <del>June</del> July, in ~3~ weeks", ["July, in ~3~ weeks"]),
        ("<div hidden>\n\nold\n\n</div>\n\nnew <span hidden>old</span>", ["new"]),
        ("<nav-link>Tides &amp; times</nav-link>\n<nav>\nHome\n</nav>", ["Tides & times"]),
        ("Set the <title> and <your-name> tags.\n\nThen save.", ["Set the and tags.", "Then save."]),
        ("Built[^a] in 10<sup>3</sup> days.\n\n[^a]: 1907", ["Built in 10^3 days.", "1907"]),
        ("[Berth]: 12\n\n[//]: # (unread)\n[x]: ./x.md\n\nEnd.", ["[Berth]: 12", "End."]),
        ("Pilot\n: Ida Moss\n\nPort\n: Leith", ["Pilot: Ida Moss", "Port: Leith"]),
        ("---\nby: Ida\nyear: 1907\ntitle: 'Log'\n---\nCalm.", ["by: Ida; year: 1907", "Log", "[Log] Calm."]),
        ("---\n\nOne.\n\n---\nby: Ida\n", ["One.", "by: Ida"]),
        ("| a | b |\n|-|-|\n| | x<br>y |", ["a; b", "b: x y"]),
        ("| | |\n|-|-|\n| Pilot | Ida |\n| Port | Leith |", ["Pilot: Ida", "Port: Leith"]),
        (
            "<table>\n<tr><th>Boat<th>Crew\n<tr><td rowspan=2>Tern<td>Ida\n<tr><td>\n\n*Tom*\n\n</table>",
            ["Boat; Crew", "Boat: Tern; Crew: Ida", "Boat: Tern; Crew: Tom"],
        ),
    ],
)
def test_it_is_read_as_it_is_rendered(source, lines):
    assert read(source, "markdown") == lines


def test_a_word_is_quoted_with_the_references_that_spell_it():
    document = parse("by &Eacute;lo&iuml;s&eacute; [Roe](x) and", "markdown")
    assert (document.quote(Span(1, 2)), document.words[1]) == ("&Eacute;lo&iuml;s&eacute;", "Éloïsé")
    assert document.rendered(Span(1, 4)) == "Éloïsé Roe and"


def test_lists_are_read_as_deep_as_the_limit_and_no_deeper():
    def nested(depth):
        return "".join("  " * level + f"- w{level}\n" for level in range(depth))

    assert parse(nested(markdown.MAX_DEPTH), "markdown").words[-1] == "w49"
    for source in (nested(markdown.MAX_DEPTH + 1), "> " * 200 + "a"):
        with pytest.raises(UserError, match="nested more than 50 deep"):
            parse(source, "markdown")


def test_any_source_gives_a_consistent_document():
    rng = random.Random(0)
    pieces = ["\n\n", "\n", " ", "\n- ", "\n1. ", "\n# ", "\n> ", "|", "\n|-|-|\n", "\n: ", "---\n", "a: b\n", "[a]: 1"]
    pieces += [
        "*",
        "`",
        "```",
        "~",
        "~~",
        "[",
        "](",
        ")",
        "![",
        "\\",
        "&amp;",
        "[^1]",
        "[^1]:",
        "<p>",
        "</p>",
        "<li>",
        "<table>",
        "<td>",
        "<sup>",
        "</sup>",
        "<br>",
        "<nav>",
        "<!--",
    ]
    for _ in range(800):
        source = "".join(rng.choice([*rng.sample(pieces, 2), arbitrary_text(rng, 3)]) for _ in range(rng.randrange(50)))
        check_consistent(document := parse(source, "markdown"))
        assert document.text == source


def test_a_site_generators_fences_and_anchors_are_not_read():
    source = "# GET /boats/{id} {#boats}\n\nCall it.\n::: tip\nIt is cached.\n:::\n"
    assert read(source, "markdown") == [
        "GET /boats/{id}",
        "[GET /boats/{id}] Call it.",
        "[GET /boats/{id}] It is cached.",
    ]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("No dogs.\n{: .callout}\n\n{% include née.html %}\n\nOn [deck](d){:target='_top'}.", ["No dogs.", "On deck."]),
        ("{% comment %}\nIt was 5.\n\nOr 4.\n{% endcomment %}\nIt is 6. {/* or\n7 */}", ["It is 6."]),
        ("{% hint style='info' %}\nNo dogs.\n{% endhint %}", ["No dogs."]),
        ('{%\ninclude note.html\ntype="red"\ntitle="Dogs"\ncontent="On a **lead**."\n%}', ["Dogs: On a lead."]),
        ("{% if x %}4{% else %}5{% endif %} [days]({{ site.url }}/a)", ["4 5 days"]),
        ("import Tabs from './tabs';\n\nWrite `{% include x %}` or {a: 1}.", ["Write {% include x %} or {a: 1}."]),
        ("```\n{: .callout}\n```\n\n{% raw %}{% if %}{% endraw %}", ["{: .callout}", "{% if %}"]),
    ],
)
def test_a_site_generators_tags_are_not_read_but_the_words_that_they_show_are(source, lines):
    assert read(source, "markdown") == lines


def test_offsets_hold_past_a_tag():
    document = parse("{% include née.html %} Zoë {: .é} rows", "markdown")
    assert [document.quote(Span(index, index + 1)) for index in range(2)] == ["Zoë", "rows"]
