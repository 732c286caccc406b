import base64
from datetime import UTC, datetime

import compressed_rtf
import pytest

from reflectnet import UserError, parse
from tests.documents.packing import compound, letter, mailbox, outlook, outlook_storage
from tests.documents.reading import check_consistent, cited, lines

FEE = "The mooring fee is €410 a year for any boat under nine metres, and it is due in April."
SENT = "message from Harbour Office on 3 March 2026"
HEADERS = b"From: office@example.org\nSubject: Fees\n"


def read(content, name="a.eml"):
    document = parse(bytes(content), source=name)
    check_consistent(document)
    return document


def test_a_message_has_its_subject_sender_and_date():
    document = read(letter(FEE, subject="Café fees"))
    assert lines(document) == [
        "Café fees",
        "[Café fees] From: Harbour Office <office@example.org>; To: crew@example.org; Date: 3 March 2026, 09:00 UTC",
        f"[Café fees] {FEE}",
    ]
    assert cited(document, "€410") == SENT


def test_the_html_alternative_is_read_once_with_its_tables():
    table = "<title>Template</title><table><tr><th>Boat<th>Fee<tr><td>Tern<td>410</table><p hidden>Preview"
    assert lines(read(letter("Tern 410", html=table)))[2:] == ["[Mooring] Boat; Fee", "[Mooring] Boat: Tern; Fee: 410"]
    assert read(letter(FEE, html="<img src='cid:poster'>")).text.endswith(FEE)


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Type: text/plain; charset=iso-8859-1\n\nZo\xeb paid \x802.",
        b"Content-Type: text/plain; charset=us-ascii\n\n" + "Zoë paid €2.".encode(),
        b"Content-Type: text/plain; charset=no-such\n\n" + "Zoë paid €2.".encode(),
        b"Content-Transfer-Encoding: base64\n\n" + base64.b64encode("Zoë paid €2.".encode()),
        b"Content-Type: text/plain; format=flowed; delsp=yes\n\n" + "Zoë pa \nid  \n€2.".encode(),
        b"Content-Transfer-Encoding: quoted-printable \n\nZo=C3=AB paid =E2=82=AC2.",
        b"Content-Type: multipart/mixed\n\n" + "Zoë paid €2.".encode(),
    ],
)
def test_a_body_is_decoded_as_a_mail_program_would(rest):
    assert read(HEADERS + rest).text.endswith("\n\nZoë paid €2.")


def test_mail_without_an_ending_is_known_by_its_headers():
    assert cited(read(letter(FEE), "1741.harbour"), "€410") == SENT
    assert not read(b"From: the quay\nTo: the pier\n\nA walk.", "walk").is_extracted


def test_attachments_are_read_and_cited_and_the_rest_are_named():
    inner = letter("The gate code is 7731.", subject="Gate", attached={"tides.md": b"# Tides\n\nHigh at six."})
    attached = {"fees.csv": b"Boat,Fee\nTern,410", "gate.eml": inner, "plan.dwg": b"\0", "torn.docx": b"PK\3\4"}
    document = read(letter("See these.", attached=attached))
    assert cited(document, "Tern") == f"{SENT}, attachment fees.csv, row 2"
    assert cited(document, "High at six") == f"{SENT}, attachment gate.eml > tides.md"
    assert "[fees.csv] Boat: Tern; Fee: 410" in lines(document)
    assert document.notices[0].startswith("attachment torn.docx was not read: the file is damaged")
    assert document.notices[1] == "attachments not read, for their format: plan.dwg"


@pytest.mark.parametrize("as_file", [False, True])
def test_messages_nested_past_the_limit_are_not_read(as_file):
    message = letter("innermost")
    for _ in range(12):
        message = letter("outer", attached={"a.eml": bytes(message) if as_file else message})
    with pytest.raises(UserError, match="nest over the limit of 10"):
        read(message)


QUOTED = "> The mooring fee is €410 a year for any boat\n> under nine metres, and it is due in April.\n"
WROTE = "On 3 March 2026, Harbour Office <office@example.org> wrote:"
COPIED = "From: Harbour Office\nSent: 3 March 2026\nTo: Crew\nSubject: Mooring"
REPLIES = [
    {"text": f"Agreed.\n\n{WROTE}\n{QUOTED}"},
    {"text": f"{WROTE}\n{QUOTED}\nAgreed."},
    {"text": f"Agreed.\n-----Original Message-----\n{COPIED}\n\n{FEE}"},
    {"text": f"Agreed.\n\n{'_' * 32}\n{COPIED}\n\n{FEE}"},
    {"text": "", "html": f"Agreed.<div>{WROTE}<br></div><blockquote class='gmail_quote'>{FEE}</blockquote>"},
    {"text": "", "html": f"<p>Agreed.<hr><div>{COPIED.replace(chr(10), '<br>')}</div><p>{FEE}"},
]


@pytest.mark.parametrize("reply", REPLIES)
def test_a_quoted_reply_is_not_repeated_whichever_comes_first(reply):
    answer = letter(subject="RE: Mooring", sender="Skipper <s@example.org>", day=4, **reply)
    document = read(mailbox(answer, letter(FEE)), "a.mbox")
    assert document.text.count("€410") == document.text.count("Harbour Office") == 1
    assert cited(document, "€410") == SENT
    assert cited(document, "Agreed") == "message from Skipper on 4 March 2026"


@pytest.mark.parametrize("reply", REPLIES)
def test_quoted_text_that_stands_nowhere_else_is_kept_once_and_cited_as_quoted(reply):
    document = read(mailbox(*[letter(subject="Re: Mooring", sender="s@example.org", **reply)] * 2), "a.mbox")
    assert document.text.count("€410") == document.text.count("Harbour Office") == 1
    assert cited(document, "€410").endswith("quoted from an earlier message")
    assert "quoted" not in cited(document, "Agreed")


def test_a_quotation_with_another_figure_is_kept():
    document = read(mailbox(letter(FEE), letter(QUOTED.replace("410", "450"), "Re: Mooring")), "a.mbox")
    assert "€410" in document.text and "€450" in document.text


def test_a_sign_at_the_start_of_a_line_and_an_indented_paragraph_are_the_senders_own():
    assert cited(read(letter("Boats need a permit if they are\n>12 metres")), ">12 metres") == SENT
    assert cited(read(letter("", html="<blockquote style='margin:0 40px'>Indented</blockquote>")), "Indented") == SENT


def test_a_spaced_sign_is_a_quotation_mark_only_in_a_reply():
    assert cited(read(letter("Discounts:\n> 100 units: 5%\n> €900: 8%")), "> 100 units: 5%\n> €900") == SENT
    assert "quoted" in cited(read(letter("On 1 May 2026, Al wrote:\n> 100 units cost less")), "100 units")


def test_a_journey_is_not_taken_for_a_forwarded_message():
    assert cited(read(letter("From: Leith\nTo: Oban\nDate: 4 May\n\nThe fare is 30.")), "fare") == SENT


def test_a_mailbox_skips_deleted_messages_and_reads_a_repeated_attachment_once():
    deleted, attached = letter("The old code is 1111."), {"a.txt": b"Slip 14"}
    deleted["X-Mozilla-Status"] = "0009"
    kept = letter("Hello.\n\nFrom now on, pay by card.\n>From May, by transfer.", attached=attached)
    document = read(mailbox(deleted, kept, letter("Again.", attached=attached)), "a.mbox")
    assert "1111" not in document.text and document.text.count("Slip 14") == 1
    assert "From now on, pay by card.\nFrom May, by transfer." in document.text
    assert document.notices == ("not read, as deleted or spam: 1 of its messages",)


OUTLOOK = {0x0037: "Mooring", 0x0C1A: "Harbour Office", 0x0C1F: "/O=X/CN=HO", 0x0039: datetime(2026, 3, 3, tzinfo=UTC)}


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: FEE},
        {0x1000: "plain", 0x1013: f"<p>{FEE}".encode("cp1252"), 0x3FDE: 1252},
        {0x1009: compressed_rtf.compress(b"{\\rtf1 " + FEE.encode("cp1252") + b"}", compressed=False)},
    ],
)
def test_an_outlook_message_is_read_from_whichever_body_it_has(body):
    assert lines(read(outlook(OUTLOOK | body), "a.msg"))[1:] == [
        "[Mooring] From: Harbour Office; To: Crew <crew@example.org>; Date: 3 March 2026, 00:00 UTC",
        f"[Mooring] {FEE}",
    ]


def test_an_outlook_message_has_its_attached_files_and_messages():
    inner = outlook_storage(24, {0x0037: "Gate", 0x1000: "The code is 7731."})
    attachments = [
        outlook_storage(8, {0x3707: "fees.csv", 0x3701: b"Boat,Fee\nTern,410"}),
        outlook_storage(8, {0x3705: 5}, {"__substg1.0_3701000D": inner}),
        outlook_storage(8, {0x3707: "logo.png", 0x3712: "logo", 0x370E: "image/png", 0x3701: b"\0"}),
    ]
    document = read(outlook(OUTLOOK, attachments), "a.msg")
    assert cited(document, "Tern") == f"{SENT}, attachment fees.csv, row 2"
    assert (cited(document, "7731"), document.notices) == (f"{SENT}, attachment Gate", ())


def test_an_old_word_file_that_embeds_a_message_is_not_taken_for_one():
    with pytest.raises(UserError, match="older, binary kind"):
        read(compound({"WordDocument": b"a", "ObjectPool": outlook_storage(32, OUTLOOK)}), "a.doc")


def test_a_markdown_attachment_is_quoted_without_its_markup():
    notes = b"# Tides\n\nHigh at **six**, by [the chart](a.html) &amp; log.\n\n|Boat|Fee|\n|-|-|\n|Tern|*410*|\n"
    document = read(letter("See this.", attached={"tides.md": notes}))
    assert document.text.endswith("Tides\n\nHigh at six, by the chart & log.\n\nBoat | Fee\nTern | 410")
    assert lines(document)[-1] == "[tides.md > Tides] Boat: Tern; Fee: 410"
